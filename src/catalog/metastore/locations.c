/* locations.c - which tables lie where. The metastore cannot be asked that, so this keeps an index.
 *
 * Tables that come and go are noticed by a listing of all names. A location that another program
 * changes is noticed when its entry has grown old. */
#include "catalog/metastore/metastore.h"
#include "storage/fs/path.h"

#define ENTRY_LIFE (5 * G_TIME_SPAN_MINUTE)
/* Upkeep for writes takes at most about a tenth of the time. */
#define REST_PER_WORK 10

typedef struct {
    char *database, *name;
    char *location;    /* NULL until it is fetched, and for a view */
    int64_t fetched;   /* 0 for never */
    GPtrArray *strays; /* folders of partitions outside the location; NULL until they are needed */
    bool is_listed;
} Entry;

struct SkepLocationIndex {
    GMutex mutex;
    GHashTable *entries; /* by database.name */
    int64_t next_upkeep;
};

static void entry_free(void *data)
{
    Entry *entry = data;
    g_free(entry->database);
    g_free(entry->name);
    g_free(entry->location);
    g_clear_pointer(&entry->strays, g_ptr_array_unref);
    g_free(entry);
}

SkepLocationIndex *skep_location_index_new(void)
{
    SkepLocationIndex *index = g_new0(SkepLocationIndex, 1);
    g_mutex_init(&index->mutex);
    index->entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_free);
    return index;
}

void skep_location_index_free(SkepLocationIndex *index)
{
    g_hash_table_unref(index->entries);
    g_mutex_clear(&index->mutex);
    g_free(index);
}

static Entry *entry_of(SkepLocationIndex *index, const char *database, const char *name)
{
    g_autofree char *key = g_strconcat(database, ".", name, NULL);
    Entry *entry = g_hash_table_lookup(index->entries, key);
    if (entry == NULL) {
        entry = g_new(Entry, 1);
        *entry = (Entry){ g_strdup(database), g_strdup(name) };
        g_hash_table_insert(index->entries, g_steal_pointer(&key), entry);
    }
    return entry;
}

static void update_entry(SkepLocationIndex *index, const SkepTable *table)
{
    Entry *entry = entry_of(index, table->database, table->name);
    g_free(entry->location);
    entry->location = g_strdup(table->location);
    entry->fetched = g_get_monotonic_time();
    g_clear_pointer(&entry->strays, g_ptr_array_unref);
    if (table->n_partition_columns == 0)
        entry->strays = g_ptr_array_new();
}

void skep_location_index_note(SkepLocationIndex *index, const SkepTable *table)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&index->mutex);
    update_entry(index, table);
}

static gboolean is_gone(gpointer key, gpointer value, gpointer unused)
{
    Entry *entry = value;
    bool was_listed = entry->is_listed;
    entry->is_listed = false;
    return !was_listed;
}

/* A call for each database costs the metastore far less than one for all tables, which loads them.
 */
static bool list_all_names(SkepMetastore *metastore, GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    SkepExternalCatalog *catalog = &metastore->base;
    SkepNameList databases;
    if (!catalog->list_databases(catalog, arena, &databases, error))
        return false;
    for (size_t i = 0; i < databases.n; i++) {
        SkepNameList tables;
        if (!catalog->list_table_names(catalog, arena, databases.items[i], false, &tables, error))
            return false;
        for (size_t table = 0; table < tables.n; table++)
            entry_of(metastore->locations, databases.items[i], tables.items[table])->is_listed =
                true;
    }
    g_hash_table_foreach_remove(metastore->locations->entries, is_gone, NULL);
    return true;
}

static gint compare_urgency(gconstpointer a, gconstpointer b)
{
    const Entry *first = a;
    const Entry *second = b;
    if ((first->fetched == 0) != (second->fetched == 0))
        return first->fetched == 0 ? -1 : 1;
    return strcmp(first->database, second->database);
}

static bool fetch_entries(SkepMetastore *metastore, const char *database, const GPtrArray *names,
                          GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    SkepTableList tables = { 0 };
    if (!skep_metastore_fetch_tables(metastore, arena, database,
                                     (SkepName){ (const char *const *) names->pdata, names->len },
                                     &tables, error))
        return false;
    for (size_t i = 0; i < tables.n; i++)
        update_entry(metastore->locations, tables.items[i]);
    return true;
}

