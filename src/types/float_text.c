/* float_text.c - FLOAT and DOUBLE as text, in Java's notation. */
#include <math.h>
#include <stdlib.h>

#include "types/cursor.h"
#include "types/decimal.h"
#include "types/float_digits.h"
#include "types/text.h"

static size_t write_word(char *text, const char *word)
{
    return (size_t) (stpcpy(text, word) - text);
}

/* 1233 / 4096 is just above the logarithm of 2. */
static int count_digits(uint64_t number)
{
    int estimate = (int) skep_bit_width(number) * 1233 >> 12;
    return MAX(estimate + (number >= (uint64_t) skep_powers_of_ten[estimate]), 1);
}

static size_t write_digits(char *text, bool negative, SkepDigits digits)
{
    char *start = text + negative;
    text[0] = '-';
    int n_digits = count_digits(digits.significand);
    int n_whole = n_digits + digits.exponent;
    if (n_whole > -3 && n_whole <= 7) {
        uint64_t unscaled = digits.significand;
        for (; digits.exponent >= 0; digits.exponent--)
            unscaled *= 10;
        return negative + skep_write_decimal(start, unscaled, -digits.exponent);
    }
    skep_write_padded(start + 1, digits.significand, 1);
    start[0] = start[1];
    start[1] = '.';
    if (n_digits == 1)
        start[++n_digits] = '0';
    char *end = start + n_digits + 1;
    *end++ = 'E';
    return (size_t) (end - text) + skep_write_integer(end, n_whole - 1);
}

size_t skep_write_double(char *text, double value)
{
    if (isnan(value))
        return write_word(text, "NaN");
    if (isinf(value))
        return write_word(text, value < 0 ? "-Infinity" : "Infinity");
    return write_digits(text, signbit(value) != 0, skep_double_digits(value));
}

size_t skep_write_float(char *text, float value)
{
    if (!isfinite(value))
        return skep_write_double(text, value);
    return write_digits(text, signbit(value) != 0, skep_float_digits(value));
}

/* Gathers digits, which may wrap, and counts them. */
static size_t take_significand(SkepCursor *cursor, uint64_t *significand)
{
    const char *start = cursor->next;
    while (skep_cursor_at_digit(cursor))
        *significand = *significand * 10 + (uint64_t) (*cursor->next++ - '0');
    return (size_t) (cursor->next - start);
}

static size_t count_leading_zeros(SkepCursor number)
{
    size_t count = 0;
    for (; skep_cursor_peek(&number) == '0' || skep_cursor_peek(&number) == '.'; number.next++)
        count += *number.next == '0';
    return count;
}

static bool take_exponent(SkepCursor *cursor, int64_t *exponent)
{
    bool negative = skep_cursor_take_sign(cursor);
    if (skep_cursor_take_digits(cursor, 9, exponent) == 0)
        return false;
    if (skep_cursor_skip_digits(cursor) > 0)
        *exponent = INT32_MAX; /* left to strtod */
    *exponent = negative ? -*exponent : *exponent;
    return true;
}

static bool ends_after_suffix(SkepCursor cursor)
{
    return skep_cursor_at_end(&cursor) || skep_cursor_is_word(cursor, "d") ||
           skep_cursor_is_word(cursor, "f");
}

static double read_exactly(SkepCursor number, bool as_float, size_t *n_read)
{
    g_autofree char *copy = g_strndup(number.next, skep_cursor_left(&number));
    char *end;
    double value = as_float ? strtof(copy, &end) : g_ascii_strtod(copy, &end);
    *n_read = (size_t) (end - copy);
    return value;
}

/* Java demands the binary exponent that C lets go. */
static bool read_hexadecimal(SkepCursor number, bool as_float, double *value)
{
    size_t length;
    *value = read_exactly(number, as_float, &length);
    bool has_exponent = memchr(number.next, 'p', length) || memchr(number.next, 'P', length);
    number.next += length;
    return has_exponent && ends_after_suffix(number);
}

static bool read_special(SkepCursor cursor, bool as_float, double *value)
{
    SkepCursor number = cursor;
    if (skep_cursor_take_word(&cursor, "0x"))
        return read_hexadecimal(number, as_float, value);
    *value = skep_cursor_is_word(number, "nan") ? NAN : INFINITY;
    return isnan(*value) || skep_cursor_is_word(number, "inf") ||
           skep_cursor_is_word(number, "infinity");
}

/* Rounding to a double first can mislead only if that lands halfway between two floats. */
static bool rounds_safely_to_float(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (bits & 0x1fffffff) != 0x10000000 && (value >= FLT_MIN || value == 0);
}

static bool read_magnitude(SkepCursor cursor, bool as_float, double *value)
{
    SkepCursor number = cursor;
    SkepDigits digits = { 0, 0 };
    size_t n_fraction = 0;
    size_t n_whole = take_significand(&cursor, &digits.significand);
    if (skep_cursor_take(&cursor, '.'))
        n_fraction = take_significand(&cursor, &digits.significand);
    int64_t exponent = 0;
    if ((skep_cursor_take(&cursor, 'e') || skep_cursor_take(&cursor, 'E')) &&
        !take_exponent(&cursor, &exponent))
        return false;
    if (n_whole + n_fraction == 0 || !ends_after_suffix(cursor))
        return read_special(number, as_float, value);

    exponent -= (int64_t) n_fraction;
    digits.exponent = (int) CLAMP(exponent, -1000, 1000);
    size_t n_digits = n_whole + n_fraction;
    bool wrapped = n_digits > 19 && n_digits - count_leading_zeros(number) > 19;
    if (wrapped || !skep_digits_to_double(digits, value) ||
        (as_float && !rounds_safely_to_float(*value))) {
        size_t length;
        *value = read_exactly(number, as_float, &length);
    }
    return true;
}

static SkepReadStatus read_floating(const char *text, size_t length, bool as_float, double *value)
{
    SkepCursor cursor = skep_cursor_trimmed(text, length);
    bool negative = skep_cursor_take_sign(&cursor);
    if (!read_magnitude(cursor, as_float, value))
        return SKEP_READ_MALFORMED;
    if (negative && !isnan(*value))
        *value = -*value;
    return SKEP_READ_OK;
}

SkepReadStatus skep_read_double(const char *text, size_t length, double *value)
{
    return read_floating(text, length, false, value);
}

SkepReadStatus skep_read_float(const char *text, size_t length, float *value)
{
    double wide = 0;
    SkepReadStatus status = read_floating(text, length, true, &wide);
    *value = (float) wide;
    return status;
}
