/* partitions.c - reading a table's partitions from the metastore.
 *
 * A partition's struct repeats all of its table's columns, while its name is short. So a large
 * table's names are fetched whole, and then pages of only the structs that are needed. */
#include "catalog/partitions.h"

#include "catalog/metastore/metastore.h"
#include "catalog/table_format.h"
#include "storage/listing.h"

/* A statement that has looked up this many of a table's partitions will likely go on. */
#define FEW_LOOKUPS 4

/* Lets a write to many partitions find them without a call for each. It is filled on demand, and
 * belongs to one reading of the table's definition. */
struct SkepPartitionIndex {
    GMutex mutex;
    SkepArena *arena; /* NULL until it is used */
    size_t n_lookups;
    SkepPartitionList all; /* only their names */
    GHashTable *places;    /* in `all`, by name; NULL until that is listed */
    GHashTable *fetched;   /* SkepPartitions by name */
};

static void index_clear(void *data)
{
    SkepPartitionIndex *index = data;
    g_clear_pointer(&index->places, g_hash_table_unref);
    g_clear_pointer(&index->fetched, g_hash_table_unref);
    g_clear_pointer(&index->arena, skep_arena_free);
    g_mutex_clear(&index->mutex);
}

SkepPartitionIndex *skep_partition_index_new(SkepArena *arena)
{
    SkepPartitionIndex *index = skep_new(arena, SkepPartitionIndex);
    g_mutex_init(&index->mutex);
    return skep_arena_own(arena, index, index_clear);
}

/* Structs. */

static SkepWireValue table_arguments(SkepArena *arena, SkepWireValue table, SkepWireValue third,
                                     SkepWireValue fourth)
{
    return SKEP_ARGUMENTS(arena, skep_wire_field(table, TABLE_DATABASE),
                          skep_wire_field(table, TABLE_NAME), third, fourth);
}

bool skep_metastore_fetch_partition_names(SkepMetastore *metastore, SkepArena *arena,
                                          SkepWireValue table, SkepName *names, GError **error)
{
    SkepWireValue arguments =
        table_arguments(arena, table, skep_wire_number(0, T_I16, -1), (SkepWireValue){ 0 });
    SkepWireValue list;
    if (!skep_metastore_call(metastore->client, arena, GET_PARTITION_NAMES, arguments, &list,
                             error))
        return false;
    SkepNameList found = skep_names_read(arena, list);
    *names = (SkepName){ found.items, found.n };
    return true;
}

bool skep_metastore_fetch_partitions(SkepMetastore *metastore, SkepArena *arena,
                                     SkepWireValue table, SkepName names, SkepWireValue *partitions,
                                     GError **error)
{
    SkepWireValue *items = NULL;
    size_t n_items = 0;
    for (size_t first = 0; first < names.n; first += SKEP_METASTORE_PAGE) {
        SkepWireValue page = skep_wire_texts(arena, 0, names.parts + first,
                                             MIN(names.n - first, SKEP_METASTORE_PAGE));
        SkepWireValue list;
        if (!skep_metastore_call(metastore->client, arena, GET_PARTITIONS_BY_NAMES,
                                 table_arguments(arena, table, page, (SkepWireValue){ 0 }), &list,
                                 error))
            return false;
        for (size_t i = 0; i < list.n_items; i++) {
            items = skep_arena_grow_array(arena, items, n_items, sizeof *items);
            items[n_items++] = list.items[i];
        }
    }
    *partitions = skep_wire_list(0, T_STRUCT, items, n_items);
    return true;
}

SkepName skep_stored_partition_values(SkepArena *arena, SkepWireValue partition)
{
    SkepNameList values = skep_names_read(arena, skep_wire_field(partition, PARTITION_VALUES));
    return (SkepName){ values.items, values.n };
}

