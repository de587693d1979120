/* comparison.c - the comparison operators, and BETWEEN. */
#include "functions/operators/comparison.h"

#include "functions/operators/operands.h"
#include "types/decimal.h"

static SkepComparison mirrored(SkepComparison comparison)
{
    static const SkepComparison mirrors[] = {
        [SKEP_EQUAL] = SKEP_EQUAL,
        [SKEP_LESS] = SKEP_GREATER,
        [SKEP_LESS_OR_EQUAL] = SKEP_GREATER_OR_EQUAL,
        [SKEP_GREATER] = SKEP_LESS,
        [SKEP_GREATER_OR_EQUAL] = SKEP_LESS_OR_EQUAL,
        [SKEP_EQUAL_OR_BOTH_NULL] = SKEP_EQUAL_OR_BOTH_NULL,
    };
    return mirrors[comparison];
}

static const SkepExpr *expand_text_with_decimal(SkepContext *context, const SkepExpr *call,
                                                GError **error)
{
    SkepComparison comparison = *(const int *) call->call.implementation->prepared;
    SkepExprList args = skep_exprs_copy(context->arena, call->children);
    size_t text = args.items[0]->type->id == SKEP_TYPE_STRING ? 0 : 1;
    args.items[text] =
        skep_text_as_bound(context, args.items[text], text == 0 ? comparison : mirrored(comparison),
                           args.items[1 - text]->type, error);
    if (args.items[text] == NULL)
        return NULL;
    return skep_call_instead(context, call, call->call.function->name, args, error);
}

static bool is_pair(const SkepBinding *binding, SkepTypeId one, SkepTypeId other)
{
    SkepTypeId left = binding->args.items[0]->type->id;
    SkepTypeId right = binding->args.items[1]->type->id;
    return (left == one && right == other) || (left == other && right == one);
}

static const SkepType *common_type(const SkepBinding *binding, SkepComparison comparison)
{
    const SkepType *left = skep_operand_type(binding, 0);
    const SkepType *right = skep_operand_type(binding, 1);
    bool ansi = binding->context->ansi;
    /* With ANSI off, true equals 1 and false equals 0. */
    if (!ansi && comparison == mirrored(comparison)) {
        if (left->id == SKEP_TYPE_BOOLEAN && skep_type_is_numeric(right))
            left = skep_type(SKEP_TYPE_TINYINT);
        if (right->id == SKEP_TYPE_BOOLEAN && skep_type_is_numeric(left))
            right = skep_type(SKEP_TYPE_TINYINT);
    }
    return skep_comparison_type(binding->arena, left, right, ansi);
}

/* n > 2.5 is n > 2, so an integer need not become a DECIMAL. */
static void round_decimal_literal(SkepBinding *binding, SkepComparison comparison, size_t index)
{
    const SkepExpr *literal = binding->args.items[index];
    if (comparison == mirrored(comparison) || literal->kind != SKEP_EXPR_LITERAL ||
        literal->type->id != SKEP_TYPE_DECIMAL || skep_expr_is_null_literal(literal) ||
        !skep_type_is_integral(binding->args.items[1 - index]->type))
        return;
    SkepInt128 value = skep_vector_int128(literal->value, 0);
    SkepInt128 unit = skep_powers_of_ten[literal->type->scale];
    bool upwards = (comparison == SKEP_LESS || comparison == SKEP_GREATER_OR_EQUAL) == (index == 1);
    SkepInt128 whole = value / unit + (upwards ? value % unit > 0 : -(value % unit < 0));
    if (whole == (int64_t) whole)
        binding->args.items[index] = skep_literal_integer(
            binding->arena, skep_type(whole == (int32_t) whole ? SKEP_TYPE_INT : SKEP_TYPE_BIGINT),
            whole);
}

static bool bind_comparison(SkepBinding *binding, GError **error)
{
    binding->name = binding->function->name;
    if (is_pair(binding, SKEP_TYPE_STRING, SKEP_TYPE_DECIMAL)) {
        binding->implementation.expand = expand_text_with_decimal;
        return true;
    }
    SkepComparison comparison = *(const int *) binding->implementation.prepared;
    round_decimal_literal(binding, comparison, 1);
    round_decimal_literal(binding, comparison, 0);
    const SkepType *type = common_type(binding, comparison);
    if (type == NULL)
        return skep_fail_operands(binding, "values that have an order", error);
    if (!skep_type_is_orderable(type))
        return skep_binding_fail(
            binding, error, SKEP_ERROR_DATATYPE_MISMATCH__INVALID_ORDERING_TYPE,
            "values of type %s cannot be compared.", skep_type_sql(binding->arena, type));
    binding->implementation.kernel = skep_compare_kernel;
    binding->implementation.flags |= SKEP_RUNS_OVER_NULLS | SKEP_TAKES_NARROW;
    return skep_cast_operands(binding, type, error);
}

