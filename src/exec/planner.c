/* planner.c - turns a plan into steps and operators; see planner.h. */
#include "exec/planner.h"

void *skep_operator_new(SkepPlanner *planner, size_t size, SkepOperator model)
{
    SkepOperator *self = skep_arena_alloc_zeroed(planner->arena, size);
    *self = model;
    self->execution = planner->execution;
    self->calls = skep_new_array(planner->arena, SkepOperatorCall *, planner->execution->n_lanes);
    return skep_arena_own(planner->execution->resources, self,
                          (GDestroyNotify) skep_operator_release);
}

void skep_add_step(SkepPlanner *planner, SkepStep *step)
{
    step->next = *planner->tail;
    *planner->tail = step;
    planner->tail = &step->next;
}

void skep_add_pipeline(SkepPlanner *planner, SkepOperator *source)
{
    skep_add_step(planner, skep_pipeline_new(planner->arena, source));
    skep_add_release(planner, source, (GDestroyNotify) skep_operator_release);
}

typedef struct {
    SkepStep step;
    void *owner;
    SkepJobStart start;
    SkepJobWork work;
    GDestroyNotify release;
} Job;

static bool start_job(SkepStep *step, GError **error)
{
    Job *job = (Job *) step;
    if (job->release == NULL)
        return job->start(job->owner, &step->n_units, error);
    job->release(job->owner);
    return true;
}

static SkepWork work_on_job(SkepStep *step, SkepLane *lane, GError **error)
{
    Job *job = (Job *) step;
    int64_t began = skep_profile_clock(lane->execution);
    bool done = job->work(job->owner, lane, error);
    skep_profile_add(lane->execution, step->plan, -1, skep_profile_clock(lane->execution) - began);
    return done ? SKEP_WORK_DONE : SKEP_WORK_FAILED;
}

void skep_add_job(SkepPlanner *planner, const SkepPlan *plan, void *owner, SkepJobStart start,
                  SkepJobWork work)
{
    Job *job = skep_new(planner->arena, Job);
    *job = (Job){ { .plan = plan, .start = start_job, .work = work_on_job }, owner, start, work };
    skep_add_step(planner, &job->step);
}

void skep_add_release(SkepPlanner *planner, void *owner, GDestroyNotify release)
{
    Job *job = skep_new(planner->arena, Job);
    *job = (Job){ .step.start = start_job, .owner = owner, .release = release };
    skep_add_step(planner, &job->step);
}

typedef struct {
    SkepStep step;
    SkepPlanner planner;
    void *owner;
    SkepLatePlanner plan;
} LatePlanning;

static bool start_planning(SkepStep *step, GError **error)
{
    LatePlanning *late = (LatePlanning *) step;
    late->planner.tail = &step->next;
    return late->plan(&late->planner, late->owner, error);
}

void skep_add_planning(SkepPlanner *planner, void *owner, SkepLatePlanner plan)
{
    LatePlanning *late = skep_new(planner->arena, LatePlanning);
    *late = (LatePlanning){ { .start = start_planning }, *planner, owner, plan };
    skep_add_step(planner, &late->step);
}

SkepExprList skep_columns_with(SkepArena *arena, SkepExprList first, SkepExprList exprs)
{
    SkepIdMap *known = skep_id_map_of(arena, first);
    size_t n_known = skep_id_map_values(known).n;
    for (size_t i = 0; i < exprs.n; i++)
        skep_expr_collect_attributes(exprs.items[i], known);
    SkepExprList all = skep_id_map_values(known);
    return skep_exprs_concat(arena, first, skep_exprs_slice(all, n_known, all.n - n_known));
}

SkepExprList skep_columns_among(SkepArena *arena, SkepExprList columns, SkepExprList available)
{
    const SkepIdMap *present = skep_id_map_of(arena, available);
    SkepIdMap *found = skep_id_map_new(arena);
    for (size_t i = 0; i < columns.n; i++) {
        if (skep_id_map_get(present, columns.items[i]->id) != NULL)
            skep_id_map_put(found, columns.items[i]->id, columns.items[i]);
    }
    return skep_id_map_values(found);
}

size_t *skep_column_places(SkepArena *arena, SkepExprList wanted, SkepExprList available)
{
    size_t *places = skep_new_unset(arena, size_t, wanted.n);
    for (size_t i = 0; i < wanted.n; i++) {
        uint32_t id = wanted.items[i]->id;
        bool in_step = i < available.n && available.items[i]->id == id;
        places[i] = in_step ? i : (size_t) skep_exprs_find_id(available, id);
    }
    return places;
}

