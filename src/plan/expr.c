/* expr.c - makes an expression node from a draft, and derives its summary fields. */
#include "plan/plan.h"
#include "vector/compare.h"

static bool any_nullable(SkepExprList exprs)
{
    for (size_t i = 0; i < exprs.n; i++) {
        if (exprs.items[i]->nullable)
            return true;
    }
    return false;
}

/* Folds one more branch's type into the result's. Nested types that are equal may still differ in
 * what they allow to be NULL. */
static bool agree(SkepArena *arena, const SkepType **result, const SkepType *branch)
{
    if (*result == NULL || *result == branch) {
        *result = branch;
        return true;
    }
    if (!skep_type_equal(*result, branch))
        return false;
    if (skep_type_is_nested(branch))
        *result = skep_tightest_type(arena, *result, branch, true);
    return true;
}

static bool derive_logic(SkepExpr *expr)
{
    expr->type = skep_type(SKEP_TYPE_BOOLEAN);
    expr->nullable = any_nullable(expr->children);
    for (size_t i = 0; i < expr->children.n; i++) {
        const SkepType *type = skep_expr_child(expr, i)->type;
        if (expr->kind == SKEP_EXPR_IN ? !skep_type_same_shape(type, skep_expr_child(expr, 0)->type)
                                       : type->id != SKEP_TYPE_BOOLEAN)
            return false;
    }
    return true;
}

static bool derive_case(SkepArena *arena, SkepExpr *expr)
{
    size_t n_children = expr->children.n;
    const SkepType *type = NULL;
    expr->nullable = n_children % 2 == 0;
    for (size_t i = 0; i < n_children; i++) {
        const SkepExpr *child = skep_expr_child(expr, i);
        bool is_condition = i % 2 == 0 && i + 1 < n_children;
        if (is_condition ? child->type->id != SKEP_TYPE_BOOLEAN : !agree(arena, &type, child->type))
            return false;
        expr->nullable |= !is_condition && child->nullable;
    }
    expr->type = type;
    return type != NULL;
}

static bool derive_coalesce(SkepArena *arena, SkepExpr *expr)
{
    const SkepType *type = NULL;
    expr->nullable = true;
    for (size_t i = 0; i < expr->children.n; i++) {
        if (!agree(arena, &type, skep_expr_child(expr, i)->type))
            return false;
        expr->nullable &= skep_expr_child(expr, i)->nullable;
    }
    expr->type = type;
    return type != NULL;
}

static bool derive_in_subquery(SkepExpr *expr)
{
    SkepExprList values = skep_exprs_slice(expr->children, 0, expr->subquery.n_values);
    SkepExprList output = expr->subquery.plan->output;
    expr->nullable = any_nullable(values) || any_nullable(output);
    if (values.n != output.n)
        return false;
    for (size_t i = 0; i < values.n; i++) {
        if (!skep_type_same_shape(values.items[i]->type, output.items[i]->type))
            return false;
    }
    return true;
}

static bool derive_subquery(SkepExpr *expr)
{
    const SkepPlan *plan = expr->subquery.plan;
    if (!plan->resolved || expr->subquery.kind == SKEP_SUBQUERY_TABLE)
        return false;
    if (expr->subquery.kind == SKEP_SUBQUERY_SCALAR) {
        expr->type = plan->output.n > 0 ? plan->output.items[0]->type : NULL;
        expr->nullable = true;
        return expr->type != NULL;
    }
    expr->type = skep_type(SKEP_TYPE_BOOLEAN);
    expr->nullable = false;
    return expr->subquery.kind == SKEP_SUBQUERY_EXISTS || derive_in_subquery(expr);
}

static bool take_type_of_child(SkepExpr *expr)
{
    expr->type = skep_expr_child(expr, 0)->type;
    expr->nullable = skep_expr_child(expr, 0)->nullable || expr->kind == SKEP_EXPR_TRY;
    return true;
}

