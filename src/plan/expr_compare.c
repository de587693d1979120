/* expr_compare.c - whether two expressions compute the same values, and other questions. */
#include <math.h>

#include "plan/expr.h"
#include "vector/compare.h"

/* Two lambdas that are being compared; their variables correspond by position. */
typedef struct LambdaPair {
    const SkepExpr *a, *b;
    const struct LambdaPair *outer;
} LambdaPair;

static bool variables_equal(const SkepExpr *a, const SkepExpr *b, const LambdaPair *lambdas)
{
    for (; lambdas != NULL; lambdas = lambdas->outer) {
        for (size_t i = 1; i < lambdas->a->children.n; i++) {
            if (skep_expr_child(lambdas->a, i)->id == a->id)
                return skep_expr_child(lambdas->b, i)->id == b->id;
        }
    }
    return a->id == b->id;
}

static bool names_equal(SkepName a, SkepName b)
{
    for (size_t i = 0; i < MIN(a.n, b.n); i++) {
        if (!skep_identifier_equal(a.parts[i], b.parts[i]))
            return false;
    }
    return a.n == b.n;
}

static bool literals_equal(const SkepVector *a, const SkepVector *b)
{
    if (!skep_type_equal(a->type, b->type) || !skep_values_equal(a, 0, b, 0))
        return false;
    if (skep_vector_is_null(a, 0))
        return true;
    /* Values that compare equal can still print differently. */
    if (skep_type_is_floating(a->type))
        return !signbit(skep_vector_double(a, 0)) == !signbit(skep_vector_double(b, 0));
    return a->physical != SKEP_PHYSICAL_STRING ||
           skep_string_equal(skep_vector_string(a, 0), skep_vector_string(b, 0));
}

static bool calls_equal(const SkepExpr *a, const SkepExpr *b)
{
    const SkepCallInfo *x = &a->call;
    const SkepCallInfo *y = &b->call;
    if (x->function != y->function || x->mode != y->mode || x->time_zone != y->time_zone ||
        x->distinct != y->distinct || x->ignore_nulls != y->ignore_nulls ||
        x->filtered != y->filtered || x->n_order != y->n_order)
        return false;
    return a->type == b->type || (a->type && b->type && skep_type_equal(a->type, b->type));
}

static bool windows_equal(const SkepWindowInfo *a, const SkepWindowInfo *b)
{
    return a->n_partition == b->n_partition && a->n_order == b->n_order &&
           a->has_frame == b->has_frame && a->by_rows == b->by_rows && a->start == b->start &&
           a->end == b->end && g_strcmp0(a->reference, b->reference) == 0;
}

/* Leaving children aside. */
static bool nodes_equal(const SkepExpr *a, const SkepExpr *b, const LambdaPair *lambdas)
{
    switch (a->kind) {
    case SKEP_EXPR_LITERAL:
        return literals_equal(a->value, b->value);
    case SKEP_EXPR_ATTRIBUTE:
    case SKEP_EXPR_OUTER:
    case SKEP_EXPR_ALIAS:
    case SKEP_EXPR_ORDINAL:
        return a->id == b->id;
    case SKEP_EXPR_LAMBDA_VARIABLE:
        return variables_equal(a, b, lambdas);
    case SKEP_EXPR_CALL:
    case SKEP_EXPR_CAST:
    case SKEP_EXPR_AGGREGATE:
        return calls_equal(a, b);
    case SKEP_EXPR_UNRESOLVED_CALL:
        return names_equal(a->path, b->path) && calls_equal(a, b);
    case SKEP_EXPR_NAME:
    case SKEP_EXPR_STAR:
    case SKEP_EXPR_MULTI_ALIAS:
        return names_equal(a->path, b->path);
    case SKEP_EXPR_PARAMETER:
    case SKEP_EXPR_NAMED_ARGUMENT:
        return a->id == b->id && g_strcmp0(a->name, b->name) == 0;
    case SKEP_EXPR_GROUPING_SETS:
        return a->grouping == b->grouping;
    case SKEP_EXPR_WINDOW:
        return windows_equal(&a->window, &b->window);
    case SKEP_EXPR_SORT_ORDER:
        return a->order.descending == b->order.descending &&
               a->order.nulls_first == b->order.nulls_first;
    case SKEP_EXPR_SUBQUERY:
        return a->subquery.kind == b->subquery.kind && a->subquery.plan == b->subquery.plan;
    default:
        return true;
    }
}

