/* date_pattern.h - Java's patterns for dates and times, such as yyyy-MM-dd HH:mm.
 *
 * A pattern follows DateTimeFormatter as Spark restricts it, or SimpleDateFormat if
 * spark.sql.legacy.timeParserPolicy is LEGACY. It is immutable once compiled. */
#pragma once

#include "base/arena.h"
#include "types/time_zone.h"

typedef struct SkepDatePattern SkepDatePattern;

typedef enum {
    SKEP_PATTERN_WRITES,
    SKEP_PATTERN_READS,
} SkepPatternUse;

const SkepDatePattern *skep_date_pattern_new(SkepArena *arena, const SkepSettings *settings,
                                             const char *text, size_t length, SkepPatternUse use,
                                             GError **error);

/* The writers need this much room, return the length, and write no NUL. */
size_t skep_date_pattern_room(const SkepDatePattern *pattern);
size_t skep_date_pattern_write(const SkepDatePattern *pattern, char *text, int64_t instant,
                               const SkepTimeZone *zone);
size_t skep_date_pattern_write_date(const SkepDatePattern *pattern, char *text, int32_t days);

/* Gives an instant, by the zone in the text or else `zone`. With a NULL `zone` it gives the wall
 * clock. Fields that the pattern lacks are those of 1970-01-01 00:00. */
bool skep_date_pattern_read(const SkepDatePattern *pattern, const char *text, size_t length,
                            const SkepTimeZone *zone, int64_t *microseconds);
/* For text that was not read: whether the policy is EXCEPTION, and LEGACY would have read it. */
bool skep_date_pattern_is_disputed(const SkepDatePattern *pattern, const char *text, size_t length);
