/* arithmetic.c - the arithmetic operators: their operands' and results' types. */
#include "functions/operators/arithmetic.h"

#include "functions/datetime/arithmetic.h"
#include "functions/operators/operands.h"
#include "types/decimal.h"

#define MIN_QUOTIENT_SCALE 6

const SkepSetting skep_setting_allow_precision_loss = {
    .name = "spark.sql.decimalOperations.allowPrecisionLoss",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "true",
    .doc = "Whether a decimal result that would need more than 38 digits gives up some of its "
           "fraction. Otherwise it gives up integer digits, and may overflow.",
};

static bool is_temporal(const SkepType *type)
{
    return type->id >= SKEP_TYPE_DATE && type->id <= SKEP_TYPE_INTERVAL;
}

/* Without precision loss, the integer digits and the fraction of a quotient share the cut. */
static const SkepType *quotient_type(int whole_digits, int scale, bool may_round)
{
    if (may_round)
        return skep_decimal_adjusted(whole_digits + scale, scale);
    whole_digits = MIN(whole_digits, SKEP_MAX_PRECISION);
    scale = MIN(scale, SKEP_MAX_PRECISION);
    int excess = whole_digits + scale - SKEP_MAX_PRECISION;
    if (excess > 0)
        return skep_decimal_bounded(SKEP_MAX_PRECISION, scale - (excess / 2 + 1));
    return skep_decimal_bounded(whole_digits + scale, scale);
}

static const SkepType *decimal_result(SkepBinding *binding, SkepArithmetic operation,
                                      const SkepType *a, const SkepType *b)
{
    bool may_round =
        skep_settings_boolean(binding->context->settings, &skep_setting_allow_precision_loss);
    int a_whole = a->precision - a->scale;
    int b_whole = b->precision - b->scale;
    int scale = MAX(a->scale, b->scale);
    int precision = MIN(a_whole, b_whole) + scale;
    if (operation == SKEP_QUOTIENT)
        return skep_type(SKEP_TYPE_BIGINT);
    if (operation == SKEP_DIVIDE)
        return quotient_type(a_whole + b->scale,
                             MAX(MIN_QUOTIENT_SCALE, a->scale + b->precision + 1), may_round);
    if (operation == SKEP_MULTIPLY) {
        scale = a->scale + b->scale;
        precision = a->precision + b->precision + 1;
    } else if (operation <= SKEP_SUBTRACT) {
        precision = MAX(a_whole, b_whole) + scale + 1;
    }
    if (precision <= SKEP_MAX_PRECISION && operation <= SKEP_MULTIPLY)
        binding->implementation.flags &= ~SKEP_FAILS_IF_ANSI;
    return may_round ? skep_decimal_adjusted(precision, scale)
                     : skep_decimal_bounded(precision, scale);
}

/* Says so when a constant divisor rules out failure, which leaves the optimizer free. */
static void note_safe_divisor(SkepBinding *binding)
{
    const SkepExpr *divisor = binding->args.items[1];
    if (divisor->kind != SKEP_EXPR_LITERAL || !skep_type_is_numeric(divisor->type) ||
        skep_expr_is_null_literal(divisor))
        return;
    if (skep_type_is_floating(divisor->type) ? skep_vector_double(divisor->value, 0) > 0
                                             : skep_vector_int128(divisor->value, 0) > 0)
        binding->implementation.flags &= ~SKEP_FAILS_IF_ANSI;
}

static bool bind_decimals(SkepBinding *binding, SkepArithmetic operation, GError **error)
{
    const SkepType *types[2] = { skep_operand_type(binding, 0), skep_operand_type(binding, 1) };
    for (size_t i = 0; i < 2; i++)
        types[i] = types[i]->id == SKEP_TYPE_NULL ? types[1 - i] : skep_decimal_for_type(types[i]);
    binding->result_type = decimal_result(binding, operation, types[0], types[1]);
    /* A result whose precision was not cut has room for every value. */
    if (binding->info.mode == SKEP_MODE_ANSI && binding->result_type->id == SKEP_TYPE_DECIMAL &&
        binding->result_type->precision < SKEP_MAX_PRECISION) {
        if (operation >= SKEP_DIVIDE)
            note_safe_divisor(binding);
        else
            binding->implementation.flags &= ~SKEP_FAILS_IF_ANSI;
    }
    for (size_t i = 0; i < 2; i++) {
        if (!skep_binding_cast(binding, i, types[i], error))
            return false;
    }
    binding->implementation.kernel = skep_decimal_arithmetic;
    binding->implementation.flags |= SKEP_TAKES_NARROW;
    return true;
}

