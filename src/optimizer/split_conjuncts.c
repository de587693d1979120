/* split_conjuncts.c - makes each AND of a filter's or a join's condition a conjunct of its own. */
#include "optimizer/rules.h"

static const SkepPlan *split_conjuncts(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    SkepExprList conjuncts = { 0 };
    for (size_t i = 0; i < plan->exprs.n; i++)
        skep_exprs_add_all(call->arena, &conjuncts,
                           skep_conjuncts(call->arena, plan->exprs.items[i]));
    return skep_plan_with_exprs(call->arena, plan, conjuncts);
}

const SkepRule skep_split_conjuncts = {
    .name = "SplitConjuncts",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_FILTER) | SKEP_HAS_PLAN(SKEP_PLAN_JOIN),
    .needs = SKEP_HAS(SKEP_EXPR_AND),
    .walk = SKEP_BOTTOM_UP,
    .apply = split_conjuncts,
};
