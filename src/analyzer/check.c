/* check.c - CheckAnalysis: reports what stayed unresolved, and what is resolved but not allowed. */
#include "analyzer/rewrite.h"
#include "analyzer/state.h"
#include "types/collation.h"

static bool fail_unknown_table(SkepAnalyzer *analyzer, const SkepPlan *relation, GError **error)
{
    SkepArena *arena = analyzer->arena;
    SkepName name = relation->path;
    const char *database = name.n > 1 ? name.parts[name.n - 2] : analyzer->context->database;
    /* Suggestions are a courtesy: a list that cannot be had stays empty. */
    SkepTableList tables = { 0 };
    SkepTableList temporary = { 0 };
    skep_session_catalog_list_tables(analyzer->catalog, analyzer->context, database, &tables, NULL);
    skep_session_catalog_list_tables(analyzer->catalog, analyzer->context, NULL, &temporary, NULL);
    const char **known = skep_new_array(arena, const char *, tables.n + temporary.n);
    for (size_t i = 0; i < tables.n + temporary.n; i++)
        known[i] = (i < tables.n ? tables.items[i] : temporary.items[i - tables.n])->name;
    return skep_fail_at(
        error, SKEP_ERROR_TABLE_OR_VIEW_NOT_FOUND, relation->span,
        "The table or view %s cannot be found.%s", skep_name_quote(arena, name),
        skep_suggest_names(arena, name.parts[name.n - 1], known, tables.n + temporary.n));
}

static bool check_grouped(SkepArena *arena, SkepExprList keys, SkepExprIndex *index,
                          const SkepExpr *expr, GError **error)
{
    if (skep_expr_is_call(expr, "grouping") || skep_expr_is_call(expr, "grouping_id"))
        return skep_fail_at(error, SKEP_ERROR_UNSUPPORTED_GROUPING_EXPRESSION, expr->span,
                            "%s needs GROUPING SETS, CUBE or ROLLUP.",
                            skep_quote_expr(arena, expr));
    if (expr->kind == SKEP_EXPR_AGGREGATE || skep_index_find(arena, index, keys, expr) >= 0)
        return true;
    if (expr->kind == SKEP_EXPR_ATTRIBUTE && keys.n == 0)
        return skep_fail_at(error, SKEP_ERROR_MISSING_GROUP_BY, expr->span,
                            "The query has aggregates but no GROUP BY, so it cannot read %s. Add "
                            "GROUP BY, or turn the aggregates into window functions with OVER.",
                            skep_quote_expr(arena, expr));
    if (expr->kind == SKEP_EXPR_ATTRIBUTE)
        return skep_fail_at(
            error, SKEP_ERROR_MISSING_AGGREGATION, expr->span,
            "%s is neither in GROUP BY nor inside an aggregate. Add it to GROUP BY, "
            "or use any_value() if any of a group's values will do.",
            skep_quote_expr(arena, expr));
    for (size_t i = 0; i < expr->children.n; i++) {
        if (!check_grouped(arena, keys, index, skep_expr_child(expr, i), error))
            return false;
    }
    return true;
}

static bool check_aggregate(SkepArena *arena, const SkepPlan *plan, GError **error)
{
    SkepExprList keys = skep_exprs_slice(plan->exprs, 0, plan->n_keys);
    for (size_t i = 0; i < keys.n; i++) {
        const SkepExpr *key = keys.items[i];
        if (skep_type_is_indeterminate(key->type))
            return skep_fail_at(error, SKEP_ERROR_INDETERMINATE_COLLATION, key->span,
                                "Cannot group by %s, which joins strings of different collations. "
                                "Choose one with COLLATE.",
                                skep_quote_expr(arena, key));
        if (skep_type_contains(key->type, SKEP_TYPE_VARIANT))
            return skep_fail_at(error, SKEP_ERROR_GROUP_EXPRESSION_TYPE_IS_NOT_ORDERABLE, key->span,
                                "Cannot group by %s, whose type is %s.",
                                skep_quote_expr(arena, key), skep_type_sql(arena, key->type));
    }
    SkepExprIndex index = { 0 };
    for (size_t i = keys.n; i < plan->exprs.n; i++) {
        if (!check_grouped(arena, keys, &index, plan->exprs.items[i], error))
            return false;
    }
    return true;
}

