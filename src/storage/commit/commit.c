/* commit.c - staging folders, the commit point, and finishing what was left half done. */
#include "storage/commit/commit.h"

#include "storage/commit/object_steps.h"
#include "storage/commit/shared.h"
#include "storage/fs/access.h"
#include "storage/fs/path.h"

struct SkepCommitter {
    SkepFileSystem *fs;
    SkepJournal *journal;
    SkepLockTable *locks;
    SkepSharing sharing; /* its coordinator is NULL unless other daemons share the catalog */
    SkepHistory *history;
    char *warehouse;
    char *staging_name;
    char *staging_root; /* in the warehouse; holds a folder for each commit */
    uint64_t warehouse_device;

    GMutex mutex; /* guards what follows */
    bool has_staging_root;
    GPtrArray *unfinished; /* SkepCommits that are recorded and not carried out */
};

typedef struct {
    const char *near;
    const char *folder;
    bool remembered; /* by the journal */
} Staging;

struct SkepCommit {
    SkepCommitter *committer;
    gatomicrefcount references; /* its statement's, the history's and the unfinished list's */
    GMutex mutex;               /* guards the arena and the staging while files are written */
    SkepArena *arena;
    Staging *stagings;
    size_t n_stagings;
    size_t n_staged;
    SkepStepList steps;
    SkepLockKeys keys;
    SkepLockKeys pruned;
    int64_t record;
    SkepRecord shared_record; /* in its place, among several daemons */
    bool sets_aside, renames;
    bool keeps_staging;     /* a record may still need it */
    SkepSnapshot *snapshot; /* from just before it, so that deleting waits for its lock's release */
};

static bool is_shared(const SkepCommitter *committer)
{
    return committer->sharing.coordinator != NULL;
}

static void remove_staging(SkepCommitter *committer, const char *folder, bool remembered)
{
    g_autoptr(GError) failure = NULL;
    if (!skep_fs_remove(committer->fs, folder, true, &failure) &&
        failure->code != SKEP_ERROR_PATH_NOT_FOUND) {
        g_message("The next start will try again: %s", failure->message);
        return;
    }
    if (remembered) /* else the next start looks for it in vain */
        committer->journal->forget_staging(committer->journal, folder, NULL);
}

static void commit_unref(void *data)
{
    SkepCommit *commit = data;
    if (!g_atomic_ref_count_dec(&commit->references))
        return;
    for (size_t i = 0; i < commit->n_stagings && !commit->keeps_staging; i++)
        remove_staging(commit->committer, commit->stagings[i].folder,
                       commit->stagings[i].remembered);
    g_mutex_clear(&commit->mutex);
    skep_arena_free(commit->arena);
    g_free(commit);
}

static bool replay_journal(SkepCommitter *committer, GError **error)
{
    SkepJournal *journal = committer->journal;
    for (;;) {
        g_autoptr(SkepArena) arena = skep_arena_new(NULL);
        int64_t id = 0;
        SkepStepList steps = { 0 };
        if (!journal->read_oldest(journal, arena, &id, &steps, error))
            return false;
        if (steps.n == 0)
            return true;
        if (!skep_steps_apply(committer->fs, steps, true, error) ||
            !journal->retire(journal, id, true, error)) {
            g_prefix_error(error, "A write from before the last stop cannot be finished. ");
            return false;
        }
    }
}

/* Each record lies in one of its commit's staging folders, and may need them all. */
static bool finish_shared_commits(SkepCommitter *committer, const SkepSettings *settings,
                                  const GPtrArray *remembered)
{
    g_autoptr(SkepContext) context = skep_context_new(settings);
    g_autoptr(GError) failure = NULL;
    SkepFileStatus root = { 0 };
    SkepFileStatusList entries = { 0 };
    bool finished =
        skep_path_is_object(committer->staging_root) ||
        (skep_fs_probe(committer->fs, context->arena, committer->staging_root, &root, &failure) &&
         (root.path == NULL ||
          skep_fs_list(committer->fs, context->arena, root.path, &entries, &failure)));
    for (size_t i = 0; finished && i < entries.n; i++)
        finished =
            skep_shared_recover(&committer->sharing, context, entries.items[i].path, &failure);
    for (guint i = 0; finished && i < remembered->len; i++)
        finished =
            skep_shared_recover(&committer->sharing, context, remembered->pdata[i], &failure);
    if (!finished)
        g_message("A write from before the last stop waits for the next use of its table: %s",
                  failure->message);
    return finished;
}

