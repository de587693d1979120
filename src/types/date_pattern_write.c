/* date_pattern_write.c - writes a moment by a compiled pattern, in English. */
#include <stdlib.h>
#include <unicode/ucal.h>
#include <unicode/ustring.h>

#include "types/calendar.h"
#include "types/date_pattern_items.h"
#include "types/decimal.h"
#include "types/text.h"

#define SUNDAY 6
#define MODIFIED_JULIAN_DAY_OF_1970 40587

typedef struct {
    int32_t days;
    SkepDate date;
    int32_t seconds; /* of the day */
    int32_t microseconds;
    int64_t instant;
    const SkepTimeZone *zone;
} Moment;

static inline char *write_number(char *text, int64_t value, int width)
{
    if (width == 2 && (uint64_t) value < 100) {
        text[0] = (char) ('0' + value / 10);
        text[1] = (char) ('0' + value % 10);
        return text + 2;
    }
    if (value < 0)
        *text++ = '-';
    return text + skep_write_padded(text, (uint64_t) ABS(value), (size_t) width);
}

static char *write_name(char *text, const char *name, int count)
{
    return count >= 4 ? stpcpy(text, name) : mempcpy(text, name, 3);
}

static char *write_year(char *text, const SkepDatePattern *pattern, int32_t year, int count)
{
    if (pattern->counts_eras && year <= 0)
        year = 1 - year;
    if (count == 2)
        return write_number(text, abs(year) % 100, 2);
    if (!pattern->legacy && count >= 4 && year >= skep_powers_of_ten[count])
        *text++ = '+';
    return write_number(text, year, count);
}

static char *write_quarter(char *text, int quarter, int count)
{
    static const char *const ordinals[] = { "1st", "2nd", "3rd", "4th" };
    if (count == 4)
        return stpcpy(stpcpy(text, ordinals[quarter - 1]), " quarter");
    if (count == 3)
        *text++ = 'Q';
    return write_number(text, quarter, count % 3);
}

static char *write_fraction(char *text, int32_t microseconds, int count)
{
    skep_write_padded(text, (uint64_t) microseconds * 1000, 9);
    return text + count;
}

static char *write_offset(char *text, int32_t offset, SkepOffsetStyle style)
{
    int32_t seconds = abs(offset) - (style.seconds ? 0 : abs(offset) % 60);
    if (seconds == 0 && style.zero != NULL)
        return stpcpy(text, style.zero);
    text = stpcpy(text, style.prefix);
    *text++ = offset < 0 && seconds > 0 ? '-' : '+';
    text = write_number(text, seconds / 3600, style.short_hours ? 1 : 2);
    const char *colon = style.colons ? ":" : "";
    if (seconds % 3600 != 0 || !style.optional_minutes)
        text = write_number(stpcpy(text, colon), seconds / 60 % 60, 2);
    return seconds % 60 != 0 ? write_number(stpcpy(text, colon), seconds % 60, 2) : text;
}

/* Asking ICU is slow, so each thread remembers the last answers. */
static const char *long_zone_name(const SkepTimeZone *zone, bool daylight)
{
    static _Thread_local struct {
        const SkepTimeZone *zone;
        char name[SKEP_PATTERN_FIELD_ROOM];
    } known[2];
    if (known[daylight].zone == zone)
        return known[daylight].name;
    UErrorCode status = U_ZERO_ERROR;
    UChar id[SKEP_PATTERN_FIELD_ROOM], name[SKEP_PATTERN_FIELD_ROOM];
    u_strFromUTF8(id, G_N_ELEMENTS(id), NULL, skep_time_zone_name(zone), -1, &status);
    UCalendar *calendar = ucal_open(id, -1, "en_US", UCAL_GREGORIAN, &status);
    int32_t length = ucal_getTimeZoneDisplayName(calendar, daylight ? UCAL_DST : UCAL_STANDARD,
                                                 "en_US", name, G_N_ELEMENTS(name), &status);
    u_strToUTF8(known[daylight].name, SKEP_PATTERN_FIELD_ROOM - 1, NULL, name, length, &status);
    ucal_close(calendar);
    known[daylight].zone = U_SUCCESS(status) ? zone : NULL;
    return U_SUCCESS(status) ? known[daylight].name : skep_time_zone_name(zone);
}

static char *write_zone_name(char *text, const Moment *moment, int count)
{
    const char *name = skep_time_zone_name(moment->zone);
    if (strchr(name, ':') != NULL || g_str_equal(name, "Z"))
        return stpcpy(text, name);
    if (count >= 4) {
        bool daylight = skep_time_zone_is_daylight(moment->zone, moment->instant);
        return stpcpy(text, long_zone_name(moment->zone, daylight));
    }
    const char *abbreviation = skep_time_zone_abbreviation(moment->zone, moment->instant);
    if (g_ascii_isalpha(abbreviation[0]))
        return mempcpy(text, abbreviation, MIN(strlen(abbreviation), SKEP_PATTERN_FIELD_ROOM));
    return write_offset(text, skep_time_zone_offset(moment->zone, moment->instant),
                        (SkepOffsetStyle){ .prefix = "GMT", .colons = true });
}

