/* store.c - all the rows of an input, held in memory; see store.h. */
#include "exec/store.h"

#include <stdlib.h>

#include "vector/builder.h"
#include "vector/expansion.h"
#include "vector/narrow.h"

/* A unit of the completion copies about this many rows of one column. */
#define ROWS_PER_UNIT 65536
#define MAX_ROWS (UINT32_MAX - 64)

typedef struct {
    uint64_t pipeline, unit, number; /* its place in the input */
    size_t first_row;
    SkepBatch batch;
} Run;

typedef struct {
    SkepArena *arena;
    Run *runs;
    size_t n_runs;
    size_t size; /* as last added to the store's */
} LaneRuns;

struct SkepStore {
    SkepOperator base;
    SkepExprList columns;
    uint64_t n_pipelines;
    SkepArena *arena;
    SkepArena **lane_arenas; /* for strings' bytes and nested values, which are copied only once */
    Run *runs;
    size_t n_runs;
    size_t *block_starts; /* the runs of each unit, and then their end */
    size_t n_blocks;
    SkepStoredRows rows;

    SkepSpill *spill; /* if it may spill */
    _Atomic bool spilling;
    _Atomic size_t size, n_rows_seen;
};

static bool start_storing(SkepOperator *self, size_t *n_units, GError **error)
{
    ((SkepStore *) self)->n_pipelines++;
    return true;
}

static SkepVector copy_column(SkepArena *arena, SkepArena *bytes, const SkepVector *column,
                              size_t n_rows)
{
    if (skep_type_is_nested(column->type))
        return skep_vector_copy(bytes, column, n_rows);
    SkepVector copy = skep_vector_flatten(arena, column, n_rows);
    if (copy.data == column->data) {
        copy.data = skep_arena_copy(arena, copy.data, n_rows * skep_physical_size(copy.physical));
        if (copy.valid != NULL)
            copy.valid = skep_arena_copy(arena, copy.valid, skep_bitmap_words(n_rows) * 8);
    }
    if (copy.physical == SKEP_PHYSICAL_STRING && !copy.lasting)
        skep_strings_copy_bytes(bytes, copy.data, n_rows);
    return copy;
}

static void open_store(SkepOperator *self, SkepOperatorCall *call)
{
    LaneRuns *lane = call->state;
    lane->arena = skep_operator_new_arena(call);
    lane->arena->may_page = ((SkepStore *) self)->arena->may_page;
}

static bool spill_runs(SkepStore *store, SkepOperatorCall *call, GError **error)
{
    LaneRuns *lane = call->state;
    if (lane->n_runs == 0)
        return true;
    for (size_t i = 0; i < lane->n_runs; i++) {
        if (!skep_execution_check(store->base.execution, error) ||
            !skep_spill_add(store->spill, call->lane->index, &lane->runs[i].batch, error))
            return false;
    }
    lane->n_runs = 0;
    skep_arena_reset(lane->arena);
    skep_arena_reset(store->lane_arenas[call->lane->index]);
    return true;
}

static void weigh(SkepStore *store, LaneRuns *lane, const SkepArena *bytes, size_t n_new_rows)
{
    size_t lane_size = skep_arena_used(lane->arena) + skep_arena_used(bytes);
    store->size += lane_size - lane->size;
    store->n_rows_seen += n_new_rows;
    size_t size = store->size;
    size_t n_rows = store->n_rows_seen;
    lane->size = lane_size;
    if (skep_spill_footprint(size, n_rows) > skep_spill_threshold(store->base.execution, size))
        store->spilling = true;
}

static bool store_batch(SkepOperator *self, SkepOperatorCall *call, const SkepBatch *in,
                        SkepBatch *out, GError **error)
{
    SkepStore *store = (SkepStore *) self;
    if (!skep_vectors_check_copy_size(in->columns, in->n_columns, in->n_rows, error))
        return false;
    if (store->spilling)
        return spill_runs(store, call, error) &&
               skep_spill_add(store->spill, call->lane->index, in, error);
    LaneRuns *lane = call->state;
    SkepArena *bytes = store->lane_arenas[call->lane->index];
    Run run = { store->n_pipelines, call->lane->unit, lane->n_runs };
    run.batch = skep_batch_new(lane->arena, in->n_rows, in->n_columns);
    for (size_t i = 0; i < in->n_columns; i++)
        run.batch.columns[i] = copy_column(lane->arena, bytes, &in->columns[i], in->n_rows);
    lane->runs = skep_arena_grow_array(lane->arena, lane->runs, lane->n_runs, sizeof(Run));
    lane->runs[lane->n_runs++] = run;
    if (store->spill != NULL)
        weigh(store, lane, bytes, in->n_rows);
    return true;
}

bool skep_store_append(SkepStore *store, const SkepBatch *batch, GError **error)
{
    store->n_pipelines++;
    return store_batch(&store->base, skep_operator_call(&store->base, 0), batch, NULL, error);
}

