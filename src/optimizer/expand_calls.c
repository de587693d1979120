/* expand_calls.c - replaces each call that is defined by others with its definition.
 *
 * An aggregate may become an expression over several, as avg does over sum and count. Its GROUP or
 * WINDOW then computes those, each once, and a PROJECT above computes the expression. */
#include "eval/evaluator.h"
#include "optimizer/rules.h"

static const SkepExpr *expand(SkepOptimizer *optimizer, const SkepExpr *expr)
{
    const SkepExpr *expanded = NULL;
    if (optimizer->failure == NULL)
        expanded = skep_expand_calls(optimizer->context, expr, &optimizer->failure);
    return expanded != NULL ? expanded : expr;
}

static SkepExprList expand_all(SkepOptimizer *optimizer, SkepExprList exprs)
{
    SkepExprList expanded = { 0 };
    for (size_t i = 0; i < exprs.n; i++)
        skep_exprs_add(optimizer->arena, &expanded, expand(optimizer, exprs.items[i]));
    return expanded;
}

static const SkepPlan *expand_group(SkepOptimizer *optimizer, const SkepPlan *group)
{
    SkepExprList exprs = expand_all(optimizer, group->exprs);
    if (skep_exprs_identical(exprs, group->exprs))
        return group;
    return skep_aggregate_new(optimizer, skep_exprs_slice(exprs, 0, group->n_keys), exprs,
                              skep_plan_child(group, 0));
}

typedef struct {
    SkepOptimizer *optimizer;
    GHashTable *columns; /* from each WINDOW to the column that holds it */
    SkepExprList windows;
    const SkepExpr *model; /* the WINDOW whose function is being taken apart */
} Windows;

static const SkepExpr *compute_over_window(void *state, const SkepExpr *expr)
{
    Windows *windows = state;
    SkepOptimizer *optimizer = windows->optimizer;
    if (expr->kind != SKEP_EXPR_AGGREGATE)
        return expr;
    SkepExprList children = expand_all(
        optimizer, skep_exprs_slice(windows->model->children, 1, windows->model->children.n - 1));
    children =
        skep_exprs_concat(optimizer->arena, skep_exprs_of(optimizer->arena, expr, NULL), children);
    const SkepExpr *window = skep_expr_with_children(optimizer->arena, windows->model, children);
    const SkepExpr *column = g_hash_table_lookup(windows->columns, window);
    if (column != NULL)
        return column;
    const SkepExpr *named = skep_alias_new(optimizer->context, window, expr->call.function->name);
    skep_exprs_add(optimizer->arena, &windows->windows, named);
    column = skep_expr_to_attribute(optimizer->arena, named);
    g_hash_table_insert(windows->columns, (void *) window, (void *) column);
    return column;
}

static const SkepPlan *expand_window(SkepOptimizer *optimizer, const SkepPlan *plan)
{
    SkepArena *arena = optimizer->arena;
    Windows windows = { .optimizer = optimizer, .columns = skep_expr_table_new(arena) };
    SkepExprList results = { 0 };
    for (size_t i = 0; i < plan->exprs.n; i++) {
        windows.model = skep_expr_without_alias(plan->exprs.items[i]);
        const SkepExpr *result =
            skep_map_expr(optimizer, expand(optimizer, skep_expr_child(windows.model, 0)),
                          SKEP_TOP_DOWN_UNTIL, 0, compute_over_window, &windows);
        skep_exprs_add(arena, &results, skep_alias_as(arena, result, plan->exprs.items[i]));
    }
    const SkepPlan *child = skep_plan_child(plan, 0);
    return skep_project_new(
        arena, skep_exprs_concat(arena, child->output, results),
        windows.windows.n == 0 ? child : skep_plan_with_exprs(arena, plan, windows.windows));
}

static const SkepPlan *expand_calls(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    SkepOptimizer *optimizer = call->owner;
    if (plan->kind == SKEP_PLAN_GROUP)
        plan = expand_group(optimizer, plan);
    else if (plan->kind == SKEP_PLAN_WINDOW)
        plan = expand_window(optimizer, plan);
    else
        plan = skep_plan_with_exprs(call->arena, plan, expand_all(optimizer, plan->exprs));
    return skep_rule_result(optimizer, plan, error);
}

const SkepRule skep_expand_defined_calls = {
    .name = "ExpandCalls",
    .needs = SKEP_HAS(SKEP_EXPR_CALL) | SKEP_HAS(SKEP_EXPR_CAST) | SKEP_HAS(SKEP_EXPR_AGGREGATE) |
             SKEP_HAS(SKEP_EXPR_WINDOW),
    .walk = SKEP_BOTTOM_UP,
    .apply = expand_calls,
};