static bool check_orderable(SkepArena *arena, SkepExprList keys, GError **error)
{
    for (size_t i = 0; i < keys.n; i++) {
        const SkepExpr *key = keys.items[i];
        if (!skep_type_is_orderable(key->type))
            return skep_fail_at(error, SKEP_ERROR_DATATYPE_MISMATCH__INVALID_ORDERING_TYPE,
                                key->span, "Values of the type %s cannot be ordered.",
                                skep_type_sql(arena, key->type));
    }
    return true;
}

static bool check_windows(SkepArena *arena, const SkepPlan *plan, GError **error)
{
    const SkepExpr *window = skep_expr_child(plan->exprs.items[0], 0);
    size_t n_partition = window->window.n_partition;
    for (size_t i = 1; i <= n_partition; i++) {
        const SkepExpr *key = skep_expr_child(window, i);
        if (!skep_type_is_orderable(key->type))
            return skep_fail_at(error, SKEP_ERROR_EXPRESSION_TYPE_IS_NOT_ORDERABLE, key->span,
                                "Cannot partition by %s, whose type is %s.",
                                skep_quote_expr(arena, key), skep_type_sql(arena, key->type));
    }
    return check_orderable(
        arena, skep_exprs_slice(window->children, 1 + n_partition, window->window.n_order), error);
}

static bool check_comparable_rows(SkepArena *arena, const SkepPlan *plan, GError **error)
{
    for (size_t i = 0; i < plan->output.n; i++) {
        const SkepExpr *column = plan->output.items[i];
        bool has_map = skep_type_contains(column->type, SKEP_TYPE_MAP);
        if (has_map || skep_type_contains(column->type, SKEP_TYPE_VARIANT))
            return skep_fail_at(
                error,
                has_map ? SKEP_ERROR_UNSUPPORTED_FEATURE__SET_OPERATION_ON_MAP_TYPE
                        : SKEP_ERROR_UNSUPPORTED_FEATURE__SET_OPERATION_ON_VARIANT_TYPE,
                plan->span,
                "DISTINCT and set operations cannot compare column %s, whose type "
                "is %s.",
                skep_identifier_quote(arena, column->name), skep_type_sql(arena, column->type));
    }
    return true;
}

static bool check_conditions(SkepArena *arena, const SkepPlan *plan, GError **error)
{
    bool joins = plan->kind == SKEP_PLAN_JOIN;
    for (size_t i = 0; i < plan->exprs.n; i++) {
        const SkepExpr *condition = plan->exprs.items[i];
        if (condition->type->id != SKEP_TYPE_BOOLEAN)
            return skep_fail_at(error,
                                joins ? SKEP_ERROR_JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE
                                      : SKEP_ERROR_DATATYPE_MISMATCH__FILTER_NOT_BOOLEAN,
                                condition->span, "The condition %s has the type %s, not BOOLEAN.",
                                skep_quote_expr(arena, condition),
                                skep_type_sql(arena, condition->type));
        if (joins && skep_expr_has(condition, SKEP_HAS_NONDETERMINISTIC))
            return skep_fail_at(error, SKEP_ERROR_INVALID_NON_DETERMINISTIC_EXPRESSIONS,
                                condition->span, "The join condition %s is not deterministic.",
                                skep_quote_expr(arena, condition));
    }
    return true;
}

