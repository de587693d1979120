/* partial_aggregates.h - computes aggregates in two steps: over parts, then over those results. */
#pragma once

#include "optimizer/rewriting.h"

bool skep_can_split(const SkepExpr *aggregate);

/* The first step: adds an ALIAS over `aggregate` to `parts` unless one is there, and gives its
 * column. */
const SkepExpr *skep_add_part(SkepOptimizer *optimizer, const SkepExpr *aggregate,
                              SkepExprList *parts);
/* The second step, over `part`, which is NULL or a result of the first. */
const SkepExpr *skep_combine_parts(SkepOptimizer *optimizer, const SkepExpr *aggregate,
                                   const SkepExpr *part);

static inline const SkepExpr *skep_split_aggregate(SkepOptimizer *optimizer,
                                                   const SkepExpr *aggregate, SkepExprList *parts)
{
    return skep_combine_parts(optimizer, aggregate, skep_add_part(optimizer, aggregate, parts));
}

/* For DISTINCT aggregates, whose first step finds the distinct values. */

bool skep_needs_distinct_values(const SkepExpr *aggregate);
/* What it computes from each row, once each and without literals. That includes its FILTER. */
SkepExprList skep_distinct_arguments(SkepArena *arena, const SkepExpr *aggregate);
/* In any order. */
bool skep_same_arguments(SkepExprList a, SkepExprList b);
/* The aggregate without DISTINCT, over the column that stands for each of its arguments. */
const SkepExpr *skep_over_distinct_values(SkepArena *arena, const SkepExpr *aggregate,
                                          SkepExprList arguments, SkepExprList columns);
