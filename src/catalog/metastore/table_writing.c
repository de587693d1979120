/* table_writing.c - the metastore's struct for a table's or a view's definition. */
#include "catalog/metastore/protocol.h"
#include "catalog/metastore/schema.h"
#include "catalog/metastore/tables.h"
#include "catalog/table_format.h"
#include "storage/formats/spark_schema.h"

#define LONGEST_PARAMETER 4000

/* What Spark names for a table that Hive cannot read, and for a view. */
static const SkepHiveStorage no_storage = {
    .serde = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
    .input_format = "org.apache.hadoop.mapred.SequenceFileInputFormat",
    .output_format = "org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat",
};

static bool is_spark_table(const SkepTable *table)
{
    return table->kind != SKEP_TABLE_VIEW && !skep_table_is_hive(table);
}

static bool check_properties(const SkepTable *table, GError **error)
{
    for (size_t i = 0; i < table->properties.n; i++) {
        const char *key = table->properties.items[i].key;
        if (g_str_has_prefix(key, "spark.sql.") ||
            (table->kind == SKEP_TABLE_VIEW && g_str_has_prefix(key, SKEP_VIEW_PREFIX)))
            return skep_fail(error, SKEP_ERROR_UNSUPPORTED_FEATURE__SET_TABLE_PROPERTY,
                             "In a Hive Metastore the property '%s' is reserved.", key);
    }
    return true;
}

/* Parameters. */

static void add_kept(SkepArena *arena, SkepOptions *parameters, const SkepTable *table,
                     SkepWireValue base)
{
    SkepOptions former = skep_parameters_read(arena, skep_wire_field(base, TABLE_PARAMETERS));
    const char *version = skep_properties_get(former, SKEP_VERSION_KEY);
    skep_parameters_add(arena, parameters, SKEP_VERSION_KEY,
                        skep_wire_is_present(base) ? version : SKEP_SPARK_VERSION);
    for (size_t i = 0; i < former.n; i++) {
        const char *key = former.items[i].key;
        bool is_kept = skep_parameter_is_bookkeeping(key) ||
                       g_str_has_prefix(key, SKEP_STATISTICS_PREFIX "colStats.");
        bool is_outdated = strcmp(key, "transient_lastDdlTime") == 0 ||
                           strcmp(key, SKEP_EXACT_STATISTICS_KEY) == 0;
        if (is_kept && !is_outdated && skep_properties_get(table->properties, key) == NULL)
            skep_parameters_add(arena, parameters, key, former.items[i].value);
    }
}

static void add_statistics(SkepArena *arena, SkepOptions *parameters, SkepOptions statistics)
{
    for (size_t i = 0; i < statistics.n; i++) {
        bool of_column = strchr(statistics.items[i].key, '.') != NULL;
        skep_parameters_add_all(arena, parameters,
                                of_column ? SKEP_COLUMN_STATISTICS_PREFIX : SKEP_STATISTICS_PREFIX,
                                (SkepOptions){ &statistics.items[i], 1 });
    }
}

static void add_layout(SkepArena *arena, SkepOptions *parameters, const SkepTable *table)
{
    const char *json = skep_columns_to_json(
        arena, (SkepColumns){ table->schema, table->defaults, table->fillings });
    SkepName parts = skep_text_split(arena, json, LONGEST_PARAMETER);
    if (parts.n == 1)
        skep_parameters_add(arena, parameters, SKEP_SCHEMA_KEY, json);
    else
        skep_parameters_add_list(arena, parameters, SKEP_SCHEMA_PARTS, parts);
    SkepNameList keys = { 0 };
    for (size_t i = 0; i < table->n_partition_columns; i++)
        skep_names_add(arena, &keys, skep_table_partition_columns(table)[i].name);
    skep_parameters_add_list(arena, parameters, SKEP_PARTITION_COLUMNS,
                             (SkepName){ keys.items, keys.n });
    if (table->n_buckets > 0)
        skep_parameters_add(arena, parameters, SKEP_N_BUCKETS_KEY,
                            skep_arena_printf(arena, "%d", table->n_buckets));
    skep_parameters_add_list(arena, parameters, SKEP_BUCKET_COLUMNS, table->bucket_columns);
    skep_parameters_add_list(arena, parameters, SKEP_SORT_COLUMNS, table->sort_columns);
}

