/* calendar.h - the proleptic Gregorian calendar, on days since 1970. */
#pragma once

#include "base/compiler.h"

#define SKEP_MICROS_PER_SECOND INT64_C(1000000)
#define SKEP_MICROS_PER_MINUTE (60 * SKEP_MICROS_PER_SECOND)
#define SKEP_MICROS_PER_HOUR (60 * SKEP_MICROS_PER_MINUTE)
#define SKEP_MICROS_PER_DAY (24 * SKEP_MICROS_PER_HOUR)

typedef struct {
    int32_t year;
    int32_t month; /* 1 to 12 */
    int32_t day;   /* 1 to 31 */
} SkepDate;

SkepDate skep_date_from_days(int32_t days);
int64_t skep_date_to_days(SkepDate date);
int skep_days_in_month(int32_t year, int32_t month);

static inline int64_t skep_floor_divide(int64_t dividend, int64_t positive_divisor)
{
    return dividend / positive_divisor - (dividend % positive_divisor < 0);
}

static inline int64_t skep_floor_modulo(int64_t dividend, int64_t positive_divisor)
{
    int64_t remainder = dividend % positive_divisor;
    return remainder < 0 ? remainder + positive_divisor : remainder;
}
