/* guard.h - what privileges add to the sandbox's own rules. */
#pragma once

#include "storage/fs/sandbox.h"

struct SkepGuard {
    /* Asked from any thread, once the sandbox has admitted `path`, which leads to `real`. */
    bool (*admits)(const void *data, const char *real, const char *path, SkepAccess access,
                   GError **error);
    const void *data;
};

/* A view of `fs`, in the arena, that reaches only what the guard admits too. */
SkepFileSystem *skep_fs_guarded(const SkepFileSystem *fs, SkepArena *arena, SkepGuard guard);
/* A listed file may be read from the cache, and never opened. So a folder is listed only if the
 * guard admits each file in it. */
bool skep_fs_guard_entries(const SkepFileSystem *fs, SkepArena *arena, const char *folder,
                           SkepFileStatusList entries, GError **error);

/* From now on, links are followed only as skep_check_links() allows. Whoever can write to a table's
 * folder could otherwise make it read another's files. `shielded` must outlive the file system. */
void skep_fs_distrust_links(SkepFileSystem *fs, const char *shielded);
