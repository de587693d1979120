/* pick_first_rows.c - finds each partition's first row by grouping, and not by sorting.
 *
 * FILTER(n = 1, WINDOW(row_number() OVER (PARTITION BY k ORDER BY t) AS n))
 *     => GROUP(k; first_by(c, t) for each other column c) */
#include "optimizer/properties.h"
#include "optimizer/rules.h"

/* Each column compares the rows anew, so wide rows are better sorted. */
#define MAX_COLUMNS 6

static bool keeps_only_first(const SkepExpr *conjunct, const SkepExpr *number)
{
    if (!skep_is_comparison(conjunct) || !skep_expr_equal(skep_expr_child(conjunct, 0), number))
        return false;
    const SkepExpr *bound = skep_expr_child(conjunct, 1);
    if (bound->kind != SKEP_EXPR_LITERAL || skep_expr_is_null_literal(bound))
        return false;
    int64_t value = skep_vector_integer(bound->value, 0);
    if (skep_expr_is_call(conjunct, "<"))
        return value <= 2;
    return value <= 1 && (skep_expr_is_call(conjunct, "=") || skep_expr_is_call(conjunct, "<="));
}

static bool can_pick(const SkepPlan *filter)
{
    const SkepPlan *plan = skep_plan_child(filter, 0);
    if (plan->kind != SKEP_PLAN_WINDOW || plan->exprs.n != 1 || plan->output.n > MAX_COLUMNS + 1 ||
        !skep_all_deterministic(plan->exprs) || !skep_all_deterministic(filter->exprs))
        return false;
    const SkepExpr *window = skep_expr_without_alias(plan->exprs.items[0]);
    if (!skep_expr_is_call(skep_expr_child(window, 0), "row_number") ||
        window->window.n_partition == 0 || window->window.n_order != 1 ||
        !skep_type_fits_word(skep_expr_child(window, 1 + window->window.n_partition)->type))
        return false;
    for (size_t i = 0; i < plan->output.n; i++) {
        const SkepType *type = plan->output.items[i]->type;
        if (skep_type_is_nested(type))
            return false;
    }
    for (size_t i = 1; i <= window->window.n_partition; i++) {
        if (!skep_equal_means_same(skep_expr_child(window, i)->type))
            return false;
    }
    for (size_t i = 0; i < filter->exprs.n; i++) {
        if (keeps_only_first(filter->exprs.items[i], skep_last_column(plan)))
            return true;
    }
    return false;
}

static const SkepExpr *first_by(SkepOptimizer *optimizer, const SkepExpr *column,
                                const SkepExpr *order)
{
    SkepArena *arena = optimizer->arena;
    SkepExprList args = skep_exprs_of(arena, column, skep_expr_child(order, 0),
                                      skep_literal_boolean(arena, order->order.descending),
                                      skep_literal_boolean(arena, order->order.nulls_first), NULL);
    return skep_build_call_in_mode(optimizer, SKEP_MODE_ANSI, "first_by", args);
}

static const SkepPlan *pick_first_rows(SkepRuleCall *call, const SkepPlan *filter, GError **error)
{
    SkepOptimizer *optimizer = call->owner;
    SkepArena *arena = call->arena;
    if (!can_pick(filter))
        return filter;
    /* The GROUP's columns take over the ids, so its input gets new ones. */
    const SkepPlan *copy = skep_copy_plan(optimizer, skep_plan_child(filter, 0));
    const SkepExpr *window = skep_expr_without_alias(copy->exprs.items[0]);
    SkepExprList keys = skep_exprs_slice(window->children, 1, window->window.n_partition);
    SkepExprList results = { 0 };
    for (size_t i = 0; i < copy->output.n; i++) {
        const SkepExpr *value = copy->output.items[i];
        if (i + 1 == copy->output.n)
            value = skep_literal_integer(arena, value->type, 1);
        else if (skep_exprs_find(keys, value) < 0)
            value = first_by(optimizer, value, skep_expr_child(window, 1 + keys.n));
        skep_exprs_add(arena, &results, skep_alias_as(arena, value, filter->output.items[i]));
    }
    const SkepPlan *firsts = skep_aggregate_new(optimizer, keys, results, skep_plan_child(copy, 0));
    return skep_rule_result(optimizer, skep_plan_with_child(arena, filter, 0, firsts), error);
}

const SkepRule skep_pick_first_rows = {
    .name = "PickFirstRows",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_FILTER),
    .needs = SKEP_HAS_PLAN(SKEP_PLAN_WINDOW),
    .walk = SKEP_BOTTOM_UP,
    .optional = true,
    .apply = pick_first_rows,
};
