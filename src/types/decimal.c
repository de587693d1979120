/* decimal.c - exact arithmetic on unscaled decimals.
 *
 * Each operation first tries the narrowest integers that hold its intermediate result, and falls
 * back on 256 bits. Magnitudes are rounded, and the sign is put back last. */
#include "types/decimal.h"

#include <math.h>

#include "types/float_digits.h"
#include "types/text.h"

#define NINETEEN_FROM(n)                                                                           \
    (n), (n) *10, (n) *100, (n) *1000, (n) *10000, (n) *100000, (n) *1000000, (n) *10000000,       \
        (n) *100000000, (n) *1000000000, (n) *10000000000, (n) *100000000000, (n) *1000000000000,  \
        (n) *10000000000000, (n) *100000000000000, (n) *1000000000000000, (n) *10000000000000000,  \
        (n) *100000000000000000, (n) *1000000000000000000
#define TEN_TO_19 ((SkepInt128) UINT64_C(10000000000000000000))

const SkepInt128 skep_powers_of_ten[SKEP_MAX_PRECISION + 1] = {
    NINETEEN_FROM((SkepInt128) 1),
    NINETEEN_FROM(TEN_TO_19),
    (TEN_TO_19 * TEN_TO_19),
};

typedef struct {
    SkepUInt128 high, low;
} Wide;

static Wide wide_product(SkepUInt128 a, SkepUInt128 b)
{
    SkepUInt128 low = (SkepUInt128) (uint64_t) a * (uint64_t) b;
    SkepUInt128 first_cross = (a >> 64) * (uint64_t) b + (low >> 64);
    SkepUInt128 second_cross = (b >> 64) * (uint64_t) a + (uint64_t) first_cross;
    return (Wide){
        .high = (a >> 64) * (b >> 64) + (first_cross >> 64) + (second_cross >> 64),
        .low = second_cross << 64 | (uint64_t) low,
    };
}

/* False on overflow. */
static bool wide_scale_up(Wide *value, int digits)
{
    for (; digits > 0; digits -= SKEP_MAX_PRECISION) {
        SkepUInt128 factor = (SkepUInt128) skep_powers_of_ten[MIN(digits, SKEP_MAX_PRECISION)];
        Wide product = wide_product(value->low, factor);
        SkepUInt128 carried;
        if (__builtin_mul_overflow(value->high, factor, &carried) ||
            __builtin_add_overflow(product.high, carried, &product.high))
            return false;
        *value = product;
    }
    return true;
}

/* Truncates, and returns the remainder. The divisor is below 2^127. */
static SkepUInt128 wide_divide(Wide *value, SkepUInt128 divisor)
{
    SkepUInt128 low = value->low;
    if (value->high == 0) {
        value->low = low / divisor;
        return low - value->low * divisor;
    }
    SkepUInt128 remainder = value->high % divisor;
    value->high /= divisor;
    value->low = 0;
    /* Long division, bringing down as many bits at a time as the divisor leaves room for. */
    int room = 64 - (int) skep_bit_width((uint64_t) (divisor >> 64));
    for (int left = 128; left > 0; left -= room) {
        int step = MIN(room, left);
        remainder = remainder << step | low >> (128 - step);
        low <<= step;
        SkepUInt128 digit = remainder / divisor;
        value->low = value->low << step | digit;
        remainder -= digit * divisor;
    }
    return remainder;
}

static void wide_increment(Wide *value)
{
    value->high += ++value->low == 0;
}

static void wide_scale_down(Wide *value, int digits)
{
    while (digits > 0) {
        int step = MIN(digits, 19);
        SkepUInt128 divisor = (SkepUInt128) skep_powers_of_ten[step];
        SkepUInt128 remainder = wide_divide(value, divisor);
        digits -= step;
        if (digits == 0 && remainder >= divisor / 2)
            wide_increment(value);
    }
}

static bool wide_to_type(Wide value, bool negative, int scale, const SkepType *type,
                         SkepInt128 *result)
{
    wide_scale_down(&value, scale - type->scale);
    if (!wide_scale_up(&value, type->scale - scale))
        return false;
    *result = (SkepInt128) (negative ? -value.low : value.low);
    return value.high == 0 && value.low < (SkepUInt128) skep_powers_of_ten[type->precision];
}

SkepInt128 skep_divide_half_up(SkepInt128 dividend, SkepInt128 divisor)
{
    SkepUInt128 a = skep_magnitude(dividend);
    SkepUInt128 b = skep_magnitude(divisor);
    SkepUInt128 quotient = (a | b) >> 64 == 0 ? (uint64_t) a / (uint64_t) b : a / b;
    SkepUInt128 remainder = a - quotient * b;
    quotient += remainder >= b - remainder;
    return (SkepInt128) ((dividend < 0) != (divisor < 0) ? -quotient : quotient);
}

/* False on overflow, or if `digits` is negative. */
static bool scale_up(SkepInt128 value, int digits, SkepInt128 *result)
{
    if (digits < 0 || digits > SKEP_MAX_PRECISION)
        return false;
    if (value == (int64_t) value && digits <= SKEP_MAX_INT64_PRECISION) {
        *result = (SkepInt128) (int64_t) value * (int64_t) skep_powers_of_ten[digits];
        return true;
    }
    return !__builtin_mul_overflow(value, skep_powers_of_ten[digits], result);
}

bool skep_decimal_rescale(SkepInt128 value, int scale, const SkepType *type, SkepInt128 *result)
{
    int dropped = scale - type->scale;
    if (dropped > SKEP_MAX_PRECISION || value == 0)
        *result = 0;
    else if (dropped > 0)
        *result = skep_divide_half_up(value, skep_powers_of_ten[dropped]);
    else if (!scale_up(value, -dropped, result))
        return false;
    return skep_decimal_fits(*result, type->precision);
}