/* For a node whose children are resolved. Returns whether the node is too. */
static bool derive_type(SkepArena *arena, SkepExpr *expr)
{
    switch (expr->kind) {
    case SKEP_EXPR_LITERAL:
        expr->type = expr->value->type;
        expr->nullable = skep_vector_is_null(expr->value, 0);
        return true;
    case SKEP_EXPR_ATTRIBUTE:
    case SKEP_EXPR_OUTER:
    case SKEP_EXPR_LAMBDA_VARIABLE:
        return expr->type != NULL;
    case SKEP_EXPR_CALL:
    case SKEP_EXPR_CAST:
        expr->nullable |= !expr->call.never_null && any_nullable(expr->children);
        return expr->call.implementation != NULL;
    case SKEP_EXPR_AGGREGATE:
        return expr->call.implementation != NULL;
    case SKEP_EXPR_AND:
    case SKEP_EXPR_OR:
    case SKEP_EXPR_IN:
        return derive_logic(expr);
    case SKEP_EXPR_CASE:
        return derive_case(arena, expr);
    case SKEP_EXPR_COALESCE:
        return derive_coalesce(arena, expr);
    case SKEP_EXPR_WINDOW:
        return take_type_of_child(expr) && expr->window.has_frame && !expr->window.reference;
    case SKEP_EXPR_ALIAS:
    case SKEP_EXPR_SORT_ORDER:
    case SKEP_EXPR_LAMBDA:
    case SKEP_EXPR_TRY:
        return take_type_of_child(expr);
    case SKEP_EXPR_SUBQUERY:
        return derive_subquery(expr);
    default:
        return false;
    }
}

static SkepFacts derive_facts(const SkepExpr *expr)
{
    SkepFacts below = skep_exprs_facts(expr->children);
    switch (expr->kind) {
    case SKEP_EXPR_CALL:
    case SKEP_EXPR_CAST:
    case SKEP_EXPR_AGGREGATE:
        return below | expr->call.facts;
    case SKEP_EXPR_TRY:
        return below & ~SKEP_HAS_FALLIBLE;
    case SKEP_EXPR_SUBQUERY:
        return below | (expr->subquery.plan->facts & SKEP_HAS_NONDETERMINISTIC);
    case SKEP_EXPR_WINDOW: {
        const SkepExpr *function = skep_expr_child(expr, 0);
        if (function->kind != SKEP_EXPR_AGGREGATE)
            return below;
        return function->call.facts | skep_exprs_facts(function->children) |
               skep_exprs_facts(skep_exprs_slice(expr->children, 1, expr->children.n - 1));
    }
    default:
        return below;
    }
}

static uint64_t hash_node(const SkepExpr *expr)
{
    switch (expr->kind) {
    case SKEP_EXPR_LITERAL:
        return skep_value_hash(expr->value, 0);
    case SKEP_EXPR_ATTRIBUTE:
    case SKEP_EXPR_OUTER:
        return expr->id;
    case SKEP_EXPR_CALL:
    case SKEP_EXPR_AGGREGATE:
        return (uintptr_t) expr->call.function;
    default:
        return 0;
    }
}

const SkepExpr *skep_expr_new(SkepArena *arena, const SkepExpr *draft)
{
    SkepExpr *expr = skep_arena_copy(arena, draft, sizeof *draft);
    expr->depth = expr->kind == SKEP_EXPR_SUBQUERY ? expr->subquery.plan->depth + 1 : 1;
    expr->hash = skep_hash_word(hash_node(expr) * 64 + expr->kind);
    for (size_t i = 0; i < expr->children.n; i++) {
        const SkepExpr *child = skep_expr_child(expr, i);
        expr->depth = MAX(expr->depth, child->depth + 1);
        expr->hash = skep_hash_word(expr->hash * 31 + child->hash);
    }
    expr->facts = SKEP_HAS(expr->kind) | derive_facts(expr);
    expr->resolved = skep_exprs_resolved(expr->children) && derive_type(arena, expr);
    return expr;
}

const SkepExpr *skep_expr_with_children(SkepArena *arena, const SkepExpr *expr,
                                        SkepExprList children)
{
    if (skep_exprs_identical(expr->children, children))
        return expr;
    SkepExpr draft = *expr;
    draft.children = children;
    return skep_expr_new(arena, &draft);
}
