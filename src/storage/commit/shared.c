/* shared.c - the commit protocol among several daemons.
 *
 * The catalog may refuse a change, so it is told before any step that cannot be taken back: after
 * those that only add files, and before the first that moves one away. A new table or partition is
 * thus complete when other programs learn of it. */
#include "storage/commit/shared.h"

#include "base/parallel.h"
#include "storage/fs/objects.h"
#include "storage/fs/path.h"

static SkepStepList early_steps(SkepStepList steps)
{
    size_t n_early = 0;
    while (n_early < steps.n && (steps.items[n_early].kind == SKEP_STEP_MAKE_FOLDER ||
                                 steps.items[n_early].kind == SKEP_STEP_PUBLISH))
        n_early++;
    return (SkepStepList){ steps.items, n_early };
}

static SkepStepList late_steps(SkepStepList steps)
{
    size_t n_early = early_steps(steps).n;
    return (SkepStepList){ n_early == steps.n ? NULL : steps.items + n_early, steps.n - n_early };
}

static bool has_changes(const SkepRecord *record)
{
    return g_bytes_get_size(record->changes) > 0;
}

bool skep_shared_needs_record(const SkepRecord *record)
{
    size_t n_moves = 0;
    for (size_t i = 0; i < record->steps.n; i++)
        n_moves += record->steps.items[i].kind != SKEP_STEP_MAKE_FOLDER;
    return n_moves > 1 || (n_moves == 1 && has_changes(record)) || late_steps(record->steps).n > 0;
}

static bool withdraw_file(SkepFileSystem *fs, const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GError) failure = NULL;
    if ((skep_fs_remove(fs, path, false, &failure) &&
         skep_fs_sync_directory(fs, folder, &failure)) ||
        failure->code == SKEP_ERROR_PATH_NOT_FOUND)
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static bool take_back(const SkepSharing *sharing, const SkepRecord *record, GError **error)
{
    SkepFileSystem *fs = sharing->fs;
    SkepStepList steps = early_steps(record->steps);
    bool is_recorded = record->staging != NULL;
    if (is_recorded && !skep_record_set_verdict(fs, record, SKEP_VERDICT_REFUSED, error))
        return false;
    for (size_t i = 0; i < steps.n; i++) {
        if (steps.items[i].kind == SKEP_STEP_PUBLISH &&
            !withdraw_file(fs, steps.items[i].target, error))
            return false;
    }
    return !is_recorded || skep_record_retire(fs, record, error);
}

static SkepRecordOutcome tell_catalog(const SkepSharing *sharing, const SkepRecord *record,
                                      bool replaying, GError **error)
{
    if (!has_changes(record))
        return SKEP_RECORD_WRITTEN;
    SkepCoordinator *coordinator = sharing->coordinator;
    return coordinator->apply(coordinator, record->changes, replaying, error);
}

static bool confirm_all(SkepLock *const *held, GError **error)
{
    for (; *held != NULL; held++) {
        if (!skep_lock_confirm(*held, error))
            return false;
    }
    return true;
}

static SkepRecordOutcome doubt(GError **error, const GError *cause)
{
    skep_error_set(error, SKEP_ERROR_WRITE_OUTCOME_UNKNOWN, SKEP_NO_SPAN,
                   "The write was interrupted, and may or may not take effect. Look at the table "
                   "before you run it again. %s",
                   cause->message);
    return SKEP_RECORD_IN_DOUBT;
}

/* Whoever takes one of the locks after they are confirmed finds the marks, and then either finishes
 * the record or keeps it from being written. So a daemon that stalls cannot commit late. */
