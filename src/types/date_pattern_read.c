/* date_pattern_read.c - reads a moment by a compiled pattern.
 *
 * The text gives fields, which must agree where they repeat or overlap, and those give a moment. */
#include "types/calendar.h"
#include "types/cursor.h"
#include "types/date_pattern_items.h"
#include "types/decimal.h"

#define MAX_ZONE_NAME 40

typedef enum {
    FIELD_ERA,
    FIELD_YEAR,
    FIELD_MONTH,
    FIELD_DAY,
    FIELD_DAY_OF_YEAR,
    FIELD_WEEK_YEAR,
    FIELD_WEEK,
    FIELD_WEEK_OF_MONTH,
    FIELD_WEEKDAY_IN_MONTH,
    FIELD_WEEKDAY, /* 1 for Monday */
    FIELD_AFTERNOON,
    FIELD_HOUR,
    FIELD_HOUR_OF_HALF,
    FIELD_MINUTE,
    FIELD_SECOND,
    FIELD_NANOSECOND,
    FIELD_OFFSET,
    N_FIELDS
} Field;

typedef struct {
    const SkepDatePattern *pattern;
    SkepCursor cursor;
    uint32_t present; /* a bit for each field */
    int32_t values[N_FIELDS];
    const SkepTimeZone *zone;
} Reading;

static inline bool has(const Reading *reading, Field field)
{
    return (reading->present >> field) & 1;
}

static inline int32_t value_or(const Reading *reading, Field field, int32_t otherwise)
{
    return has(reading, field) ? reading->values[field] : otherwise;
}

static inline bool set(Reading *reading, Field field, int64_t value)
{
    if (has(reading, field) && reading->values[field] != value && !reading->pattern->legacy)
        return false;
    reading->present |= 1U << field;
    reading->values[field] = (int32_t) value;
    return true;
}

/* Numbers. */

/* Says how many digits it took, which is 0 if they were too few. */
static inline int take_number(Reading *reading, const SkepPatternItem *item, int64_t *value)
{
    int most = item->max_digits;
    if (item->reserved_digits > 0 && item->min_digits < most) {
        SkepCursor ahead = reading->cursor;
        ptrdiff_t spare = (ptrdiff_t) skep_cursor_skip_digits(&ahead) - item->reserved_digits;
        most = (int) CLAMP(spare, item->min_digits, most);
    }
    int n_digits = skep_cursor_take_digits(&reading->cursor, most, value);
    return n_digits < item->min_digits ? 0 : n_digits;
}

static inline bool take_ranged(Reading *reading, const SkepPatternItem *item, Field field, int low,
                               int high)
{
    int64_t value;
    if (take_number(reading, item, &value) == 0 || value < low || value > high)
        return false;
    if (item->letter == 'h' || item->letter == 'k')
        value %= high;
    return set(reading, field, item->letter == 'S' ? value * 1000000 : value);
}

static bool take_year(Reading *reading, const SkepPatternItem *item, Field field)
{
    const SkepDatePattern *pattern = reading->pattern;
    bool pads = !pattern->legacy && item->count >= 4;
    bool plus = pads && skep_cursor_take(&reading->cursor, '+');
    bool minus = !plus && item->count != 2 && skep_cursor_take(&reading->cursor, '-');
    int64_t year;
    int n_digits = take_number(reading, item, &year);
    if (n_digits == 0 || year > 999999999 || (minus && year == 0) ||
        (pads && !minus && plus != (n_digits > item->count)))
        return false;
    if (n_digits == 2 && (item->count == 2 || (pattern->legacy && item->count == 1)))
        year = pattern->first_two_digit_year +
               skep_floor_modulo(year - pattern->first_two_digit_year, 100);
    return set(reading, field, minus ? -year : year);
}

static bool take_fraction(Reading *reading, int most_digits)
{
    int64_t value;
    int n_digits = skep_cursor_take_digits(&reading->cursor, most_digits, &value);
    return n_digits > 0 &&
           set(reading, FIELD_NANOSECOND, value * (int64_t) skep_powers_of_ten[9 - n_digits]);
}

/* Words. */

