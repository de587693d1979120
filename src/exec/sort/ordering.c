/* ordering.c - sorts row numbers by key columns; see ordering.h. */
#include "exec/sort/ordering.h"

#include <stdlib.h>

#include "exec/sort/sort_words.h"
#include "vector/compare.h"

#define INSERTION_SORT_ROWS 24
#define ROWS_PER_PART 16384
#define FIRST_PASS_BITS 11
/* Strings that agree for longer are compared whole. */
#define MAX_STRING_OFFSET 252

struct SkepOrdering {
    const SkepContext *context;
    const SkepSortKey *keys;
    size_t n_keys;
    SkepSortLevels levels;
    SkepSortEntry *entries, *spare; /* of the same length */
    uint32_t *rows;
    size_t *part_starts;
    size_t n_parts;
};

int skep_order_compare(SkepOrder order, const SkepVector *a, size_t a_row, const SkepVector *b,
                       size_t b_row)
{
    bool a_null = skep_vector_is_null(a, a_row);
    bool b_null = skep_vector_is_null(b, b_row);
    if (a_null || b_null)
        return order.nulls_first ? b_null - a_null : a_null - b_null;
    int comparison = skep_values_compare(a, a_row, b, b_row);
    return order.descending ? -comparison : comparison;
}

typedef struct {
    const SkepSortKey *first, *end;
} KeyRange;

static int compare_entries(const void *first, const void *second, void *data)
{
    const KeyRange *keys = data;
    uint32_t a = ((const SkepSortEntry *) first)->row;
    uint32_t b = ((const SkepSortEntry *) second)->row;
    for (const SkepSortKey *key = keys->first; key < keys->end; key++) {
        int comparison = skep_order_compare(key->order, key->column, a, key->column, b);
        if (comparison != 0)
            return comparison;
    }
    return (a > b) - (a < b);
}

static void insertion_sort(SkepSortEntry *entries, size_t n_entries)
{
    for (size_t i = 1; i < n_entries; i++) {
        SkepSortEntry entry = entries[i];
        size_t place = i;
        for (; place > 0 && entries[place - 1].word > entry.word; place--)
            entries[place] = entries[place - 1];
        entries[place] = entry;
    }
}

/* Moves entries to `to`, in the order of the highest `n_bits` bits in which their words differ, and
 * sets where each value of those bits ends. False, with nothing moved, if all words are equal. */
static bool distribute(const SkepSortEntry *from, SkepSortEntry *to, size_t n_entries,
                       unsigned n_bits, uint32_t *ends)
{
    uint64_t differing = 0;
    for (size_t i = 0; i < n_entries; i++)
        differing |= from[i].word ^ from[0].word;
    if (differing == 0)
        return false;
    unsigned shift = MAX(skep_bit_width(differing), n_bits) - n_bits;
    size_t mask = ((size_t) 1 << n_bits) - 1;
    memset(ends, 0, (mask + 1) * sizeof *ends);
    for (size_t i = 0; i < n_entries; i++)
        ends[(from[i].word >> shift) & mask]++;
    for (uint32_t digit = 0, start = 0; digit <= mask; digit++) {
        start += ends[digit];
        ends[digit] = start - ends[digit];
    }
    for (size_t i = 0; i < n_entries; i++)
        to[ends[(from[i].word >> shift) & mask]++] = from[i];
    return true;
}

static void sort_by_words(const SkepContext *context, SkepSortEntry *entries, SkepSortEntry *spare,
                          size_t n_entries)
{
    if (n_entries <= INSERTION_SORT_ROWS) {
        insertion_sort(entries, n_entries);
        return;
    }
    uint32_t ends[1 << FIRST_PASS_BITS];
    unsigned n_bits = MIN(skep_bit_width(n_entries) - 1, FIRST_PASS_BITS);
    if (context->canceled || !distribute(entries, spare, n_entries, n_bits, ends))
        return;
    memcpy(entries, spare, n_entries * sizeof *entries);
    for (uint32_t digit = 0, start = 0; digit < 1U << n_bits; start = ends[digit++]) {
        if (ends[digit] - start > 1)
            sort_by_words(context, entries + start, spare + start, ends[digit] - start);
    }
}

static void sort_from_level(const SkepOrdering *ordering, size_t first, size_t n_entries,
                            size_t level, size_t offset);

/* For entries whose words are filled in. */
static void sort_level(const SkepOrdering *ordering, size_t first, size_t n_entries, size_t level,
                       size_t offset)
{
    const SkepSortEntry *entries = ordering->entries + first;
    const SkepSortLevel *this_level = &ordering->levels.items[level];
    sort_by_words(ordering->context, ordering->entries + first, ordering->spare + first, n_entries);
    if (level + 1 == ordering->levels.n && this_level->kind == SKEP_LEVEL_PACKED)
        return;
    for (size_t start = 0, end = 1; start < n_entries; start = end++) {
        while (end < n_entries && entries[end].word == entries[start].word)
            end++;
        if (end - start == 1)
            continue;
        if (skep_sort_word_continues(this_level, entries[start].word))
            sort_from_level(ordering, first + start, end - start, level,
                            offset + SKEP_SORT_STRING_BYTES);
        else
            sort_from_level(ordering, first + start, end - start, level + 1, 0);
    }
}

