/* digits.h - a number as the decimal digits that it prints with.
 *
 * Java rounds a double by those digits and not by its exact binary value, so 1.005 rounds to 1.01.
 */
#pragma once

#include "types/text.h"

typedef enum {
    SKEP_ROUND_HALF_UP, /* away from zero */
    SKEP_ROUND_HALF_EVEN,
    SKEP_ROUND_CEILING,
    SKEP_ROUND_FLOOR,
} SkepRounding;

/* The magnitude 0.<digits> * 10^point. The digits neither start nor end with 0, and zero has none.
 */
typedef struct {
    char digits[SKEP_SCALAR_TEXT_SIZE];
    int n_digits;
    int64_t point;
} SkepDigits;

SkepDigits skep_digits_of_double(double finite);
SkepDigits skep_digits_of_decimal(SkepInt128 value, int scale);
/* Keeps `n_kept` digits, by one of the two HALF roundings. */
void skep_digits_round(SkepDigits *number, int64_t n_kept, SkepRounding rounding);

static inline char skep_digit_at(const SkepDigits *number, int64_t index)
{
    return index >= 0 && index < number->n_digits ? number->digits[index] : '0';
}
