/* changes.c - making folders, and moving, publishing and removing objects. */
#include "base/parallel.h"
#include "storage/fs/access.h"
#include "storage/fs/s3/s3.h"

#define LONGEST_KEY 1024

static bool check_change(SkepFileSystem *fs, const char *path, bool removing, GError **error)
{
    if (!removing && strlen(skep_s3_key(path)) > LONGEST_KEY)
        return skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED,
                         "The path %.300s is too long: a key in S3 may have %d bytes.", path,
                         LONGEST_KEY);
    if (removing && skep_s3_key(path)[0] == '\0')
        return skep_fail(error, SKEP_ERROR_PATH_NOT_ALLOWED,
                         "%s is a whole bucket, so no statement may remove or move it.", path);
    return skep_sandbox_check_object(fs, path, removing ? SKEP_ACCESS_REMOVE : SKEP_ACCESS_CREATE,
                                     error);
}

bool skep_s3_check_free(SkepFileSystem *fs, const char *path, GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    SkepFileStatus status;
    return check_change(fs, path, false, error) && skep_fs_probe(fs, arena, path, &status, error) &&
           (status.path == NULL ||
            skep_fail(error, SKEP_ERROR_PATH_ALREADY_EXISTS, "The path %s already exists.", path));
}

/* The marker implies the folders above it. */
static bool make_directories(SkepFileSystem *fs, const char *path, GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    SkepFileStatus status;
    if (!skep_fs_probe(fs, arena, path, &status, error))
        return false;
    if (status.path != NULL)
        return status.is_directory ||
               skep_fail(error, SKEP_ERROR_PATH_ALREADY_EXISTS,
                         "Cannot make the directory %s: a file has that name.", path);
    const char *marker = skep_arena_printf(arena, "%s/", path);
    return check_change(fs, marker, false, error) && skep_s3_put(fs->store, marker, "", 0, error);
}

bool skep_fs_remove_object(SkepFileSystem *fs, const char *path, GError **error)
{
    if (!check_change(fs, path, true, error))
        return false;
    g_autoptr(S3Request) request = skep_s3_request_new(fs->store, "DELETE", "remove", path, error);
    return request != NULL &&
           (skep_s3_run(request, NULL) || request->status == 404 || skep_s3_wait(request, error));
}

bool skep_fs_copy_object(SkepFileSystem *fs, const char *from, const char *to, GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    SkepFileStatus source;
    return skep_sandbox_check_object(fs, from, SKEP_ACCESS_READ, error) &&
           check_change(fs, to, false, error) &&
           skep_s3_head(fs->store, arena, from, &source, error) &&
           (source.path == NULL || skep_s3_copy(fs->store, &source, to, error));
}

/* What waits for `staged`: the file itself, or the note of its upload. */
static bool find_staged(SkepFileSystem *fs, SkepArena *arena, const char *staged,
                        SkepFileStatus *found, GError **error)
{
    const char *note = skep_arena_printf(arena, "%s" S3_NOTE_SUFFIX, staged);
    return check_change(fs, staged, true, error) &&
           skep_s3_head(fs->store, arena, staged, found, error) &&
           (found->path != NULL || skep_s3_head(fs->store, arena, note, found, error));
}

bool skep_fs_check_staged_object(SkepFileSystem *fs, const char *staged, GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    SkepFileStatus found;
    return find_staged(fs, arena, staged, &found, error) &&
           (found.path != NULL ||
            skep_fail(error, SKEP_ERROR_PATH_NOT_FOUND, "Another program has removed %s.", staged));
}

bool skep_fs_publish_object(SkepFileSystem *fs, const char *staged, const char *target,
                            GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    SkepFileStatus found;
    if (!check_change(fs, target, false, error) || !find_staged(fs, arena, staged, &found, error))
        return false;
    if (found.path == NULL)
        return true;
    bool is_published = strcmp(found.path, staged) == 0
                            ? skep_s3_copy(fs->store, &found, target, error)
                            : skep_s3_complete_noted(fs, &found, target, error);
    return is_published && skep_fs_remove_object(fs, found.path, error);
}

/* All the objects at or under a path. */
typedef struct {
    SkepFileSystem *fs;
    const char *path;
    const char *target; /* of a rename */
    SkepFileStatusList objects;
} Tree;

static bool find_tree(SkepArena *arena, Tree *tree, GError **error)
{
    return check_change(tree->fs, tree->path, true, error) &&
           skep_fs_list_objects(tree->fs, arena, tree->path, &tree->objects, error) &&
           (tree->objects.n > 0 ||
            skep_fail(error, SKEP_ERROR_PATH_NOT_FOUND, "The path %s does not exist.", tree->path));
}

static bool copy_member(void *data, size_t thread, size_t index, GError **error)
{
    const Tree *tree = data;
    const SkepFileStatus *object = &tree->objects.items[index];
    g_autofree char *target = g_strconcat(tree->target, object->path + strlen(tree->path), NULL);
    return skep_s3_copy(tree->fs->store, object, target, error);
}

static bool remove_member(void *data, size_t thread, size_t index, GError **error)
{
    const Tree *tree = data;
    const SkepFileStatus *object = &tree->objects.items[index];
    bool aborts = tree->target == NULL && g_str_has_suffix(object->path, S3_NOTE_SUFFIX);
    return (!aborts || skep_s3_abort_noted(tree->fs, object, error)) &&
           skep_fs_remove_object(tree->fs, object->path, error);
}

/* Nothing is removed before all is copied. */
static bool rename_path(SkepFileSystem *fs, const char *from, const char *to, GError **error)
{
    if (skep_path_is_within(to, from))
        return skep_fail(error, SKEP_ERROR_IO_ERROR, "Cannot move %s into itself.", from);
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    Tree tree = { fs, from, to };
    return skep_s3_check_free(fs, to, error) && find_tree(arena, &tree, error) &&
           skep_work_in_parallel(tree.objects.n, SKEP_REQUEST_THREADS, copy_member, &tree, error) &&
           skep_work_in_parallel(tree.objects.n, SKEP_REQUEST_THREADS, remove_member, &tree, error);
}

static bool remove_path(SkepFileSystem *fs, const char *path, bool recursive, GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    Tree tree = { fs, path };
    if (!find_tree(arena, &tree, error))
        return false;
    for (size_t i = 0; i < tree.objects.n && !recursive; i++) {
        if (strlen(tree.objects.items[i].path) > strlen(path) + 1)
            return skep_fail(error, SKEP_ERROR_IO_ERROR, "Cannot remove %s: Directory not empty.",
                             path);
    }
    return skep_work_in_parallel(tree.objects.n, SKEP_REQUEST_THREADS, remove_member, &tree, error);
}

const SkepBackend skep_s3_backend = {
    .stat = skep_s3_stat,
    .list = skep_s3_list,
    .make_directories = make_directories,
    .rename = rename_path,
    .remove = remove_path,
    .check_change = check_change,
    .open = skep_s3_open,
    .create = skep_s3_create,
};
