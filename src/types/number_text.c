/* number_text.c - booleans, integers and decimals as text. */
#include "types/cursor.h"
#include "types/decimal.h"
#include "types/text.h"

#define ASCII_ZEROS UINT64_C(0x3030303030303030)

/* The eight digits of a number below 10^8, one in each byte, found by halving in parallel. */
static inline uint64_t eight_digits(uint32_t value)
{
    uint64_t fours = value / 10000 | (uint64_t) (value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x0000007f0000007f);
    uint64_t pairs = (fours - 100 * hundreds) << 16 | hundreds;
    uint64_t tens = (pairs * 103 >> 10) & UINT64_C(0x000f000f000f000f);
    return (pairs - 10 * tens) << 8 | tens;
}

static inline size_t write_eight(char *text, uint32_t value)
{
    uint64_t digits = eight_digits(value) | ASCII_ZEROS;
    memcpy(text, &digits, 8);
    return 8;
}

static inline size_t write_up_to_eight(char *text, uint32_t value, size_t width)
{
    uint64_t digits = eight_digits(value);
    size_t zeros = (size_t) __builtin_ctzll(digits | UINT64_C(1) << (64 - 8 * width)) / 8;
    digits = (digits | ASCII_ZEROS) >> 8 * zeros;
    memcpy(text, &digits, 8);
    return 8 - zeros;
}

size_t skep_write_padded(char *text, uint64_t value, size_t width)
{
    if (value < 100000000 && width <= 8)
        return write_up_to_eight(text, (uint32_t) value, MAX(width, 1));
    size_t length = skep_write_padded(text, value / 100000000, width > 8 ? width - 8 : 1);
    return length + write_eight(text + length, (uint32_t) (value % 100000000));
}

size_t skep_write_integer(char *text, int64_t value)
{
    size_t sign = value < 0;
    text[0] = '-';
    return sign + skep_write_padded(text + sign, sign ? -(uint64_t) value : (uint64_t) value, 1);
}

static size_t write_magnitude(char *text, SkepUInt128 value, size_t width)
{
    if (value >> 64 == 0)
        return skep_write_padded(text, (uint64_t) value, width);
    SkepUInt128 unit = (SkepUInt128) skep_powers_of_ten[19];
    uint64_t high = (uint64_t) (value / unit);
    size_t length = skep_write_padded(text, high, width > 19 ? width - 19 : 1);
    return length + skep_write_padded(text + length, (uint64_t) (value - high * unit), 19);
}

size_t skep_write_decimal(char *text, SkepInt128 value, int scale)
{
    size_t length = value < 0;
    text[0] = '-';
    length += write_magnitude(text + length, skep_magnitude(value), (size_t) scale + 1);
    if (scale == 0)
        return length;
    char *point = text + length - scale;
    if (scale <= 8)
        memmove(point + 1, point, 8); /* a fixed size needs no call */
    else
        memmove(point + 1, point, (size_t) scale);
    *point = '.';
    return length + 1;
}

size_t skep_write_decimal_scientific(char *text, SkepInt128 value, int scale)
{
    if (scale <= 6)
        return skep_write_decimal(text, value, scale);
    int n_digits = (int) write_magnitude(text, skep_magnitude(value), 1);
    int exponent = n_digits - 1 - scale;
    if (exponent >= -6)
        return skep_write_decimal(text, value, scale);
    size_t length = skep_write_decimal(text, value, n_digits - 1);
    text[length++] = 'E';
    return length + skep_write_integer(text + length, exponent);
}

SkepReadStatus skep_read_boolean(const char *text, size_t length, bool *value)
{
    static const char *const words[] = {
        "false", "true", "0", "1", "f", "t", "n", "y", "no", "yes"
    };
    SkepCursor cursor = skep_cursor_trimmed(text, length);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (skep_cursor_is_word(cursor, words[i])) {
            *value = i % 2 == 1;
            return SKEP_READ_OK;
        }
    }
    return SKEP_READ_MALFORMED;
}

SkepReadStatus skep_read_integer(const char *text, size_t length, bool drop_fraction,
                                 int64_t *value)
{
    SkepCursor cursor = skep_cursor_trimmed(text, length);
    bool negative = skep_cursor_take_sign(&cursor);
    if (skep_cursor_at_end(&cursor))
        return SKEP_READ_MALFORMED;
    int64_t head;
    skep_cursor_take_digits(&cursor, 18, &head);
    uint64_t number = (uint64_t) head;
    bool overflow = false;
    while (skep_cursor_at_digit(&cursor)) {
        overflow |= __builtin_mul_overflow(number, 10, &number);
        overflow |= __builtin_add_overflow(number, *cursor.next++ - '0', &number);
    }
    if (drop_fraction && skep_cursor_take(&cursor, '.'))
        skep_cursor_skip_digits(&cursor);
    if (!skep_cursor_at_end(&cursor))
        return SKEP_READ_MALFORMED;
    if (overflow || number > (uint64_t) INT64_MAX + negative)
        return SKEP_READ_OUT_OF_RANGE;
    *value = (int64_t) (negative ? -number : number);
    return SKEP_READ_OK;
}

