/* push_filters.h - between push_filters.c and its part for joins. */
#pragma once

#include "optimizer/rewriting.h"

typedef struct {
    SkepOptimizer *optimizer;
    SkepArena *arena;
    GHashTable *readers; /* from a CTE's id to a SkepExprList with each reader's condition */
    GHashTable *definitions;
} SkepPushdown;

typedef struct {
    SkepExprList pending; /* to be applied, in this order; all deterministic */
    SkepExprList later; /* applied further up: a row that they are sure to drop need not be made */
} SkepConditions;

/* `plan`, filtered by the pending conjuncts. */
const SkepPlan *skep_push_into(SkepPushdown *pushdown, const SkepPlan *plan,
                               SkepConditions conditions);
const SkepPlan *skep_push_into_join(SkepPushdown *pushdown, const SkepPlan *join,
                                    SkepConditions conditions);
