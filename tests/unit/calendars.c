/* calendars.c - seeded properties of dates, zones and patterns, held against the C library. */
#include <stdlib.h>
#include <time.h>

#include "types/date_pattern.h"
#include "types/text.h"
#include "types/timestamp.h"
#include "unit/suites.h"

#define SEED 20240209
#define N_TRIALS 20000

/* Seconds from 1890 to 2600, which is past the end of every zone's list of changes. */
static int64_t random_second(GRand *random)
{
    return (int64_t) g_rand_double_range(random, -2.5e9, 2e10);
}

START_TEST(dates_agree_with_the_library)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int trial = 0; trial < N_TRIALS; trial++) {
        int32_t days = (int32_t) g_rand_int(random) / (trial % 2 == 0 ? 2 : 20000);
        time_t seconds = days * SKEP_SECONDS_PER_DAY;
        struct tm expected;
        gmtime_r(&seconds, &expected);
        char week[8], text[SKEP_SCALAR_TEXT_SIZE];
        strftime(week, sizeof week, "%V", &expected);
        SkepDate date = skep_date_from_days(days);
        int32_t week_year, again;
        if (date.year != expected.tm_year + 1900 || date.month != expected.tm_mon + 1 ||
            date.day != expected.tm_mday || skep_date_to_days(date) != days ||
            skep_day_of_year(days) != expected.tm_yday + 1 ||
            (skep_weekday(days) + 1) % 7 != expected.tm_wday ||
            skep_week_of_year(days, 0, 4, &week_year) != strtol(week, NULL, 10) ||
            skep_read_date(text, skep_write_date(text, days), &again) != SKEP_READ_OK ||
            again != days)
            ck_abort_msg("day %d", days);
    }
}
END_TEST

static const char *const zone_names[] = {
    "America/Los_Angeles", "Europe/Dublin",     "Australia/Lord_Howe", "Pacific/Apia",
    "Africa/Casablanca",   "America/Sao_Paulo", "Asia/Kathmandu",      "America/Nuuk",
};

START_TEST(zones_agree_with_the_library)
{
    const SkepTimeZone *zone = skep_time_zone_find(zone_names[_i], strlen(zone_names[_i]), NULL);
    ck_assert_ptr_nonnull(zone);
    setenv("TZ", zone_names[_i], true);
    tzset();
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int trial = 0; trial < N_TRIALS; trial++) {
        time_t seconds = random_second(random);
        struct tm expected;
        localtime_r(&seconds, &expected);
        int64_t instant = seconds * SKEP_MICROS_PER_SECOND, again;
        int32_t offset = skep_time_zone_offset(zone, instant);
        int64_t local = skep_time_zone_to_local(zone, instant);
        if (offset != expected.tm_gmtoff || !skep_time_zone_resolve(zone, local, offset, &again) ||
            again != instant || skep_time_zone_to_instant(zone, local) > instant)
            ck_abort_msg("second %" G_GINT64_FORMAT " in %s", (int64_t) seconds, zone_names[_i]);
    }
    unsetenv("TZ");
}
END_TEST

static const char *const patterns[] = {
    "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXXXX",
    "G y MMMM d, h:m:s a SSSSSS OOOO",
    "yyyyDDDkkmmss[.SSSSSSSSS]xxxx",
};

START_TEST(patterns_read_what_they_write)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    g_autoptr(SkepSettings) settings = skep_settings_new(NULL);
    const SkepDatePattern *pattern = skep_date_pattern_new(
        arena, settings, patterns[_i], strlen(patterns[_i]), SKEP_PATTERN_READS, NULL);
    ck_assert_ptr_nonnull(pattern);
    char *text = skep_arena_alloc(arena, skep_date_pattern_room(pattern));
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (size_t trial = 0; trial < N_TRIALS; trial++) {
        const char *name = zone_names[trial % G_N_ELEMENTS(zone_names)];
        int64_t instant = random_second(random) * SKEP_MICROS_PER_SECOND + (int64_t) trial * 37,
                again;
        size_t length = skep_date_pattern_write(pattern, text, instant,
                                                skep_time_zone_find(name, strlen(name), NULL));
        if (!skep_date_pattern_read(pattern, text, length, skep_time_zone_utc(), &again) ||
            again != instant)
            ck_abort_msg("%.*s does not read back", (int) length, text);
    }
}
END_TEST

Suite *skep_calendars_suite(void)
{
    TCase *properties = tcase_create("properties");
    tcase_set_timeout(properties, 60);
    tcase_add_test(properties, dates_agree_with_the_library);
    tcase_add_loop_test(properties, zones_agree_with_the_library, 0, G_N_ELEMENTS(zone_names));
    tcase_add_loop_test(properties, patterns_read_what_they_write, 0, G_N_ELEMENTS(patterns));
    Suite *suite = suite_create("calendars");
    suite_add_tcase(suite, properties);
    return suite;
}
