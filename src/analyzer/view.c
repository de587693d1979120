/* view.c - a view's query, shaped to the columns that the view was created with. */
#include "analyzer/definition.h"
#include "functions/bind.h"
#include "types/lengths.h"

static const char *query_column_name(const SkepTable *view, size_t column)
{
    return view->view_columns != NULL ? view->view_columns[column]
                                      : view->schema->fields[column].name;
}

/* Of several columns with one name, the view's nth takes the query's nth. */
static const SkepExpr *find_query_column(SkepContext *context, const SkepTable *view, size_t column,
                                         SkepExprList output)
{
    const char *name = query_column_name(view, column);
    if (output.n == view->schema->n_fields &&
        skep_names_match(context, output.items[column]->name, name))
        return output.items[column];

    size_t n_earlier = 0;
    for (size_t i = 0; i < column; i++)
        n_earlier += skep_names_match(context, query_column_name(view, i), name);
    for (size_t i = 0; i < output.n; i++) {
        if (skep_names_match(context, output.items[i]->name, name) && n_earlier-- == 0)
            return output.items[i];
    }
    return NULL;
}

static const SkepExpr *convert_column(SkepContext *context, const SkepTable *view,
                                      const SkepField *field, const SkepExpr *column,
                                      GError **error)
{
    SkepArena *arena = context->arena;
    if (view->view_schema_mode == SKEP_VIEW_TYPE_EVOLUTION)
        return column;
    bool strict = view->view_schema_mode == SKEP_VIEW_BINDING || view->temporary;
    const SkepType *type = skep_type_without_lengths(arena, field->type);
    if (strict && !skep_type_equal(column->type, type) && !skep_can_upcast(column->type, type)) {
        skep_fail(error, SKEP_ERROR_CANNOT_UP_CAST_DATATYPE,
                  "Column %s of view %s is %s, but its query now gives %s. Create the view again.",
                  skep_identifier_quote(arena, field->name), skep_table_quote(arena, view),
                  skep_type_sql(arena, field->type), skep_type_sql(arena, column->type));
        return NULL;
    }
    return skep_cast_new_in_mode(context, SKEP_MODE_ANSI, column, type, error);
}

static const SkepPlan *shape_to_schema(SkepContext *context, const SkepTable *view,
                                       const SkepPlan *query, GError **error)
{
    SkepArena *arena = context->arena;
    SkepExprList items = { 0 };
    for (size_t i = 0; i < view->schema->n_fields; i++) {
        const SkepField *field = &view->schema->fields[i];
        const SkepExpr *column = find_query_column(context, view, i, query->output);
        if (column == NULL) {
            skep_fail(error, SKEP_ERROR_INCOMPATIBLE_VIEW_SCHEMA_CHANGE,
                      "The query of view %s no longer gives the column %s. Create the view again.",
                      skep_table_quote(arena, view),
                      skep_identifier_quote(arena, query_column_name(view, i)));
            return NULL;
        }
        const SkepExpr *value = convert_column(context, view, field, column, error);
        if (value == NULL)
            return NULL;
        skep_exprs_add(arena, &items, skep_alias_new(context, value, field->name));
    }
    return skep_project_items(arena, items, query);
}

const SkepPlan *skep_expand_view(SkepAnalyzer *analyzer, const SkepTable *view, SkepSpan span,
                                 GError **error)
{
    const SkepDefinition definition = { .database = view->database,
                                        .name = view->name,
                                        .temporary = view->temporary };
    const SkepStoredText stored = { .text = view->view_text,
                                    .database = view->view_database,
                                    .settings = view->view_settings,
                                    .object = skep_table_object(view),
                                    .span = span };
    const SkepPlan *query =
        skep_analyze_stored_text(analyzer, definition, &stored, (SkepExprList){ 0 }, error);
    if (query == NULL || view->view_schema_mode == SKEP_VIEW_EVOLUTION)
        return query;
    return shape_to_schema(analyzer->context, view, query, error);
}