/* For entries that are equal in all before `offset` bytes into `level`. */
static void sort_from_level(const SkepOrdering *ordering, size_t first, size_t n_entries,
                            size_t level, size_t offset)
{
    if (level == ordering->levels.n || ordering->context->canceled)
        return;
    const SkepSortLevel *this_level = &ordering->levels.items[level];
    SkepSortEntry *entries = ordering->entries + first;
    if (this_level->kind == SKEP_LEVEL_COMPARED || offset > MAX_STRING_OFFSET) {
        KeyRange keys = { this_level->key, ordering->keys + ordering->n_keys };
        qsort_r(entries, n_entries, sizeof *entries, compare_entries, &keys);
        return;
    }
    skep_sort_words_fill(this_level, offset, entries, n_entries);
    sort_level(ordering, first, n_entries, level, offset);
}

static bool first_level_has_words(const SkepOrdering *ordering)
{
    return ordering->levels.n > 0 && ordering->levels.items[0].kind != SKEP_LEVEL_COMPARED;
}

static void split_into_parts(SkepOrdering *ordering, SkepArena *arena, size_t n_rows)
{
    uint32_t ends[1 << FIRST_PASS_BITS];
    ordering->part_starts = skep_new_array(arena, size_t, n_rows / ROWS_PER_PART + 2);
    if (first_level_has_words(ordering) && n_rows > 2 * ROWS_PER_PART &&
        distribute(ordering->entries, ordering->spare, n_rows, FIRST_PASS_BITS, ends)) {
        SkepSortEntry *distributed = ordering->spare;
        ordering->spare = ordering->entries;
        ordering->entries = distributed;
        for (size_t digit = 0; digit < G_N_ELEMENTS(ends); digit++) {
            if (ends[digit] - ordering->part_starts[ordering->n_parts] >= ROWS_PER_PART)
                ordering->part_starts[++ordering->n_parts] = ends[digit];
        }
    }
    if (ordering->part_starts[ordering->n_parts] < n_rows)
        ordering->part_starts[++ordering->n_parts] = n_rows;
}

SkepOrdering *skep_ordering_new(const SkepContext *context, SkepArena *arena, const SkepSortKey *keys,
                                size_t n_keys, size_t n_rows, GError **error)
{
    SkepOrdering *ordering = skep_new(arena, SkepOrdering);
    *ordering = (SkepOrdering){ context, keys, n_keys };
    ordering->levels = skep_sort_levels_new(arena, keys, n_keys, n_rows, context->fast_paths);
    ordering->entries =
        skep_arena_try_alloc(arena, n_rows * (2 * sizeof(SkepSortEntry) + sizeof(uint32_t)), error);
    if (ordering->entries == NULL)
        return NULL;
    ordering->spare = ordering->entries + n_rows;
    ordering->rows = (uint32_t *) (ordering->spare + n_rows);
    for (size_t first = 0; first < n_rows; first += SKEP_VECTOR_SIZE) {
        size_t count = MIN(n_rows - first, SKEP_VECTOR_SIZE);
        for (size_t row = first; row < first + count; row++)
            ordering->entries[row].row = (uint32_t) row;
        if (first_level_has_words(ordering))
            skep_sort_words_fill(ordering->levels.items, 0, ordering->entries + first, count);
    }
    split_into_parts(ordering, arena, n_rows);
    return ordering;
}

size_t skep_ordering_count_parts(const SkepOrdering *ordering)
{
    return ordering->n_parts;
}

bool skep_ordering_sort_part(SkepOrdering *ordering, size_t part, GError **error)
{
    size_t first = ordering->part_starts[part];
    size_t end = ordering->part_starts[part + 1];
    if (first_level_has_words(ordering))
        sort_level(ordering, first, end - first, 0, 0);
    else
        sort_from_level(ordering, first, end - first, 0, 0);
    for (size_t i = first; i < end; i++)
        ordering->rows[i] = ordering->entries[i].row;
    return skep_context_check(ordering->context, error);
}

const uint32_t *skep_ordering_get_rows(const SkepOrdering *ordering)
{
    return ordering->rows;
}

const uint32_t *skep_sort_rows(const SkepContext *context, SkepArena *arena, const SkepSortKey *keys, size_t n_keys, size_t n_rows, GError **error)
{
    SkepOrdering *ordering = skep_ordering_new(context, arena, keys, n_keys, n_rows, error);
    for (size_t part = 0; ordering != NULL && part < ordering->n_parts; part++) {
        if (!skep_ordering_sort_part(ordering, part, error))
            return NULL;
    }
    return ordering == NULL ? NULL : ordering->rows;
}
