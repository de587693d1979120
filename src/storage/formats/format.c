/* format.c - finding a format by its name. */
#include "storage/formats/registry.h"

static const SkepFormat *const formats[] = { &skep_format_parquet };

const char *skep_options_get(SkepOptions options, const char *key)
{
    for (size_t i = options.n; i-- > 0;) {
        if (g_ascii_strcasecmp(options.items[i].key, key) == 0)
            return options.items[i].value;
    }
    return NULL;
}

const SkepFormat *skep_format_find(const char *name, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_ascii_strcasecmp(formats[i]->name, name) == 0)
            return formats[i];
    }
    skep_fail(error, SKEP_ERROR_DATA_SOURCE_NOT_FOUND, "The format %s is not supported.", name);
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
