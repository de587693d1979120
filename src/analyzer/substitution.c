/* substitution.c - rewrites that need no names or types: named windows, unions and ordinals. */
#include "analyzer/scope.h"

const SkepSetting skep_setting_order_by_ordinal = {
    .name = "spark.sql.orderByOrdinal",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "true",
    .doc = "Whether a number in ORDER BY is a position in the select list.",
};

const SkepSetting skep_setting_group_by_ordinal = {
    .name = "spark.sql.groupByOrdinal",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "true",
    .doc = "Whether a number in GROUP BY is a position in the select list.",
};

typedef struct {
    SkepContext *context;
    const SkepPlan *definitions;
} NamedWindows;

/* An unknown name stays, for an enclosing WINDOW clause or for an error. */
static const SkepExpr *substitute_window(const SkepExpr *expr, void *data, GError **error)
{
    const NamedWindows *named = data;
    SkepName names = named->definitions->syntax->column_names;
    if (expr->kind != SKEP_EXPR_WINDOW || expr->window.reference == NULL)
        return expr;
    for (size_t i = 0; i < names.n; i++) {
        if (!skep_names_match(named->context, names.parts[i], expr->window.reference))
            continue;
        SkepExpr draft = *named->definitions->exprs.items[i];
        draft.span = expr->span;
        draft.children = skep_exprs_copy(named->context->arena, draft.children);
        draft.children.items[0] = skep_expr_child(expr, 0);
        return skep_expr_new(named->context->arena, &draft);
    }
    return expr;
}

static const SkepPlan *substitute_in_node(const SkepPlan *plan, void *data, GError **error)
{
    const NamedWindows *named = data;
    return skep_plan_rewrite_exprs(named->context->arena, plan, SKEP_BOTTOM_UP,
                                   SKEP_HAS(SKEP_EXPR_WINDOW), substitute_window, data, error);
}

static const SkepPlan *substitute_windows(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    return skep_plan_rewrite(call->arena, skep_plan_child(plan, 0), SKEP_BOTTOM_UP,
                             SKEP_HAS(SKEP_EXPR_WINDOW), substitute_in_node,
                             &(NamedWindows){ call->context, plan }, error);
}

const SkepRule skep_windows_substitution = {
    .name = "WindowsSubstitution",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_WINDOW_DEFINITIONS),
    .walk = SKEP_BOTTOM_UP,
    .apply = substitute_windows,
};

static const SkepPlan *eliminate_union(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    return plan->children.n == 1 ? skep_plan_child(plan, 0) : plan;
}

/* Taking the step from a recursive CTE mostly leaves a union of one. */
const SkepRule skep_eliminate_unions = {
    .name = "EliminateUnions",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_UNION),
    .walk = SKEP_BOTTOM_UP,
    .unresolved_only = true,
    .apply = eliminate_union,
};

/* Only a number that was written counts; those that rules and parameters make have no place. */
static const SkepExpr *to_ordinal(SkepArena *arena, const SkepExpr *expr)
{
    if (expr->kind == SKEP_EXPR_LITERAL && expr->type->id == SKEP_TYPE_INT && expr->span.end > 0 &&
        !skep_expr_is_null_literal(expr))
        return skep_expr_new(arena,
                             &(SkepExpr){ .kind = SKEP_EXPR_ORDINAL,
                                          .span = expr->span,
                                          .id = (uint32_t) skep_vector_integer(expr->value, 0) });
    if (expr->kind != SKEP_EXPR_SORT_ORDER && expr->kind != SKEP_EXPR_GROUPING_SETS &&
        expr->kind != SKEP_EXPR_TUPLE)
        return expr;
    SkepExprList children = { 0 };
    for (size_t i = 0; i < expr->children.n; i++)
        skep_exprs_add(arena, &children, to_ordinal(arena, skep_expr_child(expr, i)));
    return skep_expr_with_children(arena, expr, children);
}

static const SkepPlan *substitute_ordinals(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    bool sorts = plan->kind == SKEP_PLAN_SORT;
    if (!sorts && plan->kind == SKEP_PLAN_PIPE && plan->syntax->pipe != SKEP_PIPE_AGGREGATE)
        return plan;
    SkepExprList exprs = skep_exprs_copy(call->arena, plan->exprs);
    for (size_t i = 0; i < (sorts ? exprs.n : plan->n_keys); i++)
        exprs.items[i] = to_ordinal(call->arena, exprs.items[i]);
    if (skep_exprs_identical(exprs, plan->exprs) ||
        !skep_settings_boolean(call->context->settings, sorts ? &skep_setting_order_by_ordinal
                                                              : &skep_setting_group_by_ordinal))
        return plan;
    return skep_plan_with_exprs(call->arena, plan, exprs);
}

const SkepRule skep_substitute_unresolved_ordinals = {
    .name = "SubstituteUnresolvedOrdinals",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_SORT) | SKEP_HAS_PLAN(SKEP_PLAN_AGGREGATE) |
          SKEP_HAS_PLAN(SKEP_PLAN_PIPE),
    .walk = SKEP_BOTTOM_UP,
    .apply = substitute_ordinals,
};
