/* alter_columns.c - adding, dropping, renaming and changing columns.
 *
 * Files are read by their columns' names or places, by Skep and by others alike. So a change after
 * which the old files would read wrongly rewrites them, in the same commit. */
#include "catalog/statement.h"
#include "catalog/table_format.h"
#include "commands/clauses.h"
#include "commands/rewrite.h"
#include "functions/bind.h"
#include "functions/cast/assignment.h"
#include "storage/formats/detect.h"
#include "types/collation.h"
#include "types/lengths.h"

typedef struct {
    SkepField field;
    const char *default_text;
    ptrdiff_t origin; /* in the old schema; -1 for a new column */
} Column;

typedef struct {
    SkepArena *arena;
    const SkepTable *old;
    GArray *columns;
} Alteration;

static Column *column_at(const Alteration *alteration, size_t index)
{
    return &g_array_index(alteration->columns, Column, index);
}

static size_t count_data_columns(const Alteration *alteration)
{
    return alteration->columns->len - alteration->old->n_partition_columns;
}

static ptrdiff_t find_column(const Alteration *alteration, const char *name)
{
    for (guint i = 0; i < alteration->columns->len; i++) {
        if (skep_identifier_equal(column_at(alteration, i)->field.name, name))
            return i;
    }
    return -1;
}

static bool check_top_level(const Alteration *alteration, SkepName path, GError **error)
{
    return path.n <= 1 ||
           skep_fail(error, SKEP_ERROR_UNSUPPORTED_FEATURE__TABLE_OPERATION,
                     "Altering a field such as %s is not supported. Change its column's type.",
                     skep_name_quote(alteration->arena, path));
}

static bool fail_partition_column(GError **error, const char *name)
{
    return skep_fail(error, SKEP_ERROR_CANNOT_ALTER_PARTITION_COLUMN,
                     "Of the partition column `%s`, only the comment can be changed.", name);
}

/* `otherwise` is the place if the definition names none. */
static bool insert_column(Alteration *alteration, const SkepColumnDefinition *definition,
                          Column column, size_t otherwise, GError **error)
{
    size_t place = definition->first ? 0 : otherwise;
    if (definition->after != NULL) {
        ptrdiff_t before = find_column(alteration, definition->after);
        if (before < 0)
            return skep_fail_column_not_found(error, alteration->arena, alteration->old->schema,
                                              definition->after);
        place = MIN((size_t) before + 1, count_data_columns(alteration));
    }
    g_array_insert_val(alteration->columns, (guint) place, column);
    return true;
}

static bool add_column(Alteration *alteration, const SkepColumnDefinition *definition,
                       ptrdiff_t origin, GError **error)
{
    const char *name = definition->name != NULL ? definition->name : definition->path.parts[0];
    const char *collation =
        skep_properties_get(alteration->old->properties, SKEP_COLLATION_PROPERTY);
    if (collation != NULL && !skep_collation_find(collation, &collation, error))
        return false;
    Column column = {
        .field = { name,
                   skep_with_default_collation(alteration->arena, definition->type, collation),
                   !definition->not_null, definition->comment },
        .default_text = definition->default_text,
        .origin = origin,
    };
    return check_top_level(alteration, definition->path, error) &&
           insert_column(alteration, definition, column, count_data_columns(alteration), error);
}

static bool replace_columns(Alteration *alteration, SkepColumnList columns, GError **error)
{
    g_array_remove_range(alteration->columns, 0, (guint) count_data_columns(alteration));
    for (const SkepColumnDefinition *item = columns.items; item < columns.items + columns.n;
         item++) {
        const char *name = item->name != NULL ? item->name : item->path.parts[0];
        if (!add_column(alteration, item, skep_schema_find(alteration->old->schema, name), error))
            return false;
    }
    /* Hive takes a text table's columns by their places, and Spark by their names. */
    size_t n_kept = MIN(columns.n, skep_table_n_data_columns(alteration->old));
    for (size_t i = 0; i < n_kept; i++) {
        if (column_at(alteration, i)->origin < 0 &&
            find_column(alteration, alteration->old->schema->fields[i].name) < 0)
            column_at(alteration, i)->origin = (ptrdiff_t) i;
    }
    return true;
}

