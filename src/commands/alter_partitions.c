/* alter_partitions.c - adding, dropping, renaming, relocating and recovering partitions. */
#include "catalog/partitions.h"
#include "commands/write.h"
#include "storage/fs/access.h"
#include "storage/fs/path.h"

/* Appends add partitions too, so these commands look at partitions only under the lock. */
static const SkepTable *lock_table(SkepCommandCall *call, SkepTransaction *transaction,
                                   const SkepCommand *command, GError **error)
{
    const SkepTable *table = skep_reserve_table(
        transaction, skep_command_target(call, command, SKEP_ACCEPT_TABLE, error), error);
    if (table != NULL && table->n_partition_columns == 0) {
        skep_error_set(error, SKEP_ERROR_NOT_A_PARTITIONED_TABLE, command->name_span,
                       "The table %s is not partitioned.",
                       skep_table_quote(transaction->arena, table));
        return NULL;
    }
    return table != NULL && skep_transaction_lock(transaction, error) ? table : NULL;
}

static void change_partition(SkepTransaction *transaction, SkepChangeKind kind,
                             const SkepTable *table, SkepPartition partition)
{
    skep_transaction_add(transaction, (SkepChange){ kind, .table = table, partition });
}

static bool is_own_folder(const SkepTable *table, const char *folder)
{
    return table->kind == SKEP_TABLE_MANAGED && skep_path_is_within(folder, table->location) &&
           strcmp(folder, table->location) != 0;
}

static bool fail_partition_exists(GError **error, SkepArena *arena, const SkepTable *table,
                                  const char *name)
{
    return skep_fail(error, SKEP_ERROR_PARTITIONS_ALREADY_EXIST,
                     "The table %s already has the partition %s.", skep_table_quote(arena, table),
                     name);
}

/* `path` is as the user wrote it, or NULL. */
static bool put_partition(SkepTransaction *transaction, const SkepTable *table,
                          SkepPartition partition, const char *path, GError **error)
{
    SkepWarehouse *warehouse = transaction->warehouse;
    SkepArena *arena = transaction->arena;
    const char *folder =
        path == NULL ? skep_partition_folder(arena, table, &partition)
                     : skep_warehouse_resolve_path(warehouse, arena, table->location, path, error);
    SkepFileStatus status;
    if (folder == NULL || !skep_fs_probe(warehouse->fs, arena, folder, &status, error))
        return false;
    if (!status.is_directory && (status.path != NULL || is_own_folder(table, folder)))
        skep_commit_make_folder(transaction->files, folder);
    partition.location = skep_partition_location(arena, table, partition.name, folder);
    change_partition(transaction, SKEP_CHANGE_PUT_PARTITION, table, partition);
    return true;
}

bool skep_run_add_partitions(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    SkepContext *context = call->context;
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, context);
    g_autoptr(GHashTable) added = g_hash_table_new(g_str_hash, g_str_equal);
    const SkepTable *table = lock_table(call, transaction, command, error);
    for (size_t i = 0; table != NULL && i < command->n_partitions; i++) {
        const SkepPartitionClause *clause = &command->partitions[i];
        const char *name = skep_partition_clause_name(context, table, clause, error);
        SkepPartition existing;
        if (name == NULL ||
            !transaction->external->get_partition(transaction->external, context->arena, table,
                                                  name, &existing, error))
            return false;
        bool is_new = existing.name == NULL && g_hash_table_add(added, (char *) name);
        if (!is_new && !command->if_not_exists)
            return fail_partition_exists(error, context->arena, table, name);
        SkepPartition partition = { .name = name, .created = context->now };
        if (is_new && !put_partition(transaction, table, partition, clause->location, error))
            return false;
    }
    return table != NULL && skep_transaction_commit(transaction, error);
}

/* A partition that was put somewhere else keeps its files. */
static bool drop_partition(SkepTransaction *transaction, const SkepTable *table,
                           SkepPartition partition, GHashTable *gone, GError **error)
{
    const char *folder = skep_partition_folder(transaction->arena, table, &partition);
    SkepFileStatus status;
    change_partition(transaction, SKEP_CHANGE_DROP_PARTITION, table, partition);
    if (!is_own_folder(table, folder) || !g_hash_table_add(gone, (char *) folder))
        return true;
    if (!skep_transaction_check_alone(transaction, folder, true, table, error) ||
        !skep_fs_probe(transaction->warehouse->fs, transaction->arena, folder, &status, error))
        return false;
    skep_table_prune_folders(transaction, table, folder);
    return status.path == NULL || skep_table_set_aside(transaction, table, folder, error);
}

