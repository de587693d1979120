/* scheduler.c - the one pool of execution threads, shared by all queries. */
#include "base/scheduler.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

/* The gap between two phases of a query is shorter than a sleep and a wake-up, so a thread that
 * runs out of work watches the queue for this long first. */
#define LINGER_MICROSECONDS 100

/* While both queues have tasks, an old one is taken after so many young ones. */
#define YOUNG_IN_A_ROW 3

typedef struct {
    SkepTask *first, *last;
} Queue;

struct SkepScheduler {
    GMutex lock;
    GCond wake;
    Queue young, old;
    size_t n_young_in_a_row;
    _Atomic size_t n_queued, n_young;
    bool stopping;
    pthread_t *threads;
    size_t n_threads;
};

static void linger(const SkepScheduler *scheduler)
{
    int64_t deadline = g_get_monotonic_time() + LINGER_MICROSECONDS;
    while (scheduler->n_queued == 0 && g_get_monotonic_time() < deadline)
        g_thread_yield();
}

static Queue *choose_queue(SkepScheduler *scheduler)
{
    bool old_is_due = scheduler->old.first != NULL && scheduler->n_young_in_a_row >= YOUNG_IN_A_ROW;
    bool takes_young = scheduler->young.first != NULL && !old_is_due;
    scheduler->n_young_in_a_row = takes_young ? scheduler->n_young_in_a_row + 1 : 0;
    return takes_young ? &scheduler->young : &scheduler->old;
}

/* NULL when it is time to stop. */
static SkepTask *take(SkepScheduler *scheduler)
{
    linger(scheduler);
    g_mutex_lock(&scheduler->lock);
    while (scheduler->n_queued == 0 && !scheduler->stopping)
        g_cond_wait(&scheduler->wake, &scheduler->lock);
    Queue *queue = choose_queue(scheduler);
    SkepTask *task = queue->first;
    if (task != NULL) {
        queue->first = task->next;
        scheduler->n_queued--;
        scheduler->n_young -= task->is_young;
    }
    g_mutex_unlock(&scheduler->lock);
    return task;
}

static void *work(void *data)
{
    SkepScheduler *scheduler = data;
    pthread_setname_np(pthread_self(), "skep-worker");
    SkepTask *task;
    while ((task = take(scheduler)) != NULL) {
        if (task->run(task))
            skep_scheduler_submit(scheduler, task);
    }
    return NULL;
}

SkepScheduler *skep_scheduler_new(size_t n_threads, size_t stack_size, GError **error)
{
    SkepScheduler *scheduler = g_new0(SkepScheduler, 1);
    g_mutex_init(&scheduler->lock);
    g_cond_init(&scheduler->wake);
    scheduler->threads = g_new0(pthread_t, n_threads);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    int failure = 0;
    while (scheduler->n_threads < n_threads && failure == 0) {
        failure =
            pthread_create(&scheduler->threads[scheduler->n_threads], &attributes, work, scheduler);
        scheduler->n_threads += failure == 0;
    }
    pthread_attr_destroy(&attributes);
    if (failure == 0)
        return scheduler;
    skep_scheduler_free(scheduler);
    errno = failure;
    skep_fail_errno(error, "start", "an execution thread");
    return NULL;
}

void skep_scheduler_free(SkepScheduler *scheduler)
{
    if (scheduler == NULL)
        return;
    g_mutex_lock(&scheduler->lock);
    scheduler->stopping = true;
    g_cond_broadcast(&scheduler->wake);
    g_mutex_unlock(&scheduler->lock);
    for (size_t i = 0; i < scheduler->n_threads; i++)
        pthread_join(scheduler->threads[i], NULL);
    g_cond_clear(&scheduler->wake);
    g_mutex_clear(&scheduler->lock);
    g_free(scheduler->threads);
    g_free(scheduler);
}

size_t skep_scheduler_n_threads(const SkepScheduler *scheduler)
{
    return scheduler->n_threads;
}

void skep_scheduler_submit(SkepScheduler *scheduler, SkepTask *task)
{
    task->next = NULL;
    Queue *queue = task->is_young ? &scheduler->young : &scheduler->old;
    g_mutex_lock(&scheduler->lock);
    if (queue->first == NULL)
        queue->first = task;
    else
        queue->last->next = task;
    queue->last = task;
    scheduler->n_queued++;
    scheduler->n_young += task->is_young;
    g_mutex_unlock(&scheduler->lock);
    g_cond_signal(&scheduler->wake);
}

bool skep_scheduler_is_contended(const SkepScheduler *scheduler)
{
    return atomic_load_explicit(&scheduler->n_queued, memory_order_relaxed) > 0;
}

bool skep_scheduler_has_young_task(const SkepScheduler *scheduler)
{
    return atomic_load_explicit(&scheduler->n_young, memory_order_relaxed) > 0;
}
