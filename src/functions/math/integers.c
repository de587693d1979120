/* integers.c - integers in other bases, factorials and histogram buckets. */
#include <math.h>

#include "functions/string/characters.h"

#define MAX_BASE 36
#define MAX_FACTORIAL 20

static inline void set_in_base(SkepCall *call, SkepVector *out, size_t row, uint64_t value,
                               unsigned base, bool negative)
{
    char text[65];
    char *start = text + sizeof text;
    do {
        *--start = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[value % base];
        value /= base;
    } while (value != 0);
    if (negative)
        *--start = '-';
    skep_copy_text(call, out, row, start, text + sizeof text - start);
}

static bool to_binary_digits(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++)
        set_in_base(call, out, row, skep_bigint_arg(call, 0, row), 2, false);
    return true;
}

static bool integer_to_hex(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++)
        set_in_base(call, out, row, skep_bigint_arg(call, 0, row), 16, false);
    return true;
}

static bool bytes_to_hex(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice bytes = skep_text_arg(call, 0, row);
        char *text = skep_reserve_text(call, 2 * bytes.length, error);
        if (text == NULL)
            return false;
        skep_set_text(out, row, skep_write_hex(text, bytes, "0123456789ABCDEF"));
    }
    return true;
}

/* Reads up to the first character that is no digit. On overflow it is false, with all bits set. */
static bool read_in_base(SkepSlice text, unsigned base, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < text.length && g_ascii_isalnum(text.bytes[i]); i++) {
        char letter = g_ascii_tolower(text.bytes[i]);
        unsigned digit = letter >= 'a' ? letter - 'a' + 10 : letter - '0';
        if (digit >= base)
            break;
        if (__builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, digit, value)) {
            *value = UINT64_MAX;
            return false;
        }
    }
    return true;
}

static bool convert_base(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice text = skep_text_arg(call, 0, row);
        int64_t from = skep_int_arg(call, 1, row);
        int64_t to = skep_int_arg(call, 2, row);
        while (text.length > 0 && text.bytes[0] == ' ')
            text = skep_slice_from(text, 1);
        if (text.length == 0 || from < 2 || from > MAX_BASE || ABS(to) < 2 || ABS(to) > MAX_BASE) {
            skep_call_set_null(call, out, row);
            continue;
        }
        bool negative = text.bytes[0] == '-';
        uint64_t value;
        if (!read_in_base(skep_slice_from(text, negative), from, &value) &&
            call->mode == SKEP_MODE_ANSI)
            return skep_fail(error, SKEP_ERROR_ARITHMETIC_OVERFLOW,
                             "The number '%.*s' does not fit in 64 bits.", skep_slice_shown(text),
                             text.bytes);
        bool top_bit = value > INT64_MAX;
        if (to > 0 && negative)
            value = top_bit ? UINT64_MAX : -value;
        else if (to < 0 && top_bit)
            value = -value;
        set_in_base(call, out, row, value, ABS(to), to < 0 && (negative || top_bit));
    }
    return true;
}

static bool factorial(SkepCall *call, SkepVector *out, GError **error)
{
    int64_t products[MAX_FACTORIAL + 1] = { 1 };
    for (int n = 1; n <= MAX_FACTORIAL; n++)
        products[n] = products[n - 1] * n;
    for (size_t row = 0; row < call->n_rows; row++) {
        int32_t n = skep_int_arg(call, 0, row);
        if (n < 0 || n > MAX_FACTORIAL)
            skep_call_set_null(call, out, row);
        else
            ((int64_t *) out->data)[row] = products[n];
    }
    return true;
}

static double real_arg(const SkepCall *call, size_t index, size_t row)
{
    if (call->args[index].type->id == SKEP_TYPE_DOUBLE)
        return skep_double_arg(call, index, row);
    return (double) skep_vector_integer(&call->args[index], row);
}

static bool width_bucket(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        double value = real_arg(call, 0, row);
        double first = real_arg(call, 1, row);
        double last = real_arg(call, 2, row);
        int64_t n_buckets = skep_bigint_arg(call, 3, row);
        int64_t *bucket = (int64_t *) out->data + row;
        if (n_buckets <= 0 || n_buckets == INT64_MAX || isnan(value) || first == last ||
            !isfinite(first) || !isfinite(last)) {
            skep_call_set_null(call, out, row);
        } else if (first < last ? value < first : value > first) {
            *bucket = 0;
        } else if (first < last ? value >= last : value <= last) {
            *bucket = n_buckets + 1;
        } else {
            double place = (double) n_buckets * (value - first) / (last - first);
            *bucket = (place < 0x1p63 ? (int64_t) place : isnan(place) ? 0 : INT64_MAX) + 1;
        }
    }
    return true;
}

const SkepFunction skep_integer_functions[] = {
    {
        .name = "bin",
        .doc = "x in binary digits; a negative number in two's complement.",
        .examples = SKEP_EXAMPLES({ "bin(10)", "1010" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(x BIGINT) -> STRING", .kernel = to_binary_digits }),
    },
    {
        .name = "hex",
        .doc = "An integer, or the bytes of a string, in hexadecimal digits.",
        .examples = SKEP_EXAMPLES({ "hex(255)", "FF" }, { "hex('bee')", "626565" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(x BIGINT) -> STRING", .kernel = integer_to_hex },
                           { .signature = "(x BINARY|STRING) -> STRING", .kernel = bytes_to_hex }),
    },
    {
        .name = "conv",
        .flags = SKEP_MAY_GIVE_NULL | SKEP_FAILS_IF_ANSI,
        .doc = "A 64-bit number from one base to another, each from 2 to 36. It is unsigned, "
               "unless to_base is given with a minus sign.",
        .examples = SKEP_EXAMPLES({ "conv('ff', 16, 2)", "11111111" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(num STRING, from_base INT, to_base INT) -> STRING",
                             .kernel = convert_base }),
    },
    {
        .name = "factorial",
        .flags = SKEP_MAY_GIVE_NULL,
        .doc = "The product of 1 to n; NULL unless n is from 0 to 20.",
        .examples = SKEP_EXAMPLES({ "factorial(4)", "24" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(n INT) -> BIGINT", .kernel = factorial }),
    },
    {
        .name = "width_bucket",
        .flags = SKEP_MAY_GIVE_NULL,
        .doc = "Which of n equal buckets from low to high holds x: 0 before the first, and n + 1 "
               "after the last.",
        .examples = SKEP_EXAMPLES({ "width_bucket(35, 0, 100, 10)", "4" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(x DOUBLE, low DOUBLE, high DOUBLE, n BIGINT) -> BIGINT",
              .kernel = width_bucket },
            { .signature = "(x YEAR_MONTH, low YEAR_MONTH, high YEAR_MONTH, n BIGINT) -> BIGINT",
              .kernel = width_bucket },
            { .signature = "(x DAY_TIME, low DAY_TIME, high DAY_TIME, n BIGINT) -> BIGINT",
              .kernel = width_bucket }),
    },
    { 0 },
};
