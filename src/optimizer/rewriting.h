/* rewriting.h - the state that the optimizer's rules share, and short ways to build plans.
 *
 * Rules build many small expressions, each of which could fail only by a bug, a cancel or a full
 * stack. So the first failure is kept in the state, builders go on with a stand-in, recursions
 * stop descending, and the rule reports it once, through skep_rule_result(). */
#pragma once

#include "plan/expr_table.h"
#include "plan/rule_executor.h"

typedef struct SkepEstimator SkepEstimator;

typedef struct {
    SkepContext *context;
    SkepArena *arena;
    bool enabled; /* whether the optional rules run */
    GError *failure;
    SkepEstimator *estimator;
} SkepOptimizer;

/* What a rule's `apply` returns: `plan`, or NULL with the failure that was kept. */
const SkepPlan *skep_rule_result(SkepOptimizer *optimizer, const SkepPlan *plan, GError **error);
/* Every recursion over a plan asks this, and otherwise returns what it was given. */
bool skep_may_descend(SkepOptimizer *optimizer);
void skep_optimizer_fail(SkepOptimizer *optimizer, SkepCondition condition, SkepSpan span,
                         const char *message);

/* Walking. */

typedef const SkepPlan *(*SkepPlanMapper)(void *state, const SkepPlan *plan);
typedef const SkepExpr *(*SkepExprMapper)(void *state, const SkepExpr *expr);

/* The node with `map` applied to each child; the node itself if none changed. */
const SkepPlan *skep_map_children(SkepOptimizer *optimizer, const SkepPlan *plan,
                                  SkepPlanMapper map, void *state);
/* skep_expr_rewrite() for a callback that cannot fail. */
const SkepExpr *skep_map_expr(SkepOptimizer *optimizer, const SkepExpr *expr, SkepWalk walk,
                              SkepFacts wanted, SkepExprMapper map, void *state);
SkepExprList skep_map_exprs(SkepOptimizer *optimizer, SkepExprList exprs, SkepWalk walk,
                            SkepFacts wanted, SkepExprMapper map, void *state);

/* Expressions. */

/* A call of a built-in; `second` may be NULL. */
const SkepExpr *skep_build_call(SkepOptimizer *optimizer, const char *name, const SkepExpr *first,
                                const SkepExpr *second);
const SkepExpr *skep_build_call_in_mode(SkepOptimizer *optimizer, SkepMode mode, const char *name,
                                        SkepExprList args);
const SkepExpr *skep_build_cast(SkepOptimizer *optimizer, SkepMode mode, const SkepExpr *expr,
                                const SkepType *type);
const SkepExpr *skep_build_bigint(SkepOptimizer *optimizer, int64_t value);
const SkepExpr *skep_build_coalesce(SkepOptimizer *optimizer, const SkepExpr *first,
                                    const SkepExpr *second);
/* `expr` if it is an ATTRIBUTE, else an ALIAS over it. */
const SkepExpr *skep_build_named(SkepOptimizer *optimizer, const SkepExpr *expr, const char *name);
/* Where the ATTRIBUTE or ALIAS that gives `expr` stands in the list, which gets one if need be. */
size_t skep_find_or_add_named(SkepOptimizer *optimizer, SkepExprList *named, const SkepExpr *expr,
                              const char *name);
/* A new ATTRIBUTE with the name and type of each of `models`. */
SkepExprList skep_build_columns_like(SkepOptimizer *optimizer, SkepExprList models);
SkepExprList skep_attributes_of(SkepArena *arena, SkepExprList named);

/* A map from the id of each of `from` to the expression at the same place in `to`. */
SkepIdMap *skep_map_by_position(SkepArena *arena, SkepExprList from, SkepExprList to);
/* A map from the id of each ALIAS to its child. */
SkepIdMap *skep_map_of_definitions(SkepArena *arena, SkepExprList named);
/* Substitutes in each. An ATTRIBUTE that is replaced does not keep its id; see the next. */
SkepExprList skep_substitute_all(SkepArena *arena, SkepExprList exprs, const SkepIdMap *map);
/* The same for ATTRIBUTEs and ALIASes, which keep their ids. */
SkepExprList skep_substitute_named(SkepArena *arena, SkepExprList named, const SkepIdMap *map);
/* NULL if the result would be much larger, or if a TRY would swallow a column's error. */
const SkepExpr *skep_substitute_within_reason(SkepArena *arena, const SkepExpr *expr,
                                              const SkepIdMap *map);
/* Adds `expr` unless an equal one is there, and says whether it did. */
bool skep_exprs_add_new(SkepArena *arena, SkepExprList *list, const SkepExpr *expr);

/* Plans. */

/* The child itself if that is what the expressions come to. */
const SkepPlan *skep_project_new(SkepArena *arena, SkepExprList named, const SkepPlan *child);
/* The child's columns, then these. */
const SkepPlan *skep_project_more(SkepArena *arena, SkepExprList named, const SkepPlan *child);
/* The child's columns, then a NULL under the id of each of `columns`. */
const SkepPlan *skep_pad_with_nulls(SkepArena *arena, const SkepPlan *child, SkepExprList columns);
/* `second` is NULL for a node with one child. */
const SkepPlan *skep_plan_with_inputs(SkepArena *arena, const SkepPlan *plan, SkepExprList exprs,
                                      const SkepPlan *first, const SkepPlan *second);
const SkepPlan *skep_union_new(SkepArena *arena, SkepExprList columns, SkepPlanList children);
const SkepPlan *skep_limit_new(SkepOptimizer *optimizer, int64_t count, const SkepPlan *child);
/* The child's columns, then each row's number within its partition, from 1. */
const SkepPlan *skep_number_rows(SkepOptimizer *optimizer, SkepExprList partition,
                                 SkepExprList order, const SkepPlan *child);
/* A copy under new ids. */
const SkepPlan *skep_copy_plan(SkepOptimizer *optimizer, const SkepPlan *plan);

static inline const SkepExpr *skep_last_column(const SkepPlan *plan)
{
    return plan->output.items[plan->output.n - 1];
}

static inline SkepExprList skep_group_keys(const SkepPlan *group)
{
    return skep_exprs_slice(group->exprs, 0, group->n_keys);
}

static inline SkepExprList skep_group_aggregates(const SkepPlan *group)
{
    return skep_exprs_slice(group->exprs, group->n_keys, group->exprs.n - group->n_keys);
}

/* Of a LIMIT whose expressions are literals. The count is -1 for all rows. */
int64_t skep_limit_count(const SkepPlan *limit);
int64_t skep_limit_offset(const SkepPlan *limit);
