/* float_digits.c - Giulietti's Schubfach finds a float's shortest digits, and the method of Eisel
 * and Lemire finds the float nearest to some digits. Both multiply by the first 128 bits of a
 * power of ten, which are computed at start-up. */
#include "types/float_digits.h"

#include "types/decimal.h"

#define LEAST_POWER (-342)
#define GREATEST_POWER 325
#define GREATEST_EXACT_POWER 55
#define N_LIMBS 22 /* 2^(64 * 21) / 10^342 still has 128 bits */

static SkepUInt128 leading_bits_of_powers[GREATEST_POWER - LEAST_POWER + 1];

/* Of a number of at least three limbs. */
static SkepUInt128 leading_bits(const uint64_t *limbs)
{
    int top = N_LIMBS - 1;
    while (limbs[top] == 0)
        top--;
    int shift = __builtin_clzll(limbs[top]);
    SkepUInt128 bits = (SkepUInt128) limbs[top] << 64 | limbs[top - 1];
    return bits << shift | (SkepUInt128) limbs[top - 2] >> (64 - shift);
}

__attribute__((constructor)) static void compute_powers(void)
{
    uint64_t growing[N_LIMBS] = { [2] = 1 };
    for (int power = 0; power <= GREATEST_POWER; power++) {
        leading_bits_of_powers[power - LEAST_POWER] = leading_bits(growing);
        SkepUInt128 carry = 0;
        for (int i = 0; i < N_LIMBS; i++) {
            carry = (SkepUInt128) growing[i] * 10 + (carry >> 64);
            growing[i] = (uint64_t) carry;
        }
    }
    uint64_t shrinking[N_LIMBS] = { [N_LIMBS - 1] = 1 };
    for (int power = -1; power >= LEAST_POWER; power--) {
        SkepUInt128 rest = 0;
        for (int i = N_LIMBS - 1; i >= 0; i--) {
            rest = rest << 64 | shrinking[i];
            shrinking[i] = (uint64_t) (rest / 10);
            rest -= (SkepUInt128) shrinking[i] * 10;
        }
        leading_bits_of_powers[power - LEAST_POWER] = leading_bits(shrinking);
    }
}

static int floor_log2_of_power_of_ten(int power)
{
    return (power * 1741647) >> 19;
}

static SkepUInt128 multiply_high(SkepUInt128 power, uint64_t factor)
{
    return (power >> 64) * factor + ((SkepUInt128) (uint64_t) power * factor >> 64);
}

static uint64_t multiply_to_odd(SkepUInt128 power, uint64_t factor)
{
    SkepUInt128 product = multiply_high(power, factor);
    return (uint64_t) (product >> 64) | ((uint64_t) product > 1);
}

/* Of significand * 2^exponent. `uneven` says that the float below is nearer than the one above. */
static SkepDigits shortest_digits(uint64_t significand, int exponent, bool uneven)
{
    int power = (exponent * 1262611 - (uneven ? 524031 : 0)) >> 22;
    int shift = exponent + floor_log2_of_power_of_ten(-power) + 1;
    SkepUInt128 scale = leading_bits_of_powers[-power - LEAST_POWER];
    scale += -power < 0 || -power > GREATEST_EXACT_POWER;

    /* In quarters of a unit of the last digit: the value, and the bounds of what reads as it. */
    uint64_t open = significand & 1;
    uint64_t middle = multiply_to_odd(scale, 4 * significand << shift);
    uint64_t lowest = multiply_to_odd(scale, (4 * significand - 2 + uneven) << shift) + open;
    uint64_t highest = multiply_to_odd(scale, (4 * significand + 2) << shift) - open;

    uint64_t below = middle / 4;
    if (below >= 100) { /* Java shows two digits anyway, and takes the nearest such */
        uint64_t shorter = below / 10;
        bool above_fits = 40 * shorter + 40 <= highest;
        if ((lowest <= 40 * shorter) != above_fits)
            return (SkepDigits){ shorter + above_fits, power + 1 };
    }
    bool above_fits = 4 * below + 4 <= highest;
    if ((lowest <= 4 * below) != above_fits)
        return (SkepDigits){ below + above_fits, power };
    uint64_t halfway = 4 * below + 2;
    return (SkepDigits){ below + (middle > halfway || (middle == halfway && (below & 1))), power };
}

