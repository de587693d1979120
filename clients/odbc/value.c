/* value.c - reads a value as a number, a moment or text. Where SQL's CAST rounds, ODBC cuts and
 * says so, which is why the engine's readers serve only in part. */
#include "clients/odbc/value.h"

#include <math.h>
#include <time.h>

#include "types/calendar.h"
#include "types/cursor.h"
#include "types/decimal.h"
#include "types/text.h"

#define NANOSECOND_DIGITS 9

static const struct {
    const char *state, *reason;
} problems[] = {
    [SKEP_ODBC_CUT_TEXT] = { "01004", "was cut to fit its buffer" },
    [SKEP_ODBC_CUT_FRACTION] = { "01S07", "lost its fraction" },
    [SKEP_ODBC_WOULD_CUT] = { "22001", "has a fraction that its type cannot hold" },
    [SKEP_ODBC_NO_INDICATOR] = { "22002", "is NULL, and has no indicator to say so" },
    [SKEP_ODBC_OUT_OF_RANGE] = { "22003", "is out of range for its type or buffer" },
    [SKEP_ODBC_MOMENT_OVERFLOW] = { "22008", "is a date or time that its type cannot hold" },
    [SKEP_ODBC_MALFORMED] = { "22018", "is not a valid value of the type asked for" },
    [SKEP_ODBC_FORBIDDEN] = { "07006", "has a type that does not convert to the one asked for" },
};

SQLRETURN skep_odbc_report_fit(SkepOdbcHandle *handle, const char *subject, SkepOdbcFit fit)
{
    if (fit == SKEP_ODBC_EXACT)
        return SQL_SUCCESS;
    return skep_odbc_report(handle, problems[fit].state, "%s %d %s.", subject, handle->column,
                            problems[fit].reason);
}

static bool is_integral(const SkepOdbcValue *value)
{
    return value->kind == SKEP_ODBC_KIND_BIT || value->kind == SKEP_ODBC_KIND_INTEGER;
}

static bool is_floating(const SkepOdbcValue *value)
{
    return value->kind == SKEP_ODBC_KIND_FLOAT || value->kind == SKEP_ODBC_KIND_DOUBLE;
}

static bool may_be_number(const SkepOdbcValue *value)
{
    return !skep_odbc_is_moment(value->kind) && value->kind != SKEP_ODBC_KIND_BINARY;
}

SkepCell skep_odbc_value_text(const SkepOdbcValue *value, char *room)
{
    if (is_integral(value))
        return (SkepCell){ room, skep_write_integer(room, value->integer) };
    if (value->kind == SKEP_ODBC_KIND_FLOAT)
        return (SkepCell){ room, skep_write_float(room, (float) value->real) };
    if (value->kind == SKEP_ODBC_KIND_DOUBLE)
        return (SkepCell){ room, skep_write_double(room, value->real) };
    return value->text;
}

/* The number that the first `n_wanted` digits make, with zeros after the last. */
static SkepOdbcFit gather_digits(SkepCursor digits, int64_t n_wanted, SkepInt128 *number)
{
    *number = 0;
    for (; n_wanted > 0 && (*number != 0 || !skep_cursor_at_end(&digits)); n_wanted--) {
        if (*number >= skep_powers_of_ten[SKEP_ODBC_MAX_PRECISION - 1])
            return SKEP_ODBC_OUT_OF_RANGE;
        skep_cursor_take(&digits, '.');
        *number = *number * 10 + (skep_cursor_at_end(&digits) ? 0 : *digits.next++ - '0');
    }
    while (skep_cursor_take(&digits, '0') || skep_cursor_take(&digits, '.'))
        continue;
    return skep_cursor_at_end(&digits) ? SKEP_ODBC_EXACT : SKEP_ODBC_CUT_FRACTION;
}

