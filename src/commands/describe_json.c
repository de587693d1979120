/* describe_json.c - DESCRIBE EXTENDED ... AS JSON, with Spark's keys. */
#include "catalog/partitions.h"
#include "commands/report.h"
#include "vector/value_text.h"

static void put_key(GString *json, const char *key)
{
    if (strchr("[{", json->str[json->len - 1]) == NULL)
        g_string_append_c(json, ',');
    if (key == NULL)
        return;
    skep_append_json_string(json, key, strlen(key));
    g_string_append_c(json, ':');
}

/* A NULL key is for an array's element, and a NULL text puts nothing. */
static void put_text(GString *json, const char *key, const char *text)
{
    if (text == NULL)
        return;
    put_key(json, key);
    skep_append_json_string(json, text, strlen(text));
}

static void put_raw(GString *json, const char *key, const char *raw)
{
    put_key(json, key);
    g_string_append(json, raw);
}

static void put_number(GString *json, const char *key, int number)
{
    put_key(json, key);
    g_string_append_printf(json, "%d", number);
}

static void put_names(GString *json, const char *key, SkepName names)
{
    put_raw(json, key, "[");
    for (size_t i = 0; i < names.n; i++)
        put_text(json, NULL, names.parts[i]);
    g_string_append_c(json, ']');
}

static void put_pairs(GString *json, const char *key, SkepOptions pairs)
{
    if (pairs.n == 0)
        return;
    put_raw(json, key, "{");
    for (size_t i = 0; i < pairs.n; i++)
        put_text(json, pairs.items[i].key, pairs.items[i].value);
    g_string_append_c(json, '}');
}

static void put_type(GString *json, SkepArena *arena, const char *key, const SkepType *type);

static void put_fields(GString *json, SkepArena *arena, const char *key, const SkepType *type,
                       const char *const *defaults)
{
    put_raw(json, key, "[");
    for (size_t i = 0; i < type->n_fields; i++) {
        put_raw(json, NULL, "{");
        put_text(json, "name", type->fields[i].name);
        put_type(json, arena, "type", type->fields[i].type);
        put_raw(json, "nullable", type->fields[i].nullable ? "true" : "false");
        put_text(json, "comment", type->fields[i].comment);
        put_text(json, "default", defaults == NULL ? NULL : defaults[i]);
        g_string_append_c(json, '}');
    }
    g_string_append_c(json, ']');
}

static void put_type(GString *json, SkepArena *arena, const char *key, const SkepType *type)
{
    static const char *const units[] = { "YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND" };
    const char *name = skep_type_name(arena, type);
    if (type->id == SKEP_TYPE_STRING || type->id == SKEP_TYPE_TIMESTAMP)
        name = type->id == SKEP_TYPE_STRING ? "string" : "timestamp_ltz";
    put_raw(json, key, "{");
    put_text(json, "name", skep_arena_strndup(arena, name, strcspn(name, "(< ")));
    if (type->id == SKEP_TYPE_STRING) {
        put_text(json, "collation", type->collation == NULL ? "UTF8_BINARY" : type->collation);
    } else if (type->id == SKEP_TYPE_DECIMAL) {
        put_number(json, "precision", type->precision);
        put_number(json, "scale", type->scale);
    } else if (skep_type_is_ansi_interval(type)) {
        put_text(json, "start_unit", units[type->first_unit]);
        put_text(json, "end_unit", units[type->last_unit]);
    } else if (type->id == SKEP_TYPE_ARRAY) {
        put_type(json, arena, "element_type", type->element);
        put_raw(json, "element_nullable", type->contains_null ? "true" : "false");
    } else if (type->id == SKEP_TYPE_MAP) {
        put_type(json, arena, "key_type", skep_map_key_type(type));
        put_type(json, arena, "value_type", skep_map_value_type(type));
        put_raw(json, "value_nullable", type->contains_null ? "true" : "false");
    } else if (type->id == SKEP_TYPE_STRUCT) {
        put_fields(json, arena, "fields", type, NULL);
    }
    g_string_append_c(json, '}');
}

static void put_storage(GString *json, SkepArena *arena, const SkepTable *table,
                        const SkepPartition *partition)
{
    if (table->n_buckets > 0) {
        put_number(json, "num_buckets", table->n_buckets);
        put_names(json, "bucket_columns", table->bucket_columns);
        put_names(json, "sort_columns", table->sort_columns);
    }
    const char *location =
        partition ? skep_partition_folder(arena, table, partition) : table->location;
    put_text(json, "location", skep_format_location(arena, location));
    put_text(json, "serde_library", table->serde);
    put_text(json, "input_format", table->input_format);
    put_text(json, "output_format", table->output_format);
    put_pairs(json, "storage_properties", skep_properties_to_show(arena, table->options));
    if (table->n_partition_columns == 0)
        return;
    const char **texts = partition ? skep_partition_texts(arena, table, partition->name) : NULL;
    SkepNameList columns = { 0 };
    SkepOptions values = { 0 };
    for (size_t i = 0; i < table->n_partition_columns; i++) {
        skep_names_add(arena, &columns, skep_table_partition_columns(table)[i].name);
        if (texts != NULL)
            values = skep_properties_with(arena, values, columns.items[i], texts[i]);
    }
    put_pairs(json, "partition_values", values);
    put_text(json, "partition_provider", "Catalog");
    put_names(json, "partition_columns", (SkepName){ columns.items, columns.n });
}

static void put_view(GString *json, SkepArena *arena, const SkepTable *view)
{
    put_text(json, "view_text", view->view_text);
    put_text(json, "view_original_text", view->view_text);
    put_text(json, "view_schema_mode", skep_view_schema_modes[view->view_schema_mode]);
    put_text(json, "view_catalog_and_namespace",
             skep_arena_printf(arena, SKEP_CATALOG_NAME ".%s", view->view_database));
    put_names(json, "view_query_output_columns",
              (SkepName){ view->view_columns, view->schema->n_fields });
    put_pairs(json, "view_creation_spark_configuration", view->view_settings);
}

const char *skep_describe_as_json(const SkepContext *context, const SkepTable *table,
                                  const SkepPartition *partition)
{
    SkepArena *arena = context->arena;
    g_autoptr(GString) json = g_string_new("{");
    if (!table->temporary) {
        put_text(json, "table_name", table->name);
        put_text(json, "catalog_name", SKEP_CATALOG_NAME);
        put_names(json, "namespace", (SkepName){ &table->database, 1 });
        put_text(json, "schema_name", table->database);
    }
    put_fields(json, arena, "columns", table->schema, table->defaults);
    if (table->temporary)
        return skep_arena_printf(arena, "%s}", json->str);
    put_storage(json, arena, table, partition);
    g_autoptr(GDateTime) created = g_date_time_new_from_unix_utc(table->created / G_USEC_PER_SEC);
    g_autofree char *created_text = g_date_time_format_iso8601(created);
    put_text(json, "owner", table->owner);
    put_text(json, "created_time", created_text);
    put_text(json, "last_access", "UNKNOWN");
    put_text(json, "created_by", "Skep");
    put_text(json, "type", skep_table_kinds[table->kind]);
    put_text(json, "provider", table->provider);
    put_text(json, "comment", table->comment);
    if (table->kind == SKEP_TABLE_VIEW)
        put_view(json, arena, table);
    put_pairs(json, "table_properties", skep_properties_to_show(arena, table->properties));
    put_text(json, "collation", "UTF8_BINARY");
    return skep_arena_printf(arena, "%s}", json->str);
}
