/* callee.h - finds the function that a call names. */
#pragma once

#include "analyzer/scope.h"
#include "functions/bind.h"

/* At most one is set. */
typedef struct {
    const SkepFunction *builtin;
    const SkepSqlFunction *written;
} SkepCallee;

/* A temporary function hides a built-in one, which hides one of the current database. */
bool skep_find_callee(SkepAnalyzer *analyzer, SkepName name, SkepSpan span, SkepCallee *callee,
                      GError **error);
/* The same for an UNRESOLVED_CALL, and it is an error if there is none. */
bool skep_require_callee(SkepAnalyzer *analyzer, const SkepExpr *call, SkepCallee *callee,
                         GError **error);

/* Calls of functions written in SQL, with resolved arguments. */
const SkepExpr *skep_call_sql_function(SkepAnalyzer *analyzer, const SkepSqlFunction *function,
                                       const SkepExpr *call, GError **error);
const SkepPlan *skep_call_sql_table_function(SkepAnalyzer *analyzer,
                                             const SkepSqlFunction *function, SkepExprList args,
                                             SkepSpan span, GError **error);

/* What ResolveSQLFunctions and HandleNullInputsForUDF do, for an expression that is needed at once.
 */
const SkepExpr *skep_inline_sql_functions(SkepContext *context, const SkepExpr *expr,
                                          GError **error);
const SkepExpr *skep_guard_native_calls(SkepContext *context, const SkepExpr *expr, GError **error);