/* Fetches up to `most` entries that are new or old, the new ones first. */
static bool refresh(SkepMetastore *metastore, size_t most, GError **error)
{
    if (!list_all_names(metastore, error))
        return false;
    int64_t now = g_get_monotonic_time();
    g_autoptr(GList) entries =
        g_list_sort(g_hash_table_get_values(metastore->locations->entries), compare_urgency);
    for (GList *link = entries; link != NULL && most > 0;) {
        const char *database = ((Entry *) link->data)->database;
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (; link != NULL && names->len < MIN(most, SKEP_METASTORE_PAGE); link = link->next) {
            Entry *entry = link->data;
            if (strcmp(entry->database, database) != 0)
                break;
            if (entry->fetched == 0 || now - entry->fetched > ENTRY_LIFE)
                g_ptr_array_add(names, entry->name);
        }
        most -= names->len;
        if (!fetch_entries(metastore, database, names, error))
            return false;
    }
    return true;
}

static bool find_candidates(SkepMetastore *metastore, SkepArena *arena, const char *folder,
                            SkepOptions *names, GError **error)
{
    SkepLocationIndex *index = metastore->locations;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&index->mutex);
    int64_t start = g_get_monotonic_time();
    if (start >= index->next_upkeep) {
        if (!refresh(metastore, SKEP_METASTORE_PAGE, error))
            return false;
        index->next_upkeep = start + REST_PER_WORK * (g_get_monotonic_time() - start);
    }
    g_autoptr(GList) entries = g_hash_table_get_values(index->entries);
    for (GList *link = entries; link != NULL; link = link->next) {
        const Entry *entry = link->data;
        if (entry->location != NULL && skep_path_is_within(entry->location, folder))
            skep_parameters_add(arena, names, skep_arena_strdup(arena, entry->database),
                                skep_arena_strdup(arena, entry->name));
    }
    return true;
}

bool skep_metastore_list_tables_within(SkepExternalCatalog *catalog, SkepArena *arena,
                                       const char *folder, SkepTableList *tables, GError **error)
{
    SkepOptions names = { 0 };
    *tables = (SkepTableList){ 0 };
    if (!find_candidates(skep_metastore_of(catalog), arena, folder, &names, error))
        return false;
    for (size_t i = 0; i < names.n; i++) {
        const SkepTable *table = NULL;
        if (!catalog->get_table(catalog, arena, names.items[i].key, names.items[i].value, &table,
                                error))
            return false;
        if (table != NULL && table->location != NULL &&
            skep_path_is_within(table->location, folder))
            skep_tables_add(arena, tables, table);
    }
    return true;
}

/* All locations. */

static bool fetch_strays(SkepExternalCatalog *catalog, Entry *entry, GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    const SkepTable *table = NULL;
    SkepPartitionList partitions = { 0 };
    if (!catalog->get_table(catalog, arena, entry->database, entry->name, &table, error) ||
        (table != NULL && !catalog->list_partitions(catalog, arena, table, &partitions, error)))
        return false;
    entry->strays = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < partitions.n; i++) {
        const char *location = partitions.items[i].location;
        if (location != NULL && location[0] != '.')
            g_ptr_array_add(entry->strays, g_strdup(location));
    }
    return true;
}

static void add_location(SkepArena *arena, SkepLocationList *list, const char *path,
                         const char *database, const char *table)
{
    if (path == NULL || (path[0] != '/' && !skep_path_is_object(path)))
        return;
    list->items = skep_arena_grow_array(arena, list->items, list->n, sizeof(SkepLocation));
    list->items[list->n++] =
        (SkepLocation){ skep_arena_strdup(arena, path), skep_arena_strdup(arena, database),
                        skep_arena_strdup(arena, table) };
}

static bool add_databases(SkepExternalCatalog *catalog, SkepArena *arena,
                          SkepLocationList *locations, GError **error)
{
    SkepNameList names;
    if (!catalog->list_databases(catalog, arena, &names, error))
        return false;
    for (size_t i = 0; i < names.n; i++) {
        const SkepDatabase *database = NULL;
        if (!catalog->get_database(catalog, arena, names.items[i], &database, error))
            return false;
        if (database != NULL)
            add_location(arena, locations, database->location, database->name, NULL);
    }
    return true;
}

bool skep_metastore_list_locations(SkepExternalCatalog *catalog, SkepArena *arena,
                                   const char *warehouse, SkepLocationList *locations,
                                   GError **error)
{
    SkepMetastore *metastore = skep_metastore_of(catalog);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&metastore->locations->mutex);
    *locations = (SkepLocationList){ 0 };
    if (!add_databases(catalog, arena, locations, error) || !refresh(metastore, SIZE_MAX, error))
        return false;
    g_autoptr(GList) entries = g_hash_table_get_values(metastore->locations->entries);
    for (GList *link = entries; link != NULL; link = link->next) {
        Entry *entry = link->data;
        if (entry->strays == NULL && !fetch_strays(catalog, entry, error))
            return false;
        add_location(arena, locations, entry->location, entry->database, entry->name);
        for (guint i = 0; i < entry->strays->len; i++)
            add_location(arena, locations, entry->strays->pdata[i], entry->database, entry->name);
    }
    return true;
}