static bool take_either(Reading *reading, Field field, const char *zero, const char *one)
{
    if (skep_cursor_take_word(&reading->cursor, zero))
        return set(reading, field, 0);
    return skep_cursor_take_word(&reading->cursor, one) && set(reading, field, 1);
}

static bool take_name(Reading *reading, const SkepPatternItem *item, Field field,
                      const char *const *names, int n_names)
{
    bool legacy = reading->pattern->legacy;
    for (int i = 0; i < n_names; i++) {
        const char short_name[4] = { names[i][0], names[i][1], names[i][2] };
        if (((legacy || item->count == 4) && skep_cursor_take_word(&reading->cursor, names[i])) ||
            ((legacy || item->count < 4) && skep_cursor_take_word(&reading->cursor, short_name)))
            return set(reading, field, i + 1);
    }
    return false;
}

/* Zones. */

static bool take_offset_part(SkepCursor *cursor, bool colon, int64_t *value)
{
    SkepCursor ahead = *cursor;
    int64_t digits;
    if ((colon && !skep_cursor_take(&ahead, ':')) ||
        skep_cursor_take_digits(&ahead, 2, &digits) < 2 || digits >= 60)
        return false;
    *cursor = ahead;
    *value = digits;
    return true;
}

static bool take_offset(Reading *reading, SkepOffsetStyle style)
{
    SkepCursor *cursor = &reading->cursor;
    if (!skep_cursor_take_word(cursor, style.prefix))
        return false;
    char sign = skep_cursor_peek(cursor);
    if (sign != '+' && sign != '-')
        return style.zero != NULL &&
               skep_cursor_take_word(cursor, style.zero + strlen(style.prefix)) &&
               set(reading, FIELD_OFFSET, 0);
    cursor->next++;
    int64_t hours, minutes = 0, seconds = 0;
    if (skep_cursor_take_digits(cursor, 2, &hours) < (style.short_hours ? 1 : 2))
        return false;
    if (!take_offset_part(cursor, style.colons, &minutes) && !style.optional_minutes)
        return false;
    if (style.seconds)
        take_offset_part(cursor, style.colons, &seconds);
    seconds += hours * 3600 + minutes * 60;
    return seconds <= 18 * 3600 && set(reading, FIELD_OFFSET, sign == '-' ? -seconds : seconds);
}

static bool take_zone(Reading *reading, bool abbreviations_too)
{
    static const char *const regions[][2] = {
        { "PDT", "America/Los_Angeles" }, { "MST", "America/Denver" },
        { "MDT", "America/Denver" },      { "CDT", "America/Chicago" },
        { "EST", "America/New_York" },    { "EDT", "America/New_York" },
        { "BST", "Europe/London" },       { "CEST", "Europe/Paris" },
        { "EEST", "Europe/Bucharest" },   { "MSK", "Europe/Moscow" },
        { "HKT", "Asia/Hong_Kong" },      { "SGT", "Asia/Singapore" },
        { "KST", "Asia/Seoul" },          { "AEST", "Australia/Sydney" },
        { "AEDT", "Australia/Sydney" },   { "NZST", "Pacific/Auckland" },
        { "NZDT", "Pacific/Auckland" },
    };
    SkepCursor *cursor = &reading->cursor;
    for (size_t i = 0; abbreviations_too && i < G_N_ELEMENTS(regions); i++) {
        if (skep_cursor_take_word(cursor, regions[i][0])) {
            reading->zone = skep_time_zone_find(regions[i][1], strlen(regions[i][1]), NULL);
            return reading->zone != NULL;
        }
    }
    size_t length = 0;
    while (length < MIN(skep_cursor_left(cursor), MAX_ZONE_NAME) &&
           (g_ascii_isalnum(cursor->next[length]) || memchr("/_+-:", cursor->next[length], 5)))
        length++;
    reading->zone = skep_time_zone_find(cursor->next, length, NULL);
    cursor->next += length;
    return reading->zone != NULL;
}

/* Items. */

