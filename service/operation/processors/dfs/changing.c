/* changing.c - the DFS commands that change files: -mkdir, -touchz, -cp, -put, -mv, -rm, -rmdir. */
#include "catalog/transaction.h"
#include "service/operation/processors/dfs/dfs.h"
#include "storage/fs/path.h"

#define COPY_BLOCK_SIZE ((size_t) 1 << 20)

/* Where sources go: to this very path, or into it under their own names. */
typedef struct {
    const char *path;
    bool is_directory;
} Destination;

/* One source and all below it. */
typedef struct {
    const char *from, *to;
} TreeCopy;

static const char *parent_of(SkepDfs *dfs, const char *path)
{
    return skep_arena_own(dfs->arena, g_path_get_dirname(path), g_free);
}

static bool fail_exists(SkepDfs *dfs, const char *path, GError **error)
{
    return skep_dfs_fail(dfs, SKEP_ERROR_PATH_ALREADY_EXISTS, path, "File exists", error);
}

static bool check_parent_exists(SkepDfs *dfs, const char *path, GError **error)
{
    SkepFileStatus parent;
    if (!skep_dfs_find(dfs, parent_of(dfs, path), &parent, error))
        return false;
    return parent.is_directory || skep_dfs_fail(dfs, SKEP_ERROR_PATH_NOT_FOUND,
                                                parent_of(dfs, path), "No such directory", error);
}

/* A commit's files tell other daemons what to do, with the server's rights. */
static bool check_not_reserved(const SkepDfs *dfs, const char *path, GError **error)
{
    return strstr(path, "/.skep-") == NULL ||
           skep_dfs_fail(dfs, SKEP_ERROR_PATH_NOT_ALLOWED, path,
                         "Names that start with .skep- are the server's own", error);
}

static bool make_directory(SkepDfs *dfs, const char *path, const SkepFileStatus *existing,
                           GError **error)
{
    if (!skep_dfs_has_flag(dfs, "-p") && existing->path != NULL)
        return fail_exists(dfs, path, error);
    if (!skep_dfs_has_flag(dfs, "-p") && !check_parent_exists(dfs, path, error))
        return false;
    return skep_fs_make_directories(dfs->fs, path, error);
}

static bool make_empty_file(SkepDfs *dfs, const char *path, const SkepFileStatus *existing,
                            GError **error)
{
    if (existing->is_directory)
        return skep_dfs_fail(dfs, SKEP_ERROR_PATH_ALREADY_EXISTS, path, "Is a directory", error);
    if (existing->path != NULL)
        return existing->identity.size == 0 || skep_dfs_fail(dfs, SKEP_ERROR_PATH_ALREADY_EXISTS,
                                                             path, "Not a zero-length file", error);
    g_autoptr(SkepOutputFile) file = skep_fs_create(dfs->fs, path, error);
    return file != NULL && skep_output_file_sync(file, error);
}

static bool make_each(SkepDfs *dfs,
                      bool (*make)(SkepDfs *, const char *, const SkepFileStatus *, GError **),
                      GError **error)
{
    for (size_t i = 0; i < dfs->n_operands; i++) {
        const char *path = skep_dfs_resolve(dfs, dfs->operands[i], error);
        SkepFileStatus existing;
        if (path == NULL || !skep_context_check(dfs->call->context, error) ||
            !check_not_reserved(dfs, path, error) || !skep_dfs_find(dfs, path, &existing, error) ||
            !make(dfs, path, &existing, error))
            return false;
    }
    return true;
}

static bool run_mkdir(SkepDfs *dfs, GError **error)
{
    return make_each(dfs, make_directory, error);
}

static bool run_touchz(SkepDfs *dfs, GError **error)
{
    return make_each(dfs, make_empty_file, error);
}

static bool copy_bytes(SkepDfs *dfs, const char *from, const char *to, GError **error)
{
    g_autoptr(SkepFile) input = skep_fs_open(dfs->fs, from, error);
    g_autoptr(SkepOutputFile) output = input != NULL ? skep_fs_create(dfs->fs, to, error) : NULL;
    if (output == NULL)
        return false;
    g_autofree char *block = g_malloc(COPY_BLOCK_SIZE);
    uint64_t size = skep_file_status(input)->identity.size;
    for (uint64_t offset = 0; offset < size; offset += COPY_BLOCK_SIZE) {
        size_t length = MIN(COPY_BLOCK_SIZE, size - offset);
        if (!skep_context_check(dfs->call->context, error) ||
            !skep_file_read(input, offset, block, length, error) ||
            !skep_output_file_write(output, block, length, error))
            return false;
    }
    return skep_output_file_sync(output, error);
}