size_t *skep_first_places(SkepArena *arena, size_t n_places)
{
    size_t *places = skep_new_unset(arena, size_t, n_places);
    for (size_t i = 0; i < n_places; i++)
        places[i] = i;
    return places;
}

static bool plan_union(SkepPlanner *planner, const SkepPlan *plan, SkepDemand demand,
                       GError **error)
{
    SkepArena *arena = planner->arena;
    const size_t *places = skep_column_places(arena, demand.columns, plan->columns);
    for (size_t i = 0; i < plan->children.n; i++) {
        const SkepPlan *child = skep_plan_child(plan, i);
        SkepDemand of_child = { .consumer = demand.consumer, .row_limit = demand.row_limit };
        for (size_t j = 0; j < demand.columns.n; j++)
            skep_exprs_add(arena, &of_child.columns, child->output.items[places[j]]);
        of_child.filters =
            skep_sideways_through(arena, demand.filters, plan->columns, child->output);
        if (!skep_plan_node(planner, child, of_child, error))
            return false;
    }
    return true;
}

static bool plan_child(SkepPlanner *planner, const SkepPlan *plan, SkepDemand demand,
                       GError **error)
{
    return skep_plan_node(planner, skep_plan_child(plan, 0), demand, error);
}

static bool check_demand(SkepArena *arena, const SkepPlan *plan, SkepExprList columns,
                         GError **error)
{
    const SkepIdMap *output = skep_id_map_of(arena, plan->output);
    for (size_t i = 0; i < columns.n; i++) {
        if (skep_id_map_get(output, columns.items[i]->id) == NULL)
            return skep_fail(error, SKEP_ERROR_INTERNAL_ERROR, "The plan lacks the column %s#%u.",
                             columns.items[i]->name, columns.items[i]->id);
    }
    return true;
}

bool skep_plan_node(SkepPlanner *planner, const SkepPlan *plan, SkepDemand demand, GError **error)
{
    static SkepNodePlanner *const planners[] = {
        [SKEP_PLAN_VALUES] = skep_plan_values,
        [SKEP_PLAN_RANGE] = skep_plan_range,
        [SKEP_PLAN_SCAN] = skep_plan_scan,
        [SKEP_PLAN_PROJECT] = skep_plan_project,
        [SKEP_PLAN_FILTER] = skep_plan_filter,
        [SKEP_PLAN_JOIN] = skep_plan_join,
        [SKEP_PLAN_GROUP] = skep_plan_group,
        [SKEP_PLAN_EXPAND] = skep_plan_expand,
        [SKEP_PLAN_WINDOW] = skep_plan_window,
        [SKEP_PLAN_GENERATE] = skep_plan_generate,
        [SKEP_PLAN_SORT] = skep_plan_sort,
        [SKEP_PLAN_LIMIT] = skep_plan_limit,
        [SKEP_PLAN_SAMPLE] = skep_plan_sample,
        [SKEP_PLAN_UNION] = plan_union,
        [SKEP_PLAN_REPARTITION] = plan_child,
        [SKEP_PLAN_WITH] = skep_plan_with,
        [SKEP_PLAN_CTE] = plan_child,
        [SKEP_PLAN_CTE_REFERENCE] = skep_plan_reference,
        [SKEP_PLAN_RECURSION] = skep_plan_recursion,
    };
    if (!plan->resolved || planners[plan->kind] == NULL)
        return skep_fail(error, SKEP_ERROR_INTERNAL_ERROR, "The plan was not fully optimized.");
    return skep_check_stack(error) && skep_context_check(planner->context, error) &&
           check_demand(planner->arena, plan, demand.columns, error) &&
           planners[plan->kind](planner, plan, demand, error);
}

bool skep_plan_steps(SkepExecution *execution, const SkepPlan *plan, GError **error)
{
    SkepContext *context = execution->context;
    SkepPlanner planner = { execution, context, context->arena, &execution->first_step };
    SkepOperator *result = skep_result_new(&planner);
    if (!skep_plan_node(&planner, plan, (SkepDemand){ plan->output, result }, error))
        return false;
    skep_result_add_flush(&planner, result);
    return true;
}
