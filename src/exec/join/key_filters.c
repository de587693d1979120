/* key_filters.c - a range for each of the build side's keys, and an exact bitmap or a Bloom filter.
 */
#include "exec/join/key_filters.h"

#include "vector/bounds.h"
#include "vector/selection.h"

/* Past these sizes, a filter falls out of the processor's cache and saves little. */
#define MAX_BITMAP_BITS (1 << 26)
#define FREE_BITMAP_BITS (1 << 23)
#define BITMAP_BITS_PER_ROW 1024
#define MAX_BLOOM_ROWS (1 << 22)
#define BLOOM_ROWS_PER_WORD 4

typedef struct {
    SkepStore *store;
    const SkepJoinIndex *index;
    SkepOfferedFilter **offers;
} KeyFilters;

static bool shares_bitmap(const SkepJoinIndex *index)
{
    return index->kind == SKEP_INDEX_DENSE && index->n_keys == 1;
}

static void *new_words(const KeyFilters *filters, size_t n_words)
{
    return skep_new_array(skep_store_get_arena(filters->store), uint64_t, n_words);
}

/* Sets the range, and makes room for the rest. Returns whether anything is left to fill in. */
static bool shape_filter(const KeyFilters *filters, const SkepJoinKey *key,
                         SkepRuntimeFilter *filter)
{
    const SkepJoinIndex *index = filters->index;
    const SkepVector *column = &index->stored->columns[key->column];
    size_t n_rows = index->stored->n_rows;
    filter->n_keys = n_rows;
    if (skep_type_fits_word(column->type)) {
        SkepBounds bounds = index->packed ? (SkepBounds){ key->low, key->low + (int64_t) key->span }
                                          : skep_vector_bounds(column, n_rows);
        filter->low = bounds.low;
        filter->high = bounds.high;
        uint64_t span = (uint64_t) bounds.high - (uint64_t) bounds.low;
        if (shares_bitmap(index)) {
            filter->n_keys = index->n_slots;
            filter->bitmap = index->n_slots <= span ? index->bitmap : NULL;
            return false;
        }
        if (bounds.low >= bounds.high)
            return false;
        if (span < MIN(MAX_BITMAP_BITS, FREE_BITMAP_BITS + BITMAP_BITS_PER_ROW * n_rows)) {
            filter->bitmap = new_words(filters, skep_bitmap_words(span + 1));
            return true;
        }
    }
    if (n_rows > MAX_BLOOM_ROWS)
        return false;
    unsigned n_bits = skep_bit_width(n_rows / BLOOM_ROWS_PER_WORD + 16);
    filter->bloom = new_words(filters, (size_t) 1 << n_bits);
    filter->bloom_shift = 64 - n_bits;
    return true;
}

static bool start_filters(void *owner, size_t *n_units, GError **error)
{
    const KeyFilters *filters = owner;
    if (skep_store_get_spill(filters->store) != NULL)
        return true;
    for (size_t i = 0; i < filters->index->n_keys; i++) {
        SkepOfferedFilter *offer = filters->offers[i];
        if (offer->used && shape_filter(filters, &filters->index->keys[i], &offer->filter))
            *n_units = i + 1;
    }
    return true;
}

static void add_values(SkepRuntimeFilter *filter, SkepArena *arena, const SkepVector *values,
                       size_t n_rows)
{
    if (filter->bitmap != NULL) {
        const int64_t *words = skep_vector_words(arena, values, n_rows);
        int64_t low = filter->low;
        for (size_t row = 0; row < n_rows; row++) {
            if (!skep_vector_is_null(values, row))
                skep_bit_set(filter->bitmap, (size_t) (words[row] - low));
        }
        return;
    }
    uint64_t *hashes = skep_new_unset(arena, uint64_t, n_rows);
    skep_vector_hash(values, n_rows, hashes);
    for (size_t row = 0; row < n_rows; row++)
        filter->bloom[hashes[row] >> filter->bloom_shift] |= skep_bloom_bits(hashes[row]);
}

/* A bitmap that is full says no more than the range. */
static void count_bitmap(SkepRuntimeFilter *filter)
{
    uint64_t n_values = (uint64_t) (filter->high - filter->low) + 1;
    filter->n_keys = 0;
    for (size_t word = 0; word < skep_bitmap_words(n_values); word++)
        filter->n_keys += (uint64_t) __builtin_popcountll(filter->bitmap[word]);
    if (filter->n_keys == n_values)
        filter->bitmap = NULL;
}

static bool fill_filter(void *owner, const SkepLane *lane, GError **error)
{
    const KeyFilters *filters = owner;
    const SkepStoredRows *stored = filters->index->stored;
    const SkepVector *column = &stored->columns[filters->index->keys[lane->unit].column];
    SkepRuntimeFilter *filter = &filters->offers[lane->unit]->filter;
    if (filter->bitmap == NULL && filter->bloom == NULL)
        return true;
    for (size_t first = 0; first < stored->n_rows; first += SKEP_VECTOR_SIZE) {
        size_t n_rows = MIN(stored->n_rows - first, SKEP_VECTOR_SIZE);
        skep_arena_reset(lane->scratch);
        SkepVector values = skep_vector_slice(lane->scratch, column, first, n_rows);
        add_values(filter, lane->scratch, &values, n_rows);
    }
    if (filter->bitmap != NULL)
        count_bitmap(filter);
    return true;
}

void skep_add_key_filters(SkepPlanner *planner, const SkepPlan *plan, SkepStore *store,
                          const SkepJoinIndex *index, SkepOfferedFilter **offers)
{
    KeyFilters *filters = skep_new(planner->arena, KeyFilters);
    *filters = (KeyFilters){ store, index, offers };
    skep_add_job(planner, plan, filters, start_filters, fill_filter);
}
