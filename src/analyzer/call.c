/* call.c - resolves a call: its stars, arguments and lambdas, and then its overload. */
#include "analyzer/callee.h"
#include "analyzer/padding.h"
#include "analyzer/rewrite.h"
#include "functions/native/native.h"

static bool is_named(const SkepFunction *function, const char *name)
{
    return function != NULL && strcmp(function->name, name) == 0;
}

static bool is_comparison(const SkepFunction *function)
{
    return function != NULL && strchr("=<>", function->name[0]) != NULL &&
           !is_named(function, "<<") && !g_str_has_prefix(function->name, ">>");
}

static bool expand_star_argument(const SkepScope *scope, const SkepFunction *function,
                                 const SkepExpr *call, const SkepExpr *star, SkepExprList *args,
                                 GError **error)
{
    size_t n_written = call->children.n - call->call.n_order - call->call.filtered;
    if (!is_named(function, "count") || call->call.distinct || n_written > 1 ||
        star->children.n > 0 || star->name != NULL)
        return skep_expand_star(scope, star, args, error);
    if (star->path.n > 0)
        return skep_fail_at(error, SKEP_ERROR_INVALID_USAGE_OF_STAR_OR_REGEX, star->span,
                            "count(%s.*) is not allowed. Use count(*), or list the "
                            "columns.",
                            skep_name_quote(scope->arena, star->path));
    skep_exprs_add(scope->arena, args,
                   skep_literal_integer(scope->arena, skep_type(SKEP_TYPE_INT), 1));
    return true;
}

/* Lambdas wait for the types of the other arguments. */
static bool resolve_arguments(const SkepScope *scope, const SkepFunction *function,
                              const SkepExpr *call, SkepExprList *args, GError **error)
{
    for (size_t i = 0; i < call->children.n; i++) {
        const SkepExpr *written = skep_expr_child(call, i);
        if (written->kind == SKEP_EXPR_STAR) {
            if (!expand_star_argument(scope, function, call, written, args, error))
                return false;
            continue;
        }
        bool waits =
            written->kind == SKEP_EXPR_LAMBDA && function != NULL && function->lambda_types != NULL;
        const SkepExpr *arg = waits ? written : skep_resolve_expr(scope, written, error);
        if (arg == NULL)
            return false;
        if (skep_expr_has(arg, SKEP_HAS_GENERATOR))
            return skep_fail_at(error, SKEP_ERROR_UNSUPPORTED_GENERATOR__NESTED_IN_EXPRESSIONS,
                                arg->span, "A generator cannot be an argument: %s.",
                                skep_quote_expr(scope->arena, arg));
        if (written->kind == SKEP_EXPR_NAME && is_named(function, "struct"))
            arg =
                skep_generated_alias(scope->context, arg, written->path.parts[written->path.n - 1]);
        skep_exprs_add(scope->arena, args, arg);
    }
    return true;
}

static bool declare_variables(const SkepScope *scope, SkepExprList written,
                              const SkepType *const *types, SkepExprList *variables, GError **error)
{
    for (size_t i = 0; i < written.n; i++) {
        SkepExpr draft = *written.items[i];
        for (size_t j = 0; j < i; j++) {
            if (skep_names_match(scope->context, written.items[j]->name, draft.name))
                return skep_fail_at(error,
                                    SKEP_ERROR_INVALID_LAMBDA_FUNCTION_CALL__DUPLICATE_ARG_NAMES,
                                    draft.span, "The lambda function has two variables called %s.",
                                    skep_identifier_quote(scope->arena, draft.name));
        }
        draft.id = skep_context_new_id(scope->context);
        draft.type = types[i];
        draft.nullable = true;
        skep_exprs_add(scope->arena, variables, skep_expr_new(scope->arena, &draft));
    }
    return true;
}

static const SkepExpr *resolve_lambda(const SkepScope *scope, const SkepFunction *function,
                                      SkepExprList args, size_t index, GError **error)
{
    SkepArena *arena = scope->arena;
    const SkepExpr *lambda = args.items[index];
    SkepExprList written = skep_exprs_slice(lambda->children, 1, lambda->children.n - 1);
    const SkepType **types = skep_new_array(arena, const SkepType *, written.n);
    SkepLambdaScope variables = { .outer = scope->lambdas };
    if (!function->lambda_types(scope->context, args, index, written.n, types, error) ||
        !declare_variables(scope, written, types, &variables.variables, error))
        return NULL;

    SkepScope inner = *scope;
    inner.lambdas = &variables;
    const SkepExpr *body = skep_resolve_expr(&inner, skep_expr_child(lambda, 0), error);
    if (body == NULL)
        return NULL;
    return skep_expr_with_children(
        arena, lambda,
        skep_exprs_concat(arena, skep_exprs_of(arena, body, NULL), variables.variables));
}

static bool resolve_lambdas(const SkepScope *scope, const SkepFunction *function, SkepExprList args,
                            GError **error)
{
    for (size_t i = 0; i < args.n; i++) {
        if (args.items[i]->kind == SKEP_EXPR_LAMBDA && !args.items[i]->resolved)
            args.items[i] = resolve_lambda(scope, function, args, i, error);
        if (args.items[i] == NULL)
            return false;
    }
    return true;
}

