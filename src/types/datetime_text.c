/* datetime_text.c - dates, times and timestamps as text, in the forms that CAST knows. */
#include "types/calendar.h"
#include "types/cursor.h"
#include "types/text.h"

static char *write_pair(char *text, char separator, uint32_t value)
{
    text[0] = separator;
    text[1] = (char) ('0' + value / 10);
    text[2] = (char) ('0' + value % 10);
    return text + 3;
}

size_t skep_write_date(char *text, int32_t days)
{
    SkepDate date = skep_date_from_days(days);
    char *end = text;
    if (date.year < 0 || date.year > 9999)
        *end++ = date.year < 0 ? '-' : '+';
    end += skep_write_padded(end, (uint64_t) ABS(date.year), 4);
    end = write_pair(end, '-', (uint32_t) date.month);
    end = write_pair(end, '-', (uint32_t) date.day);
    return (size_t) (end - text);
}

size_t skep_write_time(char *text, int64_t nanoseconds)
{
    uint32_t seconds = (uint32_t) ((uint64_t) nanoseconds / 1000000000 % 86400);
    uint64_t fraction = (uint64_t) nanoseconds % 1000000000;
    text[0] = (char) ('0' + seconds / 36000);
    text[1] = (char) ('0' + seconds / 3600 % 10);
    write_pair(write_pair(text + 2, ':', seconds / 60 % 60), ':', seconds % 60);
    if (fraction == 0)
        return 8;
    text[8] = '.';
    size_t length = 9 + skep_write_padded(text + 9, fraction, 9);
    while (text[length - 1] == '0')
        length--;
    return length;
}

size_t skep_write_timestamp(char *text, int64_t local_microseconds)
{
    size_t length = skep_write_date(text, skep_day_of(local_microseconds));
    text[length++] = ' ';
    int64_t time = skep_floor_modulo(local_microseconds, SKEP_MICROS_PER_DAY);
    return length + skep_write_time(text + length, time * 1000);
}

static bool take_field(SkepCursor *cursor, int32_t *field)
{
    int64_t value;
    bool found = skep_cursor_take_digits(cursor, 2, &value) > 0;
    *field = (int32_t) value;
    return found;
}

/* A year, a year and month, or a whole date; only the last may be followed by a space or a T. */
static bool take_date(SkepCursor *cursor, int most_year_digits, int64_t *days)
{
    bool negative = skep_cursor_take_sign(cursor);
    int64_t year;
    if (skep_cursor_take_digits(cursor, most_year_digits, &year) < 4)
        return false;
    SkepDate date = { (int32_t) (negative ? -year : year), 1, 1 };
    if (!skep_cursor_at_end(cursor) &&
        !(skep_cursor_take(cursor, '-') && take_field(cursor, &date.month)))
        return false;
    if (!skep_cursor_at_end(cursor) &&
        !(skep_cursor_take(cursor, '-') && take_field(cursor, &date.day)))
        return false;
    if (!skep_date_is_valid(date))
        return false;
    *days = skep_date_to_days(date);
    return skep_cursor_at_end(cursor) || *cursor->next == ' ' || *cursor->next == 'T';
}

SkepReadStatus skep_read_date(const char *text, size_t length, int32_t *days)
{
    SkepCursor cursor = skep_cursor_trimmed(text, length);
    int64_t wide;
    if (!take_date(&cursor, 7, &wide) || wide != (int32_t) wide)
        return SKEP_READ_MALFORMED;
    *days = (int32_t) wide;
    return SKEP_READ_OK;
}

/* Hours, then perhaps minutes, then perhaps seconds; only seconds may be followed by anything. */
static bool take_time(SkepCursor *cursor, int64_t *microseconds)
{
    int32_t hour, minute = 0, second = 0;
    int64_t fraction = 0;
    if (!take_field(cursor, &hour))
        return false;
    if (!skep_cursor_at_end(cursor) &&
        !(skep_cursor_take(cursor, ':') && take_field(cursor, &minute)))
        return false;
    if (!skep_cursor_at_end(cursor) &&
        !(skep_cursor_take(cursor, ':') && take_field(cursor, &second)))
        return false;
    if (skep_cursor_take(cursor, '.'))
        skep_cursor_take_fraction(cursor, &fraction);
    *microseconds = ((hour * 60 + minute) * 60 + second) * SKEP_MICROS_PER_SECOND + fraction;
    return hour < 24 && minute < 60 && second < 60;
}

/* Whether the text begins with a time and no date; takes the T that may mark that. */
static bool take_time_mark(SkepCursor *cursor)
{
    SkepCursor ahead = *cursor;
    int32_t hour;
    return skep_cursor_take(cursor, 'T') ||
           (take_field(&ahead, &hour) && skep_cursor_take(&ahead, ':'));
}

static bool take_zone(SkepCursor *cursor, const SkepTimeZone **zone)
{
    skep_cursor_skip_blanks(cursor);
    if (skep_cursor_at_end(cursor))
        return true;
    const SkepTimeZone *named = skep_time_zone_find(cursor->next, skep_cursor_left(cursor), NULL);
    if (*zone != NULL)
        *zone = named;
    return named != NULL;
}

SkepReadStatus skep_read_timestamp(const char *text, size_t length, const SkepTimeZone *zone,
                                   int64_t *microseconds)
{
    SkepCursor cursor = skep_cursor_trimmed(text, length);
    int64_t days = 0, time = 0;
    bool today = take_time_mark(&cursor);
    if (today ? zone == NULL : !take_date(&cursor, 6, &days))
        return SKEP_READ_MALFORMED;
    bool has_time = today || skep_cursor_take(&cursor, ' ') || skep_cursor_take(&cursor, 'T');
    if (has_time && !(take_time(&cursor, &time) && take_zone(&cursor, &zone)))
        return SKEP_READ_MALFORMED;
    if (today)
        days = skep_day_of(skep_time_zone_to_local(zone, g_get_real_time()));
    SkepInt128 local = (SkepInt128) days * SKEP_MICROS_PER_DAY + time;
    if (!skep_time_zone_resolve(zone != NULL ? zone : skep_time_zone_utc(), local,
                                SKEP_EARLIER_OFFSET, microseconds))
        return SKEP_READ_MALFORMED;
    return SKEP_READ_OK;
}

SkepReadStatus skep_read_time(const char *text, size_t length, int64_t *nanoseconds)
{
    SkepCursor cursor = skep_cursor_trimmed(text, length);
    SkepCursor suffix = { cursor.end - MIN(skep_cursor_left(&cursor), 2), cursor.end };
    bool afternoon = skep_cursor_is_word(suffix, "pm");
    bool twelve_hours = afternoon || skep_cursor_is_word(suffix, "am");
    if (twelve_hours)
        cursor = skep_cursor_trimmed(cursor.next, skep_cursor_left(&cursor) - 2);
    int64_t time;
    if (!take_time_mark(&cursor) || !take_time(&cursor, &time) || !skep_cursor_at_end(&cursor))
        return SKEP_READ_MALFORMED;
    if (twelve_hours) {
        const int64_t noon = 12 * SKEP_MICROS_PER_HOUR;
        if (time < SKEP_MICROS_PER_HOUR || time >= noon + SKEP_MICROS_PER_HOUR)
            return SKEP_READ_MALFORMED;
        time = time % noon + (afternoon ? noon : 0);
    }
    *nanoseconds = time * 1000;
    return SKEP_READ_OK;
}
