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

static void plan_reading(SkepPlanner *planner, const SkepPlan *plan, SkepStore *store, bool sorted,
                         SkepDemand demand)
{
    const size_t *places = skep_column_places(planner->arena, demand.columns, plan->columns);
    SkepOperator *source =
        skep_stored_source_new(planner, plan, skep_store_get_rows(store), places, demand);
    source->sorted = sorted;
    skep_add_pipeline(planner, source);
}

bool skep_plan_with(SkepPlanner *planner, const SkepPlan *plan, SkepDemand demand, GError **error)
{
    SkepSharedRows *outer = planner->shared;
    for (size_t i = 0; i + 1 < plan->children.n; i++) {
        const SkepPlan *cte = skep_plan_child(plan, i);
        SkepStore *store = skep_plan_stored(planner, cte, cte, cte->output, NULL, error);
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
    plan_reading(planner, plan, shared->store, shared->sorted, demand);
    return true;
}

/* A round's rows go on to the consumer, and then the next round is planned and put in after this
 * step. Planning each round afresh means that no operator has to know how to start over. */
typedef struct {
    SkepStep step;
    SkepPlanner planner;
    const SkepPlan *recursion;
    SkepDemand demand;
    SkepStore *rows; /* of the round that has just ended */
    int64_t n_rounds, n_rows;
} Round;

static bool start_round(SkepStep *step, GError **error);

static void add_round_end(SkepPlanner *planner, Round round)
{
    plan_reading(planner, round.recursion, round.rows, true, round.demand);
    round.step = (SkepStep){ .start = start_round };
    skep_add_step(planner, skep_arena_copy(planner->arena, &round, sizeof round));
}

static bool check_limits(const Round *round, GError **error)
{
    const SkepSettings *settings = round->planner.context->settings;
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

static bool is_satisfied(const SkepOperator *consumer)
{
    while (consumer != NULL && !consumer->satisfied)
        consumer = consumer->next;
    return consumer != NULL;
}

static bool start_round(SkepStep *step, GError **error)
{
    Round next = *(Round *) step;
    SkepStore *before = next.rows;
    size_t n_rows = skep_store_get_rows(before)->n_rows;
    next.n_rounds++;
    next.n_rows += (int64_t) n_rows;
    if (n_rows == 0 || is_satisfied(next.demand.consumer))
        return true;
    if (!check_limits(&next, error))
        return false;

    SkepPlanner planner = next.planner;
    planner.tail = &step->next;
    share(&planner, next.recursion->cte.id, before, false);
    const SkepPlan *body = skep_plan_child(next.recursion, 1);
    next.rows = skep_plan_stored(&planner, next.recursion, body, body->output, NULL, error);
    if (next.rows == NULL)
        return false;
    skep_add_release(&planner, before, skep_store_release);
    add_round_end(&planner, next);
    return true;
}

bool skep_plan_recursion(SkepPlanner *planner, const SkepPlan *plan, SkepDemand demand,
                         GError **error)
{
    const SkepPlan *anchor = skep_plan_child(plan, 0);
    Round first = { .planner = *planner, .recursion = plan };
    first.demand = (SkepDemand){ demand.columns, demand.consumer };
    first.rows = skep_plan_stored(planner, plan, anchor, anchor->output, NULL, error);
    if (first.rows != NULL)
        add_round_end(planner, first);
    return first.rows != NULL;
}