static bool take_rarer_field(Reading *reading, const SkepPatternItem *item)
{
    bool legacy = reading->pattern->legacy;
    switch (item->letter) {
    case 'G':
        return item->count == 4 && !legacy
                   ? take_either(reading, FIELD_ERA, "Before Christ", "Anno Domini")
                   : take_either(reading, FIELD_ERA, "BC", "AD");
    case 'Y':
        return take_year(reading, item, FIELD_WEEK_YEAR);
    case 'w':
        return take_ranged(reading, item, FIELD_WEEK, 1, 53);
    case 'W':
        return take_ranged(reading, item, FIELD_WEEK_OF_MONTH, 1, 6);
    case 'F':
        return take_ranged(reading, item, FIELD_WEEKDAY_IN_MONTH, 1, 5);
    case 'u':
        return take_ranged(reading, item, FIELD_WEEKDAY, 1, 7);
    case 'E':
        return take_name(reading, item, FIELD_WEEKDAY, skep_weekday_names, 7);
    case 'D':
        return take_ranged(reading, item, FIELD_DAY_OF_YEAR, 1, 366);
    case 'V':
    case 'z':
        return take_zone(reading, item->letter == 'z');
    default:
        if (legacy && item->letter == 'Z')
            return take_zone(reading, true);
        return take_offset(reading, skep_offset_style(reading->pattern, item));
    }
}

static inline bool take_field(Reading *reading, const SkepPatternItem *item)
{
    if (reading->pattern->legacy)
        skep_cursor_skip_blanks(&reading->cursor);
    switch (item->letter) {
    case 'y':
        return take_year(reading, item, FIELD_YEAR);
    case 'M':
    case 'L':
        return item->count <= 2 ? take_ranged(reading, item, FIELD_MONTH, 1, 12)
                                : take_name(reading, item, FIELD_MONTH, skep_month_names, 12);
    case 'd':
        return take_ranged(reading, item, FIELD_DAY, 1, 31);
    case 'a':
        return take_either(reading, FIELD_AFTERNOON, "AM", "PM");
    case 'H':
        return take_ranged(reading, item, FIELD_HOUR, 0, 23);
    case 'k':
        return take_ranged(reading, item, FIELD_HOUR, 1, 24);
    case 'K':
        return take_ranged(reading, item, FIELD_HOUR_OF_HALF, 0, 11);
    case 'h':
        return take_ranged(reading, item, FIELD_HOUR_OF_HALF, 1, 12);
    case 'm':
        return take_ranged(reading, item, FIELD_MINUTE, 0, 59);
    case 's':
        return take_ranged(reading, item, FIELD_SECOND, 0, 59);
    case 'S':
        return reading->pattern->legacy ? take_ranged(reading, item, FIELD_NANOSECOND, 0, 999)
                                        : take_fraction(reading, item->count);
    default:
        return take_rarer_field(reading, item);
    }
}

static inline bool take_literal(Reading *reading, const SkepPatternItem *item)
{
    char wanted = item->literal[0];
    if (item->count == 0 || skep_cursor_take(&reading->cursor, wanted))
        return true;
    return !reading->pattern->legacy && g_ascii_isalpha(wanted) &&
           skep_cursor_take(&reading->cursor, (char) (wanted ^ ('a' - 'A')));
}

static bool take_items(Reading *reading, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        const SkepPatternItem *item = &reading->pattern->items[i];
        if (item->letter == '[') {
            Reading attempt = *reading;
            if (take_items(&attempt, i + 1, item->section_end))
                *reading = attempt;
            i = item->section_end - 1;
        } else if (!(item->letter == 0 ? take_literal(reading, item) : take_field(reading, item))) {
            return false;
        }
    }
    return true;
}

/* From fields to a moment. */

/* Weeks begin on Sunday, and the first is the one that holds `first_day`. */
static int64_t day_in_week(const Reading *reading, int64_t first_day, int week)
{
    int64_t first_sunday = first_day - skep_weekday(first_day + 1);
    return first_sunday + INT64_C(7) * (week - 1) + value_or(reading, FIELD_WEEKDAY, 7) % 7;
}

