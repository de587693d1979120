/* inline_table.c - computes the rows of VALUES. */
#include "analyzer/callee.h"
#include "analyzer/resolver.h"
#include "analyzer/rewrite.h"
#include "eval/evaluator.h"
#include "vector/builder.h"

static bool resolve_cells(const SkepScope *scope, SkepExprList rows, SkepExprList *cells,
                          GError **error)
{
    size_t n_columns = rows.items[0]->children.n;
    for (size_t i = 0; i < rows.n; i++) {
        const SkepExpr *row = rows.items[i];
        if (row->children.n != n_columns)
            return skep_fail_at(error, SKEP_ERROR_INVALID_INLINE_TABLE__NUM_COLUMNS_MISMATCH,
                                row->span,
                                "Row %zu of VALUES has %zu columns, but the first has %zu.", i + 1,
                                row->children.n, n_columns);
        if (!skep_resolve_exprs(scope, row->children, cells, error))
            return false;
    }
    for (size_t i = 0; i < cells->n; i++) {
        const SkepExpr *cell = skep_inline_sql_functions(
            scope->context, skep_trim_aliases(scope->arena, cells->items[i]), error);
        if (cell != NULL)
            cell = skep_guard_native_calls(scope->context, cell, error);
        if (cell == NULL)
            return false;
        cells->items[i] = cell;
        if (skep_expr_has(cell, SKEP_HAS(SKEP_EXPR_SUBQUERY)))
            return skep_fail_at(
                error,
                SKEP_ERROR_UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY__SCALAR_SUBQUERY_IN_VALUES,
                cell->span, "VALUES cannot have a subquery. Use SELECT.");
        if (!skep_expr_is_foldable(cell))
            return skep_fail_at(
                error, SKEP_ERROR_INVALID_INLINE_TABLE__CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE,
                cell->span, "VALUES takes only constants, and %s is not one. Use SELECT.",
                skep_quote_expr(scope->arena, cell));
    }
    return true;
}

static const SkepType *column_type(SkepContext *context, SkepExprList cells, size_t column,
                                   size_t n_columns, GError **error)
{
    SkepArena *arena = context->arena;
    const SkepType *type = cells.items[column]->type;
    for (size_t i = column + n_columns; i < cells.n; i += n_columns) {
        const SkepExpr *cell = cells.items[i];
        const SkepType *wider =
            skep_wider_type_without_strings(arena, type, cell->type, context->ansi);
        if (wider == NULL) {
            skep_fail_at(error, SKEP_ERROR_INVALID_INLINE_TABLE__INCOMPATIBLE_TYPES_IN_INLINE_TABLE,
                         cell->span, "Column %zu of VALUES has the incompatible types %s and %s.",
                         column + 1, skep_type_sql(arena, type), skep_type_sql(arena, cell->type));
            return NULL;
        }
        type = wider;
    }
    return type;
}

static bool append_cell(SkepContext *context, SkepBuilder *builder, const SkepExpr *cell,
                        GError **error)
{
    g_autoptr(GError) cause = NULL;
    const SkepExpr *value = skep_cast_new(context, cell, builder->vector->type, &cause);
    if (value != NULL && value->kind != SKEP_EXPR_LITERAL)
        value = skep_evaluate_constant(context, value, &cause);
    if (value == NULL)
        return skep_fail_at(error,
                            SKEP_ERROR_INVALID_INLINE_TABLE__FAILED_SQL_EXPRESSION_EVALUATION,
                            cell->span, "Cannot compute %s in VALUES. %s",
                            skep_quote_expr(context->arena, cell), cause->message);
    skep_builder_append_row(builder, value->value, 0);
    return true;
}

const SkepPlan *skep_resolve_inline_table(SkepAnalyzer *analyzer, const SkepScope *outer,
                                          const SkepPlan *plan, GError **error)
{
    SkepContext *context = analyzer->context;
    SkepArena *arena = analyzer->arena;
    SkepScope scope = skep_scope_new(analyzer, outer, (SkepExprList){ 0 });
    SkepExprList cells = { 0 };
    if (!resolve_cells(&scope, plan->exprs, &cells, error))
        return NULL;

    size_t n_columns = plan->exprs.items[0]->children.n;
    SkepVector *vectors = skep_new_array(arena, SkepVector, n_columns);
    SkepPlan draft = { .kind = SKEP_PLAN_VALUES,
                       .span = plan->span,
                       .values = { vectors, plan->exprs.n } };
    for (size_t column = 0; column < n_columns; column++) {
        const SkepType *type = column_type(context, cells, column, n_columns, error);
        if (type == NULL)
            return NULL;
        SkepBuilder *builder = skep_builder_new(arena, type);
        bool nullable = false;
        for (size_t i = column; i < cells.n; i += n_columns) {
            if (!skep_context_check(context, error) ||
                !append_cell(context, builder, cells.items[i], error))
                return NULL;
            nullable |= cells.items[i]->nullable;
        }
        vectors[column] = *builder->vector;
        skep_exprs_add(arena, &draft.columns,
                       skep_attribute_new(context, skep_arena_printf(arena, "col%zu", column + 1),
                                          type, nullable || vectors[column].valid != NULL));
    }
    return skep_plan_new(arena, &draft);
}

const SkepPlan *skep_values_of_rows(SkepContext *context, const SkepRows *rows)
{
    const SkepType *schema = rows->schema;
    SkepVector *columns = skep_new_array(context->arena, SkepVector, schema->n_fields);
    SkepPlan draft = { .kind = SKEP_PLAN_VALUES, .values = { columns, skep_rows_count(rows) } };
    for (size_t i = 0; i < schema->n_fields; i++) {
        const SkepField *field = &schema->fields[i];
        columns[i] = *rows->columns[i].vector;
        skep_exprs_add(context->arena, &draft.columns,
                       skep_attribute_new(context, field->name, field->type, field->nullable));
    }
    return skep_plan_new(context->arena, &draft);
}
