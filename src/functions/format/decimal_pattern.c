/* decimal_pattern.c - writes numbers by the patterns of Java's DecimalFormat. */
#include "functions/format/decimal_pattern.h"

#include <math.h>
#include <stdlib.h>

#include "types/calendar.h"
#include "types/cursor.h"
#include "types/float_digits.h"
#include "types/text.h"

#define MAX_FRACTION_DIGITS 340 /* as in Java */

SkepDecimalPattern skep_decimal_pattern_fixed(int n_fraction_digits)
{
    int n_digits = MIN(n_fraction_digits, MAX_FRACTION_DIGITS);
    return (SkepDecimalPattern){ { "", "-" }, { "", "" }, 1, 1, n_digits, n_digits, 3 };
}

/* Compiling. */

static bool ends_affix(const SkepCursor *cursor)
{
    return skep_cursor_at_end(cursor) || memchr("#0,.;", *cursor->next, 5) != NULL;
}

static const char *take_affix(SkepArena *arena, SkepCursor *cursor, int *shift)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool quoted = false;
    while (quoted ? !skep_cursor_at_end(cursor) : !ends_affix(cursor)) {
        SkepCursor ahead = *cursor;
        if (skep_cursor_take_word(cursor, "''")) {
            g_string_append_c(text, '\'');
        } else if (skep_cursor_take(cursor, '\'')) {
            quoted = !quoted;
        } else if (!quoted && skep_cursor_take_word(cursor, "\u00a4")) {
            g_string_append_c(text, '$');
        } else {
            if (!quoted && (*cursor->next == '%' || skep_cursor_take_word(&ahead, "\u2030")))
                *shift = *cursor->next == '%' ? 2 : 3;
            g_string_append_c(text, *cursor->next++);
        }
    }
    return skep_arena_strdup(arena, text->str);
}

static int take_run(SkepCursor *cursor, char sign, int *group_size)
{
    for (int count = 0;; count++) {
        while (group_size != NULL && skep_cursor_take(cursor, ','))
            *group_size = 0;
        if (!skep_cursor_take(cursor, sign))
            return count;
        if (group_size != NULL && *group_size >= 0)
            ++*group_size;
    }
}

static bool take_number(SkepCursor *cursor, SkepDecimalPattern *pattern)
{
    int group_size = -1;
    int n_optional = take_run(cursor, '#', &group_size);
    pattern->min_whole = take_run(cursor, '0', &group_size);
    pattern->max_whole = n_optional + pattern->min_whole;
    pattern->group_size = MAX(group_size, 0);
    bool has_point = skep_cursor_take(cursor, '.');
    if (has_point) {
        pattern->min_fraction = take_run(cursor, '0', NULL);
        pattern->max_fraction = pattern->min_fraction + take_run(cursor, '#', NULL);
        pattern->always_point = pattern->max_fraction == 0;
    }
    if (has_point && pattern->min_whole + pattern->min_fraction == 0) { /* #.# means 0.# */
        pattern->min_whole = n_optional > 0;
        pattern->min_fraction = n_optional == 0 && pattern->max_fraction > 0;
    }
    if (pattern->max_whole + pattern->max_fraction > 0 && skep_cursor_take(cursor, 'E')) {
        pattern->min_exponent = take_run(cursor, '0', NULL);
        return pattern->min_exponent > 0 && group_size != 0;
    }
    return group_size != 0;
}

bool skep_decimal_pattern_compile(SkepArena *arena, SkepSlice text, SkepDecimalPattern *pattern,
                                  GError **error)
{
    *pattern = text.length == 0 ? skep_decimal_pattern_fixed(0) : (SkepDecimalPattern){ 0 };
    if (text.length == 0)
        return true;
    SkepCursor cursor = skep_cursor(text.bytes, text.length);
    pattern->prefixes[0] = take_affix(arena, &cursor, &pattern->shift);
    bool valid = take_number(&cursor, pattern);
    pattern->suffixes[0] = pattern->suffixes[1] = take_affix(arena, &cursor, &pattern->shift);
    pattern->prefixes[1] = skep_arena_printf(arena, "-%s", pattern->prefixes[0]);
    if (skep_cursor_take(&cursor, ';') && !skep_cursor_at_end(&cursor)) {
        SkepDecimalPattern unused = { 0 };
        pattern->prefixes[1] = take_affix(arena, &cursor, &unused.shift);
        take_number(&cursor, &unused);
        pattern->suffixes[1] = take_affix(arena, &cursor, &unused.shift);
    }
    return (valid && skep_cursor_at_end(&cursor)) ||
           skep_fail(error, SKEP_ERROR_INVALID_FORMAT__UNEXPECTED_TOKEN,
                     "'%.*s' is not a number pattern such as #,##0.00.", skep_slice_shown(text),
                     text.bytes);
}

/* Digits. */