SkepRecordOutcome skep_shared_begin(const SkepSharing *sharing, const SkepRecord *record,
                                    SkepLock *const *held, GError **error)
{
    SkepFileSystem *fs = sharing->fs;
    bool is_recorded = record->staging != NULL;
    if ((is_recorded && !skep_record_write_marks(fs, record, error)) || !confirm_all(held, error)) {
        if (is_recorded)
            skep_record_remove_marks(fs, record, NULL);
        return SKEP_RECORD_REFUSED;
    }
    g_autoptr(GError) failure = NULL;
    SkepRecordOutcome outcome = SKEP_RECORD_REFUSED;
    if ((!is_recorded || skep_record_write(fs, record, &failure)) &&
        skep_steps_apply(fs, early_steps(record->steps), false, &failure) &&
        (!is_recorded || !has_changes(record) || confirm_all(held, &failure)))
        outcome = tell_catalog(sharing, record, false, &failure);
    if (outcome == SKEP_RECORD_WRITTEN)
        return outcome;
    if (outcome == SKEP_RECORD_IN_DOUBT || (is_recorded && !confirm_all(held, NULL)) ||
        !take_back(sharing, record, NULL))
        return doubt(error, failure);
    g_propagate_error(error, g_steal_pointer(&failure));
    return SKEP_RECORD_REFUSED;
}

/* A metastore makes the folder of each partition that it is told of. */
static void clear_rename_targets(SkepFileSystem *fs, SkepStepList steps)
{
    for (size_t i = 0; i < steps.n; i++) {
        if (steps.items[i].kind == SKEP_STEP_RENAME && !skep_path_is_object(steps.items[i].target))
            skep_fs_remove(fs, steps.items[i].target, false, NULL); /* if it is empty */
    }
}

bool skep_shared_end(const SkepSharing *sharing, const SkepRecord *record, bool replaying,
                     GError **error)
{
    SkepFileSystem *fs = sharing->fs;
    SkepStepList steps = late_steps(record->steps);
    if (record->staging == NULL)
        return true;
    if (steps.n > 0 && has_changes(record) &&
        !skep_record_set_verdict(fs, record, SKEP_VERDICT_TOLD, error))
        return false;
    clear_rename_targets(fs, steps);
    return skep_steps_apply(fs, steps, replaying, error) && skep_record_retire(fs, record, error);
}

/* Finishing for others. */

static SkepLock *lock_both(const SkepSharing *sharing, const SkepContext *context,
                           SkepLockMode mode, SkepLockKeys keys, GError **error)
{
    g_autoptr(SkepLock) lock = skep_lock_acquire(sharing->locks, context, mode, keys, error);
    SkepLease *lease = NULL;
    if (lock == NULL ||
        !sharing->coordinator->lock(sharing->coordinator, context, mode, keys, &lease, error))
        return NULL;
    skep_lock_extend(lock, lease);
    return g_steal_pointer(&lock);
}

static bool replay(const SkepSharing *sharing, const SkepRecord *record, GError **error)
{
    SkepVerdict verdict;
    if (!skep_record_get_verdict(sharing->fs, record, &verdict, error))
        return false;
    if (verdict == SKEP_VERDICT_OPEN) {
        g_autoptr(GError) failure = NULL;
        if (!skep_steps_apply(sharing->fs, early_steps(record->steps), true, error))
            return false;
        SkepRecordOutcome outcome = tell_catalog(sharing, record, true, &failure);
        if (outcome == SKEP_RECORD_IN_DOUBT) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        if (outcome == SKEP_RECORD_REFUSED) {
            g_message("Taking back the commit in %s: %s", record->staging, failure->message);
            verdict = SKEP_VERDICT_REFUSED;
        }
    }
    return verdict == SKEP_VERDICT_REFUSED ? take_back(sharing, record, error)
                                           : skep_shared_end(sharing, record, true, error);
}

static bool finish_record(const SkepSharing *sharing, const SkepContext *context,
                          const char *staging, GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    SkepRecord record;
    if (!skep_record_read(sharing->fs, arena, staging, &record, error))
        return false;
    if (record.staging == NULL)
        return true;
    g_autoptr(SkepLock) lock = lock_both(sharing, context, SKEP_LOCK_COMMIT, record.keys, error);
    if (lock == NULL || !skep_record_read(sharing->fs, arena, staging, &record, error))
        return false;
    if (record.staging == NULL)
        return true;
    g_message("Finishing the commit in %s.", staging);
    return replay(sharing, &record, error);
}

