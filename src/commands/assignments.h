/* assignments.h - what an UPDATE or an INSERT of a MERGE puts into each of the table's columns. */
#pragma once

#include "commands/rewrite.h"

/* Gives an expression, not yet analyzed, for each column; NULL for one that keeps its value. */
bool skep_assigned_values(const SkepRewrite *rewrite, const SkepMergeAction *action,
                          const SkepPlan *source, SkepExprList *values, GError **error);
