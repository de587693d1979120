/* select.c - resolves a SELECT with the clauses above it, and stacks their nodes. */
#include "analyzer/select.h"

#include "analyzer/rewrite.h"
#include "eval/evaluator.h"
#include "functions/bind.h"

/* The parser's nodes for one SELECT. Any of the first five may be missing. */
typedef struct {
    SkepPlanList upper; /* LIMIT, SORT and REPARTITION, from the top down */
    const SkepPlan *distinct;
    const SkepPlan *qualify;
    const SkepPlan *having;
    const SkepPlan *list; /* PROJECT or AGGREGATE */
    const SkepPlan *input;
} Clauses;

/* Steps over the node if it is of this kind. */
static const SkepPlan *take(const SkepPlan **plan, SkepPlanKind kind)
{
    const SkepPlan *taken = *plan;
    if (taken->kind != kind)
        return NULL;
    *plan = skep_plan_child(taken, 0);
    return taken;
}

static Clauses split_clauses(SkepArena *arena, const SkepPlan *plan)
{
    Clauses clauses = { 0 };
    while (plan->kind == SKEP_PLAN_LIMIT || plan->kind == SKEP_PLAN_SORT ||
           plan->kind == SKEP_PLAN_REPARTITION)
        skep_plans_add(arena, &clauses.upper, take(&plan, plan->kind));
    clauses.distinct = take(&plan, SKEP_PLAN_DISTINCT);
    clauses.qualify = take(&plan, SKEP_PLAN_QUALIFY);
    clauses.having = take(&plan, SKEP_PLAN_HAVING);
    if (plan->kind == SKEP_PLAN_PROJECT || plan->kind == SKEP_PLAN_AGGREGATE)
        clauses.list = take(&plan, plan->kind);
    clauses.input = plan;
    return clauses;
}

static bool resolve_list(SkepSelect *select, const SkepPlan *list, GError **error)
{
    if (list == NULL) {
        select->items = skep_exprs_copy(select->arena, select->input->output);
        return true;
    }
    if (list->kind == SKEP_PLAN_PROJECT)
        return skep_select_resolve_list(select, list->exprs, error);

    SkepExprList keys = skep_exprs_slice(list->exprs, 0, list->n_keys);
    SkepExprList results = skep_exprs_slice(list->exprs, keys.n, list->exprs.n - keys.n);
    if (skep_exprs_facts(keys) & SKEP_HAS(SKEP_EXPR_SUBQUERY))
        select->scope.subqueries = skep_new(select->arena, SkepExprList);
    size_t n_listed = list->syntax != NULL ? list->syntax->n_listed_keys : 0;
    return skep_select_resolve_list(select, results, error) &&
           skep_select_resolve_keys(select, keys, n_listed, error);
}

static const SkepExpr *resolve_row_count(SkepSelect *select, const char *clause,
                                         const SkepExpr *written, GError **error)
{
    SkepArena *arena = select->arena;
    const SkepExpr *count = skep_resolve_expr(&select->scope, written, error);
    if (count == NULL)
        return NULL;
    SkepCondition condition = SKEP_ERROR_INVALID_LIMIT_LIKE_EXPRESSION__IS_UNFOLDABLE;
    if (skep_expr_is_foldable(count))
        condition = SKEP_ERROR_INVALID_LIMIT_LIKE_EXPRESSION__DATA_TYPE;
    if (skep_expr_is_foldable(count) && count->type->id == SKEP_TYPE_INT) {
        const SkepExpr *value = skep_evaluate_constant(select->context, count, error);
        if (value == NULL)
            return NULL;
        if (skep_expr_is_null_literal(value))
            condition = SKEP_ERROR_INVALID_LIMIT_LIKE_EXPRESSION__IS_NULL;
        else if (skep_vector_integer(value->value, 0) < 0)
            condition = SKEP_ERROR_INVALID_LIMIT_LIKE_EXPRESSION__IS_NEGATIVE;
        else
            return skep_literal_integer(arena, skep_type(SKEP_TYPE_BIGINT),
                                        skep_vector_integer(value->value, 0));
    }
    skep_fail_at(error, condition, written->span,
                 "%s needs a constant INT that is not negative or NULL, but it has %s, of the type "
                 "%s.",
                 clause, skep_quote_expr(arena, count), skep_type_sql(arena, count->type));
    return NULL;
}

