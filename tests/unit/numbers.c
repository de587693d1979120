/* numbers.c - seeded properties of decimals and floating point, held against the C library. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "functions/cast/conversion.h"
#include "types/decimal.h"
#include "types/text.h"
#include "unit/suites.h"

#define SEED 20240209
#define N_TRIALS 20000

static uint64_t random_word(GRand *random)
{
    return (uint64_t) g_rand_int(random) << 32 | g_rand_int(random);
}

/* Of any length up to `precision` digits, and often all nines. */
static SkepInt128 random_decimal(GRand *random, int precision)
{
    SkepUInt128 limit =
        (SkepUInt128) skep_powers_of_ten[g_rand_int_range(random, 1, precision + 1)];
    SkepUInt128 bits = (SkepUInt128) random_word(random) << 64 | random_word(random);
    SkepInt128 value =
        (SkepInt128) (g_rand_int_range(random, 0, 8) == 0 ? limit - 1 : bits % limit);
    return g_rand_boolean(random) ? value : -value;
}

static const SkepType *random_decimal_type(GRand *random)
{
    int precision = g_rand_int_range(random, 1, SKEP_MAX_PRECISION + 1);
    return skep_type_decimal(precision, g_rand_int_range(random, 0, precision + 1));
}

static size_t count_significant_digits(const char *text)
{
    g_autoptr(GString) digits = g_string_new(NULL);
    for (; *text != '\0' && *text != 'E'; text++) {
        if (g_ascii_isdigit(*text) && (*text != '0' || digits->len > 0))
            g_string_append_c(digits, *text);
    }
    while (digits->len > 0 && digits->str[digits->len - 1] == '0')
        g_string_truncate(digits, digits->len - 1);
    return digits->len;
}

START_TEST(doubles_print_shortest_and_read_back)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int trial = 0; trial < N_TRIALS; trial++) {
        uint64_t bits = random_word(random);
        double value, again;
        memcpy(&value, &bits, sizeof value);
        if (trial % 2 == 0)
            value = g_rand_int(random) / 1000.0;
        if (!isfinite(value))
            continue;
        char text[SKEP_SCALAR_TEXT_SIZE], shorter[64];
        size_t length = skep_write_double(text, value);
        text[length] = '\0';
        bool exact = skep_read_double(text, length, &again) == SKEP_READ_OK && again == value &&
                     strtod(text, NULL) == value;
        int n_digits = (int) count_significant_digits(text);
        snprintf(shorter, sizeof shorter, "%.*e", MAX(n_digits - 2, 0), value);
        bool in_full = fabs(value) >= 0x1p53 && fabs(value) < 0x1p63; /* as Java 17 prints them */
        if (!exact || (!in_full && n_digits > 2 && strtod(shorter, NULL) == value))
            ck_abort_msg("%a is printed as %s", value, text);
    }
}
END_TEST

START_TEST(floats_read_back)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int trial = 0; trial < N_TRIALS; trial++) {
        uint32_t bits = g_rand_int(random);
        float value, again;
        memcpy(&value, &bits, sizeof value);
        char text[SKEP_SCALAR_TEXT_SIZE];
        size_t length = skep_write_float(text, value);
        text[length] = '\0';
        if (isfinite(value) && (skep_read_float(text, length, &again) != SKEP_READ_OK ||
                                again != value || strtof(text, NULL) != value))
            ck_abort_msg("%a is printed as %s", (double) value, text);
    }
}
END_TEST

START_TEST(digits_read_as_the_nearest_double)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int trial = 0; trial < N_TRIALS; trial++) {
        char text[SKEP_SCALAR_TEXT_SIZE];
        SkepInt128 digits = random_decimal(random, 25);
        int scale = g_rand_int_range(random, 0, 26);
        size_t length = skep_write_decimal(text, digits, scale);
        text[length] = '\0';
        bool converts = skep_decimal_to_double(digits, scale) == strtod(text, NULL);
        length += (size_t) snprintf(text + length, 16, "e%d", g_rand_int_range(random, -340, 320));
        double value;
        if (!converts || skep_read_double(text, length, &value) != SKEP_READ_OK ||
            value != strtod(text, NULL))
            ck_abort_msg("%s is misread", text);
    }
}
END_TEST