static bool bind_interval_quotient(SkepBinding *binding, GError **error)
{
    const SkepType *type =
        skep_wider_type_without_strings(binding->arena, binding->args.items[0]->type,
                                        binding->args.items[1]->type, binding->context->ansi);
    if (type == NULL || !skep_type_is_ansi_interval(type))
        return skep_fail_operands(binding, "integers, decimals or intervals", error);
    binding->result_type = skep_type(SKEP_TYPE_BIGINT);
    binding->implementation.kernel = skep_arithmetic_kernel(type->physical);
    return skep_cast_operands(binding, type, error);
}

static bool bind_arithmetic(SkepBinding *binding, GError **error)
{
    SkepArithmetic operation = *(const int *) binding->implementation.prepared;
    bool temporal =
        is_temporal(binding->args.items[0]->type) || is_temporal(binding->args.items[1]->type);
    if (temporal && operation <= SKEP_DIVIDE)
        return skep_bind_temporal_arithmetic(binding, error);
    binding->implementation.flags |= SKEP_RUNS_OVER_NULLS | SKEP_FAILS_IF_ANSI;
    if (temporal && operation == SKEP_QUOTIENT)
        return bind_interval_quotient(binding, error);

    const SkepType *type = skep_arithmetic_type(
        binding, operation == SKEP_QUOTIENT ? SKEP_TYPE_BIGINT : SKEP_TYPE_DOUBLE);
    if (type == NULL || (operation == SKEP_QUOTIENT && skep_type_is_floating(type)))
        return skep_fail_operands(binding, "numbers or intervals", error);
    if (type->id == SKEP_TYPE_DECIMAL)
        return bind_decimals(binding, operation, error);
    if (operation == SKEP_DIVIDE || operation == SKEP_QUOTIENT)
        type = skep_type(operation == SKEP_DIVIDE ? SKEP_TYPE_DOUBLE : SKEP_TYPE_BIGINT);
    if (operation >= SKEP_DIVIDE)
        note_safe_divisor(binding);
    else if (skep_type_is_floating(type) || binding->info.mode == SKEP_MODE_LEGACY)
        binding->implementation.flags &= ~SKEP_FAILS_IF_ANSI;
    binding->result_type = type;
    binding->implementation.kernel = skep_arithmetic_kernel(type->physical);
    return skep_cast_operands(binding, type, error);
}

/* The operands of try_add are cast as try_cast would. */
static bool bind_attempt(SkepBinding *binding, GError **error)
{
    if (!bind_arithmetic(binding, error))
        return false;
    for (size_t i = 0; i < binding->args.n; i++) {
        const SkepExpr *arg = binding->args.items[i];
        if (arg->kind != SKEP_EXPR_CAST || !arg->call.implicit)
            continue;
        arg = skep_cast_new_in_mode(binding->context, SKEP_MODE_TRY, skep_expr_child(arg, 0),
                                    arg->type, error);
        if (arg == NULL)
            return false;
        binding->args.items[i] = arg;
    }
    return true;
}

static bool bind_negation(SkepBinding *binding, GError **error)
{
    const SkepType *type = binding->result_type;
    if (is_temporal(type))
        return skep_bind_temporal_arithmetic(binding, error);
    binding->implementation.kernel = skep_negation_kernel(type->physical);
    binding->implementation.flags |= SKEP_RUNS_OVER_NULLS;
    if (skep_type_is_integral(type) && binding->info.mode != SKEP_MODE_LEGACY)
        binding->implementation.flags |= SKEP_FAILS_IF_ANSI;
    return true;
}

static const SkepExpr *expand_positive(SkepContext *context, const SkepExpr *call, GError **error)
{
    return skep_expr_child(call, 0);
}

#define OPERANDS(operation, binder)                                                                \
    SKEP_OVERLOADS({ .signature = "(left ANY, right ANY) -> ANY",                                  \
                     .bind = binder,                                                               \
                     .prepared = SKEP_CHOICE(operation) })

