/* partitions.h - between a partition's values, its name and its folder.
 *
 * A name spells each value as CAST does, so equal values have equal names, whatever the folder
 * that holds them is called. */
#pragma once

#include "catalog/definitions.h"

/* `texts` has an unescaped value, or SKEP_NULL_PARTITION, for each partition column. */
const char *skep_partition_name(SkepArena *arena, const SkepTable *table, const char *const *texts);
const char **skep_partition_texts(SkepArena *arena, const SkepTable *table, const char *name);

/* The values of at most SKEP_VECTOR_SIZE partitions, a row for each, in the context's arena. */
bool skep_partition_values(SkepContext *context, const SkepTable *table,
                           SkepPartitionList partitions, SkepBatch *values, GError **error);

/* The one spelling of the value that `text` stands for. */
const char *skep_partition_respell(SkepContext *context, const SkepField *column, const char *text,
                                   GError **error);

const char *skep_partition_folder(SkepArena *arena, const SkepTable *table,
                                  const SkepPartition *partition);
/* What to store as the location of a partition of this name in `folder`. */
const char *skep_partition_location(SkepArena *arena, const SkepTable *table, const char *name,
                                    const char *folder);

/* The partitions that the folders under the table's location name. */
bool skep_partitions_recover(SkepContext *context, SkepFileSystem *fs, const SkepTable *table,
                             SkepPartitionList *partitions, GError **error);
