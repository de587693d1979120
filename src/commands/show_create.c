/* show_create.c - SHOW CREATE TABLE: a statement that makes the same table again.
 *
 * Spark rewrites a Hive table into USING, and loses its delimiters on the way. Here a Hive text
 * table always keeps Hive's syntax. */
#include "catalog/table_format.h"
#include "commands/report.h"

typedef struct {
    GString *text;
    SkepArena *arena;
    const SkepTable *table;
} Script;

static void append_string(Script *script, const char *value)
{
    g_string_append_c(script->text, '\'');
    for (const unsigned char *byte = (const unsigned char *) value; *byte != '\0'; byte++) {
        if (*byte == '\'' || *byte == '\\')
            g_string_append_c(script->text, '\\');
        if (*byte == '\t' || *byte == '\n')
            g_string_append(script->text, *byte == '\t' ? "\\t" : "\\n");
        else if (*byte < ' ')
            g_string_append_printf(script->text, "\\u%04x", *byte);
        else
            g_string_append_c(script->text, (char) *byte);
    }
    g_string_append_c(script->text, '\'');
}

/* Nothing for a NULL value. */
static void append_clause(Script *script, const char *before, const char *value, const char *after)
{
    if (value == NULL)
        return;
    g_string_append(script->text, before);
    append_string(script, value);
    g_string_append(script->text, after);
}

static void append_properties(Script *script, const char *keyword, SkepOptions properties)
{
    properties = skep_properties_to_show(script->arena, properties);
    for (size_t i = 0; i < properties.n; i++) {
        g_string_append_printf(script->text, i == 0 ? "%s (\n  " : ",\n  ", keyword);
        append_string(script, properties.items[i].key);
        append_clause(script, " = ", properties.items[i].value, i + 1 == properties.n ? ")\n" : "");
    }
}

static void append_columns(Script *script, size_t first, size_t end, const char *separator)
{
    const SkepTable *table = script->table;
    for (size_t i = first; i < end; i++) {
        const SkepField *column = &table->schema->fields[i];
        g_string_append_printf(script->text, "%s%s", i > first ? separator : "",
                               skep_identifier_quote_if_needed(script->arena, column->name));
        if (table->kind != SKEP_TABLE_VIEW)
            g_string_append_printf(script->text, " %s%s",
                                   skep_type_sql(script->arena, column->type),
                                   column->nullable ? "" : " NOT NULL");
        if (skep_table_default(table, i) != NULL)
            g_string_append_printf(script->text, " DEFAULT %s", skep_table_default(table, i));
        append_clause(script, " COMMENT ", column->comment, "");
    }
    g_string_append(script->text, ")\n");
}

static void append_names(Script *script, const char *keyword, SkepName names)
{
    for (size_t i = 0; i < names.n; i++) {
        g_string_append_printf(script->text, i == 0 ? "%s (" : ", ", keyword);
        g_string_append(script->text,
                        skep_identifier_quote_if_needed(script->arena, names.parts[i]));
    }
    if (names.n > 0)
        g_string_append(script->text, ")\n");
}

static void append_buckets(Script *script)
{
    const SkepTable *table = script->table;
    append_names(script, "CLUSTERED BY", table->bucket_columns);
    append_names(script, "SORTED BY", table->sort_columns);
    if (table->n_buckets > 0)
        g_string_append_printf(script->text, "INTO %d BUCKETS\n", table->n_buckets);
}

static void append_head(Script *script, const char *kind, size_t n_columns)
{
    SkepName name = skep_table_name(script->arena, script->table);
    if (script->table->kind == SKEP_TABLE_VIEW || skep_table_is_hive(script->table))
        name = (SkepName){ name.parts + 1, name.n - 1 };
    g_string_append_printf(script->text, "CREATE %s %s (\n  ", kind,
                           skep_format_name(script->arena, name));
    append_columns(script, 0, n_columns, ",\n  ");
}

