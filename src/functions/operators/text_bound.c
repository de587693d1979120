/* text_bound.c - lets a STRING be compared with a DECIMAL exactly.
 *
 * Spark compares them as DOUBLEs, so long ids that differ can match. Here the text becomes a value
 * of the decimal's own type that gives the same answers as its exact value would: its floor or its
 * ceiling for an inequality, and for an equality that cannot hold, the value just past the type's
 * range. Both sides then have one type, so joins can hash them. */
#include <math.h>

#include "functions/operators/comparison.h"
#include "types/decimal.h"
#include "types/text.h"

typedef struct {
    SkepInt128 magnitude; /* cut off at the type's scale, and at most 10^precision */
    bool inexact;
} Truncated;

/* The text is a valid number, perhaps with an exponent. */
static Truncated truncate_text(SkepSlice text, const SkepType *type)
{
    int64_t n_kept = type->scale; /* digits, from the first one written */
    bool in_fraction = false;
    size_t end = 0;
    for (; end < text.length && g_ascii_toupper(text.bytes[end]) != 'E'; end++) {
        in_fraction |= text.bytes[end] == '.';
        n_kept += !in_fraction && g_ascii_isdigit(text.bytes[end]);
    }
    int64_t exponent = 0;
    if (end < text.length)
        skep_read_integer(text.bytes + end + 1, text.length - end - 1, false, &exponent);
    n_kept += CLAMP(exponent, INT32_MIN, INT32_MAX);

    SkepInt128 limit = skep_powers_of_ten[type->precision];
    Truncated value = { 0 };
    for (size_t i = 0; i < end || (n_kept > 0 && value.magnitude != 0); i++) {
        int digit = i < end ? g_ascii_digit_value(text.bytes[i]) : 0;
        if (digit >= 0 && n_kept-- <= 0)
            value.inexact |= digit != 0;
        else if (digit >= 0 && value.magnitude >= limit / 10)
            return (Truncated){ limit, false };
        else if (digit >= 0)
            value.magnitude = value.magnitude * 10 + digit;
    }
    return value;
}

static SkepInt128 bound_of(SkepSlice text, double rounded, SkepComparison comparison,
                           const SkepType *type)
{
    SkepInt128 limit = skep_powers_of_ten[type->precision];
    if (!isfinite(rounded))
        return rounded < 0 ? -limit : limit;
    Truncated value = truncate_text(text, type);
    bool negative = signbit(rounded);
    if (value.inexact && (comparison == SKEP_EQUAL || comparison == SKEP_EQUAL_OR_BOTH_NULL))
        return limit;
    bool upwards = comparison == SKEP_LESS_OR_EQUAL || comparison == SKEP_GREATER;
    value.magnitude += value.inexact && upwards != negative;
    return negative ? -value.magnitude : value.magnitude;
}

static bool text_as_bound(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice text = skep_text_arg(call, 0, row);
        double rounded;
        if (skep_read_double(text.bytes, text.length, &rounded) == SKEP_READ_OK)
            skep_vector_set_integer(out, row,
                                    bound_of(text, rounded, skep_int_arg(call, 1, row), out->type));
        else if (!skep_call_reject(call, out, row, error, SKEP_ERROR_CAST_INVALID_INPUT,
                                   "'%.*s' is compared with a DECIMAL, but is not a number.",
                                   skep_slice_shown(text), text.bytes))
            return false;
    }
    return true;
}

const SkepExpr *skep_text_as_bound(SkepContext *context, const SkepExpr *text,
                                   SkepComparison comparison, const SkepType *decimal,
                                   GError **error)
{
    return skep_call_new(context, error, "text_as_bound", text,
                         skep_literal_integer(context->arena, skep_type(SKEP_TYPE_INT), comparison),
                         skep_literal_integer(context->arena, decimal, 0), NULL);
}

const SkepFunction skep_text_bound_functions[] = {
    {
        .name = "text_as_bound",
        .flags = SKEP_INTERNAL | SKEP_FAILS_IF_ANSI,
        .doc = "The value of a decimal type that compares as the number in the text does.",
        .overloads =
            SKEP_OVERLOADS({ .signature = "(text STRING, comparison INT, model DECIMAL) -> model",
                             .kernel = text_as_bound }),
    },
    { 0 },
};