static SkepOdbcFit read_scaled(SkepCell text, int scale, SkepInt128 *scaled)
{
    SkepCursor cursor = skep_cursor_trimmed(text.text, text.length);
    bool is_negative = skep_cursor_take_sign(&cursor);
    SkepCursor digits = cursor;
    size_t n_whole = skep_cursor_skip_digits(&cursor);
    size_t n_fraction = skep_cursor_take(&cursor, '.') ? skep_cursor_skip_digits(&cursor) : 0;
    digits.end = cursor.next;
    int64_t exponent = 0;
    if (skep_cursor_take_word(&cursor, "e")) {
        bool is_small = skep_cursor_take_sign(&cursor);
        if (skep_cursor_take_digits(&cursor, 9, &exponent) == 0)
            return SKEP_ODBC_MALFORMED;
        exponent = is_small ? -exponent : exponent;
    }
    if (n_whole + n_fraction == 0 || !skep_cursor_at_end(&cursor))
        return SKEP_ODBC_MALFORMED;
    SkepOdbcFit fit = gather_digits(digits, (int64_t) n_whole + exponent + scale, scaled);
    *scaled = is_negative ? -*scaled : *scaled;
    return fit;
}

SkepOdbcFit skep_odbc_value_scaled(const SkepOdbcValue *value, int scale, SkepInt128 *scaled)
{
    *scaled = is_integral(value) ? value->integer : 0;
    if (is_integral(value) && scale == 0)
        return SKEP_ODBC_EXACT;
    if (!may_be_number(value))
        return SKEP_ODBC_FORBIDDEN;
    if (is_floating(value) && !(fabs(value->real) < 1e38))
        return SKEP_ODBC_OUT_OF_RANGE;
    if (is_floating(value) && scale == 0) { /* the shortest text of a large one is not exact */
        *scaled = (SkepInt128) value->real;
        return trunc(value->real) == value->real ? SKEP_ODBC_EXACT : SKEP_ODBC_CUT_FRACTION;
    }
    char room[SKEP_SCALAR_TEXT_SIZE];
    return read_scaled(skep_odbc_value_text(value, room), scale, scaled);
}

SkepOdbcFit skep_odbc_value_integer(const SkepOdbcValue *value, const SkepOdbcCType *type,
                                    SkepInt128 *integer)
{
    SkepOdbcFit fit = skep_odbc_value_scaled(value, 0, integer);
    size_t n_bits = type->kind == SKEP_ODBC_KIND_BIT ? 1 : 8 * type->size - !type->is_unsigned;
    SkepInt128 limit = (SkepInt128) 1 << n_bits;
    if (skep_odbc_gave_value(fit) &&
        (*integer >= limit || *integer < (type->is_unsigned ? 0 : -limit)))
        return SKEP_ODBC_OUT_OF_RANGE;
    return fit;
}

SkepOdbcFit skep_odbc_value_real(const SkepOdbcValue *value, SkepOdbcKind kind, double *real)
{
    *real = 0;
    if (!may_be_number(value))
        return SKEP_ODBC_FORBIDDEN;
    if (is_integral(value) || is_floating(value))
        *real = is_floating(value) ? value->real : (double) value->integer;
    else if (skep_read_double(value->text.text, value->text.length, real) != SKEP_READ_OK)
        return SKEP_ODBC_MALFORMED;
    else if (isinf(*real) &&
             g_ascii_isdigit(skep_cursor_trimmed(value->text.text, value->text.length).end[-1]))
        return SKEP_ODBC_OUT_OF_RANGE; /* digits, and not the word Infinity */
    bool overflows = kind == SKEP_ODBC_KIND_FLOAT && isinf((float) *real) && !isinf(*real);
    return overflows ? SKEP_ODBC_OUT_OF_RANGE : SKEP_ODBC_EXACT;
}

static bool take_part(SkepCursor *cursor, char separator, int64_t *part)
{
    return skep_cursor_take(cursor, separator) && skep_cursor_take_digits(cursor, 2, part) > 0;
}