static bool finish_spilling(SkepStore *store, GError **error)
{
    for (size_t i = 0; i < store->base.execution->n_lanes; i++) {
        if (store->base.calls[i] != NULL && !spill_runs(store, store->base.calls[i], error))
            return false;
    }
    return skep_spill_finish(store->spill, error);
}

static int compare_runs(const void *first, const void *second)
{
    const Run *a = first;
    const Run *b = second;
    if (a->pipeline != b->pipeline)
        return a->pipeline < b->pipeline ? -1 : 1;
    if (a->unit != b->unit)
        return a->unit < b->unit ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static void collect_runs(SkepStore *store)
{
    SkepOperatorCall **calls = store->base.calls;
    size_t n_lanes = store->base.execution->n_lanes;
    for (size_t i = 0; i < n_lanes; i++)
        store->n_runs += calls[i] == NULL ? 0 : ((LaneRuns *) calls[i]->state)->n_runs;
    store->runs = skep_new_unset(store->arena, Run, store->n_runs);
    for (size_t i = 0, n_copied = 0; i < n_lanes; i++) {
        const LaneRuns *lane = calls[i] == NULL ? NULL : calls[i]->state;
        for (size_t j = 0; lane != NULL && j < lane->n_runs; j++)
            store->runs[n_copied++] = lane->runs[j];
    }
    qsort(store->runs, store->n_runs, sizeof(Run), compare_runs);

    store->block_starts = skep_new_unset(store->arena, size_t, store->n_runs + 2);
    for (size_t i = 0; i < store->n_runs; i++) {
        if (store->rows.n_rows >= store->n_blocks * ROWS_PER_UNIT)
            store->block_starts[store->n_blocks++] = i;
        store->runs[i].first_row = store->rows.n_rows;
        store->rows.n_rows += store->runs[i].batch.n_rows;
    }
    if (store->n_blocks == 0)
        store->block_starts[store->n_blocks++] = 0;
    store->block_starts[store->n_blocks] = store->n_runs;
}

/* The column is as narrow, and as well known, as all of its runs are. */
static bool allocate_column(SkepStore *store, size_t index, GError **error)
{
    const SkepType *type = store->columns.items[index]->type;
    SkepVector *column = &store->rows.columns[index];
    *column = (SkepVector){ type, .physical = type->physical, .ascii = true, .lasting = true };
    if (skep_type_is_nested(type))
        return true;
    bool narrow = skep_vector_can_be_narrow(column);
    bool measured = true;
    bool has_nulls = false;
    for (size_t i = 0; i < store->n_runs; i++) {
        const SkepVector *part = &store->runs[i].batch.columns[index];
        narrow &= skep_vector_is_narrow(part);
        measured &= part->magnitude_bits != 0;
        has_nulls |= part->valid != NULL;
        column->magnitude_bits = MAX(column->magnitude_bits, part->magnitude_bits);
        column->ascii &= part->ascii;
        column->lasting &= part->lasting;
    }
    column->magnitude_bits = measured ? column->magnitude_bits : 0;
    column->physical = narrow ? SKEP_PHYSICAL_INT64 : type->physical;

    size_t n_rows = store->rows.n_rows;
    size_t size = skep_physical_size(column->physical);
    column->data = skep_arena_try_alloc(store->arena, (n_rows + 1) * size, error);
    if (column->data == NULL)
        return false;
    memset((char *) column->data + n_rows * size, 0, size);
    if (has_nulls)
        skep_vector_allow_nulls(column, store->arena, n_rows + 1);
    return true;
}

static bool start_completion(void *owner, size_t *n_units, GError **error)
{
    SkepStore *store = owner;
    if (store->spilling && !finish_spilling(store, error))
        return false;
    collect_runs(store);
    if (store->rows.n_rows > MAX_ROWS)
        return skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED,
                         "A join, sort or window cannot hold more than %u rows.", MAX_ROWS);
    for (size_t i = 0; i < store->columns.n; i++) {
        if (!allocate_column(store, i, error))
            return false;
    }
    size_t n_pieces = store->n_blocks * store->columns.n;
    *n_units = store->n_blocks == 1 ? MIN(n_pieces, 1) : n_pieces;
    return true;
}

/* A word of the bitmap may be shared with another unit's rows. */
static void copy_nulls(uint64_t *valid, size_t first_row, const uint64_t *part, size_t n_rows)
{
    for (size_t word = 0; word < skep_bitmap_words(n_rows); word++) {
        uint64_t nulls = ~part[word];
        if (n_rows - word * 64 < 64)
            nulls &= (UINT64_C(1) << (n_rows % 64)) - 1;
        SkepUInt128 moved = (SkepUInt128) nulls << (first_row % 64);
        uint64_t *to = &valid[first_row / 64 + word];
        if ((uint64_t) moved != 0)
            __atomic_fetch_and(to, ~(uint64_t) moved, __ATOMIC_RELAXED);
        if (moved >> 64 != 0)
            __atomic_fetch_and(to + 1, ~(uint64_t) (moved >> 64), __ATOMIC_RELAXED);
    }
}

