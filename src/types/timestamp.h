/* timestamp.h - arithmetic on timestamps, which goes by the wall clock of a time zone.
 *
 * A TIMESTAMP_NTZ is computed as an instant in UTC. */
#pragma once

#include "types/calendar.h"
#include "types/time_zone.h"
#include "types/type.h"

static inline const SkepTimeZone *skep_zone_of_type(const SkepType *type, const SkepTimeZone *zone)
{
    return type->id == SKEP_TYPE_TIMESTAMP_NTZ ? skep_time_zone_utc() : zone;
}

/* These are false on overflow. */

bool skep_start_of_day(const SkepTimeZone *zone, int64_t days, int64_t *instant);
/* Months and then days move the wall clock; microseconds are elapsed time. */
bool skep_timestamp_shift(const SkepTimeZone *zone, int64_t instant, int64_t months, int64_t days,
                          SkepInt128 microseconds, int64_t *result);

/* Reads epoch, now, today, yesterday and tomorrow, as an instant. */
bool skep_read_special_timestamp(const char *text, size_t length, const SkepTimeZone *zone,
                                 int64_t now, int64_t *instant);
/* The same words as a wall-clock time, whose day is their meaning as a DATE. */
bool skep_read_special_local(const char *text, size_t length, const SkepTimeZone *zone, int64_t now,
                             int64_t *local);
