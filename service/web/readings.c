/* readings.c - takes the daemon's figures, and keeps the latest in a ring. */
#include "service/web/readings.h"

#include <time.h>

#include "base/spill_file.h"
#include "service/background.h"
#include "storage/relation.h"

#define READING_MILLISECONDS 1000
#define N_KEPT 600

struct SkepTimeline {
    SkepCliService *cli;
    SkepTicker *ticker;
    GMutex lock;
    size_t n_taken;
    SkepReading readings[N_KEPT];
};

SkepReading skep_reading_take(SkepCliService *cli)
{
    struct timespec processor;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &processor);
    return (SkepReading){
        .time = g_get_real_time() / G_TIME_SPAN_MILLISECOND,
        .queries = skep_query_log_total(skep_cli_service_get_queries(cli)),
        .n_sessions = skep_session_manager_count(skep_cli_service_get_sessions(cli)),
        .firm_bytes = skep_memory_total_firm(),
        .cache_bytes = skep_cache_used(skep_engine_get_cache(skep_cli_service_get_engine(cli))),
        .spill_bytes = skep_spill_files_total_size(),
        .processor_seconds = (double) processor.tv_sec + (double) processor.tv_nsec / 1e9,
    };
}

int64_t skep_reading_count_ended(const SkepReading *reading)
{
    int64_t count = 0;
    for (size_t state = SKEP_QUERY_FINISHED; state < SKEP_N_QUERY_STATES; state++)
        count += reading->queries.n_queries[state];
    return count;
}

static void add_reading(void *data)
{
    SkepTimeline *timeline = data;
    SkepReading reading = skep_reading_take(timeline->cli);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&timeline->lock);
    timeline->readings[timeline->n_taken++ % N_KEPT] = reading;
}

SkepTimeline *skep_timeline_new(SkepCliService *cli)
{
    SkepTimeline *timeline = g_new0(SkepTimeline, 1);
    timeline->cli = cli;
    g_mutex_init(&timeline->lock);
    add_reading(timeline);
    timeline->ticker = skep_ticker_new(READING_MILLISECONDS, add_reading, timeline);
    return timeline;
}

void skep_timeline_free(SkepTimeline *timeline)
{
    skep_ticker_free(timeline->ticker);
    g_mutex_clear(&timeline->lock);
    g_free(timeline);
}

GArray *skep_timeline_since(SkepTimeline *timeline, int64_t time)
{
    GArray *readings = g_array_new(false, false, sizeof(SkepReading));
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&timeline->lock);
    for (size_t i = MAX(timeline->n_taken, N_KEPT) - N_KEPT; i < timeline->n_taken; i++) {
        if (timeline->readings[i % N_KEPT].time > time)
            g_array_append_val(readings, timeline->readings[i % N_KEPT]);
    }
    return readings;
}
