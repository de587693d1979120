/* directory.c - looking at, making, moving and removing the entries of directories. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "storage/fs/path.h"
#include "storage/fs/sandbox.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

static bool stat_checked(SkepFileSystem *fs, const char *path, struct stat *details, GError **error)
{
    g_auto(SkepDescriptor) located = skep_sandbox_locate(fs, path, error);
    if (located < 0)
        return false;
    return fstat(located, details) == 0 || skep_fs_fail(error, "examine", path);
}

bool skep_fs_stat(SkepFileSystem *fs, SkepArena *arena, const char *path, SkepFileStatus *status,
                  GError **error)
{
    g_autofree char *normal = skep_path_normalize(path, error);
    struct stat details;
    if (normal == NULL || !stat_checked(fs, normal, &details, error))
        return false;
    *status = skep_file_status_from_stat(skep_arena_strdup(arena, normal), &details);
    return true;
}

static DIR *open_directory(int parent, const char *name)
{
    int descriptor = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    DIR *directory = fdopendir(descriptor);
    if (directory == NULL)
        close(descriptor);
    return directory;
}

/* The next name but `.` and `..`. NULL at the end, where errno is 0, and on failure. */
static const char *next_name(DIR *directory)
{
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(directory);
        if (entry == NULL)
            return NULL;
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            return entry->d_name;
    }
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const SkepFileStatus *) a)->path, ((const SkepFileStatus *) b)->path);
}

