/* background.c - pools of threads, and periodic work. */
#include "service/background.h"

#include <event2/thread.h>
#include <pthread.h>
#include <sys/resource.h>

#include "query/engine.h"

typedef struct {
    SkepJob job;
    void *data;
} QueuedJob;

struct SkepTicker {
    GThread *thread;
    GAsyncQueue *stop_requests;
    int64_t milliseconds;
    SkepJob job;
    void *data;
};

void skep_background_prepare(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SKEP_STACK_SIZE);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);

    struct rlimit descriptors;
    if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0) {
        descriptors.rlim_cur = descriptors.rlim_max;
        setrlimit(RLIMIT_NOFILE, &descriptors);
    }
    evthread_use_pthreads();
}

size_t skep_descriptor_limit(void)
{
    struct rlimit descriptors = { 0 };
    getrlimit(RLIMIT_NOFILE, &descriptors);
    return descriptors.rlim_cur;
}

static void run_queued_job(gpointer item, gpointer unused)
{
    g_autofree QueuedJob *queued = item;
    queued->job(queued->data);
}

GThreadPool *skep_job_pool_new(size_t max_threads)
{
    return g_thread_pool_new(run_queued_job, NULL, (int) max_threads, false, NULL);
}

void skep_job_pool_run(GThreadPool *pool, SkepJob job, void *data)
{
    QueuedJob queued = { job, data };
    /* If no thread can be started, the job waits in the queue for one that exists. */
    g_thread_pool_push(pool, g_memdup2(&queued, sizeof queued), NULL);
}

void skep_job_pool_free(GThreadPool *pool)
{
    if (pool != NULL)
        g_thread_pool_free(pool, false, true);
}

static gpointer tick(gpointer data)
{
    SkepTicker *ticker = data;
    guint64 period = ticker->milliseconds * G_TIME_SPAN_MILLISECOND;
    while (g_async_queue_timeout_pop(ticker->stop_requests, period) == NULL)
        ticker->job(ticker->data);
    return NULL;
}

SkepTicker *skep_ticker_new(int64_t milliseconds, SkepJob job, void *data)
{
    SkepTicker *ticker = g_new0(SkepTicker, 1);
    *ticker = (SkepTicker){ NULL, g_async_queue_new(), milliseconds, job, data };
    ticker->thread = g_thread_new("skep-ticker", tick, ticker);
    return ticker;
}

void skep_ticker_free(SkepTicker *ticker)
{
    if (ticker == NULL)
        return;
    g_async_queue_push(ticker->stop_requests, ticker);
    g_thread_join(ticker->thread);
    g_async_queue_unref(ticker->stop_requests);
    g_free(ticker);
}
