/* same_rows.h - whether two plans give the same rows, under other ids. */
#pragma once

#include "optimizer/rewriting.h"

/* If they do, `counterparts` maps each column of `other` to the column of `model` with the same
 * values. The plans are deterministic, and their scans still give all their columns. */
bool skep_give_same_rows(SkepOptimizer *optimizer, const SkepPlan *model, const SkepPlan *other,
                         SkepIdMap *counterparts);
/* The same for lists of expressions over such plans. ALIASes are added to `counterparts`. */
bool skep_give_same_values(SkepArena *arena, SkepExprList model, SkepExprList other,
                           SkepIdMap *counterparts);
