/* rounding.c - round, bround, ceil and floor. */
#include <math.h>

#include "functions/arguments.h"
#include "functions/math/digits.h"
#include "types/decimal.h"

#define MAX_EXACT_POWER 22 /* of ten, in a double */

static double round_by_digits(double value, int32_t scale, SkepRounding rounding)
{
    SkepDigits number = skep_digits_of_double(value);
    skep_digits_round(&number, number.point + scale, rounding);
    if (number.n_digits == 0)
        return 0;
    char text[2 * SKEP_SCALAR_TEXT_SIZE];
    int length = g_snprintf(text, sizeof text, "0.%.*sE%d", number.n_digits, number.digits,
                            (int) number.point);
    double magnitude = 0;
    skep_read_double(text, length, &magnitude);
    return copysign(magnitude, value);
}

static bool round_floating(SkepCall *call, SkepVector *out, GError **error)
{
    int32_t scale = skep_int_arg(call, 1, 0);
    bool has_power = scale >= 0 && scale <= MAX_EXACT_POWER && call->context->fast_paths;
    double power = has_power ? (double) skep_powers_of_ten[scale] : NAN;
    for (size_t row = 0; row < call->n_rows; row++) {
        double value = skep_vector_double(&call->args[0], row);
        double scaled = value * power;
        double nearest = rint(scaled);
        /* Away from a tie, the error of one multiplication cannot change the side. */
        if (fabs(scaled) < 1e12 && fabs(scaled - nearest) < 0.499)
            value = nearest / power + 0.0;
        else if (isfinite(value))
            value = round_by_digits(value, scale, skep_call_choice(call));
        skep_vector_set_double(out, row, value);
    }
    return true;
}

/* Drops `n_digits` digits, which may be more than there are. */
static SkepInt128 drop_digits(SkepInt128 value, int64_t n_digits, SkepRounding rounding)
{
    bool drops_all = n_digits > SKEP_MAX_PRECISION;
    SkepInt128 unit = skep_powers_of_ten[drops_all ? SKEP_MAX_PRECISION : n_digits];
    bool is_word = value == (int64_t) value && n_digits <= SKEP_MAX_INT64_PRECISION;
    SkepInt128 kept = is_word ? (int64_t) value / (int64_t) unit : value / unit;
    SkepInt128 rest = value - kept * unit;
    if (rounding == SKEP_ROUND_CEILING)
        return kept + (rest > 0);
    if (rounding == SKEP_ROUND_FLOOR)
        return kept - (rest < 0);
    SkepUInt128 twice = drops_all ? 0 : 2 * skep_magnitude(rest);
    bool tie_away = rounding == SKEP_ROUND_HALF_UP || (kept & 1) != 0;
    if (twice > (SkepUInt128) unit || (twice == (SkepUInt128) unit && tie_away))
        kept += value < 0 ? -1 : 1;
    return kept;
}

static bool round_exact(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepVector *in = &call->args[0];
    int64_t scale = call->n_args > 1 ? skep_int_arg(call, 1, 0) : 0;
    int64_t n_dropped = MAX(in->type->scale - scale, 0);
    SkepInt128 unit = skep_powers_of_ten[CLAMP(-scale, 0, SKEP_MAX_PRECISION)];
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepInt128 result =
            drop_digits(skep_vector_int128(in, row), n_dropped, skep_call_choice(call)) * unit;
        skep_vector_set_integer(out, row, result);
        if (out->type->id == SKEP_TYPE_DECIMAL && !skep_decimal_fits(result, out->type->precision))
            return skep_fail(error, SKEP_ERROR_NUMERIC_VALUE_OUT_OF_RANGE__WITHOUT_SUGGESTION,
                             "The rounded value does not fit in %s.",
                             skep_type_sql(call->arena, out->type));
        if (scale < 0 && call->mode == SKEP_MODE_ANSI && result != skep_vector_int128(out, row))
            return skep_fail(error, SKEP_ERROR_ARITHMETIC_OVERFLOW,
                             "The rounded value does not fit in %s.",
                             skep_type_sql(call->arena, out->type));
    }
    return true;
}

