/* show.c - SHOW of catalogs, databases, tables, views, columns, partitions and properties. */
#include "catalog/partitions.h"
#include "commands/information_schema.h"
#include "commands/report.h"
#include "commands/system_tables.h"

static bool report_names(SkepCommandCall *call, const char *column, const char *hive_column,
                         SkepNameList names, const char *pattern)
{
    SkepArena *arena = call->context->arena;
    SkepRows *rows = skep_rows_new_text(
        arena, skep_uses_hive_layouts(call->context) ? hive_column : column, NULL);
    names = skep_filter_names(arena, names, pattern);
    for (size_t i = 0; i < names.n; i++)
        skep_rows_add(rows, names.items[i]);
    call->rows = rows;
    return true;
}

bool skep_run_show_catalogs(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const char *catalogs[] = { SKEP_CATALOG_NAME };
    return report_names(call, "catalog", "catalog", (SkepNameList){ catalogs, 1 },
                        plan->command->pattern);
}

bool skep_run_show_databases(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    SkepContext *context = call->context;
    SkepName within = plan->command->name;
    SkepNameList names = { 0 };
    if (within.n == 0 ||
        (within.n == 1 && skep_identifier_equal(within.parts[0], SKEP_CATALOG_NAME))) {
        if (!skep_session_catalog_list_databases(call->catalog, context, &names, error))
            return false;
    } else { /* a database has none inside it */
        const char *database = skep_qualify_database(context, within, error);
        if (database == NULL ||
            !skep_session_catalog_get_database(call->catalog, call->context, database, error))
            return false;
    }
    return report_names(call, "namespace", "database_name", names, plan->command->pattern);
}

bool skep_run_show_current_database(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    SkepRows *rows = skep_rows_new_text(call->context->arena, "catalog", "namespace", NULL);
    skep_rows_add(rows, SKEP_CATALOG_NAME, call->context->database);
    call->rows = rows;
    return true;
}

/* The names in a database, or the session's own; those of `database` are "" for the latter. */
typedef struct {
    const char *database;
    bool temporary;
    SkepNameList names;
} Namespace;

static bool list_namespaces(SkepCommandCall *call, const SkepCommand *command,
                            Namespace namespaces[2], GError **error)
{
    SkepArena *arena = call->context->arena;
    const char *database = skep_qualify_database(call->context, command->name, error);
    if (database == NULL)
        return false;
    Namespace *shared = &namespaces[0];
    *shared = (Namespace){ database, strcmp(database, SKEP_GLOBAL_TEMPORARY_DATABASE) == 0 };
    if (strcmp(database, SKEP_INFORMATION_SCHEMA) == 0)
        shared->names = skep_information_schema_names(arena);
    else if (strcmp(database, SKEP_SYSTEM_DATABASE) == 0)
        shared->names = skep_system_table_names(call->catalog, arena);
    else if ((!shared->temporary &&
              !skep_session_catalog_get_database(call->catalog, call->context, database, error)) ||
             !skep_session_catalog_list_table_names(call->catalog, call->context, database,
                                                    command->kind == SKEP_COMMAND_SHOW_VIEWS,
                                                    &shared->names, error))
        return false;
    namespaces[1] = (Namespace){ "", true, skep_temporary_names(&call->catalog->views, arena) };
    for (size_t i = 0; i < 2; i++)
        namespaces[i].names = skep_filter_names(arena, namespaces[i].names, command->pattern);
    return true;
}

static SkepRows *table_rows_new(SkepArena *arena, SkepCommandKind kind)
{
    const SkepType *string = skep_type(SKEP_TYPE_STRING);
    const SkepField fields[] = {
        { "namespace", string },
        { kind == SKEP_COMMAND_SHOW_VIEWS ? "viewName" : "tableName", string },
        { "isTemporary", skep_type(SKEP_TYPE_BOOLEAN) },
        { "information", string },
    };
    size_t n_fields = kind == SKEP_COMMAND_SHOW_TABLE_EXTENDED ? 4 : 3;
    return skep_rows_new(arena, skep_type_struct(arena, fields, n_fields));
}

static void add_table_row(SkepRows *rows, const Namespace *namespace, const char *name)
{
    skep_builder_append_text(&rows->columns[0], namespace->database);
    skep_builder_append_text(&rows->columns[1], name);
    skep_builder_append_integer(&rows->columns[2], namespace->temporary);
}

