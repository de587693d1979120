/* background.h - threads for what an event loop must not wait for: pools, and periodic work. */
#pragma once

#include <sys/time.h>

#include "base/error.h"

/* Before any thread or event loop starts: gives threads the stack that planning needs, makes
 * libevent safe for them, and raises the limit on descriptors. */
void skep_background_prepare(void);

size_t skep_descriptor_limit(void);

typedef void (*SkepJob)(void *data);

/* Threads come and go with the work. */
GThreadPool *skep_job_pool_new(size_t max_threads);
void skep_job_pool_run(GThreadPool *pool, SkepJob job, void *data);
/* Waits for every job. */
void skep_job_pool_free(GThreadPool *pool);

/* Runs a job again and again on a thread of its own. */
typedef struct SkepTicker SkepTicker;

SkepTicker *skep_ticker_new(int64_t milliseconds, SkepJob job, void *data);
/* Waits for a run that has begun. */
void skep_ticker_free(SkepTicker *ticker);

static inline struct timeval skep_timeval_of(int64_t milliseconds)
{
    return (struct timeval){ milliseconds / 1000, milliseconds % 1000 * 1000 };
}

static inline int64_t skep_monotonic_milliseconds(void)
{
    return g_get_monotonic_time() / G_TIME_SPAN_MILLISECOND;
}
