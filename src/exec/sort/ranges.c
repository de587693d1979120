/* ranges.c - takes spilled rows in ranges of their keys; see ranges.h. */
#include "exec/sort/ranges.h"

#include "vector/builder.h"
#include "vector/selection.h"

/* The bits above and below these are for a window's buckets. */
#define GROUP_HASH_SHIFT 40
#define SAMPLED_BLOCKS 256
#define SAMPLED_ROWS 4096
#define MAX_SPLITTERS (SKEP_MAX_SPILL_PARTS / 2 - 1)

/* Part 2i holds the rows between splitters i - 1 and i, and part 2i + 1 those equal to splitter i.
 */
typedef struct {
    SkepSplit base;
    SkepSortSpec spec;
    SkepVector *splitters; /* a vector for each key */
    size_t n_splitters;
} RangeSplit;

static int compare_with_splitter(const RangeSplit *split, const SkepBatch *batch, size_t row,
                                 size_t splitter)
{
    for (size_t key = 0; key < split->spec.orders.n; key++) {
        int comparison = skep_order_compare(split->spec.orders.items[key]->order,
                                            &batch->columns[split->spec.places[key]], row,
                                            &split->splitters[key], splitter);
        if (comparison != 0)
            return comparison;
    }
    return 0;
}

static uint8_t find_part(const RangeSplit *split, const SkepBatch *batch, size_t row)
{
    size_t low = 0;
    size_t high = split->n_splitters;
    while (low < high) {
        size_t middle = (low + high) / 2;
        int comparison = compare_with_splitter(split, batch, row, middle);
        if (comparison == 0)
            return (uint8_t) (2 * middle + 1);
        low = comparison > 0 ? middle + 1 : low;
        high = comparison > 0 ? high : middle;
    }
    return (uint8_t) (2 * low);
}

/* Counts for each row the splitters whose first key comes before the row's, and notes ties. */
static SKEP_SIMD void count_before(const int64_t *restrict words, int64_t splitter, bool descending,
                                   uint8_t *restrict parts, uint8_t *restrict tied, size_t n_rows)
{
    int64_t flip = descending ? -1 : 0;
    for (size_t row = 0; row < n_rows; row++) {
        parts[row] += (splitter ^ flip) < (words[row] ^ flip) ? 2 : 0;
        tied[row] |= splitter == words[row];
    }
}

static void assign_by_range(const SkepSplit *base, SkepArena *arena, const SkepBatch *batch,
                            uint8_t *parts)
{
    const RangeSplit *split = (const RangeSplit *) base;
    const SkepVector *first_key = &batch->columns[split->spec.places[0]];
    bool by_words = skep_type_fits_word(first_key->type) && split->splitters[0].valid == NULL;
    uint8_t *unsettled = memset(skep_arena_alloc(arena, batch->n_rows), !by_words, batch->n_rows);
    memset(parts, 0, batch->n_rows);
    const int64_t *words = by_words ? skep_vector_words(arena, first_key, batch->n_rows) : NULL;
    for (size_t i = 0; by_words && i < split->n_splitters; i++)
        count_before(words, skep_vector_integer(&split->splitters[0], i),
                     split->spec.orders.items[0]->order.descending, parts, unsettled,
                     batch->n_rows);
    for (size_t row = 0; row < batch->n_rows; row++) {
        if (unsettled[row] || skep_vector_is_null(first_key, row))
            parts[row] = find_part(split, batch, row);
    }
}

/* A builder for each key. */
static SkepBuilder **take_sample(const SkepRanges *ranges, SkepSpill *spill, SkepSpillBlocks blocks,
                                 SkepArena *arena, GError **error)
{
    SkepSortSpec spec = ranges->spec;
    SkepBuilder **keys = skep_new_unset(arena, SkepBuilder *, spec.orders.n);
    for (size_t key = 0; key < spec.orders.n; key++)
        keys[key] = skep_builder_new(arena, ranges->columns.items[spec.places[key]]->type);
    size_t n_blocks = MIN(blocks.n, SAMPLED_BLOCKS);
    g_autoptr(SkepArena) scratch = skep_arena_new(arena->memory);
    for (size_t i = 0; i < n_blocks; i++) {
        SkepBatch batch;
        skep_arena_reset(scratch);
        if (!skep_spill_read(spill, blocks.items[i * blocks.n / n_blocks], scratch, &batch, error))
            return NULL;
        size_t n_rows = MIN(batch.n_rows, SAMPLED_ROWS / n_blocks);
        for (size_t j = 0; j < n_rows * spec.orders.n; j++) {
            size_t key = j % spec.orders.n;
            skep_builder_append_row(keys[key], &batch.columns[spec.places[key]],
                                    j / spec.orders.n * batch.n_rows / n_rows);
        }
    }
    return keys;
}