/* Java 17 prints a whole number below 2^63 in full, less the digits that lie under a quarter of
 * its last bit. So the float 2^31 is 2.14748365E9, though 2.1474836E9 would read back. */
static SkepDigits whole_number_digits(uint64_t number, int exponent)
{
    int dropped = exponent > 2 ? ((exponent - 2) * 1233) >> 12 : 0;
    if (dropped == 0)
        return (SkepDigits){ number, 0 };
    uint64_t unit = (uint64_t) skep_powers_of_ten[dropped];
    return (SkepDigits){ (number + unit / 2) / unit, dropped };
}

static SkepDigits without_trailing_zeros(SkepDigits digits)
{
    while (digits.significand % 10000 == 0) {
        digits.significand /= 10000;
        digits.exponent += 4;
    }
    while (digits.significand % 10 == 0) {
        digits.significand /= 10;
        digits.exponent++;
    }
    return digits;
}

static SKEP_ALWAYS_INLINE SkepDigits digits_of(uint64_t bits, int fraction_bits, int bias)
{
    if (bits == 0)
        return (SkepDigits){ 0, 0 };
    int biased = (int) (bits >> fraction_bits);
    uint64_t fraction = bits & ((UINT64_C(1) << fraction_bits) - 1);
    uint64_t significand = fraction | (uint64_t) (biased != 0) << fraction_bits;
    int exponent = MAX(biased, 1) - bias - fraction_bits;
    SkepDigits digits;
    if (exponent + __builtin_ctzll(significand) >= 0 && exponent + fraction_bits < 63) {
        uint64_t number = exponent < 0 ? significand >> -exponent : significand << exponent;
        digits = whole_number_digits(number, exponent);
    } else if (significand < (fraction_bits == 23 ? 8U : 3U)) { /* too small for two digits */
        digits = shortest_digits(10 * significand, exponent, false);
        digits.exponent--;
    } else {
        digits = shortest_digits(significand, exponent, fraction == 0 && biased > 1);
    }
    return without_trailing_zeros(digits);
}

SkepDigits skep_double_digits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return digits_of(bits & INT64_MAX, 52, 1023);
}

SkepDigits skep_float_digits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return digits_of(bits & INT32_MAX, 23, 127);
}

bool skep_digits_to_double(SkepDigits digits, double *value)
{
    static const double exact[] = { 1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22 };
    int power = digits.exponent;
    if (digits.significand <= UINT64_C(1) << 53 && power >= -22 && power <= 22) {
        double number = (double) (int64_t) digits.significand;
        *value = power < 0 ? number / exact[-power] : number * exact[power];
        return true;
    }
    if (digits.significand == 0 || power < LEAST_POWER || power > GREATEST_POWER)
        return false;

    int zeros = __builtin_clzll(digits.significand);
    SkepUInt128 product =
        multiply_high(leading_bits_of_powers[power - LEAST_POWER], digits.significand << zeros);
    int shift = 74 + (int) (product >> 127);
    SkepUInt128 half = (SkepUInt128) 1 << (shift - 1);
    SkepUInt128 rest = product & (2 * half - 1);
    int biased = floor_log2_of_power_of_ten(power) - zeros + shift + 1012;
    /* The product is short by less than 2, which matters only next to a tie. */
    if ((rest <= half && rest + 2 >= half) || biased < 1 || biased > 2046)
        return false;
    uint64_t significand = (uint64_t) (product >> shift) + (rest > half);
    uint64_t bits = ((uint64_t) (biased - 1) << 52) + significand; /* a carry raises the exponent */
    memcpy(value, &bits, sizeof bits);
    return true;
}
