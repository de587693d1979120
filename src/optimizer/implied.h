/* implied.h - conditions that follow from others, and can run earlier than those. */
#pragma once

#include "optimizer/rewriting.h"

/* A condition on `columns` alone that cannot fail and is true wherever `conjunct` is true, or
 * fails; NULL if none is found. */
const SkepExpr *skep_implied_on(SkepOptimizer *optimizer, const SkepExpr *conjunct,
                                const SkepIdMap *columns);

/* With a = b among `equalities`, where only b is one of `columns`: b < 5 for each a < 5. */
SkepExprList skep_implied_by_equalities(SkepOptimizer *optimizer, SkepExprList equalities,
                                        SkepExprList conjuncts, const SkepIdMap *columns);
