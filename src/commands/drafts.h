/* drafts.h - pieces of the queries that commands write for themselves, in the shapes that the
 * parser would give them. */
#pragma once

#include "plan/plan.h"
#include "vector/builder.h"

const SkepExpr *skep_draft_name(SkepArena *arena, const char *name);
/* The arguments end with NULL. */
const SkepExpr *skep_draft_call(SkepArena *arena, const char *function, ...) G_GNUC_NULL_TERMINATED;
const SkepExpr *skep_draft_call_of(SkepArena *arena, const char *function, SkepExprList arguments);
const SkepExpr *skep_draft_field(SkepArena *arena, const SkepExpr *base, const char *field);
/* CASE WHEN condition THEN value END */
const SkepExpr *skep_draft_when(SkepArena *arena, const SkepExpr *condition, const SkepExpr *value);

/* All of the child's columns, and then `value` under this name. */
const SkepPlan *skep_draft_extend(SkepContext *context, const SkepPlan *child, const char *name,
                                  const SkepExpr *value);
/* The child itself for a NULL condition. */
const SkepPlan *skep_draft_filter(SkepArena *arena, const SkepPlan *child,
                                  const SkepExpr *condition);
/* Gives the key, unless it is NULL, and then the aggregates. */
const SkepPlan *skep_draft_aggregate(SkepContext *context, const SkepPlan *child,
                                     const SkepExpr *key, SkepExprList aggregates);
const SkepPlan *skep_draft_alias(SkepArena *arena, const SkepPlan *child, SkepName name);
const SkepPlan *skep_plan_of_rows(SkepArena *arena, const SkepRows *rows, SkepExprList columns);
/* What database.name resolves to, for a table that is only these rows. */
const SkepPlan *skep_plan_of_listing(SkepContext *context, const SkepRows *rows,
                                     const char *database, const char *name);
