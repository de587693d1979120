/* expand.c - replaces calls that stand for other calls. */
#include "eval/evaluator.h"

typedef struct {
    SkepArena *arena;
    const SkepExpr *window;
} Distribution;

static const SkepExpr *put_under_window(const SkepExpr *expr, void *data, GError **error)
{
    const Distribution *distribution = data;
    if (expr->kind != SKEP_EXPR_AGGREGATE)
        return expr;
    SkepExprList children = skep_exprs_copy(distribution->arena, distribution->window->children);
    children.items[0] = expr;
    return skep_expr_with_children(distribution->arena, distribution->window, children);
}

static const SkepExpr *expand_node(const SkepExpr *expr, void *data, GError **error)
{
    SkepContext *context = data;
    /* avg(x) OVER w has become (sum(x) / count(x)) OVER w, and each of those needs the window. */
    if (expr->kind == SKEP_EXPR_WINDOW && skep_expr_child(expr, 0)->kind != SKEP_EXPR_AGGREGATE)
        return skep_expr_rewrite(context->arena, skep_expr_child(expr, 0), SKEP_TOP_DOWN_UNTIL,
                                 SKEP_HAS(SKEP_EXPR_AGGREGATE), put_under_window,
                                 &(Distribution){ context->arena, expr }, error);
    bool is_call = expr->kind == SKEP_EXPR_CALL || expr->kind == SKEP_EXPR_CAST ||
                   expr->kind == SKEP_EXPR_AGGREGATE;
    if (!is_call || !expr->resolved || expr->call.implementation->expand == NULL)
        return expr;
    const SkepExpr *expansion = expr->call.implementation->expand(context, expr, error);
    return expansion == NULL ? NULL : skep_expand_calls(context, expansion, error);
}

const SkepExpr *skep_expand_calls(SkepContext *context, const SkepExpr *expr, GError **error)
{
    return skep_expr_rewrite(context->arena, expr, SKEP_BOTTOM_UP, SKEP_HAS_EXPANDABLE, expand_node,
                             context, error);
}
