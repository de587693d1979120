/* partial_aggregates.c - computes aggregates in two steps. */
#include "optimizer/partial_aggregates.h"

#include "eval/function.h"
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
