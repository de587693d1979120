/* format.c - finding a format by its name. */
#include "storage/formats/registry.h"

#include "codecs/value_formats.h"
#include "storage/formats/detect.h"

#define LARGEST_COUNT 1000000

static const SkepFormat *const formats[] = {
    &skep_format_parquet,  &skep_format_orc,       &skep_format_csv,
    &skep_format_json,     &skep_format_text,      &skep_format_hive_text,
    &skep_format_open_csv, &skep_format_hive_json, &skep_format_undetected,
};

const char *skep_options_get(SkepOptions options, const char *key)
{
    for (size_t i = options.n; i-- > 0;) {
        if (g_ascii_strcasecmp(options.items[i].key, key) == 0)
            return options.items[i].value;
    }
    return NULL;
}

bool skep_options_flag(SkepOptions options, const char *key, bool *flag, GError **error)
{
    const char *value = skep_options_get(options, key);
    return value == NULL || skep_boolean_option(key, value, flag, error);
}

bool skep_options_count(SkepOptions options, const char *key, uint64_t *count, GError **error)
{
    const char *value = skep_options_get(options, key);
    return value == NULL || g_ascii_string_to_unsigned(value, 10, 0, LARGEST_COUNT, count, NULL) ||
           skep_fail(error, SKEP_ERROR_INVALID_OPTIONS,
                     "The option %s must be a number from 0 to %d, not '%s'.", key, LARGEST_COUNT,
                     value);
}

const char *skep_format_by_magic(const char *start, size_t size)
{
    static const SkepOption magics[] = {
        { "PAR1\x15", "Parquet" },        { "Obj\x01\x02", "Avro" },
        { "Obj\x01\x04", "Avro" },        { "Obj\x01\x06", "Avro" },
        { "SEQ\x06", "SequenceFile" },    { "RCF\x01\x01", "RCFile" },
        { "PK\x03\x04", "ZIP or Excel" }, { "\xd0\xcf\x11\xe0", "Excel" },
        { "\x1f\x8b\x08", "gzip" },       { "\x28\xb5\x2f\xfd", "zstd" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(magics); i++) {
        size_t length = strlen(magics[i].key);
        if (size >= length && memcmp(start, magics[i].key, length) == 0)
            return magics[i].value;
    }
    return NULL;
}

const SkepFormat *skep_format_find(const char *name, GError **error)
{
    static const char package[] = "org.apache.spark.sql."; /* as older Spark names its formats */
    const char *bare = g_str_has_prefix(name, package) ? name + strlen(package) : name;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_ascii_strcasecmp(formats[i]->name, bare) == 0)
            return formats[i];
    }
    skep_fail(error, SKEP_ERROR_DATA_SOURCE_NOT_FOUND,
              "The format %s is not supported. Skep reads Parquet, ORC, CSV, JSON and text.", name);
    return NULL;
}

bool skep_fail_in_file(GError **error, const SkepFile *file)
{
    g_prefix_error(error, "Cannot read the file %s. ", skep_file_status(file)->path);
    return false;
}

static bool check_type(const char *format, const SkepField *column, const SkepType *type, int depth,
                       bool (*is_supported)(const SkepType *type), GError **error)
{
    if (depth > SKEP_MAX_COLUMN_DEPTH)
        return skep_fail(error, SKEP_ERROR_NESTING_TOO_DEEP,
                         "The column `%s` nests deeper than the %d levels that a file may have.",
                         column->name, SKEP_MAX_COLUMN_DEPTH);
    if (type->id == SKEP_TYPE_STRUCT && type->n_fields == 0)
        return skep_fail(error, SKEP_ERROR_EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE,
                         "The %s format cannot hold the empty struct in the column `%s`.", format,
                         column->name);
    if (!is_supported(type)) {
        g_autoptr(SkepArena) arena = skep_arena_new(NULL);
        return skep_fail(error, SKEP_ERROR_UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE,
                         "The %s format cannot hold the column `%s` of type %s.", format,
                         column->name, skep_type_sql(arena, column->type));
    }
    for (size_t i = 0; i < type->n_fields; i++) {
        if (!check_type(format, column, type->fields[i].type, depth + 1, is_supported, error))
            return false;
    }
    return type->element == NULL ||
           check_type(format, column, type->element, depth + 1, is_supported, error);
}

bool skep_format_check_types(const char *format, const SkepType *schema,
                             bool (*is_supported)(const SkepType *type), GError **error)
{
    if (schema->n_fields == 0)
        return skep_fail(error, SKEP_ERROR_EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE,
                         "A file in the %s format needs at least one column.", format);
    for (size_t i = 0; i < schema->n_fields; i++) {
        if (!check_type(format, &schema->fields[i], schema->fields[i].type, 1, is_supported, error))
            return false;
    }
    return true;
}