static bool drop_column(Alteration *alteration, SkepName path, bool if_exists, GError **error)
{
    ptrdiff_t index = find_column(alteration, path.parts[0]);
    if (!check_top_level(alteration, path, error))
        return false;
    if (index < 0)
        return if_exists || skep_fail_column_not_found(error, alteration->arena,
                                                       alteration->old->schema, path.parts[0]);
    if ((size_t) index >= count_data_columns(alteration))
        return fail_partition_column(error, path.parts[0]);
    g_array_remove_index(alteration->columns, (guint) index);
    return true;
}

static bool change_column(Alteration *alteration, const SkepColumnDefinition *change,
                          GError **error)
{
    ptrdiff_t index = find_column(alteration, change->path.parts[0]);
    if (!check_top_level(alteration, change->path, error))
        return false;
    if (index < 0)
        return skep_fail_column_not_found(error, alteration->arena, alteration->old->schema,
                                          change->path.parts[0]);
    Column column = *column_at(alteration, (size_t) index);
    bool renames = change->name != NULL && !skep_identifier_equal(change->name, column.field.name);
    bool retypes = change->type != NULL && !skep_type_equal(change->type, column.field.type);
    bool moves = change->first || change->after != NULL;
    if ((size_t) index >= count_data_columns(alteration) && (renames || retypes || moves))
        return fail_partition_column(error, column.field.name);
    if (renames)
        column.field.name = change->name;
    if (change->type != NULL)
        column.field.type = change->type;
    if (change->comment != NULL)
        column.field.comment = change->comment;
    if (change->not_null || change->drop_not_null)
        column.field.nullable = change->drop_not_null;
    if (change->default_text != NULL || change->drop_default)
        column.default_text = change->default_text;
    g_array_remove_index(alteration->columns, (guint) index);
    return insert_column(alteration, change, column, (size_t) index, error);
}

static bool alter(Alteration *alteration, const SkepCommand *command, GError **error)
{
    SkepColumnList columns = command->table.columns;
    if (command->kind == SKEP_COMMAND_REPLACE_COLUMNS)
        return replace_columns(alteration, columns, error);
    for (size_t i = 0; i < command->targets.n; i++) {
        if (!drop_column(alteration, command->targets.items[i], command->if_exists, error))
            return false;
    }
    for (size_t i = 0; i < columns.n; i++) {
        if (command->kind == SKEP_COMMAND_ADD_COLUMNS
                ? !add_column(alteration, &columns.items[i], -1, error)
                : !change_column(alteration, &columns.items[i], error))
            return false;
    }
    return true;
}

static void set_columns(const Alteration *alteration, SkepTable *table)
{
    size_t n_columns = alteration->columns->len;
    SkepField *fields = skep_new_unset(alteration->arena, SkepField, n_columns);
    const char **defaults = skep_new_unset(alteration->arena, const char *, n_columns);
    table->defaults = NULL;
    for (size_t i = 0; i < n_columns; i++) {
        fields[i] = column_at(alteration, i)->field;
        defaults[i] = column_at(alteration, i)->default_text;
        if (defaults[i] != NULL)
            table->defaults = defaults;
    }
    table->schema = skep_type_struct(alteration->arena, fields, n_columns);
}

static bool is_widening(const SkepType *from, const SkepType *to)
{
    if (from->id == SKEP_TYPE_STRING && to->id == SKEP_TYPE_STRING && !from->padded && !to->padded)
        return !to->bounded || (from->bounded && to->length >= from->length);
    return skep_type_is_integral(from) && skep_type_is_integral(to) && to->id >= from->id;
}

