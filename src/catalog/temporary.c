/* temporary.c - definitions that live in memory. They are kept as the documents that a catalog
 * would store, which makes copying them the same as reading them. */
#include "catalog/temporary.h"

#include "catalog/documents.h"
#include "vector/builder.h"

typedef struct {
    char *text; /* a document, or a variable's default */
    char *path;
    bool global;
    SkepArena *arena; /* holds `value` */
    const SkepExpr *value;
} Entry;

static void entry_free(void *data)
{
    Entry *entry = data;
    skep_arena_free(entry->arena);
    g_free(entry->path);
    g_free(entry->text);
    g_free(entry);
}

void skep_temporary_clear(SkepTemporaryStore *store)
{
    g_clear_pointer(&store->entries, g_hash_table_unref);
    g_mutex_clear(&store->mutex);
}

static const Entry *find(const SkepTemporaryStore *store, const char *name)
{
    return store->entries == NULL ? NULL : g_hash_table_lookup(store->entries, name);
}

static bool put(SkepTemporaryStore *store, const char *name, Entry draft, bool replace)
{
    Entry *entry = g_memdup2(&draft, sizeof draft);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->mutex);
    if (!replace && find(store, name) != NULL) {
        entry_free(entry);
        return false;
    }
    if (store->entries == NULL)
        store->entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_free);
    g_hash_table_insert(store->entries, g_strdup(name), entry);
    return true;
}

SkepNameList skep_temporary_names(SkepTemporaryStore *store, SkepArena *arena)
{
    SkepNameList names = { 0 };
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->mutex);
    g_autoptr(GList) keys = store->entries == NULL ? NULL : g_hash_table_get_keys(store->entries);
    for (const GList *key = keys; key != NULL; key = key->next)
        skep_names_add(arena, &names, skep_arena_strdup(arena, key->data));
    skep_names_sort(&names);
    return names;
}

bool skep_temporary_remove(SkepTemporaryStore *store, const char *name)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->mutex);
    return store->entries != NULL && g_hash_table_remove(store->entries, name);
}

bool skep_temporary_put_table(SkepTemporaryStore *store, const SkepTable *table, bool replace)
{
    Entry entry = {
        .text = skep_table_to_document(table),
        .path = g_strdup(table->location),
        .global = table->database != NULL,
    };
    return put(store, table->name, entry, replace);
}

bool skep_temporary_get_table(SkepTemporaryStore *store, SkepArena *arena, const char *name,
                              const SkepTable **table, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->mutex);
    const Entry *entry = find(store, name);
    SkepTable *copy = entry == NULL ? NULL : skep_table_from_document(arena, entry->text, error);
    *table = copy;
    if (copy == NULL)
        return entry == NULL;
    copy->database = entry->global ? SKEP_GLOBAL_TEMPORARY_DATABASE : NULL;
    copy->name = skep_arena_strdup(arena, name);
    copy->kind = entry->path == NULL ? SKEP_TABLE_VIEW : SKEP_TABLE_EXTERNAL;
    copy->temporary = true;
    copy->location = skep_arena_strdup(arena, entry->path);
    return true;
}

bool skep_temporary_put_function(SkepTemporaryStore *store, const SkepSqlFunction *function,
                                 bool replace)
{
    Entry entry = { .text = skep_function_to_document(function) };
    return put(store, function->name, entry, replace);
}

bool skep_temporary_get_function(SkepTemporaryStore *store, SkepArena *arena, const char *name,
                                 const SkepSqlFunction **function, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->mutex);
    const Entry *entry = find(store, name);
    SkepSqlFunction *copy =
        entry == NULL ? NULL : skep_function_from_document(arena, entry->text, error);
    *function = copy;
    if (copy == NULL)
        return entry == NULL;
    copy->name = skep_arena_strdup(arena, name);
    return true;
}

/* A variable outlives the statement, and with it the strings that a copy would leave in place. */
static SkepVector without_lasting_strings(SkepArena *arena, SkepVector vector)
{
    size_t n_children = vector.physical == SKEP_PHYSICAL_LIST ? 1 : vector.type->n_fields;
    SkepVector *children = skep_new_unset(arena, SkepVector, n_children);
    for (size_t i = 0; i < n_children; i++)
        children[i] = without_lasting_strings(arena, vector.children[i]);
    vector.children = children;
    vector.lasting = false;
    return vector;
}

static const SkepExpr *copy_literal(SkepArena *arena, const SkepExpr *literal)
{
    SkepBuilder *builder = skep_builder_new(arena, skep_type_copy(arena, literal->type));
    SkepVector value = without_lasting_strings(arena, *literal->value);
    skep_builder_append_row(builder, &value, 0);
    return skep_literal_new(arena, builder->vector, 0);
}

bool skep_temporary_put_variable(SkepTemporaryStore *store, const SkepVariable *variable,
                                 bool replace)
{
    Entry entry = { .text = g_strdup(variable->default_text), .arena = skep_arena_new(NULL) };
    entry.value = copy_literal(entry.arena, variable->value);
    return put(store, variable->name, entry, replace);
}

SkepVariable *skep_temporary_get_variable(SkepTemporaryStore *store, SkepArena *arena,
                                          const char *name)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->mutex);
    const Entry *entry = find(store, name);
    if (entry == NULL)
        return NULL;
    SkepVariable variable = {
        .name = skep_arena_strdup(arena, name),
        .value = copy_literal(arena, entry->value),
        .default_text = skep_arena_strdup(arena, entry->text),
    };
    return skep_arena_copy(arena, &variable, sizeof variable);
}

void skep_temporary_put_path(SkepTemporaryStore *store, const char *name, const char *path)
{
    put(store, name, (Entry){ .path = g_strdup(path) }, true);
}

const char *skep_temporary_get_path(SkepTemporaryStore *store, SkepArena *arena, const char *name)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->mutex);
    const Entry *entry = find(store, name);
    return entry == NULL ? NULL : skep_arena_strdup(arena, entry->path);
}
