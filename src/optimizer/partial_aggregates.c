/* partial_aggregates.c - computes aggregates in two steps. */
#include "optimizer/partial_aggregates.h"

#include "eval/aggregator.h"
#include "optimizer/properties.h"

static bool is_extreme(const SkepExpr *aggregate)
{
    return skep_expr_is_call(aggregate, "min") || skep_expr_is_call(aggregate, "max");
}

bool skep_can_split(const SkepExpr *aggregate)
{
    if (!skep_is_deterministic(aggregate))
        return false;
    if (is_extreme(aggregate))
        return true;
    if (aggregate->call.distinct)
        return false;
    if (!skep_expr_is_call(aggregate, "sum"))
        return skep_expr_is_call(aggregate, "count");
    /* A part that overflows to NULL would be left out of the total. */
    if (aggregate->call.mode == SKEP_MODE_LEGACY)
        return aggregate->type->id != SKEP_TYPE_DECIMAL ||
               aggregate->type->precision < SKEP_MAX_PRECISION;
    return aggregate->call.mode == SKEP_MODE_ANSI;
}

const SkepExpr *skep_add_part(SkepOptimizer *optimizer, const SkepExpr *aggregate,
                              SkepExprList *parts)
{
    size_t place = skep_find_or_add_named(optimizer, parts, aggregate, "part");
    return skep_expr_to_attribute(optimizer->arena, parts->items[place]);
}

const SkepExpr *skep_combine_parts(SkepOptimizer *optimizer, const SkepExpr *aggregate,
                                   const SkepExpr *part)
{
    SkepArena *arena = optimizer->arena;
    const char *name = is_extreme(aggregate) ? aggregate->call.function->name : "sum";
    SkepExpr total = *skep_build_call_in_mode(optimizer, aggregate->call.mode, name,
                                              skep_exprs_of(arena, part, NULL));
    total.type = aggregate->type; /* a sum of sums needs no further digits */
    total.span = aggregate->span;
    const SkepExpr *combined = skep_expr_new(arena, &total);
    if (skep_expr_is_call(aggregate, "count"))
        return skep_build_coalesce(optimizer, combined, skep_build_bigint(optimizer, 0));
    return combined;
}

bool skep_needs_distinct_values(const SkepExpr *aggregate)
{
    const SkepAggregate *states = aggregate->call.implementation->aggregate;
    return aggregate->call.distinct && (states == NULL || !states->ignores_duplicates);
}

SkepExprList skep_distinct_arguments(SkepArena *arena, const SkepExpr *aggregate)
{
    SkepExprList arguments = { 0 };
    for (size_t i = 0; i < aggregate->children.n; i++) {
        const SkepExpr *input = skep_aggregate_input(arena, aggregate, i);
        if (input->kind != SKEP_EXPR_LITERAL)
            skep_exprs_add_new(arena, &arguments, input);
    }
    return arguments;
}

bool skep_same_arguments(SkepExprList a, SkepExprList b)
{
    for (size_t i = 0; i < a.n; i++) {
        if (skep_exprs_find(b, a.items[i]) < 0)
            return false;
    }
    return a.n == b.n;
}

const SkepExpr *skep_over_distinct_values(SkepArena *arena, const SkepExpr *aggregate,
                                          SkepExprList arguments, SkepExprList columns)
{
    SkepExpr draft = *aggregate;
    draft.call.distinct = false;
    draft.children = skep_exprs_copy(arena, aggregate->children);
    for (size_t i = 0; i < draft.children.n; i++) {
        const SkepExpr *child = draft.children.items[i];
        ptrdiff_t place = skep_exprs_find(arguments, skep_aggregate_input(arena, aggregate, i));
        if (place >= 0)
            draft.children.items[i] =
                child->kind == SKEP_EXPR_SORT_ORDER
                    ? skep_sort_order_new(arena, columns.items[place], child->order)
                    : columns.items[place];
    }
    return skep_expr_new(arena, &draft);
}
