/* buckets.h - splits a window's stored rows by the hash of their partition.
 *
 * A bucket holds whole partitions, and is small enough, unless they are large, to be sorted and
 * read within the processor's cache. */
#pragma once

#include "exec/sort/sort.h"

typedef struct SkepBuckets SkepBuckets;

/* A bucket's rows with their order, and a SkepBeginning for each position in it. */
typedef struct {
    SkepStoredRows rows;
    const uint8_t *marks;
} SkepSortedBucket;

/* Adds the steps that split a complete store. `spec` has the partition's keys, then the order's. */
SkepBuckets *skep_add_bucketing(SkepPlanner *planner, const SkepPlan *plan, SkepStore *store,
                                SkepSortSpec spec, size_t n_partition_keys);
/* The same for a store that holds one partition, and holds it in order. */
SkepBuckets *skep_add_sorted_bucket(SkepPlanner *planner, const SkepPlan *plan, SkepStore *store,
                                    SkepSortSpec spec);
size_t skep_buckets_count(const SkepBuckets *buckets);
/* Into `arena`. Peers are marked only if asked for. */
bool skep_buckets_sort(const SkepBuckets *buckets, size_t index, bool with_peers, SkepArena *arena,
                       SkepSortedBucket *sorted, GError **error);