static bool resolve_upper(SkepSelect *select, const SkepPlan *node, SkepExprList *exprs,
                          GError **error)
{
    if (node->kind != SKEP_PLAN_LIMIT)
        return skep_select_resolve_order(select, node->exprs, exprs, error);
    *exprs = skep_exprs_copy(select->arena, node->exprs);
    if (node->syntax != NULL && node->syntax->has_count)
        exprs->items[0] = resolve_row_count(select, "LIMIT", exprs->items[0], error);
    if (exprs->items[0] != NULL && node->syntax != NULL && node->syntax->has_offset)
        exprs->items[1] = resolve_row_count(select, "OFFSET", exprs->items[1], error);
    return exprs->items[0] != NULL && exprs->items[1] != NULL;
}

/* A copy of the parser's node, with `exprs` and their windows, over `child`. */
static const SkepPlan *stack(SkepSelect *select, const SkepPlan *written, SkepPlanKind kind,
                             SkepExprList exprs, const SkepPlan *child)
{
    SkepPlan draft = *written;
    draft.kind = kind;
    draft.syntax = NULL;
    draft.exprs = exprs;
    draft.children =
        skep_plans_of(select->arena, skep_extract_windows(select->context, exprs, child), NULL);
    return skep_plan_new(select->arena, &draft);
}

/* Leaves out the columns that clauses have added after the visible ones. */
static const SkepPlan *keep_visible(const SkepSelect *select, const SkepPlan *plan)
{
    return skep_project_items(select->arena, skep_exprs_slice(plan->output, 0, select->n_visible),
                              plan);
}

static const SkepPlan *resolve_clauses(SkepSelect *select, const Clauses *clauses, GError **error)
{
    SkepArena *arena = select->arena;
    const SkepExpr *qualify = NULL;
    if (clauses->having != NULL) {
        select->having =
            skep_select_resolve_condition(select, clauses->having->exprs.items[0], error);
        if (select->having == NULL)
            return NULL;
    }
    if (clauses->qualify != NULL) {
        qualify = skep_select_resolve_condition(select, clauses->qualify->exprs.items[0], error);
        if (qualify == NULL)
            return NULL;
    }
    select->closed = clauses->distinct != NULL;
    SkepExprList *upper = skep_new_array(arena, SkepExprList, clauses->upper.n);
    for (size_t i = clauses->upper.n; i-- > 0;) {
        if (!resolve_upper(select, clauses->upper.items[i], &upper[i], error))
            return NULL;
    }

    const SkepPlan *plan = skep_select_build(select, error);
    if (plan == NULL)
        return NULL;
    if (qualify != NULL)
        plan = stack(select, clauses->qualify, SKEP_PLAN_FILTER,
                     skep_exprs_of(arena, qualify, NULL), plan);
    if (clauses->distinct != NULL)
        plan = skep_plan_with_child(arena, clauses->distinct, 0, keep_visible(select, plan));
    for (size_t i = clauses->upper.n; i-- > 0;)
        plan =
            stack(select, clauses->upper.items[i], clauses->upper.items[i]->kind, upper[i], plan);
    return keep_visible(select, plan);
}

const SkepPlan *skep_resolve_select(SkepAnalyzer *analyzer, const SkepScope *outer,
                                    const SkepPlan *plan, GError **error)
{
    Clauses clauses = split_clauses(analyzer->arena, plan);
    const SkepPlan *input = skep_resolve_plan(analyzer, outer, clauses.input, error);
    if (input == NULL)
        return NULL;
    if (clauses.list == NULL && clauses.distinct != NULL)
        input = skep_drop_hidden_columns(analyzer->arena, input);

    SkepSelect select;
    skep_select_init(&select, analyzer, outer, input);
    if (!resolve_list(&select, clauses.list, error))
        return NULL;
    skep_select_finish_list(&select);
    return resolve_clauses(&select, &clauses, error);
}