/* Plain digits, few enough for a word. */
static bool read_short_decimal(SkepCursor cursor, int64_t *unscaled, int *scale)
{
    int64_t fraction = 0;
    int n_whole = skep_cursor_take_digits(&cursor, 18, unscaled);
    *scale = 0;
    if (skep_cursor_take(&cursor, '.'))
        *scale = skep_cursor_take_digits(&cursor, 18 - n_whole, &fraction);
    *unscaled = *unscaled * (int64_t) skep_powers_of_ten[*scale] + fraction;
    return skep_cursor_at_end(&cursor) && n_whole + *scale > 0;
}

static bool take_exponent(SkepCursor *cursor, int64_t *exponent)
{
    *exponent = 0;
    if (!skep_cursor_take(cursor, 'e') && !skep_cursor_take(cursor, 'E'))
        return true;
    bool negative = skep_cursor_take_sign(cursor);
    if (skep_cursor_take_digits(cursor, 18, exponent) == 0 || *exponent > INT32_MAX)
        return false;
    *exponent = negative ? -*exponent : *exponent;
    return true;
}

/* The number that the first `n_wanted` digits make, rounded by the next. */
static bool round_digits(SkepCursor digits, int64_t n_wanted, int precision, SkepInt128 *value)
{
    SkepInt128 number = 0;
    for (; n_wanted > 0 && (number != 0 || !skep_cursor_at_end(&digits)); n_wanted--) {
        if (number >= skep_powers_of_ten[precision - 1])
            return false;
        skep_cursor_take(&digits, '.');
        number = number * 10 + (skep_cursor_at_end(&digits) ? 0 : *digits.next++ - '0');
    }
    skep_cursor_take(&digits, '.');
    *value = number + (n_wanted == 0 && skep_cursor_peek(&digits) >= '5');
    return skep_decimal_fits(*value, precision);
}

static SkepReadStatus read_long_decimal(SkepCursor cursor, const SkepType *type, SkepInt128 *value)
{
    SkepCursor digits = cursor;
    size_t n_whole = skep_cursor_skip_digits(&cursor);
    size_t n_fraction = skep_cursor_take(&cursor, '.') ? skep_cursor_skip_digits(&cursor) : 0;
    digits.end = cursor.next;
    int64_t exponent;
    if (n_whole + n_fraction == 0 || !take_exponent(&cursor, &exponent) ||
        !skep_cursor_at_end(&cursor))
        return SKEP_READ_MALFORMED;
    if (!round_digits(digits, (int64_t) n_whole + exponent + type->scale, type->precision, value))
        return SKEP_READ_OUT_OF_RANGE;
    return SKEP_READ_OK;
}

SkepReadStatus skep_read_decimal(const char *text, size_t length, const SkepType *type,
                                 SkepInt128 *value)
{
    SkepCursor cursor = skep_cursor_trimmed(text, length);
    bool negative = skep_cursor_take_sign(&cursor);
    int64_t unscaled;
    int scale;
    SkepReadStatus status = SKEP_READ_OK;
    if (!read_short_decimal(cursor, &unscaled, &scale))
        status = read_long_decimal(cursor, type, value);
    else if (!skep_decimal_rescale(unscaled, scale, type, value))
        status = SKEP_READ_OUT_OF_RANGE;
    if (status == SKEP_READ_OK && negative)
        *value = -*value;
    return status;
}

const SkepType *skep_decimal_type_of_text(const char *text, size_t length)
{
    SkepCursor cursor = skep_cursor(text, length);
    skep_cursor_take_sign(&cursor);
    bool has_zeros = skep_cursor_peek(&cursor) == '0';
    while (skep_cursor_take(&cursor, '0'))
        continue;
    int64_t n_whole = (int64_t) skep_cursor_skip_digits(&cursor);
    int64_t n_fraction =
        skep_cursor_take(&cursor, '.') ? (int64_t) skep_cursor_skip_digits(&cursor) : 0;
    int64_t exponent;
    if (has_zeros + n_whole + n_fraction == 0 || !take_exponent(&cursor, &exponent) ||
        !skep_cursor_at_end(&cursor))
        return NULL;
    int64_t scale = MAX(n_fraction - exponent, 0);
    int64_t precision = MAX(MAX(n_whole + exponent, 0) + scale, 1);
    return precision <= SKEP_MAX_PRECISION ? skep_type_decimal((int) precision, (int) scale) : NULL;
}
