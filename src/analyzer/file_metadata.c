/* file_metadata.c - the hidden column `_metadata`, made of input_file_name() and its kin. */
#include "analyzer/file_metadata.h"

#include "analyzer/rewrite.h"
#include "analyzer/scope.h"
#include "functions/bind.h"

#define COLUMN_NAME "_metadata"

static bool find_in_expr(const SkepExpr *expr, void *found)
{
    bool is_name = expr->kind == SKEP_EXPR_NAME || expr->kind == SKEP_EXPR_STAR;
    for (size_t i = 0; is_name && i < expr->path.n; i++)
        *(bool *) found |= g_ascii_strcasecmp(expr->path.parts[i], COLUMN_NAME) == 0;
    return true;
}

static bool find_in_node(const SkepPlan *plan, void *found)
{
    for (size_t i = 0; i < plan->exprs.n; i++)
        skep_expr_visit(plan->exprs.items[i], SKEP_HAS(SKEP_EXPR_NAME) | SKEP_HAS(SKEP_EXPR_STAR),
                        find_in_expr, found);
    return true;
}

bool skep_mentions_file_metadata(const SkepPlan *parsed)
{
    bool found = false;
    skep_plan_visit(parsed, SKEP_HAS(SKEP_EXPR_NAME) | SKEP_HAS(SKEP_EXPR_STAR), find_in_node,
                    &found);
    return found;
}

bool skep_is_file_metadata(const SkepExpr *attribute)
{
    return attribute->hidden && strcmp(attribute->name, COLUMN_NAME) == 0;
}

static const SkepExpr *metadata_new(SkepContext *context, GError **error)
{
    SkepArena *arena = context->arena;
    const SkepExpr *address = skep_call_new(context, error, "input_file_name", NULL);
    const SkepExpr *size = skep_call_new(context, error, "input_file_block_length", NULL);
    const struct {
        const char *name;
        const SkepExpr *value;
    } fields[] = {
        { "file_path",
          skep_call_new(context, error, "replace", address, skep_literal_text(arena, "file:///"),
                        skep_literal_text(arena, "file:/"), NULL) },
        { "file_name",
          skep_call_new(context, error, "substring_index", address, skep_literal_text(arena, "/"),
                        skep_literal_integer(arena, skep_type(SKEP_TYPE_INT), -1), NULL) },
        { "file_size", size },
        { "file_block_start", skep_call_new(context, error, "input_file_block_start", NULL) },
        { "file_block_length", size },
        { "file_modification_time",
          skep_call_new(context, error, "timestamp_millis",
                        skep_call_new(context, error, "input_file_modified", NULL), NULL) },
    };
    SkepExprList arguments = { 0 };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (fields[i].value == NULL)
            return NULL;
        skep_exprs_add(arena, &arguments, skep_literal_text(arena, fields[i].name));
        skep_exprs_add(arena, &arguments, fields[i].value);
    }
    return skep_call_new_in_mode(context, skep_context_mode(context), "named_struct", arguments,
                                 error);
}

const SkepPlan *skep_add_file_metadata(SkepAnalyzer *analyzer, const SkepPlan *scan, GError **error)
{
    SkepContext *context = analyzer->context;
    SkepArena *arena = analyzer->arena;
    if (scan == NULL || !analyzer->mentions_file_metadata ||
        skep_columns_first(context, &(SkepColumns){ scan->output }, COLUMN_NAME) != NULL)
        return scan;
    const SkepExpr *value = metadata_new(context, error);
    if (value == NULL)
        return NULL;
    SkepExprList items = skep_exprs_copy(arena, scan->output);
    skep_exprs_add(arena, &items, skep_alias_new(context, value, COLUMN_NAME));
    const SkepPlan *computed = skep_project_items(arena, items, scan);

    SkepExprList columns = skep_exprs_copy(arena, computed->output);
    SkepExpr hidden = *columns.items[columns.n - 1];
    hidden.hidden = true;
    columns.items[columns.n - 1] = skep_expr_new(arena, &hidden);
    return skep_project_items(arena, columns, computed);
}
