/* conditional.c - functions that choose among their arguments. Most stand for a CASE or a COALESCE,
 * so that an argument is evaluated only for the rows that reach it. */
#include "functions/arguments.h"
#include "vector/compare.h"

static const SkepExpr *expand_coalesce(SkepContext *context, const SkepExpr *call, GError **error)
{
    return skep_expr_of(context->arena, SKEP_EXPR_COALESCE, call->children);
}

static const SkepExpr *expand_case(SkepContext *context, const SkepExpr *call, GError **error)
{
    return skep_expr_of(context->arena, SKEP_EXPR_CASE, call->children);
}

/* NULL if the condition is, as after a failure. */
static const SkepExpr *choose(SkepContext *context, const SkepExpr *condition,
                              const SkepExpr *value, const SkepExpr *otherwise)
{
    if (condition == NULL)
        return NULL;
    return skep_expr_of(context->arena, SKEP_EXPR_CASE,
                        skep_exprs_of(context->arena, condition, value, otherwise, NULL));
}

static const SkepExpr *expand_nvl2(SkepContext *context, const SkepExpr *call, GError **error)
{
    return choose(context,
                  skep_call_new(context, error, "isnotnull", skep_expr_child(call, 0), NULL),
                  skep_expr_child(call, 1), skep_expr_child(call, 2));
}

static const SkepExpr *zero(SkepContext *context)
{
    return skep_literal_integer(context->arena, skep_type(SKEP_TYPE_INT), 0);
}

static const SkepExpr *expand_nullif(SkepContext *context, const SkepExpr *call, GError **error)
{
    const SkepExpr *value = skep_expr_child(call, 0);
    const SkepExpr *other = call->children.n > 1 ? skep_expr_child(call, 1) : zero(context);
    return choose(context, skep_call_new(context, error, "=", value, other, NULL),
                  skep_literal_null(context->arena, value->type), value);
}

static const SkepExpr *expand_zeroifnull(SkepContext *context, const SkepExpr *call, GError **error)
{
    return skep_call_new(context, error, "coalesce", skep_expr_child(call, 0), zero(context), NULL);
}

static const SkepExpr *expand_nanvl(SkepContext *context, const SkepExpr *call, GError **error)
{
    const SkepExpr *value = skep_expr_child(call, 0);
    return choose(context, skep_call_new(context, error, "isnan", value, NULL),
                  skep_expr_child(call, 1), value);
}

static bool bind_nanvl(SkepBinding *binding, GError **error)
{
    if (binding->args.items[1]->type->id == SKEP_TYPE_DOUBLE)
        binding->result_type = binding->args.items[1]->type;
    return skep_binding_cast(binding, 0, binding->result_type, error) &&
           skep_binding_cast(binding, 1, binding->result_type, error);
}

static bool is_nan(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepVector *in = &call->args[0];
    for (size_t row = 0; row < call->n_rows; row++)
        ((uint8_t *) out->data)[row] =
            !skep_vector_is_null(in, row) && __builtin_isnan(skep_vector_double(in, row));
    return true;
}

/* Casts the arguments from `first` on, every `step`, and the last one, to their common type. */
static bool widen(SkepBinding *binding, size_t first, size_t step, bool with_strings,
                  GError **error)
{
    size_t last = binding->args.n - 1;
    const SkepType *type = binding->args.items[last]->type;
    for (size_t i = first; i < last && type != NULL; i += step) {
        const SkepType *next = binding->args.items[i]->type;
        bool ansi = binding->context->ansi;
        type = with_strings ? skep_wider_type(binding->arena, type, next, ansi)
                            : skep_wider_type_without_strings(binding->arena, type, next, ansi);
    }
    if (type == NULL)
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__DATA_DIFF_TYPES,
                                 "its values have no type in common.");
    binding->result_type = type;
    for (size_t i = first; i < last; i += step) {
        if (!skep_binding_cast(binding, i, type, error))
            return false;
    }
    return skep_binding_cast(binding, last, type, error);
}

static bool bind_when(SkepBinding *binding, GError **error)
{
    for (size_t i = 0; i + 1 < binding->args.n; i += 2) {
        if (binding->args.items[i]->type->id != SKEP_TYPE_BOOLEAN)
            return skep_binding_fail_type(binding, i, "BOOLEAN", error);
    }
    return widen(binding, 1, 2, true, error);
}

/* Keeps the better of `best` and `next` in each row; all are flat. */
static SkepVector keep_extremes(SkepCall *call, const SkepVector *best, const SkepVector *next)
{
    size_t n_rows = call->n_rows;
    uint32_t *rows = skep_new_unset(call->arena, uint32_t, n_rows);
    for (size_t row = 0; row < n_rows; row++) {
        bool better = !skep_vector_is_null(next, row) &&
                      (skep_vector_is_null(best, row) ||
                       skep_values_compare(next, row, best, row) * skep_call_choice(call) > 0);
        rows[row] = (uint32_t) (better ? n_rows + row : row);
    }
    SkepVector both = skep_vector_concatenate(
        call->arena, best->type, (SkepVector[]){ *best, *next }, (size_t[]){ n_rows, n_rows }, 2);
    return skep_vector_gather(call->arena, &both, rows, n_rows);
}

