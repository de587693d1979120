/* expr_table.c - a set or map of expressions that stays fast when it is large. */
#include "plan/expr_table.h"

static guint hash_expr(gconstpointer expr)
{
    return (guint) ((const SkepExpr *) expr)->hash;
}

static gboolean exprs_equal(gconstpointer a, gconstpointer b)
{
    return skep_expr_equal(a, b);
}

GHashTable *skep_expr_table_new(SkepArena *arena)
{
    return skep_arena_own(arena, g_hash_table_new(hash_expr, exprs_equal),
                          (GDestroyNotify) g_hash_table_unref);
}
