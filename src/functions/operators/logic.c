/* logic.c - NOT and the tests for NULL, and AND, OR and IN when they are called by name. */
#include "functions/arguments.h"
#include "vector/selection.h"

static SKEP_SIMD void invert(const uint8_t *in, uint8_t *out, size_t n_rows)
{
    for (size_t row = 0; row < n_rows; row++)
        out[row] = in[row] == 0;
}

static bool negate(SkepCall *call, SkepVector *out, GError **error)
{
    invert(call->args[0].data, out->data, call->n_rows);
    return true;
}

static bool is_not_null(SkepCall *call, SkepVector *out, GError **error)
{
    const uint64_t *valid = skep_vector_valid_rows(call->arena, &call->args[0], call->n_rows);
    if (valid == NULL)
        memset(out->data, 1, call->n_rows);
    else
        skep_bits_to_mask(valid, call->n_rows, out->data);
    return true;
}

static bool is_null(SkepCall *call, SkepVector *out, GError **error)
{
    is_not_null(call, out, error);
    invert(out->data, out->data, call->n_rows);
    return true;
}

static const SkepExpr *expand_to_node(SkepContext *context, const SkepExpr *call, GError **error)
{
    SkepExprKind kind = *(const int *) call->call.implementation->prepared;
    return skep_expr_of(context->arena, kind, call->children);
}

const SkepFunction skep_logic_functions[] = {
    {
        .name = "not",
        .aliases = SKEP_ALIASES("!"),
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "The other truth value; NULL for NULL.",
        .examples = SKEP_EXAMPLES({ "NOT 1 > 2", "true" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(x BOOLEAN) -> BOOLEAN", .kernel = negate }),
    },
    {
        .name = "isnull",
        .flags = SKEP_TAKES_NULLS | SKEP_NEVER_NULL | SKEP_TAKES_NARROW,
        .doc = "Whether x is NULL, as x IS NULL asks.",
        .examples = SKEP_EXAMPLES({ "isnull('')", "false" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(x ANY) -> BOOLEAN", .kernel = is_null }),
    },
    {
        .name = "isnotnull",
        .flags = SKEP_TAKES_NULLS | SKEP_NEVER_NULL | SKEP_TAKES_NARROW,
        .doc = "Whether x has a value, as x IS NOT NULL asks.",
        .examples = SKEP_EXAMPLES({ "isnotnull(NULL)", "false" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(x ANY) -> BOOLEAN", .kernel = is_not_null }),
    },
    {
        .name = "and",
        .doc = "False if either is false, else NULL if either is NULL, else true.",
        .examples = SKEP_EXAMPLES({ "NULL AND false", "false" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(left BOOLEAN, right BOOLEAN) -> BOOLEAN",
                                      .expand = expand_to_node,
                                      .prepared = SKEP_CHOICE(SKEP_EXPR_AND) }),
    },
    {
        .name = "or",
        .doc = "True if either is true, else NULL if either is NULL, else false.",
        .examples = SKEP_EXAMPLES({ "NULL OR true", "true" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(left BOOLEAN, right BOOLEAN) -> BOOLEAN",
                                      .expand = expand_to_node,
                                      .prepared = SKEP_CHOICE(SKEP_EXPR_OR) }),
    },
    {
        .name = "in",
        .doc = "Whether x equals one of the items; NULL if it equals none and one is NULL.",
        .examples = SKEP_EXAMPLES({ "3 IN (1, 3, 5)", "true" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(x SAME, item SAME, more SAME...) -> BOOLEAN",
                                      .expand = expand_to_node,
                                      .prepared = SKEP_CHOICE(SKEP_EXPR_IN) }),
    },
    { 0 },
};