/* Under the COMMIT lock, a mark's writer has lost its own. Sets *staging if it left a record. */
static bool examine_mark(const SkepSharing *sharing, SkepArena *arena, const char *mark,
                         const char **staging, GError **error)
{
    SkepRecord record = { 0 };
    if (!skep_mark_read(sharing->fs, arena, mark, staging, error))
        return false;
    if (*staging == NULL)
        return true;
    if (**staging != '\0' && (!skep_record_forestall(sharing->fs, *staging, error) ||
                              !skep_record_read(sharing->fs, arena, *staging, &record, error)))
        return false;
    *staging = record.staging;
    return *staging != NULL || skep_fs_remove(sharing->fs, mark, false, error);
}

/* The record may cover more tables than the keys do, so it gets a lock of its own. */
static bool settle_mark(const SkepSharing *sharing, const SkepContext *context, SkepLockKeys keys,
                        const char *mark, GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    const char *staging = NULL;
    SkepLock *lock = lock_both(sharing, context, SKEP_LOCK_COMMIT, keys, error);
    if (lock == NULL)
        return false;
    bool examined = examine_mark(sharing, arena, mark, &staging, error);
    skep_lock_release(lock);
    if (examined && (staging == NULL || finish_record(sharing, context, staging, error)))
        return true;
    g_prefix_error(error, "The table is blocked until the write that left %s is finished. ", mark);
    return false;
}

static bool settle_marks(const SkepSharing *sharing, const SkepContext *context, SkepLockKeys keys,
                         const GPtrArray *marks, GError **error)
{
    for (guint i = 0; i < marks->len; i++) {
        if (!settle_mark(sharing, context, keys, marks->pdata[i], error))
            return false;
    }
    return true;
}

typedef struct {
    SkepFileSystem *fs;
    const char *const *marks;
    bool *present;
} Search;

static bool look_for_mark(void *data, size_t thread, size_t index, GError **error)
{
    const Search *search = data;
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    const char *staging = NULL;
    bool read = skep_mark_read(search->fs, arena, search->marks[index], &staging, error);
    search->present[index] = staging != NULL;
    return read;
}

static bool find_marks(SkepFileSystem *fs, SkepLockKeys keys, GPtrArray *found, GError **error)
{
    g_autofree bool *present = g_new0(bool, keys.n_marks);
    Search search = { fs, keys.marks, present };
    bool is_remote = keys.n_marks > 1 && skep_path_is_object(keys.marks[0]);
    if (is_remote &&
        !skep_work_in_parallel(keys.n_marks, SKEP_REQUEST_THREADS, look_for_mark, &search, error))
        return false;
    for (size_t i = 0; i < keys.n_marks; i++) {
        if (!is_remote && !look_for_mark(&search, 0, i, error))
            return false;
        if (present[i])
            g_ptr_array_add(found, (char *) keys.marks[i]);
    }
    return true;
}

bool skep_shared_recover(const SkepSharing *sharing, const SkepContext *context,
                         const char *staging, GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    g_autoptr(GPtrArray) marks = g_ptr_array_new();
    SkepRecord draft;
    if (!finish_record(sharing, context, staging, error))
        return false;
    skep_record_read_draft(sharing->fs, arena, staging, &draft);
    return find_marks(sharing->fs, draft.keys, marks, error) &&
           settle_marks(sharing, context, draft.keys, marks, error);
}

/* REWRITE is kept meanwhile, and then the only new marks are those of appends, which COMMIT sees.
 */
SkepLock *skep_shared_lock(const SkepSharing *sharing, const SkepContext *context,
                           SkepLockMode mode, SkepLockKeys keys, GError **error)
{
    for (;;) {
        g_autoptr(GPtrArray) marks = g_ptr_array_new();
        g_autoptr(SkepLock) lock = lock_both(sharing, context, mode, keys, error);
        if (lock == NULL || !find_marks(sharing->fs, keys, marks, error))
            return NULL;
        if (marks->len > 0 && mode != SKEP_LOCK_REWRITE)
            g_clear_pointer(&lock, skep_lock_release);
        if (!settle_marks(sharing, context, keys, marks, error))
            return NULL;
        if (lock != NULL)
            return g_steal_pointer(&lock);
        if (!skep_context_check(context, error))
            return NULL;
    }
}