static int32_t week_field(const Moment *moment, char letter)
{
    if (letter == 'u')
        return skep_weekday(moment->days) + 1;
    if (letter == 'W') {
        int days_before = skep_weekday((int64_t) moment->days - moment->date.day + 2);
        return (moment->date.day - 1 + days_before) / 7 + 1;
    }
    int32_t year;
    int week = skep_week_of_year(moment->days, SUNDAY, 1, &year);
    return letter == 'Y' ? year : week;
}

static char *write_rarer_field(char *text, const SkepDatePattern *pattern,
                               const SkepPatternItem *item, const Moment *moment)
{
    static const char *const eras[2][2] = { { "BC", "AD" }, { "Before Christ", "Anno Domini" } };
    int count = item->count;
    int32_t day = moment->date.day;
    switch (item->letter) {
    case 'G':
        return stpcpy(text, eras[count == 4 && !pattern->legacy][moment->date.year > 0]);
    case 'Y':
        return write_year(text, pattern, week_field(moment, 'Y'), count);
    case 'w':
    case 'W':
    case 'u':
        return write_number(text, week_field(moment, item->letter), count);
    case 'Q':
    case 'q':
        return write_quarter(text, (moment->date.month + 2) / 3, count);
    case 'D':
        return write_number(text, skep_day_of_year(moment->days), count);
    case 'F':
        return write_number(text, (pattern->legacy ? (day - 1) / 7 : (day - 1) % 7) + 1, count);
    case 'g':
        return write_number(text, (int64_t) moment->days + MODIFIED_JULIAN_DAY_OF_1970, count);
    case 'V':
        return stpcpy(text, skep_time_zone_name(moment->zone));
    case 'z':
        return write_zone_name(text, moment, count);
    default:
        return write_offset(text, skep_time_zone_offset(moment->zone, moment->instant),
                            skep_offset_style(pattern, item));
    }
}

static inline char *write_item(char *text, const SkepDatePattern *pattern,
                               const SkepPatternItem *item, const Moment *moment)
{
    int count = item->count;
    int32_t hour = moment->seconds / 3600;
    switch (item->letter) {
    case 0:
        *text = item->literal[0];
        return text + count;
    case '[':
        return text;
    case 'y':
        return write_year(text, pattern, moment->date.year, count);
    case 'M':
    case 'L':
        return count <= 2 ? write_number(text, moment->date.month, count)
                          : write_name(text, skep_month_names[moment->date.month - 1], count);
    case 'd':
        return write_number(text, moment->date.day, count);
    case 'E':
        return write_name(text, skep_weekday_names[skep_weekday(moment->days)], count);
    case 'a':
        return mempcpy(text, hour < 12 ? "AM" : "PM", 2);
    case 'H':
        return write_number(text, hour, count);
    case 'k':
        return write_number(text, hour == 0 ? 24 : hour, count);
    case 'K':
        return write_number(text, hour % 12, count);
    case 'h':
        return write_number(text, (hour + 11) % 12 + 1, count);
    case 'm':
        return write_number(text, moment->seconds / 60 % 60, count);
    case 's':
        return write_number(text, moment->seconds % 60, count);
    case 'S':
        return pattern->legacy ? write_number(text, moment->microseconds / 1000, count)
                               : write_fraction(text, moment->microseconds, count);
    default:
        return write_rarer_field(text, pattern, item, moment);
    }
}

static size_t write_moment(const SkepDatePattern *pattern, char *text, Moment moment)
{
    char *end = text;
    moment.date = skep_date_from_days(moment.days);
    for (size_t i = 0; i < pattern->n_items; i++)
        end = write_item(end, pattern, &pattern->items[i], &moment);
    return (size_t) (end - text);
}

size_t skep_date_pattern_write(const SkepDatePattern *pattern, char *text, int64_t instant,
                               const SkepTimeZone *zone)
{
    int64_t local = skep_time_zone_to_local(zone, instant);
    int64_t time = skep_floor_modulo(local, SKEP_MICROS_PER_DAY);
    Moment moment = {
        .days = skep_day_of(local),
        .seconds = (int32_t) (time / SKEP_MICROS_PER_SECOND),
        .microseconds = (int32_t) (time % SKEP_MICROS_PER_SECOND),
        .instant = instant,
        .zone = zone,
    };
    return write_moment(pattern, text, moment);
}

size_t skep_date_pattern_write_date(const SkepDatePattern *pattern, char *text, int32_t days)
{
    return write_moment(pattern, text, (Moment){ .days = days, .zone = skep_time_zone_utc() });
}
