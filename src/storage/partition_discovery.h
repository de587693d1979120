/* partition_discovery.h - partition columns from the names of folders. For storage/ alone. */
#pragma once

#include "storage/relation.h"

/* Completes the relation's schema and its `files`, where folders[i] is the part of file i's path
 * that names its partition: "year=2024/month=5", or "". */
bool skep_discover_partitions(SkepContext *context, SkepRelation *relation, SkepDataFile *files,
                              const char *const *folders, GError **error);
