/* row_set.h - the rows of a batch that have passed a series of filters.
 *
 * While many rows remain they are a bitmap, which SIMD tests combine cheaply; once few do, they are
 * a list. Each form is made from the other when it is asked for. */
#pragma once

#include "vector/vector.h"

#define SKEP_ROW_SET_WORDS (SKEP_VECTOR_SIZE / 64)

typedef struct {
    size_t n_rows; /* of the batch */
    size_t n_selected;
    bool has_bits, has_list; /* neither, while all rows or none are selected */
    uint64_t bits[SKEP_ROW_SET_WORDS];
    uint32_t list[SKEP_VECTOR_SIZE + 16];
} SkepRowSet;

static inline void skep_row_set_init(SkepRowSet *set, size_t n_rows)
{
    set->n_rows = set->n_selected = n_rows;
    set->has_bits = set->has_list = false;
}

static inline void skep_row_set_clear(SkepRowSet *set)
{
    set->n_selected = 0;
    set->has_bits = set->has_list = false;
}

static inline bool skep_row_set_is_full(const SkepRowSet *set)
{
    return set->n_selected == set->n_rows;
}

/* For a caller that has written the first `n_selected` items of `list` itself. */
static inline void skep_row_set_listed(SkepRowSet *set, size_t n_selected)
{
    set->has_bits = set->has_bits && n_selected == set->n_selected;
    set->has_list = true;
    set->n_selected = n_selected;
}

/* Ascending. It lasts until the set changes. */
const uint32_t *skep_row_set_list(SkepRowSet *set);

/* Keeps the rows whose bit is set. Bits past the batch's end do not count. */
void skep_row_set_intersect(SkepRowSet *set, const uint64_t *bits);
/* Keeps the rows that stand at these ascending places of the list. */
void skep_row_set_keep_places(SkepRowSet *set, const uint32_t *places, size_t n_places);