START_TEST(decimals_read_back)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int trial = 0; trial < N_TRIALS; trial++) {
        const SkepType *type = random_decimal_type(random);
        SkepInt128 value = random_decimal(random, type->precision), again;
        char text[SKEP_SCALAR_TEXT_SIZE];
        size_t length = (trial % 2 == 0 ? skep_write_decimal
                                        : skep_write_decimal_scientific)(text, value, type->scale);
        if (skep_read_decimal(text, length, type, &again) != SKEP_READ_OK || again != value)
            ck_abort_msg("%.*s does not read back", (int) length, text);
    }
}
END_TEST

/* (a * b) / b = a and (a + b) - b = a, also where the steps need more than 128 bits. */
START_TEST(decimal_arithmetic_can_be_undone)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int trial = 0; trial < N_TRIALS; trial++) {
        int scale = g_rand_int_range(random, 0, 20);
        SkepInt128 a = random_decimal(random, 19), b = random_decimal(random, 18);
        SkepInt128 lifted = b * skep_powers_of_ten[19];
        const SkepType *type = skep_type_decimal(38, scale);
        SkepInt128 product, quotient = a, remainder = 0, sum, difference;
        bool holds =
            skep_decimal_multiply(a, scale, lifted, 19, type, &product) && product == a * b;
        if (b != 0)
            holds &= skep_decimal_divide(a * b, scale, lifted, 19, type, &quotient) &&
                     skep_decimal_remainder(a * b, 0, lifted, 19, type, &remainder);
        holds &= skep_decimal_add(a, scale, lifted, 19, type, &sum) &&
                 skep_decimal_add(sum, scale, -lifted, 19, type, &difference);
        if (!holds || quotient != a || remainder != 0 || difference != a)
            ck_abort_msg("trial %d", trial);
    }
}
END_TEST

/* Reading a number's text rounds by its own code, so it checks the casts' shortcuts. */
static bool casts_as_its_text_reads(SkepArena *arena, const SkepVector *in, const SkepType *to)
{
    SkepVector out;
    SkepCastRules rules = { .mode = SKEP_MODE_TRY };
    if (!skep_convert(skep_conversion_new(arena, in->type, to, rules), arena, in, 1, &out, NULL))
        return false;
    char text[SKEP_SCALAR_TEXT_SIZE];
    size_t length = in->type->id == SKEP_TYPE_DOUBLE
                        ? skep_write_double(text, skep_vector_double(in, 0))
                        : skep_write_decimal(text, skep_vector_int128(in, 0), in->type->scale);
    SkepInt128 expected;
    if (skep_read_decimal(text, length, to, &expected) != SKEP_READ_OK)
        return skep_vector_is_null(&out, 0);
    return !skep_vector_is_null(&out, 0) && skep_vector_int128(&out, 0) == expected;
}

START_TEST(casts_to_decimal_round_as_text_does)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    for (int trial = 0; trial < N_TRIALS; trial++) {
        skep_arena_reset(arena);
        SkepVector exact, floating;
        skep_vector_init(&exact, arena, random_decimal_type(random), 1);
        skep_vector_set_integer(&exact, 0, random_decimal(random, exact.type->precision));
        skep_vector_init(&floating, arena, skep_type(SKEP_TYPE_DOUBLE), 1);
        skep_vector_set_double(&floating, 0,
                               skep_decimal_to_double(random_decimal(random, 9), trial % 7));
        const SkepType *to = trial % 2 == 0 ? random_decimal_type(random)
                                            : skep_type_decimal(8, g_rand_int_range(random, 0, 6));
        if (!casts_as_its_text_reads(arena, &exact, to) ||
            !casts_as_its_text_reads(arena, &floating, to))
            ck_abort_msg("trial %d", trial);
    }
}
END_TEST

Suite *skep_numbers_suite(void)
{
    TCase *properties = tcase_create("properties");
    tcase_set_timeout(properties, 60);
    tcase_add_test(properties, doubles_print_shortest_and_read_back);
    tcase_add_test(properties, floats_read_back);
    tcase_add_test(properties, digits_read_as_the_nearest_double);
    tcase_add_test(properties, decimals_read_back);
    tcase_add_test(properties, decimal_arithmetic_can_be_undone);
    tcase_add_test(properties, casts_to_decimal_round_as_text_does);
    Suite *suite = suite_create("numbers");
    suite_add_tcase(suite, properties);
    return suite;
}
