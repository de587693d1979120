/* execution.c - moves lanes through the steps; see step.h. */
#include "exec/step.h"

#include <stdatomic.h>

#include "exec/planner.h"

/* How long a lane keeps its thread while another task waits for one. Among old queries turns are
 * longer, since each turn begins with a cold cache. */
#define SLICE_MICROSECONDS 1000
#define OLD_SLICE_MICROSECONDS 10000
/* A query is young to the scheduler for so many turns. */
#define YOUNG_TURNS 3

const SkepSetting skep_setting_threads = {
    .name = "skep.execution.threads",
    .type = SKEP_SETTING_INTEGER,
    .default_value = "0",
    .minimum = 0,
    .maximum = 1024,
    .doc = "How many ways a query is split, to run side by side; 0 is one for each core. The "
           "daemon's own value also sets the number of threads that all queries share.",
};

size_t skep_execution_count_workers(const SkepContext *context, const SkepScheduler *scheduler)
{
    size_t wanted = (size_t) skep_settings_number(context->settings, &skep_setting_threads);
    return wanted != 0 ? wanted : skep_scheduler_n_threads(scheduler);
}

SkepArena *skep_execution_new_arena(SkepExecution *execution)
{
    return skep_arena_own(execution->resources, skep_arena_new(execution->context->memory),
                          (GDestroyNotify) skep_arena_free);
}

bool skep_execution_check(const SkepExecution *execution, GError **error)
{
    if (execution->error != NULL)
        return skep_fail(error, SKEP_ERROR_QUERY_CANCELED, "The statement has failed.");
    return skep_context_check(execution->context, error);
}

bool skep_lane_should_yield(const SkepLane *lane)
{
    const SkepScheduler *scheduler = lane->execution->scheduler;
    if (!skep_scheduler_is_contended(scheduler))
        return false;
    bool is_among_old =
        lane->execution->n_turns >= YOUNG_TURNS && !skep_scheduler_has_young_task(scheduler);
    return g_get_monotonic_time() - lane->slice_start >
           (is_among_old ? OLD_SLICE_MICROSECONDS : SLICE_MICROSECONDS);
}

static void submit(SkepLane *lane)
{
    lane->task.is_young = lane->execution->n_turns < YOUNG_TURNS;
    skep_scheduler_submit(lane->execution->scheduler, &lane->task);
}

void skep_execution_wake(SkepExecution *execution)
{
    g_mutex_lock(&execution->lock);
    execution->n_wakes++;
    for (size_t i = 0; i < execution->n_lanes; i++) {
        SkepLane *lane = &execution->lanes[i];
        if (lane->parked) {
            lane->parked = false;
            submit(lane);
        }
    }
    g_mutex_unlock(&execution->lock);
}

void skep_execution_resume(SkepExecution *execution)
{
    execution->n_resumes++;
    skep_execution_wake(execution);
}

/* False if there has been a wake since the lane last looked. */
static bool park(SkepLane *lane, uint64_t n_wakes_seen)
{
    SkepExecution *execution = lane->execution;
    g_mutex_lock(&execution->lock);
    bool parked = execution->n_wakes == n_wakes_seen;
    lane->parked = parked;
    g_mutex_unlock(&execution->lock);
    return parked;
}

/* The first failure is the cause; later ones follow from it. */
static void record_failure(SkepExecution *execution, GError *error)
{
    GError *none = NULL;
    if (!atomic_compare_exchange_strong(&execution->error, &none, error))
        g_error_free(error);
    skep_execution_wake(execution);
}

/* Called by the one lane that is working. */
static void recruit_lanes(const SkepLane *working)
{
    SkepExecution *execution = working->execution;
    size_t n_units = execution->step->n_units - execution->next_unit;
    size_t n_wanted = execution->step->serial ? 1 : MIN(execution->n_lanes, n_units);
    for (size_t i = 1; i < n_wanted; i++) {
        execution->n_working++;
        SkepLane *lane = &execution->lanes[(working->index + i) % execution->n_lanes];
        submit(lane);
    }
}

