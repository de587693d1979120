/* grants.c - grants and roles, as the parameters of one hidden view, which one call reads. */
#include "catalog/metastore/actions.h"

#define GRANT_PREFIX SKEP_OWN_PREFIX "grant."
#define VERSION_KEY SKEP_OWN_PREFIX "grants"
#define FIRST_VERSION 1

static bool fetch_view(SkepMetastore *metastore, SkepArena *arena, SkepWireValue *view,
                       SkepOptions *parameters, GError **error)
{
    if (!skep_metastore_fetch_table(metastore, arena, SKEP_DEFAULT_DATABASE, SKEP_GRANTS_VIEW, view,
                                    error))
        return false;
    *parameters = skep_parameters_read(arena, skep_wire_field(*view, TABLE_PARAMETERS));
    return true;
}

bool skep_metastore_read_grants(SkepExternalCatalog *catalog, SkepArena *arena, int64_t *version,
                                SkepOptions *grants, GError **error)
{
    SkepWireValue view;
    SkepOptions parameters;
    if (!fetch_view(skep_metastore_of(catalog), arena, &view, &parameters, error))
        return false;
    const char *text = skep_properties_get(parameters, VERSION_KEY);
    int64_t current = text == NULL ? FIRST_VERSION : g_ascii_strtoll(text, NULL, 10);
    if (current != *version)
        *grants = skep_parameters_under(arena, parameters, GRANT_PREFIX);
    *version = current;
    return true;
}

static SkepWireValue new_view(SkepArena *arena)
{
    const SkepField column = { "unused", skep_type(SKEP_TYPE_INT), true };
    const SkepTable view = {
        .id = skep_table_new_id(),
        .database = SKEP_DEFAULT_DATABASE,
        .name = SKEP_GRANTS_VIEW,
        .kind = SKEP_TABLE_VIEW,
        .schema = skep_type_struct(arena, &column, 1),
        .comment = "Skep keeps its grants and roles in this view's parameters. Do not drop it.",
        .owner = g_get_user_name(),
        .view_text = "SELECT 0 AS unused",
        .view_database = SKEP_DEFAULT_DATABASE,
        .view_columns = &column.name,
    };
    SkepWireValue stored = { 0 };
    skep_table_to_metastore(arena, &view, (SkepWireValue){ 0 }, &stored, NULL);
    return stored;
}

static SkepWireValue with_changes(SkepArena *arena, SkepWireValue view, SkepOptions changes)
{
    SkepOptions parameters = skep_parameters_read(arena, skep_wire_field(view, TABLE_PARAMETERS));
    g_autoptr(GHashTable) values = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < parameters.n; i++)
        g_hash_table_insert(values, (char *) parameters.items[i].key,
                            (char *) parameters.items[i].value);
    for (size_t i = 0; i < changes.n; i++) {
        char *key = skep_arena_printf(arena, GRANT_PREFIX "%s", changes.items[i].key);
        if (*changes.items[i].value == '\0')
            g_hash_table_remove(values, key);
        else
            g_hash_table_insert(values, key, (char *) changes.items[i].value);
    }
    g_hash_table_insert(values, VERSION_KEY,
                        skep_arena_printf(arena, "%" G_GINT64_FORMAT, skep_table_new_id()));
    SkepOptions changed = { 0 };
    GHashTableIter iterator;
    gpointer key = NULL;
    gpointer value = NULL;
    g_hash_table_iter_init(&iterator, values);
    while (g_hash_table_iter_next(&iterator, &key, &value))
        skep_parameters_add(arena, &changed, key, value);
    return skep_stored_with(arena, view, skep_parameters_write(arena, TABLE_PARAMETERS, changed));
}

static bool store_changes(SkepMetastore *metastore, SkepArena *arena, SkepOptions changes,
                          SkepLease *lease, GError **error)
{
    SkepWireValue view;
    SkepOptions parameters;
    if (!fetch_view(metastore, arena, &view, &parameters, error) ||
        (lease != NULL && !lease->confirm(lease, error)))
        return false;
    SkepMetastoreCall call =
        skep_wire_is_present(view)
            ? skep_alter_table_call(arena, view, with_changes(arena, view, changes), false)
            : skep_create_table_call(arena, with_changes(arena, new_view(arena), changes));
    return skep_metastore_call(metastore->client, arena, call.method, call.arguments, NULL, error);
}

/* Statements on different tables change grants too, so the view has a lock of its own. Nothing else
 * is waited for while it is held. */
bool skep_metastore_change_grants(SkepMetastore *metastore, SkepArena *arena, SkepOptions changes,
                                  GError **error)
{
    const char *key = "." SKEP_GRANTS_VIEW;
    SkepLease *lease = NULL;
    if (!skep_leases_take(metastore->leases, metastore->context, SKEP_LOCK_COMMIT,
                          (SkepLockKeys){ &key, 1 }, &lease, error))
        return false;
    bool stored = store_changes(metastore, arena, changes, lease, error);
    if (lease != NULL)
        lease->release(lease);
    return stored;
}
