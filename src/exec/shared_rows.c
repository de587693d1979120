/* shared_rows.c - CTEs that are computed once and read several times, and recursive ones. */
#include <inttypes.h>

#include "exec/store.h"

const SkepSetting skep_setting_recursion_row_limit = {
    .name = "spark.sql.cteRecursionRowLimit",
    .type = SKEP_SETTING_INTEGER,
    .default_value = "1000000",
    .minimum = -1,
    .maximum = INT64_MAX,
    .doc = "The most rows that a recursive CTE may give; -1 for any number.",
};

struct SkepSharedRows {
    uint32_t id;
    SkepStore *store;
    bool sorted;
    SkepSharedRows *outer;
};

static void share(SkepPlanner *planner, uint32_t id, SkepStore *store, bool sorted)
{
    SkepSharedRows shared = { id, store, sorted, planner->shared };
    planner->shared = skep_arena_copy(planner->arena, &shared, sizeof shared);
}

static SkepStore *plan_shared(SkepPlanner *planner, const SkepPlan *owner, const SkepPlan *child,
                              GError **error)
{
    SkepStore *store = skep_store_new(planner, owner, child->output);
    skep_store_allow_spilling(planner, store, NULL);
    /* Only one lane keeps spilled rows in order. */
    skep_store_get_operator(store)->needs_order =
        skep_plan_has(child, SKEP_HAS_PLAN(SKEP_PLAN_SORT));
    return skep_store_add_input(planner, store, child, NULL, error) ? store : NULL;
}

typedef struct {
    const SkepPlan *plan;
    SkepStore *store;
    bool sorted;
    SkepDemand demand;
} Reading;

static bool plan_reading(SkepPlanner *planner, void *owner, GError **error)
{
    const Reading *reading = owner;
    const SkepPlan *plan = reading->plan;
    const size_t *places =
        skep_column_places(planner->arena, reading->demand.columns, plan->columns);
    SkepSpill *spill = skep_store_get_spill(reading->store);
    SkepOperator *source =
        spill != NULL ? skep_add_spill_reading(planner, spill, skep_spill_get_part(spill, 0),
                                               places, reading->demand)
                      : skep_add_stored_reading(planner, plan, skep_store_get_rows(reading->store),
                                                places, reading->demand);
    source->sorted = reading->sorted;
    return true;
}

static void add_reading(SkepPlanner *planner, Reading reading)
{
    skep_add_planning(planner, skep_arena_copy(planner->arena, &reading, sizeof reading),
                      plan_reading);
}

bool skep_plan_with(SkepPlanner *planner, const SkepPlan *plan, SkepDemand demand, GError **error)
{
    SkepSharedRows *outer = planner->shared;
    for (size_t i = 0; i + 1 < plan->children.n; i++) {
        const SkepPlan *cte = skep_plan_child(plan, i);
        SkepStore *store = plan_shared(planner, cte, cte, error);
        if (store == NULL)
            return false;
        share(planner, cte->cte.id, store, skep_plan_has(cte, SKEP_HAS_PLAN(SKEP_PLAN_SORT)));
    }
    if (!skep_plan_node(planner, skep_plan_child(plan, plan->children.n - 1), demand, error))
        return false;
    for (; planner->shared != outer; planner->shared = planner->shared->outer)
        skep_add_release(planner, planner->shared->store, skep_store_release);
    return true;
}

bool skep_plan_reference(SkepPlanner *planner, const SkepPlan *plan, SkepDemand demand,
                         GError **error)
{
    const SkepSharedRows *shared = planner->shared;
    while (shared != NULL && shared->id != plan->cte.id)
        shared = shared->outer;
    if (shared == NULL)
        return skep_fail(error, SKEP_ERROR_INTERNAL_ERROR, "A CTE is read outside its scope.");
    add_reading(planner, (Reading){ plan, shared->store, shared->sorted, demand });
    return true;
}

/* A round's rows go on to the consumer, and only then is the next round planned. Planning each one
 * afresh means that no operator has to know how to start over. */
typedef struct {
    const SkepPlan *recursion;
    SkepDemand demand;
    SkepStore *rows; /* of the round that has just ended */
    int64_t n_rounds, n_rows;
} Round;

static bool check_limits(const Round *round, const SkepSettings *settings, GError **error)
{
    int64_t max_rounds = round->recursion->cte.max_rounds;
    int64_t max_rows = skep_settings_number(settings, &skep_setting_recursion_row_limit);
    if (max_rounds > 0 && round->n_rounds > max_rounds)
        return skep_fail(error, SKEP_ERROR_RECURSION_LEVEL_LIMIT_EXCEEDED,
                         "The recursion has not ended after %" PRId64 " levels. Allow more with "
                         "MAX RECURSION LEVEL or spark.sql.cteRecursionLevelLimit.",
                         max_rounds);
    if (max_rows >= 0 && round->n_rows > max_rows)
        return skep_fail(error, SKEP_ERROR_RECURSION_ROW_LIMIT_EXCEEDED,
                         "The recursion has not ended after %" PRId64 " rows. Allow more with %s.",
                         max_rows, skep_setting_recursion_row_limit.name);
    return true;
}

static bool plan_next_round(SkepPlanner *planner, void *owner, GError **error)
{
    Round *round = owner;
    SkepStore *before = round->rows;
    SkepSpill *spill = skep_store_get_spill(before);
    size_t n_rows =
        spill != NULL ? skep_spill_get_part(spill, 0).n_rows : skep_store_get_rows(before)->n_rows;
    round->n_rounds++;
    round->n_rows += (int64_t) n_rows;
    if (n_rows == 0 || skep_chain_is_satisfied(round->demand.consumer))
        return true;
    if (!check_limits(round, planner->context->settings, error))
        return false;

    share(planner, round->recursion->cte.id, before, false);
    round->rows =
        plan_shared(planner, round->recursion, skep_plan_child(round->recursion, 1), error);
    planner->shared = planner->shared->outer;
    if (round->rows == NULL)
        return false;
    skep_add_release(planner, before, skep_store_release);
    add_reading(planner, (Reading){ round->recursion, round->rows, true, round->demand });
    skep_add_planning(planner, round, plan_next_round);
    return true;
}

bool skep_plan_recursion(SkepPlanner *planner, const SkepPlan *plan, SkepDemand demand,
                         GError **error)
{
    Round *round = skep_new(planner->arena, Round);
    *round = (Round){ plan, { demand.columns, demand.consumer } };
    round->rows = plan_shared(planner, plan, skep_plan_child(plan, 0), error);
    if (round->rows == NULL)
        return false;
    add_reading(planner, (Reading){ plan, round->rows, true, round->demand });
    skep_add_planning(planner, round, plan_next_round);
    return true;
}
