/* inline_functions.c - ResolveSQLFunctions: puts the bodies of SQL functions in place of calls. */
#include "analyzer/rewrite.h"
#include "analyzer/sql_function.h"

/* A deeper argument is computed once, so that f(f(f(x))) does not grow exponentially. */
#define MAX_COPIED_DEPTH 8

typedef struct {
    SkepContext *context;
    const SkepPlan *input; /* grows a column for each argument that is computed once; or NULL */
    SkepExprList calls;    /* those seen, so that a key and its use become the same expression */
    SkepExprList bodies;
} Inlining;

static const SkepExpr *prepare_argument(Inlining *inlining, const SkepExpr *call,
                                        const SkepSqlBody *body, const SkepExpr *arg,
                                        GError **error)
{
    SkepArena *arena = inlining->context->arena;
    bool needs_column = skep_expr_has(arg, SKEP_HAS_NONDETERMINISTIC) ||
                        skep_expr_has(body->value, SKEP_HAS(SKEP_EXPR_SUBQUERY));
    if (arg->kind == SKEP_EXPR_ATTRIBUTE || (!needs_column && arg->depth <= MAX_COPIED_DEPTH))
        return arg;
    if (inlining->input == NULL ||
        skep_expr_has(arg, SKEP_HAS(SKEP_EXPR_LAMBDA_VARIABLE) | SKEP_HAS(SKEP_EXPR_AGGREGATE))) {
        if (!needs_column)
            return arg;
        skep_fail_at(error, SKEP_ERROR_UNSUPPORTED_SQL_UDF_USAGE, call->span,
                     "Here function %s can take only plain columns. Compute its arguments in a "
                     "subquery.",
                     call->name);
        return NULL;
    }
    SkepExprList items = skep_exprs_copy(arena, inlining->input->output);
    const SkepExpr *column = skep_item_for(inlining->context, &items, NULL, arg);
    inlining->input = skep_project_items(arena, items, inlining->input);
    return column;
}

static const SkepExpr *inline_call(const SkepExpr *call, void *data, GError **error)
{
    Inlining *inlining = data;
    SkepArena *arena = inlining->context->arena;
    if (call->kind != SKEP_EXPR_CALL || (call->call.facts & SKEP_HAS_SQL_FUNCTION) == 0)
        return call;
    ptrdiff_t seen = skep_exprs_find(inlining->calls, call);
    if (seen >= 0)
        return inlining->bodies.items[seen];

    const SkepSqlBody *body = call->call.implementation->prepared;
    SkepIdMap *values = skep_id_map_new(arena);
    for (size_t i = 0; i < body->parameters.n; i++) {
        const SkepExpr *arg =
            prepare_argument(inlining, call, body, skep_expr_child(call, i), error);
        if (arg == NULL || !skep_context_check(inlining->context, error))
            return NULL;
        skep_id_map_put(values, body->parameters.items[i]->id, arg);
    }
    const SkepExpr *value = skep_replace_columns(arena, body->value, values);
    skep_exprs_add(arena, &inlining->calls, call);
    skep_exprs_add(arena, &inlining->bodies, value);
    return value;
}

const SkepExpr *skep_inline_sql_functions(SkepContext *context, const SkepExpr *expr,
                                          GError **error)
{
    while (expr != NULL && skep_expr_has(expr, SKEP_HAS_SQL_FUNCTION))
        expr = skep_expr_rewrite(context->arena, expr, SKEP_BOTTOM_UP, SKEP_HAS_SQL_FUNCTION,
                                 inline_call, &(Inlining){ .context = context }, error);
    return expr;
}

static const SkepPlan *resolve_sql_functions(SkepRuleCall *call, const SkepPlan *plan,
                                             GError **error)
{
    const SkepAnalyzer *analyzer = call->owner;
    /* A scalar body must stay one expression. Its calls are inlined after it is. */
    if (!plan->resolved || analyzer->gives_value)
        return plan;
    Inlining inlining = { .context = call->context,
                          .input = plan->children.n == 1 ? skep_plan_child(plan, 0) : NULL };
    const SkepPlan *inlined = skep_plan_rewrite_exprs(
        call->arena, plan, SKEP_BOTTOM_UP, SKEP_HAS_SQL_FUNCTION, inline_call, &inlining, error);
    if (inlined == NULL || inlining.input == NULL || inlining.input == skep_plan_child(plan, 0))
        return inlined;
    return skep_project_items(call->arena, plan->output,
                              skep_plan_with_child(call->arena, inlined, 0, inlining.input));
}

const SkepRule skep_resolve_sql_functions = {
    .name = "ResolveSQLFunctions",
    .needs = SKEP_HAS_SQL_FUNCTION,
    .walk = SKEP_BOTTOM_UP,
    .apply = resolve_sql_functions,
};
