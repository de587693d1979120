/* ordering.c - sorts row numbers by key columns; see ordering.h. */
#include "exec/sort/ordering.h"

#include <stdlib.h>

#include "exec/sort/sort_words.h"
#include "vector/compare.h"

#define INSERTION_SORT_ROWS 24
#define ROWS_PER_PART 16384
#define ROWS_PER_BLOCK 131072
#define FIRST_PASS_BITS 11
#define N_DIGITS (1 << FIRST_PASS_BITS)
#define PREFETCH_DISTANCE 24
/* Strings that agree for longer are compared whole. */
#define MAX_STRING_OFFSET 252

/* The first pass is made by several lanes, over a block of rows each. The parts that it leaves are
 * then sorted one by one. */
typedef enum {
    PHASE_NONE,
    PHASE_FILL,
    PHASE_COUNT,
    PHASE_SCATTER,
    PHASE_SORT,
} Phase;

typedef struct {
    uint64_t any_set, all_set; /* bits of its words */
    uint32_t places[N_DIGITS]; /* each digit's count, and then where its next entry goes */
} Block;

struct SkepOrdering {
    const SkepContext *context;
    const SkepSortKey *keys;
    size_t n_keys;
    SkepSortLevels levels;
    SkepSortEntry *entries, *spare; /* of the same length */
    uint32_t *rows;
    size_t n_rows;

