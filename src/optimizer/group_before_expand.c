/* group_before_expand.c - computes ROLLUP, CUBE and GROUPING SETS from the finest grouping.
 *
 * GROUP(EXPAND(rows)) => GROUP(EXPAND(GROUP(rows))), so that groups are copied, and not rows. */
#include "optimizer/partial_aggregates.h"
#include "optimizer/properties.h"
#include "optimizer/rules.h"

static bool can_group_first(const SkepPlan *group, const SkepIdMap *unexpanded)
{
    SkepExprList aggregates = skep_group_aggregates(group);
    for (size_t i = 0; i < aggregates.n; i++) {
        const SkepExpr *aggregate = skep_expr_without_alias(aggregates.items[i]);
        if (!skep_can_split(aggregate) || !skep_expr_reads_only(aggregate, unexpanded))
            return false;
    }
    const SkepFacts plain = SKEP_HAS(SKEP_EXPR_ATTRIBUTE) | SKEP_HAS(SKEP_EXPR_LITERAL);
    return skep_exprs_facts(skep_group_keys(group)) == SKEP_HAS(SKEP_EXPR_ATTRIBUTE) &&
           (skep_exprs_facts(skep_plan_child(group, 0)->exprs) & ~plain) == 0;
}

/* For each copy of a row, what the keys are in it. */
static SkepExprList key_values(SkepArena *arena, SkepExprList keys, const SkepPlan *expand)
{
    SkepExprList values = { 0 };
    for (size_t first = 0; first < expand->exprs.n; first += expand->columns.n) {
        SkepExprList row = skep_exprs_slice(expand->exprs, first, expand->columns.n);
        skep_exprs_add_all(
            arena, &values,
            skep_substitute_all(arena, keys, skep_map_by_position(arena, expand->columns, row)));
    }
    return values;
}

static const SkepPlan *group_before_expand(SkepRuleCall *call, const SkepPlan *group,
                                           GError **error)
{
    SkepOptimizer *optimizer = call->owner;
    SkepArena *arena = call->arena;
    const SkepPlan *expand = skep_plan_child(group, 0);
    if (expand->kind != SKEP_PLAN_EXPAND)
        return group;
    const SkepIdMap *unexpanded = skep_unexpanded_columns(arena, expand);
    if (!can_group_first(group, unexpanded))
        return group;
    SkepExprList keys = skep_group_keys(group);
    SkepExprList values = key_values(arena, keys, expand);
    SkepIdMap *finest = skep_id_map_new(arena);
    for (size_t i = 0; i < values.n; i++)
        skep_expr_collect_attributes(values.items[i], finest);
    if (skep_id_map_values(finest).n == 0)
        return group;

    SkepExprList aggregates = skep_group_aggregates(group);
    SkepExprList parts = { 0 };
    SkepExprList results = skep_exprs_copy(arena, keys);
    for (size_t i = 0; i < aggregates.n; i++) {
        const SkepExpr *aggregate =
            skep_expr_substitute(arena, skep_expr_without_alias(aggregates.items[i]), unexpanded);
        skep_exprs_add(arena, &results,
                       skep_alias_as(arena, skep_split_aggregate(optimizer, aggregate, &parts),
                                     aggregates.items[i]));
    }

    SkepExprList part_columns = skep_attributes_of(arena, parts);
    SkepExprList copies = skep_build_columns_like(optimizer, part_columns);
    SkepPlan draft = { .kind = SKEP_PLAN_EXPAND,
                       .columns = skep_exprs_concat(arena, keys, copies) };
    for (size_t first = 0; first < values.n; first += keys.n) {
        skep_exprs_add_all(arena, &draft.exprs, skep_exprs_slice(values, first, keys.n));
        skep_exprs_add_all(arena, &draft.exprs, part_columns);
    }
    draft.children = skep_plans_of(
        arena, skep_group_new(arena, skep_id_map_values(finest), parts, skep_plan_child(expand, 0)),
        NULL);
    results = skep_substitute_all(arena, results, skep_map_by_position(arena, parts, copies));
    return skep_rule_result(
        optimizer, skep_aggregate_new(optimizer, keys, results, skep_plan_new(arena, &draft)),
        error);
}

const SkepRule skep_group_before_expand = {
    .name = "GroupBeforeExpand",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_GROUP),
    .needs = SKEP_HAS_PLAN(SKEP_PLAN_EXPAND),
    .walk = SKEP_BOTTOM_UP,
    .optional = true,
    .apply = group_before_expand,
};
