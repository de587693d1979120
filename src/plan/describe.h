/* describe.h - expressions and plans as text. */
#pragma once

#include "plan/plan.h"

/* The name that Spark gives a column that has no alias: (a + 1), count(DISTINCT b). */
char *skep_expr_column_name(SkepArena *arena, const SkepExpr *expr);

/* As EXPLAIN shows it, with ids and implicit casts: (cast(a#1 as bigint) + 1). */
void skep_expr_append_text(GString *text, const SkepExpr *expr);

/* Adds to the end of a node's line, as EXPLAIN ANALYZE does. */
typedef void (*SkepPlanAnnotator)(GString *text, const SkepPlan *plan, void *data);

/* The node's own line, with its end. */
void skep_plan_append_line(GString *text, const SkepPlan *plan);
/* A tree with a line for each node, at any stage. `annotate` may be NULL. */
void skep_plan_append_text(GString *text, const SkepPlan *plan, SkepPlanAnnotator annotate,
                           void *data);
