/* same_text.h - whether two parts of a parsed statement were written alike. */
#pragma once

#include "plan/plan.h"

/* Unlike skep_expr_equal() it looks into subqueries, and takes ALIASes by name. In doubt it says
 * no. */
bool skep_written_alike(const SkepExpr *a, const SkepExpr *b);
