/* history.c - the chain of commits that moved files. A snapshot is one of its links. */
#include "storage/commit/history.h"

#include "storage/fs/objects.h"
#include "storage/fs/path.h"

struct SkepSnapshot {
    gatomicrefcount references;
    /* The commit that ended this state of the files; set once, `next` last. */
    GHashTable *moves;
    GDestroyNotify release;
    void *data;
    SkepSnapshot *_Atomic next;
};

struct SkepHistory {
    GMutex mutex;
    SkepSnapshot *current;
};

static SkepSnapshot *link_new(void)
{
    SkepSnapshot *link = g_new0(SkepSnapshot, 1);
    g_atomic_ref_count_init(&link->references);
    return link;
}

SkepHistory *skep_history_new(void)
{
    SkepHistory *history = g_new0(SkepHistory, 1);
    g_mutex_init(&history->mutex);
    history->current = link_new();
    return history;
}

void skep_history_free(SkepHistory *history)
{
    skep_snapshot_free(history->current);
    g_mutex_clear(&history->mutex);
    g_free(history);
}

SkepSnapshot *skep_history_append(SkepHistory *history, SkepStepList steps, GDestroyNotify release,
                                  void *data)
{
    GHashTable *moves = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (const SkepStep *step = steps.items; step < steps.items + steps.n; step++) {
        if (step->kind == SKEP_STEP_SET_ASIDE || step->kind == SKEP_STEP_RENAME)
            g_hash_table_insert(moves, g_strdup(step->source), g_strdup(step->target));
    }
    SkepSnapshot *next = link_new();
    g_atomic_ref_count_inc(&next->references); /* the history's, and the link's before it */

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&history->mutex);
    SkepSnapshot *ended = history->current;
    ended->moves = moves;
    ended->release = release;
    ended->data = data;
    ended->next = next;
    history->current = next;
    return ended;
}

SkepSnapshot *skep_snapshot_new(SkepHistory *history)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&history->mutex);
    g_atomic_ref_count_inc(&history->current->references);
    return history->current;
}

void skep_snapshot_free(SkepSnapshot *snapshot)
{
    while (snapshot != NULL && g_atomic_ref_count_dec(&snapshot->references)) {
        SkepSnapshot *next = snapshot->next;
        if (next != NULL) {
            snapshot->release(snapshot->data);
            g_hash_table_unref(snapshot->moves);
        }
        g_free(snapshot);
        snapshot = next;
    }
}

/* Where a commit put `path`, alone or with a folder around it; NULL if it left it. */
static char *follow(GHashTable *moves, const char *path)
{
    g_autofree char *prefix = g_strdup(path);
    for (char *end = prefix + strlen(prefix); end != NULL; end = strrchr(prefix, '/')) {
        *end = '\0';
        const char *target = g_hash_table_lookup(moves, prefix);
        if (target != NULL)
            return g_strconcat(target, path + (end - prefix), NULL);
    }
    return NULL;
}

static GPtrArray *find_later_places(const void *snapshot, const char *path)
{
    GPtrArray *places = g_ptr_array_new_with_free_func(g_free);
    for (const SkepSnapshot *link = snapshot; link->next != NULL; link = link->next) {
        char *moved = follow(link->moves, path);
        if (moved != NULL) {
            g_ptr_array_add(places, moved);
            path = moved;
        }
    }
    return places;
}

static bool is_listed_file(const SkepFile *file, const SkepFileStatus *listed)
{
    const SkepFileIdentity *identity = &skep_file_status(file)->identity;
    return identity->device == listed->identity.device && identity->inode == listed->identity.inode;
}

/* A file only moves forward along the chain, and a move is announced before it is made. So trying
 * each of its places in turn finds it, even while a commit is under way. */
SkepFile *skep_snapshot_open(const SkepSnapshot *snapshot, SkepFileSystem *fs,
                             const SkepFileStatus *listed, GError **error)
{
    if (skep_path_is_object(listed->path))
        return skep_fs_open_object(fs, listed, (SkepMoveFinder){ find_later_places, snapshot },
                                   error);
    g_autoptr(GError) failure = NULL;
    g_autoptr(SkepFile) first = skep_fs_open(fs, listed->path, &failure);
    if (first != NULL && is_listed_file(first, listed))
        return g_steal_pointer(&first);

    for (guint i = 0;; i++) {
        g_autoptr(GPtrArray) places = find_later_places(snapshot, listed->path);
        if (i >= places->len)
            break;
        g_autoptr(SkepFile) file = skep_fs_open(fs, places->pdata[i], NULL);
        if (file != NULL && is_listed_file(file, listed))
            return g_steal_pointer(&file);
    }
    if (failure != NULL && failure->code != SKEP_ERROR_PATH_NOT_FOUND)
        g_propagate_error(error, g_steal_pointer(&failure));
    else
        skep_error_set(error, SKEP_ERROR_FAILED_READ_FILE__FILE_NOT_EXIST, SKEP_NO_SPAN,
                       "Another program removed or replaced %s while the statement was reading "
                       "its table. Run the statement again.",
                       listed->path);
    return NULL;
}
