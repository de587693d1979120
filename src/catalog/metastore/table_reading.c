/* table_reading.c - a table's or a view's definition, from the metastore's struct. */
#include "catalog/metastore/protocol.h"
#include "catalog/metastore/schema.h"
#include "catalog/metastore/tables.h"
#include "catalog/table_format.h"

const char *const skep_metastore_table_types[] = {
    [SKEP_TABLE_MANAGED] = "MANAGED_TABLE",
    [SKEP_TABLE_EXTERNAL] = "EXTERNAL_TABLE",
    [SKEP_TABLE_VIEW] = "VIRTUAL_VIEW",
};

typedef struct {
    SkepContext *context;
    SkepArena *arena;
    SkepWireValue stored, storage;
    SkepOptions parameters;
    SkepTable *table;
} Reading;

static const char *parameter(const Reading *reading, const char *key)
{
    return skep_properties_get(reading->parameters, key);
}

static void refuse(const Reading *reading, const char *reason)
{
    if (reading->table->unsupported == NULL)
        reading->table->unsupported = skep_arena_strdup(reading->arena, reason);
}

/* Another program's table gets an id from its name and age, which Skep stores when it alters it. */
int64_t skep_stored_table_id(SkepArena *arena, SkepWireValue stored)
{
    const char *text = skep_properties_get(
        skep_parameters_read(arena, skep_wire_field(stored, TABLE_PARAMETERS)), SKEP_ID_KEY);
    gint64 id = 0;
    if (text != NULL && g_ascii_string_to_signed(text, 10, 1, INT64_MAX, &id, NULL))
        return id;
    g_autofree char *facts = g_strdup_printf(
        "%s.%s %" G_GINT64_FORMAT, skep_required_text(stored, TABLE_DATABASE),
        skep_required_text(stored, TABLE_NAME), skep_wire_field(stored, TABLE_CREATED).number);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, facts, -1);
    digest[15] = '\0';
    return (int64_t) g_ascii_strtoull(digest, NULL, 16) | 1;
}

bool skep_parameter_is_bookkeeping(const char *key)
{
    static const char *const keys[] = {
        "transient_lastDdlTime",
        "last_modified_by",
        "last_modified_time",
        "numFiles",
        "numFilesErasureCoded",
        "numPartitions",
        "numRows",
        "rawDataSize",
        "totalSize",
        SKEP_EXACT_STATISTICS_KEY,
        NULL,
    };
    return g_strv_contains(keys, key);
}

static void read_properties(const Reading *reading)
{
    SkepTable *table = reading->table;
    for (size_t i = 0; i < reading->parameters.n; i++) {
        const char *key = reading->parameters.items[i].key;
        bool is_structure =
            g_str_has_prefix(key, "spark.sql.") || strcmp(key, "EXTERNAL") == 0 ||
            strcmp(key, "comment") == 0 ||
            (table->kind == SKEP_TABLE_VIEW && g_str_has_prefix(key, SKEP_VIEW_PREFIX));
        if (!is_structure && !skep_parameter_is_bookkeeping(key))
            skep_parameters_add(reading->arena, &table->properties, key,
                                reading->parameters.items[i].value);
    }
    table->comment = parameter(reading, "comment");
    table->owner_is_role = parameter(reading, SKEP_ROLE_KEY) != NULL;
    table->statistics =
        skep_parameters_under(reading->arena, reading->parameters, SKEP_COLUMN_STATISTICS_PREFIX);
    skep_parameters_add(reading->arena, &table->statistics, "totalSize",
                        parameter(reading, SKEP_STATISTICS_PREFIX "totalSize"));
    skep_parameters_add(reading->arena, &table->statistics, "numRows",
                        parameter(reading, SKEP_STATISTICS_PREFIX "numRows"));
}

/* Columns. */

static const char *spark_schema(const Reading *reading)
{
    SkepName parts =
        skep_parameters_get_list(reading->arena, reading->parameters, SKEP_SCHEMA_PARTS);
    return parts.n > 0 ? skep_text_join(reading->arena, parts)
                       : parameter(reading, SKEP_SCHEMA_KEY);
}

