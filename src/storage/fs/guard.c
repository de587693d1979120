/* guard.c - what privileges add to the sandbox's own rules. */
#include "storage/fs/guard.h"

#include "storage/fs/links.h"

SkepFileSystem *skep_fs_guarded(const SkepFileSystem *fs, SkepArena *arena, SkepGuard guard)
{
    SkepFileSystem *guarded = skep_arena_copy(arena, fs, sizeof *fs);
    guarded->guard = skep_arena_copy(arena, &guard, sizeof guard);
    return guarded;
}

bool skep_fs_guard_entries(const SkepFileSystem *fs, SkepArena *arena, const char *folder,
                           SkepFileStatusList entries, GError **error)
{
    const SkepGuard *guard = fs->guard;
    if (guard == NULL)
        return true;
    const char *real_folder = skep_path_resolve(arena, folder);
    for (size_t i = 0; i < entries.n; i++) {
        g_autofree char *real =
            g_build_filename(real_folder, strrchr(entries.items[i].path, '/'), NULL);
        if (!entries.items[i].is_directory &&
            !guard->admits(guard->data, real, folder, SKEP_ACCESS_READ, error))
            return false;
    }
    return true;
}

void skep_fs_distrust_links(SkepFileSystem *fs, const char *shielded)
{
    fs->shielded = shielded;
}
