/* alter_table.c - renaming a table or a view, and changing all but its columns and partitions. */
#include "catalog/partitions.h"
#include "catalog/table_format.h"
#include "commands/clauses.h"
#include "commands/targets.h"
#include "commands/views.h"
#include "storage/fs/access.h"

static bool rename_temporary_view(SkepCommandCall *call, const SkepTable *view, SkepName name,
                                  GError **error)
{
    SkepArena *arena = call->context->arena;
    SkepTemporaryStore *store = skep_store_of_view(call->catalog, view);
    if (name.n > 1 &&
        (view->database == NULL || !skep_identifier_equal(name.parts[0], view->database)))
        return skep_fail(error, SKEP_ERROR_TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS,
                         "The temporary view %s cannot move into a database.",
                         skep_table_quote(arena, view));
    SkepTable renamed = *view;
    renamed.name = skep_identifier_lower(arena, name.parts[name.n - 1]);
    if (!skep_temporary_put_table(store, &renamed, false))
        return skep_fail_table_exists(error, arena, &renamed);
    skep_temporary_remove(store, view->name);
    return true;
}

static bool move_folder(SkepTransaction *transaction, const SkepTable *table, const char *target,
                        GError **error)
{
    SkepFileSystem *fs = transaction->warehouse->fs;
    SkepFileStatus source;
    SkepFileStatus taken;
    if (!skep_transaction_check_alone(transaction, table->location, true, table, error) ||
        !skep_fs_probe(fs, transaction->arena, table->location, &source, error) ||
        !skep_fs_probe(fs, transaction->arena, target, &taken, error))
        return false;
    if (taken.path != NULL)
        return skep_fail(error, SKEP_ERROR_LOCATION_ALREADY_EXISTS,
                         "Cannot rename %s, as its new location %s already exists.",
                         skep_table_quote(transaction->arena, table), target);
    if (source.path != NULL)
        skep_commit_rename(transaction->files, table->location, target);
    skep_cache_forget(transaction->warehouse->cache, table->location);
    return true;
}

static bool rename_permanent(SkepCommandCall *call, const SkepTable *found, SkepName new_name,
                             GError **error)
{
    SkepArena *arena = call->context->arena;
    SkepQualifiedName name;
    if (!skep_qualify_name(call->context, new_name, &name, error) ||
        !skep_check_new_table(name.name, error))
        return false;
    SkepTable renamed = { .database = new_name.n == 1 ? found->database : name.database,
                          .name = name.name,
                          .location = found->location };
    const SkepDatabase *database =
        skep_session_catalog_get_database(call->catalog, call->context, renamed.database, error);
    if (database == NULL)
        return false;
    if (found->kind == SKEP_TABLE_MANAGED)
        renamed.location = skep_arena_printf(arena, "%s/%s", database->location,
                                             skep_folder_name(arena, name.name));

    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, call->context);
    const SkepTable *existing = NULL;
    skep_transaction_touch(transaction, found);
    if (!skep_claim_name(call, transaction, &renamed, false, &existing, error))
        return false;
    if (existing != NULL)
        return skep_fail_table_exists(error, arena, existing);
    SkepTable *table = skep_reserve_table(transaction, found, error);
    if (table == NULL || !skep_transaction_lock(transaction, error) ||
        (table->kind == SKEP_TABLE_MANAGED &&
         !move_folder(transaction, table, renamed.location, error)))
        return false;
    table->database = renamed.database;
    table->name = renamed.name;
    table->location = renamed.location;
    return skep_commit_table(transaction, table, error);
}

bool skep_run_rename_table(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    unsigned accepted =
        command->view ? SKEP_ACCEPT_VIEW | SKEP_ACCEPT_TEMPORARY_VIEW : SKEP_ACCEPT_ANY;
    const SkepTable *table = skep_command_target(call, command, accepted, error);
    if (table == NULL)
        return false;
    return table->temporary ? rename_temporary_view(call, table, command->other_name, error)
                            : rename_permanent(call, table, command->other_name, error);
}

static void unset_properties(SkepArena *arena, SkepTable *table, SkepPropertyList keys)
{
    for (size_t i = 0; i < keys.n; i++) {
        table->properties = skep_properties_without(arena, table->properties, keys.items[i].key);
        if (strcmp(keys.items[i].key, "comment") == 0)
            table->comment = NULL;
    }
}

