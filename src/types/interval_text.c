/* interval_text.c - the three kinds of interval as text. */
#include "types/cursor.h"
#include "types/interval.h"
#include "types/text.h"

static const char *const unit_names[] = { "YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND" };

/* What stands before a field that is not the first. */
static const char separators[] = { 0, '-', 0, ' ', ':', ':' };

static uint64_t magnitude(int64_t value)
{
    return value < 0 ? -(uint64_t) value : (uint64_t) value;
}

/* Leaves in *rest what is less than the last unit. */
static char *write_fields(char *text, int64_t value, SkepIntervalUnit first, SkepIntervalUnit last,
                          uint64_t *rest)
{
    if (value < 0)
        *text++ = '-';
    *rest = magnitude(value);
    for (SkepIntervalUnit unit = first; unit <= last; unit++) {
        uint64_t size = (uint64_t) skep_unit_size(unit);
        if (unit != first)
            *text++ = separators[unit];
        text += skep_write_padded(text, *rest / size, unit >= SKEP_UNIT_HOUR ? 2 : 1);
        *rest %= size;
    }
    return text;
}

static char *write_fraction(char *text, uint64_t microseconds)
{
    if (microseconds == 0)
        return text;
    *text++ = '.';
    text += skep_write_padded(text, microseconds, 6);
    while (text[-1] == '0')
        text--;
    return text;
}

static size_t write_literal(char *text, int64_t value, const SkepType *type)
{
    uint64_t rest;
    char *end = stpcpy(text, "INTERVAL '");
    end = write_fields(end, value, type->first_unit, type->last_unit, &rest);
    if (type->last_unit == SKEP_UNIT_SECOND)
        end = write_fraction(end, rest);
    end = stpcpy(stpcpy(end, "' "), unit_names[type->first_unit]);
    if (type->last_unit != type->first_unit)
        end = stpcpy(stpcpy(end, " TO "), unit_names[type->last_unit]);
    return (size_t) (end - text);
}

size_t skep_write_year_month(char *text, int32_t months, const SkepType *type)
{
    return write_literal(text, months, type);
}

size_t skep_write_day_time(char *text, int64_t microseconds, const SkepType *type)
{
    return write_literal(text, microseconds, type);
}

size_t skep_write_bare_year_month(char *text, int32_t months)
{
    uint64_t rest;
    return (size_t) (write_fields(text, months, SKEP_UNIT_YEAR, SKEP_UNIT_MONTH, &rest) - text);
}

size_t skep_write_bare_day_time(char *text, int64_t microseconds)
{
    uint64_t rest;
    char *end = write_fields(text, microseconds, SKEP_UNIT_DAY, SKEP_UNIT_SECOND, &rest);
    *end++ = '.';
    return (size_t) (end - text) + skep_write_padded(end, rest * 1000, 9);
}

static char *write_count(char *text, int64_t count, const char *unit)
{
    return count == 0 ? text : stpcpy(text + skep_write_integer(text, count), unit);
}

size_t skep_write_interval(char *text, SkepInterval interval)
{
    int64_t time = interval.microseconds;
    char *end = write_count(text, interval.months / 12, " years ");
    end = write_count(end, interval.months % 12, " months ");
    end = write_count(end, interval.days, " days ");
    end = write_count(end, time / SKEP_MICROS_PER_HOUR, " hours ");
    end = write_count(end, time % SKEP_MICROS_PER_HOUR / SKEP_MICROS_PER_MINUTE, " minutes ");
    time %= SKEP_MICROS_PER_MINUTE;
    if (time == 0 && end != text)
        return (size_t) (end - text) - 1;
    if (time < 0)
        *end++ = '-';
    end += skep_write_padded(end, magnitude(time) / SKEP_MICROS_PER_SECOND, 1);
    end = write_fraction(end, magnitude(time) % SKEP_MICROS_PER_SECOND);
    return (size_t) (stpcpy(end, " seconds") - text);
}

/* Reading the ANSI forms. */

static SkepReadStatus take_fields(SkepCursor *cursor, const SkepType *type, SkepInt128 *total)
{
    bool in_range = true;
    *total = 0;
    for (SkepIntervalUnit unit = type->first_unit; unit <= type->last_unit; unit++) {
        bool first = unit == type->first_unit;
        int64_t count;
        if (!first && !skep_cursor_take(cursor, separators[unit]))
            return SKEP_READ_MALFORMED;
        if (skep_cursor_take_digits(cursor, first || unit == SKEP_UNIT_MONTH ? 18 : 2, &count) == 0)
            return SKEP_READ_MALFORMED;
        SkepInt128 amount = (SkepInt128) count * skep_unit_size(unit);
        in_range &= first || amount < skep_unit_size(unit - 1);
        *total += amount;
    }
    if (type->last_unit == SKEP_UNIT_SECOND && skep_cursor_take(cursor, '.')) {
        int64_t fraction;
        size_t n_digits = skep_cursor_take_fraction(cursor, &fraction);
        if (n_digits == 0 || n_digits > 9)
            return SKEP_READ_MALFORMED;
        *total += fraction;
    }
    return in_range ? SKEP_READ_OK : SKEP_READ_OUT_OF_RANGE;
}

static bool take_next_word(SkepCursor *cursor, const char *word)
{
    return skep_cursor_skip_blanks(cursor) && skep_cursor_take_word(cursor, word);
}

