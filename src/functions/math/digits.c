/* digits.c - a number as the decimal digits that it prints with. */
#include "functions/math/digits.h"

#include <stdlib.h>

static void drop_trailing_zeros(SkepDigits *number)
{
    while (number->n_digits > 0 && number->digits[number->n_digits - 1] == '0')
        number->n_digits--;
    if (number->n_digits == 0)
        number->point = 1;
}

static SkepDigits read_digits(const char *text)
{
    SkepDigits number = { .n_digits = 0 };
    bool in_fraction = false;
    for (text += *text == '-'; *text != '\0' && *text != 'E'; text++) {
        if (*text == '.') {
            in_fraction = true;
        } else if (*text == '0' && number.n_digits == 0) {
            number.point -= in_fraction;
        } else {
            number.digits[number.n_digits++] = *text;
            number.point += !in_fraction;
        }
    }
    if (*text == 'E')
        number.point += strtol(text + 1, NULL, 10);
    drop_trailing_zeros(&number);
    return number;
}

SkepDigits skep_digits_of_double(double finite)
{
    char text[SKEP_SCALAR_TEXT_SIZE];
    text[skep_write_double(text, finite)] = '\0';
    return read_digits(text);
}

SkepDigits skep_digits_of_decimal(SkepInt128 value, int scale)
{
    char text[SKEP_SCALAR_TEXT_SIZE];
    text[skep_write_decimal(text, value, scale)] = '\0';
    return read_digits(text);
}

void skep_digits_round(SkepDigits *number, int64_t n_kept, SkepRounding rounding)
{
    if (n_kept >= number->n_digits)
        return;
    char first_dropped = skep_digit_at(number, n_kept);
    bool upwards = first_dropped >= '5';
    if (rounding == SKEP_ROUND_HALF_EVEN && first_dropped == '5' && n_kept + 1 == number->n_digits)
        upwards = skep_digit_at(number, n_kept - 1) % 2 == 1;
    number->n_digits = (int) MAX(n_kept, 0);
    while (upwards && number->n_digits > 0 && number->digits[number->n_digits - 1] == '9')
        number->n_digits--;
    if (upwards && number->n_digits == 0) {
        number->digits[number->n_digits++] = '1';
        number->point++;
    } else if (upwards) {
        number->digits[number->n_digits - 1]++;
    }
    drop_trailing_zeros(number);
}
