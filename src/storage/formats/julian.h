/* julian.h - dates and times from writers that count by the Julian calendar before October 1582,
 * as Hive and Spark 2 do. The results show the same year, month and day in our calendar. */
#pragma once

#include "types/time_zone.h"

int32_t skep_julian_rebase_days(int32_t days);
/* `zone` is the writer's. */
int64_t skep_julian_rebase_instant(int64_t microseconds, const SkepTimeZone *zone);

/* The offset from which java.util.TimeZone takes all times before 1900. */
int32_t skep_standard_offset(const SkepTimeZone *zone);

#define SKEP_FIRST_GREGORIAN_DAY (-141427)
#define SKEP_MICROS_AT_1900 INT64_C(-2208988800000000)
