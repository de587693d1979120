/* warehouse.h - the insides of the warehouse and of a session's catalog, for the code that changes
 * them: the rest of catalog/, and commands/. */
#pragma once

#include "catalog/external_catalog.h"
#include "catalog/temporary.h"
#include "storage/commit/commit.h"

#define SKEP_INFORMATION_SCHEMA "information_schema"
#define SKEP_SYSTEM_DATABASE "system"

typedef struct SkepPolicy SkepPolicy; /* see catalog/policy.h */

struct SkepWarehouse {
    int lock_descriptor; /* of the data directory */
    char *location;
    SkepFileSystem *fs;
    SkepCache *cache;
    SkepExternalCatalog *external;
    SkepCommitter *committer;
    SkepTemporaryStore global_views;
    bool checks_privileges;
    GMutex policy_mutex;
    SkepPolicy *policy; /* the last that was read, or NULL */

    /* Of one that was opened detached. */
    char *working_directory;
    _Atomic bool missed;
    SkepWarehouse *former; /* what it held before it was attached; old statements may refer to it */
};

struct SkepSessionCatalog {
    SkepWarehouse *warehouse;
    const SkepAnalyzerExtension *extension;
    const struct SkepSystemTables *system; /* or NULL; see commands/system_tables.h */
    SkepTemporaryStore views, functions, variables, added_files;

    GMutex mutex;           /* guards what follows */
    char *database;         /* NULL for the default one */
    char *role;             /* from SET ROLE; NULL for all of the user's */
    GHashTable *statements; /* SkepStatements by their context; made on first use */
};

/* For an engine inside a user's program: a warehouse without a data directory, under which relative
 * paths lie in `working_directory`. See catalog/absent_catalog.h. */
SkepWarehouse *skep_warehouse_open_detached(const char *working_directory, SkepFileSystem *fs,
                                            SkepCache *cache, GError **error);
/* Whether a statement has failed for want of the data directory, since the last call. */
bool skep_warehouse_was_missed(SkepWarehouse *warehouse);
/* Once, while no statement runs. */
bool skep_warehouse_attach(SkepWarehouse *warehouse, const char *data_directory,
                           const SkepSettings *settings, GError **error);

/* With its location filled in. NULL if there is none, or on failure. */
bool skep_warehouse_find_database(SkepWarehouse *warehouse, SkepArena *arena, const char *name,
                                  const SkepDatabase **database, GError **error);
/* A path as a user writes it: a relative one lies under `base`, or else the warehouse. */
const char *skep_warehouse_resolve_path(SkepWarehouse *warehouse, SkepArena *arena,
                                        const char *base, const char *path, GError **error);

/* Adds the lock keys of a database if `name` is NULL, and else of a table or a function in it. */
void skep_lock_keys_add_name(SkepArena *arena, SkepLockKeys *keys, const char *database,
                             const char *name);
void skep_lock_keys_add_table(SkepArena *arena, SkepLockKeys *keys, const SkepTable *table);

/* A table's or a function's name, with both parts in lower case. */
typedef struct {
    const char *database;
    const char *name;
} SkepQualifiedName;

bool skep_qualify_name(SkepContext *context, SkepName name, SkepQualifiedName *qualified,
                       GError **error);
/* An empty name means the current one. */
const char *skep_qualify_database(SkepContext *context, SkepName name, GError **error);
/* The variable's own name, in lower case, or NULL if it is not qualified as a variable is. */
const char *skep_qualify_variable(SkepContext *context, SkepName name);

bool skep_fail_table_changed(GError **error, SkepArena *arena, const SkepTable *table);