static bool extreme(SkepCall *call, SkepVector *out, GError **error)
{
    *out = call->args[0];
    for (size_t i = 1; i < call->n_args; i++)
        *out = keep_extremes(call, out, &call->args[i]);
    return true;
}

static bool bind_extreme(SkepBinding *binding, GError **error)
{
    if (!widen(binding, 0, 1, false, error))
        return false;
    return skep_type_is_orderable(binding->result_type) ||
           skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__INVALID_ORDERING_TYPE,
                             "values of type %s cannot be compared.",
                             skep_type_sql(binding->arena, binding->result_type));
}

#define PICKS_EXTREME(direction)                                                                   \
    SKEP_OVERLOADS({ .signature = "(a ANY, b ANY, more ANY...) -> ANY",                            \
                     .kernel = extreme,                                                            \
                     .bind = bind_extreme,                                                         \
                     .prepared = SKEP_CHOICE(direction) })

const SkepFunction skep_conditional_functions[] = {
    {
        .name = "coalesce",
        .doc = "The first argument that is not NULL.",
        .examples = SKEP_EXAMPLES({ "coalesce(NULL, 4, 5)", "4" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(first SAME, more SAME...) -> first", .expand = expand_coalesce }),
    },
    {
        .name = "nvl",
        .aliases = SKEP_ALIASES("ifnull"),
        .doc = "x, or the fallback if x is NULL.",
        .examples = SKEP_EXAMPLES({ "nvl(NULL, 'none')", "none" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(x SAME, fallback SAME) -> x", .expand = expand_coalesce }),
    },
    {
        .name = "nvl2",
        .doc = "One value if x is not NULL, and another if it is.",
        .examples = SKEP_EXAMPLES({ "nvl2(0, 'set', 'unset')", "set" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(x ANY, present SAME, absent SAME) -> present",
                                      .expand = expand_nvl2 }),
    },
    {
        .name = "if",
        .doc = "One value if the condition is true, and another if it is false or NULL.",
        .examples = SKEP_EXAMPLES({ "if(2 > 3, 'yes', 'no')", "no" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(condition BOOLEAN!, value SAME, otherwise SAME) -> value",
              .expand = expand_case }),
    },
    {
        .name = "when",
        .aliases = SKEP_ALIASES("case"),
        .doc = "The value after the first true condition, or else the one after ELSE, or NULL.",
        .examples = SKEP_EXAMPLES({ "CASE WHEN 1 > 2 THEN 'a' WHEN 2 > 1 THEN 'b' END", "b" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(condition BOOLEAN!, value ANY, more ANY...) -> ANY",
                             .expand = expand_case,
                             .bind = bind_when }),
    },
    {
        .name = "nullif",
        .doc = "NULL if x equals the other value, and else x.",
        .examples = SKEP_EXAMPLES({ "nullif('n/a', 'n/a') IS NULL", "true" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(x ANY, other ANY) -> x", .expand = expand_nullif }),
    },
    {
        .name = "nullifzero",
        .doc = "NULL if x is 0, and else x.",
        .examples = SKEP_EXAMPLES({ "nullifzero(7)", "7" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(x ANY) -> x", .expand = expand_nullif }),
    },
    {
        .name = "zeroifnull",
        .doc = "0 if x is NULL, and else x.",
        .examples = SKEP_EXAMPLES({ "zeroifnull(NULL)", "0" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(x ANY) -> ANY", .expand = expand_zeroifnull }),
    },
    {
        .name = "isnan",
        .flags = SKEP_TAKES_NULLS | SKEP_NEVER_NULL,
        .doc = "Whether x is NaN; false for NULL.",
        .examples = SKEP_EXAMPLES({ "isnan(sqrt(-1))", "true" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(x DOUBLE|FLOAT) -> BOOLEAN", .kernel = is_nan }),
    },
    {
        .name = "nanvl",
        .doc = "x, or the fallback if x is NaN.",
        .examples = SKEP_EXAMPLES({ "nanvl(sqrt(-1), 0)", "0.0" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(x DOUBLE|FLOAT, fallback DOUBLE|FLOAT) -> x",
                                      .expand = expand_nanvl,
                                      .bind = bind_nanvl }),
    },
    {
        .name = "greatest",
        .flags = SKEP_TAKES_NULLS,
        .doc = "The greatest argument that is not NULL.",
        .examples = SKEP_EXAMPLES({ "greatest(3, NULL, 8, 5)", "8" }),
        .overloads = PICKS_EXTREME(1),
    },
    {
        .name = "least",
        .flags = SKEP_TAKES_NULLS,
        .doc = "The least argument that is not NULL.",
        .examples = SKEP_EXAMPLES({ "least('wax', 'comb')", "comb" }),
        .overloads = PICKS_EXTREME(-1),
    },
    { 0 },
};
