/* dependent_join.h - joins a plan that reads the other side's columns as OUTER. */
#pragma once

#include "optimizer/rewriting.h"

/* The rows around a subquery. */
typedef struct {
    SkepOptimizer *optimizer;
    const SkepIdMap *columns;  /* those that the subquery may read */
    const SkepPlan *plan;      /* gives them. It is replaced if it has to be computed only once */
    const SkepPlan *shared;    /* the CTE that it then reads */
    SkepPlanList *definitions; /* of the statement's CTEs */
} SkepOuterRows;

/* A subquery's plan without OUTER, and the conjuncts that pair each outer row with its rows. */
typedef struct {
    const SkepPlan *plan;
    SkepExprList conjuncts;
} SkepDecorrelated;

bool skep_is_correlated(const SkepOuterRows *outer, const SkepPlan *plan);
/* With ATTRIBUTEs for the OUTERs that are these rows'. */
const SkepExpr *skep_read_outer_rows(const SkepOuterRows *outer, const SkepExpr *expr);

SkepDecorrelated skep_decorrelate(SkepOuterRows *outer, const SkepPlan *plan);
/* For a GROUP without keys. Outer rows for which it has no input find no partner, and `results`
 * then gets what its columns stand for above a LEFT join. */
SkepDecorrelated skep_decorrelate_group(SkepOuterRows *outer, const SkepPlan *group,
                                        SkepIdMap *results);