static bool old_files_fit(const Alteration *alteration, const SkepFormat *format)
{
    const SkepTable *old = alteration->old;
    bool by_place = !format->columnar && strstr(format->name, "json") == NULL;
    size_t n_kept = 0;
    for (size_t i = 0; i < alteration->columns->len; i++) {
        const Column *column = column_at(alteration, i);
        if (column->origin < 0) {
            if (column->default_text != NULL || !column->field.nullable)
                return false;
            continue;
        }
        const SkepField *was = &old->schema->fields[column->origin];
        bool is_found = by_place
                            ? (size_t) column->origin == i || i >= count_data_columns(alteration)
                            : skep_identifier_equal(was->name, column->field.name);
        bool same_type = strcmp(skep_type_name(alteration->arena, was->type),
                                skep_type_name(alteration->arena, column->field.type)) == 0;
        if (!is_found || (was->nullable && !column->field.nullable) ||
            !(same_type || (old->n_buckets == 0 && is_widening(was->type, column->field.type))))
            return false;
        n_kept++;
    }
    return n_kept == old->schema->n_fields;
}

/* A value that does not convert is an error in any mode, since the old one will be gone. */
static const SkepExpr *convert(SkepContext *context, const SkepExpr *value, const SkepField *to,
                               GError **error)
{
    const SkepType *type = skep_type_all_nullable(context->arena, to->type);
    value = skep_cast_new_in_mode(context, SKEP_MODE_ANSI, value,
                                  skep_type_without_lengths(context->arena, type), error);
    return value == NULL ? NULL : skep_assignment_new(context, value, type, to->name, error);
}

static bool rewrite_files(SkepRewrite *rewrite, const Alteration *alteration,
                          const SkepTable *table, GError **error)
{
    SkepCommandCall *call = rewrite->call;
    if (rewrite->relation->n_files == 0)
        return skep_transaction_lock(rewrite->transaction, error);
    if (table->kind == SKEP_TABLE_EXTERNAL)
        return skep_fail(
            error, SKEP_ERROR_UNSUPPORTED_FEATURE__TABLE_OPERATION,
            "This change would rewrite the files of the external table %s. Drop it and "
            "create it with the new columns, or copy it with CREATE TABLE ... AS SELECT.",
            skep_table_quote(alteration->arena, table));
    memset(rewrite->replaced, true, rewrite->relation->n_files);
    const SkepPlan *scan = skep_rewrite_scan(rewrite, true, error);
    SkepExprList values = { 0 };
    for (size_t i = 0; scan != NULL && i < table->schema->n_fields; i++) {
        const Column *column = column_at(alteration, i);
        const SkepExpr *value =
            column->origin < 0
                ? skep_column_default(call->catalog, call->context, table, i, error)
                : convert(call->context, scan->output.items[column->origin], &column->field, error);
        if (value == NULL)
            return false;
        skep_exprs_add(alteration->arena, &values, value);
    }
    rewrite->write->table = table;
    rewrite->write->is_new = true;
    return scan != NULL && skep_rewrite_run(rewrite, scan, values, error) &&
           skep_rewrite_publish(rewrite, error);
}

bool skep_run_alter_columns(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, call->context);
    const SkepTable *old = skep_reserve_table(
        transaction, skep_command_target(call, plan->command, SKEP_ACCEPT_TABLE, error), error);
    if (old == NULL)
        return false;
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(Column));
    for (size_t i = 0; i < old->schema->n_fields; i++) {
        Column column = { old->schema->fields[i], skep_table_default(old, i), (ptrdiff_t) i };
        g_array_append_val(columns, column);
    }
    Alteration alteration = { call->context->arena, old, columns };
    SkepTable *table = skep_arena_copy(alteration.arena, old, sizeof *old);
    if (!alter(&alteration, plan->command, error))
        return false;
    set_columns(&alteration, table);
    if (!skep_table_check(call, table, error))
        return false;
    const SkepFormat *format = skep_table_format(table, NULL);
    if (old_files_fit(&alteration, format)) {
        if (strcmp(format->name, "csv") == 0 && table->schema->n_fields > old->schema->n_fields)
            table->options = skep_options_default(alteration.arena, table->options,
                                                  "allowMissingColumns", "true");
        return skep_commit_table(transaction, table, error);
    }
    SkepRewrite rewrite;
    return skep_rewrite_begin(&rewrite, call, transaction, plan, old, error) &&
           rewrite_files(&rewrite, &alteration, table, error) &&
           skep_statement_check_unchanged(skep_statement_get(call->catalog, call->context), old,
                                          error) &&
           skep_commit_table(transaction, table, error);
}
