/* simplify_operators.c - removes nodes that have no effect, or no input, and moves LIMITs down. */
#include "optimizer/properties.h"
#include "optimizer/rules.h"

static const SkepPlan *simplify_join(SkepArena *arena, const SkepPlan *join)
{
    const SkepPlan *left = skep_plan_child(join, 0);
    const SkepPlan *right = skep_plan_child(join, 1);
    SkepJoinType type = join->join.type;
    bool needs_right = type == SKEP_JOIN_INNER || type == SKEP_JOIN_SEMI || type == SKEP_JOIN_RIGHT;
    if ((skep_is_empty(left) && skep_join_follows_left(join)) ||
        (skep_is_empty(right) && needs_right))
        return skep_no_rows_new(arena, join->output);
    if (skep_is_empty(right) && type == SKEP_JOIN_ANTI)
        return left;
    if (skep_is_empty(right) && type != SKEP_JOIN_MARK)
        return skep_pad_with_nulls(arena, left, right->output);
    if (type == SKEP_JOIN_INNER && join->exprs.n == 0 && left->kind == SKEP_PLAN_VALUES &&
        left->output.n == 0 && skep_has_one_row(left))
        return right;
    if (type != SKEP_JOIN_SINGLE ||
        !skep_is_unique_on(arena, right, skep_equated_columns(arena, join->exprs, right)))
        return join;
    SkepPlan draft = *join;
    draft.join.type = SKEP_JOIN_LEFT;
    return skep_plan_new(arena, &draft);
}

static const SkepPlan *simplify_union(SkepArena *arena, const SkepPlan *plan)
{
    SkepPlanList children = { 0 };
    for (size_t i = 0; i < plan->children.n; i++) {
        const SkepPlan *child = skep_plan_child(plan, i);
        if (child->kind == SKEP_PLAN_UNION) {
            for (size_t j = 0; j < child->children.n; j++)
                skep_plans_add(arena, &children, skep_plan_child(child, j));
        } else if (!skep_is_empty(child)) {
            skep_plans_add(arena, &children, child);
        }
    }
    if (children.n == 0)
        return skep_no_rows_new(arena, plan->output);
    if (children.n > 1)
        return skep_plan_with_children(arena, plan, children);
    const SkepPlan *only = children.items[0];
    const SkepIdMap *sources = skep_map_by_position(arena, plan->columns, only->output);
    return skep_project_new(arena, skep_substitute_named(arena, plan->columns, sources), only);
}

/* Below a PROJECT it may meet a SORT, and the two run as a Top-N. */
static const SkepPlan *simplify_limit(SkepOptimizer *optimizer, const SkepPlan *limit)
{
    SkepArena *arena = optimizer->arena;
    const SkepPlan *child = skep_plan_child(limit, 0);
    int64_t count = skep_limit_count(limit);
    if (count == 0)
        return skep_no_rows_new(arena, limit->output);
    if (skep_limit_offset(limit) == 0 && (count < 0 || skep_has_at_most_one_row(child)))
        return child;
    if (child->kind != SKEP_PLAN_PROJECT || !skep_all_deterministic(child->exprs) ||
        !skep_may_descend(optimizer))
        return limit;
    limit = skep_plan_with_child(arena, limit, 0, skep_plan_child(child, 0));
    return skep_plan_with_child(arena, child, 0, simplify_limit(optimizer, limit));
}

/* The same rows, for a parent that does not mind their order. */
static const SkepPlan *without_order(void *state, const SkepPlan *plan)
{
    if (plan->kind == SKEP_PLAN_SORT || plan->kind == SKEP_PLAN_REPARTITION)
        return skep_plan_child(plan, 0);
    bool passes_order = plan->kind == SKEP_PLAN_PROJECT || plan->kind == SKEP_PLAN_FILTER;
    if (!passes_order || !skep_all_deterministic(plan->exprs) ||
        !skep_plan_has(plan, SKEP_HAS_PLAN(SKEP_PLAN_SORT) | SKEP_HAS_PLAN(SKEP_PLAN_REPARTITION)))
        return plan;
    return skep_map_children(state, plan, without_order, state);
}

static const SkepPlan *simplify_group(SkepOptimizer *optimizer, const SkepPlan *group)
{
    SkepArena *arena = optimizer->arena;
    const SkepPlan *child = skep_plan_child(group, 0);
    SkepExprList aggregates = skep_group_aggregates(group);
    for (size_t i = 0; i < aggregates.n; i++) {
        if (skep_order_matters(skep_expr_without_alias(aggregates.items[i])))
            return group;
    }
    if (aggregates.n == 0 && group->n_keys > 0 &&
        skep_is_unique_on(arena, child, skep_id_map_of(arena, group->exprs)))
        return skep_project_new(arena, group->exprs, child);
    return skep_map_children(optimizer, group, without_order, optimizer);
}

static const SkepPlan *simplify_operator(SkepOptimizer *optimizer, const SkepPlan *plan)
{
    SkepArena *arena = optimizer->arena;
    switch (plan->kind) {
    case SKEP_PLAN_JOIN:
        return simplify_join(arena, skep_map_children(optimizer, plan, without_order, optimizer));
    case SKEP_PLAN_UNION:
        return simplify_union(arena, plan);
    case SKEP_PLAN_WITH:
    case SKEP_PLAN_CTE:
    case SKEP_PLAN_RECURSION:
        return plan;
    default:
        break;
    }
    if (plan->children.n == 0)
        return plan;
    const SkepPlan *child = skep_plan_child(plan, 0);
    if (skep_is_empty(child) && !(plan->kind == SKEP_PLAN_GROUP && plan->n_keys == 0))
        return skep_no_rows_new(arena, plan->output);
    if (plan->kind == SKEP_PLAN_LIMIT)
        return simplify_limit(optimizer, plan);
    if (plan->kind == SKEP_PLAN_SORT && skep_has_at_most_one_row(child))
        return child;
    return plan->kind == SKEP_PLAN_GROUP ? simplify_group(optimizer, plan) : plan;
}

static const SkepPlan *simplify_operators(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    return skep_rule_result(call->owner, simplify_operator(call->owner, plan), error);
}

const SkepRule skep_simplify_operators = {
    .name = "SimplifyOperators",
    .walk = SKEP_BOTTOM_UP,
    .optional = true,
    .apply = simplify_operators,
};