static Wide wide_aligned(SkepInt128 value, int digits)
{
    return wide_product(skep_magnitude(value), (SkepUInt128) skep_powers_of_ten[digits]);
}

static Wide wide_with_sign(Wide value, bool negative)
{
    if (negative) {
        value = (Wide){ ~value.high, ~value.low };
        wide_increment(&value);
    }
    return value;
}

bool skep_decimal_add(SkepInt128 a, int a_scale, SkepInt128 b, int b_scale, const SkepType *type,
                      SkepInt128 *result)
{
    int scale = MAX(a_scale, b_scale);
    SkepInt128 left, right, sum;
    if (scale_up(a, scale - a_scale, &left) && scale_up(b, scale - b_scale, &right) &&
        !__builtin_add_overflow(left, right, &sum))
        return skep_decimal_rescale(sum, scale, type, result);

    Wide total = wide_with_sign(wide_aligned(a, scale - a_scale), a < 0);
    Wide other = wide_with_sign(wide_aligned(b, scale - b_scale), b < 0);
    total.low += other.low;
    total.high += other.high + (total.low < other.low);
    bool negative = (SkepInt128) total.high < 0;
    return wide_to_type(wide_with_sign(total, negative), negative, scale, type, result);
}

bool skep_decimal_multiply(SkepInt128 a, int a_scale, SkepInt128 b, int b_scale,
                           const SkepType *type, SkepInt128 *result)
{
    if (a == (int64_t) a && b == (int64_t) b)
        return skep_decimal_rescale((SkepInt128) (int64_t) a * (int64_t) b, a_scale + b_scale, type,
                                    result);
    return wide_to_type(wide_product(skep_magnitude(a), skep_magnitude(b)), (a < 0) != (b < 0),
                        a_scale + b_scale, type, result);
}

bool skep_decimal_divide(SkepInt128 a, int a_scale, SkepInt128 b, int b_scale, const SkepType *type,
                         SkepInt128 *result)
{
    int digits = type->scale - a_scale + b_scale;
    SkepInt128 dividend;
    if (scale_up(a, digits, &dividend)) {
        *result = skep_divide_half_up(dividend, b);
        return skep_decimal_fits(*result, type->precision);
    }
    Wide quotient = { 0, skep_magnitude(a) };
    SkepUInt128 divisor = skep_magnitude(b);
    if (!wide_scale_up(&quotient, digits))
        return false;
    SkepUInt128 remainder = wide_divide(&quotient, divisor);
    /* With digits still to drop, those decide the rounding and the remainder cannot. */
    if (digits >= 0 && remainder >= divisor - remainder)
        wide_increment(&quotient);
    return wide_to_type(quotient, (a < 0) != (b < 0), type->scale - MIN(digits, 0), type, result);
}

bool skep_decimal_remainder(SkepInt128 a, int a_scale, SkepInt128 b, int b_scale,
                            const SkepType *type, SkepInt128 *result)
{
    int scale = MAX(a_scale, b_scale);
    Wide remainder = wide_aligned(a, scale - a_scale);
    SkepInt128 divisor;
    /* A divisor that overflows is larger than the dividend, which then was not scaled. */
    if (scale_up(b, scale - b_scale, &divisor))
        remainder = (Wide){ 0, wide_divide(&remainder, skep_magnitude(divisor)) };
    return wide_to_type(remainder, a < 0, scale, type, result);
}

double skep_decimal_to_double(SkepInt128 value, int scale)
{
    double result;
    if (scale == 0)
        return (double) value;
    if (value == (int64_t) value &&
        skep_digits_to_double((SkepDigits){ (uint64_t) skep_magnitude(value), -scale }, &result))
        return value < 0 ? -result : result;
    char text[SKEP_SCALAR_TEXT_SIZE];
    text[skep_write_decimal(text, value, scale)] = '\0';
    return g_ascii_strtod(text, NULL);
}

bool skep_decimal_from_double(double value, const SkepType *type, SkepInt128 *result)
{
    if (!isfinite(value))
        return false;
    SkepDigits digits = skep_double_digits(value);
    SkepInt128 unscaled = value < 0 ? -(SkepInt128) digits.significand : digits.significand;
    return skep_decimal_rescale(unscaled, -digits.exponent, type, result);
}

const SkepType *skep_decimal_for_type(const SkepType *type)
{
    switch (type->id) {
    case SKEP_TYPE_DECIMAL:
        return type;
    case SKEP_TYPE_BOOLEAN:
        return skep_type_decimal(1, 0);
    case SKEP_TYPE_TINYINT:
        return skep_type_decimal(3, 0);
    case SKEP_TYPE_SMALLINT:
        return skep_type_decimal(5, 0);
    case SKEP_TYPE_BIGINT:
        return skep_type_decimal(20, 0);
    case SKEP_TYPE_FLOAT:
        return skep_type_decimal(14, 7);
    case SKEP_TYPE_DOUBLE:
        return skep_type_decimal(30, 15);
    default:
        return skep_type_decimal(10, 0);
    }
}

const SkepType *skep_decimal_bounded(int precision, int scale)
{
    return skep_type_decimal(MIN(precision, SKEP_MAX_PRECISION), MIN(scale, SKEP_MAX_PRECISION));
}

const SkepType *skep_decimal_adjusted(int precision, int scale)
{
    if (precision <= SKEP_MAX_PRECISION)
        return skep_type_decimal(precision, scale);
    int least_scale = MIN(scale, 6);
    return skep_type_decimal(SKEP_MAX_PRECISION,
                             MAX(SKEP_MAX_PRECISION - (precision - scale), least_scale));
}
