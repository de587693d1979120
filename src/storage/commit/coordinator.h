/* coordinator.h - what the commit protocol needs of a catalog that several daemons share.
 *
 * Such a catalog has no transaction that spans its changes and a journal. It gives locks instead,
 * and changes in a form that a record on the store can carry. All is safe from any thread. */
#pragma once

#include "storage/commit/journal.h"
#include "storage/commit/locks.h"

struct SkepCoordinator {
    /* Waits for the lock among daemons; sets *lease to NULL where none is called for. */
    bool (*lock)(SkepCoordinator *coordinator, const SkepContext *context, SkepLockMode mode,
                 SkepLockKeys keys, SkepLease **lease, GError **error);
    /* Under the COMMIT lock: all that the catalog has to be told of a commit, which may be nothing.
     * It changes nothing yet, and fails for what it knows that the catalog cannot hold. */
    GBytes *(*prepare)(SkepCoordinator *coordinator, const SkepCatalogChanges *changes,
                       SkepLockKeys keys, SkepStepList steps, GError **error);
    /* REFUSED leaves the catalog as it was. When `replaying`, any part may be done already. */
    SkepRecordOutcome (*apply)(SkepCoordinator *coordinator, GBytes *prepared, bool replaying,
                               GError **error);
};
