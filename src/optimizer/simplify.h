/* simplify.h - cheaper expressions that give the same values. */
#pragma once

#include "optimizer/rewriting.h"

const SkepExpr *skep_simplify(SkepOptimizer *optimizer, const SkepExpr *expr);
/* Simplified and split, without TRUE and without repeats. */
SkepExprList skep_simplify_conjuncts(SkepOptimizer *optimizer, SkepExprList conjuncts);
/* Without repeats. */
SkepExprList skep_distinct_exprs(SkepArena *arena, SkepExprList exprs);

/* For one node whose children are simplified. */
const SkepExpr *skep_simplify_comparison(SkepOptimizer *optimizer, const SkepExpr *comparison);
const SkepExpr *skep_simplify_in(SkepOptimizer *optimizer, const SkepExpr *in);
/* The comparison that is true where this one is false; NULL for `=`. */
const SkepExpr *skep_negate_comparison(SkepOptimizer *optimizer, const SkepExpr *comparison);