/* Starts steps until one has work. False when there is none left, or one has failed. */
static bool start_next_step(SkepLane *lane)
{
    SkepExecution *execution = lane->execution;
    while (execution->error == NULL) {
        SkepStep *step = execution->step == NULL ? execution->first_step : execution->step->next;
        if (step == NULL)
            break;
        execution->step = step;
        GError *error = NULL;
        int64_t began = skep_profile_clock(execution);
        if (!skep_execution_check(execution, &error) || !step->start(step, &error)) {
            record_failure(execution, error);
            break;
        }
        skep_profile_add(execution, step->plan, -1, skep_profile_clock(execution) - began);
        execution->next_unit = 0;
        skep_progress_enter(execution, step);
        if (step->n_units == 0)
            continue;
        execution->n_working = 1;
        if (!step->starts_alone)
            recruit_lanes(lane);
        return true;
    }
    return false;
}

static bool take_unit(SkepLane *lane)
{
    SkepExecution *execution = lane->execution;
    SkepStep *step = execution->step;
    if (step == NULL || step->stopped || execution->error != NULL)
        return false;
    if (step->starts_alone && execution->next_unit == 1) {
        step->starts_alone = false;
        recruit_lanes(lane);
    }
    lane->unit = execution->next_unit++;
    skep_arena_reset(lane->scratch);
    return lane->unit < step->n_units;
}

static SkepWork work_on_unit(SkepLane *lane)
{
    SkepExecution *execution = lane->execution;
    GError *error = NULL;
    SkepWork outcome = skep_execution_check(execution, &error)
                           ? execution->step->work(execution->step, lane, &error)
                           : SKEP_WORK_FAILED;
    lane->in_unit = outcome == SKEP_WORK_YIELD || outcome == SKEP_WORK_WAIT;
    if (outcome == SKEP_WORK_FAILED)
        record_failure(execution, error);
    return outcome;
}

static void finish(SkepExecution *execution)
{
    skep_arena_reset(execution->resources);
    execution->sink->finish(execution->sink, atomic_exchange(&execution->error, NULL));
}

/* Works until the lane has nothing to do, or its turn is over. Returns whether it wants more. */
static bool run_lane(SkepLane *lane, bool on_borrowed_thread)
{
    SkepExecution *execution = lane->execution;
    lane->slice_start = g_get_monotonic_time();
    for (;;) {
        if (!lane->in_unit && !take_unit(lane)) {
            if (--execution->n_working > 0)
                return false;
            if (start_next_step(lane))
                continue;
            finish(execution);
            return false;
        }
        uint64_t n_wakes = execution->n_wakes;
        SkepWork outcome = work_on_unit(lane);
        if (outcome == SKEP_WORK_WAIT && park(lane, n_wakes))
            return false;
        if (outcome == SKEP_WORK_YIELD || skep_lane_should_yield(lane))
            return true;
        if (on_borrowed_thread && g_get_monotonic_time() - lane->slice_start > SLICE_MICROSECONDS)
            return true;
    }
}

static bool run_task(SkepTask *task)
{
    SkepLane *lane = (SkepLane *) task;
    task->is_young = ++lane->execution->n_turns < YOUNG_TURNS;
    return run_lane(lane, false);
}

void skep_execution_start(SkepExecution *execution, SkepSink *sink)
{
    execution->sink = sink;
    execution->n_working = 1;
    SkepLane *first = &execution->lanes[0];
    if (execution->reads_files || run_lane(first, true))
        submit(first);
}

SkepExecution *skep_execution_new(SkepContext *context, SkepScheduler *scheduler,
                                  const SkepPlan *optimized, bool profile, GError **error)
{
    SkepArena *arena = context->arena;
    SkepExecution *execution = skep_new(arena, SkepExecution);
    execution->context = context;
    execution->scheduler = scheduler;
    execution->reads_files = skep_plan_has(optimized, SKEP_HAS_PLAN(SKEP_PLAN_SCAN));
    g_mutex_init(&execution->lock);
    if (profile)
        skep_profile_begin(execution, optimized);
    execution->resources = skep_arena_new(context->memory);

    execution->n_lanes = skep_execution_count_workers(context, scheduler);
    execution->lanes = skep_new_array(arena, SkepLane, execution->n_lanes);
    for (size_t i = 0; i < execution->n_lanes; i++)
        execution->lanes[i] = (SkepLane){ .task.run = run_task,
                                          .execution = execution,
                                          .index = i,
                                          .scratch = skep_execution_new_arena(execution) };
    bool planned = skep_plan_steps(execution, optimized, error);
    /* Owned last, so that it is freed before the scans that its cleanups refer to. */
    skep_arena_own(arena, execution->resources, (GDestroyNotify) skep_arena_free);
    return planned ? execution : NULL;
}
