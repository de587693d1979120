/* star.c - expands *, table.*, struct.* and their EXCEPT lists. */
#include "analyzer/file_metadata.h"
#include "analyzer/rewrite.h"
#include "analyzer/scope.h"
#include "eval/evaluator.h"
#include "functions/bind.h"

/* The keys of a USING join stand first in table.*, though they are hidden. */
static SkepExprList columns_of_table(SkepContext *context, SkepExprList input, SkepName table)
{
    SkepArena *arena = context->arena;
    SkepExprList hidden = { 0 };
    SkepExprList visible = { 0 };
    for (size_t i = 0; i < input.n; i++) {
        const SkepExpr *column = input.items[i];
        if (!skep_is_qualified_by(context, column, table) || skep_is_file_metadata(column))
            continue;
        SkepExpr draft = *column;
        draft.hidden = false;
        if (column->hidden)
            skep_exprs_add(arena, &hidden, skep_expr_new(arena, &draft));
        else if (skep_exprs_find_id(hidden, column->id) < 0)
            skep_exprs_add(arena, &visible, column);
    }
    return skep_exprs_concat(arena, hidden, visible);
}

static bool add_fields(SkepContext *context, const SkepExpr *record, SkepExprList *fields,
                       GError **error)
{
    for (size_t i = 0; i < record->type->n_fields; i++) {
        const SkepExpr *field = skep_extract_field(context, record, i, error);
        if (field == NULL)
            return false;
        skep_exprs_add(context->arena, fields,
                       skep_generated_alias(context, field, record->type->fields[i].name));
    }
    return true;
}

static SkepExprList columns_of_outer_table(const SkepScope *scope, SkepName table)
{
    if (scope->outer == NULL)
        return (SkepExprList){ 0 };
    SkepExprList columns = columns_of_table(scope->context, scope->outer->input->attributes, table);
    for (size_t i = 0; i < columns.n; i++)
        columns.items[i] = skep_change_references(scope->arena, columns.items[i],
                                                  SKEP_EXPR_ATTRIBUTE, SKEP_EXPR_OUTER);
    return columns;
}

static bool expand_target(const SkepScope *scope, const SkepExpr *star, SkepExprList *columns,
                          GError **error)
{
    SkepArena *arena = scope->arena;
    *columns = columns_of_table(scope->context, scope->input->attributes, star->path);
    if (columns->n > 0)
        return true;

    const SkepExpr name = { .kind = SKEP_EXPR_NAME, .span = star->span, .path = star->path };
    const SkepExpr *record;
    if (!skep_scope_find(scope, &name, &record, error))
        return false;
    if (record != NULL && record->type->id == SKEP_TYPE_STRUCT)
        return add_fields(scope->context, record, columns, error);
    if (record == NULL)
        *columns = columns_of_outer_table(scope, star->path);
    return columns->n > 0 ||
           skep_fail_at(error, SKEP_ERROR_CANNOT_RESOLVE_STAR_EXPAND, star->span,
                        "Cannot expand %s.*: no table or struct here has that name.",
                        skep_name_quote(arena, star->path));
}

/* The column or field that `expr` takes a field of; NULL if it is no struct's field. */
static const SkepExpr *parent_of(const SkepExpr *expr)
{
    return skep_expr_is_call(expr, "get_struct_field") ? skep_expr_child(expr, 0) : NULL;
}

static bool lies_within(const SkepExpr *part, const SkepExpr *whole)
{
    while (part != NULL && !skep_expr_equal(part, whole))
        part = parent_of(part);
    return part != NULL;
}

