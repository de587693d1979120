/* subquery.c - resolves scalar, EXISTS and IN subqueries; UpdateOuterReferences. */
#include "analyzer/resolver.h"
#include "analyzer/rewrite.h"
#include "analyzer/same_text.h"
#include "functions/bind.h"

/* The subquery lists the ALIAS among its children. The outer query thus sees an aggregate like any
 * other, computes it, and puts its column in that place. */
const SkepExpr *skep_lend_aggregate(const SkepScope *scope, const SkepExpr *aggregate)
{
    SkepArena *arena = scope->arena;
    if (scope->outer == NULL || scope->outer->lent_aggregates == NULL ||
        !skep_expr_has(aggregate, SKEP_HAS(SKEP_EXPR_OUTER)) ||
        skep_expr_has(aggregate, SKEP_HAS(SKEP_EXPR_ATTRIBUTE) | SKEP_HAS(SKEP_EXPR_SUBQUERY)))
        return aggregate;
    const SkepExpr *alias = skep_generated_alias(
        scope->context,
        skep_change_references(arena, aggregate, SKEP_EXPR_OUTER, SKEP_EXPR_ATTRIBUTE),
        aggregate->name);
    skep_id_map_put(scope->outer->lent_aggregates, alias->id, alias);
    return skep_change_references(arena, skep_expr_to_attribute(arena, alias), SKEP_EXPR_ATTRIBUTE,
                                  SKEP_EXPR_OUTER);
}

static const SkepPlan *coerce_in(SkepContext *context, SkepExprList *values, const SkepPlan *plan,
                                 GError **error)
{
    SkepArena *arena = context->arena;
    SkepExprList columns = plan->output;

    if (values->n != columns.n) {
        skep_fail(error, SKEP_ERROR_DATATYPE_MISMATCH__IN_SUBQUERY_LENGTH_MISMATCH,
                  "The left side of IN has %zu columns, but its subquery has %zu.", values->n,
                  columns.n);
        return NULL;
    }
    const SkepType **types = skep_new_array(arena, const SkepType *, columns.n);
    for (size_t i = 0; i < columns.n; i++) {
        const SkepType *left = values->items[i]->type;
        const SkepType *right = columns.items[i]->type;
        types[i] = skep_wider_type(arena, left, right, context->ansi);
        if (types[i] == NULL && skep_type_same_shape(left, right))
            types[i] = right;
        if (types[i] == NULL || !skep_type_is_orderable(types[i])) {
            skep_fail(error, SKEP_ERROR_DATATYPE_MISMATCH__IN_SUBQUERY_DATA_TYPE_MISMATCH,
                      "IN cannot compare %s with the subquery's %s.", skep_type_sql(arena, left),
                      skep_type_sql(arena, right));
            return NULL;
        }
        values->items[i] = skep_cast_new(context, values->items[i], types[i], error);
        if (values->items[i] == NULL)
            return NULL;
    }
    return skep_cast_columns(context, plan, types, error);
}

static bool check_kind(const SkepExpr *subquery, const SkepPlan *plan, GError **error)
{
    if (subquery->subquery.kind == SKEP_SUBQUERY_TABLE)
        return skep_fail(
            error, SKEP_ERROR_UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY__UNSUPPORTED_TABLE_ARGUMENT,
            "No function here takes a TABLE argument.");
    if (subquery->subquery.kind == SKEP_SUBQUERY_SCALAR && plan->output.n != 1)
        return skep_fail(
            error,
            SKEP_ERROR_INVALID_SUBQUERY_EXPRESSION__SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN,
            "A scalar subquery must give one column, but this one gives %zu.", plan->output.n);
    return true;
}

static const SkepExpr *resolve_subquery(const SkepScope *scope, const SkepExpr *subquery,
                                        GError **error)
{
    SkepArena *arena = scope->arena;
    SkepExpr draft = *subquery;
    draft.children = (SkepExprList){ 0 };
    if (!skep_resolve_exprs(scope, skep_exprs_slice(subquery->children, 0, draft.subquery.n_values),
                            &draft.children, error))
        return NULL;

    SkepScope outer = *scope;
    outer.lent_aggregates = skep_id_map_new(arena);
    const SkepPlan *plan =
        skep_resolve_subplan(scope->analyzer, &outer, draft.subquery.plan, error);
    if (plan != NULL && draft.subquery.kind == SKEP_SUBQUERY_IN)
        plan = coerce_in(scope->context, &draft.children, plan, error);
    if (plan == NULL || !check_kind(subquery, plan, error))
        return NULL;

    draft.subquery.plan = plan;
    draft.subquery.n_values = draft.children.n;
    SkepExprList read = skep_outer_references(arena, plan);
    for (size_t i = 0; i < read.n; i++) {
        const SkepExpr *lent = skep_id_map_get(outer.lent_aggregates, read.items[i]->id);
        skep_exprs_add(arena, &draft.children, lent != NULL ? lent : read.items[i]);
    }
    return skep_expr_new(arena, &draft);
}

const SkepExpr *skep_resolve_subquery(const SkepScope *scope, const SkepExpr *subquery,
                                      GError **error)
{
    SkepExprList *seen = scope->lambdas == NULL ? scope->subqueries : NULL;
    for (size_t i = 0; seen != NULL && i < seen->n; i += 2) {
        if (skep_written_alike(seen->items[i], subquery))
            return seen->items[i + 1];
    }
    const SkepExpr *resolved = resolve_subquery(scope, subquery, error);
    if (seen != NULL && resolved != NULL && !skep_expr_has(resolved, SKEP_HAS_NONDETERMINISTIC)) {
        skep_exprs_add(scope->arena, seen, subquery);
        skep_exprs_add(scope->arena, seen, resolved);
    }
    return resolved;
}

static const SkepExpr *list_references(const SkepExpr *expr, void *arena, GError **error)
{
    if (expr->kind != SKEP_EXPR_SUBQUERY || !expr->resolved ||
        skep_expr_has(expr, SKEP_HAS(SKEP_EXPR_AGGREGATE)))
        return expr;
    size_t n_values = expr->subquery.n_values;
    SkepExprList listed = skep_exprs_slice(expr->children, n_values, expr->children.n - n_values);
    SkepExprList read = skep_id_map_values(
        skep_id_map_of(arena, skep_outer_references(arena, expr->subquery.plan)));
    bool same = read.n == listed.n;
    for (size_t i = 0; same && i < read.n; i++)
        same = read.items[i]->id == listed.items[i]->id;
    if (same)
        return expr;
    return skep_expr_with_children(
        arena, expr, skep_exprs_concat(arena, skep_exprs_slice(expr->children, 0, n_values), read));
}

/* Until now a subquery has listed a column each time that it reads it, as its name in Spark does.
 */
static const SkepPlan *update_outer_references(SkepRuleCall *call, const SkepPlan *plan,
                                               GError **error)
{
    return skep_plan_rewrite_exprs(call->arena, plan, SKEP_BOTTOM_UP, SKEP_HAS(SKEP_EXPR_SUBQUERY),
                                   list_references, call->arena, error);
}

const SkepRule skep_update_outer_references = {
    .name = "UpdateOuterReferences",
    .needs = SKEP_HAS(SKEP_EXPR_SUBQUERY),
    .walk = SKEP_BOTTOM_UP,
    .apply = update_outer_references,
};
