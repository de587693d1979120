/* join_by_inequalities.c - gives a join without keys the filter above it.
 *
 * Conjuncts that can fail wait above their join. Once joins are ordered they may become the end of
 * its condition, where they see the same pairs, and where the executor can search by them. */
#include "optimizer/properties.h"
#include "optimizer/rules.h"

static bool has_equality(SkepExprList conjuncts)
{
    for (size_t i = 0; i < conjuncts.n; i++) {
        if (skep_is_equality(conjuncts.items[i]))
            return true;
    }
    return false;
}

static const SkepPlan *join_by_inequalities(SkepRuleCall *call, const SkepPlan *filter,
                                            GError **error)
{
    const SkepPlan *join = skep_plan_child(filter, 0);
    if (join->kind != SKEP_PLAN_JOIN || join->join.type != SKEP_JOIN_INNER ||
        has_equality(join->exprs) || has_equality(filter->exprs) ||
        (skep_exprs_facts(filter->exprs) & SKEP_HAS_NONDETERMINISTIC))
        return filter;
    return skep_plan_with_exprs(call->arena, join,
                                skep_exprs_concat(call->arena, join->exprs, filter->exprs));
}

const SkepRule skep_join_by_inequalities = {
    .name = "JoinByInequalities",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_FILTER),
    .needs = SKEP_HAS_PLAN(SKEP_PLAN_JOIN),
    .walk = SKEP_BOTTOM_UP,
    .optional = true,
    .apply = join_by_inequalities,
};
