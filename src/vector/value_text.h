/* value_text.h - a value of any type as text. */
#pragma once

#include "types/time_zone.h"
#include "vector/vector.h"

typedef enum {
    SKEP_TEXT_CAST,   /* CAST(x AS STRING): [1, null], {1 -> a}, INTERVAL '1' DAY */
    SKEP_TEXT_CLIENT, /* what Spark Thrift Server sends: [1,null], {1:"a"}, 1 00:00:00.000000000 */
    SKEP_TEXT_JSON,   /* what Hive sends: like CLIENT, but nested values are valid JSON */
    SKEP_TEXT_SQL,    /* a literal that reads back: 1L, 'a', DATE '2020-01-02', NULL */
} SkepTextStyle;

void skep_value_append_text(GString *text, const SkepVector *vector, size_t row,
                            SkepTextStyle style, const SkepTimeZone *zone);

/* In quotes, with JSON's escapes. */
void skep_append_json_string(GString *text, const char *bytes, size_t length);

/* A flat STRING vector with each row's text, and NULL where the row is NULL. */
SkepVector skep_vector_to_text(SkepArena *arena, const SkepVector *vector, size_t n_rows,
                               SkepTextStyle style, const SkepTimeZone *zone);
