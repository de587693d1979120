/* store.h - all the rows of an input, held in memory for a join, a sort, a window or a CTE.
 *
 * Lanes first copy batches into runs of their own. The runs are then joined, in the order of the
 * input, into one flat vector for each column, so that a row is known by its number. */
#pragma once

#include "exec/planner.h"

typedef struct SkepStore SkepStore;

/* Rows as one vector for each column. A vector may be narrow. */
typedef struct {
    size_t n_rows;
    size_t n_columns;
    SkepVector *columns;
    const uint32_t *order; /* in which the rows are to be read; NULL for as they stand */
} SkepStoredRows;

/* Its columns have the types of `columns`. */
SkepStore *skep_store_new(SkepPlanner *planner, const SkepPlan *plan, SkepExprList columns);
SkepOperator *skep_store_get_operator(SkepStore *store);
/* Adds rows from a step's `start`, and not through a pipeline. */
void skep_store_append(SkepStore *store, const SkepBatch *batch);
/* Adds the step that joins the runs. It must follow the last pipeline into the store. */
void skep_store_add_completion(SkepPlanner *planner, SkepStore *store);

/* Filled in by that step. Each vector has one more slot, after the rows, that can stand for NULL. */
SkepStoredRows *skep_store_get_rows(SkepStore *store);
/* For what its user derives from the rows; for one thread at a time. */
SkepArena *skep_store_get_arena(SkepStore *store);
/* A GDestroyNotify for skep_add_release(). */
void skep_store_release(void *store);

/* Adds the steps that store the values of `exprs` over the child's rows. */
SkepStore *skep_plan_stored(SkepPlanner *planner, const SkepPlan *owner, const SkepPlan *child,
                            SkepExprList exprs, const SkepSideways *filters, GError **error);

/* A source that reads the columns at `places` of rows that will be there when it starts. */
SkepOperator *skep_stored_source_new(SkepPlanner *planner, const SkepPlan *plan,
                                     const SkepStoredRows *rows, const size_t *places,
                                     SkepDemand demand);
