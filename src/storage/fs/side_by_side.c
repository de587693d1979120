/* side_by_side.c - jobs that mostly wait, each on a thread of its own. */
#include <stdatomic.h>

#include "storage/fs/objects.h"

#define MOST_THREADS 32

typedef struct {
    bool (*job)(void *data, size_t index, GError **error);
    void *data;
    size_t n;
    _Atomic size_t next;
    _Atomic(GError *) failure;
} Jobs;

static void *run_jobs(void *data)
{
    Jobs *jobs = data;
    for (size_t index = jobs->next++; index < jobs->n && jobs->failure == NULL;
         index = jobs->next++) {
        GError *failure = NULL;
        GError *none = NULL;
        if (!jobs->job(jobs->data, index, &failure) &&
            !atomic_compare_exchange_strong(&jobs->failure, &none, failure))
            g_error_free(failure);
    }
    return NULL;
}

bool skep_run_side_by_side(size_t n, bool (*job)(void *data, size_t index, GError **error),
                           void *data, GError **error)
{
    Jobs jobs = { job, data, n };
    GThread *threads[MOST_THREADS] = { 0 };
    for (size_t i = 1; i < MIN(n, MOST_THREADS); i++) /* without them it only takes longer */
        threads[i] = g_thread_try_new("requests", run_jobs, &jobs, NULL);
    run_jobs(&jobs);
    for (size_t i = 1; i < MOST_THREADS; i++)
        g_clear_pointer(&threads[i], g_thread_join);
    if (jobs.failure == NULL)
        return true;
    g_propagate_error(error, jobs.failure);
    return false;
}
