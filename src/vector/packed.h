/* packed.h - a batch of integers stored as small offsets from a base, with measured bounds.
 *
 * This is how the column cache keeps integers, decimals, dates and dictionary codes. Filters test
 * the offsets as they are, and only the rows that pass are widened. */
#pragma once

#include "vector/row_set.h"
#include "vector/runtime_filter.h"

typedef struct {
    const void *data;      /* value - base, modulo 2^(8 * width); under a NULL, another row's */
    const uint64_t *valid; /* a set bit for each row that is not NULL; NULL if none is */
    int64_t base;
    int64_t low, high; /* no value lies outside; low > high if all are NULL */
    uint32_t n_rows;
    uint32_t width; /* 1, 2, 4 or 8 bytes */
} SkepPacked;

static SKEP_ALWAYS_INLINE uint64_t skep_packed_load(const void *data, size_t width, size_t row)
{
    switch (width) {
    case 1:
        return ((const uint8_t *) data)[row];
    case 2:
        return ((const uint16_t *) data)[row];
    case 4:
        return ((const uint32_t *) data)[row];
    default:
        return ((const uint64_t *) data)[row];
    }
}

/* A copy in `arena` of up to SKEP_VECTOR_SIZE values, whose type takes `size` bytes. */
SkepPacked skep_packed_encode(SkepArena *arena, const int64_t *values, const uint64_t *valid,
                              size_t n_rows, size_t size);
/* A flat vector's own data, with its type's bounds. Only for filtering. */
SkepPacked skep_packed_view(const SkepVector *flat, size_t n_rows);

/* The selected rows as integers of `size` bytes, in `arena` or in place. */
const void *skep_packed_widen(SkepArena *arena, const SkepPacked *packed, SkepRowSet *rows,
                              size_t size);
/* The listed rows likewise, written to `to`. */
void skep_packed_gather(const SkepPacked *packed, const uint32_t *rows, size_t n_rows, size_t size,
                        void *to);
/* For SkepVector.magnitude_bits. */
uint8_t skep_packed_magnitude_bits(const SkepPacked *packed);
/* The selected rows as a flat vector. */
SkepVector skep_packed_decode(SkepArena *arena, const SkepPacked *packed, SkepRowSet *rows,
                              const SkepType *type);

/* Drops the rows that the filter's bounds and bitmap reject. It ignores a Bloom filter. */
void skep_packed_filter(const SkepPacked *packed, const SkepRuntimeFilter *filter,
                        SkepRowSet *rows);

typedef struct {
    int64_t low, high;
    uint8_t *verdicts; /* 1 for each value that passes, else 0 */
    bool keeps_nulls;
} SkepValueTable;

/* For encoded integers whose base is their low bound, and that the table covers. */
void skep_packed_filter_by_table(const SkepPacked *packed, const SkepValueTable *table,
                                 SkepRowSet *rows);

typedef enum {
    SKEP_PASSES_NONE,
    SKEP_PASSES_SOME, /* or it is not known */
    SKEP_PASSES_ALL,
} SkepPassing;

/* What the filter's bounds and bitmap make of values between `low` and `high`. */
SkepPassing skep_runtime_filter_judge(const SkepRuntimeFilter *filter, int64_t low, int64_t high,
                                      bool has_nulls);