const char *skep_stored_partition_name(SkepArena *arena, SkepWireValue table, SkepName values)
{
    SkepWireValue keys = skep_wire_field(table, TABLE_PARTITION_KEYS);
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t i = 0; i < keys.n_items; i++)
        g_string_append_printf(
            name, "%s%s=%s", i > 0 ? "/" : "",
            skep_partition_escape(arena, skep_required_text(keys.items[i], COLUMN_NAME)),
            skep_partition_escape(arena, i < values.n ? values.parts[i] : SKEP_NULL_PARTITION));
    return skep_arena_strdup(arena, name->str);
}

/* Names. The metastore keeps a value as it was written, such as month=01 for an INT. */

static bool has_other_spellings(const SkepType *type)
{
    return skep_type_is_integral(type) || skep_type_is_timestamp(type);
}

static const char *respell(SkepArena *arena, const SkepType *type, const char *text)
{
    gint64 number = 0;
    if (skep_type_is_integral(type) &&
        g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, &number, NULL))
        return skep_arena_printf(arena, "%" G_GINT64_FORMAT, number);
    if (skep_type_is_timestamp(type) && g_str_has_suffix(text, ".0"))
        return skep_arena_strndup(arena, text, strlen(text) - strlen(".0"));
    return text;
}

static SkepPartition partition_named(SkepArena *arena, const SkepTable *table,
                                     const char *stored_name)
{
    const char **texts = skep_partition_texts(arena, table, stored_name);
    for (size_t i = 0; i < table->n_partition_columns; i++)
        texts[i] = respell(arena, skep_table_partition_columns(table)[i].type, texts[i]);
    return (SkepPartition){ .name = skep_partition_name(arena, table, texts),
                            .stored_name = skep_arena_strdup(arena, stored_name) };
}

static int compare_partitions(const void *a, const void *b)
{
    return strcmp(((const SkepPartition *) a)->name, ((const SkepPartition *) b)->name);
}

static void sort_partitions(SkepPartitionList *partitions)
{
    if (partitions->n > 1)
        qsort(partitions->items, partitions->n, sizeof(SkepPartition), compare_partitions);
}

static bool list_names(SkepMetastore *metastore, SkepArena *arena, const SkepTable *table,
                       SkepPartitionList *partitions, GError **error)
{
    g_autoptr(SkepArena) scratch = skep_arena_new(NULL);
    SkepName names;
    *partitions = (SkepPartitionList){ 0 };
    if (!skep_metastore_fetch_partition_names(metastore, scratch, table->origin->stored, &names,
                                              error))
        return false;
    for (size_t i = 0; i < names.n; i++)
        skep_partitions_add(arena, partitions, partition_named(arena, table, names.parts[i]));
    sort_partitions(partitions);
    return true;
}

/* Whole partitions. */

/* Spark reads all partitions of its own tables alike, whatever the metastore says of them. */
static const SkepTable *own_storage(SkepArena *arena, SkepArena *scratch, const SkepTable *table,
                                    SkepWireValue storage)
{
    SkepTable own = *table;
    if (!skep_table_is_hive(table))
        return NULL;
    skep_storage_from_metastore(scratch, storage, &own);
    const SkepFormat *format = skep_table_format(&own, NULL);
    if (format != NULL && format == skep_table_format(table, NULL) &&
        (format->columnar || skep_properties_equal(own.options, table->options)))
        return NULL;
    SkepOptions options = { 0 };
    for (size_t i = 0; i < own.options.n; i++)
        skep_parameters_add(arena, &options, skep_arena_strdup(arena, own.options.items[i].key),
                            skep_arena_strdup(arena, own.options.items[i].value));
    own.options = options;
    own.serde = skep_arena_strdup(arena, own.serde);
    own.input_format = skep_arena_strdup(arena, own.input_format);
    own.output_format = skep_arena_strdup(arena, own.output_format);
    return skep_arena_copy(arena, &own, sizeof own);
}

