/* access.h - asking whether a change to the file system would be allowed, without making it. */
#pragma once

#include "storage/fs/fs.h"

/* Whether the sandbox and the system let an entry be made at `path`, in a folder that exists. With
 * `removing`, whether they let the one that is there be moved or removed. */
bool skep_fs_check_change(SkepFileSystem *fs, const char *path, bool removing, GError **error);

/* Like skep_fs_stat(), but a missing path is no error: status->path is then NULL. */
bool skep_fs_probe(SkepFileSystem *fs, SkepArena *arena, const char *path, SkepFileStatus *status,
                   GError **error);
