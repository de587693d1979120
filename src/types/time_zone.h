/* time_zone.h - time zones, by Java's names and rules. Zones are shared, immutable, safe from any
 * thread, and never freed. */
#pragma once

#include "base/settings.h"

typedef struct SkepTimeZone SkepTimeZone;

extern const SkepSetting skep_setting_time_zone; /* spark.sql.session.timeZone */

/* A region (Europe/Paris), an offset (+08:00, GMT+8) or one of Java's short ids (PST). */
const SkepTimeZone *skep_time_zone_find(const char *name, size_t length, GError **error);
const SkepTimeZone *skep_time_zone_utc(void);
const char *skep_time_zone_name(const SkepTimeZone *zone);
/* True, with its seconds east of UTC, for a zone whose offset never changes. */
bool skep_time_zone_is_fixed(const SkepTimeZone *zone, int32_t *offset);

/* Between microseconds since 1970 UTC and those of the zone's wall clock. A wall-clock time in a
 * gap moves forward by the gap's length; one that occurs twice is the earlier. */
int64_t skep_time_zone_to_local(const SkepTimeZone *zone, int64_t instant);
int64_t skep_time_zone_to_instant(const SkepTimeZone *zone, int64_t local);
/* The same, but false on overflow, and a time that occurs twice keeps `preferred_offset` if it is
 * one of the two, as Java's ZonedDateTime does under arithmetic. */
bool skep_time_zone_resolve(const SkepTimeZone *zone, SkepInt128 local, int32_t preferred_offset,
                            int64_t *instant);
#define SKEP_EARLIER_OFFSET INT32_MAX

/* Seconds east of UTC. */
int32_t skep_time_zone_offset(const SkepTimeZone *zone, int64_t instant);
/* PDT, CET; the zone's name if it is an offset. */
const char *skep_time_zone_abbreviation(const SkepTimeZone *zone, int64_t instant);
bool skep_time_zone_is_daylight(const SkepTimeZone *zone, int64_t instant);

/* Reads Z, +8, +08, +0800, +08:00, +08:00:00 and the like, up to 18 hours. */
bool skep_read_zone_offset(const char *text, size_t length, int32_t *offset);
