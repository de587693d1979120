/* pivot.c - PIVOT, as an AGGREGATE with a filtered copy of each aggregate for each value. */
#include "analyzer/rewrite.h"
#include "analyzer/select.h"
#include "eval/evaluator.h"
#include "functions/bind.h"
#include "plan/describe.h"

typedef struct {
    SkepContext *context;
    SkepExprList aggregates; /* ALIASes */
    const SkepExpr *column;  /* a struct, if there are several */
    const SkepExpr *selects; /* the rows of the value at hand */
    /* Spark gives NULL, even for a count, where a value has no rows, but only if every aggregate
     * gives a number or a BOOLEAN. */
    bool null_without_rows;
    SkepExprList results;
} Pivot;

static bool resolve_aggregates(Pivot *pivot, const SkepScope *scope, SkepExprList written,
                               GError **error)
{
    pivot->null_without_rows = true;
    for (size_t i = 0; i < written.n; i++) {
        const SkepExpr *aggregate = skep_resolve_expr(scope, written.items[i], error);
        if (aggregate == NULL)
            return false;
        if (skep_expr_has(aggregate, SKEP_HAS(SKEP_EXPR_WINDOW) | SKEP_HAS_GENERATOR))
            return skep_fail_at(error, SKEP_ERROR_UNSUPPORTED_EXPR_FOR_OPERATOR, aggregate->span,
                                "PIVOT takes aggregates, and %s is not one.",
                                skep_quote_expr(scope->arena, aggregate));
        skep_exprs_add(scope->arena, &pivot->aggregates,
                       skep_name_item(scope->context, written.items[i], aggregate));
        pivot->null_without_rows &=
            skep_type_is_numeric(aggregate->type) || aggregate->type->id == SKEP_TYPE_BOOLEAN;
    }
    return true;
}

static bool resolve_column(Pivot *pivot, const SkepScope *scope, SkepExprList written,
                           GError **error)
{
    SkepContext *context = pivot->context;
    SkepExprList columns = { 0 };
    if (!skep_resolve_exprs(scope, written, &columns, error))
        return false;
    pivot->column = columns.n == 1 ? columns.items[0]
                                   : skep_call_new_in_mode(context, skep_context_mode(context),
                                                           "struct", columns, error);
    if (pivot->column == NULL)
        return false;
    return skep_type_is_orderable(pivot->column->type) ||
           skep_fail(error, SKEP_ERROR_INCOMPARABLE_PIVOT_COLUMN,
                     "The values of the pivot column %s cannot be compared.",
                     skep_quote_expr(context->arena, pivot->column));
}

static const SkepExpr *add_filter(const SkepExpr *part, void *data)
{
    const Pivot *pivot = data;
    SkepArena *arena = pivot->context->arena;
    if (part->kind != SKEP_EXPR_AGGREGATE)
        return NULL;
    SkepExpr draft = *part;
    SkepExprList conditions = skep_exprs_of(arena, pivot->selects, NULL);
    if (part->call.filtered)
        skep_exprs_add(arena, &conditions, draft.children.items[--draft.children.n]);
    draft.children = skep_exprs_copy(arena, draft.children);
    skep_exprs_add(arena, &draft.children, skep_and_new(arena, conditions));
    draft.call.filtered = true;
    return skep_expr_new(arena, &draft);
}

static const SkepExpr *only_with_rows(Pivot *pivot, const SkepExpr *result, GError **error)
{
    SkepContext *context = pivot->context;
    SkepArena *arena = context->arena;
    if (!pivot->null_without_rows || skep_expr_is_call(result, "sum") ||
        skep_expr_is_call(result, "avg") || skep_expr_is_call(result, "min") ||
        skep_expr_is_call(result, "max"))
        return result;
    const SkepType *bigint = skep_type(SKEP_TYPE_BIGINT);
    const SkepExpr *count =
        skep_call_new(context, error, "count", skep_literal_integer(arena, bigint, 1), NULL);
    const SkepExpr *any =
        skep_call_new(context, error, ">", count ? add_filter(count, pivot) : NULL,
                      skep_literal_integer(arena, bigint, 0), NULL);
    if (any == NULL)
        return NULL;
    return skep_expr_of(arena, SKEP_EXPR_CASE, skep_exprs_of(arena, any, result, NULL));
}

