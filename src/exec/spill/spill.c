/* spill.c - rows on disk, split into parts; see spill.h. */
#include "exec/spill/spill.h"

#include "exec/spill/encoding.h"
#include "vector/compare.h"
#include "vector/expansion.h"

/* A lane writes a part's rows once they take this much, even if they are less than a vector. */
#define SMALLEST_BLOCK_BYTES ((size_t) 48 << 10)
/* The share of the memory limit that a spill's lanes may fill with rows to be written. */
#define GATHERING_SHARE 24
#define FEWEST_PARTS 8
/* An operator may always have the first share of the limit, and never more than the second of what
 * others have left, since the operators after it need some too. */
#define LEAST_SHARE 32
#define MOST_PERCENT 45
#define INDEX_BYTES_PER_ROW 32

const SkepSetting skep_setting_spill_threshold = {
    .name = "skep.spill.threshold",
    .type = SKEP_SETTING_BYTES,
    .default_value = "0",
    .doc =
        "How much memory one join, aggregation, sort, window or CTE may take before it spills to "
        "disk. 0 lets it take a little under half of what is left of skep.memory.limit.",
};

/* One lane's rows of one part that are yet to be written. */
typedef struct {
    SkepArena *arena;
    SkepBuilder **columns;
    size_t n_rows;
} Gathered;

typedef struct {
    SkepSpillFile *file; /* of its own, since the kernel lets one thread at a time write to one */
    SkepArena *scratch;
    Gathered *parts;
} LaneRows;

struct SkepSpill {
    const SkepExecution *execution;
    SkepExprList columns;
    const SkepSplit *split;
    size_t n_parts;
    LaneRows *lanes;

    GMutex lock; /* of the rest */
    SkepArena *arena;
    SkepSpillBlocks *parts;
};

size_t skep_spill_threshold(const SkepExecution *execution, size_t held)
{
    int64_t fixed =
        skep_settings_number(execution->context->settings, &skep_setting_spill_threshold);
    size_t limit = skep_memory_limit();
    size_t others = MAX(skep_memory_total_firm(), held) - held;
    size_t share = MAX(limit / LEAST_SHARE, (limit - MIN(others, limit)) / 100 * MOST_PERCENT);
    return fixed != 0 ? MIN((size_t) fixed, share) : share;
}

unsigned skep_spill_affordable_bits(const SkepExecution *execution)
{
    size_t n_parts =
        skep_memory_limit() / GATHERING_SHARE / SMALLEST_BLOCK_BYTES / execution->n_lanes;
    return skep_bit_width(CLAMP(n_parts, FEWEST_PARTS, SKEP_MAX_SPILL_PARTS)) - 1;
}

size_t skep_spill_footprint(size_t size, size_t n_rows)
{
    return 2 * size + INDEX_BYTES_PER_ROW * n_rows;
}

typedef struct {
    SkepSplit base;
    const size_t *places;
    size_t n_places;
    unsigned shift;
} HashSplit;

static void assign_by_hash(const SkepSplit *split, SkepArena *arena, const SkepBatch *batch,
                           uint8_t *parts)
{
    const HashSplit *by_hash = (const HashSplit *) split;
    uint64_t *hashes = skep_new_unset(arena, uint64_t, batch->n_rows);
    SkepBatch keys = skep_batch_pick(arena, batch, by_hash->places, by_hash->n_places);
    skep_vectors_hash(keys.columns, keys.n_columns, batch->n_rows, hashes);
    for (size_t row = 0; row < batch->n_rows; row++)
        parts[row] = (uint8_t) ((hashes[row] >> by_hash->shift) & (split->n_parts - 1));
}

const SkepSplit *skep_split_by_hash(SkepArena *arena, const size_t *places, size_t n_places,
                                    unsigned shift, unsigned n_bits)
{
    HashSplit split = { { (size_t) 1 << n_bits, assign_by_hash }, places, n_places, shift };
    return skep_arena_copy(arena, &split, sizeof split);
}

