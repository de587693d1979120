/* runtime_filter.c - applies a run-time filter to a vector of any type and layout. */
#include "vector/runtime_filter.h"

#include "vector/packed.h"
#include "vector/selection.h"

static SKEP_SIMD size_t probe_bloom(const SkepRuntimeFilter *filter, const uint64_t *hashes,
                                    size_t n_rows, uint32_t *places)
{
    const uint64_t *bloom = filter->bloom;
    unsigned shift = filter->bloom_shift;
    size_t n_passed = 0;
#pragma GCC unroll 4
    for (size_t row = 0; row < n_rows; row++) {
        uint64_t bits = skep_bloom_bits(hashes[row]);
        places[n_passed] = (uint32_t) row;
        n_passed += (bloom[hashes[row] >> shift] & bits) == bits;
    }
    return n_passed;
}

/* The rows that the Bloom filter knows, or that are NULL where NULLs are kept. */
static size_t select_by_bloom(const SkepRuntimeFilter *filter, SkepArena *arena,
                              const SkepVector *vector, size_t n_rows, uint32_t *places)
{
    uint64_t *hashes = skep_new_unset(arena, uint64_t, n_rows);
    skep_vector_hash(vector, n_rows, hashes);
    size_t n_known = probe_bloom(filter, hashes, n_rows, places);
    if (vector->valid == NULL || !filter->keeps_nulls)
        return n_known;
    uint8_t *mask = skep_new_unset(arena, uint8_t, n_rows);
    for (size_t row = 0; row < n_rows; row++)
        mask[row] = skep_vector_is_null(vector, row);
    for (size_t i = 0; i < n_known; i++)
        mask[places[i]] = 1;
    return skep_select_by_mask(mask, NULL, n_rows, places);
}

static void apply_bloom(const SkepRuntimeFilter *filter, SkepArena *arena, const SkepVector *vector,
                        SkepRowSet *rows)
{
    SkepVector candidates = *vector;
    if (!skep_row_set_is_full(rows))
        candidates = skep_vector_select(arena, vector, skep_row_set_list(rows), rows->n_selected);
    uint32_t *places = skep_selection_new(arena, rows->n_selected);
    size_t n_places = select_by_bloom(filter, arena, &candidates, rows->n_selected, places);
    skep_row_set_keep_places(rows, places, n_places);
}

void skep_runtime_filter_apply(const SkepRuntimeFilter *filter, SkepArena *arena,
                               const SkepVector *vector, SkepRowSet *rows)
{
    if (skep_type_fits_word(vector->type)) {
        SkepVector flat = skep_vector_flatten(arena, vector, rows->n_rows);
        SkepPacked view = skep_packed_view(&flat, rows->n_rows);
        skep_packed_filter(&view, filter, rows);
    } else if (!filter->keeps_nulls) {
        const uint64_t *valid = skep_vector_valid_rows(arena, vector, rows->n_rows);
        if (valid != NULL)
            skep_row_set_intersect(rows, valid);
    }
    if (filter->bloom != NULL && rows->n_selected > 0)
        apply_bloom(filter, arena, vector, rows);
}

size_t skep_runtime_filter_select(const SkepRuntimeFilter *filter, SkepArena *arena,
                                  const SkepVector *vector, size_t n_rows, uint32_t *selected)
{
    SkepRowSet rows;
    skep_row_set_init(&rows, n_rows);
    skep_runtime_filter_apply(filter, arena, vector, &rows);
    memcpy(selected, skep_row_set_list(&rows), rows.n_selected * sizeof *selected);
    return rows.n_selected;
}
