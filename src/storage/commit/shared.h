/* shared.h - the commit protocol among several daemons, which docs/storage-format.md describes.
 * commit.c calls it in place of the journal when the catalog has a coordinator. */
#pragma once

#include "storage/commit/coordinator.h"
#include "storage/commit/record.h"

typedef struct {
    SkepFileSystem *fs;
    SkepLockTable *locks;
    SkepCoordinator *coordinator;
} SkepSharing;

/* This daemon's lock and the coordinator's, with no unfinished commit left on the keys' tables. */
SkepLock *skep_shared_lock(const SkepSharing *sharing, const SkepContext *context,
                           SkepLockMode mode, SkepLockKeys keys, GError **error);
/* At start-up: finishes the commit whose record lies in `staging`, and removes its marks. */
bool skep_shared_recover(const SkepSharing *sharing, const SkepContext *context,
                         const char *staging, GError **error);

/* Whether a crash could leave half of it to be seen. If not, it goes without `staging`. */
bool skep_shared_needs_record(const SkepRecord *record);
/* Writes the record, adds the files that replace nothing, and tells the catalog. `held` are the
 * statement's locks; the list ends with NULL. */
SkepRecordOutcome skep_shared_begin(const SkepSharing *sharing, const SkepRecord *record,
                                    SkepLock *const *held, GError **error);
/* Carries out the other steps, and retires the record. */
bool skep_shared_end(const SkepSharing *sharing, const SkepRecord *record, bool replaying,
                     GError **error);
