/* simplify.c - folds constants and simplifies logic.
 *
 * A constant that fails is left as it is, to fail only if a row reaches it. Children of AND, OR,
 * CASE and COALESCE keep their order, because earlier ones guard later ones. */
#include "optimizer/simplify.h"

#include "eval/evaluator.h"
#include "optimizer/properties.h"
#include "optimizer/rules.h"

SkepExprList skep_distinct_exprs(SkepArena *arena, SkepExprList exprs)
{
    enum {
        FEW = 32
    };
    SkepExprList distinct = { 0 };
    GHashTable *seen = exprs.n > FEW ? skep_expr_table_new(arena) : NULL;
    for (size_t i = 0; i < exprs.n; i++) {
        if (seen == NULL)
            skep_exprs_add_new(arena, &distinct, exprs.items[i]);
        else if (g_hash_table_add(seen, (void *) exprs.items[i]))
            skep_exprs_add(arena, &distinct, exprs.items[i]);
    }
    return distinct;
}

static const SkepExpr *negate(SkepOptimizer *optimizer, const SkepExpr *expr);

/* NOT `expr` without a NOT on top; NULL if there is no such form. */
static const SkepExpr *push_negation(SkepOptimizer *optimizer, const SkepExpr *expr)
{
    SkepArena *arena = optimizer->arena;
    if (expr->kind == SKEP_EXPR_AND || expr->kind == SKEP_EXPR_OR) {
        SkepExprList children = { 0 };
        for (size_t i = 0; i < expr->children.n; i++)
            skep_exprs_add(arena, &children, negate(optimizer, skep_expr_child(expr, i)));
        return (expr->kind == SKEP_EXPR_AND ? skep_or_new : skep_and_new)(arena, children);
    }
    if (skep_expr_is_call(expr, "not"))
        return skep_expr_child(expr, 0);
    if (skep_expr_is_call(expr, "isnull"))
        return skep_build_call(optimizer, "isnotnull", skep_expr_child(expr, 0), NULL);
    if (skep_expr_is_call(expr, "isnotnull"))
        return skep_build_call(optimizer, "isnull", skep_expr_child(expr, 0), NULL);
    return skep_is_comparison(expr) ? skep_negate_comparison(optimizer, expr) : NULL;
}

static const SkepExpr *negate(SkepOptimizer *optimizer, const SkepExpr *expr)
{
    const SkepExpr *negated = push_negation(optimizer, expr);
    return negated != NULL ? negated : skep_build_call(optimizer, "not", expr, NULL);
}

/* a = 1 OR a = 2 => a IN (1, 2). NULL if the branches are of another form. */
static const SkepExpr *equalities_to_in(SkepArena *arena, SkepExprList branches)
{
    SkepExprList children = { 0 };
    for (size_t i = 0; i < branches.n; i++) {
        const SkepExpr *branch = branches.items[i];
        if (branch->kind != SKEP_EXPR_IN && !skep_expr_is_call(branch, "="))
            return NULL;
        const SkepExpr *value = skep_expr_child(branch, 0);
        SkepExprList items = skep_exprs_slice(branch->children, 1, branch->children.n - 1);
        if (i == 0)
            skep_exprs_add(arena, &children, value);
        if (!skep_expr_equal(value, children.items[0]) || skep_type_is_nested(value->type) ||
            skep_exprs_facts(items) != SKEP_HAS(SKEP_EXPR_LITERAL) ||
            !skep_type_equal(value->type, items.items[0]->type))
            return NULL;
        skep_exprs_add_all(arena, &children, items);
    }
    return skep_expr_of(arena, SKEP_EXPR_IN, children);
}

static SkepExprList common_conjuncts(SkepArena *arena, SkepExprList branches)
{
    enum {
        MAX_COMPARED = 64
    };
    SkepExprList common = skep_conjuncts(arena, branches.items[0]);
    common.n = MIN(common.n, MAX_COMPARED);
    for (size_t i = 1; i < branches.n && common.n > 0; i++) {
        SkepExprList conjuncts = skep_conjuncts(arena, branches.items[i]);
        SkepExprList shared = { 0 };
        for (size_t j = 0; j < common.n; j++) {
            if (skep_moves_freely(common.items[j]) &&
                skep_exprs_find(conjuncts, common.items[j]) >= 0)
                skep_exprs_add(arena, &shared, common.items[j]);
        }
        common = shared;
    }
    return common;
}

