/* implied.c - conditions that follow from others, and can run earlier than those. */
#include "optimizer/implied.h"

#include "optimizer/properties.h"
#include "optimizer/simplify.h"

/* True where `conjunct` is true or fails, so that the original still sees the failing rows. */
static const SkepExpr *without_failure(SkepOptimizer *optimizer, const SkepExpr *conjunct)
{
    SkepArena *arena = optimizer->arena;
    const SkepExpr *yes = skep_literal_boolean(arena, true);
    const SkepExpr *holds =
        skep_build_coalesce(optimizer, conjunct, skep_literal_boolean(arena, false));
    return skep_build_coalesce(
        optimizer, skep_expr_of(arena, SKEP_EXPR_TRY, skep_exprs_of(arena, holds, NULL)), yes);
}

const SkepExpr *skep_implied_on(SkepOptimizer *optimizer, const SkepExpr *conjunct,
                                const SkepIdMap *columns)
{
    SkepArena *arena = optimizer->arena;
    if (!skep_reads_any(conjunct, columns) || !skep_is_deterministic(conjunct))
        return NULL;
    if (skep_expr_reads_only(conjunct, columns))
        return skep_can_fail(conjunct) ? without_failure(optimizer, conjunct) : conjunct;
    if (conjunct->kind != SKEP_EXPR_AND && conjunct->kind != SKEP_EXPR_OR)
        return NULL;

    SkepExprList parts = { 0 };
    for (size_t i = 0; i < conjunct->children.n; i++) {
        const SkepExpr *part = skep_implied_on(optimizer, skep_expr_child(conjunct, i), columns);
        if (part != NULL)
            skep_exprs_add(arena, &parts, part);
        else if (conjunct->kind == SKEP_EXPR_OR)
            return NULL;
    }
    if (conjunct->kind == SKEP_EXPR_OR)
        return skep_simplify(optimizer, skep_or_new(arena, parts));
    return parts.n == 0 ? NULL : skep_and_new(arena, parts);
}

/* Such a test cannot tell equal values apart. */
static bool compares_with_literals(const SkepExpr *conjunct, const SkepExpr *column)
{
    if (conjunct->kind != SKEP_EXPR_IN && !skep_is_comparison(conjunct))
        return false;
    SkepExprList others = skep_exprs_slice(conjunct->children, 1, conjunct->children.n - 1);
    return skep_expr_equal(skep_expr_child(conjunct, 0), column) &&
           skep_exprs_facts(others) == SKEP_HAS(SKEP_EXPR_LITERAL);
}

SkepExprList skep_implied_by_equalities(SkepOptimizer *optimizer, SkepExprList equalities,
                                        SkepExprList conjuncts, const SkepIdMap *columns)
{
    enum {
        MAX_EQUALITIES = 64
    };
    SkepArena *arena = optimizer->arena;
    SkepExprList implied = { 0 };
    for (size_t i = 0; i < MIN(equalities.n, MAX_EQUALITIES); i++) {
        const SkepExpr *inside = NULL;
        const SkepExpr *outside = NULL;
        if (!skep_split_equality(equalities.items[i], columns, &inside, &outside) ||
            inside->kind != SKEP_EXPR_ATTRIBUTE || outside->kind != SKEP_EXPR_ATTRIBUTE ||
            !skep_type_equal(inside->type, outside->type))
            continue;
        for (size_t j = 0; j < conjuncts.n; j++) {
            if (!compares_with_literals(conjuncts.items[j], outside))
                continue;
            SkepExprList children = skep_exprs_copy(arena, conjuncts.items[j]->children);
            children.items[0] = inside;
            skep_exprs_add(arena, &implied,
                           skep_expr_with_children(arena, conjuncts.items[j], children));
        }
    }
    return implied;
}
