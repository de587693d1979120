/* zone_file.c - reads a region's changes of offset. GTimeZone reads the same files, but cannot
 * list the changes, and misreads the rules of some regions for the years after 2037. */
#include "types/zone_file.h"

#include "types/calendar.h"
#include "types/cursor.h"

#define HEADER_SIZE 44
#define TYPE_SIZE 6

typedef struct {
    size_t n_changes, n_types, n_name_bytes;
    size_t size; /* of the header and the data after it */
} Section;

/* A change on a month's nth given weekday, where the 5th is the last. */
typedef struct {
    int64_t month, week, weekday_from_sunday;
    int32_t seconds;
} YearlyChange;

static int64_t read_big_endian(const char *bytes, size_t size)
{
    int64_t value = (bytes[0] & 0x80) != 0 ? -1 : 0;
    for (size_t i = 0; i < size; i++)
        value = value * 256 + (unsigned char) bytes[i];
    return value;
}

static bool read_section(const SkepCursor *file, size_t time_size, Section *section)
{
    if (skep_cursor_left(file) < HEADER_SIZE || memcmp(file->next, "TZif", 4) != 0)
        return false;
    size_t counts[6];
    for (size_t i = 0; i < 6; i++)
        counts[i] = (uint32_t) read_big_endian(file->next + 20 + 4 * i, 4);
    *section = (Section){ .n_changes = counts[3], .n_types = counts[4], .n_name_bytes = counts[5] };
    section->size = HEADER_SIZE + counts[0] + counts[1] + counts[2] * (time_size + 4) +
                    counts[3] * (time_size + 1) + counts[4] * TYPE_SIZE + counts[5];
    return section->n_types > 0 && section->size <= skep_cursor_left(file);
}

static bool add_listed_periods(GArray *periods, const char *times, const Section *section)
{
    const unsigned char *type_numbers = (const unsigned char *) times + 8 * section->n_changes;
    const char *types = times + 9 * section->n_changes;
    const char *names = types + TYPE_SIZE * section->n_types;
    for (size_t i = 0; i <= section->n_changes; i++) {
        size_t number = i == 0 ? 0 : type_numbers[i - 1];
        if (number >= section->n_types)
            return false;
        const char *type = types + TYPE_SIZE * number;
        if ((unsigned char) type[5] >= section->n_name_bytes)
            return false;
        SkepZonePeriod period = {
            .start = i == 0 ? INT64_MIN : read_big_endian(times + 8 * (i - 1), 8),
            .offset = (int32_t) read_big_endian(type, 4),
            .daylight = type[4] != 0,
            .abbreviation = g_intern_string(names + (unsigned char) type[5]),
        };
        g_array_append_val(periods, period);
    }
    return true;
}

/* The yearly rule, as in the TZ variable: CET-1CEST,M3.5.0,M10.5.0/3. */

static const char *take_abbreviation(SkepCursor *rule)
{
    bool quoted = skep_cursor_take(rule, '<');
    const char *start = rule->next;
    while (!skep_cursor_at_end(rule) &&
           (quoted ? *rule->next != '>' : g_ascii_isalpha(*rule->next)))
        rule->next++;
    g_autofree char *name = g_strndup(start, (size_t) (rule->next - start));
    skep_cursor_take(rule, '>');
    return g_intern_string(name);
}

static int32_t take_clock(SkepCursor *rule)
{
    bool negative = skep_cursor_take_sign(rule);
    int64_t total = 0;
    for (int64_t unit = 3600, count; unit >= 1; unit /= 60) {
        skep_cursor_take_digits(rule, 3, &count);
        total += count * unit;
        if (!skep_cursor_take(rule, ':'))
            break;
    }
    return (int32_t) (negative ? -total : total);
}

static bool take_change(SkepCursor *rule, YearlyChange *change)
{
    if (!skep_cursor_take_word(rule, ",M") || !skep_cursor_take_digits(rule, 2, &change->month) ||
        !skep_cursor_take(rule, '.') || !skep_cursor_take_digits(rule, 1, &change->week) ||
        !skep_cursor_take(rule, '.') ||
        !skep_cursor_take_digits(rule, 1, &change->weekday_from_sunday))
        return false;
    change->seconds = skep_cursor_take(rule, '/') ? take_clock(rule) : 7200;
    return change->month >= 1 && change->month <= 12;
}

static int64_t local_time_of_change(const YearlyChange *change, int32_t year)
{
    int64_t first = skep_date_to_days((SkepDate){ year, (int32_t) change->month, 1 });
    int64_t day = skep_floor_modulo(change->weekday_from_sunday - 1 - skep_weekday(first), 7) +
                  7 * (change->week - 1);
    if (day >= skep_days_in_month(year, (int32_t) change->month))
        day -= 7;
    return (first + day) * SKEP_SECONDS_PER_DAY + change->seconds;
}

static void add_if_later(GArray *periods, SkepZonePeriod period)
{
    if (period.start > g_array_index(periods, SkepZonePeriod, periods->len - 1).start)
        g_array_append_val(periods, period);
}

static void add_yearly_periods(GArray *periods, SkepCursor rule)
{
    SkepZonePeriod standard = { .abbreviation = take_abbreviation(&rule) };
    standard.offset = -take_clock(&rule);
    SkepZonePeriod summer = { .abbreviation = take_abbreviation(&rule), .daylight = true };
    summer.offset = skep_cursor_peek(&rule) == ',' ? standard.offset + 3600 : -take_clock(&rule);
    YearlyChange to_summer, to_standard;
    if (!take_change(&rule, &to_summer) || !take_change(&rule, &to_standard))
        return;
    for (int32_t year = 1970; year <= SKEP_ZONE_CYCLE_YEAR + 400; year++) {
        summer.start = local_time_of_change(&to_summer, year) - standard.offset;
        standard.start = local_time_of_change(&to_standard, year) - summer.offset;
        add_if_later(periods, summer.start < standard.start ? summer : standard);
        add_if_later(periods, summer.start < standard.start ? standard : summer);
    }
}

/* The name comes from a user, so it must not lead out of the folder. */
static bool is_region_name(const char *name)
{
    for (const char *c = name; *c != '\0'; c++) {
        if (!g_ascii_isalnum(*c) && strchr("/_+-", *c) == NULL)
            return false;
    }
    return g_ascii_isupper(name[0]) && strstr(name, "//") == NULL;
}

GArray *skep_zone_file_read(const char *region)
{
    g_autofree char *path = g_strconcat("/usr/share/zoneinfo/", region, NULL);
    g_autofree char *bytes = NULL;
    size_t size;
    if (!is_region_name(region) || !g_file_get_contents(path, &bytes, &size, NULL))
        return NULL;

    /* The first section has 32-bit times, for old readers. */
    SkepCursor file = skep_cursor(bytes, size);
    Section section;
    if (!read_section(&file, 4, &section))
        return NULL;
    file.next += section.size;
    g_autoptr(GArray) periods = g_array_new(false, false, sizeof(SkepZonePeriod));
    if (!read_section(&file, 8, &section) ||
        !add_listed_periods(periods, file.next + HEADER_SIZE, &section))
        return NULL;
    file.next += section.size;
    skep_cursor_take(&file, '\n');
    add_yearly_periods(periods, file);
    return g_steal_pointer(&periods);
}
