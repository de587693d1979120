/* commit.h - changes files, and the catalog with them, all or nothing. docs/storage-format.md
 * describes the protocol.
 *
 * Order: new; stage files and write and sync them; take the COMMIT lock; add steps; finish; release
 * the lock; free. Staging is safe from any thread, and the rest belongs to the statement's. */
#pragma once

#include "storage/commit/history.h"
#include "storage/commit/locks.h"

#define SKEP_STAGING_PREFIX ".skep-staging-" /* of the names of staging folders */

/* What all commits share. */
typedef struct SkepCommitter SkepCommitter;
typedef struct SkepCommit SkepCommit;

/* Finishes the journal's records, and deletes the staging that is tagged with `daemon_id`.
 * Without a warehouse there is nothing to finish, and all staging lies beside its target. */
SkepCommitter *skep_committer_new(const SkepSettings *settings, SkepFileSystem *fs,
                                  SkepJournal *journal, const char *warehouse,
                                  const char *daemon_id, GError **error);
void skep_committer_free(SkepCommitter *committer);

/* Also fails while an unfinished commit on one of the keys cannot be finished. */
SkepLock *skep_committer_lock(SkepCommitter *committer, const SkepContext *context,
                              SkepLockMode mode, SkepLockKeys keys, GError **error);
SkepSnapshot *skep_committer_snapshot(SkepCommitter *committer);

SkepCommit *skep_commit_new(SkepCommitter *committer);
/* Deletes what was staged and not published, and what was set aside if nobody reads it. */
void skep_commit_free(SkepCommit *commit);

/* An unused path in a staging folder, which lasts as long as the commit. `near` is a folder on the
 * right file system, in which staging may be made; it need not exist yet. */
const char *skep_commit_stage(SkepCommit *commit, const char *near, GError **error);

/* Steps are carried out in the order in which they are added. */
void skep_commit_make_folder(SkepCommit *commit, const char *folder);
bool skep_commit_set_aside(SkepCommit *commit, const char *path, const char *near, GError **error);
void skep_commit_publish(SkepCommit *commit, const char *staged, const char *target);
void skep_commit_rename(SkepCommit *commit, const char *folder, const char *target);
/* Removes the folder in the end, if it is empty by then. */
void skep_commit_prune(SkepCommit *commit, const char *folder);

/* `keys` are those of the COMMIT lock, and `held` all the statement's locks, ending with NULL. True
 * once the record is written, even if its steps have to wait: the keys are then blocked, and what
 * the statement did will not be lost. */
bool skep_commit_finish(SkepCommit *commit, SkepLockKeys keys, SkepLock *const *held,
                        const SkepCatalogChanges *changes, GError **error);
