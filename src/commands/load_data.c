/* load_data.c - LOAD DATA: files go into a table as they are. */
#include "catalog/authority.h"
#include "catalog/table_format.h"
#include "commands/write.h"
#include "storage/fs/access.h"
#include "storage/fs/path.h"
#include "storage/listing.h"

#define COPY_BUFFER_SIZE ((size_t) 1 << 20)

static bool list_sources(SkepCommandCall *call, SkepFileSystem *fs, const char *path,
                         SkepFileStatusList *files, GError **error)
{
    SkepWarehouse *warehouse = call->catalog->warehouse;
    SkepArena *arena = call->context->arena;
    const char *added = skep_temporary_get_path(&call->catalog->added_files, arena, path);
    const char *pattern =
        skep_warehouse_resolve_path(warehouse, arena, NULL, added ? added : path, error);
    SkepFileStatusList matches;
    if (pattern == NULL || !skep_fs_glob(fs, arena, pattern, &matches, error))
        return false;
    if (matches.n == 0)
        return skep_fail(error, SKEP_ERROR_LOAD_DATA_PATH_NOT_EXISTS,
                         "LOAD DATA finds nothing at %s on the server.", pattern);
    for (const SkepFileStatus *match = matches.items; match < matches.items + matches.n; match++) {
        if (match->is_directory) {
            if (!skep_list_data_files(call->context, fs, match->path, true, files, error))
                return false;
            continue;
        }
        skep_file_statuses_add(arena, files, *match);
    }
    return true;
}

static bool check_format(SkepArena *arena, const SkepTable *table, SkepFile *file, GError **error)
{
    const SkepFormat *format = skep_table_format(table, error);
    SkepFooter *footer =
        format ? format->read_footer(format, file, skep_table_format_options(arena, table), error)
               : NULL;
    if (footer != NULL)
        format->free_footer(footer);
    return footer != NULL;
}

static bool copy_content(const SkepContext *context, SkepFile *source, SkepOutputFile *target,
                         GError **error)
{
    g_autofree char *buffer = g_malloc(COPY_BUFFER_SIZE);
    uint64_t size = skep_file_status(source)->identity.size;
    for (uint64_t offset = 0; offset < size; offset += COPY_BUFFER_SIZE) {
        size_t length = MIN(size - offset, COPY_BUFFER_SIZE);
        if (!skep_context_check(context, error) ||
            !skep_file_read(source, offset, buffer, length, error) ||
            !skep_output_file_write(target, buffer, length, error))
            return false;
    }
    return skep_output_file_sync(target, error);
}

static bool stage_copy(SkepTableWrite *write, const char *path, SkepWrittenFile *file,
                       GError **error)
{
    SkepTransaction *transaction = write->transaction;
    SkepFileSystem *fs = transaction->warehouse->fs;
    g_autoptr(SkepFile) source = skep_fs_open(fs, path, error);
    if (source == NULL || !check_format(transaction->arena, write->table, source, error))
        return false;
    file->staged = skep_commit_stage(transaction->files,
                                     skep_table_write_staging_place(write, file->partition), error);
    if (file->staged == NULL)
        return false;
    if (skep_path_is_object(file->staged))
        file->target =
            skep_table_write_choose_target(write, file->partition, 0, strrchr(path, '/') + 1);
    g_autoptr(SkepOutputFile) output = skep_written_file_create(fs, file, error);
    return output != NULL && copy_content(transaction->context, source, output, error);
}

static bool stage_copies(SkepTableWrite *write, const char *partition, SkepFileStatusList sources,
                         GError **error)
{
    SkepArena *arena = write->transaction->arena;
    const char **names = skep_new_unset(arena, const char *, sources.n);
    write->file_names = names;
    write->written =
        (SkepWriteResult){ skep_new_array(arena, SkepWrittenFile, sources.n), sources.n };
    for (size_t i = 0; i < sources.n; i++) {
        names[i] = strrchr(sources.items[i].path, '/') + 1;
        write->written.files[i].partition = partition;
        if (!stage_copy(write, sources.items[i].path, &write->written.files[i], error))
            return false;
    }
    return true;
}

/* Without LOCAL the files are moved, as in Hive. */
static bool set_sources_aside(SkepTransaction *transaction, SkepFileSystem *fs,
                              SkepFileStatusList sources, GError **error)
{
    for (size_t i = 0; i < sources.n; i++) {
        g_autofree char *folder = g_path_get_dirname(sources.items[i].path);
        if (!skep_fs_check_change(fs, sources.items[i].path, true, error) ||
            !skep_commit_set_aside(transaction->files, sources.items[i].path, folder, error)) {
            g_prefix_error(error, "LOAD DATA moves its files; LOAD DATA LOCAL copies them. ");
            return false;
        }
    }
    return true;
}

bool skep_run_load_data(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    SkepContext *context = call->context;
    const SkepTable *table = skep_command_target(call, command, SKEP_ACCEPT_TABLE, error);
    if (table == NULL)
        return false;
    if (table->n_buckets > 0)
        return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                         "LOAD DATA cannot sort rows into the buckets of %s. Use INSERT.",
                         skep_table_quote(context->arena, table));
    for (size_t i = 0; i < table->schema->n_fields - table->n_partition_columns; i++) {
        if (!table->schema->fields[i].nullable)
            return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                             "LOAD DATA cannot check that `%s` of %s is NOT NULL. Use INSERT.",
                             table->schema->fields[i].name,
                             skep_table_quote(context->arena, table));
    }
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, context);
    SkepTableWrite *write = skep_table_write_new(&(SkepTableWrite){
        .call = call,
        .transaction = transaction,
        .table = table,
        .mode = command->overwrite ? SKEP_WRITE_OVERWRITE : SKEP_WRITE_APPEND,
    });
    const char *partition =
        table->n_partition_columns == 0 && command->partition.n == 0
            ? ""
            : skep_partition_clause_name(context, table, &command->partition, error);
    SkepFileStatusList sources = { 0 };
    SkepFileSystem *fs =
        partition == NULL ? NULL : skep_authorized_fs(call->catalog, context, error);
    if (fs == NULL ||
        !skep_partition_spec_read(context, table, &command->partition, &write->scope, error) ||
        !list_sources(call, fs, command->text, &sources, error))
        return false;

    skep_transaction_touch(transaction, table);
    for (size_t i = 0; i < sources.n && !command->local; i++) {
        if (skep_path_is_within(sources.items[i].path, table->location))
            return skep_fail(error, SKEP_ERROR_UNSUPPORTED_OVERWRITE__PATH,
                             "%s already lies in the table's folder.", sources.items[i].path);
        skep_lock_keys_add(context->arena, &transaction->keys, sources.items[i].path);
    }
    return skep_transaction_reserve(transaction, error) &&
           stage_copies(write, partition, sources, error) &&
           skep_transaction_lock(transaction, error) &&
           (command->local || set_sources_aside(transaction, fs, sources, error)) &&
           skep_table_writes_publish(&write, 1, error) &&
           skep_transaction_commit(transaction, error);
}
