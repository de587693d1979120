/* readings.h - the daemon's figures at one moment, and a timeline of them for the page's charts. */
#pragma once

#include "service/cli_service.h"

typedef struct {
    int64_t time; /* milliseconds since 1970 */
    SkepQueryTotals queries;
    size_t n_sessions;
    size_t firm_bytes, cache_bytes; /* together, what is in use of the memory limit */
    uint64_t spill_bytes;
    double processor_seconds;
} SkepReading;

SkepReading skep_reading_take(SkepCliService *cli);
int64_t skep_reading_count_ended(const SkepReading *reading);

/* Takes a reading each second, and keeps those of the last ten minutes. Safe from any thread. */
typedef struct SkepTimeline SkepTimeline;

SkepTimeline *skep_timeline_new(SkepCliService *cli);
void skep_timeline_free(SkepTimeline *timeline);
/* The SkepReadings that were taken after `time`, the oldest first. */
GArray *skep_timeline_since(SkepTimeline *timeline, int64_t time);
