/* buckets.h - splits a window's stored rows by the hash of their partition.
 *
 * A bucket holds whole partitions, and is small enough, unless they are large, to be sorted and
 * read within the processor's cache. Where one bucket would hold much of the work, as without
 * partition keys, the rows stay whole instead, and all lanes sort them together. */
#pragma once

#include "exec/sort/sort.h"

typedef struct SkepBuckets SkepBuckets;

/* A bucket's rows with their order, and a SkepBeginning for each position after the first. */
typedef struct {
    SkepStoredRows rows;
    uint8_t *marks;
} SkepSortedBucket;

/* Adds the steps that split a complete store. `spec` has the partition's keys, then the order's.
 * Peers are marked only if asked for. */
SkepBuckets *skep_add_bucketing(SkepPlanner *planner, const SkepPlan *plan, SkepStore *store,
                                SkepSortSpec spec, size_t n_partition_keys, bool with_peers);
/* The same for a store that holds one partition, and holds it in order. */
SkepBuckets *skep_add_sorted_bucket(SkepPlanner *planner, const SkepPlan *plan, SkepStore *store,
                                    SkepSortSpec spec, bool with_peers);
size_t skep_buckets_count(const SkepBuckets *buckets);
/* The only bucket, if the steps have sorted it; else NULL. Lanes may read it side by side. */
const SkepSortedBucket *skep_buckets_get_whole(const SkepBuckets *buckets);
/* Any other, into `arena`. */
bool skep_buckets_sort(const SkepBuckets *buckets, size_t index, SkepArena *arena,
                       SkepSortedBucket *sorted, GError **error);
