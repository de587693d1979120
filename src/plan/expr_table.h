/* expr_table.h - a set or map of expressions that stays fast when it is large. */
#pragma once

#include "plan/expr.h"

/* Its keys compare as skep_expr_equal() does. It lives in the arena. */
GHashTable *skep_expr_table_new(SkepArena *arena);
