/* runtime_filter.h - what a join's build side or a Top-N knows about the values that can still
 * matter, handed sideways to a scan.
 *
 * A filter may let through values that do not matter, but never drops one that does. A join's
 * filter is complete before the scan starts. A Top-N's bounds tighten while the scan runs, so a
 * scan reads them again for each batch. */
#pragma once

#include "vector/compare.h"
#include "vector/row_set.h"

typedef struct {
    bool keeps_nulls;

    /* Inclusive bounds, for types that fit a word. low > high keeps no value. */
    _Atomic int64_t low, high;

    /* At most one of these is set. */
    uint64_t *bitmap; /* exact: bit (value - low) */
    uint64_t *bloom;  /* over skep_vector_hash(), for any type */
    unsigned bloom_shift;

    uint64_t n_keys; /* about how many values pass; 0 if unknown */
} SkepRuntimeFilter;

/* A value's bits all lie in the one word bloom[hash >> bloom_shift]. */
static inline uint64_t skep_bloom_bits(uint64_t hash)
{
    const uint64_t one = 1;
    return one << (hash & 63) | one << ((hash >> 6) & 63) | one << ((hash >> 12) & 63);
}

/* Drops from `rows` those of any vector that do not pass. */
void skep_runtime_filter_apply(const SkepRuntimeFilter *filter, SkepArena *arena,
                               const SkepVector *vector, SkepRowSet *rows);
/* Lists the rows of any vector that pass, in a list from skep_selection_new(). */
size_t skep_runtime_filter_select(const SkepRuntimeFilter *filter, SkepArena *arena,
                                  const SkepVector *vector, size_t n_rows, uint32_t *selected);
