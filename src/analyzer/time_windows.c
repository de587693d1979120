/* time_windows.c - window() and session_window() as grouping keys, or inside expressions.
 *
 * The call becomes a LATERAL VIEW below the SELECT, and its column takes the call's place. */
#include "analyzer/state.h"
#include "parser/parser.h"
#include "plan/syntax.h"

typedef struct {
    SkepContext *context;
    const SkepExpr *call; /* the first that was found */
} Search;

static bool is_call_of(const SkepExpr *expr, const char *name)
{
    return expr->kind == SKEP_EXPR_UNRESOLVED_CALL && expr->path.n == 1 &&
           skep_identifier_equal(expr->path.parts[0], name);
}

static SkepName name_of(SkepArena *arena, const char *word)
{
    return (SkepName){ skep_arena_copy(arena, &word, sizeof word), 1 };
}

static const SkepExpr *take_out_call(const SkepExpr *expr, void *data, GError **error)
{
    Search *search = data;
    if (!is_call_of(expr, "window") && !is_call_of(expr, "session_window"))
        return expr;
    if (search->call != NULL && !skep_expr_equal(search->call, expr)) {
        skep_fail_at(error, SKEP_ERROR_UNSUPPORTED_GENERATOR__MULTI_GENERATOR, expr->span,
                     "A SELECT can have only one time window.");
        return NULL;
    }
    search->call = expr;
    SkepArena *arena = search->context->arena;
    SkepName column = name_of(arena, skep_identifier_lower(arena, expr->path.parts[0]));
    return skep_expr_new(arena,
                         &(SkepExpr){ .kind = SKEP_EXPR_NAME, .span = expr->span, .path = column });
}

static const SkepPlan *lateral_view(SkepArena *arena, const SkepExpr *call, const char *column,
                                    const SkepPlan *child)
{
    SkepSyntax *syntax = skep_new(arena, SkepSyntax);
    syntax->column_names = name_of(arena, column);
    return skep_plan_new(arena, &(SkepPlan){ .kind = SKEP_PLAN_GENERATE,
                                             .span = call->span,
                                             .children = skep_plans_of(arena, child, NULL),
                                             .exprs = skep_exprs_of(arena, call, NULL),
                                             .path = name_of(arena, "__time_windows"),
                                             .syntax = syntax });
}

/* Sessions. */

typedef struct {
    SkepArena *arena;
    const SkepExpr *keys;
} Filling;

static const SkepExpr *fill_in_keys(const SkepExpr *expr, void *data, GError **error)
{
    const Filling *filling = data;
    if (expr->kind == SKEP_EXPR_NAME && g_str_equal(expr->path.parts[0], "__keys"))
        return filling->keys;
    SkepExpr draft = *expr;
    draft.span = SKEP_NO_SPAN; /* it is not of the statement's text */
    return skep_expr_new(filling->arena, &draft);
}

/* The grouping keys besides the session, as one value. */
static const SkepExpr *other_keys(SkepArena *arena, const SkepPlan *aggregate)
{
    SkepExprList keys = skep_exprs_of(arena, skep_literal_boolean(arena, true), NULL);
    for (size_t i = 0; i < aggregate->n_keys; i++) {
        const SkepExpr *key = aggregate->exprs.items[i];
        size_t n_results = aggregate->exprs.n - aggregate->n_keys;
        if (key->kind == SKEP_EXPR_ORDINAL && key->id >= 1 && key->id <= n_results)
            key = skep_expr_without_alias(aggregate->exprs.items[aggregate->n_keys + key->id - 1]);
        if (key->kind != SKEP_EXPR_NAME || !g_str_equal(key->path.parts[0], "session_window"))
            skep_exprs_add(arena, &keys, key);
    }
    return skep_expr_new(arena, &(SkepExpr){ .kind = SKEP_EXPR_UNRESOLVED_CALL,
                                             .path = name_of(arena, "struct"),
                                             .children = keys,
                                             .call = { .n_args = keys.n } });
}

/* A span opens a session unless an earlier one reaches it. */
static const SkepPlan *join_sessions(SkepContext *context, const SkepExpr *keys,
                                     const SkepPlan *spans, GError **error)
{
    static const char *const steps[][2] = {
        { "__opens", "if(__span.start <= max(__span.end) OVER (PARTITION BY __keys ORDER BY "
                     "__span.start ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), NULL, "
                     "__span.start)" },
        { "__start", "max(__opens) OVER (PARTITION BY __keys ORDER BY __span.start)" },
        { "session_window", "named_struct('start', __start, 'end', max(__span.end) OVER "
                            "(PARTITION BY __keys, __start))" },
    };
    SkepArena *arena = context->arena;
    const SkepExpr *star = skep_expr_new(arena, &(SkepExpr){ .kind = SKEP_EXPR_STAR });
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        const SkepExpr *step =
            skep_parse_expression(context, steps[i][1], strlen(steps[i][1]), error);
        if (step != NULL)
            step = skep_expr_rewrite(arena, step, SKEP_BOTTOM_UP, 0, fill_in_keys,
                                     &(Filling){ arena, keys }, error);
        if (step == NULL)
            return NULL;
        SkepExprList items =
            skep_exprs_of(arena, star, skep_alias_new(context, step, steps[i][0]), NULL);
        spans = skep_plan_over(arena, SKEP_PLAN_PROJECT, items, spans);
    }
    return spans;
}

/* The rule. */

/* `*` does not stand for the new column. */
static const SkepPlan *hide_from_stars(SkepArena *arena, const SkepPlan *select, const char *column)
{
    const SkepExpr *name =
        skep_expr_new(arena, &(SkepExpr){ .kind = SKEP_EXPR_NAME, .path = name_of(arena, column) });
    SkepExprList items = skep_exprs_copy(arena, select->exprs);
    for (size_t i = 0; i < items.n; i++) {
        const SkepExpr *item = items.items[i];
        if (item->kind == SKEP_EXPR_STAR && item->path.n == 0)
            items.items[i] = skep_expr_with_children(
                arena, item,
                skep_exprs_concat(arena, item->children, skep_exprs_of(arena, name, NULL)));
    }
    return skep_plan_with_exprs(arena, select, items);
}

static const SkepPlan *substitute(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    SkepArena *arena = call->arena;
    Search search = { call->context };
    plan = skep_plan_rewrite_exprs(arena, plan, SKEP_BOTTOM_UP, SKEP_HAS(SKEP_EXPR_UNRESOLVED_CALL),
                                   take_out_call, &search, error);
    if (plan == NULL || search.call == NULL)
        return plan;
    const char *column = skep_identifier_lower(arena, search.call->path.parts[0]);
    bool joins = plan->kind == SKEP_PLAN_AGGREGATE && is_call_of(search.call, "session_window");
    const SkepPlan *input =
        lateral_view(arena, search.call, joins ? "__span" : column, skep_plan_child(plan, 0));
    if (joins)
        input = join_sessions(call->context, other_keys(arena, plan), input, error);
    return input != NULL
               ? skep_plan_with_child(arena, hide_from_stars(arena, plan, column), 0, input)
               : NULL;
}

const SkepRule skep_time_windowing = {
    .name = "TimeWindowing",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_AGGREGATE) | SKEP_HAS_PLAN(SKEP_PLAN_PROJECT),
    .walk = SKEP_BOTTOM_UP,
    .unresolved_only = true,
    .apply = substitute,
};