static bool recover(SkepCommitter *committer, const SkepSettings *settings, GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    SkepFileStatus warehouse = { 0 };
    bool is_local = !skep_path_is_object(committer->warehouse);
    if ((is_local &&
         !skep_fs_stat(committer->fs, arena, committer->warehouse, &warehouse, error)) ||
        (!is_shared(committer) && !replay_journal(committer, error)) ||
        !committer->journal->list_staging(committer->journal, folders, error))
        return false;
    committer->warehouse_device = warehouse.identity.device;
    if (is_shared(committer) && !finish_shared_commits(committer, settings, folders))
        return true;
    for (guint i = 0; i < folders->len; i++)
        remove_staging(committer, folders->pdata[i], true);
    if (is_local)
        remove_staging(committer, committer->staging_root, false);
    return true;
}

SkepCommitter *skep_committer_new(const SkepSettings *settings, SkepFileSystem *fs,
                                  SkepJournal *journal, const char *warehouse,
                                  const char *daemon_id, GError **error)
{
    SkepCommitter *committer = g_new0(SkepCommitter, 1);
    committer->fs = fs;
    committer->journal = journal;
    committer->locks = skep_lock_table_new();
    committer->sharing = (SkepSharing){ fs, committer->locks, journal->coordinator };
    committer->history = skep_history_new();
    committer->warehouse = g_strdup(warehouse);
    committer->staging_name = g_strconcat(SKEP_STAGING_PREFIX, daemon_id, NULL);
    committer->unfinished = g_ptr_array_new_with_free_func(commit_unref);
    g_mutex_init(&committer->mutex);
    if (warehouse == NULL)
        return committer;
    committer->staging_root = g_build_filename(warehouse, committer->staging_name, NULL);
    if (recover(committer, settings, error))
        return committer;
    skep_committer_free(committer);
    return NULL;
}

void skep_committer_free(SkepCommitter *committer)
{
    skep_history_free(committer->history);
    g_ptr_array_unref(committer->unfinished);
    if (committer->has_staging_root)
        skep_fs_remove(committer->fs, committer->staging_root, false, NULL); /* if it is empty */
    skep_lock_table_free(committer->locks);
    g_mutex_clear(&committer->mutex);
    g_free(committer->staging_root);
    g_free(committer->staging_name);
    g_free(committer->warehouse);
    g_free(committer);
}

static bool carry_out(SkepCommit *commit, bool replaying, GError **error)
{
    SkepCommitter *committer = commit->committer;
    SkepJournal *journal = committer->journal;
    bool done = is_shared(committer)
                    ? skep_shared_end(&committer->sharing, &commit->shared_record, false, error)
                    : skep_steps_apply(committer->fs, commit->steps, replaying, error) &&
                          journal->retire(journal, commit->record, commit->sets_aside, error);
    commit->keeps_staging = !done;
    return done;
}

static bool finish_unfinished(SkepCommitter *committer, SkepLockKeys keys, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&committer->mutex);
    for (guint i = committer->unfinished->len; i-- > 0;) {
        SkepCommit *commit = committer->unfinished->pdata[i];
        if (!skep_lock_keys_overlap(commit->keys, keys))
            continue;
        if (!carry_out(commit, true, error)) {
            g_prefix_error(error, "The table is blocked until an earlier write, which is safe, "
                                  "can be put in place. ");
            return false;
        }
        g_ptr_array_remove_index(committer->unfinished, i);
    }
    return true;
}

SkepLock *skep_committer_lock(SkepCommitter *committer, const SkepContext *context,
                              SkepLockMode mode, SkepLockKeys keys, GError **error)
{
    if (is_shared(committer))
        return skep_shared_lock(&committer->sharing, context, mode, keys, error);
    g_autoptr(SkepLock) lock = skep_lock_acquire(committer->locks, context, mode, keys, error);
    if (lock == NULL || !finish_unfinished(committer, keys, error))
        return NULL;
    return g_steal_pointer(&lock);
}

