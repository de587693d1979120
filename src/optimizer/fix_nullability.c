/* fix_nullability.c - marks the attributes that a new outer join has made nullable. */
#include "optimizer/rules.h"

static const SkepExpr *refresh(void *input, const SkepExpr *expr)
{
    if (expr->kind != SKEP_EXPR_ATTRIBUTE || expr->nullable)
        return expr;
    const SkepExpr *column = skep_id_map_get(input, expr->id);
    return column != NULL && column->nullable ? column : expr;
}

static bool find_not_null(const SkepExpr *expr, void *found)
{
    *(bool *) found |= expr->kind == SKEP_EXPR_ATTRIBUTE && !expr->nullable;
    return true;
}

static const SkepPlan *fix_nullability(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    bool found = false;
    for (size_t i = 0; i < plan->exprs.n && !found; i++)
        skep_expr_visit(plan->exprs.items[i], SKEP_HAS(SKEP_EXPR_ATTRIBUTE), find_not_null, &found);
    if (!found)
        return plan;
    SkepIdMap *input = skep_id_map_of(call->arena, skep_plan_input(call->arena, plan));
    SkepExprList exprs = skep_map_exprs(call->owner, plan->exprs, SKEP_BOTTOM_UP,
                                        SKEP_HAS(SKEP_EXPR_ATTRIBUTE), refresh, input);
    return skep_rule_result(call->owner, skep_plan_with_exprs(call->arena, plan, exprs), error);
}

const SkepRule skep_fix_joined_nullability = {
    .name = "FixJoinedNullability",
    .needs = SKEP_HAS_PLAN(SKEP_PLAN_JOIN),
    .walk = SKEP_BOTTOM_UP,
    .apply = fix_nullability,
};
