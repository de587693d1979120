/* fs.c - normalizes a path, and hands the call to its back end. */
#include <stdlib.h>

#include "storage/fs/access.h"
#include "storage/fs/guard.h"
#include "storage/fs/path.h"

SkepFileSystem *skep_fs_new(const SkepSettings *settings)
{
    SkepFileSystem *fs = g_new0(SkepFileSystem, 1);
    fs->store = skep_object_store_new(settings);
    /* These show secrets, even if `/` is allowed. Neither need exist. */
    g_autofree char *credentials = skep_s3_credentials_path();
    skep_fs_deny(fs, credentials, NULL);
    skep_fs_deny(fs, "/proc", NULL);
    return fs;
}

static const SkepBackend *backend_of(const char *normal)
{
    return skep_path_is_object(normal) ? &skep_s3_backend : &skep_local_backend;
}

void skep_file_statuses_add(SkepArena *arena, SkepFileStatusList *list, SkepFileStatus status)
{
    list->items = skep_arena_grow_array(arena, list->items, list->n, sizeof status);
    list->items[list->n++] = status;
}

bool skep_fs_stat(SkepFileSystem *fs, SkepArena *arena, const char *path, SkepFileStatus *status,
                  GError **error)
{
    g_autofree char *normal = skep_path_normalize(path, error);
    return normal != NULL && backend_of(normal)->stat(fs, arena, normal, status, error);
}

bool skep_fs_probe(SkepFileSystem *fs, SkepArena *arena, const char *path, SkepFileStatus *status,
                   GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (skep_fs_stat(fs, arena, path, status, &failure))
        return true;
    *status = (SkepFileStatus){ 0 };
    if (g_error_matches(failure, SKEP_ERROR, SKEP_ERROR_PATH_NOT_FOUND))
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const SkepFileStatus *) a)->path, ((const SkepFileStatus *) b)->path);
}

bool skep_fs_list(SkepFileSystem *fs, SkepArena *arena, const char *path,
                  SkepFileStatusList *entries, GError **error)
{
    *entries = (SkepFileStatusList){ 0 };
    g_autofree char *normal = skep_path_normalize(path, error);
    if (normal == NULL || !backend_of(normal)->list(fs, arena, normal, entries, error))
        return false;
    if (entries->n > 1)
        qsort(entries->items, entries->n, sizeof(SkepFileStatus), compare_paths);
    return skep_fs_guard_entries(fs, arena, normal, *entries, error);
}

bool skep_fs_make_directories(SkepFileSystem *fs, const char *path, GError **error)
{
    g_autofree char *normal = skep_path_normalize(path, error);
    return normal != NULL && backend_of(normal)->make_directories(fs, normal, error);
}

bool skep_fs_rename(SkepFileSystem *fs, const char *from, const char *to, GError **error)
{
    g_autofree char *source = skep_path_normalize(from, error);
    g_autofree char *target = source == NULL ? NULL : skep_path_normalize(to, error);
    return target != NULL && skep_path_check_movable(source, target, error) &&
           backend_of(source)->rename(fs, source, target, error);
}

bool skep_fs_remove(SkepFileSystem *fs, const char *path, bool recursive, GError **error)
{
    g_autofree char *normal = skep_path_normalize(path, error);
    return normal != NULL && backend_of(normal)->remove(fs, normal, recursive, error);
}

bool skep_fs_sync_directory(SkepFileSystem *fs, const char *path, GError **error)
{
    g_autofree char *normal = skep_path_normalize(path, error);
    if (normal == NULL)
        return false;
    const SkepBackend *backend = backend_of(normal);
    return backend->sync_directory == NULL || backend->sync_directory(fs, normal, error);
}

bool skep_fs_check_change(SkepFileSystem *fs, const char *path, bool removing, GError **error)
{
    g_autofree char *normal = skep_path_normalize(path, error);
    return normal != NULL && backend_of(normal)->check_change(fs, normal, removing, error);
}

SkepFile *skep_fs_open(SkepFileSystem *fs, const char *path, GError **error)
{
    g_autofree char *normal = skep_path_normalize(path, error);
    return normal == NULL ? NULL : backend_of(normal)->open(fs, normal, error);
}

SkepFile *skep_fs_open_listed(SkepFileSystem *fs, const SkepFileStatus *listed, GError **error)
{
    return skep_path_is_object(listed->path)
               ? skep_fs_open_object(fs, listed, (SkepMoveFinder){ 0 }, error)
               : skep_fs_open(fs, listed->path, error);
}

const SkepFileStatus *skep_file_status(const SkepFile *file)
{
    return &file->status;
}

bool skep_file_read(SkepFile *file, uint64_t offset, void *bytes, size_t size, GError **error)
{
    return file->read(file, offset, bytes, size, error);
}

bool skep_file_fail_short(GError **error, const SkepFile *file, uint64_t end)
{
    return skep_fail(error, SKEP_ERROR_IO_ERROR,
                     "Cannot read %s: it ends before byte %" G_GUINT64_FORMAT ".",
                     file->status.path, end);
}

void skep_file_close(SkepFile *file)
{
    if (file != NULL)
        file->close(file);
}

SkepOutputFile *skep_fs_create(SkepFileSystem *fs, const char *path, GError **error)
{
    g_autofree char *normal = skep_path_normalize(path, error);
    return normal == NULL ? NULL : backend_of(normal)->create(fs, normal, error);
}

bool skep_output_file_write(SkepOutputFile *file, const void *bytes, size_t size, GError **error)
{
    return file->write(file, bytes, size, error);
}

bool skep_output_file_sync(SkepOutputFile *file, GError **error)
{
    return file->sync(file, error);
}

void skep_output_file_close(SkepOutputFile *file)
{
    if (file != NULL)
        file->close(file);
}