static const SkepSplit *choose_splitters(SkepPlanner *planner, const SkepRanges *ranges,
                                         SkepSpill *spill, SkepSpillBlocks blocks, GError **error)
{
    g_autoptr(SkepArena) scratch = skep_arena_new(planner->context->memory);
    SkepBuilder **sample = take_sample(ranges, spill, blocks, scratch, error);
    if (sample == NULL)
        return NULL;
    size_t n_keys = ranges->spec.orders.n;
    SkepSortKey *keys = skep_new_unset(scratch, SkepSortKey, n_keys);
    for (size_t key = 0; key < n_keys; key++)
        keys[key] = (SkepSortKey){ sample[key]->vector, ranges->spec.orders.items[key]->order };
    size_t n_sampled = sample[0]->n_rows;
    const uint32_t *order =
        skep_sort_rows(planner->context, scratch, keys, n_keys, n_sampled, error);
    if (order == NULL)
        return NULL;

    size_t n_wanted = 2 * blocks.footprint / skep_spill_threshold(planner->execution, 0) + 1;
    RangeSplit *split = skep_new(planner->arena, RangeSplit);
    split->spec = ranges->spec;
    split->n_splitters = MIN(n_wanted, MAX_SPLITTERS);
    split->base = (SkepSplit){ 2 * split->n_splitters + 1, assign_by_range };
    split->splitters = skep_new_unset(planner->arena, SkepVector, n_keys);
    uint32_t rows[MAX_SPLITTERS];
    for (size_t i = 0; i < split->n_splitters; i++)
        rows[i] = order[(i + 1) * n_sampled / (split->n_splitters + 1)];
    for (size_t key = 0; key < n_keys; key++) {
        SkepVector chosen =
            skep_vector_select(scratch, sample[key]->vector, rows, split->n_splitters);
        split->splitters[key] = skep_vector_copy(planner->arena, &chosen, split->n_splitters);
    }
    return &split->base;
}

typedef struct {
    const SkepRanges *ranges;
    SkepStore *store;
    SkepSpill *parts;
    size_t next_part;
} Progress;

static void add_loaded_ranges(SkepPlanner *planner, const SkepRanges *ranges, SkepSpill *spill,
                              SkepSpillBlocks blocks)
{
    SkepStore *store = skep_store_new(planner, ranges->plan, ranges->columns);
    skep_store_allow_spilling(planner, store, NULL);
    skep_store_add_loading(planner, store, spill, blocks);
    skep_add_ranges(planner, ranges, store);
}

static bool plan_next_part(SkepPlanner *planner, void *owner, GError **error)
{
    Progress *progress = owner;
    const SkepRanges *ranges = progress->ranges;
    size_t part = progress->next_part++;
    if (part == skep_spill_count_parts(progress->parts) ||
        skep_chain_is_satisfied(ranges->consumer)) {
        skep_spill_release(progress->parts);
        return true;
    }
    SkepSpillBlocks blocks = skep_spill_get_part(progress->parts, part);
    if (blocks.n > 0 && part % 2 == 1) {
        if (!ranges->plan_tied(planner, ranges, progress->parts, blocks, error))
            return false;
    } else if (blocks.n > 0) {
        add_loaded_ranges(planner, ranges, progress->parts, blocks);
    }
    skep_add_planning(planner, progress, plan_next_part);
    return true;
}

