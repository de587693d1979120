/* optimizer.h - turns an analyzed query into the plan that the executor runs.
 *
 * The result has the same output, only the kinds of node that the executor knows, and no SUBQUERY,
 * OUTER or call with an `expand`. The executor takes each join's keys from its `=` and `<=>`
 * conjuncts, runs a LIMIT over a SORT as a Top-N, and passes filters sideways by itself. */
#pragma once

#include "plan/plan.h"

const SkepPlan *skep_optimize(SkepContext *context, const SkepPlan *analyzed, GError **error);
/* Only plans with joins are optimized with estimates. This gives those to another optimized plan,
 * at the cost of sampling its tables. */
const SkepPlan *skep_optimizer_estimate(SkepContext *context, const SkepPlan *optimized,
                                        GError **error);