bool skep_run_drop_partitions(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    SkepContext *context = call->context;
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, context);
    g_autoptr(GHashTable) gone = g_hash_table_new(g_str_hash, g_str_equal);
    const SkepTable *table = lock_table(call, transaction, command, error);
    for (size_t i = 0; table != NULL && i < command->n_partitions; i++) {
        const SkepPartitionClause *clause = &command->partitions[i];
        SkepPartitionSpec spec;
        SkepPartitionList matching;
        if (!skep_partition_spec_read(context, table, clause, &spec, error))
            return false;
        if (spec.n_given < MAX(clause->n, 1))
            return skep_fail(error, SKEP_ERROR_INVALID_SQL_SYNTAX__EMPTY_PARTITION_VALUE,
                             "DROP PARTITION needs a value for each column that it names.");
        if (!skep_list_matching_partitions(call->catalog, context, table, &spec, &matching, error))
            return false;
        if (matching.n == 0 && !command->if_exists)
            return skep_fail_partition_not_found(error, context->arena, table, clause);
        for (size_t j = 0; j < matching.n; j++) {
            if (!drop_partition(transaction, table, matching.items[j], gone, error))
                return false;
        }
    }
    return table != NULL && skep_transaction_commit(transaction, error);
}

static bool move_partition_folder(SkepTransaction *transaction, const SkepTable *table,
                                  const char *source, const char *target, GError **error)
{
    SkepFileSystem *fs = transaction->warehouse->fs;
    SkepFileStatus present;
    SkepFileStatus taken;
    if (!skep_transaction_check_alone(transaction, source, true, table, error) ||
        !skep_fs_probe(fs, transaction->arena, source, &present, error) ||
        !skep_fs_probe(fs, transaction->arena, target, &taken, error))
        return false;
    if (taken.path != NULL || skep_path_is_within(target, source))
        return skep_fail(error, SKEP_ERROR_LOCATION_ALREADY_EXISTS,
                         "The partition's new location %s is already in use.", target);
    if (present.path != NULL)
        skep_commit_rename(transaction->files, source, target);
    skep_table_prune_folders(transaction, table, source);
    return true;
}

bool skep_run_rename_partition(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    SkepArena *arena = call->context->arena;
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, call->context);
    const SkepTable *table = lock_table(call, transaction, command, error);
    SkepPartition old;
    SkepPartition existing;
    if (table == NULL || !skep_command_partition(call, table, &command->partitions[0], &old, error))
        return false;
    const char *name =
        skep_partition_clause_name(call->context, table, &command->partitions[1], error);
    if (name == NULL || !transaction->external->get_partition(transaction->external, arena, table,
                                                              name, &existing, error))
        return false;
    if (existing.name != NULL)
        return fail_partition_exists(error, arena, table, name);

    SkepPartition renamed = { .name = name, .created = old.created, .storage = old.storage };
    const char *folder = skep_partition_folder(arena, table, &old);
    if (!is_own_folder(table, folder))
        renamed.location = skep_partition_location(arena, table, name, folder);
    else if (!move_partition_folder(transaction, table, folder,
                                    skep_partition_folder(arena, table, &renamed), error))
        return false;
    change_partition(transaction, SKEP_CHANGE_DROP_PARTITION, table, old);
    change_partition(transaction, SKEP_CHANGE_PUT_PARTITION, table, renamed);
    return skep_transaction_commit(transaction, error);
}

bool skep_run_relocate_partition(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, call->context);
    const SkepTable *table = lock_table(call, transaction, command, error);
    SkepPartition partition;
    return table != NULL &&
           skep_command_partition(call, table, &command->partition, &partition, error) &&
           put_partition(transaction, table, partition, command->table.location, error) &&
           skep_transaction_commit(transaction, error);
}

/* Notes in `known` the names and the folders of the partitions that stay. */
static bool review_partitions(SkepTransaction *transaction, const SkepTable *table,
                              bool drop_missing, GHashTable *known, GError **error)
{
    SkepArena *arena = transaction->arena;
    SkepPartitionList partitions;
    if (!transaction->external->list_partitions(transaction->external, arena, table, &partitions,
                                                error))
        return false;
    for (size_t i = 0; i < partitions.n; i++) {
        const char *folder = skep_partition_folder(arena, table, &partitions.items[i]);
        SkepFileStatus status = { .path = folder };
        if (drop_missing &&
            !skep_fs_probe(transaction->warehouse->fs, arena, folder, &status, error))
            return false;
        if (status.path == NULL) {
            change_partition(transaction, SKEP_CHANGE_DROP_PARTITION, table, partitions.items[i]);
            continue;
        }
        g_hash_table_add(known, (char *) partitions.items[i].name);
        g_hash_table_add(known, (char *) folder);
    }
    return true;
}

bool skep_run_repair_table(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    SkepContext *context = call->context;
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, context);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    const SkepTable *table = lock_table(call, transaction, command, error);
    SkepPartitionList found = { 0 };
    if (table == NULL ||
        !review_partitions(transaction, table, command->drop_partitions, known, error))
        return false;
    if (command->add_partitions &&
        !skep_partitions_recover(context, transaction->warehouse->fs, table, &found, error))
        return false;
    for (size_t i = 0; i < found.n; i++) {
        const char *folder = skep_partition_folder(context->arena, table, &found.items[i]);
        if (!g_hash_table_contains(known, found.items[i].name) &&
            !g_hash_table_contains(known, folder))
            change_partition(transaction, SKEP_CHANGE_PUT_PARTITION, table, found.items[i]);
    }
    return skep_transaction_commit(transaction, error);
}