static const SkepExpr *expand_equal_null(SkepContext *context, const SkepExpr *call, GError **error)
{
    return skep_call_instead(context, call, "<=>", call->children, error);
}

static const SkepExpr *expand_unequal(SkepContext *context, const SkepExpr *call, GError **error)
{
    const SkepExpr *equal = skep_call_instead(context, call, "=", call->children, error);
    return equal == NULL ? NULL : skep_call_new(context, error, "not", equal, NULL);
}

static const SkepExpr *expand_between(SkepContext *context, const SkepExpr *call, GError **error)
{
    const SkepExpr *value = skep_expr_child(call, 0);
    const SkepExpr *low =
        skep_call_new(context, error, ">=", value, skep_expr_child(call, 1), NULL);
    const SkepExpr *high =
        low == NULL ? NULL
                    : skep_call_new(context, error, "<=", value, skep_expr_child(call, 2), NULL);
    return high == NULL
               ? NULL
               : skep_and_new(context->arena, skep_exprs_of(context->arena, low, high, NULL));
}

#define OPERANDS(comparison)                                                                       \
    SKEP_OVERLOADS({ .signature = "(left ANY, right ANY) -> BOOLEAN",                              \
                     .bind = bind_comparison,                                                      \
                     .prepared = SKEP_CHOICE(comparison) })

const SkepFunction skep_comparison_functions[] = {
    {
        .name = "=",
        .aliases = SKEP_ALIASES("=="),
        .doc = "Whether two values are equal; NULL if either is. NaN equals NaN.",
        .examples = SKEP_EXAMPLES({ "2 = 2.0", "true" }, { "'0.10' = 0.1", "true" }),
        .overloads = OPERANDS(SKEP_EQUAL),
    },
    {
        .name = "<=>",
        .flags = SKEP_TAKES_NULLS | SKEP_NEVER_NULL,
        .doc = "Like =, but true for two NULLs and false for one.",
        .examples = SKEP_EXAMPLES({ "NULL <=> NULL", "true" }, { "1 <=> NULL", "false" }),
        .overloads = OPERANDS(SKEP_EQUAL_OR_BOTH_NULL),
    },
    {
        .name = "<",
        .doc = "Whether the left value sorts before the right one. NaN is the greatest number.",
        .examples = SKEP_EXAMPLES({ "'Z' < 'a'", "true" }),
        .overloads = OPERANDS(SKEP_LESS),
    },
    {
        .name = "<=",
        .doc = "Whether the left value sorts before the right one or equals it.",
        .examples = SKEP_EXAMPLES({ "3 <= 3", "true" }),
        .overloads = OPERANDS(SKEP_LESS_OR_EQUAL),
    },
    {
        .name = ">",
        .doc = "Whether the left value sorts after the right one.",
        .examples = SKEP_EXAMPLES({ "1.5 > 2", "false" }),
        .overloads = OPERANDS(SKEP_GREATER),
    },
    {
        .name = ">=",
        .doc = "Whether the left value sorts after the right one or equals it.",
        .examples = SKEP_EXAMPLES({ "true >= false", "true" }),
        .overloads = OPERANDS(SKEP_GREATER_OR_EQUAL),
    },
    {
        .name = "!=",
        .aliases = SKEP_ALIASES("<>"),
        .doc = "Whether two values differ; NULL if either is.",
        .examples = SKEP_EXAMPLES({ "4 != 5", "true" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(left ANY, right ANY) -> BOOLEAN", .expand = expand_unequal }),
    },
    {
        .name = "equal_null",
        .flags = SKEP_NEVER_NULL,
        .doc = "The same as left <=> right.",
        .examples = SKEP_EXAMPLES({ "equal_null(NULL, 'x')", "false" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(left ANY, right ANY) -> BOOLEAN", .expand = expand_equal_null }),
    },
    {
        .name = "between",
        .doc = "The same as input >= lower AND input <= upper.",
        .examples = SKEP_EXAMPLES({ "5 BETWEEN 1 AND 5", "true" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(input ANY, lower ANY, upper ANY) -> BOOLEAN",
                                      .expand = expand_between }),
    },
    { 0 },
};