static void move_last(void *items, size_t size, size_t n_items, size_t index)
{
    char *place = (char *) items + index * size;
    size_t rest = (n_items - index - 1) * size;
    g_autofree void *item = g_memdup2(place, size);
    memmove(place, place + size, rest);
    memcpy(place + rest, item, size);
}

/* False if the schema lacks one of them. */
static bool move_keys_last(SkepArena *arena, SkepWireValue keys, SkepColumns *columns)
{
    const SkepType *schema = columns->schema;
    if (keys.n_items > schema->n_fields)
        return false;
    SkepField *fields = skep_arena_copy(arena, schema->fields, schema->n_fields * sizeof *fields);
    const char **defaults = (const char **) columns->defaults;
    SkepType moved = { .fields = fields, .n_fields = schema->n_fields };
    for (size_t i = 0; i < keys.n_items; i++) {
        ptrdiff_t found = skep_schema_find(&moved, skep_required_text(keys.items[i], COLUMN_NAME));
        if (found < 0)
            return false;
        move_last(fields, sizeof *fields, moved.n_fields, (size_t) found);
        if (defaults != NULL)
            move_last(defaults, sizeof *defaults, moved.n_fields, (size_t) found);
    }
    columns->schema = skep_type_struct(arena, fields, moved.n_fields);
    return true;
}

/* Hive does not update Spark's schema when it alters a table. */
static bool hive_has_altered(const Reading *reading, const SkepType *schema, size_t n_keys)
{
    SkepArena *arena = reading->arena;
    SkepWireValue columns = skep_wire_field(reading->storage, STORAGE_COLUMNS);
    return parameter(reading, SKEP_PROVIDER_KEY) == NULL && columns.n_items > 0 &&
           !skep_hive_columns_equal(columns, skep_hive_placeholder(arena, 0)) &&
           !skep_hive_columns_equal(
               columns, skep_fields_to_hive(arena, 0, schema->fields, schema->n_fields - n_keys));
}

static bool take_spark_columns(const Reading *reading, SkepWireValue keys)
{
    const char *json = spark_schema(reading);
    SkepColumns columns;
    g_autoptr(GError) failure = NULL;
    if (json == NULL)
        return false;
    if (!skep_columns_from_json(reading->context, json, &columns, &failure)) {
        refuse(reading, failure->message);
        return false;
    }
    if (!move_keys_last(reading->arena, keys, &columns) ||
        hive_has_altered(reading, columns.schema, keys.n_items))
        return false;
    reading->table->schema = columns.schema;
    reading->table->defaults = columns.defaults;
    reading->table->fillings = columns.fillings;
    return true;
}

static void read_columns(const Reading *reading)
{
    SkepTable *table = reading->table;
    SkepWireValue columns = skep_wire_field(reading->storage, STORAGE_COLUMNS);
    SkepWireValue keys = skep_wire_field(reading->stored, TABLE_PARTITION_KEYS);
    table->n_partition_columns = table->kind == SKEP_TABLE_VIEW ? 0 : keys.n_items;
    if (take_spark_columns(reading, keys))
        return;
    if (parameter(reading, SKEP_PROVIDER_KEY) != NULL)
        refuse(reading, "Spark did not store its columns");
    SkepField *fields = skep_new_array(reading->arena, SkepField, columns.n_items + keys.n_items);
    g_autoptr(GError) failure = NULL;
    skep_fields_from_hive(reading->context, columns, fields, &failure);
    skep_fields_from_hive(reading->context, keys, fields + columns.n_items,
                          failure == NULL ? &failure : NULL);
    if (failure != NULL)
        refuse(reading, failure->message);
    table->schema = skep_type_struct(reading->arena, fields, columns.n_items + keys.n_items);
}

/* Storage. */