static bool bind_to_scale(SkepBinding *binding, GError **error)
{
    const SkepType *type = binding->args.items[0]->type;
    const SkepVector *value = binding->args.items[1]->value;
    int64_t scale = skep_vector_is_null(value, 0) ? 0 : skep_vector_integer(value, 0);
    binding->implementation.kernel = skep_type_is_floating(type) ? round_floating : round_exact;
    binding->implementation.flags |= SKEP_TAKES_NARROW | (scale < 0 ? SKEP_FAILS : 0);
    binding->result_type = type;
    if (type->id != SKEP_TYPE_DECIMAL)
        return true;
    int whole_digits = MAX(type->precision - type->scale, MIN(-scale, SKEP_MAX_PRECISION)) + 1;
    int kept_scale = CLAMP(scale, 0, type->scale);
    binding->result_type = skep_decimal_bounded(whole_digits + kept_scale, kept_scale);
    return true;
}

static bool bind_decimal_to_scale(SkepBinding *binding, GError **error)
{
    const SkepExpr *scale = binding->args.items[1];
    if (scale->type->id != SKEP_TYPE_INT || skep_expr_is_null_literal(scale))
        return skep_binding_fail(binding, error, SKEP_ERROR_NON_FOLDABLE_ARGUMENT,
                                 "the scale must be a constant INT.");
    return bind_to_scale(binding, error);
}

static bool double_to_whole(SkepCall *call, SkepVector *out, GError **error)
{
    bool upwards = skep_call_choice(call) == SKEP_ROUND_CEILING;
    for (size_t row = 0; row < call->n_rows; row++) {
        double value = skep_double_arg(call, 0, row);
        int64_t whole = isnan(value) ? 0 : value < 0 ? INT64_MIN : INT64_MAX; /* as Java casts */
        if (fabs(value) < 0x1p63) {
            whole = (int64_t) value;
            whole += upwards ? value > (double) whole : -(value < (double) whole);
        }
        ((int64_t *) out->data)[row] = whole;
    }
    return true;
}

static bool bind_to_whole(SkepBinding *binding, GError **error)
{
    const SkepType *type = binding->args.items[0]->type;
    binding->implementation.kernel = type->id == SKEP_TYPE_DOUBLE ? double_to_whole : round_exact;
    binding->implementation.flags |= SKEP_TAKES_NARROW;
    binding->result_type = skep_type(SKEP_TYPE_BIGINT);
    if (type->id == SKEP_TYPE_DECIMAL)
        binding->result_type =
            type->scale == 0 ? type : skep_decimal_bounded(type->precision - type->scale + 1, 0);
    return true;
}

#define TO_NEAREST(rounding)                                                                       \
    SKEP_OVERLOADS({ .signature = "(x NUMERIC, scale const INT = 0) -> ANY",                       \
                     .bind = bind_to_scale,                                                        \
                     .prepared = SKEP_CHOICE(rounding) })
#define TOWARDS(rounding)                                                                          \
    SKEP_OVERLOADS({ .signature = "(x DOUBLE|DECIMAL|BIGINT) -> ANY",                              \
                     .bind = bind_to_whole,                                                        \
                     .prepared = SKEP_CHOICE(rounding) },                                          \
                   { .signature = "(x DECIMAL, scale const INT|ANY) -> ANY",                       \
                     .bind = bind_decimal_to_scale,                                                \
                     .prepared = SKEP_CHOICE(rounding) })

const SkepFunction skep_rounding_functions[] = {
    {
        .name = "round",
        .doc = "x rounded to `scale` places after the point, or before it if that is negative. A "
               "tie goes away from zero.",
        .examples = SKEP_EXAMPLES({ "round(2.345, 2)", "2.35" }, { "round(1250, -2)", "1300" }),
        .overloads = TO_NEAREST(SKEP_ROUND_HALF_UP),
    },
    {
        .name = "bround",
        .doc = "Like round, but a tie goes to the even digit.",
        .examples = SKEP_EXAMPLES({ "bround(2.345, 2)", "2.34" }),
        .overloads = TO_NEAREST(SKEP_ROUND_HALF_EVEN),
    },
    {
        .name = "ceil",
        .aliases = SKEP_ALIASES("ceiling"),
        .doc = "The least whole number, or number of `scale` places, that is not below x.",
        .examples = SKEP_EXAMPLES({ "ceil(-1.5)", "-1" }, { "ceil(2.341, 2)", "2.35" }),
        .overloads = TOWARDS(SKEP_ROUND_CEILING),
    },
    {
        .name = "floor",
        .doc = "The greatest whole number, or number of `scale` places, that is not above x.",
        .examples = SKEP_EXAMPLES({ "floor(-1.5)", "-2" }, { "floor(2.349, 2)", "2.34" }),
        .overloads = TOWARDS(SKEP_ROUND_FLOOR),
    },
    { 0 },
};