/* 0.digits times 10 to the power of `point`, without zeros at either end. */
typedef struct {
    char digits[SKEP_SCALAR_TEXT_SIZE];
    int length;
    int point;
    double binary; /* the magnitude that the digits only stand for; else 0 */
} Number;

static void trim_zeros(Number *number)
{
    while (number->length > 0 && number->digits[number->length - 1] == '0')
        number->length--;
}

static void set_digits(Number *number, SkepInt128 magnitude, int exponent)
{
    number->length = (int) skep_write_decimal(number->digits, magnitude, 0);
    number->point = magnitude == 0 ? 0 : number->length + exponent;
    trim_zeros(number);
}

static char digit_at(const Number *number, int index)
{
    return index >= 0 && index < number->length ? number->digits[index] : '0';
}

/* The digits end in a 5 at `place`; a double's exact value may lie on either side of that. */
static bool tie_goes_up(const Number *number, int place)
{
    if (number->binary != 0) {
        char exact[64];
        g_ascii_formatd(exact, sizeof exact, "%.40e", number->binary);
        exact[1] = exact[0];
        const char *digits = exact + 1;
        if (digits[place] != '5' || strspn(digits + place + 1, "0") < (size_t) (40 - place))
            return digits[place] >= '5';
    }
    return (digit_at(number, place - 1) - '0') % 2 == 1;
}

static void keep_digits(Number *number, int count)
{
    if (count >= number->length)
        return;
    char next = digit_at(number, count);
    bool up = next == '5' && count == number->length - 1 ? tie_goes_up(number, count) : next >= '5';
    number->length = MAX(count, 0);
    while (up && number->length > 0 && number->digits[number->length - 1] == '9')
        number->length--;
    if (up && number->length == 0) {
        number->digits[number->length++] = '1';
        number->point++;
    } else if (up) {
        number->digits[number->length - 1]++;
    }
    trim_zeros(number);
}

/* Writing. */

static void append_plain(const SkepDecimalPattern *pattern, GString *text, const Number *number)
{
    int point = number->length == 0 ? 0 : number->point;
    int n_fraction = MAX(pattern->min_fraction, number->length - point);
    int n_whole = MAX(MAX(point, pattern->min_whole), n_fraction == 0);
    for (int left = n_whole; left > 0; left--) {
        g_string_append_c(text, digit_at(number, point - left));
        if (pattern->group_size > 0 && left > 1 && (left - 1) % pattern->group_size == 0)
            g_string_append_c(text, ',');
    }
    if (n_fraction > 0 || pattern->always_point)
        g_string_append_c(text, '.');
    for (int i = 0; i < n_fraction; i++)
        g_string_append_c(text, digit_at(number, point + i));
}

static void append_scientific(const SkepDecimalPattern *pattern, GString *text, Number *number)
{
    SkepDecimalPattern mantissa = *pattern;
    keep_digits(number, pattern->max_whole + pattern->max_fraction);
    int exponent = number->point - pattern->min_whole;
    if (pattern->max_whole > MAX(pattern->min_whole, 1)) { /* ##0.#E0 counts in thousands */
        exponent =
            (int) skep_floor_divide(number->point - 1, pattern->max_whole) * pattern->max_whole;
        mantissa.min_whole = 1;
        mantissa.min_fraction -= number->point - exponent - pattern->min_whole;
        mantissa.min_fraction = MAX(mantissa.min_fraction, 0);
    }
    exponent = number->length == 0 ? 0 : exponent;
    number->point -= exponent;
    mantissa.group_size = 0;
    append_plain(&mantissa, text, number);
    g_string_append_printf(text, "E%s%0*d", exponent < 0 ? "-" : "", pattern->min_exponent,
                           abs(exponent));
}

void skep_decimal_pattern_append(const SkepDecimalPattern *pattern, GString *text,
                                 const SkepVector *numbers, size_t row)
{
    static const double factors[] = { 1, 10, 100, 1000 };
    Number number = { .binary = 0 };
    bool negative;
    if (skep_type_is_floating(numbers->type)) {
        double value = skep_vector_double(numbers, row) * factors[pattern->shift];
        if (isnan(value)) {
            g_string_append(text, "NaN");
            return;
        }
        negative = signbit(value);
        number.binary = fabs(value);
        SkepDigits digits = skep_double_digits(isfinite(value) ? value : 0);
        set_digits(&number, digits.significand, digits.exponent);
    } else {
        SkepInt128 value = skep_vector_int128(numbers, row);
        negative = value < 0;
        set_digits(&number, negative ? -value : value, pattern->shift - numbers->type->scale);
    }
    g_string_append(text, pattern->prefixes[negative]);
    if (isinf(number.binary)) {
        g_string_append(text, "\u221e");
    } else if (pattern->min_exponent > 0) {
        append_scientific(pattern, text, &number);
    } else {
        keep_digits(&number, number.point + pattern->max_fraction);
        append_plain(pattern, text, &number);
    }
    g_string_append(text, pattern->suffixes[negative]);
}
