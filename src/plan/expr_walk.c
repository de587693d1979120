/* expr_walk.c - visiting and rewriting expressions. */
#include "plan/expr.h"

typedef struct {
    SkepArena *arena;
    SkepWalk walk;
    SkepFacts wanted;
    SkepExprRewriter rewrite;
    void *data;
} Rewrite;

static const SkepExpr *rewrite_tree(const Rewrite *how, const SkepExpr *expr, GError **error);

static const SkepExpr *rewrite_children(const Rewrite *how, const SkepExpr *expr, GError **error)
{
    SkepExprList children = expr->children;
    for (size_t i = 0; i < children.n; i++) {
        const SkepExpr *child = rewrite_tree(how, children.items[i], error);
        if (child == NULL)
            return NULL;
        if (child == children.items[i])
            continue;
        if (children.items == expr->children.items)
            children = skep_exprs_copy(how->arena, children);
        children.items[i] = child;
    }
    return children.items == expr->children.items
               ? expr
               : skep_expr_with_children(how->arena, expr, children);
}

static const SkepExpr *rewrite_tree(const Rewrite *how, const SkepExpr *expr, GError **error)
{
    if (how->wanted != 0 && !skep_expr_has(expr, how->wanted))
        return expr;
    if (expr->children.n > 0 && !skep_check_stack(error))
        return NULL;
    if (how->walk == SKEP_BOTTOM_UP) {
        expr = rewrite_children(how, expr, error);
        return expr == NULL ? NULL : how->rewrite(expr, how->data, error);
    }
    const SkepExpr *result = how->rewrite(expr, how->data, error);
    if (result == NULL || (result != expr && how->walk == SKEP_TOP_DOWN_UNTIL))
        return result;
    return rewrite_children(how, result, error);
}

const SkepExpr *skep_expr_rewrite(SkepArena *arena, const SkepExpr *expr, SkepWalk walk,
                                  SkepFacts wanted, SkepExprRewriter rewrite, void *data,
                                  GError **error)
{
    const SkepExpr *result =
        rewrite_tree(&(Rewrite){ arena, walk, wanted, rewrite, data }, expr, error);
    if (result == NULL || result->depth <= SKEP_MAX_DEPTH)
        return result;
    skep_fail_at(error, SKEP_ERROR_NESTING_TOO_DEEP, expr->span,
                 "The expression is nested more than %d levels deep.", SKEP_MAX_DEPTH);
    return NULL;
}

void skep_expr_visit(const SkepExpr *expr, SkepFacts wanted, SkepExprVisitor visit, void *data)
{
    if ((wanted != 0 && !skep_expr_has(expr, wanted)) || !visit(expr, data))
        return;
    for (size_t i = 0; i < expr->children.n; i++)
        skep_expr_visit(skep_expr_child(expr, i), wanted, visit, data);
}

static bool collect_attribute(const SkepExpr *expr, void *attributes)
{
    if (expr->kind == SKEP_EXPR_ATTRIBUTE)
        skep_id_map_put(attributes, expr->id, expr);
    return true;
}

void skep_expr_collect_attributes(const SkepExpr *expr, SkepIdMap *attributes)
{
    skep_expr_visit(expr, SKEP_HAS(SKEP_EXPR_ATTRIBUTE), collect_attribute, attributes);
}

bool skep_expr_reads_only(const SkepExpr *expr, const SkepIdMap *attributes)
{
    if (expr->kind == SKEP_EXPR_ATTRIBUTE)
        return skep_id_map_get(attributes, expr->id) != NULL;
    if (!skep_expr_has(expr, SKEP_HAS(SKEP_EXPR_ATTRIBUTE)))
        return true;
    for (size_t i = 0; i < expr->children.n; i++) {
        if (!skep_expr_reads_only(skep_expr_child(expr, i), attributes))
            return false;
    }
    return true;
}

const SkepExpr *skep_expr_substitute(SkepArena *arena, const SkepExpr *expr, const SkepIdMap *map)
{
    if (expr->kind == SKEP_EXPR_ATTRIBUTE) {
        const SkepExpr *replacement = skep_id_map_get(map, expr->id);
        return replacement != NULL ? replacement : expr;
    }
    if (!skep_expr_has(expr, SKEP_HAS(SKEP_EXPR_ATTRIBUTE)))
        return expr;
    SkepExprList children = { 0 };
    for (size_t i = 0; i < expr->children.n; i++)
        skep_exprs_add(arena, &children,
                       skep_expr_substitute(arena, skep_expr_child(expr, i), map));
    return skep_expr_with_children(arena, expr, children);
}

bool skep_reads_any(const SkepExpr *expr, const SkepIdMap *attributes)
{
    if (expr->kind == SKEP_EXPR_ATTRIBUTE)
        return skep_id_map_get(attributes, expr->id) != NULL;
    if (!skep_expr_has(expr, SKEP_HAS(SKEP_EXPR_ATTRIBUTE)))
        return false;
    for (size_t i = 0; i < expr->children.n; i++) {
        if (skep_reads_any(skep_expr_child(expr, i), attributes))
            return true;
    }
    return false;
}
