/* value_formats.h - the options that text formats share: modes, and how dates are spelled. */
#pragma once

#include "plan/context.h"
#include "types/date_pattern.h"
#include "vector/vector.h"

typedef enum {
    SKEP_PARSE_PERMISSIVE,
    SKEP_PARSE_DROPMALFORMED,
    SKEP_PARSE_FAILFAST,
} SkepParseMode;

bool skep_parse_mode_option(const char *value, SkepParseMode *mode, GError **error);
bool skep_boolean_option(const char *key, const char *value, bool *flag, GError **error);

/* The patterns are for DATE, TIMESTAMP and TIMESTAMP_NTZ, in that order. */
typedef struct {
    SkepArena *arena;
    const SkepSettings *settings;
    const SkepTimeZone *time_zone;
    const char *texts[3]; /* NULL unless an option gives one */
    const SkepDatePattern *patterns[3];
} SkepValueFormats;

SkepValueFormats skep_value_formats(SkepArena *arena, const SkepContext *context);
/* Takes dateFormat, timestampFormat, timestampNTZFormat, timeZone and locale; skips other keys. */
bool skep_value_formats_set(SkepValueFormats *formats, const char *key, const char *value,
                            GError **error);
/* Compiles the patterns into `arena`. Without one, reading takes what CAST takes, and writing
 * gives ISO 8601 with milliseconds. */
bool skep_value_formats_prepare(SkepValueFormats *formats, SkepArena *arena, SkepPatternUse use,
                                GError **error);

/* As skep_vector_read_text() and CAST to STRING, but by the patterns. */
bool skep_value_formats_read(const SkepValueFormats *formats, SkepVector *vector, size_t slot,
                             const char *text, size_t length);
void skep_value_formats_write(const SkepValueFormats *formats, GString *text,
                              const SkepVector *vector, size_t row);
