/* expression.c - resolves an expression from its leaves up, in one pass. */
#include "analyzer/scope.h"
#include "analyzer/steps.h"
#include "functions/bind.h"

bool skep_resolve_exprs(const SkepScope *scope, SkepExprList exprs, SkepExprList *resolved,
                        GError **error)
{
    for (size_t i = 0; i < exprs.n; i++) {
        const SkepExpr *expr = skep_resolve_expr(scope, exprs.items[i], error);
        if (expr == NULL)
            return false;
        skep_exprs_add(scope->arena, resolved, expr);
    }
    return true;
}

static bool resolve_children(const SkepScope *scope, const SkepExpr *expr, SkepExprList *children,
                             GError **error)
{
    for (size_t i = 0; i < expr->children.n; i++) {
        const SkepExpr *child = skep_expr_child(expr, i);
        bool in_list = expr->kind == SKEP_EXPR_IN && i > 0;
        if (in_list && child->kind == SKEP_EXPR_STAR
                ? !skep_expand_star(scope, child, children, error)
                : !skep_resolve_exprs(scope, skep_exprs_slice(expr->children, i, 1), children,
                                      error))
            return false;
    }
    return true;
}

typedef const SkepExpr *Resolver(const SkepScope *scope, const SkepExpr *expr, GError **error);

static const SkepExpr *apply(const SkepRule *step, Resolver *resolve, const SkepScope *scope,
                             const SkepExpr *expr, GError **error)
{
    SkepRuleRun run = skep_step_begin(scope->context);
    return skep_step_end_at_expr(scope->context, step, run, expr, resolve(scope, expr, error));
}

static const SkepExpr *resolve_function(const SkepScope *scope, const SkepExpr *call,
                                        GError **error)
{
    return skep_resolve_call(scope, call, false, error);
}

static const SkepExpr *extract_value(const SkepScope *scope, const SkepExpr *expr, GError **error)
{
    return skep_extract_value(scope->context, skep_expr_child(expr, 0), skep_expr_child(expr, 1),
                              error);
}

static const SkepExpr *bind_cast(const SkepScope *scope, const SkepExpr *cast, GError **error)
{
    return cast->resolved ? cast : skep_bind_cast(scope->context, cast, error);
}

static const SkepExpr *coerce(const SkepScope *scope, const SkepExpr *expr, GError **error)
{
    return skep_coerce_children(scope->context, expr, error);
}

/* For the kinds that need nothing from the scope but their children. */
static const SkepExpr *resolve_from_children(const SkepScope *scope, const SkepExpr *expr,
                                             GError **error)
{
    SkepExprList children = { 0 };
    if (!resolve_children(scope, expr, &children, error))
        return NULL;
    expr = skep_expr_with_children(scope->arena, expr, children);
    switch (expr->kind) {
    case SKEP_EXPR_EXTRACT:
        return apply(&skep_step_resolve_extract_values, extract_value, scope, expr, error);
    case SKEP_EXPR_CAST:
        return apply(&skep_step_resolve_casts, bind_cast, scope, expr, error);
    case SKEP_EXPR_AND:
    case SKEP_EXPR_OR:
        return apply(&skep_step_boolean_coercion, coerce, scope, expr, error);
    case SKEP_EXPR_CASE:
    case SKEP_EXPR_COALESCE:
        return apply(&skep_step_case_when_coercion, coerce, scope, expr, error);
    case SKEP_EXPR_IN:
        return apply(&skep_step_in_conversion, coerce, scope, expr, error);
    default:
        return expr;
    }
}

/* For the kinds that only a certain place gives a meaning. */
static const SkepExpr *fail_misplaced(const SkepExpr *expr, GError **error)
{
    switch (expr->kind) {
    case SKEP_EXPR_STAR:
        skep_fail(error, SKEP_ERROR_INVALID_USAGE_OF_STAR_OR_REGEX, "Invalid usage of '*' here.");
        break;
    case SKEP_EXPR_PARAMETER:
        skep_fail(error, SKEP_ERROR_UNBOUND_SQL_PARAMETER,
                  "Found the unbound parameter %s%s. Give its value with EXECUTE IMMEDIATE ... "
                  "USING.",
                  expr->name != NULL ? ":" : "?", expr->name != NULL ? expr->name : "");
        break;
    case SKEP_EXPR_LAMBDA:
        skep_fail(error, SKEP_ERROR_INVALID_LAMBDA_FUNCTION_CALL__NON_HIGHER_ORDER_FUNCTION,
                  "A lambda function can only be an argument of a higher-order function.");
        break;
    case SKEP_EXPR_MULTI_ALIAS:
        skep_fail(error, SKEP_ERROR_MULTI_ALIAS_WITHOUT_GENERATOR,
                  "Only a generator in a select list can have a list of aliases.");
        break;
    default:
        skep_fail(error, SKEP_ERROR_UNSUPPORTED_EXPR_FOR_OPERATOR,
                  "This kind of expression is not allowed here.");
    }
    return NULL;
}

static const SkepExpr *resolve_by_kind(const SkepScope *scope, const SkepExpr *expr, GError **error)
{
    switch (expr->kind) {
    case SKEP_EXPR_NAME:
        return apply(&skep_step_resolve_references, skep_resolve_name, scope, expr, error);
    case SKEP_EXPR_UNRESOLVED_CALL:
        return apply(&skep_step_resolve_functions, resolve_function, scope, expr, error);
    case SKEP_EXPR_WINDOW:
        return apply(&skep_step_resolve_window_frames, skep_resolve_window, scope, expr, error);
    case SKEP_EXPR_SUBQUERY:
        return apply(&skep_step_resolve_subqueries, skep_resolve_subquery, scope, expr, error);
    case SKEP_EXPR_STAR:
    case SKEP_EXPR_PARAMETER:
    case SKEP_EXPR_LAMBDA:
    case SKEP_EXPR_MULTI_ALIAS:
    case SKEP_EXPR_ORDINAL:
    case SKEP_EXPR_GROUPING_SETS:
    case SKEP_EXPR_TUPLE:
    case SKEP_EXPR_IDENTIFIER:
        return fail_misplaced(expr, error);
    default:
        return resolve_from_children(scope, expr, error);
    }
}

const SkepExpr *skep_resolve_expr(const SkepScope *scope, const SkepExpr *expr, GError **error)
{
    if (expr->resolved)
        return expr;
    const SkepExpr *resolved = NULL;
    if (skep_check_stack(error) && skep_context_check(scope->context, error))
        resolved = resolve_by_kind(scope, expr, error);
    if (resolved != NULL && resolved->depth > SKEP_MAX_DEPTH) {
        skep_fail(error, SKEP_ERROR_NESTING_TOO_DEEP,
                  "The expression is nested more than %d levels deep.", SKEP_MAX_DEPTH);
        resolved = NULL;
    }
    if (resolved == NULL)
        skep_error_locate(error, expr->span);
    return resolved;
}
