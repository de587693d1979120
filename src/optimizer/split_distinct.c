/* split_distinct.c - computes DISTINCT aggregates in two levels.
 *
 * The lower GROUP also groups by their arguments, so that the upper one sees each value once. This
 * needs all of them to have the same arguments; the executor deals with the other cases itself. */
#include "optimizer/partial_aggregates.h"
#include "optimizer/properties.h"
#include "optimizer/rules.h"

static bool needs_distinct_values(const SkepExpr *aggregate)
{
    return aggregate->call.distinct && !skep_can_split(aggregate);
}

static SkepExprList varying_arguments(SkepArena *arena, const SkepExpr *aggregate)
{
    SkepExprList arguments = { 0 };
    for (size_t i = 0; i < aggregate->children.n; i++) {
        if (skep_expr_child(aggregate, i)->kind != SKEP_EXPR_LITERAL)
            skep_exprs_add_new(arena, &arguments, skep_expr_child(aggregate, i));
    }
    return arguments;
}

static bool same_exprs(SkepExprList a, SkepExprList b)
{
    for (size_t i = 0; i < a.n; i++) {
        if (skep_exprs_find(b, a.items[i]) < 0)
            return false;
    }
    return a.n == b.n;
}

/* None if the GROUP cannot be split. */
static SkepExprList shared_arguments(SkepArena *arena, SkepExprList aggregates)
{
    SkepExprList shared = { 0 };
    for (size_t i = 0; i < aggregates.n; i++) {
        const SkepExpr *aggregate = skep_expr_without_alias(aggregates.items[i]);
        if (skep_can_split(aggregate))
            continue;
        if (!needs_distinct_values(aggregate) || aggregate->call.filtered ||
            skep_order_matters(aggregate) || !skep_is_deterministic(aggregate))
            return (SkepExprList){ 0 };
        SkepExprList arguments = varying_arguments(arena, aggregate);
        if (arguments.n == 0 || (shared.n > 0 && !same_exprs(shared, arguments)))
            return (SkepExprList){ 0 };
        shared = arguments;
    }
    return shared;
}

/* The lower GROUP's column for an argument, which becomes a key unless it is one. */
static const SkepExpr *key_for(SkepOptimizer *optimizer, SkepExprList *keys, const SkepExpr *value)
{
    size_t place = skep_find_or_add_named(optimizer, keys, value, "value");
    return skep_expr_to_attribute(optimizer->arena, keys->items[place]);
}

static const SkepExpr *over_distinct_values(SkepOptimizer *optimizer, const SkepExpr *aggregate,
                                            SkepExprList *keys)
{
    SkepExpr draft = *aggregate;
    draft.call.distinct = false;
    draft.children = skep_exprs_copy(optimizer->arena, aggregate->children);
    for (size_t i = 0; i < draft.children.n; i++) {
        if (draft.children.items[i]->kind != SKEP_EXPR_LITERAL)
            draft.children.items[i] = key_for(optimizer, keys, draft.children.items[i]);
    }
    return skep_expr_new(optimizer->arena, &draft);
}

static const SkepPlan *split_distinct(SkepRuleCall *call, const SkepPlan *group, GError **error)
{
    SkepOptimizer *optimizer = call->owner;
    SkepArena *arena = call->arena;
    SkepExprList aggregates = skep_group_aggregates(group);
    if (shared_arguments(arena, aggregates).n == 0)
        return group;

    SkepExprList upper_keys = skep_exprs_slice(group->output, 0, group->n_keys);
    SkepExprList lower_keys = skep_exprs_copy(arena, skep_group_keys(group));
    SkepExprList results = skep_exprs_copy(arena, upper_keys);
    SkepExprList parts = { 0 };
    for (size_t i = 0; i < aggregates.n; i++) {
        const SkepExpr *aggregate = skep_expr_without_alias(aggregates.items[i]);
        const SkepExpr *result = needs_distinct_values(aggregate)
                                     ? over_distinct_values(optimizer, aggregate, &lower_keys)
                                     : skep_split_aggregate(optimizer, aggregate, &parts);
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
