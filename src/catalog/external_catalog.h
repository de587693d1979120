/* external_catalog.h - where databases, tables, partitions, functions and grants are kept.
 *
 * Calls are safe from any thread, may block, and return copies in the caller's arena. Nothing is
 * changed but through the journal, whose record carries SkepCatalogChanges. */
#pragma once

#include "catalog/pruning.h"
#include "storage/commit/journal.h"

typedef enum {
    SKEP_CHANGE_PUT_DATABASE,
    SKEP_CHANGE_DROP_DATABASE, /* with all that is in it */
    SKEP_CHANGE_PUT_TABLE,     /* known by its id, so this also renames */
    SKEP_CHANGE_DROP_TABLE,    /* with its partitions */
    SKEP_CHANGE_PUT_PARTITION, /* of `table` */
    SKEP_CHANGE_DROP_PARTITION,
    SKEP_CHANGE_PUT_FUNCTION,
    SKEP_CHANGE_DROP_FUNCTION,
    SKEP_CHANGE_PUT_GRANT, /* known by its key */
    SKEP_CHANGE_DROP_GRANT,
} SkepChangeKind;

typedef struct {
    SkepChangeKind kind;
    union {
        const SkepDatabase *database;
        const SkepTable *table;
        const SkepSqlFunction *function;
        const SkepOption *grant; /* a key of 32 hex digits, and a JSON document */
    };
    SkepPartition partition;
} SkepChange;

struct SkepCatalogChanges {
    SkepChange *items;
    size_t n;
};

/* A folder or a file, and whose it is. */
typedef struct {
    const char *path;
    const char *database;
    const char *table; /* also for a partition's; NULL for the database's own */
} SkepLocation;

typedef struct {
    SkepLocation *items;
    size_t n;
} SkepLocationList;

typedef struct SkepExternalCatalog SkepExternalCatalog;

/* What is not found is NULL, or has a NULL name. Lists are sorted by name. */
struct SkepExternalCatalog {
    SkepJournal journal;
    const char *daemon_id; /* the same at every start */

    bool (*get_database)(SkepExternalCatalog *catalog, SkepArena *arena, const char *name,
                         const SkepDatabase **database, GError **error);
    bool (*list_databases)(SkepExternalCatalog *catalog, SkepArena *arena, SkepNameList *names,
                           GError **error);

    bool (*get_table)(SkepExternalCatalog *catalog, SkepArena *arena, const char *database,
                      const char *name, const SkepTable **table, GError **error);
    bool (*list_tables)(SkepExternalCatalog *catalog, SkepArena *arena, const char *database,
                        SkepTableList *tables, GError **error);
    bool (*list_table_names)(SkepExternalCatalog *catalog, SkepArena *arena, const char *database,
                             bool views_only, SkepNameList *names, GError **error);
    /* Those whose location is `folder` or lies under it. */
    bool (*list_tables_within)(SkepExternalCatalog *catalog, SkepArena *arena, const char *folder,
                               SkepTableList *tables, GError **error);

    bool (*get_partition)(SkepExternalCatalog *catalog, SkepArena *arena, const SkepTable *table,
                          const char *name, SkepPartition *partition, GError **error);
    bool (*list_partitions)(SkepExternalCatalog *catalog, SkepArena *arena, const SkepTable *table,
                            SkepPartitionList *partitions, GError **error);

    /* Fills in only their names. */
    bool (*list_partition_names)(SkepExternalCatalog *catalog, SkepArena *arena,
                                 const SkepTable *table, SkepPartitionList *partitions,
                                 GError **error);

    /* Optional, for a catalog where listing them all is slow: at least those that the uses need. */
    bool (*select_partitions)(SkepExternalCatalog *catalog, SkepContext *context,
                              const SkepTable *table, SkepScanUses uses,
                              SkepPartitionList *partitions, GError **error);

    bool (*get_function)(SkepExternalCatalog *catalog, SkepArena *arena, const char *database,
                         const char *name, const SkepSqlFunction **function, GError **error);
    bool (*list_functions)(SkepExternalCatalog *catalog, SkepArena *arena, const char *database,
                           SkepNameList *names, GError **error);

    /* Those of all databases and tables, and of partitions outside their table's, in any order. It
     * may leave out what lies under `warehouse`. Only the checks on paths ask for it. */
    bool (*list_locations)(SkepExternalCatalog *catalog, SkepArena *arena, const char *warehouse,
                           SkepLocationList *locations, GError **error);
    /* Whether this user or role owns any table or view of the database. */
    bool (*owns_table)(SkepExternalCatalog *catalog, const char *database, const char *owner,
                       bool owner_is_role, bool *owns, GError **error);
    /* Sets *version to a number above 0 that differs after any change to grants. Only if that is
     * not what *version was, it lists them all, in any order. Most statements ask once. */
    bool (*read_grants)(SkepExternalCatalog *catalog, SkepArena *arena, int64_t *version,
                        SkepOptions *grants, GError **error);

    void (*free)(SkepExternalCatalog *catalog);
};

/* The catalog in `data_directory`, made if it is not there. One of a newer version is refused, and
 * left untouched. */
SkepExternalCatalog *skep_sqlite_catalog_open(const char *data_directory, GError **error);

/* The Hive Metastore that hive.metastore.uris names. Opening does not connect to it. */
bool skep_metastore_is_chosen(const SkepSettings *settings);
SkepExternalCatalog *skep_metastore_catalog_open(const char *data_directory,
                                                 const SkepSettings *settings, GError **error);
