/* decimal.h - unscaled decimal values, and Spark's rules for the precision of results. */
#pragma once

#include "types/type.h"

/* 10 to the power of 0 to 38. */
extern const SkepInt128 skep_powers_of_ten[SKEP_MAX_PRECISION + 1];

static inline bool skep_decimal_fits(SkepInt128 value, int precision)
{
    return value > -skep_powers_of_ten[precision] && value < skep_powers_of_ten[precision];
}

static inline SkepUInt128 skep_magnitude(SkepInt128 value)
{
    return value < 0 ? -(SkepUInt128) value : (SkepUInt128) value;
}

/* Rounds half away from zero. The divisor is not 0. */
SkepInt128 skep_divide_half_up(SkepInt128 dividend, SkepInt128 divisor);

/* Each of these rounds half away from zero to the scale of `type`, and is false if the result
 * does not fit its precision. Intermediate results do not overflow. A divisor is not 0. */
bool skep_decimal_rescale(SkepInt128 value, int scale, const SkepType *type, SkepInt128 *result);
bool skep_decimal_add(SkepInt128 a, int a_scale, SkepInt128 b, int b_scale, const SkepType *type,
                      SkepInt128 *result);
bool skep_decimal_multiply(SkepInt128 a, int a_scale, SkepInt128 b, int b_scale,
                           const SkepType *type, SkepInt128 *result);
bool skep_decimal_divide(SkepInt128 a, int a_scale, SkepInt128 b, int b_scale, const SkepType *type,
                         SkepInt128 *result);
/* With the sign of `a`. */
bool skep_decimal_remainder(SkepInt128 a, int a_scale, SkepInt128 b, int b_scale,
                            const SkepType *type, SkepInt128 *result);

/* The nearest double. */
double skep_decimal_to_double(SkepInt128 value, int scale);
/* From the digits that the double prints as; false for NaN and infinities too. */
bool skep_decimal_from_double(double value, const SkepType *type, SkepInt128 *result);

/* The DECIMAL that holds every value of a numeric type; a DECIMAL itself. */
const SkepType *skep_decimal_for_type(const SkepType *type);
/* The narrowest DECIMAL that holds a number as it is written, such as -1.50 or 2e3; NULL if that
 * needs more than 38 digits, or is no number. */
const SkepType *skep_decimal_type_of_text(const char *text, size_t length);
/* With both cut to 38. */
const SkepType *skep_decimal_bounded(int precision, int scale);
/* Past 38 digits it keeps the integer digits and gives up scale, but not below 6. */
const SkepType *skep_decimal_adjusted(int precision, int scale);
