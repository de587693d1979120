/* tables.h - between a table's or a view's definition and the metastore's struct for it.
 *
 * A Hive table is described by the struct's own fields. Spark describes its tables in parameters,
 * and fills in the fields as far as Hive could read the table. Skep writes what Spark would. */
#pragma once

#include "catalog/metastore/parameters.h"

#define SKEP_ID_KEY SKEP_OWN_PREFIX "id"
#define SKEP_ROLE_KEY SKEP_OWN_PREFIX "ownerIsRole"
#define SKEP_COLUMN_STATISTICS_PREFIX SKEP_OWN_PREFIX "statistics."
#define SKEP_STATISTICS_PREFIX "spark.sql.statistics."
#define SKEP_PROVIDER_KEY SKEP_SOURCES_PREFIX "provider"
#define SKEP_SCHEMA_KEY SKEP_SOURCES_PREFIX "schema"
#define SKEP_N_BUCKETS_KEY SKEP_SCHEMA_KEY ".numBuckets"
#define SKEP_PARTITION_PROVIDER_KEY "spark.sql.partitionProvider"
#define SKEP_VERSION_KEY "spark.sql.create.version"
#define SKEP_VIEW_PREFIX "view."
#define SKEP_SCHEMA_MODE_KEY SKEP_VIEW_PREFIX "schemaMode"
/* While this is set, Hive answers count(*) from its statistics. */
#define SKEP_EXACT_STATISTICS_KEY "COLUMN_STATS_ACCURATE"

#define SKEP_SCHEMA_PARTS ((SkepListKeys){ SKEP_SCHEMA_KEY ".numParts", SKEP_SCHEMA_KEY ".part." })
#define SKEP_PARTITION_COLUMNS                                                                     \
    ((SkepListKeys){ SKEP_SCHEMA_KEY ".numPartCols", SKEP_SCHEMA_KEY ".partCol." })
#define SKEP_BUCKET_COLUMNS                                                                        \
    ((SkepListKeys){ SKEP_SCHEMA_KEY ".numBucketCols", SKEP_SCHEMA_KEY ".bucketCol." })
#define SKEP_SORT_COLUMNS                                                                          \
    ((SkepListKeys){ SKEP_SCHEMA_KEY ".numSortCols", SKEP_SCHEMA_KEY ".sortCol." })
#define SKEP_VIEW_COLUMNS ((SkepListKeys){ "view.query.out.numCols", "view.query.out.col." })

extern const char *const skep_metastore_table_types[]; /* by SkepTableKind */

typedef struct SkepPartitionIndex SkepPartitionIndex;

/* What a definition was read from. */
struct SkepTableOrigin {
    SkepWireValue stored;
    SkepPartitionIndex *index; /* partitions.c's; NULL unless the table is partitioned */
};

/* In the context's arena. It never fails: what Skep cannot use says why in `unsupported`. */
SkepTable *skep_table_from_metastore(SkepContext *context, SkepWireValue stored);
/* `base` is the struct that it replaces, whose other fields it keeps; it may be absent. */
bool skep_table_to_metastore(SkepArena *arena, const SkepTable *table, SkepWireValue base,
                             SkepWireValue *stored, GError **error);

int64_t skep_stored_table_id(SkepArena *arena, SkepWireValue stored);
/* The classes and the options in a table's or a partition's storage descriptor. */
void skep_storage_from_metastore(SkepArena *arena, SkepWireValue storage, SkepTable *table);
/* Whether the metastore or Hive keeps this parameter up by itself. */
bool skep_parameter_is_bookkeeping(const char *key);