void skep_storage_from_metastore(SkepArena *arena, SkepWireValue storage, SkepTable *table)
{
    SkepWireValue serde = skep_wire_field(storage, STORAGE_SERDE);
    SkepOptions options = skep_parameters_read(arena, skep_wire_field(serde, SERDE_PARAMETERS));
    if (g_strcmp0(skep_properties_get(options, "serialization.format"), "1") == 0) /* the default */
        options = skep_properties_without(arena, options, "serialization.format");
    table->options = options;
    table->serde = skep_required_text(serde, SERDE_LIBRARY);
    table->input_format = skep_required_text(storage, STORAGE_INPUT_FORMAT);
    table->output_format = skep_required_text(storage, STORAGE_OUTPUT_FORMAT);
}

static void read_hive_buckets(const Reading *reading)
{
    SkepTable *table = reading->table;
    SkepWireValue orders = skep_wire_field(reading->storage, STORAGE_SORT_COLUMNS);
    SkepNameList columns =
        skep_names_read(reading->arena, skep_wire_field(reading->storage, STORAGE_BUCKET_COLUMNS));
    SkepNameList sorted = { 0 };
    for (size_t i = 0; i < orders.n_items; i++)
        skep_names_add(reading->arena, &sorted, skep_required_text(orders.items[i], ORDER_COLUMN));
    table->n_buckets = (int) skep_wire_field(reading->storage, STORAGE_N_BUCKETS).number;
    table->bucket_columns = (SkepName){ columns.items, columns.n };
    table->sort_columns = (SkepName){ sorted.items, sorted.n };
}

static void read_buckets(const Reading *reading)
{
    SkepTable *table = reading->table;
    const char *count = parameter(reading, SKEP_N_BUCKETS_KEY);
    if (skep_table_is_hive(table)) {
        read_hive_buckets(reading);
    } else if (count != NULL) {
        table->n_buckets = (int) g_ascii_strtoll(count, NULL, 10);
        table->bucket_columns =
            skep_parameters_get_list(reading->arena, reading->parameters, SKEP_BUCKET_COLUMNS);
        table->sort_columns =
            skep_parameters_get_list(reading->arena, reading->parameters, SKEP_SORT_COLUMNS);
    }
    if (table->n_buckets <= 0 || table->bucket_columns.n == 0) {
        table->n_buckets = 0;
        table->bucket_columns = table->sort_columns = (SkepName){ 0 };
    }
    for (size_t i = 0; i < table->bucket_columns.n; i++) {
        if (skep_schema_find(table->schema, table->bucket_columns.parts[i]) < 0)
            refuse(reading, "its buckets are defined by a column that it does not have");
    }
}

/* For one of Spark's tables the option `path` counts, and the location may be a placeholder. */
static const char *take_path_option(SkepArena *arena, SkepTable *table)
{
    const char *path = NULL;
    SkepOptions others = { 0 };
    for (size_t i = 0; i < table->options.n; i++) {
        const SkepOption *option = &table->options.items[i];
        if (skep_identifier_equal(option->key, "path"))
            path = option->value;
        else
            skep_parameters_add(arena, &others, option->key, option->value);
    }
    table->options = others;
    return path;
}

static void read_storage(const Reading *reading)
{
    SkepTable *table = reading->table;
    const char *uri = skep_required_text(reading->storage, STORAGE_LOCATION);
    skep_storage_from_metastore(reading->arena, reading->storage, table);
    table->provider = parameter(reading, SKEP_PROVIDER_KEY);
    if (table->provider == NULL || skep_identifier_equal(table->provider, SKEP_HIVE_PROVIDER)) {
        table->provider = SKEP_HIVE_PROVIDER;
    } else {
        const char *path = take_path_option(reading->arena, table);
        uri = path != NULL ? path : uri;
        table->serde = table->input_format = table->output_format = NULL;
        if (table->n_partition_columns > 0 &&
            g_strcmp0(parameter(reading, SKEP_PARTITION_PROVIDER_KEY), "catalog") != 0)
            refuse(reading, "the metastore does not list its partitions; run MSCK REPAIR TABLE in "
                            "Spark once");
    }
    const SkepFormat *format = skep_format_find(table->provider, NULL);
    if (table->fillings.n > 0 && format != NULL && !format->columnar)
        refuse(reading, "Spark reads a DEFAULT in place of the values that its text files lack");
    const char *handler = parameter(reading, "storage_handler");
    if (handler != NULL)
        refuse(reading, skep_arena_printf(reading->arena, "it is stored by %s", handler));
    if (*uri == '\0') {
        refuse(reading, "it has no location");
        uri = skep_arena_printf(reading->arena, "none:/%s/%s", table->database, table->name);
        table->kind = SKEP_TABLE_EXTERNAL;
    }
    table->location = skep_location_read(reading->arena, uri);
    read_buckets(reading);
}