/* The copy has a name that tables ignore until it is whole, so no query reads half a file. */
static bool copy_file(SkepDfs *dfs, const char *from, const char *to, bool replaces, GError **error)
{
    if (skep_path_is_object(to) && !replaces) /* an object appears whole anyway */
        return copy_bytes(dfs, from, to, error);
    g_autofree char *unique = g_uuid_string_random();
    const char *folder = parent_of(dfs, to);
    const char *partial = skep_arena_printf(dfs->arena, "%s/.%s._COPYING_", folder, unique);
    if (copy_bytes(dfs, from, partial, error) &&
        (!replaces || skep_fs_remove(dfs->fs, to, false, error)) &&
        skep_fs_rename(dfs->fs, partial, to, error))
        return skep_fs_sync_directory(dfs->fs, folder, error);
    skep_fs_remove(dfs->fs, partial, false, NULL);
    return false;
}

static bool is_same_file(const SkepFileStatus *a, const SkepFileStatus *b)
{
    return a->identity.device == b->identity.device && a->identity.inode == b->identity.inode;
}

static bool copy_item(SkepDfs *dfs, const SkepFileStatus *item, void *data, GError **error)
{
    const TreeCopy *copy = data;
    const char *target =
        skep_arena_printf(dfs->arena, "%s%s", copy->to, item->path + strlen(copy->from));
    if (!check_not_reserved(dfs, target, error))
        return false;
    SkepFileStatus existing;
    if (!skep_dfs_find(dfs, target, &existing, error))
        return false;
    if (existing.path != NULL && is_same_file(item, &existing))
        return skep_dfs_fail(dfs, SKEP_ERROR_PATH_ALREADY_EXISTS, target, "Is the source", error);
    if (item->is_directory)
        return skep_fs_make_directories(dfs->fs, target, error);
    if (existing.is_directory || (existing.path != NULL && !skep_dfs_has_flag(dfs, "-f")))
        return fail_exists(dfs, target, error);
    return copy_file(dfs, item->path, target, existing.path != NULL, error);
}

/* NULL on failure. */
static const char *target_of(SkepDfs *dfs, const SkepFileStatus *source,
                             const Destination *destination, GError **error)
{
    const char *target = destination->path;
    if (destination->is_directory)
        target = skep_arena_printf(dfs->arena, "%s/%s", target, skep_dfs_base_name(source->path));
    if (source->is_directory && skep_path_is_within(target, source->path)) {
        skep_dfs_fail(dfs, SKEP_ERROR_IO_ERROR, target, "Is a subdirectory of the source", error);
        return NULL;
    }
    return check_parent_exists(dfs, target, error) ? target : NULL;
}

/* The source is listed first, so that a target that a link puts inside it is not copied again. */
static bool copy_source(SkepDfs *dfs, const SkepFileStatus *source, void *destination,
                        GError **error)
{
    TreeCopy copy = { source->path, target_of(dfs, source, destination, error) };
    SkepFileStatusList items;
    return copy.to != NULL && skep_dfs_list_tree(dfs, source, &items, error) &&
           skep_dfs_act_on_all(dfs, items, copy_item, &copy, error);
}

static bool check_holds_no_table(SkepDfs *dfs, const SkepFileStatus *item, GError **error)
{
    static const SkepTable none_spared = { .database = "" };
    if (!item->is_directory)
        return true;
    SkepSessionCatalog *catalog = skep_sql_context_get_catalog(dfs->call->session->sql_context);
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(catalog, dfs->call->context);
    return skep_transaction_check_alone(transaction, item->path, true, &none_spared, error);
}

static bool move_source(SkepDfs *dfs, const SkepFileStatus *source, void *destination,
                        GError **error)
{
    const char *target = target_of(dfs, source, destination, error);
    SkepFileStatus existing;
    if (target == NULL || !skep_dfs_find(dfs, target, &existing, error))
        return false;
    if (existing.path != NULL)
        return fail_exists(dfs, target, error);
    return check_not_reserved(dfs, source->path, error) && check_not_reserved(dfs, target, error) &&
           check_holds_no_table(dfs, source, error) &&
           skep_fs_rename(dfs->fs, source->path, target, error);
}

