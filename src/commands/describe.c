/* describe.c - DESCRIBE of a database, a table, a column or a query, in Spark's layout. */
#include "analyzer/analyzer.h"
#include "commands/report.h"
#include "types/lengths.h"

static SkepRows *describe_database_as_hive(SkepArena *arena, const SkepDatabase *database,
                                           bool extended)
{
    SkepRows *rows = skep_rows_new_text(arena, "db_name", "comment", "location", "owner_name",
                                        "owner_type", "parameters", NULL);
    char *parameters =
        skep_arena_strdup(arena, skep_format_properties(arena, database->properties));
    parameters[0] = '{';
    parameters[strlen(parameters) - 1] = '}';
    skep_rows_add(rows, database->name, database->comment ? database->comment : "",
                  skep_format_location(arena, database->location),
                  database->owner ? database->owner : "", database->owner_is_role ? "ROLE" : "USER",
                  extended && database->properties.n > 0 ? parameters : "");
    return rows;
}

bool skep_run_describe_database(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    SkepArena *arena = call->context->arena;
    const char *name = skep_qualify_database(call->context, plan->command->name, error);
    const SkepDatabase *database =
        name ? skep_session_catalog_get_database(call->catalog, call->context, name, error) : NULL;
    if (database == NULL)
        return false;
    if (skep_uses_hive_layouts(call->context)) {
        call->rows = describe_database_as_hive(arena, database, plan->command->extended);
        return true;
    }
    SkepRows *rows = skep_rows_new_text(arena, "info_name", "info_value", NULL);
    skep_rows_add(rows, "Catalog Name", SKEP_CATALOG_NAME);
    skep_rows_add(rows, "Namespace Name", skep_identifier_quote_if_needed(arena, database->name));
    skep_rows_add(rows, "Comment", database->comment ? database->comment : "");
    skep_rows_add(rows, "Location", skep_format_location(arena, database->location));
    skep_rows_add(rows, "Owner", database->owner ? database->owner : "");
    SkepOptions properties = skep_properties_to_show(arena, database->properties);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < properties.n; i++)
        g_string_append_printf(text, "%s(%s,%s)%s", i == 0 ? "(" : ", ", properties.items[i].key,
                               properties.items[i].value, i + 1 == properties.n ? ")" : "");
    if (plan->command->extended)
        skep_rows_add(rows, "Properties", text->str);
    call->rows = rows;
    return true;
}

static void add_columns(SkepRows *rows, SkepArena *arena, const SkepField *fields, size_t n_fields)
{
    for (size_t i = 0; i < n_fields; i++)
        skep_rows_add(rows, fields[i].name, skep_type_name(arena, fields[i].type),
                      fields[i].comment);
}

static void add_section(SkepRows *rows, const char *title, SkepOptions details)
{
    skep_rows_add(rows, "", "", "");
    skep_rows_add(rows, title, "", "");
    for (size_t i = 0; i < details.n; i++)
        skep_rows_add(rows, details.items[i].key, details.items[i].value, "");
}

static void add_details(SkepRows *rows, const SkepContext *context, const SkepTable *table,
                        const SkepPartition *partition)
{
    SkepArena *arena = context->arena;
    if (partition != NULL) {
        const SkepOption names[] = { { "Database", table->database }, { "Table", table->name } };
        SkepOptions details = skep_partition_details(context, table, partition);
        add_section(rows, "# Detailed Partition Information", (SkepOptions){ names, 2 });
        for (size_t i = 0; i < details.n; i++)
            skep_rows_add(rows, details.items[i].key, details.items[i].value, "");
        add_section(rows, "# Storage Information",
                    skep_storage_details(arena, table, table->location));
    } else {
        add_section(rows, "# Detailed Table Information", skep_table_details(context, table));
    }
}

static void add_defaults(SkepRows *rows, SkepArena *arena, const SkepTable *table)
{
    bool has_section = false;
    for (size_t i = 0; i < table->schema->n_fields; i++) {
        const SkepField *column = &table->schema->fields[i];
        if (skep_table_default(table, i) == NULL)
            continue;
        if (!has_section)
            add_section(rows, "# Column Default Values", (SkepOptions){ 0 });
        has_section = true;
        skep_rows_add(rows, column->name, skep_type_name(arena, column->type),
                      skep_table_default(table, i));
    }
}

static SkepRows *describe_table(const SkepContext *context, const SkepCommand *command,
                                const SkepTable *table, const SkepPartition *partition)
{
    SkepArena *arena = context->arena;
    if (skep_uses_hive_layouts(context))
        return skep_describe_as_hive(context, command, table, partition);
    SkepRows *rows = skep_rows_new_text(arena, "col_name", "data_type", "comment", NULL);
    add_columns(rows, arena, table->schema->fields, table->schema->n_fields);
    if (table->temporary)
        return rows;
    if (table->n_partition_columns > 0) {
        skep_rows_add(rows, "# Partition Information", "", "");
        skep_rows_add(rows, "# col_name", "data_type", "comment");
        add_columns(rows, arena, skep_table_partition_columns(table), table->n_partition_columns);
    }
    if (command->extended)
        add_details(rows, context, table, partition);
    add_defaults(rows, arena, table);
    return rows;
}

