/* estimate.h - guesses how many rows a plan gives. A guess never decides an answer.
 *
 * Plans are estimated from the bottom up, and each node keeps its guess in `estimated_rows`.
 * Scans' figures come from footers and samples; a column's are fetched only when asked for. */
#pragma once

#include "optimizer/rewriting.h"

typedef struct {
    double n_distinct; /* where the column is made; there may be fewer rows further up */
    double domain;     /* how many values it draws from, whatever filters on other columns drop */
    double null_fraction;
    bool has_bounds;
    int64_t low, high;
    const SkepPlan *scan;      /* where its values come from, if from one; else NULL */
    const SkepExpr *attribute; /* in that scan */
    double table_rows;         /* before any filter */
} SkepColumnGuess;

/* The node with its estimate. Its children have theirs, and so have the CTEs that it reads. Not
 * for a JOIN, whose estimate the join graph makes and gives to skep_with_rows(). */
const SkepPlan *skep_with_estimate(SkepOptimizer *optimizer, const SkepPlan *plan);
const SkepPlan *skep_with_rows(SkepOptimizer *optimizer, const SkepPlan *plan, double n_rows);
/* Of an estimated plan, looking through nodes that were put on top since. At least 1. */
double skep_rows_of(const SkepPlan *plan);

/* These take expressions over the columns of estimated plans. */
SkepColumnGuess skep_guess_column(SkepOptimizer *optimizer, const SkepExpr *expr);
double skep_guess_selectivity(SkepOptimizer *optimizer, const SkepExpr *condition);
/* How many different values `keys` take together among so many rows. */
double skep_guess_groups(SkepOptimizer *optimizer, SkepExprList keys, double n_rows);
/* The domain of a join key, as rows that hold the values of `partner` meet it: a row of theirs
 * finds (the key's rows / this) partners. */
double skep_guess_key_domain(SkepOptimizer *optimizer, const SkepColumnGuess *key,
                             const SkepColumnGuess *partner);
