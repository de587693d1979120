/* julian.c - from the hybrid Julian calendar to the proleptic Gregorian one. */
#include "storage/formats/julian.h"

#include "types/calendar.h"

#define DAYS_FROM_JULIAN_MARCH_OF_YEAR_0 719470
#define DAYS_PER_FOUR_YEARS 1461
#define JANUARY_2024 INT64_C(1705276800000000)
#define JULY_2024 INT64_C(1721001600000000)

int32_t skep_julian_rebase_days(int32_t days)
{
    if (days >= SKEP_FIRST_GREGORIAN_DAY)
        return days;
    /* Years begin in March here, so a 29 February that our calendar lacks becomes 1 March. */
    int64_t quarter_days = 4 * ((int64_t) days + DAYS_FROM_JULIAN_MARCH_OF_YEAR_0) + 3;
    int32_t year = (int32_t) skep_floor_divide(quarter_days, DAYS_PER_FOUR_YEARS);
    int64_t day_of_year = skep_floor_modulo(quarter_days, DAYS_PER_FOUR_YEARS) / 4;
    return (int32_t) (skep_date_to_days((SkepDate){ year, 3, 1 }) + day_of_year);
}

int32_t skep_standard_offset(const SkepTimeZone *zone)
{
    return MIN(skep_time_zone_offset(zone, JANUARY_2024), skep_time_zone_offset(zone, JULY_2024));
}

int64_t skep_julian_rebase_instant(int64_t microseconds, const SkepTimeZone *zone)
{
    if (microseconds >= SKEP_MICROS_AT_1900)
        return microseconds;
    int64_t local = microseconds + skep_standard_offset(zone) * SKEP_MICROS_PER_SECOND;
    int32_t days = skep_day_of(local);
    local += (int64_t) (skep_julian_rebase_days(days) - days) * SKEP_MICROS_PER_DAY;
    return skep_time_zone_to_instant(zone, local);
}