static const char *name_of_value(SkepContext *context, const SkepExpr *value, GError **error)
{
    if (value->kind == SKEP_EXPR_ALIAS)
        return value->name;
    const SkepExpr *text = skep_cast_new(context, value, skep_type(SKEP_TYPE_STRING), error);
    if (text != NULL)
        text = skep_evaluate_constant(context, text, error);
    if (text == NULL)
        return NULL;
    return skep_expr_is_null_literal(text) ? "null" : skep_text_of_literal(context->arena, text);
}

static bool select_value(Pivot *pivot, const SkepExpr *value, GError **error)
{
    SkepContext *context = pivot->context;
    SkepArena *arena = context->arena;
    const SkepType *type = pivot->column->type;
    if (!skep_expr_is_foldable(value))
        return skep_fail_at(error, SKEP_ERROR_NON_LITERAL_PIVOT_VALUES, value->span,
                            "The pivot value %s is not a constant.", skep_quote_expr(arena, value));
    if (!skep_can_cast(value->type, type, SKEP_MODE_LEGACY))
        return skep_fail_at(error, SKEP_ERROR_PIVOT_VALUE_DATA_TYPE_MISMATCH, value->span,
                            "The pivot value %s has the type %s, but the pivot column has %s.",
                            skep_quote_expr(arena, value), skep_type_sql(arena, value->type),
                            skep_type_sql(arena, type));
    pivot->selects = skep_call_new(context, error, "<=>", pivot->column,
                                   skep_cast_new(context, value, type, error), NULL);
    return pivot->selects != NULL;
}

static bool add_columns_of_value(Pivot *pivot, const SkepExpr *value, GError **error)
{
    SkepArena *arena = pivot->context->arena;
    if (!select_value(pivot, skep_trim_aliases(arena, value), error))
        return false;
    const char *prefix = name_of_value(pivot->context, value, error);
    for (size_t i = 0; prefix != NULL && i < pivot->aggregates.n; i++) {
        const SkepExpr *aggregate = pivot->aggregates.items[i];
        const SkepExpr *result = only_with_rows(
            pivot, skep_replace_parts(arena, skep_expr_child(aggregate, 0), add_filter, pivot),
            error);
        if (result == NULL)
            return false;
        const char *name = pivot->aggregates.n == 1
                               ? prefix
                               : skep_arena_printf(arena, "%s_%s", prefix, aggregate->name);
        skep_exprs_add(arena, &pivot->results, skep_alias_new(pivot->context, result, name));
    }
    return prefix != NULL;
}

/* The columns that neither the aggregates nor FOR read. */
static SkepExprList implicit_keys(const Pivot *pivot, SkepExprList input)
{
    SkepArena *arena = pivot->context->arena;
    SkepIdMap *read = skep_id_map_new(arena);
    skep_expr_collect_attributes(pivot->column, read);
    for (size_t i = 0; i < pivot->aggregates.n; i++)
        skep_expr_collect_attributes(pivot->aggregates.items[i], read);
    SkepExprList keys = { 0 };
    for (size_t i = 0; i < input.n; i++) {
        if (!input.items[i]->hidden && skep_id_map_get(read, input.items[i]->id) == NULL)
            skep_exprs_add(arena, &keys, input.items[i]);
    }
    return keys;
}

const SkepPlan *skep_resolve_pivot(SkepAnalyzer *analyzer, const SkepScope *outer,
                                   const SkepPlan *plan, GError **error)
{
    const SkepPlan *input = skep_resolve_plan(analyzer, outer, skep_plan_child(plan, 0), error);
    if (input == NULL)
        return NULL;
    SkepScope scope = skep_scope_new(analyzer, outer, input->output);
    SkepPivot counts = plan->syntax->pivot;
    Pivot pivot = { .context = analyzer->context };
    if (!resolve_aggregates(&pivot, &scope, skep_exprs_slice(plan->exprs, 0, counts.n_aggregates),
                            error) ||
        !resolve_column(&pivot, &scope,
                        skep_exprs_slice(plan->exprs, counts.n_aggregates, counts.n_columns),
                        error))
        return NULL;

    SkepExprList keys = implicit_keys(&pivot, input->output);
    pivot.results = skep_exprs_copy(analyzer->arena, keys);
    for (size_t i = counts.n_aggregates + counts.n_columns; i < plan->exprs.n; i++) {
        const SkepExpr *value = skep_resolve_expr(&scope, plan->exprs.items[i], error);
        if (value == NULL || !add_columns_of_value(&pivot, value, error) ||
            !skep_context_check(analyzer->context, error))
            return NULL;
    }
    return skep_group_by_new(analyzer->arena, keys, pivot.results, input);
}
