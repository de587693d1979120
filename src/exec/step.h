/* step.h - an execution from the inside: a list of steps, worked through by lanes.
 *
 * Steps run one after the other. One thread starts a step, which says how many units of work it
 * has; lanes then take those units in order, side by side. The last lane to run out starts the
 * next step. A lane is a task of the scheduler: it may move from thread to thread, but runs on one
 * at a time, so what belongs to a lane needs no lock. */
#pragma once

#include "exec/execution.h"

typedef struct SkepStep SkepStep;
typedef struct SkepOperator SkepOperator;

typedef enum {
    SKEP_WORK_DONE,
    SKEP_WORK_FAILED,
    SKEP_WORK_YIELD, /* other queries want the thread; the unit goes on later */
    SKEP_WORK_WAIT,  /* the unit goes on after skep_execution_wake() */
} SkepWork;

typedef struct {
    SkepTask task;
    SkepExecution *execution;
    size_t index;
    size_t unit;
    bool in_unit; /* the unit has begun, and is being resumed */
    bool parked;
    int64_t slice_start;
    SkepArena *scratch; /* reset for each unit */
} SkepLane;

struct SkepStep {
    SkepStep *next;
    const SkepPlan *plan; /* that its time counts for; or NULL */
    bool (*start)(SkepStep *step, GError **error);
    SkepWork (*work)(SkepStep *step, SkepLane *lane, GError **error);
    double weight; /* its part in the execution's progress */

    /* Set by `start`. */
    size_t n_units;
    bool serial;          /* one lane takes all the units */
    bool starts_alone;    /* the other lanes join in only after the first unit */
    _Atomic bool stopped; /* no further unit is needed */
};

/* Steps' weights. The thread that plans or starts a step writes them. */
typedef struct {
    _Atomic double total, before, of_step;
    _Atomic size_t n_units; /* of the step at hand */
} SkepProgress;

struct SkepExecution {
    SkepContext *context;
    SkepScheduler *scheduler;
    SkepSink *sink;
    SkepLane *lanes;
    size_t n_lanes;
    bool reads_files;

    SkepStep *first_step;
    SkepStep *step;
    _Atomic size_t next_unit;
    _Atomic size_t n_working; /* lanes in this step, parked ones too */
    _Atomic uint64_t n_turns; /* that its lanes have had on the threads */
    _Atomic uint64_t n_wakes;
    _Atomic uint64_t n_resumes;
    _Atomic(GError *) error;
    GMutex lock; /* of `parked` */

    SkepArena *resources; /* its cleanups free all that operators and steps hold */
    SkepProgress progress;
    SkepProfile *profile;     /* NULL unless it is profiled */
    GHashTable *node_numbers; /* of each plan in the profile, from 1 */
};

/* Lets every waiting lane look again. */
void skep_execution_wake(SkepExecution *execution);
/* An arena for one thread at a time, that is freed when the execution ends. Only while planning,
 * and in a step's `start`. */
SkepArena *skep_execution_new_arena(SkepExecution *execution);
/* Fails if the statement is canceled or over its budget, or if another lane has failed. */
bool skep_execution_check(const SkepExecution *execution, GError **error);
/* Whether the lane has had its turn and another task is waiting. */
bool skep_lane_should_yield(const SkepLane *lane);

void skep_progress_expect(SkepStep *pipeline, const SkepOperator *source);
void skep_progress_enter(SkepExecution *execution, const SkepStep *step);

void skep_profile_begin(SkepExecution *execution, const SkepPlan *optimized);
/* 0 unless the execution is profiled. */
int64_t skep_profile_clock(const SkepExecution *execution);
/* `n_rows` is -1 for work that gives no rows. */
void skep_profile_add(SkepExecution *execution, const SkepPlan *plan, int64_t n_rows,
                      int64_t nanoseconds);
