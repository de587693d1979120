/* definitions.c - lists of definitions, properties, and questions about a table. */
#include "catalog/definitions.h"

#include <stdlib.h>

#include "storage/listing.h"

const char *const skep_table_kinds[] = {
    [SKEP_TABLE_MANAGED] = "MANAGED",
    [SKEP_TABLE_EXTERNAL] = "EXTERNAL",
    [SKEP_TABLE_VIEW] = "VIEW",
};

const char *const skep_view_schema_modes[] = {
    [SKEP_VIEW_COMPENSATION] = "COMPENSATION",
    [SKEP_VIEW_BINDING] = "BINDING",
    [SKEP_VIEW_TYPE_EVOLUTION] = "TYPE EVOLUTION",
    [SKEP_VIEW_EVOLUTION] = "EVOLUTION",
    NULL,
};

SkepViewSchemaMode skep_view_schema_mode_find(const char *name)
{
    for (SkepViewSchemaMode mode = 0; skep_view_schema_modes[mode] != NULL; mode++) {
        if (g_strcmp0(skep_view_schema_modes[mode], name) == 0)
            return mode;
    }
    return SKEP_VIEW_COMPENSATION;
}

void skep_names_add(SkepArena *arena, SkepNameList *list, const char *name)
{
    list->items = skep_arena_grow_array(arena, list->items, list->n, sizeof(char *));
    list->items[list->n++] = name;
}

void skep_tables_add(SkepArena *arena, SkepTableList *list, const SkepTable *table)
{
    list->items = skep_arena_grow_array(arena, list->items, list->n, sizeof(SkepTable *));
    list->items[list->n++] = table;
}

void skep_partitions_add(SkepArena *arena, SkepPartitionList *list, SkepPartition partition)
{
    list->items = skep_arena_grow_array(arena, list->items, list->n, sizeof(SkepPartition));
    list->items[list->n++] = partition;
}

/* For anything that starts with a string. */
static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *) a, *(const char *const *) b);
}

void skep_names_sort(SkepNameList *list)
{
    if (list->n > 1)
        qsort(list->items, list->n, sizeof(char *), compare_names);
}

static SkepOption *copy_properties(SkepArena *arena, SkepOptions properties, const char *except,
                                   size_t *n_copied)
{
    SkepOption *items = skep_new_array(arena, SkepOption, properties.n + 1);
    *n_copied = 0;
    for (size_t i = 0; i < properties.n; i++) {
        if (g_strcmp0(properties.items[i].key, except) != 0)
            items[(*n_copied)++] = properties.items[i];
    }
    return items;
}

SkepOptions skep_properties_with(SkepArena *arena, SkepOptions properties, const char *key,
                                 const char *value)
{
    size_t n_items = 0;
    SkepOption *items = copy_properties(arena, properties, key, &n_items);
    items[n_items] = (SkepOption){ key, value };
    return (SkepOptions){ items, n_items + 1 };
}

SkepOptions skep_properties_without(SkepArena *arena, SkepOptions properties, const char *key)
{
    size_t n_items = 0;
    SkepOption *items = copy_properties(arena, properties, key, &n_items);
    return (SkepOptions){ items, n_items };
}

SkepOptions skep_properties_sorted(SkepArena *arena, SkepOptions properties)
{
    size_t n_items = 0;
    SkepOption *items = copy_properties(arena, properties, NULL, &n_items);
    qsort(items, n_items, sizeof(SkepOption), compare_names);
    return (SkepOptions){ items, n_items };
}

const char *skep_properties_get(SkepOptions properties, const char *key)
{
    for (size_t i = 0; i < properties.n; i++) {
        if (strcmp(properties.items[i].key, key) == 0)
            return properties.items[i].value;
    }
    return NULL;
}

/* Dots are escaped too: a name must not hide its folder, climb, or end in .db as a database's. */
const char *skep_folder_name(SkepArena *arena, const char *name)
{
    g_autoptr(GString) folder = g_string_new(skep_partition_escape(arena, name));
    g_string_replace(folder, ".", "%2E", 0);
    return skep_arena_strdup(arena, folder->str);
}

int64_t skep_table_new_id(void)
{
    return (int64_t) ((uint64_t) g_random_int() << 31 ^ g_random_int()) | 1;
}

SkepName skep_table_name(SkepArena *arena, const SkepTable *table)
{
    const char *parts[] = { SKEP_CATALOG_NAME, table->database, table->name };
    size_t first = table->database == NULL ? 2 : table->temporary;
    const char **copy = skep_arena_copy(arena, parts, sizeof parts);
    return (SkepName){ copy + first, G_N_ELEMENTS(parts) - first };
}

const char *skep_table_quote(SkepArena *arena, const SkepTable *table)
{
    return skep_name_quote(arena, skep_table_name(arena, table));
}

ptrdiff_t skep_schema_find(const SkepType *schema, const char *name)
{
    for (size_t i = 0; i < schema->n_fields; i++) {
        if (skep_identifier_equal(schema->fields[i].name, name))
            return (ptrdiff_t) i;
    }
    return -1;
}

const SkepType *skep_type_all_nullable(SkepArena *arena, const SkepType *type)
{
    if (!skep_type_is_nested(type))
        return type;
    if (type->id == SKEP_TYPE_ARRAY)
        return skep_type_array(arena, skep_type_all_nullable(arena, type->element), true);
    if (type->id == SKEP_TYPE_MAP)
        return skep_type_map(arena, skep_type_all_nullable(arena, skep_map_key_type(type)),
                             skep_type_all_nullable(arena, skep_map_value_type(type)), true);
    SkepField *fields = skep_new_unset(arena, SkepField, type->n_fields);
    for (size_t i = 0; i < type->n_fields; i++) {
        fields[i] = type->fields[i];
        fields[i].type = skep_type_all_nullable(arena, fields[i].type);
        fields[i].nullable = true;
    }
    return skep_type_struct(arena, fields, type->n_fields);
}

bool skep_properties_equal(SkepOptions a, SkepOptions b)
{
    for (size_t i = 0; i < a.n; i++) {
        if (g_strcmp0(skep_properties_get(b, a.items[i].key), a.items[i].value) != 0)
            return false;
    }
    return a.n == b.n;
}

bool skep_table_same_storage(const SkepTable *a, const SkepTable *b)
{
    if (a->kind != b->kind || !skep_type_equal(a->schema, b->schema))
        return false;
    for (size_t i = 0; i < a->schema->n_fields; i++) {
        if (a->schema->fields[i].nullable != b->schema->fields[i].nullable)
            return false;
    }
    for (size_t i = 0; i < MIN(a->bucket_columns.n, b->bucket_columns.n); i++) {
        if (strcmp(a->bucket_columns.parts[i], b->bucket_columns.parts[i]) != 0)
            return false;
    }
    return a->n_partition_columns == b->n_partition_columns && a->n_buckets == b->n_buckets &&
           a->bucket_columns.n == b->bucket_columns.n && g_strcmp0(a->location, b->location) == 0 &&
           g_strcmp0(a->provider, b->provider) == 0 && g_strcmp0(a->serde, b->serde) == 0 &&
           g_strcmp0(a->input_format, b->input_format) == 0 &&
           skep_properties_equal(a->options, b->options) &&
           skep_properties_equal(a->properties, b->properties);
}