static const SkepExpr *simplify_logic(SkepArena *arena, SkepExprKind kind, SkepExprList children);

/* (a AND b) OR (a AND c) => a AND (b OR c), which frees a join's equality. */
static const SkepExpr *factor_branches(SkepArena *arena, SkepExprList branches)
{
    SkepExprList common = common_conjuncts(arena, branches);
    if (common.n == 0)
        return NULL;
    SkepExprList rests = { 0 };
    for (size_t i = 0; i < branches.n; i++) {
        SkepExprList conjuncts = skep_conjuncts(arena, branches.items[i]);
        SkepExprList rest = { 0 };
        for (size_t j = 0; j < conjuncts.n; j++) {
            if (skep_exprs_find(common, conjuncts.items[j]) < 0)
                skep_exprs_add(arena, &rest, conjuncts.items[j]);
        }
        skep_exprs_add(arena, &rests, skep_and_new(arena, rest));
    }
    skep_exprs_add(arena, &common, simplify_logic(arena, SKEP_EXPR_OR, rests));
    return simplify_logic(arena, SKEP_EXPR_AND, common);
}

static const SkepExpr *simplify_logic(SkepArena *arena, SkepExprKind kind, SkepExprList children)
{
    bool is_and = kind == SKEP_EXPR_AND;
    SkepExprList open = { 0 };
    for (size_t i = 0; i < children.n; i++) {
        const SkepExpr *child = children.items[i];
        if (is_and ? skep_is_false(child) : skep_is_true(child))
            return child;
        if (child->kind == kind)
            skep_exprs_add_all(arena, &open, child->children);
        else if (!(is_and ? skep_is_true(child) : skep_is_false(child)))
            skep_exprs_add(arena, &open, child);
    }
    open = skep_distinct_exprs(arena, open);
    if (is_and)
        return skep_and_new(arena, open);
    const SkepExpr *better = open.n > 1 ? equalities_to_in(arena, open) : NULL;
    if (better == NULL && open.n > 1)
        better = factor_branches(arena, open);
    return better != NULL ? better : skep_or_new(arena, open);
}

/* Nested types may differ in what they allow to be NULL, so a branch cannot stand for the whole. */
static const SkepExpr *with_fewer_branches(SkepArena *arena, const SkepExpr *expr,
                                           SkepExprList children)
{
    if (children.n == expr->children.n || skep_type_is_nested(expr->type))
        return expr;
    if (children.n == 0)
        return skep_literal_null(arena, expr->type);
    return children.n == 1 ? children.items[0] : skep_expr_with_children(arena, expr, children);
}

static const SkepExpr *simplify_case(SkepArena *arena, const SkepExpr *expr)
{
    SkepExprList children = { 0 };
    for (size_t i = 0; i < expr->children.n; i += 2) {
        const SkepExpr *first = skep_expr_child(expr, i);
        if (i + 1 == expr->children.n) {
            skep_exprs_add(arena, &children, first);
        } else if (skep_is_true(first)) {
            skep_exprs_add(arena, &children, skep_expr_child(expr, i + 1));
            break;
        } else if (!skep_is_never_true(first)) {
            skep_exprs_add_all(arena, &children, skep_exprs_slice(expr->children, i, 2));
        }
    }
    return with_fewer_branches(arena, expr, children);
}

static const SkepExpr *simplify_coalesce(SkepArena *arena, const SkepExpr *expr)
{
    SkepExprList children = { 0 };
    for (size_t i = 0; i < expr->children.n; i++) {
        const SkepExpr *child = skep_expr_child(expr, i);
        if (skep_expr_is_null_literal(child))
            continue;
        skep_exprs_add(arena, &children, child);
        if (child->kind == SKEP_EXPR_LITERAL)
            break;
    }
    return with_fewer_branches(arena, expr, children);
}

static const SkepExpr *simplify_call(SkepOptimizer *optimizer, const SkepExpr *call)
{
    for (size_t i = 0; i < call->children.n; i++) {
        if (skep_expr_is_null_literal(skep_expr_child(call, i)) && skep_is_strict(call))
            return skep_literal_null(optimizer->arena, call->type);
    }
    if (skep_is_comparison(call))
        return skep_simplify_comparison(optimizer, call);
    const SkepExpr *pushed =
        skep_expr_is_call(call, "not") ? push_negation(optimizer, skep_expr_child(call, 0)) : NULL;
    return pushed != NULL ? pushed : call;
}