SkepSpill *skep_spill_new(SkepPlanner *planner, SkepExprList columns, const SkepSplit *split)
{
    SkepSpill *spill = skep_new(planner->arena, SkepSpill);
    *spill = (SkepSpill){ planner->execution, columns, split, split == NULL ? 1 : split->n_parts };
    spill->lanes = skep_new_array(planner->arena, LaneRows, planner->execution->n_lanes);
    return skep_arena_own(planner->execution->resources, spill, skep_spill_release);
}

static void release_lane(const SkepSpill *spill, LaneRows *lane)
{
    for (size_t part = 0; lane->parts != NULL && part < spill->n_parts; part++)
        skep_arena_free(lane->parts[part].arena);
    g_clear_pointer(&lane->parts, g_free);
    g_clear_pointer(&lane->scratch, skep_arena_free);
}

void skep_spill_release(void *data)
{
    SkepSpill *spill = data;
    for (size_t i = 0; i < spill->execution->n_lanes; i++) {
        release_lane(spill, &spill->lanes[i]);
        g_clear_pointer(&spill->lanes[i].file, skep_spill_file_free);
    }
    g_clear_pointer(&spill->arena, skep_arena_free);
}

void skep_spill_blocks_add(SkepArena *arena, SkepSpillBlocks *blocks, SkepSpillBlock block)
{
    blocks->items = skep_arena_grow_array(arena, blocks->items, blocks->n, sizeof block);
    blocks->items[blocks->n++] = block;
    blocks->n_rows += block.n_rows;
    blocks->footprint += skep_spill_footprint(block.size_in_memory, block.n_rows);
}

void skep_spill_blocks_append(SkepArena *arena, SkepSpillBlocks *blocks, SkepSpillBlocks more)
{
    for (size_t i = 0; i < more.n; i++)
        skep_spill_blocks_add(arena, blocks, more.items[i]);
}

static bool open_lane(SkepSpill *spill, LaneRows *lane, GError **error)
{
    g_mutex_lock(&spill->lock);
    if (spill->arena == NULL) {
        spill->arena = skep_arena_new(spill->execution->context->memory);
        spill->parts = skep_new_array(spill->arena, SkepSpillBlocks, spill->n_parts);
    }
    g_mutex_unlock(&spill->lock);
    lane->parts = g_new0(Gathered, spill->n_parts);
    lane->scratch = skep_arena_new(spill->execution->context->memory);
    lane->file = skep_spill_file_new(error);
    return lane->file != NULL;
}

static bool write_block(SkepSpill *spill, LaneRows *lane, size_t part, GError **error)
{
    Gathered *gathered = &lane->parts[part];
    if (gathered->n_rows == 0)
        return true;
    SkepSpillBlock block = { .file = lane->file, .n_rows = gathered->n_rows };
    for (size_t i = 0; i < spill->columns.n; i++)
        block.size_in_memory += skep_column_encoded_size(gathered->columns[i]);
    char *bytes = skep_buffer_new(gathered->arena->memory, block.size_in_memory, error);
    if (bytes == NULL)
        return false;
    char *end = bytes;
    for (size_t i = 0; i < spill->columns.n; i++)
        end = skep_column_encode(gathered->columns[i], end);
    block.size = (size_t) (end - bytes);
    bool written = skep_spill_file_append(block.file, bytes, block.size, &block.offset, error);
    skep_buffer_free(bytes);
    gathered->n_rows = 0;
    skep_arena_reset(gathered->arena);

    g_mutex_lock(&spill->lock);
    skep_spill_blocks_add(spill->arena, &spill->parts[part], block);
    g_mutex_unlock(&spill->lock);
    return written;
}

static size_t block_bytes(const SkepSpill *spill)
{
    size_t n_gathering = spill->execution->n_lanes * spill->n_parts;
    return MAX(skep_memory_limit() / GATHERING_SHARE / n_gathering, SMALLEST_BLOCK_BYTES);
}

static void start_gathering(const SkepSpill *spill, Gathered *gathered)
{
    if (gathered->arena == NULL)
        gathered->arena = skep_arena_new(spill->execution->context->memory);
    gathered->columns = skep_new_unset(gathered->arena, SkepBuilder *, spill->columns.n);
    for (size_t i = 0; i < spill->columns.n; i++)
        gathered->columns[i] = skep_builder_new(gathered->arena, spill->columns.items[i]->type);
}

