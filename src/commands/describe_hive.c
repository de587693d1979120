/* describe_hive.c - DESCRIBE in the layout of HiveServer2, which pads labels to 20 characters and
 * fills a heading's other columns with NULL. */
#include "catalog/partitions.h"
#include "commands/report.h"

static void add_heading(SkepRows *rows, const char *title)
{
    skep_rows_add(rows, "", NULL, NULL);
    skep_rows_add(rows, title, NULL, NULL);
}

static void add_columns(SkepRows *rows, SkepArena *arena, const SkepField *fields, size_t n_fields)
{
    for (size_t i = 0; i < n_fields; i++)
        skep_rows_add(rows, fields[i].name, skep_type_name(arena, fields[i].type),
                      fields[i].comment == NULL ? "" : fields[i].comment);
}

static const char *padded(SkepArena *arena, const char *text)
{
    return skep_arena_printf(arena, "%-20s", text);
}

static void add_fact(SkepRows *rows, SkepArena *arena, const char *label, const char *value)
{
    if (value != NULL)
        skep_rows_add(rows, padded(arena, label), padded(arena, value), NULL);
}

static void add_parameters(SkepRows *rows, SkepArena *arena, const char *label, SkepOptions values)
{
    values = skep_properties_to_show(arena, values);
    if (values.n > 0)
        skep_rows_add(rows, label, NULL, NULL);
    for (size_t i = 0; i < values.n; i++)
        skep_rows_add(rows, "", padded(arena, values.items[i].key),
                      padded(arena, values.items[i].value));
}

static const char *table_type(const SkepTable *table)
{
    static const char *const types[] = {
        [SKEP_TABLE_MANAGED] = "MANAGED_TABLE",
        [SKEP_TABLE_EXTERNAL] = "EXTERNAL_TABLE",
        [SKEP_TABLE_VIEW] = "VIRTUAL_VIEW",
    };
    return types[table->kind];
}

static SkepOptions table_parameters(SkepArena *arena, const SkepTable *table)
{
    const SkepOption more[] = {
        { "comment", table->comment },
        { "EXTERNAL", table->kind == SKEP_TABLE_EXTERNAL ? "TRUE" : NULL },
        { "numRows", skep_properties_get(table->statistics, "numRows") },
        { "totalSize", skep_properties_get(table->statistics, "totalSize") },
    };
    SkepOptions parameters = table->properties;
    for (size_t i = 0; i < G_N_ELEMENTS(more); i++) {
        if (more[i].value != NULL)
            parameters = skep_properties_with(arena, parameters, more[i].key, more[i].value);
    }
    return parameters;
}

static void add_table_facts(SkepRows *rows, const SkepContext *context, const SkepTable *table)
{
    SkepArena *arena = context->arena;
    add_heading(rows, "# Detailed Table Information");
    add_fact(rows, arena, "Database:", table->database);
    add_fact(rows, arena, "OwnerType:", table->owner_is_role ? "ROLE" : "USER");
    add_fact(rows, arena, "Owner:", table->owner);
    add_fact(rows, arena, "CreateTime:", skep_format_time(context, table->created));
    add_fact(rows, arena, "LastAccessTime:", "UNKNOWN");
    add_fact(rows, arena, "Retention:", "0");
    add_fact(rows, arena, "Location:", skep_format_location(arena, table->location));
    add_fact(rows, arena, "Table Type:", table_type(table));
    add_parameters(rows, arena, "Table Parameters:", table_parameters(arena, table));
}

static void add_partition_facts(SkepRows *rows, const SkepContext *context, const SkepTable *table,
                                const SkepPartition *partition)
{
    SkepArena *arena = context->arena;
    const char **texts = skep_partition_texts(arena, table, partition->name);
    g_autoptr(GString) values = g_string_new("[");
    for (size_t i = 0; i < table->n_partition_columns; i++)
        g_string_append_printf(values, "%s%s", texts[i],
                               i + 1 < table->n_partition_columns ? ", " : "]");
    add_heading(rows, "# Detailed Partition Information");
    add_fact(rows, arena, "Partition Value:", values->str);
    add_fact(rows, arena, "Database:", table->database);
    add_fact(rows, arena, "Table:", table->name);
    add_fact(rows, arena, "CreateTime:", skep_format_time(context, partition->created));
    add_fact(rows, arena, "LastAccessTime:", "UNKNOWN");
    add_fact(rows, arena, "Location:",
             skep_format_location(arena, skep_partition_folder(arena, table, partition)));
}