    Phase phase;
    Block *blocks; /* NULL if the rows stay in one part */
    size_t n_blocks;
    unsigned shift; /* to the first pass's digit */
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

/* Runs of ties are short, and their rows lie anywhere, so what settles them is fetched ahead. */
static size_t prefetch_ties(const SkepOrdering *ordering, size_t level,
                            const SkepSortEntry *entries, size_t first, size_t end)
{
    const SkepSortLevel *levels = ordering->levels.items;
    for (size_t i = first; i < end; i++) {
        uint32_t earlier = entries[i < PREFETCH_DISTANCE ? i : i - PREFETCH_DISTANCE].row;
        if (levels[level].kind == SKEP_LEVEL_STRING)
            skep_sort_words_prefetch(&levels[level], entries[i].row, earlier);
        if (level + 1 < ordering->levels.n)
            skep_sort_words_prefetch(&levels[level + 1], entries[i].row, earlier);
    }
    return MAX(first, end);
}

/* For entries whose words are filled in. */
static void sort_level(const SkepOrdering *ordering, size_t first, size_t n_entries, size_t level,
                       size_t offset)
{
    const SkepSortEntry *entries = ordering->entries + first;
    const SkepSortLevel *this_level = &ordering->levels.items[level];
    sort_by_words(ordering->context, ordering->entries + first, ordering->spare + first, n_entries);
    if (level + 1 == ordering->levels.n && this_level->kind == SKEP_LEVEL_PACKED)
        return;
    size_t n_fetched = 0;
    for (size_t start = 0, end = 1; start < n_entries; start = end++) {
        while (end < n_entries && entries[end].word == entries[start].word)
            end++;
        if (n_entries > INSERTION_SORT_ROWS && end - start > 1)
            n_fetched = prefetch_ties(ordering, level, entries, MAX(n_fetched, start),
                                      MIN(start + 2 * PREFETCH_DISTANCE, n_entries));
        if (end - start == 1)
            continue;
        if (skep_sort_word_continues(this_level, entries[start].word) &&
            !skep_sort_strings_tie(this_level, entries + start, end - start))
            sort_from_level(ordering, first + start, end - start, level,
                            offset + SKEP_SORT_STRING_BYTES);
        else
            sort_from_level(ordering, first + start, end - start, level + 1, SIZE_MAX);
    }
}

/* For entries that are equal in all before `offset` bytes into `level`; SIZE_MAX at its start. */
static void sort_from_level(const SkepOrdering *ordering, size_t first, size_t n_entries,
                            size_t level, size_t offset)
{
    if (level == ordering->levels.n || ordering->context->canceled)
        return;
    const SkepSortLevel *this_level = &ordering->levels.items[level];
    SkepSortEntry *entries = ordering->entries + first;
    offset = offset == SIZE_MAX ? this_level->n_common_bytes : offset;
    if (this_level->kind == SKEP_LEVEL_COMPARED ||
        offset > this_level->n_common_bytes + MAX_STRING_OFFSET) {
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

SkepOrdering *skep_ordering_new(const SkepContext *context, SkepArena *arena,
                                const SkepSortKey *keys, size_t n_keys, size_t n_rows,
                                GError **error)
{
    SkepOrdering *ordering = skep_new(arena, SkepOrdering);
    *ordering = (SkepOrdering){ context, keys, n_keys, .n_rows = n_rows };
    ordering->levels = skep_sort_levels_new(arena, keys, n_keys, n_rows, context->fast_paths);
    ordering->entries =
        skep_arena_try_alloc(arena, n_rows * (2 * sizeof(SkepSortEntry) + sizeof(uint32_t)), error);
    if (ordering->entries == NULL)
        return NULL;
    ordering->spare = ordering->entries + n_rows;
    ordering->rows = (uint32_t *) (ordering->spare + n_rows);
    ordering->n_blocks = (n_rows + ROWS_PER_BLOCK - 1) / ROWS_PER_BLOCK;
    if (first_level_has_words(ordering) && n_rows > 2 * ROWS_PER_PART)
        ordering->blocks = skep_new_array(arena, Block, ordering->n_blocks);
    ordering->part_starts = skep_new_array(arena, size_t, n_rows / ROWS_PER_PART + 2);
    return ordering;
}

static void fill_block(SkepOrdering *ordering, size_t block, size_t start, size_t end)
{
    const SkepSortLevel *level = ordering->levels.items;
    uint64_t any_set = 0;
    uint64_t all_set = UINT64_MAX;
    for (size_t first = start; first < end; first += SKEP_VECTOR_SIZE) {
        SkepSortEntry *entries = ordering->entries + first;
        size_t count = MIN(end - first, SKEP_VECTOR_SIZE);
        for (size_t i = 0; i < count; i++)
            entries[i].row = (uint32_t) (first + i);
        if (first_level_has_words(ordering))
            skep_sort_words_fill(level, level->n_common_bytes, entries, count);
        for (size_t i = 0; ordering->blocks != NULL && i < count; i++) {
            any_set |= entries[i].word;
            all_set &= entries[i].word;
        }
    }
    if (ordering->blocks != NULL)
        ordering->blocks[block] = (Block){ any_set, all_set };
}

static void choose_digit(SkepOrdering *ordering)
{
    uint64_t any_set = 0;
    uint64_t all_set = UINT64_MAX;
    for (size_t i = 0; i < ordering->n_blocks; i++) {
        any_set |= ordering->blocks[i].any_set;
        all_set &= ordering->blocks[i].all_set;
    }
    ordering->shift = MAX(skep_bit_width(any_set ^ all_set), FIRST_PASS_BITS) - FIRST_PASS_BITS;
}

static void place_digits(SkepOrdering *ordering)
{
    uint32_t place = 0;
    for (size_t digit = 0; digit < N_DIGITS; digit++) {
        for (Block *block = ordering->blocks; block < ordering->blocks + ordering->n_blocks;
             block++) {
            place += block->places[digit];
            block->places[digit] = place - block->places[digit];
        }
        if (place - ordering->part_starts[ordering->n_parts] >= ROWS_PER_PART)
            ordering->part_starts[++ordering->n_parts] = place;
    }
}

size_t skep_ordering_start_phase(SkepOrdering *ordering)
{
    bool has_first_pass = ordering->blocks != NULL;
    switch (++ordering->phase) {
    case PHASE_FILL:
        return ordering->n_blocks;
    case PHASE_COUNT:
    case PHASE_SCATTER:
        if (has_first_pass)
            (ordering->phase == PHASE_COUNT ? choose_digit : place_digits)(ordering);
        return has_first_pass ? ordering->n_blocks : 0;
    default:
        if (has_first_pass) {
            SkepSortEntry *scattered = ordering->spare;
            ordering->spare = ordering->entries;
            ordering->entries = scattered;
        }
        if (ordering->part_starts[ordering->n_parts] < ordering->n_rows)
            ordering->part_starts[++ordering->n_parts] = ordering->n_rows;
        return ordering->n_parts;
    }
}

static void sort_part(SkepOrdering *ordering, size_t first, size_t end)
{
    if (first_level_has_words(ordering))
        sort_level(ordering, first, end - first, 0, ordering->levels.items[0].n_common_bytes);
    else
        sort_from_level(ordering, first, end - first, 0, SIZE_MAX);
    for (size_t i = first; i < end; i++)
        ordering->rows[i] = ordering->entries[i].row;
}

bool skep_ordering_work(SkepOrdering *ordering, size_t unit, GError **error)
{
    size_t first = unit * ROWS_PER_BLOCK;
    size_t end = MIN(first + ROWS_PER_BLOCK, ordering->n_rows);
    const SkepSortEntry *entries = ordering->entries;
    SkepSortEntry *spare = ordering->spare;
    unsigned shift = ordering->shift;
    if (ordering->phase == PHASE_FILL) {
        fill_block(ordering, unit, first, end);
    } else if (ordering->phase == PHASE_COUNT) {
        spare[first].word = 0; /* faults its page in now, and not with all others in one scatter */
        for (size_t i = first; i < end; i++)
            ordering->blocks[unit].places[(entries[i].word >> shift) % N_DIGITS]++;
    } else if (ordering->phase == PHASE_SCATTER) {
        uint32_t *places = ordering->blocks[unit].places;
        for (size_t i = first; i < end; i++)
            spare[places[(entries[i].word >> shift) % N_DIGITS]++] = entries[i];
    } else {
        sort_part(ordering, ordering->part_starts[unit], ordering->part_starts[unit + 1]);
    }
    return skep_context_check(ordering->context, error);
}

const uint32_t *skep_ordering_get_rows(const SkepOrdering *ordering)
{
    return ordering->rows;
}

const uint32_t *skep_sort_rows(const SkepContext *context, SkepArena *arena,
                               const SkepSortKey *keys, size_t n_keys, size_t n_rows,
                               GError **error)
{
    SkepOrdering *ordering = skep_ordering_new(context, arena, keys, n_keys, n_rows, error);
    for (size_t phase = 0; ordering != NULL && phase < SKEP_ORDERING_PHASES; phase++) {
        for (size_t unit = 0, n_units = skep_ordering_start_phase(ordering); unit < n_units;
             unit++) {
            if (!skep_ordering_work(ordering, unit, error))
                return NULL;
        }
    }
    return ordering == NULL ? NULL : ordering->rows;
}
