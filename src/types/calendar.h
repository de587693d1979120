/* calendar.h - the proleptic Gregorian calendar, on days since 1970. */
#pragma once

#include "base/compiler.h"

#define SKEP_MICROS_PER_SECOND INT64_C(1000000)
#define SKEP_MICROS_PER_MINUTE (60 * SKEP_MICROS_PER_SECOND)
#define SKEP_MICROS_PER_HOUR (60 * SKEP_MICROS_PER_MINUTE)
#define SKEP_MICROS_PER_DAY (24 * SKEP_MICROS_PER_HOUR)

#define SKEP_SECONDS_PER_DAY INT64_C(86400)
#define SKEP_DAYS_PER_ERA 146097 /* 400 years, after which dates and weekdays repeat */

typedef struct {
    int32_t year;
    int32_t month; /* 1 to 12 */
    int32_t day;   /* 1 to 31 */
} SkepDate;

static inline int64_t skep_floor_divide(int64_t dividend, int64_t positive_divisor)
{
    return dividend / positive_divisor - (dividend % positive_divisor < 0);
}

static inline int64_t skep_floor_modulo(int64_t dividend, int64_t positive_divisor)
{
    int64_t remainder = dividend % positive_divisor;
    return remainder < 0 ? remainder + positive_divisor : remainder;
}

/* Neri and Schneider's Euclidean affine functions, on years that begin in March so that the leap
 * day comes last. Whole eras are added to make every day positive. */
static inline SkepDate skep_date_from_days(int32_t days)
{
    const int64_t eras_added = 14700;
    uint64_t quarter_days = 4 * (uint64_t) (days + 719468LL + eras_added * SKEP_DAYS_PER_ERA) + 3;
    uint32_t century = (uint32_t) (quarter_days / SKEP_DAYS_PER_ERA);
    uint32_t in_century = (uint32_t) (quarter_days % SKEP_DAYS_PER_ERA) | 3;
    uint32_t day_of_year = in_century % 1461 / 4;
    uint32_t month_and_day = 2141 * day_of_year + 197913;
    bool next_year = day_of_year >= 306;
    return (SkepDate){
        .year = (int32_t) (100 * century + in_century / 1461 + next_year - 400 * eras_added),
        .month = (int32_t) (month_and_day >> 16) - (next_year ? 12 : 0),
        .day = (int32_t) ((month_and_day & 0xffff) / 2141 + 1),
    };
}

static inline int64_t skep_date_to_days(SkepDate date)
{
    int64_t year = (int64_t) date.year - (date.month <= 2);
    int64_t century = skep_floor_divide(year, 100);
    int month = date.month <= 2 ? date.month + 12 : date.month;
    return 365 * year + (year >> 2) - century + (century >> 2) + (979 * month - 2919) / 32 +
           date.day - 719469;
}

/* 0 for Monday to 6 for Sunday. */
static inline int skep_weekday(int64_t days)
{
    return (int) skep_floor_modulo(days + 3, 7);
}

/* The day on which a count of microseconds falls. */
static inline int32_t skep_day_of(int64_t microseconds)
{
    return (int32_t) skep_floor_divide(microseconds, SKEP_MICROS_PER_DAY);
}

int skep_days_in_month(int32_t year, int32_t month);
bool skep_date_is_valid(SkepDate date);
int skep_day_of_year(int32_t days); /* from 1 */

/* A day past the end of the new month becomes its last. */
int64_t skep_add_months(int32_t days, int64_t months);

/* The week, from 1, and the year that it counts in. Weeks begin on `first_weekday`, and a year's
 * first week has at least `minimal_days` of that year: 0 and 4 give ISO 8601. */
int skep_week_of_year(int32_t days, int first_weekday, int minimal_days, int32_t *week_year);

/* In English; Monday and January come first. */
extern const char *const skep_weekday_names[7];
extern const char *const skep_month_names[12];
