/* sql_function.h - what a call of a scalar function that is written in SQL carries. */
#pragma once

#include "analyzer/callee.h"

/* The `prepared` of the call's implementation. Each call has a body of its own. */
typedef struct {
    SkepExprList parameters; /* ATTRIBUTEs */
    const SkepExpr *value;   /* over them */
} SkepSqlBody;