bool skep_run_show_tables(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    SkepArena *arena = call->context->arena;
    Namespace namespaces[2];
    if (!list_namespaces(call, plan->command, namespaces, error))
        return false;
    bool as_hive = skep_uses_hive_layouts(call->context);
    SkepRows *rows = as_hive ? skep_rows_new_text(arena, "tab_name", NULL)
                             : table_rows_new(arena, plan->command->kind);
    for (const Namespace *namespace = namespaces; namespace < namespaces + 2; namespace ++) {
        for (size_t i = 0; i < namespace->names.n; i++) {
            if (as_hive)
                skep_rows_add(rows, namespace->names.items[i]);
            else
                add_table_row(rows, namespace, namespace->names.items[i]);
        }
    }
    call->rows = rows;
    return true;
}

/* As Spark's printSchema() shows it, which dbt reads. */
static void append_tree(GString *text, SkepArena *arena, const char *indent, const char *name,
                        const SkepType *type, const char *note, bool may_be_null)
{
    static const char *const names[] = {
        [SKEP_TYPE_TINYINT] = "byte",  [SKEP_TYPE_SMALLINT] = "short", [SKEP_TYPE_INT] = "integer",
        [SKEP_TYPE_BIGINT] = "long",   [SKEP_TYPE_ARRAY] = "array",    [SKEP_TYPE_MAP] = "map",
        [SKEP_TYPE_STRUCT] = "struct",
    };
    g_string_append_printf(text, "%s-- %s: %s", indent, name,
                           names[type->id] ? names[type->id] : skep_type_name(arena, type));
    if (note != NULL)
        g_string_append_printf(text, " (%s = %s)", note, may_be_null ? "true" : "false");
    g_string_append_c(text, '\n');
    indent = skep_arena_printf(arena, "%s    |", indent);
    if (type->id == SKEP_TYPE_ARRAY)
        append_tree(text, arena, indent, "element", type->element, "containsNull",
                    type->contains_null);
    if (type->id == SKEP_TYPE_MAP) {
        append_tree(text, arena, indent, "key", skep_map_key_type(type), NULL, false);
        append_tree(text, arena, indent, "value", skep_map_value_type(type), "valueContainsNull",
                    type->contains_null);
    }
    for (const SkepField *field = type->fields; field < type->fields + type->n_fields; field++)
        append_tree(text, arena, indent, field->name, field->type, "nullable", field->nullable);
}

static bool append_information(SkepCommandCall *call, const SkepCommand *command,
                               const SkepTable *table, GString *text, GError **error)
{
    SkepArena *arena = call->context->arena;
    SkepPartition partition = { 0 };
    if (command->partition.n > 0 &&
        !skep_command_partition(call, table, &command->partition, &partition, error))
        return false;
    if (skep_uses_hive_layouts(call->context)) {
        skep_append_hive_status(text, call, table, partition.name ? &partition : NULL);
        return true;
    }
    SkepOptions details = partition.name ? skep_partition_details(call->context, table, &partition)
                                         : skep_table_details(call->context, table);
    for (size_t i = 0; i < details.n; i++)
        g_string_append_printf(text, "%s: %s\n", details.items[i].key, details.items[i].value);
    if (partition.name != NULL)
        return true;
    const SkepField *fields = table->schema->fields;
    for (size_t i = 0; i < table->n_partition_columns; i++)
        g_string_append_printf(
            text, "%s%s%s", i == 0 ? "Partition Columns: [" : ", ",
            skep_identifier_quote(arena, skep_table_partition_columns(table)[i].name),
            i + 1 == table->n_partition_columns ? "]\n" : "");
    g_string_append(text, "Schema: root\n");
    for (size_t i = 0; i < table->schema->n_fields; i++)
        append_tree(text, arena, " |", fields[i].name, fields[i].type, "nullable",
                    fields[i].nullable);
    g_string_append_c(text, '\n');
    return true;
}

bool skep_run_show_table_extended(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    SkepContext *context = call->context;
    Namespace namespaces[2];
    if (!list_namespaces(call, command, namespaces, error))
        return false;
    if (command->partition.n > 0 && namespaces[0].names.n != 1)
        return skep_fail_table_not_found(call->catalog, context, (SkepName){ &command->pattern, 1 },
                                         SKEP_NO_SPAN, error);
    bool as_hive = skep_uses_hive_layouts(context);
    SkepRows *rows = as_hive ? skep_rows_new_text(context->arena, "tab_name", NULL)
                             : table_rows_new(context->arena, command->kind);
    for (size_t place = 0; place < 2; place++) {
        for (size_t i = 0; i < namespaces[place].names.n; i++) {
            const char *parts[] = { namespaces[place].database, namespaces[place].names.items[i] };
            const SkepTable *table = NULL;
            g_autoptr(GString) text = g_string_new(NULL);
            if (!skep_session_catalog_find_table(call->catalog, context,
                                                 (SkepName){ parts + place, 2 - place }, true,
                                                 &table, error) ||
                (table != NULL && !append_information(call, command, table, text, error)))
                return false;
            if (table != NULL && as_hive) {
                skep_rows_add_lines(rows, text->str);
            } else if (table != NULL) {
                add_table_row(rows, &namespaces[place], table->name);
                skep_builder_append_text(&rows->columns[3], text->str);
            }
        }
    }
    call->rows = rows;
    return true;
}

