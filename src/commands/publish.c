/* publish.c - turns finished writes into a transaction's steps: which files go out, which come in,
 * and which partitions come and go. It runs under the COMMIT lock.
 *
 * Writes are taken last first, so that each knows which folders a later one overwrites. */
#include "catalog/partitions.h"
#include "catalog/table_format.h"
#include "commands/write.h"
#include "storage/fs/access.h"
#include "storage/fs/path.h"
#include "storage/listing.h"

typedef struct {
    GHashTable *cleared; /* folders whose files are going out */
    GHashTable *filled;  /* folders of partitions that are to exist afterwards */
    SkepFileNamer namer;
} Publication;

typedef struct {
    Publication *publication;
    const SkepTableWrite *write;
    SkepTransaction *transaction;
    SkepArena *arena;
    const SkepTable *table; /* as it is now */
    GHashTable *seen;       /* paths; NULL if the statement did not read the table */
} Publishing;

bool skep_table_set_aside(SkepTransaction *transaction, const SkepTable *table, const char *path,
                          GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    const char *place = skep_table_staging_place(transaction->arena, table, folder);
    return skep_commit_set_aside(transaction->files, path, place, error);
}

void skep_table_prune_folders(SkepTransaction *transaction, const SkepTable *table,
                              const char *folder)
{
    g_autofree char *path = g_strdup(folder);
    while (skep_path_is_within(path, table->location) && strlen(path) > strlen(table->location)) {
        skep_commit_prune(transaction->files, path);
        *strrchr(path, '/') = '\0';
    }
}

static bool came_later(const Publishing *publishing, const SkepFileStatus *entry)
{
    return publishing->seen != NULL && !entry->is_directory && entry->identity.size > 0 &&
           !g_hash_table_contains(publishing->seen, entry->path);
}

static bool is_hidden(const char *path)
{
    const char *name = strrchr(path, '/') + 1;
    return name[0] == '.' || (name[0] == '_' && strchr(name, '=') == NULL);
}

static bool clear_folder(Publishing *publishing, const char *folder, GError **error)
{
    SkepTransaction *transaction = publishing->transaction;
    SkepFileSystem *fs = transaction->warehouse->fs;
    SkepFileStatus status;
    SkepFileStatusList entries = { 0 };
    if (!g_hash_table_add(publishing->publication->cleared, (char *) folder))
        return true;
    if (!skep_fs_probe(fs, publishing->arena, folder, &status, error) ||
        (status.is_directory && !skep_fs_list(fs, publishing->arena, folder, &entries, error)))
        return false;
    g_autoptr(GError) failure = NULL;
    if (entries.n > 0 && !skep_fs_check_change(fs, folder, true, &failure) &&
        failure->code == SKEP_ERROR_PATH_NOT_ALLOWED) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    bool is_directory = publishing->table->name == NULL;
    if (!skep_transaction_check_alone(transaction, folder, is_directory, publishing->table, error))
        return false;
    for (size_t i = 0; i < entries.n; i++) {
        const SkepFileStatus *entry = &entries.items[i];
        if (came_later(publishing, entry))
            g_hash_table_add(publishing->publication->filled, (char *) folder);
        else if (!is_hidden(entry->path) &&
                 !skep_table_set_aside(transaction, publishing->table, entry->path, error))
            return false;
    }
    return true;
}

const char *skep_file_namer_next(SkepFileNamer *namer, SkepArena *arena, const SkepTable *table,
                                 int bucket, const char *own_name)
{
    if (namer->tag == NULL)
        namer->tag = skep_arena_printf(arena, "%014" G_GINT64_MODIFIER "x-%08x",
                                       (guint64) g_get_real_time(), g_random_int());
    const char *stem = skep_arena_printf(arena, "part-%s-%05zu", namer->tag, namer->n_files++);
    if (own_name != NULL)
        return skep_arena_printf(arena, "%s-%s", stem, own_name);
    if (table->n_buckets > 0)
        stem = skep_arena_printf(arena, "%s_%05d", stem, bucket);
    const SkepFormat *format = skep_table_format(table, NULL);
    const char *codec = format->codec_extension == NULL
                            ? ""
                            : format->codec_extension(skep_table_format_options(arena, table));
    return skep_arena_printf(arena, "%s%s%s", stem, format->extension, codec);
}

static bool publish_file(Publishing *publishing, const char *folder, size_t index, GError **error)
{
    const SkepTableWrite *write = publishing->write;
    const SkepWrittenFile *file = &write->written.files[index];
    SkepArena *arena = publishing->arena;
    const char *name = file->target != NULL
                           ? strrchr(file->target, '/') + 1
                           : skep_file_namer_next(
                                 &publishing->publication->namer, arena, publishing->table,
                                 file->bucket, write->file_names ? write->file_names[index] : NULL);
    const char *target = skep_arena_printf(arena, "%s/%s", folder, name);
    if (file->target != NULL && strcmp(file->target, target) != 0) /* its partition has moved */
        return skep_fail_table_changed(error, arena, publishing->table);
    skep_commit_publish(publishing->transaction->files, file->staged, target);
    return true;
}

/* New files are in the table's format, so none of a partition in another may stay. */
static bool adopt_table_storage(Publishing *publishing, SkepPartition partition, GError **error)
{
    if (publishing->write->mode == SKEP_WRITE_APPEND)
        return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                         "The partition %s of %s is not stored as the table is, so it can only be "
                         "overwritten. That gives it the table's format.",
                         partition.name, skep_table_quote(publishing->arena, publishing->table));
    partition.storage = NULL;
    skep_transaction_add(
        publishing->transaction,
        (SkepChange){ SKEP_CHANGE_PUT_PARTITION, .table = publishing->table, partition });
    return true;
}

