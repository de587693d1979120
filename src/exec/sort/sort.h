/* sort.h - plans the sorting of stored rows, for SORT and for windows. */
#pragma once

#include "exec/sort/ordering.h"
#include "exec/store.h"

/* The SORT_ORDERs' keys, at `places` among the columns. */
typedef struct {
    SkepExprList orders;
    const size_t *places;
} SkepSortSpec;

/* Adds to `columns` the keys that it lacks. */
SkepSortSpec skep_sort_spec_new(SkepArena *arena, SkepExprList orders, SkepExprList *columns);
/* `columns` are flat. */
SkepSortKey *skep_sort_spec_keys(SkepArena *arena, SkepSortSpec spec, const SkepVector *columns);

/* Adds the step that sets the `order` of a complete store's rows. */
void skep_add_sorting(SkepPlanner *planner, const SkepPlan *plan, SkepStore *store,
                      SkepSortSpec spec);

/* Adds the steps that give the consumer spilled rows in order. It demands all their columns. */
bool skep_add_spill_sorting(SkepPlanner *planner, const SkepPlan *plan, SkepSortSpec spec,
                            SkepSpill *spill, SkepSpillBlocks blocks, SkepDemand demand,
                            GError **error);

/* Adds the steps that put into `store` some of the child's rows, the first `n_wanted` among them.
 */
bool skep_plan_top_n(SkepPlanner *planner, const SkepPlan *plan, SkepStore *store,
                     SkepExprList columns, SkepSortSpec spec, size_t n_wanted, GError **error);
