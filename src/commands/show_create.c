/* show_create.c - SHOW CREATE TABLE: a statement that makes the same table again.
 *
 * Spark rewrites a Hive table into USING, and loses its delimiters on the way. Here a Hive text
 * table always keeps Hive's syntax. */
#include "catalog/table_format.h"
#include "commands/report.h"

/* What goes between the words. */
typedef struct {
    bool is_hives;
    const char *before_columns, *between_lines;
    const char *open_list, *between_items;
    const char *equals;
    const char *before_serde, *before_serde_properties;
    const char *before_input_format, *before_output_format, *before_location;
    const char *line_end; /* of the clauses about storage */
} Layout;

static const Layout spark_layout = {
    .before_columns = " (\n  ",
    .between_lines = ",\n  ",
    .open_list = " (",
    .between_items = ", ",
    .equals = " = ",
    .before_serde = "ROW FORMAT SERDE ",
    .before_serde_properties = "WITH SERDEPROPERTIES (\n  ",
    .before_input_format = "STORED AS\n  INPUTFORMAT ",
    .before_output_format = "  OUTPUTFORMAT ",
    .before_location = "LOCATION ",
    .line_end = "\n",
};

static const Layout hive_layout = {
    .is_hives = true,
    .before_columns = "(\n  ",
    .between_lines = ", \n  ",
    .open_list = " ( \n  ",
    .between_items = ", \n  ",
    .equals = "=",
    .before_serde = "ROW FORMAT SERDE \n  ",
    .before_serde_properties = "WITH SERDEPROPERTIES ( \n  ",
    .before_input_format = "STORED AS INPUTFORMAT \n  ",
    .before_output_format = "OUTPUTFORMAT \n  ",
    .before_location = "LOCATION\n  ",
    .line_end = " \n",
};

typedef struct {
    const Layout *layout;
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

static void append_properties(Script *script, const char *opening, SkepOptions properties,
                              const char *line_end)
{
    properties = skep_properties_to_show(script->arena, properties);
    for (size_t i = 0; i < properties.n; i++) {
        append_clause(script, i == 0 ? opening : script->layout->between_lines,
                      properties.items[i].key, script->layout->equals);
        append_string(script, properties.items[i].value);
    }
    if (properties.n > 0)
        g_string_append_printf(script->text, ")%s", line_end);
}

static void append_identifier(Script *script, const char *name)
{
    g_string_append(script->text, script->layout->is_hives
                                      ? skep_identifier_quote(script->arena, name)
                                      : skep_identifier_quote_if_needed(script->arena, name));
}

/* Hive's spelling has no room for a field's quotes, comment or NOT NULL. */
static const char *spell_type(const Script *script, const SkepType *type)
{
    const char *sql = skep_type_sql(script->arena, type);
    if (!script->layout->is_hives)
        return sql;
    const char *name = skep_type_name(script->arena, type);
    g_autoptr(GString) compact = g_string_new(sql);
    g_string_replace(compact, ": ", ":", 0);
    g_string_replace(compact, ", ", ",", 0);
    return g_ascii_strcasecmp(compact->str, name) == 0 ? name : sql;
}

static void append_columns(Script *script, size_t first, size_t end, const char *separator)
{
    const SkepTable *table = script->table;
    for (size_t i = first; i < end; i++) {
        const SkepField *column = &table->schema->fields[i];
        g_string_append(script->text, i > first ? separator : "");
        append_identifier(script, column->name);
        if (table->kind != SKEP_TABLE_VIEW)
            g_string_append_printf(script->text, " %s%s", spell_type(script, column->type),
                                   column->nullable ? "" : " NOT NULL");
        if (skep_table_default(table, i) != NULL)
            g_string_append_printf(script->text, " DEFAULT %s", skep_table_default(table, i));
        append_clause(script, " COMMENT ", column->comment, "");
    }
    g_string_append(script->text, ")\n");
}

static void append_names(Script *script, const char *keyword, SkepName names, const char *suffix)
{
    const Layout *layout = script->layout;
    if (names.n == 0)
        return;
    g_string_append(script->text, keyword);
    for (size_t i = 0; i < names.n; i++)
        g_string_append_printf(
            script->text, "%s%s%s", i == 0 ? layout->open_list : layout->between_items,
            skep_identifier_quote_if_needed(script->arena, names.parts[i]), suffix);
    g_string_append_printf(script->text, ")%s", layout->line_end);
}

static void append_buckets(Script *script)
{
    const SkepTable *table = script->table;
    append_names(script, "CLUSTERED BY", table->bucket_columns, "");
    append_names(script, "SORTED BY", table->sort_columns, script->layout->is_hives ? " ASC" : "");
    if (table->n_buckets > 0)
        g_string_append_printf(script->text, "INTO %d BUCKETS\n", table->n_buckets);
}

static void append_head(Script *script, const char *kind, size_t n_columns)
{
    SkepName name = skep_table_name(script->arena, script->table);
    if (script->table->kind == SKEP_TABLE_VIEW || skep_table_is_hive(script->table))
        name = (SkepName){ name.parts + 1, name.n - 1 };
    g_string_append_printf(script->text, "CREATE %s ", kind);
    for (size_t i = 0; i < name.n; i++) {
        append_identifier(script, name.parts[i]);
        g_string_append(script->text, i + 1 < name.n ? "." : script->layout->before_columns);
    }
    append_columns(script, 0, n_columns, script->layout->between_lines);
}

/* Hive gives a managed table's location too, but with one the statement makes an external table. */
static void append_tail(Script *script)
{
    const SkepTable *table = script->table;
    if (table->kind == SKEP_TABLE_EXTERNAL)
        append_clause(script, script->layout->before_location,
                      skep_format_location(script->arena, table->location), "\n");
    append_properties(script, "TBLPROPERTIES (\n  ", table->properties, "\n");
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
    append_properties(script, "OPTIONS (\n  ", table->options, "\n");
    append_names(script, "PARTITIONED BY",
                 (SkepName){ partition_columns.items, partition_columns.n }, "");
    append_buckets(script);
    append_clause(script, "COMMENT ", table->comment, "\n");
    append_tail(script);
}

static void append_hive(Script *script)
{
    const SkepTable *table = script->table;
    const Layout *layout = script->layout;
    size_t n_data_columns = skep_table_n_data_columns(table);
    append_head(script, table->kind == SKEP_TABLE_EXTERNAL ? "EXTERNAL TABLE" : "TABLE",
                n_data_columns);
    append_clause(script, "COMMENT ", table->comment, "\n");
    if (table->n_partition_columns > 0) {
        g_string_append_printf(script->text, "PARTITIONED BY%s", layout->open_list);
        append_columns(script, n_data_columns, table->schema->n_fields, layout->between_items);
    }
    append_buckets(script);
    append_clause(script, layout->before_serde, table->serde, layout->line_end);
    append_properties(script, layout->before_serde_properties, table->options, layout->line_end);
    append_clause(script, layout->before_input_format, table->input_format, layout->line_end);
    append_clause(script, layout->before_output_format, table->output_format, "\n");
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
    Script script = { as_hive ? &hive_layout : &spark_layout, text, arena, table };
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
