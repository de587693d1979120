/* pipe.c - the |> steps that are not plain clauses: SELECT, EXTEND, SET, DROP and AGGREGATE. */
#include "analyzer/rewrite.h"
#include "analyzer/select.h"

static bool add_plain_items(SkepSelect *select, SkepExprList written, GError **error)
{
    if (!skep_select_resolve_list(select, written, error))
        return false;
    return !select->aggregates ||
           skep_fail(error, SKEP_ERROR_PIPE_OPERATOR_CONTAINS_AGGREGATE_FUNCTION,
                     "This pipe operator cannot have aggregate functions. Use |> AGGREGATE.");
}

static bool set_column(SkepSelect *select, SkepExprList assignment, GError **error)
{
    SkepArena *arena = select->arena;
    const SkepExpr *written = assignment.items[0];
    const SkepExpr name = { .kind = SKEP_EXPR_NAME,
                            .span = written->span,
                            .path = { &written->name, 1 } };

    const SkepExpr *old;
    if (!skep_columns_find(select->context, select->scope.input, &name, &old, error))
        return false;
    if (old == NULL)
        return skep_fail_unresolved_column(arena, name.path, name.span, select->input->output,
                                           error);
    if (!add_plain_items(select, assignment, error))
        return false;

    SkepExprList value = select->items;
    select->items = (SkepExprList){ 0 };
    for (size_t i = 0; i < select->input->output.n; i++) {
        const SkepExpr *column = select->input->output.items[i];
        if (column->id == old->id && value.n > 0)
            skep_exprs_add(arena, &select->items, value.items[--value.n]);
        else
            skep_exprs_add(arena, &select->items, column);
    }

    return true;
}

static bool drop_columns(SkepSelect *select, SkepExprList names, GError **error)
{
    const SkepExpr *star = skep_expr_of(select->arena, SKEP_EXPR_STAR, names);
    if (!skep_select_resolve_list(select, (SkepExprList){ &star, 1 }, error))
        return false;

    for (size_t i = 0; i < select->input->output.n; i++) {
        if (select->input->output.items[i]->hidden)
            skep_exprs_add(select->arena, &select->items, select->input->output.items[i]);
    }
    return true;
}

/* Here a number in GROUP BY is a position among the input's columns. */
static bool add_key_items(SkepSelect *select, SkepExprList written, GError **error)
{
    SkepExprList columns = skep_visible_columns(select->arena, select->input->output);
    SkepExprList keys = skep_exprs_copy(select->arena, written);
    for (size_t i = 0; i < keys.n; i++) {
        const SkepExpr *key = keys.items[i];
        if (key->kind == SKEP_EXPR_ORDINAL && (key->id < 1 || key->id > columns.n))
            return skep_fail_at(error, SKEP_ERROR_GROUP_BY_POS_OUT_OF_RANGE, key->span,
                                "GROUP BY position %d is not among the input's %zu columns.",
                                (int32_t) key->id, columns.n);
        if (key->kind == SKEP_EXPR_ORDINAL)
            keys.items[i] = columns.items[key->id - 1];
    }
    return skep_select_resolve_list(select, keys, error);
}

static bool aggregate(SkepSelect *select, const SkepPlan *plan, GError **error)
{
    SkepArena *arena = select->arena;
    if (!add_key_items(select, skep_exprs_slice(plan->exprs, 0, plan->n_keys), error))
        return false;
    SkepExprList keys = { 0 };
    for (size_t i = 0; i < select->items.n; i++)
        skep_exprs_add(arena, &keys, skep_expr_without_alias(select->items.items[i]));
    if (!skep_select_resolve_keys(select, keys, 0, error) ||
        !skep_select_resolve_list(
            select, skep_exprs_slice(plan->exprs, plan->n_keys, plan->exprs.n - plan->n_keys),
            error))
        return false;
    for (size_t i = keys.n; i < select->items.n; i++) {
        const SkepExpr *item = select->items.items[i];
        if (!skep_expr_has(item, SKEP_HAS(SKEP_EXPR_AGGREGATE)))
            return skep_fail_at(
                error, SKEP_ERROR_PIPE_OPERATOR_AGGREGATE_EXPRESSION_CONTAINS_NO_AGGREGATE_FUNCTION,
                item->span, "%s has no aggregate function. Move it to GROUP BY.",
                skep_quote_expr(arena, item));
    }
    return true;
}

static bool resolve_items(SkepSelect *select, const SkepPlan *plan, GError **error)
{
    switch (plan->syntax->pipe) {
    case SKEP_PIPE_SET:
        return set_column(select, plan->exprs, error);
    case SKEP_PIPE_DROP:
        return drop_columns(select, plan->exprs, error);
    case SKEP_PIPE_AGGREGATE:
        return aggregate(select, plan, error);
    case SKEP_PIPE_EXTEND:
        select->items = skep_exprs_copy(select->arena, select->input->output);
        return add_plain_items(select, plan->exprs, error);
    default:
        return add_plain_items(select, plan->exprs, error);
    }
}

const SkepPlan *skep_resolve_pipe(SkepAnalyzer *analyzer, const SkepScope *outer,
                                  const SkepPlan *plan, GError **error)
{
    const SkepPlan *input = skep_resolve_plan(analyzer, outer, skep_plan_child(plan, 0), error);
    if (input == NULL || plan->syntax->pipe == SKEP_PIPE_BARRIER)
        return input;
    SkepSelect select;
    skep_select_init(&select, analyzer, outer, input);
    if (!resolve_items(&select, plan, error))
        return NULL;
    skep_select_finish_list(&select);
    return skep_select_build(&select, error);
}
