/* drop.c - DROP TABLE and DROP VIEW. */
#include "commands/drop.h"

#include "commands/write.h"
#include "storage/fs/access.h"

bool skep_drop_files(SkepTransaction *transaction, const SkepTable *table, const SkepTable *spared,
                     GError **error)
{
    SkepFileStatus folder;
    if (table->location != NULL)
        skep_cache_forget(transaction->warehouse->cache, table->location);
    if (table->kind != SKEP_TABLE_MANAGED)
        return true;
    if (!skep_transaction_check_alone(transaction, table->location, true, spared, error) ||
        !skep_fs_probe(transaction->warehouse->fs, transaction->arena, table->location, &folder,
                       error))
        return false;
    return folder.path == NULL || skep_table_set_aside(transaction, table, table->location, error);
}

bool skep_run_drop_table(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    SkepContext *context = call->context;
    const SkepTable *table = NULL;
    if (!skep_session_catalog_find_table(call->catalog, context, command->name, true, &table,
                                         error))
        return false;
    if (table == NULL)
        return command->if_exists ||
               skep_fail_table_not_found(call->catalog, context, command->name, command->name_span,
                                         error);
    if (table->temporary) {
        skep_temporary_remove(skep_store_of_view(call->catalog, table), table->name);
        return true;
    }
    if (command->view != (table->kind == SKEP_TABLE_VIEW))
        return skep_fail_at(error, SKEP_ERROR_WRONG_COMMAND_FOR_OBJECT_TYPE, command->name_span,
                            "%s is a %s. Use DROP %s.", skep_table_quote(context->arena, table),
                            command->view ? "table" : "view", command->view ? "TABLE" : "VIEW");

    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, context);
    table = skep_reserve_table(transaction, table, error);
    if (table == NULL || !skep_transaction_lock(transaction, error) ||
        !skep_drop_files(transaction, table, table, error))
        return false;
    skep_transaction_add(transaction, (SkepChange){ SKEP_CHANGE_DROP_TABLE, .table = table });
    return skep_transaction_commit(transaction, error);
}