/* Adds `column` to *kept, unless it is excluded, without the fields that are. */
static bool keep_rest(SkepContext *context, const SkepExpr *column, SkepExprList excluded,
                      SkepExprList *kept, GError **error)
{
    SkepArena *arena = context->arena;
    const SkepExpr *value = skep_expr_without_alias(column);
    bool loses_fields = false;
    for (size_t i = 0; i < excluded.n; i++) {
        if (skep_expr_equal(excluded.items[i], value))
            return true;
        loses_fields |= lies_within(excluded.items[i], value);
    }
    if (loses_fields) {
        SkepExprList fields = { 0 };
        SkepExprList rest = { 0 };
        if (!add_fields(context, value, &fields, error))
            return false;
        for (size_t i = 0; i < fields.n; i++) {
            if (!keep_rest(context, fields.items[i], excluded, &rest, error))
                return false;
        }
        value = skep_call_new_in_mode(context, skep_context_mode(context), "struct", rest, error);
        if (value == NULL)
            return false;
        column = skep_generated_alias(context, value, column->name);
    }
    skep_exprs_add(arena, kept, column);
    return true;
}

static bool resolve_exclusions(const SkepScope *scope, SkepExprList names, SkepExprList columns,
                               SkepExprList *excluded, GError **error)
{
    SkepArena *arena = scope->arena;
    SkepColumns candidates = { 0 };
    SkepIdMap *values = skep_id_map_new(arena);
    for (size_t i = 0; i < columns.n; i++) {
        skep_columns_add(arena, &candidates, skep_expr_to_attribute(arena, columns.items[i]));
        skep_id_map_put(values, columns.items[i]->id, skep_expr_without_alias(columns.items[i]));
    }
    for (size_t i = 0; i < names.n; i++) {
        const SkepExpr *name = names.items[i];
        const SkepExpr *found;
        if (!skep_columns_find(scope->context, &candidates, name, &found, error))
            return false;
        if (found == NULL)
            return skep_fail_unresolved_column(arena, name->path, name->span, columns, error);
        if (found->kind != SKEP_EXPR_ATTRIBUTE && parent_of(found) == NULL)
            return skep_fail_at(error, SKEP_ERROR_EXCEPT_NESTED_COLUMN_INVALID_TYPE, name->span,
                                "EXCEPT cannot leave out %s, which is no field of a struct.",
                                skep_name_quote(arena, name->path));
        found = skep_expr_substitute(arena, found, values);
        for (size_t j = 0; j < excluded->n; j++) {
            if (lies_within(found, excluded->items[j]) || lies_within(excluded->items[j], found))
                return skep_fail_at(error, SKEP_ERROR_EXCEPT_OVERLAPPING_COLUMNS, name->span,
                                    "%s overlaps an earlier column of the EXCEPT list.",
                                    skep_name_quote(arena, name->path));
        }
        skep_exprs_add(arena, excluded, found);
    }
    return true;
}

static bool keep_matching(SkepContext *context, const char *pattern, SkepExprList *columns,
                          GError **error)
{
    SkepArena *arena = context->arena;
    const SkepExpr *whole =
        skep_literal_text(arena, skep_arena_printf(arena, "%s^(?:%s)$",
                                                   context->case_sensitive ? "" : "(?i)", pattern));
    SkepExprList kept = { 0 };
    for (size_t i = 0; i < columns->n; i++) {
        const SkepExpr *name = skep_literal_text(arena, columns->items[i]->name);
        const SkepExpr *test = skep_call_new(context, error, "rlike", name, whole, NULL);
        if (test == NULL || (test = skep_evaluate_constant(context, test, error)) == NULL)
            return false;
        if (skep_vector_integer(test->value, 0))
            skep_exprs_add(arena, &kept, columns->items[i]);
    }
    *columns = kept;
    return true;
}

bool skep_expand_star(const SkepScope *scope, const SkepExpr *star, SkepExprList *resolved,
                      GError **error)
{
    SkepExprList columns = { 0 };
    SkepExprList excluded = { 0 };
    if (star->path.n == 0)
        columns = skep_visible_columns(scope->arena, scope->input->attributes);
    else if (!expand_target(scope, star, &columns, error))
        return false;
    if (star->name != NULL && !keep_matching(scope->context, star->name, &columns, error))
        return false;
    if (star->children.n > 0 &&
        !resolve_exclusions(scope, star->children, columns, &excluded, error))
        return false;
    for (size_t i = 0; i < columns.n; i++) {
        if (!keep_rest(scope->context, columns.items[i], excluded, resolved, error))
            return false;
    }
    return true;
}