static void add_view(SkepArena *arena, SkepOptions *parameters, const SkepTable *view)
{
    skep_surroundings_add(arena, parameters, SKEP_VIEW_PREFIX, view->view_database,
                          view->view_settings);
    skep_parameters_add_list(arena, parameters, SKEP_VIEW_COLUMNS,
                             (SkepName){ view->view_columns, view->schema->n_fields });
    skep_parameters_add(arena, parameters, SKEP_SCHEMA_MODE_KEY,
                        skep_view_schema_modes[view->view_schema_mode]);
}

static SkepWireValue write_parameters(SkepArena *arena, const SkepTable *table, SkepWireValue base)
{
    SkepOptions parameters = { 0 };
    skep_parameters_add_all(arena, &parameters, "", table->properties);
    add_kept(arena, &parameters, table, base);
    skep_parameters_add(arena, &parameters, SKEP_ID_KEY,
                        skep_arena_printf(arena, "%" G_GINT64_FORMAT, table->id));
    skep_parameters_add(arena, &parameters, "comment", table->comment);
    if (table->owner_is_role)
        skep_parameters_add(arena, &parameters, SKEP_ROLE_KEY, "true");
    if (table->kind == SKEP_TABLE_EXTERNAL)
        skep_parameters_add(arena, &parameters, "EXTERNAL", "TRUE");
    if (table->kind == SKEP_TABLE_VIEW)
        add_view(arena, &parameters, table);
    if (is_spark_table(table))
        skep_parameters_add(arena, &parameters, SKEP_PROVIDER_KEY, table->provider);
    if (is_spark_table(table) && table->n_partition_columns > 0)
        skep_parameters_add(arena, &parameters, SKEP_PARTITION_PROVIDER_KEY, "catalog");
    add_statistics(arena, &parameters, table->statistics);
    add_layout(arena, &parameters, table);
    return skep_parameters_write(arena, TABLE_PARAMETERS, parameters);
}

/* The storage descriptor. */

/* The classes with which Hive reads the files; NULL if it cannot. */
static const SkepHiveStorage *hive_storage(SkepArena *arena, const SkepTable *table)
{
    if (table->kind == SKEP_TABLE_VIEW)
        return &no_storage;
    if (skep_table_is_hive(table)) {
        SkepHiveStorage own = { NULL, table->serde, table->input_format, table->output_format };
        return skep_arena_copy(arena, &own, sizeof own);
    }
    bool is_shared = skep_identifier_equal(table->provider, "parquet") ||
                     skep_identifier_equal(table->provider, "orc");
    return is_shared && skep_hive_can_hold(table->schema->fields, table->schema->n_fields)
               ? skep_hive_storage_find(table->provider)
               : NULL;
}

static SkepWireValue write_serde(SkepArena *arena, const SkepTable *table, const char *library,
                                 SkepWireValue base)
{
    SkepOptions options = { 0 };
    /* A `path` in any letter case would be read back as the location, which no check has seen. */
    for (size_t i = 0; i < table->options.n; i++) {
        const SkepOption *option = &table->options.items[i];
        if (!is_spark_table(table) || !skep_identifier_equal(option->key, "path"))
            skep_parameters_add(arena, &options, option->key, option->value);
    }
    if (skep_properties_get(options, "serialization.format") == NULL)
        options = skep_properties_with(arena, options, "serialization.format", "1");
    if (is_spark_table(table))
        options = skep_properties_with(arena, options, "path",
                                       skep_location_write(arena, table->location));
    return skep_wire_merge(
        arena, skep_wire_field(base, STORAGE_SERDE),
        SKEP_WIRE_STRUCT(arena, STORAGE_SERDE, skep_wire_text(SERDE_LIBRARY, library),
                         skep_parameters_write(arena, SERDE_PARAMETERS, options)));
}