static bool list_entry(SkepFileSystem *fs, SkepArena *arena, DIR *directory, const char *folder,
                       const char *name, SkepFileStatusList *entries, GError **error)
{
    char *path = skep_arena_printf(arena, "%s/%s", folder[1] == '\0' ? "" : folder, name);
    struct stat details;
    if (fstatat(dirfd(directory), name, &details, AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENOENT || skep_fs_fail(error, "examine", path);
    /* A link that leads nowhere or out of the sandbox is listed as itself. Reading it then fails,
     * which is better than a table that silently lacks a file. */
    struct stat target;
    if (S_ISLNK(details.st_mode) && stat_checked(fs, path, &target, NULL))
        details = target;
    entries->items =
        skep_arena_grow_array(arena, entries->items, entries->n, sizeof(SkepFileStatus));
    entries->items[entries->n++] = skep_file_status_from_stat(path, &details);
    return true;
}

bool skep_fs_list(SkepFileSystem *fs, SkepArena *arena, const char *path,
                  SkepFileStatusList *entries, GError **error)
{
    *entries = (SkepFileStatusList){ 0 };
    g_autofree char *normal = skep_path_normalize(path, error);
    g_auto(SkepDescriptor) located = normal ? skep_sandbox_locate(fs, normal, error) : -1;
    if (located < 0)
        return false;
    g_autoptr(DIR) directory = open_directory(located, ".");
    if (directory == NULL)
        return skep_fail_errno(error, "list", normal);
    for (const char *name = next_name(directory); name != NULL; name = next_name(directory)) {
        if (!list_entry(fs, arena, directory, normal, name, entries, error))
            return false;
    }
    if (errno != 0)
        return skep_fail_errno(error, "list", normal);
    if (entries->n > 1)
        qsort(entries->items, entries->n, sizeof(SkepFileStatus), compare_paths);
    return true;
}

static bool make_directory(SkepFileSystem *fs, const char *path, GError **error)
{
    struct stat details;
    if (stat_checked(fs, path, &details, NULL))
        return S_ISDIR(details.st_mode) ||
               skep_fail(error, SKEP_ERROR_PATH_ALREADY_EXISTS,
                         "Cannot make the directory %s: a file has that name.", path);
    const char *name = NULL;
    g_autoptr(GError) failure = NULL;
    g_auto(SkepDescriptor) parent =
        skep_sandbox_locate_parent(fs, path, SKEP_ACCESS_CREATE, &name, &failure);
    if (g_error_matches(failure, SKEP_ERROR, SKEP_ERROR_PATH_NOT_FOUND)) {
        g_clear_error(&failure);
        g_autofree char *parent_path = g_path_get_dirname(path);
        if (skep_check_stack(&failure) && make_directory(fs, parent_path, &failure))
            parent = skep_sandbox_locate_parent(fs, path, SKEP_ACCESS_CREATE, &name, &failure);
    }
    if (parent < 0) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (mkdirat(parent, name, 0777) == 0)
        return true;
    if (errno != EEXIST)
        return skep_fs_fail(error, "make the directory", path);
    return stat_checked(fs, path, &details, error); /* another thread made it, or it is a link */
}

bool skep_fs_make_directories(SkepFileSystem *fs, const char *path, GError **error)
{
    g_autofree char *normal = skep_path_normalize(path, error);
    return normal != NULL && make_directory(fs, normal, error);
}

/* An entry of a directory that the sandbox has admitted. */
typedef struct {
    char *path;
    const char *name;
    int parent;
} Entry;

static void entry_clear(Entry *entry)
{
    if (entry->path != NULL && entry->parent >= 0)
        close(entry->parent);
    g_free(entry->path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Entry, entry_clear)

static bool locate_entry(SkepFileSystem *fs, const char *path, SkepAccess access, Entry *entry,
                         GError **error)
{
    entry->path = skep_path_normalize(path, error);
    if (entry->path == NULL)
        return false;
    entry->parent = skep_sandbox_locate_parent(fs, entry->path, access, &entry->name, error);
    return entry->parent >= 0;
}

bool skep_fs_rename(SkepFileSystem *fs, const char *from, const char *to, GError **error)
{
    g_auto(Entry) source = { 0 };
    g_auto(Entry) target = { 0 };
    if (!locate_entry(fs, from, SKEP_ACCESS_REMOVE, &source, error) ||
        !locate_entry(fs, to, SKEP_ACCESS_CREATE, &target, error))
        return false;
    if (renameat2(source.parent, source.name, target.parent, target.name, RENAME_NOREPLACE) == 0)
        return true;
    return skep_fs_fail(error, "move", errno == EEXIST ? target.path : source.path);
}

static bool remove_entry(int parent, const char *name, const char *path, bool recursive,
                         GError **error);

static bool remove_contents(int parent, const char *name, const char *path, GError **error)
{
    g_autoptr(DIR) directory = open_directory(parent, name);
    if (directory == NULL)
        return skep_fs_fail(error, "remove", path);
    for (const char *child = next_name(directory); child != NULL; child = next_name(directory)) {
        if (!remove_entry(dirfd(directory), child, path, true, error))
            return false;
    }
    return errno == 0 || skep_fs_fail(error, "remove", path);
}

static bool remove_entry(int parent, const char *name, const char *path, bool recursive,
                         GError **error)
{
    if (unlinkat(parent, name, 0) == 0)
        return true;
    if (errno != EISDIR)
        return skep_fs_fail(error, "remove", path);
    if (recursive && !(skep_check_stack(error) && remove_contents(parent, name, path, error)))
        return false;
    return unlinkat(parent, name, AT_REMOVEDIR) == 0 || skep_fs_fail(error, "remove", path);
}

bool skep_fs_remove(SkepFileSystem *fs, const char *path, bool recursive, GError **error)
{
    g_auto(Entry) entry = { 0 };
    return locate_entry(fs, path, SKEP_ACCESS_REMOVE, &entry, error) &&
           remove_entry(entry.parent, entry.name, entry.path, recursive, error);
}

bool skep_fs_sync_directory(SkepFileSystem *fs, const char *path, GError **error)
{
    g_autofree char *normal = skep_path_normalize(path, error);
    g_auto(SkepDescriptor) located = normal ? skep_sandbox_locate(fs, normal, error) : -1;
    if (located < 0)
        return false;
    g_auto(SkepDescriptor) directory = skep_sandbox_reopen(located, O_RDONLY | O_DIRECTORY);
    return (directory >= 0 && fsync(directory) == 0) || skep_fs_fail(error, "sync", normal);
}