static bool trees_equal(const SkepExpr *a, const SkepExpr *b, const LambdaPair *lambdas)
{
    if (a == b)
        return true;
    if (a->hash != b->hash || a->kind != b->kind || a->children.n != b->children.n ||
        !nodes_equal(a, b, lambdas))
        return false;
    if (a->kind == SKEP_EXPR_CALL && (a->call.facts & SKEP_HAS_NONDETERMINISTIC))
        return false;
    LambdaPair inner = { a, b, lambdas };
    for (size_t i = 0; i < a->children.n; i++) {
        if (!trees_equal(skep_expr_child(a, i), skep_expr_child(b, i),
                         a->kind == SKEP_EXPR_LAMBDA ? &inner : lambdas))
            return false;
    }
    return true;
}

bool skep_expr_equal(const SkepExpr *a, const SkepExpr *b)
{
    return trees_equal(a, b, NULL);
}

/* A lambda that is being entered, and those around it. */
typedef struct LambdaScope {
    const SkepExpr *lambda;
    const struct LambdaScope *outer;
} LambdaScope;

static bool has_free_variable(const SkepExpr *expr, const LambdaScope *scope)
{
    if (!skep_expr_has(expr, SKEP_HAS(SKEP_EXPR_LAMBDA_VARIABLE)))
        return false;
    if (expr->kind == SKEP_EXPR_LAMBDA_VARIABLE) {
        for (; scope != NULL; scope = scope->outer) {
            SkepExprList children = scope->lambda->children;
            if (skep_exprs_find_id(skep_exprs_slice(children, 1, children.n - 1), expr->id) >= 0)
                return false;
        }
        return true;
    }
    LambdaScope inner = { expr, scope };
    for (size_t i = 0; i < expr->children.n; i++) {
        if (has_free_variable(skep_expr_child(expr, i),
                              expr->kind == SKEP_EXPR_LAMBDA ? &inner : scope))
            return true;
    }
    return false;
}

bool skep_expr_is_foldable(const SkepExpr *expr)
{
    const SkepFacts varying = SKEP_HAS(SKEP_EXPR_ATTRIBUTE) | SKEP_HAS(SKEP_EXPR_OUTER) |
                              SKEP_HAS(SKEP_EXPR_AGGREGATE) | SKEP_HAS(SKEP_EXPR_WINDOW) |
                              SKEP_HAS(SKEP_EXPR_SUBQUERY) | SKEP_HAS_NONDETERMINISTIC |
                              SKEP_HAS_GENERATOR | SKEP_HAS_UNGUARDED_CALL | SKEP_HAS_SQL_FUNCTION;
    return expr->resolved && !skep_expr_has(expr, varying) && expr->kind != SKEP_EXPR_LAMBDA &&
           !has_free_variable(expr, NULL);
}

bool skep_expr_is_null_literal(const SkepExpr *expr)
{
    return expr->kind == SKEP_EXPR_LITERAL && skep_vector_is_null(expr->value, 0);
}

bool skep_expr_is_call(const SkepExpr *expr, const char *name)
{
    return (expr->kind == SKEP_EXPR_CALL || expr->kind == SKEP_EXPR_AGGREGATE) &&
           expr->call.function != NULL &&
           strcmp(((const SkepFunctionName *) expr->call.function)->name, name) == 0;
}