static bool bring_to_destination(SkepDfs *dfs, SkepDfsAction bring, GError **error)
{
    const char *written = dfs->operands[dfs->n_operands - 1];
    SkepFileStatusList sources;
    if (!skep_dfs_expand(dfs, 0, dfs->n_operands - 1, true, &sources, error))
        return false;
    const char *path = skep_dfs_resolve(dfs, written, error);
    SkepFileStatus existing;
    if (path == NULL || !skep_dfs_find(dfs, path, &existing, error))
        return false;
    if (!existing.is_directory && (sources.n > 1 || g_str_has_suffix(written, "/")))
        return skep_dfs_fail(dfs, SKEP_ERROR_PATH_NOT_FOUND, written, "No such directory", error);
    Destination destination = { path, existing.is_directory };
    return skep_dfs_act_on_all(dfs, sources, bring, &destination, error);
}

static bool run_cp(SkepDfs *dfs, GError **error)
{
    return bring_to_destination(dfs, copy_source, error);
}

static bool run_mv(SkepDfs *dfs, GError **error)
{
    return bring_to_destination(dfs, move_source, error);
}

static bool check_removable(SkepDfs *dfs, const SkepFileStatus *item, void *unused, GError **error)
{
    if (item->is_directory && !skep_dfs_has_flag(dfs, "-r") && !skep_dfs_has_flag(dfs, "-R"))
        return skep_dfs_fail(dfs, SKEP_ERROR_IO_ERROR, item->path, "Is a directory", error);
    return check_not_reserved(dfs, item->path, error) && check_holds_no_table(dfs, item, error);
}

static bool remove_match(SkepDfs *dfs, const SkepFileStatus *item, void *unused, GError **error)
{
    if (!skep_fs_remove(dfs->fs, item->path, item->is_directory, error))
        return false;
    skep_dfs_print(dfs, "Deleted %s", item->path);
    return true;
}

static bool run_rm(SkepDfs *dfs, GError **error)
{
    SkepFileStatusList matches;
    return skep_dfs_expand(dfs, 0, dfs->n_operands, !skep_dfs_has_flag(dfs, "-f"), &matches,
                           error) &&
           skep_dfs_act_on_all(dfs, matches, check_removable, NULL, error) &&
           skep_dfs_act_on_all(dfs, matches, remove_match, NULL, error);
}

static bool remove_directory(SkepDfs *dfs, const SkepFileStatus *item, void *unused, GError **error)
{
    if (!item->is_directory)
        return skep_dfs_fail(dfs, SKEP_ERROR_IO_ERROR, item->path, "Is not a directory", error);
    SkepFileStatusList entries;
    if (!skep_fs_list(dfs->fs, dfs->arena, item->path, &entries, error))
        return false;
    if (entries.n == 0)
        return check_holds_no_table(dfs, item, error) &&
               skep_fs_remove(dfs->fs, item->path, false, error);
    return skep_dfs_has_flag(dfs, "--ignore-fail-on-non-empty") ||
           skep_dfs_fail(dfs, SKEP_ERROR_IO_ERROR, item->path, "Directory is not empty", error);
}

static bool run_rmdir(SkepDfs *dfs, GError **error)
{
    return skep_dfs_for_each(dfs, remove_directory, NULL, error);
}

/* -d and -l tune how Hadoop writes, and there is no trash to skip. The local files of -put are the
 * server's, as they are in Hive. */
const SkepDfsCommand skep_dfs_changing_commands[] = {
    { "-mkdir", "-p", "path ...", .min_operands = 1, .run = run_mkdir },
    { "-touchz", "", "path ...", .min_operands = 1, .run = run_touchz },
    { "-cp", "-f -d", "source ... destination", .min_operands = 2, .run = run_cp },
    { "-put", "-f -d -l", "source ... destination", .min_operands = 2, .run = run_cp },
    { "-mv", "", "source ... destination", .min_operands = 2, .run = run_mv },
    { "-rm", "-f -r -R -skipTrash", "path ...", .min_operands = 1, .run = run_rm },
    { "-rmdir", "--ignore-fail-on-non-empty", "directory ...", .min_operands = 1,
      .run = run_rmdir },
    { 0 },
};