static bool describe_column(SkepCommandCall *call, const SkepCommand *command,
                            const SkepTable *table, GError **error)
{
    static const char *const facts[] = {
        "min", "max", "num_nulls", "distinct_count", "avg_col_len", "max_col_len", "histogram"
    };
    SkepArena *arena = call->context->arena;
    SkepName path = command->other_name;
    const char *name = path.parts[path.n - 1];
    if (path.n > 1 && !skep_identifier_equal(path.parts[path.n - 2], table->name))
        return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                         "DESCRIBE takes a column, and not a field such as %s.",
                         skep_name_quote(arena, path));
    ptrdiff_t index = skep_schema_find(table->schema, name);
    if (index < 0)
        return skep_fail_column_not_found(error, arena, table->schema, name);
    const SkepField *column = &table->schema->fields[index];
    if (skep_uses_hive_layouts(call->context)) {
        call->rows = skep_describe_column_as_hive(arena, command, table, column);
        return true;
    }
    SkepRows *rows = skep_rows_new_text(arena, "info_name", "info_value", NULL);
    skep_rows_add(rows, "col_name", column->name);
    skep_rows_add(rows, "data_type", skep_type_name(arena, column->type));
    skep_rows_add(rows, "comment", column->comment ? column->comment : "NULL");
    for (size_t i = 0; command->extended && i < G_N_ELEMENTS(facts); i++) {
        const char *value = skep_properties_get(
            table->statistics, skep_column_statistic_key(arena, column->name, facts[i]));
        skep_rows_add(rows, facts[i], value ? value : "NULL");
    }
    call->rows = rows;
    return true;
}

/* Some names are only known to the analyzer, and some views' columns follow their queries'. */
static const SkepTable *find_described(SkepCommandCall *call, const SkepCommand *command,
                                       GError **error)
{
    SkepArena *arena = call->context->arena;
    const SkepTable *table = NULL;
    if (!skep_session_catalog_find_table(call->catalog, call->context, command->name, true, &table,
                                         error))
        return NULL;
    if (table != NULL && table->view_schema_mode < SKEP_VIEW_TYPE_EVOLUTION)
        return table;
    const SkepPlan *plan = skep_plan_new(arena, &(SkepPlan){ .kind = SKEP_PLAN_UNRESOLVED_RELATION,
                                                             .span = command->name_span,
                                                             .path = command->name });
    plan = skep_analyze(call->context, call->catalog, plan, error);
    if (plan == NULL)
        return NULL;
    SkepTable *described = skep_new(arena, SkepTable);
    *described = table != NULL ? *table
                               : (SkepTable){ .name = command->name.parts[command->name.n - 1],
                                              .temporary = true };
    described->schema = skep_plan_schema(arena, plan);
    const char **columns = skep_new_unset(arena, const char *, plan->output.n);
    for (size_t i = 0; i < plan->output.n; i++)
        columns[i] = plan->output.items[i]->name;
    described->view_columns = columns;
    return described;
}

bool skep_run_describe_table(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    SkepContext *context = call->context;
    const SkepTable *table = find_described(call, command, error);
    if (table == NULL)
        return false;
    if (command->other_name.n > 0)
        return describe_column(call, command, table, error);
    SkepPartition found;
    const SkepPartition *partition = command->partition.n > 0 ? &found : NULL;
    if (partition != NULL && (table->temporary || table->kind == SKEP_TABLE_VIEW))
        return skep_fail(error, SKEP_ERROR_FORBIDDEN_OPERATION, "The view %s has no partitions.",
                         skep_table_quote(context->arena, table));
    if (partition != NULL &&
        !skep_command_partition(call, table, &command->partition, &found, error))
        return false;
    if (!command->as_json) {
        call->rows = describe_table(context, command, table, partition);
        return true;
    }
    SkepRows *rows = skep_rows_new_text(context->arena, "json_metadata", NULL);
    skep_rows_add(rows, skep_describe_as_json(context, table, partition));
    call->rows = rows;
    return true;
}

bool skep_run_describe_query(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    SkepArena *arena = call->context->arena;
    const SkepType *schema = skep_plan_schema(arena, skep_plan_child(plan, 0));
    SkepTable query = { .temporary = true, .schema = skep_type_without_lengths(arena, schema) };
    call->rows = describe_table(call->context, plan->command, &query, NULL);
    return true;
}
