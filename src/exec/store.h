/* store.h - all the rows of an input, held in memory for a join, a sort, a window or a CTE.
 *
 * Lanes first copy batches into runs of their own. The runs are then joined, in the order of the
 * input, into one flat vector for each column, so that a row is known by its number.
 *
 * A store that is allowed to spill, and outgrows its share of memory, puts all its rows on disk
 * instead, and then has none in memory. */
#pragma once

#include "exec/spill/spill.h"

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
void skep_store_allow_spilling(SkepPlanner *planner, SkepStore *store, const SkepSplit *split);
/* For rows that must stay together however many they are, and are read in order. */
void skep_store_allow_paging(SkepStore *store);
/* Adds rows from a step's `start`, and not through a pipeline. */
bool skep_store_append(SkepStore *store, const SkepBatch *batch, GError **error);
/* Adds the step that joins the runs. It must follow the last pipeline into the store. */
void skep_store_add_completion(SkepPlanner *planner, SkepStore *store);

/* Filled in by that step. Each vector has one more slot, after the rows, that can stand for NULL.
 */
SkepStoredRows *skep_store_get_rows(SkepStore *store);
/* NULL unless it has spilled. */
SkepSpill *skep_store_get_spill(SkepStore *store);
/* For what its user derives from the rows; for one thread at a time. */
SkepArena *skep_store_get_arena(SkepStore *store);
/* A GDestroyNotify for skep_add_release(). */
void skep_store_release(void *data);

/* These add the steps that fill the store and complete it: with the values of its columns over the
 * child's rows, or with spilled rows. */
bool skep_store_add_input(SkepPlanner *planner, SkepStore *store, const SkepPlan *child,
                          const SkepSideways *filters, GError **error);
void skep_store_add_loading(SkepPlanner *planner, SkepStore *store, SkepSpill *spill,
                            SkepSpillBlocks blocks);

/* Adds a pipeline that reads the columns at `places` of rows that will be there when it starts.
 * Returns the source. */
SkepOperator *skep_add_stored_reading(SkepPlanner *planner, const SkepPlan *plan,
                                      const SkepStoredRows *rows, const size_t *places,
                                      SkepDemand demand);