/* The folder of a partition that gets rows, which is added to the catalog if it is new. */
static const char *enter_partition(Publishing *publishing, const char *name, GError **error)
{
    SkepTransaction *transaction = publishing->transaction;
    const SkepTable *table = publishing->table;
    SkepPartition partition = { 0 };
    if (name[0] == '\0')
        return table->location;
    if (!transaction->external->get_partition(transaction->external, publishing->arena, table, name,
                                              &partition, error))
        return NULL;
    if (partition.storage != NULL && !adopt_table_storage(publishing, partition, error))
        return NULL;
    if (partition.name == NULL) {
        partition = (SkepPartition){ .name = name, .created = transaction->context->now };
        if (!table->temporary)
            skep_transaction_add(
                transaction, (SkepChange){ SKEP_CHANGE_PUT_PARTITION, .table = table, partition });
    }
    return skep_partition_folder(publishing->arena, table, &partition);
}

/* The written files [first, end), which may be none, are those of the partition. */
static bool publish_partition(Publishing *publishing, const char *name, size_t first, size_t end,
                              GError **error)
{
    const SkepTableWrite *write = publishing->write;
    SkepCommit *commit = publishing->transaction->files;
    const char *folder = enter_partition(publishing, name, error);
    if (folder == NULL)
        return false;
    if (g_hash_table_contains(publishing->publication->cleared, folder))
        return true;
    g_hash_table_add(publishing->publication->filled, (char *) folder);
    if (write->mode != SKEP_WRITE_APPEND && !clear_folder(publishing, folder, error))
        return false;
    if (first == end && name[0] != '\0')
        skep_commit_make_folder(commit, folder);
    for (size_t i = first; i < end; i++) {
        if (!publish_file(publishing, folder, i, error))
            return false;
    }
    return true;
}

static bool clear_scope(Publishing *publishing, GError **error)
{
    const SkepTableWrite *write = publishing->write;
    SkepTransaction *transaction = publishing->transaction;
    const SkepTable *table = publishing->table;
    SkepPartitionList partitions;
    if (!skep_list_matching_partitions(write->call->catalog, transaction->context, table,
                                       &write->scope, &partitions, error))
        return false;
    for (size_t i = 0; i < partitions.n; i++) {
        const char *folder = skep_partition_folder(publishing->arena, table, &partitions.items[i]);
        if (!clear_folder(publishing, folder, error))
            return false;
        if (write->keeps_partitions ||
            g_hash_table_contains(publishing->publication->filled, folder))
            continue;
        skep_transaction_add(transaction, (SkepChange){ SKEP_CHANGE_DROP_PARTITION, .table = table,
                                                        partitions.items[i] });
        skep_table_prune_folders(transaction, table, folder);
    }
    return true;
}

static bool publish_files(Publishing *publishing, GError **error)
{
    const SkepTableWrite *write = publishing->write;
    const SkepWriteResult *written = &write->written;
    const SkepTable *table = publishing->table;
    for (size_t first = 0, end = 0; first < written->n_files; first = end) {
        const char *name = written->files[first].partition;
        while (end < written->n_files && strcmp(written->files[end].partition, name) == 0)
            end++;
        if (!publish_partition(publishing, name, first, end, error))
            return false;
    }
    if (write->scope.n_given < table->n_partition_columns)
        return write->mode != SKEP_WRITE_OVERWRITE || clear_scope(publishing, error);
    return written->n_files > 0 ||
           publish_partition(publishing,
                             skep_partition_name(publishing->arena, table, write->scope.texts), 0,
                             0, error);
}

/* Listing refuses a folder that belongs to a table format with a log of its own. */
static bool check_plain_folder(SkepTransaction *transaction, const SkepTable *table, GError **error)
{
    SkepFileStatusList files = { 0 };
    return table->kind == SKEP_TABLE_MANAGED ||
           skep_list_data_files(transaction->context, transaction->warehouse->fs, table->location,
                                false, &files, error);
}

static bool publish_write(Publication *publication, const SkepTableWrite *write, GError **error)
{
    SkepTransaction *transaction = write->transaction;
    SkepArena *arena = transaction->arena;
    const SkepTable *table =
        write->is_new ? write->table : skep_transaction_refresh(transaction, write->table, error);
    const SkepFormat *format = table == NULL ? NULL : skep_table_format(table, error);
    if (format == NULL || !check_plain_folder(transaction, table, error))
        return false;
    g_autoptr(GHashTable) seen = write->seen ? g_hash_table_new(g_str_hash, g_str_equal) : NULL;
    for (size_t i = 0; seen != NULL && i < write->seen->n_files; i++)
        g_hash_table_add(seen, (char *) write->seen->files[i].status.path);
    Publishing publishing = {
        .publication = publication,
        .write = write,
        .transaction = transaction,
        .arena = arena,
        .table = table,
        .seen = seen,
    };
    return publish_files(&publishing, error);
}

bool skep_table_writes_publish(SkepTableWrite *const *writes, size_t n_writes, GError **error)
{
    g_autoptr(GHashTable) cleared = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) filled = g_hash_table_new(g_str_hash, g_str_equal);
    Publication publication = { .cleared = cleared, .filled = filled };
    for (size_t i = n_writes; i-- > 0;) {
        if (!publish_write(&publication, writes[i], error))
            return false;
    }
    return true;
}
