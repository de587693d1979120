/* split_distinct.c - computes DISTINCT aggregates in two levels.
 *
 * The lower GROUP also groups by their arguments, so that the upper one sees each value once. This
 * needs all of them to have the same arguments; expand_distinct.c has the other cases. */
#include "optimizer/partial_aggregates.h"
#include "optimizer/properties.h"
#include "optimizer/rules.h"

/* None if the GROUP cannot be split. */
static SkepExprList shared_arguments(SkepArena *arena, SkepExprList aggregates)
{
    SkepExprList shared = { 0 };
    for (size_t i = 0; i < aggregates.n; i++) {
        const SkepExpr *aggregate = skep_expr_without_alias(aggregates.items[i]);
        if (skep_can_split(aggregate))
            continue;
        if (!skep_needs_distinct_values(aggregate) || !skep_is_deterministic(aggregate))
            return (SkepExprList){ 0 };
        SkepExprList arguments = skep_distinct_arguments(arena, aggregate);
        if (arguments.n == 0 || (shared.n > 0 && !skep_same_arguments(shared, arguments)))
            return (SkepExprList){ 0 };
        shared = arguments;
    }
    return shared;
}

/* The lower GROUP's column for each argument, which becomes a key unless it is one. */
static SkepExprList add_keys(SkepOptimizer *optimizer, SkepExprList *keys, SkepExprList arguments)
{
    SkepExprList named = { 0 };
    for (size_t i = 0; i < arguments.n; i++) {
        size_t place = skep_find_or_add_named(optimizer, keys, arguments.items[i], "value");
        skep_exprs_add(optimizer->arena, &named, keys->items[place]);
    }
    return skep_attributes_of(optimizer->arena, named);
}

static const SkepPlan *split_distinct(SkepRuleCall *call, const SkepPlan *group, GError **error)
{
    SkepOptimizer *optimizer = call->owner;
    SkepArena *arena = call->arena;
    SkepExprList aggregates = skep_group_aggregates(group);
    SkepExprList arguments = shared_arguments(arena, aggregates);
    if (arguments.n == 0)
        return group;

    SkepExprList upper_keys = skep_exprs_slice(group->output, 0, group->n_keys);
    SkepExprList lower_keys = skep_exprs_copy(arena, skep_group_keys(group));
    SkepExprList values = add_keys(optimizer, &lower_keys, arguments);
    SkepExprList results = skep_exprs_copy(arena, upper_keys);
    SkepExprList parts = { 0 };
    for (size_t i = 0; i < aggregates.n; i++) {
        const SkepExpr *aggregate = skep_expr_without_alias(aggregates.items[i]);
        const SkepExpr *result =
            skep_can_split(aggregate)
                ? skep_split_aggregate(optimizer, aggregate, &parts)
                : skep_over_distinct_values(arena, aggregate, arguments, values);
        skep_exprs_add(arena, &results, skep_alias_as(arena, result, aggregates.items[i]));
    }
    const SkepPlan *lower = skep_group_new(arena, lower_keys, parts, skep_plan_child(group, 0));
    return skep_rule_result(optimizer, skep_aggregate_new(optimizer, upper_keys, results, lower),
                            error);
}

const SkepRule skep_split_distinct_aggregates = {
    .name = "SplitDistinctAggregates",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_GROUP),
    .walk = SKEP_BOTTOM_UP,
    .optional = true,
    .apply = split_distinct,
};
