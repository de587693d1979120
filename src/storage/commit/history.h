/* history.h - lets a statement keep reading the files that it listed, wherever commits move them.
 *
 * Commits that move files form a chain. A snapshot is a counted reference to the end of the chain
 * as it was, and keeps every later link alive, together with the files that it set aside. Safe from
 * any thread. */
#pragma once

#include "storage/commit/journal.h"

typedef struct SkepHistory SkepHistory;
typedef struct SkepSnapshot SkepSnapshot;

SkepHistory *skep_history_new(void);
/* After all its snapshots. */
void skep_history_free(SkepHistory *history);

/* Announces steps before they are carried out. Calls release(data) once no snapshot from before
 * them is left, the returned one included. */
SkepSnapshot *skep_history_append(SkepHistory *history, SkepStepList steps, GDestroyNotify release,
                                  void *data);

/* Taken under the lock under which the files are listed. */
SkepSnapshot *skep_snapshot_new(SkepHistory *history);
/* It may block on deleting files. */
void skep_snapshot_free(SkepSnapshot *snapshot);

/* Opens the file that had this status in the snapshot. */
SkepFile *skep_snapshot_open(const SkepSnapshot *snapshot, SkepFileSystem *fs,
                             const SkepFileStatus *listed, GError **error);
