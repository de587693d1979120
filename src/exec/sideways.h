/* sideways.h - run-time filters on their way down the plan, from a join or a Top-N to the scans.
 *
 * A filter says that rows whose attribute fails it are of no use to what is above. A node hands on
 * those for which that stays true of its child's rows. */
#pragma once

#include "plan/plan.h"
#include "vector/runtime_filter.h"

typedef struct {
    SkepRuntimeFilter filter;
    bool used; /* by some scan; else it need not be filled in */
} SkepOfferedFilter;

typedef struct SkepSideways SkepSideways;

/* An immutable list; NULL is the empty one. */
struct SkepSideways {
    uint32_t attribute_id;
    SkepOfferedFilter *offer;
    const SkepSideways *next;
};

/* Lets every value through, until it is filled in. */
SkepOfferedFilter *skep_offered_filter_new(SkepArena *arena, bool keeps_nulls);

/* Adds a filter on the values of `expr`, if those are the values of a column. */
const SkepSideways *skep_sideways_add(SkepArena *arena, const SkepSideways *list,
                                      const SkepExpr *expr, SkepOfferedFilter *offer);

/* The filters on `outputs`, restated for `sources`, whose values they are by position. */
const SkepSideways *skep_sideways_through(SkepArena *arena, const SkepSideways *list,
                                          SkepExprList outputs, SkepExprList sources);