/* Aggregates, windows and generators each belong in one kind of node. */
static bool check_placement(SkepArena *arena, const SkepPlan *plan, GError **error)
{
    SkepFacts misplaced = 0;
    if (plan->kind != SKEP_PLAN_AGGREGATE && plan->kind != SKEP_PLAN_GROUP)
        misplaced |= SKEP_HAS(SKEP_EXPR_AGGREGATE);
    if (plan->kind != SKEP_PLAN_WINDOW)
        misplaced |= SKEP_HAS(SKEP_EXPR_WINDOW);
    for (size_t i = 0; i < plan->exprs.n; i++) {
        const SkepExpr *expr = plan->exprs.items[i];
        if (plan->kind != SKEP_PLAN_GENERATE && skep_expr_has(expr, SKEP_HAS_GENERATOR))
            return skep_fail_at(error, SKEP_ERROR_UNSUPPORTED_GENERATOR__OUTSIDE_SELECT, expr->span,
                                "A generator belongs in a select list or in FROM, but %s has one.",
                                skep_quote_expr(arena, expr));
        if (!skep_expr_has(expr, misplaced))
            continue;
        bool is_window = skep_expr_has(expr, misplaced & SKEP_HAS(SKEP_EXPR_WINDOW));
        const SkepExpr *part =
            skep_first_part(expr, is_window ? SKEP_EXPR_WINDOW : SKEP_EXPR_AGGREGATE);
        SkepCondition condition = plan->kind == SKEP_PLAN_FILTER
                                      ? SKEP_ERROR_INVALID_WHERE_CONDITION
                                      : SKEP_ERROR_UNSUPPORTED_EXPR_FOR_OPERATOR;
        if (skep_expr_is_call(part, "grouping") || skep_expr_is_call(part, "grouping_id"))
            condition = SKEP_ERROR_UNSUPPORTED_GROUPING_EXPRESSION;
        return skep_fail_at(error, condition, part->span, "The %s %s is not allowed here.",
                            is_window ? "window function" : "aggregate",
                            skep_quote_expr(arena, part));
    }
    return true;
}

static bool check_kind(SkepArena *arena, const SkepPlan *plan, GError **error)
{
    switch (plan->kind) {
    case SKEP_PLAN_FILTER:
    case SKEP_PLAN_JOIN:
        return check_conditions(arena, plan, error);
    case SKEP_PLAN_AGGREGATE:
        return check_aggregate(arena, plan, error);
    case SKEP_PLAN_SORT:
        return check_orderable(arena, plan->exprs, error);
    case SKEP_PLAN_WINDOW:
        return check_windows(arena, plan, error);
    case SKEP_PLAN_DISTINCT:
    case SKEP_PLAN_INTERSECT:
    case SKEP_PLAN_EXCEPT:
        return check_comparable_rows(arena, plan, error);
    default:
        return true;
    }
}

static const SkepExpr *check_expr(const SkepExpr *expr, void *arena, GError **error)
{
    if (expr->kind == SKEP_EXPR_IN &&
        !check_orderable(arena, skep_exprs_slice(expr->children, 0, 1), error))
        return NULL;
    if (expr->kind != SKEP_EXPR_SUBQUERY || expr->subquery.kind != SKEP_SUBQUERY_SCALAR ||
        expr->subquery.plan->output.n == 1)
        return expr;
    skep_fail_at(
        error,
        SKEP_ERROR_INVALID_SUBQUERY_EXPRESSION__SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN,
        expr->span, "A scalar subquery must give one column, but this one gives %zu.",
        expr->subquery.plan->output.n);
    return NULL;
}

/* The nodes below come first, as they hold the cause. A view was checked by itself. */
static const SkepPlan *check_tree(const SkepPlan *plan, void *arena, GError **error)
{
    if (plan->kind == SKEP_PLAN_ALIAS && plan->is_view)
        return plan;
    if (skep_plan_map_inputs(arena, plan, check_tree, arena, error) == NULL ||
        !check_placement(arena, plan, error) || !check_kind(arena, plan, error))
        return NULL;
    return skep_plan_rewrite_exprs(arena, plan, SKEP_TOP_DOWN,
                                   SKEP_HAS(SKEP_EXPR_IN) | SKEP_HAS(SKEP_EXPR_SUBQUERY),
                                   check_expr, arena, error);
}

static bool find_unknown_table(const SkepPlan *plan, void *data)
{
    const SkepPlan **first = data;
    if (*first == NULL && plan->kind == SKEP_PLAN_UNRESOLVED_RELATION)
        *first = plan;
    return *first == NULL;
}

bool skep_check_analysis(SkepAnalyzer *analyzer, const SkepPlan *plan, GError **error)
{
    if (plan->resolved)
        return check_tree(plan, analyzer->arena, error) != NULL;

    const SkepPlan *relation = NULL;
    skep_plan_visit(plan, SKEP_HAS_PLAN(SKEP_PLAN_UNRESOLVED_RELATION), find_unknown_table,
                    (void *) &relation);
    if (relation != NULL)
        return fail_unknown_table(analyzer, relation, error);
    if (analyzer->unresolved == NULL)
        return skep_fail(error, SKEP_ERROR_INTERNAL_ERROR, "A rule left the plan unresolved.");
    g_propagate_error(error, g_steal_pointer(&analyzer->unresolved));
    return false;
}