static void join_nested(SkepStore *store, size_t index, SkepArena *arena)
{
    SkepBuilder *builder = skep_builder_new(arena, store->rows.columns[index].type);
    skep_builder_reserve(builder, store->rows.n_rows + 1);
    for (size_t i = 0; i < store->n_runs; i++) {
        const SkepBatch *batch = &store->runs[i].batch;
        skep_builder_append_borrowing(builder, &batch->columns[index], batch->n_rows);
    }
    skep_builder_append_null(builder);
    store->rows.columns[index] = *builder->vector;
}

static void copy_piece(SkepStore *store, size_t index, size_t block, const SkepLane *lane)
{
    if (skep_type_is_nested(store->columns.items[index]->type)) {
        if (block == 0)
            join_nested(store, index, store->lane_arenas[lane->index]);
        return;
    }
    const SkepVector *column = &store->rows.columns[index];
    size_t size = skep_physical_size(column->physical);
    for (size_t i = store->block_starts[block]; i < store->block_starts[block + 1]; i++) {
        const Run *run = &store->runs[i];
        SkepVector part = run->batch.columns[index];
        if (part.physical != column->physical)
            skep_vector_widen(lane->scratch, &part, run->batch.n_rows);
        memcpy((char *) column->data + run->first_row * size, part.data, run->batch.n_rows * size);
        if (part.valid != NULL)
            copy_nulls(column->valid, run->first_row, part.valid, run->batch.n_rows);
    }
}

static bool complete(void *owner, const SkepLane *lane, GError **error)
{
    SkepStore *store = owner;
    if (store->n_blocks > 1) {
        copy_piece(store, lane->unit % store->columns.n, lane->unit / store->columns.n, lane);
        return true;
    }
    for (size_t i = 0; i < store->columns.n; i++)
        copy_piece(store, i, 0, lane);
    return true;
}

SkepStore *skep_store_new(SkepPlanner *planner, const SkepPlan *plan, SkepExprList columns)
{
    SkepExecution *execution = planner->execution;
    SkepStore *store = skep_operator_new(planner, sizeof(SkepStore),
                                         (SkepOperator){ .plan = plan,
                                                         .start = start_storing,
                                                         .state_size = sizeof(LaneRuns),
                                                         .open = open_store,
                                                         .process = store_batch });
    store->columns = columns;
    store->rows.n_columns = columns.n;
    store->rows.columns = skep_new_array(planner->arena, SkepVector, columns.n);
    store->arena = skep_arena_new(planner->context->memory);
    store->lane_arenas = skep_new_array(planner->arena, SkepArena *, execution->n_lanes);
    for (size_t i = 0; i < execution->n_lanes; i++)
        store->lane_arenas[i] = skep_arena_own(store->arena, skep_arena_new(store->arena->memory),
                                               (GDestroyNotify) skep_arena_free);
    return skep_arena_own(execution->resources, store, skep_store_release);
}

void skep_store_release(void *data)
{
    SkepStore *store = data;
    g_clear_pointer(&store->arena, skep_arena_free);
    if (store->spill != NULL)
        skep_spill_release(store->spill);
}

void skep_store_allow_spilling(SkepPlanner *planner, SkepStore *store, const SkepSplit *split)
{
    store->spill = skep_spill_new(planner, store->columns, split);
}

void skep_store_allow_paging(SkepStore *store)
{
    store->arena->may_page = true;
    for (size_t i = 0; i < store->base.execution->n_lanes; i++)
        store->lane_arenas[i]->may_page = true;
}

SkepSpill *skep_store_get_spill(SkepStore *store)
{
    return store->spilling ? store->spill : NULL;
}

SkepOperator *skep_store_get_operator(SkepStore *store)
{
    return &store->base;
}

SkepStoredRows *skep_store_get_rows(SkepStore *store)
{
    return &store->rows;
}

SkepArena *skep_store_get_arena(SkepStore *store)
{
    return store->arena;
}

void skep_store_add_completion(SkepPlanner *planner, SkepStore *store)
{
    skep_add_job(planner, store->base.plan, store, start_completion, complete);
    skep_add_release(planner, store, (GDestroyNotify) skep_operator_release);
}

bool skep_store_add_input(SkepPlanner *planner, SkepStore *store, const SkepPlan *child,
                          const SkepSideways *filters, GError **error)
{
    SkepDemand demand = { .consumer = &store->base, .filters = filters };
    if (!skep_plan_computed(planner, NULL, child, store->columns, demand, error))
        return false;
    skep_store_add_completion(planner, store);
    return true;
}

void skep_store_add_loading(SkepPlanner *planner, SkepStore *store, SkepSpill *spill,
                            SkepSpillBlocks blocks)
{
    skep_add_spill_reading(planner, spill, blocks, NULL, (SkepDemand){ .consumer = &store->base });
    skep_store_add_completion(planner, store);
}
