/* resolver.h - resolves a plan from its leaves up, in one pass.
 *
 * Each function takes a node as the parser left it, and the scope of the query around it, if that
 * is a subquery or the right side of a lateral join. It resolves the node's children itself, and
 * returns a resolved plan, or NULL with *error set. */
#pragma once

#include "analyzer/scope.h"

typedef const SkepPlan *SkepResolver(SkepAnalyzer *analyzer, const SkepScope *outer,
                                     const SkepPlan *plan, GError **error);

/* Of any kind. The result may have hidden columns, for the clauses above it. */
SkepResolver skep_resolve_plan;
/* The same without hidden columns, for a query that stands by itself. */
SkepResolver skep_resolve_subplan;

/* A select list and the clauses above it, or those clauses over anything else. */
SkepResolver skep_resolve_select;
SkepResolver skep_resolve_join;
SkepResolver skep_resolve_set_operation;
SkepResolver skep_resolve_inline_table;
SkepResolver skep_resolve_table_function;
SkepResolver skep_resolve_lateral_view;
SkepResolver skep_resolve_cte;
SkepResolver skep_resolve_cte_reference;
SkepResolver skep_resolve_recursion;
SkepResolver skep_resolve_pivot;
SkepResolver skep_resolve_unpivot;
SkepResolver skep_resolve_pipe;

/* Gives a resolved plan's columns the names of t(a, b). */
const SkepPlan *skep_rename_columns(SkepContext *context, const SkepPlan *plan, SkepName names,
                                    GError **error);
/* Casts a resolved plan's columns to `types`, where they differ. */
const SkepPlan *skep_cast_columns(SkepContext *context, const SkepPlan *plan,
                                  const SkepType *const *types, GError **error);

/* A GENERATE of a resolved call over `child`. `names` may be empty. */
const SkepPlan *skep_generate_new(SkepContext *context, const SkepExpr *call, SkepName names,
                                  const SkepPlan *child, GError **error);

/* Computes the windows of `exprs` over `plan`, and puts their columns in their places there. */
const SkepPlan *skep_extract_windows(SkepContext *context, SkepExprList exprs,
                                     const SkepPlan *plan);

const SkepPlan *skep_call_read_files(SkepAnalyzer *analyzer, const SkepPlan *plan,
                                     SkepExprList args, GError **error);
const SkepRows *skep_list_collations(SkepArena *arena);
