/* logic.c - aggregates of truth values and of bits. */
#include "eval/aggregate.h"
#include "functions/bind.h"
#include "vector/selection.h"

static const SkepExpr *expand_extreme(SkepContext *context, const SkepExpr *call, GError **error)
{
    return skep_aggregate_like(context, call, skep_expr_is_call(call, "bool_and") ? "min" : "max",
                               skep_exprs_slice(call->children, 0, 1), error);
}

static const SkepExpr *expand_count_if(SkepContext *context, const SkepExpr *call, GError **error)
{
    SkepArena *arena = context->arena;
    SkepExprList branch =
        skep_exprs_of(arena, skep_expr_child(call, 0), skep_literal_boolean(arena, true), NULL);
    const SkepExpr *if_true = skep_expr_of(arena, SKEP_EXPR_CASE, branch);
    return skep_aggregate_like(context, call, "count", skep_exprs_of(arena, if_true, NULL), error);
}

typedef struct {
    int64_t bits;
    bool seen;
} Bits;

static inline void combine(char operation, Bits *state, int64_t bits)
{
    if (state->seen && operation == '&')
        bits &= state->bits;
    else if (operation == '|')
        bits |= state->bits;
    else if (operation == '^')
        bits ^= state->bits;
    *state = (Bits){ bits, true };
}

static bool update_bits(SkepCall *call, SkepStates states, GError **error)
{
    char operation = *(const char *) call->prepared;
    const int64_t *words = skep_vector_words(call->arena, &call->args[0], call->n_rows);
    for (size_t row = 0; row < call->n_rows; row++)
        combine(operation, skep_state(states, row), words[row]);
    return true;
}

static bool merge_bits(SkepCall *call, SkepStates into, SkepStates from, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        const Bits *other = skep_state(from, row);
        if (other->seen)
            combine(*(const char *) call->prepared, skep_state(into, row), other->bits);
    }
    return true;
}

static bool finish_bits(SkepCall *call, SkepStates states, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        const Bits *state = skep_state(states, row);
        skep_vector_set_integer(out, row, state->bits);
        if (!state->seen)
            skep_call_set_null(call, out, row);
    }
    return true;
}

static const SkepAggregate bits = {
    .state_size = sizeof(Bits),
    .update = update_bits,
    .merge = merge_bits,
    .finish = finish_bits,
};

#define OF_BITS(operation)                                                                         \
    SKEP_OVERLOADS({ .signature = "(x INTEGRAL) -> x", .aggregate = &bits, .prepared = operation })

const SkepFunction skep_logic_aggregate_functions[] = {
    {
        .name = "bool_and",
        .aliases = SKEP_ALIASES("every"),
        .flags = SKEP_AGGREGATE,
        .doc = "Whether all the values that are not NULL are true; NULL if there are none.",
        .examples =
            SKEP_EXAMPLES({ "SELECT bool_and(n > 4) FROM VALUES (4), (7) AS t(n)", "false" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(x BOOLEAN) -> BOOLEAN", .expand = expand_extreme }),
    },
    {
        .name = "bool_or",
        .aliases = SKEP_ALIASES("any", "some"),
        .flags = SKEP_AGGREGATE,
        .doc = "Whether any value is true; NULL if all are NULL.",
        .examples = SKEP_EXAMPLES({ "SELECT bool_or(n > 4) FROM VALUES (4), (7) AS t(n)", "true" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(x BOOLEAN) -> BOOLEAN", .expand = expand_extreme }),
    },
    {
        .name = "count_if",
        .flags = SKEP_AGGREGATE | SKEP_NEVER_NULL,
        .doc = "The number of rows in which the condition is true.",
        .examples =
            SKEP_EXAMPLES({ "SELECT count_if(n > 4) FROM VALUES (4), (7), (NULL) AS t(n)", "1" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(condition BOOLEAN) -> BIGINT", .expand = expand_count_if }),
    },
    {
        .name = "bit_and",
        .flags = SKEP_AGGREGATE,
        .doc = "The bits that are set in every value.",
        .examples = SKEP_EXAMPLES({ "SELECT bit_and(n) FROM VALUES (6), (12) AS t(n)", "4" }),
        .overloads = OF_BITS("&"),
    },
    {
        .name = "bit_or",
        .flags = SKEP_AGGREGATE,
        .doc = "The bits that are set in any value.",
        .examples = SKEP_EXAMPLES({ "SELECT bit_or(n) FROM VALUES (6), (12) AS t(n)", "14" }),
        .overloads = OF_BITS("|"),
    },
    {
        .name = "bit_xor",
        .flags = SKEP_AGGREGATE,
        .doc = "The bits that are set in an odd number of values.",
        .examples = SKEP_EXAMPLES({ "SELECT bit_xor(n) FROM VALUES (6), (12) AS t(n)", "10" }),
        .overloads = OF_BITS("^"),
    },
    { 0 },
};