static bool resolve_weeks(const Reading *reading, SkepDate date, int64_t *days)
{
    if (has(reading, FIELD_WEEK) || has(reading, FIELD_WEEK_YEAR)) {
        SkepDate new_year = { value_or(reading, FIELD_WEEK_YEAR, date.year), 1, 1 };
        *days = day_in_week(reading, skep_date_to_days(new_year), value_or(reading, FIELD_WEEK, 1));
    } else if (has(reading, FIELD_DAY) || has(reading, FIELD_DAY_OF_YEAR)) {
        return value_or(reading, FIELD_WEEKDAY, skep_weekday(*days) + 1) == skep_weekday(*days) + 1;
    } else if (has(reading, FIELD_WEEK_OF_MONTH)) {
        *days = day_in_week(reading, *days, reading->values[FIELD_WEEK_OF_MONTH]);
    } else if (has(reading, FIELD_WEEKDAY) || has(reading, FIELD_WEEKDAY_IN_MONTH)) {
        *days +=
            skep_floor_modulo(value_or(reading, FIELD_WEEKDAY, 7) - 1 - skep_weekday(*days), 7) +
            INT64_C(7) * (value_or(reading, FIELD_WEEKDAY_IN_MONTH, 1) - 1);
    }
    return true;
}

static bool resolve_date(const Reading *reading, int64_t *days)
{
    SkepDate date = { value_or(reading, FIELD_YEAR, 1970), value_or(reading, FIELD_MONTH, 1),
                      value_or(reading, FIELD_DAY, 1) };
    if (reading->pattern->counts_eras && date.year <= 0)
        return false;
    if (value_or(reading, FIELD_ERA, 1) == 0)
        date.year = 1 - date.year;
    if (has(reading, FIELD_DAY_OF_YEAR)) {
        *days = skep_date_to_days((SkepDate){ date.year, 1, reading->values[FIELD_DAY_OF_YEAR] });
        SkepDate found = skep_date_from_days((int32_t) *days);
        if (found.year != date.year || found.month != value_or(reading, FIELD_MONTH, found.month) ||
            found.day != value_or(reading, FIELD_DAY, found.day))
            return false;
    } else {
        *days = skep_date_to_days(date);
        if (date.day > 28 && !skep_date_is_valid(date))
            return false;
    }
    return !reading->pattern->legacy || resolve_weeks(reading, date, days);
}

static bool resolve_time(const Reading *reading, int64_t *microseconds)
{
    int32_t by_halves =
        value_or(reading, FIELD_HOUR_OF_HALF, 0) + 12 * value_or(reading, FIELD_AFTERNOON, 0);
    int32_t hour = value_or(reading, FIELD_HOUR, by_halves);
    int32_t minutes = hour * 60 + value_or(reading, FIELD_MINUTE, 0);
    *microseconds = (minutes * 60 + value_or(reading, FIELD_SECOND, 0)) * SKEP_MICROS_PER_SECOND +
                    value_or(reading, FIELD_NANOSECOND, 0) / 1000;
    return value_or(reading, FIELD_AFTERNOON, hour / 12) == hour / 12 &&
           value_or(reading, FIELD_HOUR_OF_HALF, hour % 12) == hour % 12;
}

bool skep_date_pattern_read(const SkepDatePattern *pattern, const char *text, size_t length,
                            const SkepTimeZone *zone, int64_t *microseconds)
{
    Reading reading = { .pattern = pattern, .cursor = skep_cursor(text, length), .zone = zone };
    int64_t days, time;
    if (!take_items(&reading, 0, pattern->n_items) ||
        !(pattern->legacy || skep_cursor_at_end(&reading.cursor)) ||
        !resolve_date(&reading, &days) || !resolve_time(&reading, &time))
        return false;
    SkepInt128 local = (SkepInt128) days * SKEP_MICROS_PER_DAY + time;
    if (zone != NULL && !has(&reading, FIELD_OFFSET))
        return skep_time_zone_resolve(reading.zone, local, SKEP_EARLIER_OFFSET, microseconds);
    int64_t offset = zone != NULL ? reading.values[FIELD_OFFSET] * SKEP_MICROS_PER_SECOND : 0;
    return !__builtin_sub_overflow(local, offset, microseconds);
}

bool skep_date_pattern_is_disputed(const SkepDatePattern *pattern, const char *text, size_t length)
{
    int64_t unused;
    return pattern->disputer != NULL &&
           skep_date_pattern_read(pattern->disputer, text, length, NULL, &unused);
}