SkepSnapshot *skep_committer_snapshot(SkepCommitter *committer)
{
    return skep_snapshot_new(committer->history);
}

SkepCommit *skep_commit_new(SkepCommitter *committer)
{
    SkepCommit *commit = g_new0(SkepCommit, 1);
    commit->committer = committer;
    commit->arena = skep_arena_new(NULL);
    g_atomic_ref_count_init(&commit->references);
    g_mutex_init(&commit->mutex);
    return commit;
}

void skep_commit_free(SkepCommit *commit)
{
    skep_snapshot_free(commit->snapshot);
    commit_unref(commit);
}

static bool make_staging_root(SkepCommitter *committer, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&committer->mutex);
    if (!committer->has_staging_root)
        committer->has_staging_root =
            skep_fs_make_directories(committer->fs, committer->staging_root, error) &&
            skep_fs_sync_directory(committer->fs, committer->warehouse, error);
    return committer->has_staging_root;
}

static bool find_existing_folder(SkepCommit *commit, const char *near, SkepFileStatus *folder,
                                 GError **error)
{
    g_autofree char *path = g_strdup(near);
    while (skep_fs_probe(commit->committer->fs, commit->arena, path, folder, error)) {
        if (folder->is_directory)
            return true;
        char *parent = g_path_get_dirname(path);
        g_free(path);
        path = parent;
    }
    return false;
}

/* A local warehouse's staging is all in one place, which start-up empties. Any other is remembered
 * by the journal before it is made. */
static const Staging *add_staging(SkepCommit *commit, const char *near, GError **error)
{
    SkepCommitter *committer = commit->committer;
    SkepFileStatus host;
    if (!find_existing_folder(commit, near, &host, error))
        return NULL;
    bool outside = committer->warehouse == NULL ||
                   !skep_path_is_within(host.path, committer->warehouse) ||
                   host.identity.device != committer->warehouse_device;
    uint64_t tag = (uint64_t) g_random_int() << 32 | g_random_int();
    const char *folder = outside
                             ? skep_arena_printf(commit->arena, "%s/%s-%016" G_GINT64_MODIFIER "x",
                                                 host.path, committer->staging_name, tag)
                             : skep_arena_printf(commit->arena, "%s/%016" G_GINT64_MODIFIER "x",
                                                 committer->staging_root, tag);
    bool ready = outside
                     ? skep_fs_check_change(committer->fs, folder, false, error) &&
                           committer->journal->remember_staging(committer->journal, folder, error)
                     : make_staging_root(committer, error);
    if (!ready)
        return NULL;
    commit->stagings =
        skep_arena_grow_array(commit->arena, commit->stagings, commit->n_stagings, sizeof(Staging));
    Staging *staging = &commit->stagings[commit->n_stagings++];
    *staging = (Staging){ skep_arena_strdup(commit->arena, near), folder, outside };
    return skep_path_is_object(folder) || skep_fs_make_directories(committer->fs, folder, error)
               ? staging
               : NULL;
}

const char *skep_commit_stage(SkepCommit *commit, const char *near, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&commit->mutex);
    const Staging *staging = NULL;
    for (size_t i = 0; i < commit->n_stagings && staging == NULL; i++) {
        if (strcmp(commit->stagings[i].near, near) == 0)
            staging = &commit->stagings[i];
    }
    if (staging == NULL)
        staging = add_staging(commit, near, error);
    if (staging == NULL)
        return NULL;
    return skep_arena_printf(commit->arena, "%s/%zu", staging->folder, commit->n_staged++);
}

static void add_step(SkepCommit *commit, SkepStepKind kind, const char *source, const char *target)
{
    SkepArena *arena = commit->arena;
    SkepStep step = { kind, skep_arena_strdup(arena, source), skep_arena_strdup(arena, target) };
    skep_steps_add(arena, &commit->steps, step);
}

void skep_commit_make_folder(SkepCommit *commit, const char *folder)
{
    add_step(commit, SKEP_STEP_MAKE_FOLDER, NULL, folder);
}

bool skep_commit_set_aside(SkepCommit *commit, const char *path, const char *near, GError **error)
{
    const char *target = skep_commit_stage(commit, near, error);
    if (target == NULL)
        return false;
    add_step(commit, SKEP_STEP_SET_ASIDE, path, target);
    commit->sets_aside = true;
    return true;
}