static void append_tail(Script *script)
{
    const SkepTable *table = script->table;
    if (table->kind == SKEP_TABLE_EXTERNAL)
        append_clause(script, "LOCATION ", skep_format_location(script->arena, table->location),
                      "\n");
    append_properties(script, "TBLPROPERTIES", table->properties);
}

static void append_view(Script *script)
{
    const SkepTable *view = script->table;
    append_head(script, "VIEW", view->schema->n_fields);
    append_clause(script, "COMMENT ", view->comment, "\n");
    append_tail(script);
    g_string_append_printf(script->text, "WITH SCHEMA %s\nAS %s\n",
                           skep_view_schema_modes[view->view_schema_mode], view->view_text);
}

static void append_using(Script *script, const char *provider)
{
    const SkepTable *table = script->table;
    SkepNameList partition_columns = { 0 };
    for (size_t i = 0; i < table->n_partition_columns; i++)
        skep_names_add(script->arena, &partition_columns,
                       skep_table_partition_columns(table)[i].name);
    append_head(script, "TABLE", table->schema->n_fields);
    g_string_append_printf(script->text, "USING %s\n", provider);
    append_properties(script, "OPTIONS", table->options);
    append_names(script, "PARTITIONED BY",
                 (SkepName){ partition_columns.items, partition_columns.n });
    append_buckets(script);
    append_clause(script, "COMMENT ", table->comment, "\n");
    append_tail(script);
}

static void append_hive(Script *script)
{
    const SkepTable *table = script->table;
    size_t n_data_columns = skep_table_n_data_columns(table);
    append_head(script, table->kind == SKEP_TABLE_EXTERNAL ? "EXTERNAL TABLE" : "TABLE",
                n_data_columns);
    append_clause(script, "COMMENT ", table->comment, "\n");
    if (table->n_partition_columns > 0) {
        g_string_append(script->text, "PARTITIONED BY (");
        append_columns(script, n_data_columns, table->schema->n_fields, ", ");
    }
    append_buckets(script);
    append_clause(script, "ROW FORMAT SERDE ", table->serde, "\n");
    append_properties(script, "WITH SERDEPROPERTIES", table->options);
    append_clause(script, "STORED AS\n  INPUTFORMAT ", table->input_format, "\n");
    append_clause(script, "  OUTPUTFORMAT ", table->output_format, "\n");
    append_tail(script);
}

bool skep_run_show_create_table(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    SkepArena *arena = call->context->arena;
    const SkepTable *table =
        skep_command_target(call, plan->command, SKEP_ACCEPT_TABLE | SKEP_ACCEPT_VIEW, error);
    if (table == NULL)
        return false;
    bool as_hive = skep_uses_hive_layouts(call->context);
    g_autoptr(GString) text = g_string_new(NULL);
    Script script = { text, arena, table };
    const SkepFormat *format = skep_table_is_hive(table) ? skep_table_format(table, NULL) : NULL;
    if (table->kind == SKEP_TABLE_VIEW)
        append_view(&script);
    else if (!skep_table_is_hive(table) && plan->command->as_serde)
        return skep_fail(
            error, SKEP_ERROR_UNSUPPORTED_SHOW_CREATE_TABLE__ON_DATA_SOURCE_TABLE_WITH_AS_SERDE,
            "%s was created with USING, and has no SerDe. Leave out AS SERDE.",
            skep_table_quote(arena, table));
    else if (!skep_table_is_hive(table))
        append_using(&script, table->provider);
    else if (as_hive || plan->command->as_serde || format == NULL || !format->columnar ||
             table->n_partition_columns > 0 || table->n_buckets > 0)
        append_hive(&script);
    else
        append_using(&script, format->name);

    SkepRows *rows = skep_rows_new_text(arena, "createtab_stmt", NULL);
    if (as_hive)
        skep_rows_add_lines(rows, text->str);
    else
        skep_rows_add(rows, text->str);
    call->rows = rows;
    return true;
}
