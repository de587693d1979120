/* float_digits.h - between binary floating point and decimal digits. */
#pragma once

#include "base/compiler.h"

/* significand times 10 to the power of exponent. */
typedef struct {
    uint64_t significand;
    int exponent;
} SkepDigits;

/* The digits that Java prints for a finite value's magnitude, without trailing zeros. */
SkepDigits skep_double_digits(double value);
SkepDigits skep_float_digits(float value);

/* The nearest double. False in the rare cases that need more precision than this method has. */
bool skep_digits_to_double(SkepDigits digits, double *value);
