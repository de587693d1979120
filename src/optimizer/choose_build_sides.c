/* choose_build_sides.c - picks the side of each join that is held in memory: the smaller one. */
#include "optimizer/estimate.h"
#include "optimizer/rules.h"

/* A row takes room for its columns, and for its place in the table. */
static double size_of(const SkepPlan *plan)
{
    return skep_rows_of(plan) * (double) (8 + MIN(plan->output.n, 8));
}

static SkepSide choose_side(const SkepPlan *join)
{
    if (join->join.type == SKEP_JOIN_SINGLE || join->join.n_null_aware > 0)
        return SKEP_SIDE_RIGHT;
    if (join->join.hinted != SKEP_SIDE_EITHER)
        return join->join.hinted;
    return size_of(skep_plan_child(join, 0)) < size_of(skep_plan_child(join, 1)) ? SKEP_SIDE_LEFT
                                                                                 : SKEP_SIDE_RIGHT;
}

static const SkepPlan *choose_build_side(SkepRuleCall *call, const SkepPlan *join, GError **error)
{
    SkepPlan draft = *join;
    draft.join.build = choose_side(join);
    return skep_plan_new(call->arena, &draft);
}

const SkepRule skep_choose_build_sides = {
    .name = "ChooseBuildSides",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_JOIN),
    .walk = SKEP_BOTTOM_UP,
    .optional = true,
    .apply = choose_build_side,
};
