/* ordering.h - sorts row numbers by key columns. The sort is stable.
 *
 * Keys are turned into a series of 64-bit words that order as the keys do: several narrow keys
 * share a word, and a string takes one for every seven bytes. Rows are radix-sorted by the first
 * word, and each run of equal words by the next. */
#pragma once

#include "plan/expr.h"

typedef struct SkepOrdering SkepOrdering;

typedef struct {
    const SkepVector *column; /* flat */
    SkepOrder order;
} SkepSortKey;

/* Negative if row `a_row` of `a` comes before row `b_row` of `b`. */
int skep_order_compare(SkepOrder order, const SkepVector *a, size_t a_row, const SkepVector *b,
                       size_t b_row);

/* All at once, on this thread. */
const uint32_t *skep_sort_rows(const SkepContext *context, SkepArena *arena,
                               const SkepSortKey *keys, size_t n_keys, size_t n_rows,
                               GError **error);

#define SKEP_ORDERING_PHASES 4

/* Or in phases, each of which has units that can run side by side. */
SkepOrdering *skep_ordering_new(const SkepContext *context, SkepArena *arena,
                                const SkepSortKey *keys, size_t n_keys, size_t n_rows,
                                GError **error);
/* Returns the number of its units. */
size_t skep_ordering_start_phase(SkepOrdering *ordering);
bool skep_ordering_work(SkepOrdering *ordering, size_t unit, GError **error);
/* Filled in by the last phase. */
const uint32_t *skep_ordering_get_rows(const SkepOrdering *ordering);
