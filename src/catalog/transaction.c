/* transaction.c - one statement's changes to the catalog and to files. */
#include "catalog/transaction.h"

#include "catalog/authority.h"
#include "catalog/partitions.h"
#include "catalog/policy.h"
#include "storage/fs/path.h"

SkepTransaction *skep_transaction_new(SkepSessionCatalog *catalog, SkepContext *context)
{
    SkepTransaction *transaction = skep_new(context->arena, SkepTransaction);
    transaction->context = context;
    transaction->arena = context->arena;
    transaction->catalog = catalog;
    transaction->warehouse = catalog->warehouse;
    transaction->external = catalog->warehouse->external;
    transaction->files = skep_commit_new(catalog->warehouse->committer);
    return transaction;
}

void skep_transaction_free(SkepTransaction *transaction)
{
    g_clear_pointer(&transaction->lock, skep_lock_release);
    g_clear_pointer(&transaction->reservation, skep_lock_release);
    skep_commit_free(transaction->files);
}

void skep_transaction_touch(SkepTransaction *transaction, const SkepTable *table)
{
    skep_lock_keys_add_table(transaction->arena, &transaction->keys, table);
}

static bool take(SkepTransaction *transaction, SkepLockMode mode, SkepLock **lock, GError **error)
{
    if (*lock == NULL)
        *lock = skep_committer_lock(transaction->warehouse->committer, transaction->context, mode,
                                    transaction->keys, error);
    return *lock != NULL;
}

bool skep_transaction_reserve(SkepTransaction *transaction, GError **error)
{
    return take(transaction, SKEP_LOCK_REWRITE, &transaction->reservation, error);
}

bool skep_transaction_lock(SkepTransaction *transaction, GError **error)
{
    return take(transaction, SKEP_LOCK_COMMIT, &transaction->lock, error);
}

const SkepTable *skep_transaction_refresh(SkepTransaction *transaction, const SkepTable *table,
                                          GError **error)
{
    if (table->temporary)
        return table;
    const SkepTable *current = NULL;
    if (!transaction->external->get_table(transaction->external, transaction->arena,
                                          table->database, table->name, &current, error))
        return NULL;
    if (current != NULL && skep_table_same_storage(table, current))
        return current;
    skep_fail_table_changed(error, transaction->arena, table);
    return NULL;
}

const SkepDatabase *skep_transaction_get_database(SkepTransaction *transaction, const char *name,
                                                  GError **error)
{
    return skep_session_catalog_get_database(transaction->catalog, transaction->context, name,
                                             error);
}

void skep_transaction_add(SkepTransaction *transaction, SkepChange change)
{
    SkepCatalogChanges *changes = &transaction->changes;
    changes->items =
        skep_arena_grow_array(transaction->arena, changes->items, changes->n, sizeof(SkepChange));
    changes->items[changes->n++] = change;
    if (change.kind == SKEP_CHANGE_DROP_PARTITION)
        skep_cache_forget(
            transaction->warehouse->cache,
            skep_partition_folder(transaction->arena, change.table, &change.partition));
}

const char *skep_table_staging_place(SkepArena *arena, const SkepTable *table, const char *folder)
{
    if (!skep_path_is_within(folder, table->location))
        return skep_arena_strdup(arena, folder);
    if (table->kind != SKEP_TABLE_MANAGED)
        return table->location;
    g_autofree char *parent = g_path_get_dirname(table->location);
    return skep_arena_strdup(arena, parent);
}

static const char *mention_table(SkepTransaction *transaction, const SkepTable *table)
{
    if (!skep_authorize_seeing(transaction->catalog, transaction->context, skep_table_object(table),
                               NULL))
        return "another table";
    return skep_arena_printf(transaction->arena, "the table %s",
                             skep_table_quote(transaction->arena, table));
}

bool skep_transaction_check_alone(SkepTransaction *transaction, const char *folder, bool going_away,
                                  const SkepTable *spared, GError **error)
{
    SkepTableList tables;
    if (!transaction->external->list_tables_within(transaction->external, transaction->arena,
                                                   folder, &tables, error))
        return false;
    for (size_t i = 0; i < tables.n; i++) {
        const SkepTable *other = tables.items[i];
        bool is_spared = g_strcmp0(other->database, spared->database) == 0 &&
                         (spared->name == NULL || strcmp(other->name, spared->name) == 0);
        if (!is_spared && (going_away || strcmp(other->location, folder) != 0))
            return skep_fail(error, SKEP_ERROR_PATH_NOT_ALLOWED,
                             "%s holds the files of %s, so it cannot be taken over, "
                             "removed, moved or overwritten. Drop or relocate that table first.",
                             folder, mention_table(transaction, other));
    }
    return true;
}

bool skep_transaction_commit(SkepTransaction *transaction, GError **error)
{
    bool committed =
        skep_transaction_lock(transaction, error) &&
        skep_context_check(transaction->context, error) &&
        skep_transaction_follow_grants(transaction, error) &&
        skep_commit_finish(transaction->files, transaction->keys,
                           (SkepLock *[]){ transaction->lock, transaction->reservation, NULL },
                           &transaction->changes, error);
    g_clear_pointer(&transaction->lock, skep_lock_release);
    return committed;
}