void skep_commit_publish(SkepCommit *commit, const char *staged, const char *target)
{
    add_step(commit, SKEP_STEP_PUBLISH, staged, target);
}

void skep_commit_rename(SkepCommit *commit, const char *folder, const char *target)
{
    add_step(commit, SKEP_STEP_RENAME, folder, target);
    commit->renames = true;
}

void skep_commit_prune(SkepCommit *commit, const char *folder)
{
    skep_lock_keys_add(commit->arena, &commit->pruned, skep_arena_strdup(commit->arena, folder));
}

/* The record names staged files, so they must be found after a power cut. */
static bool sync_staging(SkepCommit *commit, GError **error)
{
    SkepFileSystem *fs = commit->committer->fs;
    for (size_t i = 0; i < commit->n_stagings; i++) {
        g_autofree char *parent = g_path_get_dirname(commit->stagings[i].folder);
        if (!skep_fs_sync_directory(fs, commit->stagings[i].folder, error) ||
            !skep_fs_sync_directory(fs, parent, error))
            return false;
    }
    return true;
}

static void block_keys(SkepCommit *commit, SkepLockKeys keys)
{
    SkepCommitter *committer = commit->committer;
    for (size_t i = 0; i < keys.n; i++)
        skep_lock_keys_add(commit->arena, &commit->keys,
                           skep_arena_strdup(commit->arena, keys.items[i]));
    g_atomic_ref_count_inc(&commit->references);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&committer->mutex);
    g_ptr_array_add(committer->unfinished, commit);
}

static SkepRecordOutcome write_shared_record(SkepCommit *commit, SkepLockKeys keys,
                                             SkepLock *const *held,
                                             const SkepCatalogChanges *changes, GError **error)
{
    const SkepSharing *sharing = &commit->committer->sharing;
    SkepRecord *record = &commit->shared_record;
    GBytes *prepared =
        sharing->coordinator->prepare(sharing->coordinator, changes, keys, commit->steps, error);
    if (prepared == NULL)
        return SKEP_RECORD_REFUSED;
    skep_arena_own(commit->arena, prepared, (GDestroyNotify) g_bytes_unref);
    *record = (SkepRecord){ NULL, keys, commit->steps, prepared };
    if (skep_shared_needs_record(record)) {
        if (commit->n_stagings == 0) { /* it only renames, within a table or beside one */
            g_autofree char *near = g_path_get_dirname(keys.marks[0]);
            if (add_staging(commit, near, error) == NULL || !sync_staging(commit, error))
                return SKEP_RECORD_REFUSED;
        }
        record->staging = commit->stagings[0].folder;
    }
    return skep_shared_begin(sharing, record, held, error);
}

bool skep_commit_finish(SkepCommit *commit, SkepLockKeys keys, SkepLock *const *held,
                        const SkepCatalogChanges *changes, GError **error)
{
    SkepCommitter *committer = commit->committer;
    if (!skep_object_steps_spell_out(committer->fs, commit->arena, &commit->steps, error) ||
        !skep_steps_check(committer->fs, commit->steps, error) || !sync_staging(commit, error))
        return false;
    SkepRecordOutcome outcome = is_shared(committer)
                                    ? write_shared_record(commit, keys, held, changes, error)
                                    : committer->journal->record(committer->journal, commit->steps,
                                                                 changes, &commit->record, error);
    commit->keeps_staging = outcome != SKEP_RECORD_REFUSED && commit->steps.n > 0;
    if (outcome != SKEP_RECORD_WRITTEN)
        return false;

    if (commit->sets_aside || commit->renames) {
        g_atomic_ref_count_inc(&commit->references);
        commit->snapshot =
            skep_history_append(committer->history, commit->steps, commit_unref, commit);
    }
    g_autoptr(GError) failure = NULL;
    if (commit->steps.n > 0 && !carry_out(commit, false, &failure)) {
        g_message("A committed write is not in place yet, and blocks its table: %s",
                  failure->message);
        if (!is_shared(committer)) /* else its marks do that */
            block_keys(commit, keys);
        return true;
    }
    for (size_t i = 0; i < commit->pruned.n; i++)
        skep_fs_remove(committer->fs, commit->pruned.items[i], false, NULL);
    return true;
}
