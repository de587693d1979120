/* steps.c - checking and carrying out the steps of a journal record.
 *
 * Every step can tell whether it is done. One that sets aside is done when its target exists, since
 * a later step may have put something new at its source; so nothing that was set aside may be
 * deleted before the record is durably retired. The others are done when their source is gone. */
#include <limits.h>

#include "storage/commit/object_steps.h"
#include "storage/fs/access.h"
#include "storage/fs/path.h"

typedef struct {
    SkepFileSystem *fs;
    SkepArena *arena;
    GHashTable *folders; /* that are known to be usable */
    GHashTable *changed; /* folders to sync */
} Walk;

static Walk walk_new(SkepFileSystem *fs)
{
    return (Walk){
        .fs = fs,
        .arena = skep_arena_new(NULL),
        .folders = g_hash_table_new(g_str_hash, g_str_equal),
        .changed = g_hash_table_new(g_str_hash, g_str_equal),
    };
}

static void walk_clear(Walk *walk)
{
    g_hash_table_unref(walk->changed);
    g_hash_table_unref(walk->folders);
    skep_arena_free(walk->arena);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Walk, walk_clear)

void skep_steps_add(SkepArena *arena, SkepStepList *steps, SkepStep step)
{
    steps->items = skep_arena_grow_array(arena, steps->items, steps->n, sizeof(SkepStep));
    steps->items[steps->n++] = step;
}

static char *parent_of(Walk *walk, const char *path)
{
    size_t length = (size_t) (strrchr(path, '/') - path);
    return skep_arena_strndup(walk->arena, path, MAX(length, 1));
}

bool skep_fail_not_folder(GError **error, const char *path)
{
    return skep_fail(error, SKEP_ERROR_PATH_ALREADY_EXISTS,
                     "Cannot write into %s: it is a file, not a folder.", path);
}

/* On overlayfs a file has its layer's device, so a file is judged by its folder. */
static bool check_same_device(Walk *walk, const SkepFileStatus *source,
                              const SkepFileStatus *folder, const char *path, GError **error)
{
    SkepFileStatus holder = *source;
    if (!source->is_directory && source->identity.device != folder->identity.device &&
        !skep_fs_stat(walk->fs, walk->arena, parent_of(walk, source->path), &holder, error))
        return false;
    return holder.identity.device == folder->identity.device ||
           skep_fail(error, SKEP_ERROR_IO_ERROR,
                     "Cannot move %s to %s, which is on another file system.", source->path, path);
}

/* Whether `path`, with any folders that are missing above it, can be made on this device. */
static bool check_target(Walk *walk, const char *path, const SkepFileStatus *source, GError **error)
{
    if (strlen(strrchr(path, '/') + 1) > NAME_MAX || strlen(path) >= PATH_MAX)
        return skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED,
                         "The path %.300s is too long: a name in it may have %d bytes.", path,
                         NAME_MAX);
    char *parent = parent_of(walk, path);
    if (!g_hash_table_add(walk->folders, parent))
        return true;
    SkepFileStatus folder;
    if (!skep_fs_probe(walk->fs, walk->arena, parent, &folder, error))
        return false;
    if (folder.path == NULL)
        return check_target(walk, parent, source, error);
    if (!folder.is_directory)
        return skep_fail_not_folder(error, parent);
    return (source == NULL || check_same_device(walk, source, &folder, path, error)) &&
           skep_fs_check_change(walk->fs, path, false, error);
}

static bool check_folder(Walk *walk, const char *path, GError **error)
{
    SkepFileStatus status;
    if (!skep_fs_probe(walk->fs, walk->arena, path, &status, error))
        return false;
    if (status.path == NULL)
        return check_target(walk, path, NULL, error);
    return status.is_directory || skep_fail_not_folder(error, path);
}

static bool check_step(Walk *walk, const SkepStep *step, GError **error)
{
    if (skep_path_is_object(step->target))
        return true;
    if (step->kind == SKEP_STEP_MAKE_FOLDER)
        return check_folder(walk, step->target, error);
    SkepFileStatus source;
    if (!skep_fs_stat(walk->fs, walk->arena, step->source, &source, error))
        return false;
    if (step->kind != SKEP_STEP_PUBLISH &&
        !skep_fs_check_change(walk->fs, step->source, true, error))
        return false;
    if (step->kind == SKEP_STEP_SET_ASIDE)
        g_hash_table_remove(walk->folders, parent_of(walk, step->target));
    return check_target(walk, step->target, &source, error);
}