static bool check_filter(SkepArena *arena, const SkepExpr *filter, GError **error)
{
    SkepCondition condition;
    const char *fault;
    if (filter->type->id != SKEP_TYPE_BOOLEAN) {
        condition = SKEP_ERROR_INVALID_AGGREGATE_FILTER__NOT_BOOLEAN;
        fault = "is not a BOOLEAN";
    } else if (skep_expr_has(filter, SKEP_HAS(SKEP_EXPR_WINDOW))) {
        condition = SKEP_ERROR_INVALID_AGGREGATE_FILTER__CONTAINS_WINDOW_FUNCTION;
        fault = "holds a window function";
    } else if (skep_expr_has(filter, SKEP_HAS(SKEP_EXPR_AGGREGATE))) {
        condition = SKEP_ERROR_INVALID_AGGREGATE_FILTER__CONTAINS_AGGREGATE;
        fault = "holds an aggregate";
    } else if (skep_expr_has(filter, SKEP_HAS_NONDETERMINISTIC)) {
        condition = SKEP_ERROR_INVALID_AGGREGATE_FILTER__NON_DETERMINISTIC;
        fault = "is not deterministic";
    } else {
        return true;
    }
    return skep_fail_at(error, condition, filter->span, "The FILTER condition %s %s.",
                        skep_quote_expr(arena, filter), fault);
}

static bool reads_lent_aggregate(const SkepScope *scope, const SkepExpr *call)
{
    if (scope->outer == NULL || scope->outer->lent_aggregates == NULL ||
        skep_expr_has(call, SKEP_HAS(SKEP_EXPR_ATTRIBUTE)))
        return false;
    return skep_reads_any(
        skep_change_references(scope->arena, call, SKEP_EXPR_OUTER, SKEP_EXPR_ATTRIBUTE),
        scope->outer->lent_aggregates);
}

static bool check_aggregate_arguments(const SkepScope *scope, const SkepExpr *call, GError **error)
{
    SkepArena *arena = scope->arena;
    SkepFacts facts = skep_exprs_facts(call->children);
    if ((facts & (SKEP_HAS(SKEP_EXPR_AGGREGATE) | SKEP_HAS(SKEP_EXPR_WINDOW))) ||
        reads_lent_aggregate(scope, call))
        return skep_fail(error, SKEP_ERROR_NESTED_AGGREGATE_FUNCTION,
                         "An aggregate's argument cannot hold another aggregate or a window "
                         "function. Compute the inner one in a subquery.");
    if (facts & SKEP_HAS_NONDETERMINISTIC)
        return skep_fail(error, SKEP_ERROR_AGGREGATE_FUNCTION_WITH_NONDETERMINISTIC_EXPRESSION,
                         "The arguments of %s must be deterministic. Compute them in a subquery.",
                         skep_quote_expr(arena, call));
    return true;
}

static const SkepExpr *bind_builtin(const SkepScope *scope, const SkepFunction *function,
                                    const SkepExpr *call, bool over_window, GError **error)
{
    SkepArena *arena = scope->arena;
    if ((function->flags & SKEP_WINDOW_ONLY) && !over_window) {
        skep_fail(error, SKEP_ERROR_WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE,
                  "Window function %s requires an OVER clause.",
                  skep_name_quote(arena, call->path));
        return NULL;
    }
    if (call->call.filtered && (function->flags & SKEP_AGGREGATE) &&
        !check_filter(arena, skep_expr_child(call, call->children.n - 1), error))
        return NULL;
    const SkepExpr *bound = skep_bind_call(scope->context, function, call, error);
    if (bound != NULL && bound->call.implementation->kernel == skep_native_kernel) {
        SkepExpr draft = *bound;
        draft.call.facts |= SKEP_HAS_UNGUARDED_CALL;
        return skep_expr_new(arena, &draft);
    }
    if (bound == NULL || bound->kind != SKEP_EXPR_AGGREGATE || over_window)
        return bound;
    return check_aggregate_arguments(scope, bound, error) ? skep_lend_aggregate(scope, bound)
                                                          : NULL;
}

const SkepExpr *skep_resolve_call(const SkepScope *scope, const SkepExpr *call, bool over_window,
                                  GError **error)
{
    SkepCallee callee;
    if (!skep_require_callee(scope->analyzer, call, &callee, error))
        return NULL;
    const SkepFunction *function = callee.builtin;

    SkepScope inner = *scope;
    inner.in_aggregate |= function != NULL && (function->flags & SKEP_AGGREGATE) && !over_window;
    SkepExpr draft = *call;
    draft.children = (SkepExprList){ 0 };
    if (!resolve_arguments(&inner, function, call, &draft.children, error) ||
        (function != NULL && !resolve_lambdas(&inner, function, draft.children, error)))
        return NULL;
    if (is_comparison(function) && skep_exprs_resolved(draft.children) &&
        !skep_pad_compared_strings(scope->context, draft.children, error))
        return NULL;
    draft.call.n_args = draft.children.n - draft.call.n_order - draft.call.filtered;

    call = skep_expr_new(scope->arena, &draft);
    if (function == NULL)
        return skep_call_sql_function(scope->analyzer, callee.written, call, error);
    return bind_builtin(scope, function, call, over_window, error);
}