static bool take_literal_end(SkepCursor *cursor, const SkepType *type)
{
    if (!skep_cursor_take(cursor, '\'') || !take_next_word(cursor, unit_names[type->first_unit]))
        return false;
    return type->first_unit == type->last_unit ||
           (take_next_word(cursor, "TO") && take_next_word(cursor, unit_names[type->last_unit]));
}

static SkepReadStatus read_ansi(const char *text, size_t length, const SkepType *type,
                                SkepInt128 *value)
{
    SkepCursor cursor = skep_cursor_trimmed(text, length);
    bool literal = skep_cursor_take_word(&cursor, "INTERVAL");
    bool negative = false;
    if (literal) {
        bool spaced = skep_cursor_skip_blanks(&cursor);
        negative = skep_cursor_take_sign(&cursor);
        if (!spaced || !skep_cursor_take(&cursor, '\''))
            return SKEP_READ_MALFORMED;
    }
    negative ^= skep_cursor_take_sign(&cursor);
    SkepReadStatus status = take_fields(&cursor, type, value);
    if ((literal && !take_literal_end(&cursor, type)) || !skep_cursor_at_end(&cursor))
        return SKEP_READ_MALFORMED;
    *value = negative ? -*value : *value;
    return status;
}

SkepReadStatus skep_read_year_month(const char *text, size_t length, const SkepType *type,
                                    int32_t *months)
{
    SkepInt128 value = 0;
    SkepReadStatus status = read_ansi(text, length, type, &value);
    *months = (int32_t) value;
    return status == SKEP_READ_OK && value != *months ? SKEP_READ_OUT_OF_RANGE : status;
}

SkepReadStatus skep_read_day_time(const char *text, size_t length, const SkepType *type,
                                  int64_t *microseconds)
{
    SkepInt128 value = 0;
    SkepReadStatus status = read_ansi(text, length, type, &value);
    *microseconds = (int64_t) value;
    return status == SKEP_READ_OK && value != *microseconds ? SKEP_READ_OUT_OF_RANGE : status;
}

/* Reading counts with units. */

typedef struct {
    const char *name;
    SkepInterval size;
} NamedUnit;

static const NamedUnit *take_unit(SkepCursor *cursor)
{
    static const NamedUnit units[] = {
        { "year", { .months = 12 } },
        { "month", { .months = 1 } },
        { "week", { .days = 7 } },
        { "day", { .days = 1 } },
        { "hour", { .microseconds = SKEP_MICROS_PER_HOUR } },
        { "minute", { .microseconds = SKEP_MICROS_PER_MINUTE } },
        { "second", { .microseconds = SKEP_MICROS_PER_SECOND } },
        { "millisecond", { .microseconds = 1000 } },
        { "microsecond", { .microseconds = 1 } },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (skep_cursor_take_word(cursor, units[i].name)) {
            skep_cursor_take_word(cursor, "s");
            return skep_cursor_skip_blanks(cursor) || skep_cursor_at_end(cursor) ? &units[i] : NULL;
        }
    }
    return NULL;
}

static bool add_units(SkepInterval *sum, SkepInterval size, int64_t count, int64_t fraction)
{
    SkepInt128 months = (SkepInt128) size.months * count;
    SkepInt128 days = (SkepInt128) size.days * count;
    SkepInt128 time = (SkepInt128) size.microseconds * count + fraction;
    return !__builtin_add_overflow(sum->months, months, &sum->months) &&
           !__builtin_add_overflow(sum->days, days, &sum->days) &&
           !__builtin_add_overflow(sum->microseconds, time, &sum->microseconds);
}

static SkepReadStatus take_count_and_unit(SkepCursor *cursor, SkepInterval *sum)
{
    int sign = skep_cursor_take_sign(cursor) ? -1 : 1;
    skep_cursor_skip_blanks(cursor);
    const char *digits = cursor->next;
    size_t n_whole = skep_cursor_skip_digits(cursor);
    int64_t count = 0, fraction = 0;
    if (n_whole > 0 && skep_read_integer(digits, n_whole, false, &count) != SKEP_READ_OK)
        return SKEP_READ_OUT_OF_RANGE;
    size_t n_fraction =
        skep_cursor_take(cursor, '.') ? skep_cursor_take_fraction(cursor, &fraction) : 0;
    if (n_whole + n_fraction == 0 || n_fraction > 9 || !skep_cursor_skip_blanks(cursor))
        return SKEP_READ_MALFORMED;
    const NamedUnit *unit = take_unit(cursor);
    if (unit == NULL || (n_fraction > 0 && unit->size.microseconds != SKEP_MICROS_PER_SECOND))
        return SKEP_READ_MALFORMED;
    return add_units(sum, unit->size, sign * count, sign * fraction) ? SKEP_READ_OK
                                                                     : SKEP_READ_OUT_OF_RANGE;
}

SkepReadStatus skep_read_interval(const char *text, size_t length, SkepInterval *interval)
{
    SkepCursor cursor = skep_cursor_trimmed(text, length);
    if (skep_cursor_take_word(&cursor, "interval") && !skep_cursor_skip_blanks(&cursor))
        return SKEP_READ_MALFORMED;
    *interval = (SkepInterval){ 0 };
    SkepReadStatus status;
    do {
        status = take_count_and_unit(&cursor, interval);
    } while (status == SKEP_READ_OK && !skep_cursor_at_end(&cursor));
    return status;
}