static const SkepExpr *simplify_node(void *state, const SkepExpr *expr)
{
    SkepOptimizer *optimizer = state;
    SkepArena *arena = optimizer->arena;
    bool computes = expr->kind >= SKEP_EXPR_CALL && expr->kind <= SKEP_EXPR_TRY;
    if (computes && skep_expr_is_foldable(expr)) {
        g_autoptr(GError) ignored = NULL;
        const SkepExpr *literal = skep_evaluate_constant(optimizer->context, expr, &ignored);
        return literal != NULL ? literal : expr;
    }
    switch (expr->kind) {
    case SKEP_EXPR_AND:
    case SKEP_EXPR_OR: {
        const SkepExpr *simple = simplify_logic(arena, expr->kind, expr->children);
        return skep_expr_equal(simple, expr) ? expr : simple;
    }
    case SKEP_EXPR_CASE:
        return simplify_case(arena, expr);
    case SKEP_EXPR_COALESCE:
        return simplify_coalesce(arena, expr);
    case SKEP_EXPR_IN:
        return skep_simplify_in(optimizer, expr);
    case SKEP_EXPR_CALL:
        return simplify_call(optimizer, expr);
    case SKEP_EXPR_TRY:
        return skep_can_fail(skep_expr_child(expr, 0)) ? expr : skep_expr_child(expr, 0);
    default:
        return expr;
    }
}

const SkepExpr *skep_simplify(SkepOptimizer *optimizer, const SkepExpr *expr)
{
    return skep_map_expr(optimizer, expr, SKEP_BOTTOM_UP, 0, simplify_node, optimizer);
}

SkepExprList skep_simplify_conjuncts(SkepOptimizer *optimizer, SkepExprList conjuncts)
{
    SkepArena *arena = optimizer->arena;
    SkepExprList simple = { 0 };
    for (size_t i = 0; i < conjuncts.n; i++) {
        const SkepExpr *conjunct = skep_simplify(optimizer, conjuncts.items[i]);
        if (!skep_is_true(conjunct))
            skep_exprs_add_all(arena, &simple, skep_conjuncts(arena, conjunct));
    }
    return skep_distinct_exprs(arena, simple);
}

static SkepExprList simplify_all(SkepOptimizer *optimizer, SkepExprList exprs)
{
    return skep_map_exprs(optimizer, exprs, SKEP_BOTTOM_UP, 0, simplify_node, optimizer);
}

/* The equalities of an IN must stay equalities. */
static SkepExprList simplify_join_conjuncts(SkepOptimizer *optimizer, const SkepPlan *join)
{
    SkepArena *arena = optimizer->arena;
    size_t n_kept = join->join.n_null_aware;
    SkepExprList conjuncts = { 0 };
    for (size_t i = 0; i < n_kept; i++) {
        const SkepExpr *equality = join->exprs.items[i];
        skep_exprs_add(
            arena, &conjuncts,
            skep_expr_with_children(arena, equality, simplify_all(optimizer, equality->children)));
    }
    SkepExprList others = skep_exprs_slice(join->exprs, n_kept, join->exprs.n - n_kept);
    return skep_exprs_concat(arena, conjuncts, skep_simplify_conjuncts(optimizer, others));
}

static const SkepPlan *simplify_expressions(SkepRuleCall *call, const SkepPlan *plan,
                                            GError **error)
{
    SkepOptimizer *optimizer = call->owner;
    SkepExprList exprs;
    if (plan->kind == SKEP_PLAN_JOIN)
        exprs = simplify_join_conjuncts(optimizer, plan);
    else if (plan->kind == SKEP_PLAN_FILTER || plan->kind == SKEP_PLAN_SCAN)
        exprs = skep_simplify_conjuncts(optimizer, plan->exprs);
    else
        exprs = simplify_all(optimizer, plan->exprs);
    return skep_rule_result(optimizer, skep_plan_with_exprs(call->arena, plan, exprs), error);
}

const SkepRule skep_simplify_expressions = {
    .name = "SimplifyExpressions",
    .walk = SKEP_BOTTOM_UP,
    .optional = true,
    .apply = simplify_expressions,
};