static bool set_serde(SkepArena *arena, SkepTable *table, const SkepTableClauses *clauses,
                      GError **error)
{
    if ((clauses->serde != NULL || clauses->stored_as != NULL) && !skep_table_is_hive(table))
        return skep_fail(error,
                         SKEP_ERROR_UNSUPPORTED_FEATURE__ALTER_TABLE_SERDE_FOR_DATASOURCE_TABLE,
                         "%s was created with USING, so it has no SerDe or file format to change.",
                         skep_table_quote(arena, table));
    if (clauses->stored_as != NULL && !skep_table_set_stored_as(table, clauses->stored_as, error))
        return false;
    if (clauses->serde != NULL)
        table->serde = clauses->serde;
    table->options = skep_properties_merge(arena, table->options, clauses->serde_properties);
    return true;
}

/* The files at the new place are not the table's own, so no DROP may delete them. */
static bool set_location(SkepTransaction *transaction, SkepTable *table, const char *path,
                         GError **error)
{
    SkepWarehouse *warehouse = transaction->warehouse;
    SkepArena *arena = transaction->arena;
    const SkepDatabase *database =
        skep_transaction_get_database(transaction, table->database, error);
    const char *location =
        database ? skep_warehouse_resolve_path(warehouse, arena, database->location, path, error)
                 : NULL;
    SkepFileStatus status;
    if (location == NULL || !skep_fs_probe(warehouse->fs, arena, location, &status, error))
        return false;
    if (strcmp(location, table->location) == 0)
        return true;
    /* As in Hive, partitions stay where they are. */
    SkepPartitionList partitions;
    if (!skep_transaction_lock(transaction, error) ||
        !transaction->external->list_partitions(transaction->external, arena, table, &partitions,
                                                error))
        return false;
    const SkepTable before = *table;
    table->location = location;
    table->kind = SKEP_TABLE_EXTERNAL;
    for (size_t i = 0; i < partitions.n; i++) {
        SkepPartition partition = partitions.items[i];
        partition.location = skep_partition_location(
            arena, table, partition.name, skep_partition_folder(arena, &before, &partition));
        skep_transaction_add(transaction,
                             (SkepChange){ SKEP_CHANGE_PUT_PARTITION, .table = table, partition });
    }
    return true;
}

static bool alter(SkepTransaction *transaction, SkepTable *table, const SkepCommand *command,
                  GError **error)
{
    SkepArena *arena = transaction->arena;
    switch (command->kind) {
    case SKEP_COMMAND_SET_PROPERTIES:
        return skep_table_set_properties(arena, table, command->table.properties, error);
    case SKEP_COMMAND_UNSET_PROPERTIES:
        unset_properties(arena, table, command->table.properties);
        return true;
    case SKEP_COMMAND_SET_SERDE:
    case SKEP_COMMAND_SET_FILE_FORMAT:
        return set_serde(arena, table, &command->table, error);
    case SKEP_COMMAND_SET_LOCATION:
        return set_location(transaction, table, command->table.location, error);
    case SKEP_COMMAND_ALTER_VIEW_SCHEMA:
        table->view_schema_mode = skep_view_schema_mode_find(command->schema_mode);
        return true;
    default:
        table->comment = command->table.comment;
        return true;
    }
}

bool skep_run_alter_table(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    if (command->partition.n > 0 && command->kind == SKEP_COMMAND_SET_LOCATION)
        return skep_run_relocate_partition(call, plan, error);
    if (command->partition.n > 0)
        return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                         "A SerDe or a file format for one partition is not supported: all of a "
                         "table's partitions are stored alike.");
    unsigned accepted = command->view || command->kind == SKEP_COMMAND_ALTER_VIEW_SCHEMA
                            ? SKEP_ACCEPT_VIEW
                            : SKEP_ACCEPT_TABLE;
    if (command->kind == SKEP_COMMAND_COMMENT_ON_TABLE)
        accepted |= SKEP_ACCEPT_VIEW;
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, call->context);
    SkepTable *table =
        skep_reserve_table(transaction, skep_command_target(call, command, accepted, error), error);
    return table != NULL && alter(transaction, table, command, error) &&
           (table->kind == SKEP_TABLE_VIEW || skep_table_check(call, table, error)) &&
           skep_commit_table(transaction, table, error);
}

/* REFRESH and UNCACHE. */
bool skep_run_refresh_table(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    const SkepTable *table = NULL;
    if (!skep_session_catalog_find_table(call->catalog, call->context, command->name, true, &table,
                                         error))
        return false;
    if (table != NULL && table->location != NULL && command->kind == SKEP_COMMAND_UNCACHE_TABLE)
        skep_cache_forget(call->catalog->warehouse->cache, table->location);
    return table != NULL || command->if_exists ||
           skep_fail_table_not_found(call->catalog, call->context, command->name,
                                     command->name_span, error);
}
