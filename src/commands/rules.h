/* rules.h - the rules that commands add to the analyzer, and what other commands share of them. */
#pragma once

#include "commands/handlers.h"

static inline SkepSessionCatalog *skep_rule_catalog(const SkepRuleCall *call)
{
    return *(SkepSessionCatalog **) call->owner;
}

/* Whether a parsed expression is the keyword DEFAULT. */
bool skep_expr_is_default(const SkepExpr *expr);

/* The parsed default of a variable, or NULL as a literal. */
const SkepExpr *skep_variable_default(SkepSessionCatalog *catalog, SkepContext *context,
                                      SkepName name, GError **error);