bool skep_run_show_columns(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    SkepContext *context = call->context;
    SkepName name = command->name;
    const char *parts[] = { skep_qualify_database(context, command->other_name, error),
                            name.parts[0] };
    if (parts[0] == NULL)
        return false;
    if (command->other_name.n > 0 && name.n == 1)
        name = (SkepName){ parts, 2 };
    const SkepTable *table =
        skep_find_target(call->catalog, context, name, command->name_span, SKEP_ACCEPT_ANY, error);
    if (table == NULL)
        return false;
    if (command->other_name.n > 0 && g_strcmp0(table->database, parts[0]) != 0)
        return skep_fail(error, SKEP_ERROR_SHOW_COLUMNS_WITH_CONFLICT_NAMESPACE,
                         "%s is not in the database `%s`.", skep_table_quote(context->arena, table),
                         parts[0]);
    SkepNameList columns = { 0 };
    for (size_t i = 0; i < table->schema->n_fields; i++)
        skep_names_add(context->arena, &columns, table->schema->fields[i].name);
    return report_names(call, "col_name", "field", columns, NULL);
}

bool skep_run_show_partitions(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    SkepContext *context = call->context;
    const SkepTable *table = skep_command_target(call, plan->command, SKEP_ACCEPT_TABLE, error);
    SkepPartitionSpec spec;
    SkepPartitionList partitions;
    if (table == NULL || !skep_check_partitioned(context->arena, table, error) ||
        !skep_partition_spec_read(context, table, &plan->command->partition, &spec, error) ||
        !skep_list_matching_partition_names(call->catalog, context, table, &spec, &partitions,
                                            error))
        return false;
    SkepNameList names = { 0 };
    for (size_t i = 0; i < partitions.n; i++)
        skep_names_add(context->arena, &names, partitions.items[i].name);
    return report_names(call, "partition", "partition", names, NULL);
}

bool skep_run_show_properties(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    SkepArena *arena = call->context->arena;
    const char *key = plan->command->text;
    const SkepTable *table = skep_command_target(call, plan->command, SKEP_ACCEPT_ANY, error);
    if (table == NULL)
        return false;
    bool as_hive = skep_uses_hive_layouts(call->context);
    SkepRows *rows = as_hive ? skep_rows_new_text(arena, "prpt_name", "prpt_value", NULL)
                             : skep_rows_new_text(arena, "key", "value", NULL);
    call->rows = rows;
    if (table->temporary)
        return true;
    SkepOptions properties = table->properties;
    if (as_hive && table->comment != NULL)
        properties = skep_properties_with(arena, properties, "comment", table->comment);
    if (as_hive && table->kind == SKEP_TABLE_EXTERNAL)
        properties = skep_properties_with(arena, properties, "EXTERNAL", "TRUE");
    for (size_t i = 0; i < table->options.n && !as_hive && key == NULL; i++) {
        const SkepOption *option = &table->options.items[i];
        if (strcmp(option->key, "allowMissingColumns") != 0) /* which ADD COLUMN sets unasked */
            properties = skep_properties_with(arena, properties,
                                              skep_arena_printf(arena, "option.%s", option->key),
                                              option->value);
    }
    properties = skep_properties_to_show(arena, properties);
    for (size_t i = 0; i < properties.n && key == NULL; i++)
        skep_rows_add(rows, properties.items[i].key, properties.items[i].value);
    if (key == NULL)
        return true;
    const char *value = skep_properties_get(properties, key);
    SkepName name = skep_table_name(arena, table);
    const char *lacks = skep_arena_printf(
        arena, "Table %s does not have property: %s",
        skep_format_name(arena, (SkepName){ name.parts + as_hive, name.n - as_hive }), key);
    if (value == NULL && as_hive)
        skep_rows_add(rows, lacks, NULL);
    else
        skep_rows_add(rows, key, value != NULL ? value : lacks);
    return true;
}