static void add_partitions(SkepArena *arena, SkepArena *scratch, const SkepTable *table,
                           SkepWireValue list, SkepPartitionList *partitions)
{
    for (size_t i = 0; i < list.n_items; i++) {
        SkepWireValue storage = skep_wire_field(list.items[i], PARTITION_STORAGE);
        const char *uri = skep_required_text(storage, STORAGE_LOCATION);
        SkepPartition partition = partition_named(
            arena, table,
            skep_stored_partition_name(scratch, table->origin->stored,
                                       skep_stored_partition_values(scratch, list.items[i])));
        if (*uri != '\0')
            partition.location =
                skep_arena_strdup(arena, skep_partition_location(scratch, table, partition.name,
                                                                 skep_location_read(scratch, uri)));
        partition.created =
            skep_wire_field(list.items[i], PARTITION_CREATED).number * G_USEC_PER_SEC;
        partition.storage = own_storage(arena, scratch, table, storage);
        skep_partitions_add(arena, partitions, partition);
    }
}

/* Those of `named` that still exist. `context` may be NULL. */
static bool complete(SkepMetastore *metastore, const SkepContext *context, SkepArena *arena,
                     const SkepTable *table, SkepPartitionList named, SkepPartitionList *partitions,
                     GError **error)
{
    g_autoptr(SkepArena) scratch = skep_arena_new(NULL);
    *partitions = (SkepPartitionList){ 0 };
    for (size_t first = 0; first < named.n; first += SKEP_METASTORE_PAGE) {
        SkepNameList names = { 0 };
        SkepWireValue list;
        for (size_t i = first; i < MIN(named.n, first + SKEP_METASTORE_PAGE); i++)
            skep_names_add(scratch, &names, named.items[i].stored_name);
        if ((context != NULL && !skep_context_check(context, error)) ||
            !skep_metastore_fetch_partitions(metastore, scratch, table->origin->stored,
                                             (SkepName){ names.items, names.n }, &list, error))
            return false;
        add_partitions(arena, scratch, table, list, partitions);
        skep_arena_reset(scratch);
    }
    sort_partitions(partitions);
    return true;
}

static bool is_stored(const SkepTable *table)
{
    return table->origin != NULL && table->origin->index != NULL;
}

bool skep_metastore_list_partition_names(SkepExternalCatalog *catalog, SkepArena *arena,
                                         const SkepTable *table, SkepPartitionList *partitions,
                                         GError **error)
{
    *partitions = (SkepPartitionList){ 0 };
    return !is_stored(table) ||
           list_names(skep_metastore_of(catalog), arena, table, partitions, error);
}

bool skep_metastore_list_partitions(SkepExternalCatalog *catalog, SkepArena *arena,
                                    const SkepTable *table, SkepPartitionList *partitions,
                                    GError **error)
{
    SkepPartitionList named;
    return skep_metastore_list_partition_names(catalog, arena, table, &named, error) &&
           complete(skep_metastore_of(catalog), NULL, arena, table, named, partitions, error);
}

/* The metastore cannot go on from where a page of a filter's result ends, and refuses filters that
 * its database cannot run. In both cases *answered stays false. */
