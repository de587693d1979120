/* bind.h - finds built-in functions, and binds calls and casts to their implementations. */
#pragma once

#include "eval/function.h"

/* By name or alias, in any letter case; NULL if there is none. Finds internal ones too. */
const SkepFunction *skep_function_find(const char *name);
/* Every name and alias that SQL can use, sorted; ends with NULL. */
const char *const *skep_function_names(void);

/* Adds one that the build did not list, under a free name. Only before the first statement. */
void skep_function_register(const SkepFunction *function);

/* Turns an UNRESOLVED_CALL whose children are resolved, or NAMED_ARGUMENTs of such, into a CALL or
 * an AGGREGATE. */
const SkepExpr *skep_bind_call(SkepContext *context, const SkepFunction *function,
                               const SkepExpr *unresolved, GError **error);

/* Calls of built-ins, for rules and expansions. Arguments end with NULL. If *error is already set,
 * they do nothing and return NULL, so calls can nest and be checked once. */
const SkepExpr *skep_call_new(SkepContext *context, GError **error, const char *name,
                              ...) G_GNUC_NULL_TERMINATED;
const SkepExpr *skep_call_new_in_mode(SkepContext *context, SkepMode mode, const char *name,
                                      SkepExprList args, GError **error);
/* Another aggregate over the same rows as `model`: with its DISTINCT and FILTER, in its mode. */
const SkepExpr *skep_aggregate_like(SkepContext *context, const SkepExpr *model, const char *name,
                                    SkepExprList args, GError **error);

/* Binds a CAST from the parser, whose child is resolved. */
const SkepExpr *skep_bind_cast(SkepContext *context, const SkepExpr *cast, GError **error);
/* An implicit cast in the session's mode; `expr` itself if it has the type. NULL for NULL. */
const SkepExpr *skep_cast_new(SkepContext *context, const SkepExpr *expr, const SkepType *type,
                              GError **error);
const SkepExpr *skep_cast_new_in_mode(SkepContext *context, SkepMode mode, const SkepExpr *expr,
                                      const SkepType *type, GError **error);

/* For `bind` hooks. */

bool skep_binding_cast(SkepBinding *binding, size_t index, const SkepType *type, GError **error);
/* The argument's value, which may be NULL in SQL's sense; NULL if it is not constant or cannot be
 * computed, which leaves the failure to the rows that reach it. */
const SkepVector *skep_binding_constant(SkepBinding *binding, size_t index);
/* Fails with "Cannot resolve f(...): <reason>". */
bool skep_binding_fail(SkepBinding *binding, GError **error, SkepCondition condition,
                       const char *format, ...) G_GNUC_PRINTF(4, 5);
/* Fails with UNEXPECTED_INPUT_TYPE, saying what the argument should have been. */
bool skep_binding_fail_type(SkepBinding *binding, size_t index, const char *expected,
                            GError **error);
