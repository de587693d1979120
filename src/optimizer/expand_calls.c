/* expand_calls.c - replaces each call that is defined by others with its definition.
 *
 * An aggregate may become an expression over several, as avg does over sum and count. Its GROUP or
 * WINDOW then computes those, each once, and a PROJECT above computes the expression. */
#include "eval/evaluator.h"
#include "optimizer/rules.h"

static SkepExprList expand_all(SkepOptimizer *optimizer, SkepExprList exprs)
{
    SkepExprList expanded = skep_exprs_copy(optimizer->arena, exprs);
    for (size_t i = 0; i < exprs.n && optimizer->failure == NULL; i++)
        expanded.items[i] =
            skep_expand_calls(optimizer->context, exprs.items[i], &optimizer->failure);
    return optimizer->failure == NULL ? expanded : exprs;
}

typedef struct {
    SkepOptimizer *optimizer;
    GHashTable *columns; /* from each WINDOW to the column that holds it */
    SkepExprList windows;
} Windows;

static const SkepExpr *read_from_window(void *state, const SkepExpr *expr)
{
    Windows *windows = state;
    SkepOptimizer *optimizer = windows->optimizer;
    if (expr->kind != SKEP_EXPR_WINDOW)
        return expr;
    const SkepExpr *column = g_hash_table_lookup(windows->columns, expr);
    if (column != NULL)
        return column;
    const SkepExpr *named = skep_alias_new(optimizer->context, expr, "window");
    skep_exprs_add(optimizer->arena, &windows->windows, named);
    column = skep_expr_to_attribute(optimizer->arena, named);
    g_hash_table_insert(windows->columns, (void *) expr, (void *) column);
    return column;
}

static const SkepPlan *compute_windows(SkepOptimizer *optimizer, SkepExprList results,
                                       const SkepPlan *child)
{
    SkepArena *arena = optimizer->arena;
    Windows windows = { .optimizer = optimizer, .columns = skep_expr_table_new(arena) };
    results = skep_map_exprs(optimizer, results, SKEP_TOP_DOWN_UNTIL, SKEP_HAS(SKEP_EXPR_WINDOW),
                             read_from_window, &windows);
    return skep_project_new(arena, skep_exprs_concat(arena, child->output, results),
                            skep_plan_over(arena, SKEP_PLAN_WINDOW, windows.windows, child));
}

static const SkepPlan *expand_calls(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    SkepOptimizer *optimizer = call->owner;
    if (!(skep_exprs_facts(plan->exprs) & SKEP_HAS_EXPANDABLE))
        return plan;
    SkepExprList exprs = expand_all(optimizer, plan->exprs);
    if (plan->kind == SKEP_PLAN_GROUP)
        plan = skep_aggregate_new(optimizer, skep_exprs_slice(exprs, 0, plan->n_keys), exprs,
                                  skep_plan_child(plan, 0));
    else if (plan->kind == SKEP_PLAN_WINDOW)
        plan = compute_windows(optimizer, exprs, skep_plan_child(plan, 0));
    else
        plan = skep_plan_with_exprs(call->arena, plan, exprs);
    return skep_rule_result(optimizer, plan, error);
}

const SkepRule skep_expand_defined_calls = {
    .name = "ExpandCalls",
    .needs = SKEP_HAS_EXPANDABLE,
    .walk = SKEP_BOTTOM_UP,
    .apply = expand_calls,
};
