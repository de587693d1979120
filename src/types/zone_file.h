/* zone_file.h - the system's time zone files (TZif, RFC 8536). */
#pragma once

#include "base/compiler.h"

/* A stretch of time, until the next one starts, in which a zone's clocks are left alone. */
typedef struct {
    int64_t start;  /* seconds since 1970 UTC */
    int32_t offset; /* seconds east of UTC */
    bool daylight;
    const char *abbreviation; /* interned */
} SkepZonePeriod;

/* A zone's yearly rule is spelled out for 400 years from here; later years repeat those. */
#define SKEP_ZONE_CYCLE_YEAR 2100

/* The SkepZonePeriods of a region, the first of which starts at INT64_MIN; NULL if the system has
 * no such region. */
GArray *skep_zone_file_read(const char *region);