/* Leaves the cursor where it was if there is none. */
static bool take_date(SkepCursor *cursor, SkepDate *date)
{
    SkepCursor rest = *cursor;
    int64_t year, month, day;
    bool is_negative = skep_cursor_take_sign(&rest);
    if (skep_cursor_take_digits(&rest, 7, &year) < 4 || !take_part(&rest, '-', &month) ||
        !take_part(&rest, '-', &day))
        return false;
    *date = (SkepDate){ is_negative ? -year : year, month, day };
    *cursor = rest;
    return true;
}

static bool take_time(SkepCursor *cursor, SQL_TIMESTAMP_STRUCT *moment)
{
    int64_t hour, minute, second, fraction = 0;
    if (skep_cursor_take_digits(cursor, 2, &hour) == 0 || !take_part(cursor, ':', &minute) ||
        !take_part(cursor, ':', &second))
        return false;
    if (skep_cursor_take(cursor, '.')) {
        int n_digits = skep_cursor_take_digits(cursor, NANOSECOND_DIGITS, &fraction);
        fraction *= (int64_t) skep_powers_of_ten[NANOSECOND_DIGITS - n_digits];
    }
    *moment = (SQL_TIMESTAMP_STRUCT){
        .hour = hour, .minute = minute, .second = second, .fraction = fraction
    };
    return hour < 24 && minute < 60 && second < 60;
}

static SkepDate today(void)
{
    struct tm now;
    localtime_r(&(time_t){ time(NULL) }, &now);
    return (SkepDate){ now.tm_year + 1900, now.tm_mon + 1, now.tm_mday };
}

static bool converts_to_moment(SkepOdbcKind from, SkepOdbcKind to)
{
    if (!skep_odbc_is_moment(from))
        return from == SKEP_ODBC_KIND_TEXT;
    return from == to || from == SKEP_ODBC_KIND_TIMESTAMP || to == SKEP_ODBC_KIND_TIMESTAMP;
}

SkepOdbcFit skep_odbc_value_moment(const SkepOdbcValue *value, SkepOdbcKind kind,
                                   SQL_TIMESTAMP_STRUCT *moment)
{
    *moment = (SQL_TIMESTAMP_STRUCT){ 0 };
    if (!converts_to_moment(value->kind, kind))
        return SKEP_ODBC_FORBIDDEN;
    SkepCursor cursor = skep_cursor_trimmed(value->text.text, value->text.length);
    SkepDate date = { 0 };
    bool has_date = take_date(&cursor, &date);
    bool has_time = !has_date || skep_cursor_take(&cursor, ' ') || skep_cursor_take(&cursor, 'T');
    if ((has_time && !take_time(&cursor, moment)) || !skep_cursor_at_end(&cursor))
        return SKEP_ODBC_MALFORMED;
    if ((kind == SKEP_ODBC_KIND_DATE && !has_date) || (kind == SKEP_ODBC_KIND_TIME && !has_time))
        return SKEP_ODBC_MALFORMED;
    if (!has_date)
        date = today();
    if (date.year < INT16_MIN || date.year > INT16_MAX)
        return SKEP_ODBC_MOMENT_OVERFLOW;
    if (!skep_date_is_valid(date))
        return SKEP_ODBC_MALFORMED;
    moment->year = date.year;
    moment->month = date.month;
    moment->day = date.day;
    bool is_midnight = moment->hour == 0 && moment->minute == 0 && moment->second == 0;
    if ((kind == SKEP_ODBC_KIND_DATE && !is_midnight) ||
        (kind != SKEP_ODBC_KIND_TIMESTAMP && moment->fraction != 0))
        return SKEP_ODBC_CUT_FRACTION;
    return SKEP_ODBC_EXACT;
}

void skep_odbc_append_hex(GString *text, SkepCell bytes)
{
    static const char digits[] = "0123456789ABCDEF";
    for (size_t i = 0; i < bytes.length; i++) {
        g_string_append_c(text, digits[(uint8_t) bytes.text[i] >> 4]);
        g_string_append_c(text, digits[bytes.text[i] & 0xf]);
    }
}
