/* access.c - asking whether a change to the file system would be allowed, without making it. */
#include "storage/fs/access.h"

#include <fcntl.h>

#include "storage/fs/path.h"
#include "storage/fs/sandbox.h"

bool skep_fs_check_change(SkepFileSystem *fs, const char *path, bool removing, GError **error)
{
    g_autofree char *normal = skep_path_normalize(path, error);
    if (normal == NULL)
        return false;
    const char *name = NULL;
    SkepAccess access = removing ? SKEP_ACCESS_REMOVE : SKEP_ACCESS_CREATE;
    g_auto(SkepDescriptor) parent = skep_sandbox_locate_parent(fs, normal, access, &name, error);
    if (parent < 0)
        return false;
    if (faccessat(parent, ".", W_OK | X_OK, AT_EACCESS) != 0)
        return skep_fail_errno(error, removing ? "remove" : "create", normal);

    /* Moving a directory rewrites its `..` entry. */
    struct stat details;
    if (removing && fstatat(parent, name, &details, AT_SYMLINK_NOFOLLOW) == 0 &&
        S_ISDIR(details.st_mode) && faccessat(parent, name, W_OK, AT_EACCESS) != 0)
        return skep_fail_errno(error, "remove", normal);
    return true;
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
