/* lower_operators.c - replaces the nodes that the executor does not know by those that it does.
 *
 *   ALIAS       its child
 *   AGGREGATE   a PROJECT over a GROUP, which computes each aggregate once
 *   DISTINCT    a GROUP by all columns
 *   INTERSECT   a SEMI join in which NULLs match, and EXCEPT an ANTI join. With ALL, the nth copy
 *               of a row matches only its nth copy on the other side
 *   LIMIT       the same, with BIGINT literals */
#include "eval/evaluator.h"
#include "functions/bind.h"
#include "optimizer/rules.h"

typedef struct {
    SkepOptimizer *optimizer;
    GHashTable *columns; /* from each key and aggregate to the GROUP's column for it */
    SkepExprList keys, aggregates;
} Grouping;

static const SkepExpr *add_column(Grouping *grouping, SkepExprList *list, const SkepExpr *expr,
                                  const char *name)
{
    SkepArena *arena = grouping->optimizer->arena;
    const SkepExpr *named = skep_build_named(grouping->optimizer, expr, name);
    const SkepExpr *column = skep_expr_to_attribute(arena, named);
    skep_exprs_add(arena, list, named);
    g_hash_table_insert(grouping->columns, (void *) expr, (void *) column);
    return column;
}

static const SkepExpr *read_from_group(void *state, const SkepExpr *expr)
{
    Grouping *grouping = state;
    if (expr->kind == SKEP_EXPR_LITERAL)
        return expr;
    const SkepExpr *column = g_hash_table_lookup(grouping->columns, expr);
    if (column != NULL)
        return column;
    if (expr->kind != SKEP_EXPR_AGGREGATE)
        return expr;
    return add_column(grouping, &grouping->aggregates, expr, expr->call.function->name);
}

const SkepPlan *skep_aggregate_new(SkepOptimizer *optimizer, SkepExprList keys,
                                   SkepExprList results, const SkepPlan *child)
{
    SkepArena *arena = optimizer->arena;
    Grouping grouping = { .optimizer = optimizer, .columns = skep_expr_table_new(arena) };
    for (size_t i = 0; i < keys.n; i++) {
        const SkepExpr *key = skep_expr_without_alias(keys.items[i]);
        if (!g_hash_table_contains(grouping.columns, key))
            add_column(&grouping, &grouping.keys, key, "key");
    }
    results =
        skep_map_exprs(optimizer, results, SKEP_TOP_DOWN_UNTIL, 0, read_from_group, &grouping);
    if (grouping.keys.n == 0 && grouping.aggregates.n == 0)
        return skep_project_new(arena, results, skep_one_row_new(arena));
    return skep_project_new(arena, results,
                            skep_group_new(arena, grouping.keys, grouping.aggregates, child));
}

static const SkepPlan *distinct_rows(SkepOptimizer *optimizer, const SkepPlan *plan)
{
    SkepExprList keys = plan->output;
    if (keys.n == 0)
        return skep_limit_new(optimizer, 1, plan);
    return skep_aggregate_new(optimizer, keys, plan->output, plan);
}

static const SkepPlan *lower_set_operation(SkepOptimizer *optimizer, const SkepPlan *plan)
{
    SkepArena *arena = optimizer->arena;
    const SkepPlan *left = skep_plan_child(plan, 0);
    const SkepPlan *right = skep_plan_child(plan, 1);
    if (plan->set.all) {
        left = skep_number_rows(optimizer, left->output, (SkepExprList){ 0 }, left);
        right = skep_number_rows(optimizer, right->output, (SkepExprList){ 0 }, right);
    }
    SkepExprList conjuncts = { 0 };
    for (size_t i = 0; i < left->output.n; i++)
        skep_exprs_add(
            arena, &conjuncts,
            skep_build_call(optimizer, "<=>", left->output.items[i], right->output.items[i]));
    SkepJoinType type = plan->kind == SKEP_PLAN_INTERSECT ? SKEP_JOIN_SEMI : SKEP_JOIN_ANTI;
    const SkepPlan *join = skep_join_new(arena, type, left, right, conjuncts);
    return plan->set.all ? skep_project_new(arena, plan->output, join)
                         : distinct_rows(optimizer, join);
}

static const SkepPlan *lower_limit(SkepOptimizer *optimizer, const SkepPlan *limit, GError **error)
{
    SkepContext *context = optimizer->context;
    SkepExprList bounds = { 0 };
    for (size_t i = 0; i < limit->exprs.n; i++) {
        const SkepExpr *bound =
            skep_cast_new(context, limit->exprs.items[i], skep_type(SKEP_TYPE_BIGINT), error);
        if (bound != NULL && bound->kind != SKEP_EXPR_LITERAL)
            bound = skep_evaluate_constant(context, bound, error);
        if (bound == NULL)
            return NULL;
        skep_exprs_add(optimizer->arena, &bounds, bound);
    }
    return skep_plan_with_exprs(optimizer->arena, limit, bounds);
}

static const SkepPlan *lower_operator(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    SkepOptimizer *optimizer = call->owner;
    const SkepPlan *child = skep_plan_child(plan, 0);
    switch (plan->kind) {
    case SKEP_PLAN_ALIAS:
        return child;
    case SKEP_PLAN_LIMIT:
        return lower_limit(optimizer, plan, error);
    case SKEP_PLAN_AGGREGATE:
        plan = skep_aggregate_new(optimizer, skep_group_keys(plan), skep_group_aggregates(plan),
                                  child);
        break;
    case SKEP_PLAN_DISTINCT:
        plan = distinct_rows(optimizer, child);
        break;
    default:
        plan = lower_set_operation(optimizer, plan);
        break;
    }
    return skep_rule_result(optimizer, plan, error);
}

const SkepRule skep_lower_operators = {
    .name = "LowerOperators",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_ALIAS) | SKEP_HAS_PLAN(SKEP_PLAN_AGGREGATE) |
          SKEP_HAS_PLAN(SKEP_PLAN_DISTINCT) | SKEP_HAS_PLAN(SKEP_PLAN_INTERSECT) |
          SKEP_HAS_PLAN(SKEP_PLAN_EXCEPT) | SKEP_HAS_PLAN(SKEP_PLAN_LIMIT),
    .walk = SKEP_BOTTOM_UP,
    .apply = lower_operator,
};