bool skep_steps_check(SkepFileSystem *fs, SkepStepList steps, GError **error)
{
    g_auto(Walk) walk = walk_new(fs);
    for (size_t i = 0; i < steps.n; i++) {
        if (!check_step(&walk, &steps.items[i], error))
            return false;
    }
    return skep_object_steps_check(fs, steps, error);
}

static bool make_folder(Walk *walk, const char *path, GError **error)
{
    if (g_hash_table_contains(walk->folders, path))
        return true;
    SkepFileStatus status;
    if (!skep_fs_probe(walk->fs, walk->arena, path, &status, error))
        return false;
    if (status.path == NULL) {
        char *parent = parent_of(walk, path);
        if (!make_folder(walk, parent, error) || !skep_fs_make_directories(walk->fs, path, error))
            return false;
        g_hash_table_add(walk->changed, parent);
    }
    g_hash_table_add(walk->folders, (char *) path);
    return true;
}

static bool is_done(Walk *walk, const SkepStep *step, bool *done, GError **error)
{
    SkepFileStatus source;
    SkepFileStatus target = { 0 };
    if (!skep_fs_probe(walk->fs, walk->arena, step->source, &source, error) ||
        (step->kind == SKEP_STEP_SET_ASIDE &&
         !skep_fs_probe(walk->fs, walk->arena, step->target, &target, error)))
        return false;
    *done = source.path == NULL || target.path != NULL;
    return true;
}

static bool apply_step(Walk *walk, const SkepStep *step, bool replaying, GError **error)
{
    if (skep_path_is_object(step->target))
        return true;
    char *folder = parent_of(walk, step->target);
    if (step->kind == SKEP_STEP_MAKE_FOLDER) {
        if (replaying)
            g_hash_table_add(walk->changed, folder);
        return make_folder(walk, step->target, error);
    }
    g_hash_table_add(walk->changed, folder);
    if (step->kind != SKEP_STEP_PUBLISH) {
        g_hash_table_add(walk->changed, parent_of(walk, step->source));
        g_hash_table_remove_all(walk->folders);
    }
    bool done = false;
    if (replaying && !is_done(walk, step, &done, error))
        return false;
    return done || (make_folder(walk, folder, error) &&
                    skep_fs_rename(walk->fs, step->source, step->target, error));
}

/* An earlier attempt may have made folders, and not got as far as syncing their parents. */
static void add_ancestors(Walk *walk)
{
    guint n_folders = 0;
    g_autofree char **folders = (char **) g_hash_table_get_keys_as_array(walk->changed, &n_folders);
    for (guint i = 0; i < n_folders; i++) {
        char *folder = parent_of(walk, folders[i]);
        while (g_hash_table_add(walk->changed, folder))
            folder = parent_of(walk, folder);
    }
}

static bool sync_changed(Walk *walk, GError **error)
{
    GHashTableIter iterator;
    gpointer folder = NULL;
    g_hash_table_iter_init(&iterator, walk->changed);
    while (g_hash_table_iter_next(&iterator, &folder, NULL)) {
        g_autoptr(GError) failure = NULL;
        if (skep_fs_sync_directory(walk->fs, folder, &failure) ||
            failure->code == SKEP_ERROR_PATH_NOT_FOUND ||
            failure->code == SKEP_ERROR_PATH_NOT_ALLOWED)
            continue;
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    return true;
}

bool skep_steps_apply(SkepFileSystem *fs, SkepStepList steps, bool replaying, GError **error)
{
    g_auto(Walk) walk = walk_new(fs);
    for (size_t i = 0; i < steps.n; i++) {
        if (!apply_step(&walk, &steps.items[i], replaying, error))
            return false;
    }
    if (replaying)
        add_ancestors(&walk);
    return sync_changed(&walk, error) && skep_object_steps_apply(fs, steps, error);
}
