/* table_format.c - which file format a table's provider, or its Hive classes, stand for. */
#include "catalog/table_format.h"

#include "storage/formats/detect.h"

#define TEXT_INPUT "org.apache.hadoop.mapred.TextInputFormat"
#define TEXT_OUTPUT "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat"
#define PARQUET_PACKAGE "org.apache.hadoop.hive.ql.io.parquet."
#define ORC_PACKAGE "org.apache.hadoop.hive.ql.io.orc."

static const SkepHiveStorage storages[] = {
    { "textfile", "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe", TEXT_INPUT, TEXT_OUTPUT,
      "hivetext" },
    { "parquet", PARQUET_PACKAGE "serde.ParquetHiveSerDe",
      PARQUET_PACKAGE "MapredParquetInputFormat", PARQUET_PACKAGE "MapredParquetOutputFormat",
      "parquet" },
    { "parquetfile", PARQUET_PACKAGE "serde.ParquetHiveSerDe",
      PARQUET_PACKAGE "MapredParquetInputFormat", PARQUET_PACKAGE "MapredParquetOutputFormat",
      "parquet" },
    { "orc", ORC_PACKAGE "OrcSerde", ORC_PACKAGE "OrcInputFormat", ORC_PACKAGE "OrcOutputFormat",
      "orc" },
    { "orcfile", ORC_PACKAGE "OrcSerde", ORC_PACKAGE "OrcInputFormat",
      ORC_PACKAGE "OrcOutputFormat", "orc" },
    { "jsonfile", "org.apache.hadoop.hive.serde2.JsonSerDe", TEXT_INPUT, TEXT_OUTPUT, "hivejson" },
    { NULL, "org.apache.hive.hcatalog.data.JsonSerDe", TEXT_INPUT, TEXT_OUTPUT, "hivejson" },
    { NULL, "org.apache.hadoop.hive.serde2.OpenCSVSerde", TEXT_INPUT, TEXT_OUTPUT, "opencsv" },
};

const SkepHiveStorage *skep_hive_storage_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(storages); i++) {
        if (storages[i].name != NULL && g_ascii_strcasecmp(storages[i].name, name) == 0)
            return &storages[i];
    }
    return NULL;
}

static const SkepFormat *hive_format(const SkepTable *table, GError **error)
{
    for (const SkepHiveStorage *known = storages; known < storages + G_N_ELEMENTS(storages);
         known++) {
        if (g_strcmp0(known->serde, table->serde) == 0 &&
            g_strcmp0(known->input_format, table->input_format) == 0 &&
            g_strcmp0(known->output_format, table->output_format) == 0)
            return skep_format_find(known->format, error);
    }
    skep_error_set(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED, SKEP_NO_SPAN,
                   "The SerDe %s with the input format %s and the output format %s is not "
                   "supported. Hive tables can be Parquet, ORC, or text with LazySimpleSerDe, "
                   "OpenCSVSerde or JsonSerDe.",
                   table->serde, table->input_format, table->output_format);
    return NULL;
}

bool skep_table_check_supported(const SkepTable *table, GError **error)
{
    return table->unsupported == NULL ||
           skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED, "Skep cannot use `%s`.`%s`: %s.",
                     table->database, table->name, table->unsupported);
}

const SkepFormat *skep_table_format(const SkepTable *table, GError **error)
{
    if (!skep_table_check_supported(table, error))
        return NULL;
    const char *transactional = skep_options_get(table->properties, "transactional");
    if (transactional != NULL && g_ascii_strcasecmp(transactional, "true") == 0) {
        skep_error_set(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED, SKEP_NO_SPAN,
                       "Hive ACID tables are not supported. Leave out the property "
                       "'transactional': UPDATE, DELETE and MERGE work on ordinary tables.");
        return NULL;
    }
    if (table->name != NULL && skep_format_find(table->provider, NULL) == &skep_format_undetected) {
        skep_error_set(error, SKEP_ERROR_DATA_SOURCE_NOT_FOUND, SKEP_NO_SPAN,
                       "read_files is a function, not a format. Select from it in a view.");
        return NULL;
    }
    return skep_table_is_hive(table) ? hive_format(table, error)
                                     : skep_format_find(table->provider, error);
}

SkepOptions skep_table_format_options(SkepArena *arena, const SkepTable *table)
{
    SkepOption *items = skep_new_array(arena, SkepOption,
                                       table->options.n + table->properties.n + table->fillings.n);
    size_t n_items = 0;
    for (size_t i = 0; i < table->options.n; i++)
        items[n_items++] = table->options.items[i];
    /* Hive's formats read properties. Spark's read only those that begin with their own name. */
    for (size_t i = 0; i < table->properties.n; i++) {
        const SkepOption *property = &table->properties.items[i];
        if ((skep_table_is_hive(table) || strchr(property->key, '.') != NULL) &&
            skep_options_get(table->options, property->key) == NULL)
            items[n_items++] = *property;
    }
    for (size_t i = 0; i < table->fillings.n; i++)
        items[n_items++] =
            (SkepOption){ SKEP_REQUIRED_COLUMN_OPTION, table->fillings.items[i].key };
    return (SkepOptions){ items, n_items };
}

const SkepType *skep_table_data_schema(SkepArena *arena, const SkepTable *table)
{
    return skep_type_struct(arena, table->schema->fields, skep_table_n_data_columns(table));
}
