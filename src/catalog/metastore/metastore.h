/* metastore.h - the insides of the catalog in a Hive Metastore, for its own files.
 *
 * No definition is kept from one call to the next, so another program's changes show at once. */
#pragma once

#include "catalog/external_catalog.h"
#include "catalog/metastore/client.h"
#include "catalog/metastore/tables.h"
#include "storage/commit/coordinator.h"

/* How many tables or partitions one call asks for, or carries. */
#define SKEP_METASTORE_PAGE 300

/* A view in the default database whose parameters hold the grants. SQL cannot reach it. */
#define SKEP_GRANTS_VIEW "skep_grants"

typedef struct SkepLeases SkepLeases;
typedef struct SkepLocationIndex SkepLocationIndex;

typedef struct {
    SkepExternalCatalog base;
    SkepCoordinator coordinator;
    SkepExternalCatalog *local; /* the data directory's, which remembers this daemon's staging */
    SkepMetastoreClient *client;
    SkepContext *context; /* a model for the parser's */
    SkepLeases *leases;
    SkepLocationIndex *locations;
} SkepMetastore;

static inline SkepMetastore *skep_metastore_of(SkepExternalCatalog *catalog)
{
    return (SkepMetastore *) catalog;
}

static inline SkepMetastore *skep_metastore_of_coordinator(SkepCoordinator *coordinator)
{
    return (SkepMetastore *) ((char *) coordinator - offsetof(SkepMetastore, coordinator));
}

/* catalog.c */

/* A context that parses into `arena`. */
SkepContext *skep_metastore_context(const SkepMetastore *metastore, SkepArena *arena);
/* The struct as it is stored, or an absent one. */
bool skep_metastore_fetch_table(SkepMetastore *metastore, SkepArena *arena, const char *database,
                                const char *name, SkepWireValue *stored, GError **error);
/* Adds those that exist to *tables. */
bool skep_metastore_fetch_tables(SkepMetastore *metastore, SkepArena *arena, const char *database,
                                 SkepName names, SkepTableList *tables, GError **error);
bool skep_metastore_name_is_hidden(const char *database, const char *name);

/* partitions.c */

SkepPartitionIndex *skep_partition_index_new(SkepArena *arena);
bool skep_metastore_get_partition(SkepExternalCatalog *catalog, SkepArena *arena,
                                  const SkepTable *table, const char *name,
                                  SkepPartition *partition, GError **error);
bool skep_metastore_list_partitions(SkepExternalCatalog *catalog, SkepArena *arena,
                                    const SkepTable *table, SkepPartitionList *partitions,
                                    GError **error);
bool skep_metastore_list_partition_names(SkepExternalCatalog *catalog, SkepArena *arena,
                                         const SkepTable *table, SkepPartitionList *partitions,
                                         GError **error);
bool skep_metastore_select_partitions(SkepExternalCatalog *catalog, SkepContext *context,
                                      const SkepTable *table, SkepScanUses uses,
                                      SkepPartitionList *partitions, GError **error);
/* These three are about the stored table `table`, and know partitions by the metastore's names. */
bool skep_metastore_fetch_partition_names(SkepMetastore *metastore, SkepArena *arena,
                                          SkepWireValue table, SkepName *names, GError **error);
/* A list of the structs of those that exist. */
bool skep_metastore_fetch_partitions(SkepMetastore *metastore, SkepArena *arena,
                                     SkepWireValue table, SkepName names, SkepWireValue *partitions,
                                     GError **error);
const char *skep_stored_partition_name(SkepArena *arena, SkepWireValue table, SkepName values);
SkepName skep_stored_partition_values(SkepArena *arena, SkepWireValue partition);

/* filter.c */

/* In the metastore's language: a filter that passes at least the partitions which one of the uses
 * needs. NULL if all would pass. */
const char *skep_metastore_filter(SkepContext *context, SkepScanUses uses);

/* functions.c */

bool skep_metastore_get_function(SkepExternalCatalog *catalog, SkepArena *arena,
                                 const char *database, const char *name,
                                 const SkepSqlFunction **function, GError **error);
SkepWireValue skep_function_to_metastore(SkepArena *arena, const SkepSqlFunction *function);

/* grants.c */

bool skep_metastore_read_grants(SkepExternalCatalog *catalog, SkepArena *arena, int64_t *version,
                                SkepOptions *grants, GError **error);
/* An empty document drops its key. */
bool skep_metastore_change_grants(SkepMetastore *metastore, SkepArena *arena, SkepOptions changes,
                                  GError **error);

/* locations.c */

SkepLocationIndex *skep_location_index_new(void);
void skep_location_index_free(SkepLocationIndex *index);
/* Tells it of a table that this daemon is about to store. */
void skep_location_index_note(SkepLocationIndex *index, const SkepTable *table);
bool skep_metastore_list_tables_within(SkepExternalCatalog *catalog, SkepArena *arena,
                                       const char *folder, SkepTableList *tables, GError **error);
bool skep_metastore_list_locations(SkepExternalCatalog *catalog, SkepArena *arena,
                                   const char *warehouse, SkepLocationList *locations,
                                   GError **error);

/* leases.c */

SkepLeases *skep_leases_new(SkepMetastoreClient *client, const SkepSettings *settings,
                            const char *daemon_id);
/* After all its leases. */
void skep_leases_free(SkepLeases *leases);
/* As the coordinator's `lock`. */
bool skep_leases_take(SkepLeases *leases, const SkepContext *context, SkepLockMode mode,
                      SkepLockKeys keys, SkepLease **lease, GError **error);