static void add_storage_facts(SkepRows *rows, SkepArena *arena, const SkepTable *table)
{
    if (table->kind == SKEP_TABLE_VIEW) {
        add_heading(rows, "# View Information");
        add_fact(rows, arena, "Original Query:", table->view_text);
        add_fact(rows, arena, "Expanded Query:", table->view_text);
        return;
    }
    add_heading(rows, "# Storage Information");
    add_fact(rows, arena, "Provider:", table->serde == NULL ? table->provider : NULL);
    add_fact(rows, arena, "SerDe Library:", table->serde);
    add_fact(rows, arena, "InputFormat:", table->input_format);
    add_fact(rows, arena, "OutputFormat:", table->output_format);
    add_fact(rows, arena, "Compressed:", "No");
    add_fact(rows, arena, "Num Buckets:",
             skep_arena_printf(arena, "%d", table->n_buckets > 0 ? table->n_buckets : -1));
    add_fact(rows, arena, "Bucket Columns:", skep_format_names(arena, table->bucket_columns));
    add_fact(rows, arena, "Sort Columns:", skep_format_names(arena, table->sort_columns));
    add_parameters(rows, arena, "Storage Desc Params:", table->options);
}

/* EXTENDED has all its details in one row. */
static void add_summary(SkepRows *rows, const SkepContext *context, const SkepTable *table,
                        const SkepPartition *partition)
{
    SkepArena *arena = context->arena;
    const char *location =
        partition ? skep_partition_folder(arena, table, partition) : table->location;
    const char *summary = skep_arena_printf(
        arena,
        "%s(tableName:%s, dbName:%s, owner:%s, createTime:%" G_GINT64_FORMAT
        ", location:%s, parameters:%s, tableType:%s)",
        partition ? "Partition" : "Table", table->name, table->database,
        table->owner ? table->owner : "null", table->created / G_USEC_PER_SEC,
        location ? skep_format_location(arena, location) : "null",
        skep_format_properties(arena, table_parameters(arena, table)), table_type(table));
    skep_rows_add(rows, "", NULL, NULL);
    skep_rows_add(rows, partition ? "Detailed Partition Information" : "Detailed Table Information",
                  summary, "");
}

SkepRows *skep_describe_as_hive(const SkepContext *context, const SkepCommand *command,
                                const SkepTable *table, const SkepPartition *partition)
{
    SkepArena *arena = context->arena;
    SkepRows *rows = skep_rows_new_text(arena, "col_name", "data_type", "comment", NULL);
    bool formatted = command->formatted && !table->temporary;
    if (formatted)
        skep_rows_add(rows, padded(arena, "# col_name"), padded(arena, "data_type"),
                      padded(arena, "comment"));
    add_columns(rows, arena, table->schema->fields,
                formatted ? skep_table_n_data_columns(table) : table->schema->n_fields);
    if (table->temporary)
        return rows;
    if (table->n_partition_columns > 0) {
        add_heading(rows, "# Partition Information");
        skep_rows_add(rows, padded(arena, "# col_name"), padded(arena, "data_type"),
                      padded(arena, "comment"));
        add_columns(rows, arena, skep_table_partition_columns(table), table->n_partition_columns);
    }
    if (formatted && partition != NULL)
        add_partition_facts(rows, context, table, partition);
    else if (formatted)
        add_table_facts(rows, context, table);
    if (formatted)
        add_storage_facts(rows, arena, table);
    else if (command->extended)
        add_summary(rows, context, table, partition);
    return rows;
}

SkepRows *skep_describe_column_as_hive(SkepArena *arena, const SkepCommand *command,
                                       const SkepTable *table, const SkepField *column)
{
    static const char *const facts[] = {
        "min",         "max",       "num_nulls",  "distinct_count", "avg_col_len",
        "max_col_len", "num_trues", "num_falses", "bit_vector"
    };
    if (!command->formatted) {
        SkepRows *rows = skep_rows_new_text(arena, "col_name", "data_type", "comment", NULL);
        add_columns(rows, arena, column, 1);
        return rows;
    }
    SkepRows *rows = skep_rows_new_text(arena, "column_property", "value", NULL);
    skep_rows_add(rows, "col_name", column->name);
    skep_rows_add(rows, "data_type", skep_type_name(arena, column->type));
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
        const char *value = skep_properties_get(
            table->statistics, skep_column_statistic_key(arena, column->name, facts[i]));
        skep_rows_add(rows, facts[i], value != NULL ? value : "");
    }
    skep_rows_add(rows, "comment", column->comment != NULL ? column->comment : "");
    return rows;
}
