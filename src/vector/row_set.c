/* row_set.c - the rows of a batch that have passed a series of filters. */
#include "vector/row_set.h"

#include "vector/selection.h"

/* Writes four rows at a time whether they exist or not, so that it seldom has a branch to miss. */
static SKEP_SIMD void list_sparse_bits(const uint64_t *bits, size_t n_words, uint32_t *list)
{
    const uint64_t last_bit = UINT64_C(1) << 63;
    for (size_t index = 0; index < n_words; index++) {
        uint64_t word = bits[index];
        uint32_t *next = list;
        list += __builtin_popcountll(word);
        do {
            for (size_t i = 0; i < 4; i++) {
                next[i] = (uint32_t) (index * 64 + (size_t) __builtin_ctzll(word | last_bit));
                word &= word - 1;
            }
            next += 4;
        } while (word != 0);
    }
}

const uint32_t *skep_row_set_list(SkepRowSet *set)
{
    if (skep_row_set_is_full(set))
        return skep_all_rows();
    if (set->has_list || set->n_selected == 0)
        return set->list;
    if (set->n_selected * 10 < set->n_rows)
        list_sparse_bits(set->bits, skep_bitmap_words(set->n_rows), set->list);
    else
        skep_select_by_bits(set->bits, set->n_rows, set->list);
    set->has_list = true;
    return set->list;
}

static void intersect_list(SkepRowSet *set, const uint64_t *bits)
{
    size_t n_kept = 0;
    for (size_t i = 0; i < set->n_selected; i++) {
        uint32_t row = set->list[i];
        set->list[n_kept] = row;
        n_kept += skep_bit_is_set(bits, row);
    }
    skep_row_set_listed(set, n_kept);
}

SKEP_SIMD void skep_row_set_intersect(SkepRowSet *set, const uint64_t *bits)
{
    if (set->n_selected == 0)
        return;
    size_t n_words = skep_bitmap_words(set->n_rows);
    if (skep_row_set_is_full(set)) {
        memset(set->bits, 0xff, sizeof set->bits);
        set->bits[n_words - 1] >>= n_words * 64 - set->n_rows;
    } else if (!set->has_bits) {
        intersect_list(set, bits);
        return;
    }
    size_t n_kept = 0;
    for (size_t index = 0; index < n_words; index++) {
        set->bits[index] &= bits[index];
        n_kept += (size_t) __builtin_popcountll(set->bits[index]);
    }
    set->has_list = set->has_list && n_kept == set->n_selected;
    set->has_bits = true;
    set->n_selected = n_kept;
}

void skep_row_set_keep_places(SkepRowSet *set, const uint32_t *places, size_t n_places)
{
    if (n_places == set->n_selected)
        return;
    if (n_places == 0) {
        skep_row_set_clear(set);
        return;
    }
    if (skep_row_set_is_full(set)) {
        memcpy(set->list, places, n_places * sizeof *places);
    } else {
        const uint32_t *rows = skep_row_set_list(set);
        for (size_t i = 0; i < n_places; i++)
            set->list[i] = rows[places[i]];
    }
    skep_row_set_listed(set, n_places);
}
