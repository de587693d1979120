/* transaction.h - one statement's changes to the catalog and to files, made all or nothing.
 *
 * Order: new; touch what it will change; reserve, unless it only appends; stage files; lock; check
 * what it relies on, and add changes and steps; commit; free. Definitions of reserved tables do not
 * change, and no file of theirs goes away; only under the lock do appends stop too. */
#pragma once

#include "catalog/warehouse.h"

typedef struct {
    SkepContext *context;
    SkepArena *arena;
    SkepSessionCatalog *catalog;
    SkepWarehouse *warehouse;
    SkepExternalCatalog *external;
    SkepCommit *files;
    SkepLockKeys keys; /* what it touches; not added to once it is locked */
    SkepCatalogChanges changes;
    SkepLock *reservation;
    SkepLock *lock;
} SkepTransaction;

SkepTransaction *skep_transaction_new(SkepSessionCatalog *catalog, SkepContext *context);
/* What is not committed by now is forgotten. */
void skep_transaction_free(SkepTransaction *transaction);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepTransaction, skep_transaction_free)

void skep_transaction_touch(SkepTransaction *transaction, const SkepTable *table);
bool skep_transaction_reserve(SkepTransaction *transaction, GError **error);
bool skep_transaction_lock(SkepTransaction *transaction, GError **error);

/* The definition that a table which was found earlier has now. Fails with WRITE_CONFLICT if it is
 * gone, or stored in another way. */
const SkepTable *skep_transaction_refresh(SkepTransaction *transaction, const SkepTable *table,
                                          GError **error);

/* As it is now. One that is not there, or may not be seen, is an error. */
const SkepDatabase *skep_transaction_get_database(SkepTransaction *transaction, const char *name,
                                                  GError **error);

void skep_transaction_add(SkepTransaction *transaction, SkepChange change);
/* Where the table's staging is made: beside a folder that may be moved, else in it. */
const char *skep_table_staging_place(SkepArena *arena, const SkepTable *table, const char *folder);
/* Fails if a table lies under `folder`, or, if it is `going_away`, at it. The table
 * `spared` does not count, nor, if it has no name, any table of its database. */
bool skep_transaction_check_alone(SkepTransaction *transaction, const char *folder, bool going_away,
                                  const SkepTable *spared, GError **error);

/* Takes the lock if it has to, and releases it. */
bool skep_transaction_commit(SkepTransaction *transaction, GError **error);