static bool gather(SkepSpill *spill, LaneRows *lane, size_t part, const SkepBatch *batch,
                   GError **error)
{
    Gathered *gathered = &lane->parts[part];
    if (gathered->n_rows + batch->n_rows > SKEP_VECTOR_SIZE &&
        !write_block(spill, lane, part, error))
        return false;
    if (gathered->n_rows == 0)
        start_gathering(spill, gathered);
    for (size_t i = 0; i < batch->n_columns; i++)
        skep_builder_append(gathered->columns[i], &batch->columns[i], batch->n_rows);
    gathered->n_rows += batch->n_rows;
    return skep_arena_used(gathered->arena) < block_bytes(spill) ||
           write_block(spill, lane, part, error);
}

static bool split_batch(SkepSpill *spill, LaneRows *lane, const SkepBatch *batch, GError **error)
{
    SkepArena *arena = lane->scratch;
    uint8_t *parts = skep_arena_alloc(arena, batch->n_rows);
    spill->split->assign(spill->split, arena, batch, parts);
    uint32_t starts[SKEP_MAX_SPILL_PARTS + 2] = { 0 };
    for (size_t row = 0; row < batch->n_rows; row++)
        starts[parts[row] + 2]++;
    for (size_t part = 0; part < spill->n_parts; part++)
        starts[part + 2] += starts[part + 1];
    uint32_t *rows = skep_new_unset(arena, uint32_t, batch->n_rows);
    for (uint32_t row = 0; row < batch->n_rows; row++)
        rows[starts[parts[row] + 1]++] = row;

    for (size_t part = 0; part < spill->n_parts; part++) {
        if (starts[part] == starts[part + 1])
            continue;
        SkepBatch piece =
            skep_batch_select(arena, batch, rows + starts[part], starts[part + 1] - starts[part]);
        if (!gather(spill, lane, part, &piece, error))
            return false;
    }
    return true;
}

bool skep_spill_add(SkepSpill *spill, size_t lane_index, const SkepBatch *batch, GError **error)
{
    LaneRows *lane = &spill->lanes[lane_index];
    if (!skep_vectors_check_copy_size(batch->columns, batch->n_columns, batch->n_rows, error) ||
        (lane->parts == NULL && !open_lane(spill, lane, error)))
        return false;
    for (size_t first = 0; first < batch->n_rows; first += SKEP_VECTOR_SIZE) {
        skep_arena_reset(lane->scratch);
        SkepBatch slice = skep_batch_slice(lane->scratch, batch, first,
                                           MIN(batch->n_rows - first, SKEP_VECTOR_SIZE));
        if (!(spill->n_parts == 1 ? gather(spill, lane, 0, &slice, error)
                                  : split_batch(spill, lane, &slice, error)))
            return false;
    }
    return true;
}

bool skep_spill_finish(SkepSpill *spill, GError **error)
{
    for (LaneRows *lane = spill->lanes; lane < spill->lanes + spill->execution->n_lanes; lane++) {
        for (size_t part = 0; lane->parts != NULL && part < spill->n_parts; part++) {
            if (!write_block(spill, lane, part, error))
                return false;
        }
        release_lane(spill, lane);
    }
    return true;
}

size_t skep_spill_count_parts(const SkepSpill *spill)
{
    return spill->n_parts;
}

SkepSpillBlocks skep_spill_get_part(const SkepSpill *spill, size_t part)
{
    return spill->parts == NULL ? (SkepSpillBlocks){ 0 } : spill->parts[part];
}

bool skep_spill_read(SkepSpill *spill, SkepSpillBlock block, SkepArena *arena, SkepBatch *batch,
                     GError **error)
{
    char *bytes = skep_arena_try_alloc(arena, block.size, error);
    if (bytes == NULL || !skep_spill_file_read(block.file, block.offset, bytes, block.size, error))
        return false;
    *batch = skep_batch_new(arena, block.n_rows, spill->columns.n);
    for (size_t i = 0; i < batch->n_columns; i++)
        bytes = skep_column_decode(arena, spill->columns.items[i]->type, bytes, &batch->columns[i]);
    return true;
}
