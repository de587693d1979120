/* insert.c - INSERT into tables and directories, and TRUNCATE, which overwrites with nothing. */
#include "catalog/statement.h"
#include "catalog/table_format.h"
#include "commands/clauses.h"
#include "commands/write.h"

typedef enum {
    OVERWRITE_STATIC,
    OVERWRITE_DYNAMIC,
} OverwriteMode;

static const char *const overwrite_modes[] = { "STATIC", "DYNAMIC", NULL };

const SkepSetting skep_setting_partition_overwrite_mode = {
    .name = "spark.sql.sources.partitionOverwriteMode",
    .type = SKEP_SETTING_CHOICE,
    .default_value = "STATIC",
    .choices = overwrite_modes,
    .doc = "Whether INSERT OVERWRITE replaces all the partitions that its PARTITION clause matches "
           "(STATIC), or only those that get rows (DYNAMIC). Hive tables always do the latter.",
};

static SkepWriteMode overwrite_mode(const SkepContext *context, const SkepTable *table)
{
    const char *option = skep_options_get(table->options, "partitionOverwriteMode");
    bool dynamic =
        option != NULL
            ? g_ascii_strcasecmp(option, overwrite_modes[OVERWRITE_DYNAMIC]) == 0
            : skep_settings_number(context->settings, &skep_setting_partition_overwrite_mode) ==
                  OVERWRITE_DYNAMIC;
    return dynamic || skep_table_is_hive(table) ? SKEP_WRITE_OVERWRITE_WRITTEN
                                                : SKEP_WRITE_OVERWRITE;
}

/* A directory is written as a table without a name. */
static bool plan_directory_write(SkepTableWrite *write, const SkepInsert *insert,
                                 const SkepPlan *query, GError **error)
{
    SkepContext *context = write->call->context;
    SkepArena *arena = context->arena;
    SkepTable *table = skep_new(arena, SkepTable);
    *table = (SkepTable){
        .kind = SKEP_TABLE_EXTERNAL,
        .temporary = true,
        .schema = skep_type_all_nullable(arena, skep_plan_schema(arena, query)),
    };
    const char *path = skep_clauses_location(&insert->format);
    if (!skep_table_set_storage(context, table, &insert->format, true, error))
        return false;
    table->location = skep_warehouse_resolve_path(write->transaction->warehouse, arena, NULL,
                                                  path == NULL ? "" : path, error);
    const SkepFormat *format = table->location == NULL ? NULL : skep_table_format(table, error);
    if (format == NULL)
        return false;
    write->table = table;
    write->mode = SKEP_WRITE_OVERWRITE;
    write->always_file = true;
    /* Hive's text files have no names for their columns. */
    return (skep_table_is_hive(table) && !format->columnar) ||
           skep_check_unique_names(arena, table->schema, error);
}

static bool plan_table_write(SkepTableWrite *write, const SkepInsert *insert, GError **error)
{
    SkepCommandCall *call = write->call;
    const SkepTable *table = skep_find_target(call->catalog, call->context, insert->table,
                                              insert->span, SKEP_ACCEPT_WRITABLE, error);
    write->table = table;
    if (table == NULL ||
        !skep_partition_spec_read(call->context, table, &insert->partition, &write->scope, error))
        return false;
    if (insert->if_not_exists && write->scope.n_given < MAX(table->n_partition_columns, 1))
        return skep_fail(error, SKEP_ERROR_UNSUPPORTED_FEATURE__INSERT_PARTITION_SPEC_IF_NOT_EXISTS,
                         "IF NOT EXISTS needs a value for each partition column.");
    if (!insert->overwrite)
        return true;
    write->mode = overwrite_mode(call->context, table);
    SkepStatement *statement = skep_statement_get(call->catalog, call->context);
    if (!skep_statement_reads(statement, table))
        return true;
    write->seen = skep_statement_open_whole(statement, table, error);
    return write->seen != NULL;
}

static bool is_skipped(const SkepTableWrite *write, const SkepInsert *insert, bool *skipped,
                       GError **error)
{
    SkepPartitionList existing = { 0 };
    if (insert->if_not_exists &&
        !skep_list_matching_partitions(write->call->catalog, write->call->context, write->table,
                                       &write->scope, &existing, error))
        return false;
    *skipped = existing.n > 0;
    return true;
}

static bool run_writes(SkepCommandCall *call, const SkepPlan *plan, SkepTableWrite **writes,
                       size_t *n_writes, GError **error)
{
    call->n_modified_rows = 0;
    for (size_t i = 0; i < plan->command->n_inserts; i++) {
        bool skipped = false;
        if (!is_skipped(writes[i], &plan->command->inserts[i], &skipped, error))
            return false;
        if (skipped)
            continue;
        if (!skep_table_write_run(writes[i], skep_plan_child(plan, i), error) ||
            !skep_table_write_finish(writes[i], error))
            return false;
        call->n_modified_rows += skep_table_write_count(writes[i]);
        writes[(*n_writes)++] = writes[i];
    }
    return true;
}

bool skep_run_insert(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    SkepContext *context = call->context;
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, context);
    SkepTableWrite **writes = skep_new_array(context->arena, SkepTableWrite *, command->n_inserts);
    bool overwrites = false;
    for (size_t i = 0; i < command->n_inserts; i++) {
        const SkepInsert *insert = &command->inserts[i];
        SkepTableWrite draft = { .call = call, .transaction = transaction };
        if (insert->to_directory
                ? !plan_directory_write(&draft, insert, skep_plan_child(plan, i), error)
                : !plan_table_write(&draft, insert, error))
            return false;
        writes[i] = skep_table_write_new(&draft);
        skep_transaction_touch(transaction, draft.table);
        overwrites |= draft.mode != SKEP_WRITE_APPEND;
    }
    size_t n_writes = 0;
    return (!overwrites || skep_transaction_reserve(transaction, error)) &&
           skep_session_catalog_list_files(call->catalog, context, plan, error) &&
           run_writes(call, plan, writes, &n_writes, error) &&
           skep_transaction_lock(transaction, error) &&
           skep_table_writes_publish(writes, n_writes, error) &&
           skep_transaction_commit(transaction, error);
}

bool skep_run_truncate(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    SkepContext *context = call->context;
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, context);
    SkepTableWrite draft = {
        .call = call,
        .transaction = transaction,
        .table = skep_reserve_table(
            transaction, skep_command_target(call, command, SKEP_ACCEPT_TABLE, error), error),
        .mode = SKEP_WRITE_OVERWRITE,
        .keeps_partitions = true,
    };
    if (draft.table == NULL ||
        !skep_partition_spec_read(context, draft.table, &command->partition, &draft.scope, error))
        return false;
    if (draft.table->kind == SKEP_TABLE_EXTERNAL)
        return skep_fail(error, SKEP_ERROR_FORBIDDEN_OPERATION,
                         "TRUNCATE does not delete the files of an external table such as %s. "
                         "DELETE FROM does.",
                         skep_table_quote(context->arena, draft.table));
    SkepPartitionList matching;
    if (command->partition.n > 0 &&
        !(skep_list_matching_partitions(call->catalog, context, draft.table, &draft.scope,
                                        &matching, error) &&
          (matching.n > 0 || draft.scope.n_given < draft.table->n_partition_columns ||
           skep_fail_partition_not_found(error, context->arena, draft.table, &command->partition))))
        return false;
    SkepTableWrite *write = skep_table_write_new(&draft);
    return skep_transaction_lock(transaction, error) &&
           skep_table_writes_publish(&write, 1, error) &&
           skep_transaction_commit(transaction, error);
}
