/* calendar.c - months and weeks of the proleptic Gregorian calendar. */
#include "types/calendar.h"

const char *const skep_weekday_names[7] = {
    "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday",
};

const char *const skep_month_names[12] = {
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December",
};

int skep_days_in_month(int32_t year, int32_t month)
{
    static const uint8_t lengths[12] = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
    if (month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0))
        return 29;
    return lengths[month - 1];
}

bool skep_date_is_valid(SkepDate date)
{
    return date.month >= 1 && date.month <= 12 && date.day >= 1 &&
           date.day <= skep_days_in_month(date.year, date.month);
}

int skep_day_of_year(int32_t days)
{
    SkepDate new_year = { skep_date_from_days(days).year, 1, 1 };
    return (int) (days - skep_date_to_days(new_year)) + 1;
}

int64_t skep_add_months(int32_t days, int64_t months)
{
    SkepDate date = skep_date_from_days(days);
    int64_t total = date.year * INT64_C(12) + date.month - 1 + months;
    int64_t year = skep_floor_divide(total, 12);
    date.year = (int32_t) CLAMP(year, INT32_MIN, INT32_MAX);
    date.month = (int32_t) skep_floor_modulo(total, 12) + 1;
    if (date.day > 28)
        date.day = MIN(date.day, skep_days_in_month(date.year, date.month));
    return skep_date_to_days(date);
}

int skep_week_of_year(int32_t days, int first_weekday, int minimal_days, int32_t *week_year)
{
    /* A week belongs to the year in which its last `minimal_days` begin. */
    int64_t week_start = days - skep_floor_modulo(skep_weekday(days) - first_weekday, 7);
    int32_t deciding_day = (int32_t) (week_start + 7 - minimal_days);
    *week_year = skep_date_from_days(deciding_day).year;
    return (skep_day_of_year(deciding_day) - 1) / 7 + 1;
}