const SkepFunction skep_arithmetic_functions[] = {
    {
        .name = "+",
        .doc = "The sum of two numbers or intervals, or a point in time moved by an interval. "
               "Overflow fails in ANSI mode; otherwise integers wrap and decimals are NULL.",
        .examples = SKEP_EXAMPLES({ "40 + 2", "42" }, { "1.25 + 2", "3.25" }),
        .overloads = OPERANDS(SKEP_ADD, bind_arithmetic),
    },
    {
        .name = "-",
        .doc =
            "The difference of two numbers, intervals or points in time. It overflows as + does.",
        .examples = SKEP_EXAMPLES({ "5 - 7", "-2" }, { "1 - 0.05", "0.95" }),
        .overloads = OPERANDS(SKEP_SUBTRACT, bind_arithmetic),
    },
    {
        .name = "*",
        .doc =
            "The product of two numbers, or of an interval and a number. It overflows as + does.",
        .examples = SKEP_EXAMPLES({ "6 * 7", "42" }, { "1.5 * 1.5", "2.25" }),
        .overloads = OPERANDS(SKEP_MULTIPLY, bind_arithmetic),
    },
    {
        .name = "/",
        .doc = "The quotient, as a DECIMAL for decimals and a DOUBLE for other numbers. A divisor "
               "of 0 fails in ANSI mode, and gives NULL otherwise.",
        .examples = SKEP_EXAMPLES({ "7 / 2", "3.5" }, { "1.0 / 3", "0.333333" }),
        .overloads = OPERANDS(SKEP_DIVIDE, bind_arithmetic),
    },
    {
        .name = "div",
        .doc = "The quotient without its fraction, as a BIGINT.",
        .examples = SKEP_EXAMPLES({ "-7 div 2", "-3" }, { "7.9 div 0.5", "15" }),
        .overloads = OPERANDS(SKEP_QUOTIENT, bind_arithmetic),
    },
    {
        .name = "%",
        .aliases = SKEP_ALIASES("mod"),
        .doc = "What div leaves over, with the sign of the dividend.",
        .examples = SKEP_EXAMPLES({ "-7 % 3", "-1" }, { "mod(5.5, 2)", "1.5" }),
        .overloads = OPERANDS(SKEP_REMAINDER, bind_arithmetic),
    },
    {
        .name = "pmod",
        .doc = "The remainder, which is never negative when the divisor is positive.",
        .examples = SKEP_EXAMPLES({ "pmod(-7, 3)", "2" }),
        .overloads = OPERANDS(SKEP_POSITIVE_REMAINDER, bind_arithmetic),
    },
    {
        .name = "try_add",
        .flags = SKEP_TRY_MODE,
        .doc = "Like +, but NULL on overflow.",
        .examples = SKEP_EXAMPLES({ "try_add(2147483647, 1) IS NULL", "true" }),
        .overloads = OPERANDS(SKEP_ADD, bind_attempt),
    },
    {
        .name = "try_subtract",
        .flags = SKEP_TRY_MODE,
        .doc = "Like -, but NULL on overflow.",
        .examples = SKEP_EXAMPLES({ "try_subtract(9, 4)", "5" }),
        .overloads = OPERANDS(SKEP_SUBTRACT, bind_attempt),
    },
    {
        .name = "try_multiply",
        .flags = SKEP_TRY_MODE,
        .doc = "Like *, but NULL on overflow.",
        .examples = SKEP_EXAMPLES({ "try_multiply(65536, 65536) IS NULL", "true" }),
        .overloads = OPERANDS(SKEP_MULTIPLY, bind_attempt),
    },
    {
        .name = "try_divide",
        .flags = SKEP_TRY_MODE,
        .doc = "Like /, but NULL on overflow or for a divisor of 0.",
        .examples = SKEP_EXAMPLES({ "try_divide(1, 0) IS NULL", "true" }),
        .overloads = OPERANDS(SKEP_DIVIDE, bind_attempt),
    },
    {
        .name = "try_mod",
        .flags = SKEP_TRY_MODE,
        .doc = "Like %, but NULL for a divisor of 0.",
        .examples = SKEP_EXAMPLES({ "try_mod(9, 4)", "1" }),
        .overloads = OPERANDS(SKEP_REMAINDER, bind_attempt),
    },
    {
        .name = "negative",
        .doc = "x with the other sign, as -x gives it.",
        .examples = SKEP_EXAMPLES({ "negative(2.5)", "-2.5" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(x NUMERIC|YEAR_MONTH|DAY_TIME|INTERVAL) -> x",
                                      .bind = bind_negation }),
    },
    {
        .name = "positive",
        .doc = "x as a number or an interval, as +x gives it.",
        .examples = SKEP_EXAMPLES({ "positive(-3)", "-3" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(x NUMERIC|YEAR_MONTH|DAY_TIME|INTERVAL) -> x",
                                      .expand = expand_positive }),
    },
    { 0 },
};
