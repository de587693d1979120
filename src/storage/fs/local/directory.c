/* directory.c - looking at, making, moving and removing the entries of directories. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "storage/fs/sandbox.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

static bool stat_checked(SkepFileSystem *fs, const char *path, struct stat *details, GError **error)
{
    g_auto(SkepDescriptor) located = skep_sandbox_locate(fs, path, error);
    if (located < 0)
        return false;
    return fstat(located, details) == 0 || skep_fs_fail(error, "examine", path);
}

static bool stat_path(SkepFileSystem *fs, SkepArena *arena, const char *path,
                      SkepFileStatus *status, GError **error)
{
    struct stat details;
    if (!stat_checked(fs, path, &details, error))
        return false;
    *status = skep_file_status_from_stat(skep_arena_strdup(arena, path), &details);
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
    skep_file_statuses_add(arena, entries, skep_file_status_from_stat(path, &details));
    return true;
}

static bool list_directory(SkepFileSystem *fs, SkepArena *arena, const char *path,
                           SkepFileStatusList *entries, GError **error)
{
    g_auto(SkepDescriptor) located = skep_sandbox_locate(fs, path, error);
    if (located < 0)
        return false;
    g_autoptr(DIR) directory = open_directory(located, ".");
    if (directory == NULL)
        return skep_fail_errno(error, "list", path);
    for (const char *name = next_name(directory); name != NULL; name = next_name(directory)) {
        if (!list_entry(fs, arena, directory, path, name, entries, error))
            return false;
    }
    return errno == 0 || skep_fail_errno(error, "list", path);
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

static bool rename_path(SkepFileSystem *fs, const char *from, const char *to, GError **error)
{
    const char *old_name = NULL;
    const char *new_name = NULL;
    g_auto(SkepDescriptor) source =
        skep_sandbox_locate_parent(fs, from, SKEP_ACCESS_REMOVE, &old_name, error);
    g_auto(SkepDescriptor) target =
        source < 0 ? -1 : skep_sandbox_locate_parent(fs, to, SKEP_ACCESS_CREATE, &new_name, error);
    if (target < 0)
        return false;
    return renameat2(source, old_name, target, new_name, RENAME_NOREPLACE) == 0 ||
           skep_fs_fail(error, "move", errno == EEXIST ? to : from);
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

static bool remove_path(SkepFileSystem *fs, const char *path, bool recursive, GError **error)
{
    const char *name = NULL;
    g_auto(SkepDescriptor) parent =
        skep_sandbox_locate_parent(fs, path, SKEP_ACCESS_REMOVE, &name, error);
    return parent >= 0 && remove_entry(parent, name, path, recursive, error);
}

static bool sync_directory(SkepFileSystem *fs, const char *path, GError **error)
{
    g_auto(SkepDescriptor) located = skep_sandbox_locate(fs, path, error);
    if (located < 0)
        return false;
    g_auto(SkepDescriptor) directory = skep_sandbox_reopen(located, O_RDONLY | O_DIRECTORY);
    return (directory >= 0 && fsync(directory) == 0) || skep_fs_fail(error, "sync", path);
}

static bool check_change(SkepFileSystem *fs, const char *path, bool removing, GError **error)
{
    const char *name = NULL;
    SkepAccess access = removing ? SKEP_ACCESS_REMOVE : SKEP_ACCESS_CREATE;
    g_auto(SkepDescriptor) parent = skep_sandbox_locate_parent(fs, path, access, &name, error);
    if (parent < 0)
        return false;
    if (faccessat(parent, ".", W_OK | X_OK, AT_EACCESS) != 0)
        return skep_fail_errno(error, removing ? "remove" : "create", path);

    /* Moving a directory rewrites its `..` entry. */
    struct stat details;
    if (removing && fstatat(parent, name, &details, AT_SYMLINK_NOFOLLOW) == 0 &&
        S_ISDIR(details.st_mode) && faccessat(parent, name, W_OK, AT_EACCESS) != 0)
        return skep_fail_errno(error, "remove", path);
    return true;
}

const SkepBackend skep_local_backend = {
    .stat = stat_path,
    .list = list_directory,
    .make_directories = make_directory,
    .rename = rename_path,
    .remove = remove_path,
    .sync_directory = sync_directory,
    .check_change = check_change,
    .open = skep_local_open,
    .create = skep_local_create,
};
