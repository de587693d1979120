/* common_tables.h - plans that are computed once and read in several places.
 *
 * After InlineCommonTables, the only WITH is the root of the plan, and each of its CTEs comes
 * before those that read it. */
#pragma once

#include "optimizer/rewriting.h"

typedef struct {
    SkepPlanList definitions; /* CTEs */
    const SkepPlan *body;
} SkepCommonTables;

/* The definitions can be added to. */
SkepCommonTables skep_common_tables_of(SkepArena *arena, const SkepPlan *root);
/* The root again, with the definitions that are still read in an order in which they can run. */
const SkepPlan *skep_common_tables_to_plan(SkepOptimizer *optimizer, SkepCommonTables tables);

/* A new CTE for `plan`, and a reference that gives its rows as `columns`. */
const SkepPlan *skep_common_table_new(SkepOptimizer *optimizer, const SkepPlan *plan);
const SkepPlan *skep_common_table_read(SkepArena *arena, const SkepPlan *definition,
                                       SkepExprList columns);