static bool ask_with_filter(SkepMetastore *metastore, SkepArena *arena, const SkepTable *table,
                            const char *filter, SkepPartitionList *partitions, bool *answered,
                            GError **error)
{
    g_autoptr(SkepArena) scratch = skep_arena_new(NULL);
    g_autoptr(GError) failure = NULL;
    SkepWireValue arguments =
        table_arguments(scratch, table->origin->stored, skep_text_argument(filter),
                        skep_wire_number(0, T_I16, SKEP_METASTORE_PAGE));
    SkepWireValue list;
    if (!skep_metastore_call(metastore->client, scratch, GET_PARTITIONS_BY_FILTER, arguments, &list,
                             &failure)) {
        if (failure->code != SKEP_ERROR_METASTORE_UNAVAILABLE)
            return true;
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    *answered = list.n_items < SKEP_METASTORE_PAGE;
    *partitions = (SkepPartitionList){ 0 };
    if (*answered)
        add_partitions(arena, scratch, table, list, partitions);
    sort_partitions(partitions);
    return true;
}

bool skep_metastore_select_partitions(SkepExternalCatalog *catalog, SkepContext *context,
                                      const SkepTable *table, SkepScanUses uses,
                                      SkepPartitionList *partitions, GError **error)
{
    SkepMetastore *metastore = skep_metastore_of(catalog);
    SkepArena *arena = context->arena;
    const char *filter = skep_metastore_filter(context, uses);
    bool answered = false;
    if (filter != NULL &&
        !ask_with_filter(metastore, arena, table, filter, partitions, &answered, error))
        return false;
    SkepPartitionList named;
    return answered || (list_names(metastore, arena, table, &named, error) &&
                        skep_keep_needed_partitions(context, table, uses, &named, error) &&
                        complete(metastore, context, arena, table, named, partitions, error));
}

/* Lookups by name. */

static bool fetch_into_index(SkepMetastore *metastore, const SkepTable *table,
                             SkepPartitionList named, GError **error)
{
    SkepPartitionIndex *index = table->origin->index;
    SkepPartitionList found;
    if (!complete(metastore, NULL, index->arena, table, named, &found, error))
        return false;
    for (size_t i = 0; i < found.n; i++)
        g_hash_table_insert(index->fetched, (char *) found.items[i].name, &found.items[i]);
    return true;
}

static bool list_into_index(SkepMetastore *metastore, const SkepTable *table, GError **error)
{
    SkepPartitionIndex *index = table->origin->index;
    if (!list_names(metastore, index->arena, table, &index->all, error))
        return false;
    index->places = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < index->all.n; i++)
        g_hash_table_insert(index->places, (char *) index->all.items[i].name, &index->all.items[i]);
    return true;
}

static bool may_be_spelled_otherwise(const SkepTable *table)
{
    for (size_t i = 0; i < table->n_partition_columns; i++) {
        if (has_other_spellings(skep_table_partition_columns(table)[i].type))
            return true;
    }
    return false;
}

static bool look_up(SkepMetastore *metastore, const SkepTable *table, const char *name,
                    GError **error)
{
    SkepPartitionIndex *index = table->origin->index;
    if (index->places == NULL && index->n_lookups++ < FEW_LOOKUPS) {
        SkepName values = { skep_partition_texts(index->arena, table, name),
                            table->n_partition_columns };
        SkepPartition guess = { .stored_name = skep_stored_partition_name(
                                    index->arena, table->origin->stored, values) };
        if (!fetch_into_index(metastore, table, (SkepPartitionList){ &guess, 1 }, error))
            return false;
        if (g_hash_table_contains(index->fetched, name) || !may_be_spelled_otherwise(table))
            return true;
    }
    if (index->places == NULL && !list_into_index(metastore, table, error))
        return false;
    SkepPartition *place = g_hash_table_lookup(index->places, name);
    if (place == NULL)
        return true;
    size_t first = (size_t) (place - index->all.items) / SKEP_METASTORE_PAGE * SKEP_METASTORE_PAGE;
    SkepPartitionList page = { index->all.items + first,
                               MIN(index->all.n - first, SKEP_METASTORE_PAGE) };
    return fetch_into_index(metastore, table, page, error);
}

/* The result lasts as long as the table's definition does. */
bool skep_metastore_get_partition(SkepExternalCatalog *catalog, SkepArena *arena,
                                  const SkepTable *table, const char *name,
                                  SkepPartition *partition, GError **error)
{
    *partition = (SkepPartition){ 0 };
    if (!is_stored(table))
        return true;
    SkepPartitionIndex *index = table->origin->index;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&index->mutex);
    if (index->arena == NULL) {
        index->arena = skep_arena_new(NULL);
        index->fetched = g_hash_table_new(g_str_hash, g_str_equal);
    }
    if (!g_hash_table_contains(index->fetched, name) &&
        !look_up(skep_metastore_of(catalog), table, name, error))
        return false;
    const SkepPartition *found = g_hash_table_lookup(index->fetched, name);
    if (found != NULL)
        *partition = *found;
    return true;
}