/* Adds the steps that split the rows, and sets progress->parts, unless they have no keys. */
static bool plan_splitting(SkepPlanner *planner, Progress *progress, SkepSpill *spill,
                           SkepSpillBlocks blocks, GError **error)
{
    const SkepRanges *ranges = progress->ranges;
    if (ranges->spec.orders.n == 0)
        return ranges->plan_tied(planner, ranges, spill, blocks, error);
    const SkepSplit *split = choose_splitters(planner, ranges, spill, blocks, error);
    if (split == NULL)
        return false;
    progress->parts = skep_spill_new(planner, ranges->columns, split);
    skep_add_spill_copying(planner, spill, blocks, progress->parts);
    return true;
}

static void add_parts(SkepPlanner *planner, Progress *progress)
{
    if (progress->parts != NULL)
        skep_add_planning(planner, progress, plan_next_part);
}

static bool plan_ranges(SkepPlanner *planner, void *owner, GError **error)
{
    Progress *progress = owner;
    SkepSpill *spill = skep_store_get_spill(progress->store);
    if (spill == NULL)
        progress->ranges->plan_stored(planner, progress->ranges, progress->store);
    else if (!plan_splitting(planner, progress, spill, skep_spill_get_part(spill, 0), error))
        return false;
    skep_add_release(planner, progress->store, skep_store_release);
    add_parts(planner, progress);
    return true;
}

bool skep_add_spilled_ranges(SkepPlanner *planner, const SkepRanges *ranges, SkepSpill *spill,
                             SkepSpillBlocks blocks, GError **error)
{
    Progress *progress = skep_new(planner->arena, Progress);
    progress->ranges = ranges;
    if (!plan_splitting(planner, progress, spill, blocks, error))
        return false;
    add_parts(planner, progress);
    return true;
}

void skep_add_ranges(SkepPlanner *planner, const SkepRanges *ranges, SkepStore *store)
{
    Progress *progress = skep_new(planner->arena, Progress);
    *progress = (Progress){ ranges, store };
    skep_add_planning(planner, progress, plan_ranges);
}

/* Takes as many of the hashed parts as fit together, or else ranges of the one that does not. */
static bool plan_next_groups(SkepPlanner *planner, void *owner, GError **error)
{
    Progress *progress = owner;
    SkepSpill *spill = skep_store_get_spill(progress->store);
    size_t n_parts = skep_spill_count_parts(spill);
    if (progress->next_part == n_parts || skep_chain_is_satisfied(progress->ranges->consumer)) {
        skep_store_release(progress->store);
        return true;
    }
    size_t threshold = skep_spill_threshold(planner->execution, 0);
    SkepSpillBlocks blocks = { 0 };
    for (; progress->next_part < n_parts; progress->next_part++) {
        SkepSpillBlocks part = skep_spill_get_part(spill, progress->next_part);
        if (blocks.n > 0 && blocks.footprint + part.footprint > threshold / 2)
            break;
        skep_spill_blocks_append(skep_store_get_arena(progress->store), &blocks, part);
    }
    if (blocks.footprint <= threshold)
        add_loaded_ranges(planner, progress->ranges, spill, blocks);
    else if (!skep_add_spilled_ranges(planner, progress->ranges, spill, blocks, error))
        return false;
    skep_add_planning(planner, progress, plan_next_groups);
    return true;
}

static bool plan_groups(SkepPlanner *planner, void *owner, GError **error)
{
    const Progress *progress = owner;
    return skep_store_get_spill(progress->store) != NULL ? plan_next_groups(planner, owner, error)
                                                         : plan_ranges(planner, owner, error);
}

void skep_store_allow_grouping(SkepPlanner *planner, const SkepRanges *ranges, SkepStore *store)
{
    SkepSortSpec spec = ranges->spec;
    unsigned n_bits = skep_spill_affordable_bits(planner->execution);
    skep_store_allow_spilling(planner, store,
                              spec.orders.n == 0
                                  ? NULL
                                  : skep_split_by_hash(planner->arena, spec.places, spec.orders.n,
                                                       GROUP_HASH_SHIFT, n_bits));
}

void skep_add_groups(SkepPlanner *planner, const SkepRanges *ranges, SkepStore *store)
{
    Progress *progress = skep_new(planner->arena, Progress);
    *progress = (Progress){ ranges, store };
    skep_add_planning(planner, progress, plan_groups);
}
