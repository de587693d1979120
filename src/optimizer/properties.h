/* properties.h - what is certain about an expression or a plan, whatever the data. */
#pragma once

#include "optimizer/rewriting.h"

static inline bool skep_is_deterministic(const SkepExpr *expr)
{
    return !skep_expr_has(expr, SKEP_HAS_NONDETERMINISTIC);
}

static inline bool skep_all_deterministic(SkepExprList exprs)
{
    return (skep_exprs_facts(exprs) & SKEP_HAS_NONDETERMINISTIC) == 0;
}

static inline bool skep_can_fail(const SkepExpr *expr)
{
    return skep_expr_has(expr, SKEP_HAS_FALLIBLE);
}

/* Whether it may be computed for any rows, any number of times. */
static inline bool skep_moves_freely(const SkepExpr *expr)
{
    return !skep_expr_has(expr, SKEP_HAS_FALLIBLE | SKEP_HAS_NONDETERMINISTIC);
}

static inline bool skep_all_move_freely(SkepExprList exprs)
{
    return (skep_exprs_facts(exprs) & (SKEP_HAS_FALLIBLE | SKEP_HAS_NONDETERMINISTIC)) == 0;
}

bool skep_is_true(const SkepExpr *expr);
bool skep_is_false(const SkepExpr *expr);
/* A literal that no filter lets through: FALSE or NULL. */
bool skep_is_never_true(const SkepExpr *expr);
/* `=` or `<=>`. */
bool skep_is_equality(const SkepExpr *expr);
/* `=`, `<`, `<=`, `>` or `>=`. */
bool skep_is_comparison(const SkepExpr *expr);
/* A scalar call or a cast that gives NULL when any argument is NULL. */
bool skep_is_strict(const SkepExpr *expr);
/* Whether values that compare equal are the same to every function. */
bool skep_equal_means_same(const SkepType *type);

/* Whether `expr` is NULL, and whether a condition is not true, when all `attributes` are NULL. */
bool skep_is_null_without(const SkepExpr *expr, const SkepIdMap *attributes);
bool skep_rejects_nulls(const SkepExpr *condition, const SkepIdMap *attributes);

/* The LITERAL that an AGGREGATE gives for no rows; NULL if that is not known. */
const SkepExpr *skep_value_of_no_rows(SkepOptimizer *optimizer, const SkepExpr *aggregate);
bool skep_order_matters(const SkepExpr *aggregate);
bool skep_ignores_duplicates(const SkepExpr *aggregate);

bool skep_is_empty(const SkepPlan *plan);
bool skep_has_one_row(const SkepPlan *plan);
bool skep_has_at_most_one_row(const SkepPlan *plan);
/* Whether no two rows agree in all of `attributes`. */
bool skep_is_unique_on(SkepArena *arena, const SkepPlan *plan, const SkepIdMap *attributes);
/* Whether the join gives each row of its left side once or more, or drops it, on its own: every
 * type but RIGHT and FULL. */
bool skep_join_follows_left(const SkepPlan *join);

/* If `conjunct` equates something of `side` with something that reads none of it, sets both. */
bool skep_split_equality(const SkepExpr *conjunct, const SkepIdMap *side, const SkepExpr **inside,
                         const SkepExpr **outside);
/* The columns of `side` that a join's conjuncts equate with the other side. */
SkepIdMap *skep_equated_columns(SkepArena *arena, SkepExprList conjuncts, const SkepPlan *side);
/* From each column of an EXPAND that is the same in every copy of a row, to its source. */
SkepIdMap *skep_unexpanded_columns(SkepArena *arena, const SkepPlan *expand);