/* Spark's buckets are not Hive's, so Hive is told only of its own. No statement alters them. */
static SkepWireValue write_buckets(SkepArena *arena, const SkepTable *table)
{
    static const SkepTable unbucketed = { .n_buckets = -1 };
    if (table->n_buckets == 0 || is_spark_table(table))
        table = &unbucketed;
    SkepWireValue *orders = skep_new_unset(arena, SkepWireValue, table->sort_columns.n);
    for (size_t i = 0; i < table->sort_columns.n; i++)
        orders[i] =
            SKEP_WIRE_STRUCT(arena, 0, skep_wire_text(ORDER_COLUMN, table->sort_columns.parts[i]),
                             skep_wire_number(ORDER_ASCENDING, T_I32, 1));
    return SKEP_WIRE_STRUCT(
        arena, TABLE_STORAGE, skep_wire_number(STORAGE_N_BUCKETS, T_I32, table->n_buckets),
        skep_wire_texts(arena, STORAGE_BUCKET_COLUMNS, table->bucket_columns.parts,
                        table->bucket_columns.n),
        skep_wire_list(STORAGE_SORT_COLUMNS, T_STRUCT, orders, table->sort_columns.n),
        skep_parameters_write(arena, STORAGE_PARAMETERS, (SkepOptions){ 0 }));
}

/* A location that stays keeps its spelling, such as s3: for s3a:. */
static const char *write_location(SkepArena *arena, const SkepTable *table, SkepWireValue base)
{
    const char *former = skep_wire_field(base, STORAGE_LOCATION).text;
    if (former != NULL && g_strcmp0(skep_location_read(arena, former), table->location) == 0)
        return former;
    return skep_location_write(arena, table->location);
}

static SkepWireValue write_storage(SkepArena *arena, const SkepTable *table, SkepWireValue base)
{
    const SkepHiveStorage *classes = hive_storage(arena, table);
    size_t n_columns = skep_table_n_data_columns(table);
    SkepWireValue columns =
        classes != NULL && skep_hive_can_hold(table->schema->fields, n_columns)
            ? skep_fields_to_hive(arena, STORAGE_COLUMNS, table->schema->fields, n_columns)
            : skep_hive_placeholder(arena, STORAGE_COLUMNS);
    if (classes == NULL)
        classes = &no_storage;
    if (!skep_wire_is_present(base))
        base = write_buckets(arena, table);
    return skep_wire_merge(
        arena, base,
        SKEP_WIRE_STRUCT(arena, TABLE_STORAGE, columns,
                         skep_wire_text(STORAGE_LOCATION, write_location(arena, table, base)),
                         skep_wire_text(STORAGE_INPUT_FORMAT, classes->input_format),
                         skep_wire_text(STORAGE_OUTPUT_FORMAT, classes->output_format),
                         write_serde(arena, table, classes->serde, base)));
}

bool skep_table_to_metastore(SkepArena *arena, const SkepTable *table, SkepWireValue base,
                             SkepWireValue *stored, GError **error)
{
    if (!skep_table_check_supported(table, error) ||
        !skep_metastore_check_name(table->name, error) || !check_properties(table, error))
        return false;
    bool keeps_text =
        g_strcmp0(skep_wire_field(base, TABLE_EXPANDED_TEXT).text, table->view_text) == 0;
    *stored = skep_wire_merge(
        arena, base,
        SKEP_WIRE_STRUCT(arena, 0, skep_wire_text(TABLE_NAME, table->name),
                         skep_wire_text(TABLE_DATABASE, table->database),
                         skep_wire_text(TABLE_OWNER, table->owner),
                         skep_wire_number(TABLE_CREATED, T_I32, table->created / G_USEC_PER_SEC),
                         write_storage(arena, table, skep_wire_field(base, TABLE_STORAGE)),
                         skep_fields_to_hive(arena, TABLE_PARTITION_KEYS,
                                             skep_table_partition_columns(table),
                                             table->n_partition_columns),
                         write_parameters(arena, table, base),
                         keeps_text ? skep_wire_field(base, TABLE_ORIGINAL_TEXT)
                                    : skep_wire_text(TABLE_ORIGINAL_TEXT, table->view_text),
                         skep_wire_text(TABLE_EXPANDED_TEXT, table->view_text),
                         skep_wire_text(TABLE_TYPE, skep_metastore_table_types[table->kind])));
    return true;
}
