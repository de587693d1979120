/* partial_aggregates.h - computes aggregates in two steps: over parts, then over those results. */
#pragma once

#include "optimizer/rewriting.h"

bool skep_can_split(const SkepExpr *aggregate);

/* Adds to `parts` an ALIAS for the first step, and returns the second step, over that column. */
const SkepExpr *skep_split_aggregate(SkepOptimizer *optimizer, const SkepExpr *aggregate,
                                     SkepExprList *parts);
