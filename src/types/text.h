/* text.h - scalar values to text and back, exactly as Spark's CAST does it. */
#pragma once

#include "types/time_zone.h"
#include "types/type.h"

/* Each writer needs this much room, returns the length, and writes no NUL. */
#define SKEP_SCALAR_TEXT_SIZE 128

size_t skep_write_integer(char *text, int64_t value);
size_t skep_write_padded(char *text, uint64_t value, size_t width); /* with leading zeros */
size_t skep_write_decimal(char *text, SkepInt128 value, int scale); /* never with an exponent */
size_t skep_write_double(char *text, double value);                 /* as Java: 1.0, 1.0E10, NaN */
size_t skep_write_float(char *text, float value);
/* As Java's BigDecimal.toString(), which gives small values an exponent: 1.5E-8. */
size_t skep_write_decimal_scientific(char *text, SkepInt128 value, int scale);
size_t skep_write_date(char *text, int32_t days);
size_t skep_write_timestamp(char *text, int64_t local_microseconds);
size_t skep_write_time(char *text, int64_t nanoseconds);
size_t skep_write_year_month(char *text, int32_t months, const SkepType *type);
size_t skep_write_day_time(char *text, int64_t microseconds, const SkepType *type);
size_t skep_write_interval(char *text, SkepInterval interval);
/* As clients get them: 1-2 and 1 02:03:04.500000000. */
size_t skep_write_bare_year_month(char *text, int32_t months);
size_t skep_write_bare_day_time(char *text, int64_t microseconds);

typedef enum {
    SKEP_READ_OK,
    SKEP_READ_MALFORMED,
    SKEP_READ_OUT_OF_RANGE,
} SkepReadStatus;

/* Each reader skips the white space that CAST skips. */
SkepReadStatus skep_read_boolean(const char *text, size_t length, bool *value);
/* With `drop_fraction`, 1.9 reads as 1, as it does with ANSI off. */
SkepReadStatus skep_read_integer(const char *text, size_t length, bool drop_fraction,
                                 int64_t *value);
SkepReadStatus skep_read_decimal(const char *text, size_t length, const SkepType *type,
                                 SkepInt128 *value);
SkepReadStatus skep_read_double(const char *text, size_t length, double *value);
SkepReadStatus skep_read_float(const char *text, size_t length, float *value);
SkepReadStatus skep_read_date(const char *text, size_t length, int32_t *days);
/* Gives an instant, by the zone in the text or else `zone`. With a NULL `zone` it gives the wall
 * clock and ignores a zone in the text. */
SkepReadStatus skep_read_timestamp(const char *text, size_t length, const SkepTimeZone *zone,
                                   int64_t *microseconds);
SkepReadStatus skep_read_time(const char *text, size_t length, int64_t *nanoseconds);
/* Both take the bare form ('1-2') and the whole literal (INTERVAL '1-2' YEAR TO MONTH). */
SkepReadStatus skep_read_year_month(const char *text, size_t length, const SkepType *type,
                                    int32_t *months);
SkepReadStatus skep_read_day_time(const char *text, size_t length, const SkepType *type,
                                  int64_t *microseconds);
/* '1 year 2 days', with or without a leading INTERVAL. */
SkepReadStatus skep_read_interval(const char *text, size_t length, SkepInterval *interval);
