/* planner.h - turns a plan into steps and operators.
 *
 * It works from the root down. A node is told what is demanded of it, adds its own operator in
 * front of the one that demands, and makes a demand of its child; a leaf then closes the pipeline.
 * A node that needs all of its input first plans that input, adds its own steps, and then acts as a
 * leaf. So a join's build side is complete before any scan below its probe side starts. */
#pragma once

#include "eval/evaluator.h"
#include "exec/operator.h"
#include "exec/sideways.h"

typedef struct SkepSharedRows SkepSharedRows;

typedef struct {
    SkepExecution *execution;
    SkepContext *context;
    SkepArena *arena;
    SkepStep **tail;        /* where the next step goes */
    SkepSharedRows *shared; /* the CTEs in scope */
} SkepPlanner;

typedef struct {
    SkepExprList columns; /* the attributes that `consumer` takes, by position; may repeat */
    SkepOperator *consumer;
    const SkepSideways *filters;
    uint64_t row_limit; /* the consumer reads no more rows than this; 0 if it reads all */
} SkepDemand;

bool skep_plan_steps(SkepExecution *execution, const SkepPlan *plan, GError **error);
bool skep_plan_node(SkepPlanner *planner, const SkepPlan *plan, SkepDemand demand, GError **error);

/* Zeroed memory of `size` bytes that begins with `model`, and is released with the execution. */
void *skep_operator_new(SkepPlanner *planner, size_t size, SkepOperator model);

void skep_add_step(SkepPlanner *planner, SkepStep *step);
void skep_add_pipeline(SkepPlanner *planner, SkepOperator *source);

/* A step that is no pipeline. `start` runs on one thread and may set *n_units, which starts as 0;
 * `work`, which may be NULL, then runs for each unit, side by side. */
typedef bool (*SkepJobStart)(void *owner, size_t *n_units, GError **error);
typedef bool (*SkepJobWork)(void *owner, const SkepLane *lane, GError **error);
void skep_add_job(SkepPlanner *planner, const SkepPlan *plan, void *owner, SkepJobStart start,
                  SkepJobWork work);
/* A step that plans further steps, to run right after it, once it is known what they must be. */
typedef bool (*SkepLatePlanner)(SkepPlanner *planner, void *owner, GError **error);
void skep_add_planning(SkepPlanner *planner, void *owner, SkepLatePlanner plan);
/* A step that calls release(owner), to give memory back before the execution ends. */
void skep_add_release(SkepPlanner *planner, void *owner, GDestroyNotify release);

/* `first`, then the other attributes that `exprs` read. */
SkepExprList skep_columns_with(SkepArena *arena, SkepExprList first, SkepExprList exprs);
/* Those of `columns` that are among `available`, once each. */
SkepExprList skep_columns_among(SkepArena *arena, SkepExprList columns, SkepExprList available);
/* Where each of `wanted` stands in `available`. */
size_t *skep_column_places(SkepArena *arena, SkepExprList wanted, SkepExprList available);
/* 0, 1, 2 and so on. */
size_t *skep_first_places(SkepArena *arena, size_t n_places);

/* Gives demand.consumer the values of `exprs` over the child's rows. demand.columns is not read. */
bool skep_plan_computed(SkepPlanner *planner, const SkepPlan *owner, const SkepPlan *child,
                        SkepExprList exprs, SkepDemand demand, GError **error);

/* One for each kind of node. */
typedef bool SkepNodePlanner(SkepPlanner *planner, const SkepPlan *plan, SkepDemand demand,
                             GError **error);

SkepNodePlanner skep_plan_values, skep_plan_range, skep_plan_scan;        /* sources.c */
SkepNodePlanner skep_plan_project, skep_plan_filter, skep_plan_expand;    /* compute.c */
SkepNodePlanner skep_plan_limit, skep_plan_sample;                        /* limit.c */
SkepNodePlanner skep_plan_generate;                                       /* generate.c */
SkepNodePlanner skep_plan_with, skep_plan_reference, skep_plan_recursion; /* shared_rows.c */
SkepNodePlanner skep_plan_join;                                           /* join/ */
SkepNodePlanner skep_plan_group;                                          /* group/ */
SkepNodePlanner skep_plan_sort;                                           /* sort/ */
SkepNodePlanner skep_plan_window;                                         /* window/ */

/* The operator that hands rows to the sink, and the step that must follow its last pipeline. */
SkepOperator *skep_result_new(SkepPlanner *planner);
void skep_result_add_flush(SkepPlanner *planner, SkepOperator *result);