/* Views. */

/* Hive has no ANSI mode, and Spark had it off until version 4. */
static bool was_created_in_ansi_mode(const Reading *reading)
{
    const char *version = parameter(reading, SKEP_VERSION_KEY);
    return version != NULL && g_ascii_strtoll(version, NULL, 10) >= 4;
}

static void read_view(const Reading *reading)
{
    SkepTable *view = reading->table;
    SkepArena *arena = reading->arena;
    const char *former_key = parameter(reading, "view.default.database");
    view->view_text = skep_required_text(reading->stored, TABLE_EXPANDED_TEXT);
    view->view_database = former_key != NULL ? former_key : view->database;
    skep_surroundings_read(arena, reading->parameters, SKEP_VIEW_PREFIX, &view->view_database,
                           &view->view_settings);
    if (skep_properties_get(view->view_settings, skep_setting_ansi.name) == NULL)
        skep_parameters_add(arena, &view->view_settings, skep_setting_ansi.name,
                            was_created_in_ansi_mode(reading) ? "true" : "false");
    SkepName given = skep_parameters_get_list(arena, reading->parameters, SKEP_VIEW_COLUMNS);
    const char **columns = skep_new_unset(arena, const char *, view->schema->n_fields);
    for (size_t i = 0; i < view->schema->n_fields; i++)
        columns[i] =
            given.n == view->schema->n_fields ? given.parts[i] : view->schema->fields[i].name;
    view->view_columns = columns;
    view->view_schema_mode = skep_view_schema_mode_find(parameter(reading, SKEP_SCHEMA_MODE_KEY));
}

/* Only a plain managed table's files are Skep's to delete. */
static SkepTableKind read_kind(const Reading *reading)
{
    const char *type = skep_required_text(reading->stored, TABLE_TYPE);
    const char *external = parameter(reading, "EXTERNAL");
    if (strcmp(type, skep_metastore_table_types[SKEP_TABLE_VIEW]) == 0)
        return SKEP_TABLE_VIEW;
    bool is_managed = strcmp(type, skep_metastore_table_types[SKEP_TABLE_MANAGED]) == 0 &&
                      (external == NULL || g_ascii_strcasecmp(external, "true") != 0);
    return is_managed ? SKEP_TABLE_MANAGED : SKEP_TABLE_EXTERNAL;
}

SkepTable *skep_table_from_metastore(SkepContext *context, SkepWireValue stored)
{
    SkepArena *arena = context->arena;
    const Reading reading = {
        .context = context,
        .arena = arena,
        .stored = stored,
        .storage = skep_wire_field(stored, TABLE_STORAGE),
        .parameters = skep_parameters_read(arena, skep_wire_field(stored, TABLE_PARAMETERS)),
        .table = skep_new(arena, SkepTable),
    };
    *reading.table = (SkepTable){
        .id = skep_stored_table_id(arena, stored),
        .database = skep_required_text(stored, TABLE_DATABASE),
        .name = skep_required_text(stored, TABLE_NAME),
        .kind = read_kind(&reading),
        .owner = skep_required_text(stored, TABLE_OWNER),
        .created = skep_wire_field(stored, TABLE_CREATED).number * G_USEC_PER_SEC,
        .origin = skep_arena_copy(arena, &(SkepTableOrigin){ stored }, sizeof(SkepTableOrigin)),
    };
    read_properties(&reading);
    read_columns(&reading);
    if (reading.table->kind == SKEP_TABLE_VIEW)
        read_view(&reading);
    else
        read_storage(&reading);
    return reading.table;
}
