/* collations.h - which collation a call's strings are taken in. Binding calls the first two. */
#pragma once

#include "eval/function.h"

/* Gives all the call's strings one collation, if its function combines them. */
bool skep_unify_collations(SkepBinding *binding, const char **collation, GError **error);
/* Gives the strings in a result that collation. */
void skep_collate_result(SkepBinding *binding, const char *collation);

/* The same as skep_unify_collations() for the operands of an IN, a CASE or a COALESCE. */
bool skep_unify_operand_collations(SkepContext *context, const SkepExpr *expr,
                                   SkepExprList *operands, GError **error);
