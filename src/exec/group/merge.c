/* merge.c - GROUP, second half: a source that merges the lanes' groups, a partition at a time, and
 * gives their results while they are still in the processor's cache. */
#include "exec/group/group.h"
#include "vector/compare.h"
#include "vector/narrow.h"
#include "vector/selection.h"

/* What the directories and lists take for each group of a merge. */
#define MERGE_BYTES_PER_ROW 64
#define MAX_PASS_BITS 6

typedef struct {
    char **rows;
    size_t n_rows;
} RowList;

typedef struct {
    SkepOperator base;
    SkepGrouping *grouping;
    const size_t *places;
    size_t n_places;

    SkepArena *arena;
    SkepGroupTable **tables;
    size_t n_tables;
    bool partitioned; /* else all rows are early ones, and make one unit */
    RowList early[SKEP_GROUP_PARTITIONS];
    /* A unit has the keys whose hashes begin with its number, in so many bits. Where that is more
     * than a partition's, several units each take their share of its spilled input. */
    unsigned unit_bits;
} GroupSource;

typedef struct {
    SkepArena *unit_arena; /* also for what merged states take */
    SkepAggregator *aggregators;
    RowList groups;
    size_t n_given;
} MergeState;

static void partition_early_rows(GroupSource *source, RowList all)
{
    RowList *lists = source->early;
    for (size_t i = 0; i < all.n_rows; i++)
        lists[skep_group_partition(all.rows[i])].n_rows++;
    for (size_t i = 0; i < SKEP_GROUP_PARTITIONS; i++)
        lists[i] = (RowList){ skep_new_unset(source->arena, char *, lists[i].n_rows) };
    for (size_t i = 0; i < all.n_rows; i++) {
        RowList *list = &lists[skep_group_partition(all.rows[i])];
        list->rows[list->n_rows++] = all.rows[i];
    }
}

/* By the smaller of two partitions, since a large one is likely to hold one common key. */
static unsigned count_pass_bits(const GroupSource *source)
{
    const SkepGrouping *grouping = source->grouping;
    SkepSpillBlocks first = skep_spill_get_part(grouping->spill, 0);
    SkepSpillBlocks second = skep_spill_get_part(grouping->spill, 1);
    SkepSpillBlocks typical = first.n_rows < second.n_rows ? first : second;
    size_t row_bytes = 8 * grouping->layout.n_words + grouping->states_size + MERGE_BYTES_PER_ROW;
    size_t needed =
        (typical.footprint / 2 + typical.n_rows * row_bytes) * source->base.execution->n_lanes;
    return MIN(skep_bit_width(needed / skep_spill_threshold(source->base.execution, 0)),
               MAX_PASS_BITS);
}

static size_t partition_of_unit(const GroupSource *source, size_t unit)
{
    return source->partitioned ? unit >> (source->unit_bits - SKEP_GROUP_PARTITION_BITS) : 0;
}

static bool start_merging(SkepOperator *self, size_t *n_units, GError **error)
{
    GroupSource *source = (GroupSource *) self;
    SkepOperator *grouping = &source->grouping->base;
    if (source->grouping->layout.n_fields == 0 &&
        !skep_group_lane_ensure_group(skep_operator_call(grouping, 0)->state, source->arena, error))
        return false;

    source->partitioned = source->grouping->spilling;
    if (source->partitioned && !skep_spill_finish(source->grouping->spill, error))
        return false;

    RowList early = { 0 };
    source->tables = skep_new_array(source->arena, SkepGroupTable *, self->execution->n_lanes);
    for (size_t i = 0; i < self->execution->n_lanes; i++) {
        if (grouping->calls[i] == NULL)
            continue;
        const SkepGroupLane *lane = grouping->calls[i]->state;
        SkepGroupTable *table = lane->table;
        skep_group_finder_end(lane->finder);
        source->tables[source->n_tables++] = table;
        source->partitioned |= table->n_rows > table->early.n_rows;
        early.n_rows += table->early.n_rows;
    }
    early.rows = skep_new_unset(source->arena, char *, early.n_rows);
    char **next = early.rows;
    for (size_t i = 0; i < source->n_tables; i++)
        next =
            skep_group_list_addresses(&source->tables[i]->early, source->tables[i]->row_size, next);
    if (source->partitioned)
        partition_early_rows(source, early);
    else
        source->early[0] = early;
    source->unit_bits = source->partitioned ? SKEP_GROUP_PARTITION_BITS : 0;
    if (source->grouping->spilling)
        source->unit_bits += count_pass_bits(source);
    *n_units = source->partitioned ? (size_t) 1 << source->unit_bits : early.n_rows > 0;
    return true;
}

static SkepBatch keep_input_of_unit(const GroupSource *source, SkepArena *arena,
                                    const SkepBatch *batch, size_t unit)
{
    if (source->unit_bits == SKEP_GROUP_PARTITION_BITS)
        return *batch;
    uint64_t *hashes = skep_new_unset(arena, uint64_t, batch->n_rows);
    skep_vectors_hash(batch->columns, source->grouping->layout.n_fields, batch->n_rows, hashes);
    uint32_t *rows = skep_selection_new(arena, batch->n_rows);
    size_t n_rows = 0;
    for (uint32_t row = 0; row < batch->n_rows; row++) {
        rows[n_rows] = row;
        n_rows += hashes[row] >> (64 - source->unit_bits) == unit;
    }
    return skep_batch_select(arena, batch, rows, n_rows);
}

static void keep_rows_of_unit(const GroupSource *source, RowList *list, size_t unit)
{
    if (source->unit_bits <= SKEP_GROUP_PARTITION_BITS)
        return;
    size_t n_kept = 0;
    for (size_t i = 0; i < list->n_rows; i++) {
        if (*(const uint64_t *) list->rows[i] >> (64 - source->unit_bits) == unit)
            list->rows[n_kept++] = list->rows[i];
    }
    list->n_rows = n_kept;
}

/* A table of the unit's spilled input. */
static SkepGroupTable *aggregate_spilled(const GroupSource *source, SkepOperatorCall *call,
                                         GError **error)
{
    const SkepGrouping *grouping = source->grouping;
    SkepGroupLane lane;
    skep_group_lane_init(&lane, grouping, ((MergeState *) call->state)->unit_arena);
    lane.table->may_sample = false;
    SkepSpillBlocks blocks =
        skep_spill_get_part(grouping->spill, partition_of_unit(source, call->lane->unit));
    for (size_t i = 0; i < blocks.n; i++) {
        SkepBatch batch;
        skep_arena_reset(call->arena);
        if (!skep_execution_check(source->base.execution, error) ||
            !skep_spill_read(grouping->spill, blocks.items[i], call->arena, &batch, error))
            return NULL;
        batch = keep_input_of_unit(source, call->arena, &batch, call->lane->unit);
        if (batch.n_rows > 0 && !skep_group_lane_add(&lane, grouping, call->arena, &batch, error))
            return NULL;
    }
    skep_group_finder_end(lane.finder);
    return lane.table;
}

static bool list_rows(const GroupSource *source, const SkepGroupTable *spilled, SkepArena *arena,
                      size_t unit, RowList *list, GError **error)
{
    size_t partition = partition_of_unit(source, unit);
    RowList early = source->early[partition];
    list->n_rows = early.n_rows + (spilled == NULL ? 0 : spilled->n_rows);
    for (size_t i = 0; i < source->n_tables; i++)
        list->n_rows += source->tables[i]->partitions[partition].n_rows;
    list->rows = skep_arena_try_alloc(arena, list->n_rows * sizeof(char *), error);
    if (list->rows == NULL)
        return false;
    char **next = mempcpy(list->rows, early.rows, early.n_rows * sizeof(char *));
    for (size_t i = 0; i < source->n_tables; i++) {
        const SkepGroupTable *table = source->tables[i];
        next = skep_group_list_addresses(&table->partitions[partition], table->row_size, next);
    }
    if (spilled != NULL) {
        next = skep_group_list_addresses(&spilled->early, spilled->row_size, next);
        skep_group_list_addresses(&spilled->partitions[partition], spilled->row_size, next);
    }
    keep_rows_of_unit(source, list, unit);
    return true;
}

/* Merges each of `rows` that is not the first of its group into the one that is. The first ones go
 * to the end of state->groups, which lies no further on than `rows`. */
static bool merge_rows(const GroupSource *source, MergeState *state, SkepArena *arena,
                       SkepGroupDirectory *directory, RowList rows, GError **error)
{
    const SkepGrouping *grouping = source->grouping;
    char **into = skep_new_unset(arena, char *, rows.n_rows);
    char **from = skep_new_unset(arena, char *, rows.n_rows);
    skep_group_directory_match(directory, &grouping->layout, rows.rows, rows.n_rows, into);
    size_t n_doubles = 0;
    size_t n_groups = state->groups.n_rows;
    for (size_t i = 0; i < rows.n_rows; i++) {
        char *row = rows.rows[i];
        bool is_first = into[i] == row;
        state->groups.rows[n_groups] = row;
        into[n_doubles] = into[i];
        from[n_doubles] = row;
        n_groups += is_first;
        n_doubles += !is_first;
    }
    state->groups.n_rows = n_groups;
    for (size_t i = 0; i < grouping->n_aggregates; i++) {
        size_t offset = grouping->aggregates[i].offset;
        if (!skep_aggregator_merge(&state->aggregators[i], arena, (SkepStates){ into, offset },
                                   (SkepStates){ from, offset }, n_doubles, error))
            return false;
    }
    return true;
}

static bool merge_unit(const GroupSource *source, SkepOperatorCall *call, GError **error)
{
    MergeState *state = call->state;
    skep_arena_reset(state->unit_arena);
    state->aggregators = skep_grouping_new_aggregators(source->grouping, state->unit_arena);
    state->n_given = 0;
    const SkepGroupTable *spilled = NULL;
    if (source->grouping->spilling && (spilled = aggregate_spilled(source, call, error)) == NULL)
        return false;
    if (!list_rows(source, spilled, state->unit_arena, call->lane->unit, &state->groups, error))
        return false;
    if (source->n_tables == 1 && !source->tables[0]->has_doubles && spilled == NULL)
        return true;

    RowList all = state->groups;
    SkepGroupDirectory directory = {
        .bits = skep_bit_width(all.n_rows) + (all.n_rows < 1 << 15 ? 2 : 1),
    };
    size_t size = (size_t) 8 << directory.bits;
    directory.entries = skep_arena_try_alloc(state->unit_arena, size, error);
    if (directory.entries == NULL)
        return false;
    memset(directory.entries, 0, size);
    state->groups.n_rows = 0;
    for (size_t first = 0; first < all.n_rows; first += SKEP_VECTOR_SIZE) {
        RowList rows = { all.rows + first, MIN(all.n_rows - first, SKEP_VECTOR_SIZE) };
        skep_arena_reset(call->arena);
        if (!skep_execution_check(source->base.execution, error) ||
            !merge_rows(source, state, call->arena, &directory, rows, error))
            return false;
    }
    return true;
}

static bool read_column(const GroupSource *source, SkepOperatorCall *call, size_t place,
                        RowList groups, SkepVector *column, GError **error)
{
    const SkepGrouping *grouping = source->grouping;
    MergeState *state = call->state;
    size_t n_keys = grouping->layout.n_fields;
    if (place < n_keys) {
        *column =
            skep_keys_decode(&grouping->layout, call->arena, place, groups.rows, groups.n_rows);
    } else {
        SkepStates states = { groups.rows, grouping->aggregates[place - n_keys].offset };
        if (!skep_aggregator_finish(&state->aggregators[place - n_keys], call->arena, states,
                                    groups.n_rows, column, error))
            return false;
    }
    if (source->base.execution->context->fast_paths)
        skep_vector_try_narrow(call->arena, column, groups.n_rows);
    return true;
}

static bool read_groups(SkepOperator *self, SkepOperatorCall *call, const SkepBatch *in,
                        SkepBatch *out, GError **error)
{
    const GroupSource *source = (GroupSource *) self;
    MergeState *state = call->state;
    if (!call->again && !merge_unit(source, call, error))
        return false;
    RowList groups = { state->groups.rows + state->n_given,
                       MIN(state->groups.n_rows - state->n_given, SKEP_VECTOR_SIZE) };
    state->n_given += groups.n_rows;
    call->more = state->n_given < state->groups.n_rows;
    *out = skep_batch_new(call->arena, groups.n_rows, source->n_places);
    for (size_t i = 0; i < source->n_places; i++) {
        if (!read_column(source, call, source->places[i], groups, &out->columns[i], error))
            return false;
    }
    return true;
}

static void open_merging(SkepOperator *self, SkepOperatorCall *call)
{
    MergeState *state = call->state;
    state->unit_arena = skep_operator_new_arena(call);
    /* No split helps against one group that holds many values, nor against its result. */
    state->unit_arena->may_page = call->arena->may_page = true;
}

SkepOperator *skep_group_source_new(SkepPlanner *planner, SkepGrouping *grouping,
                                    const size_t *places, SkepDemand demand)
{
    GroupSource *source = skep_operator_new(planner, sizeof(GroupSource),
                                            (SkepOperator){ .next = demand.consumer,
                                                            .plan = grouping->base.plan,
                                                            .start = start_merging,
                                                            .state_size = sizeof(MergeState),
                                                            .open = open_merging,
                                                            .process = read_groups });
    source->grouping = grouping;
    source->places = places;
    source->n_places = demand.columns.n;
    source->arena = skep_execution_new_arena(planner->execution);
    return &source->base;
}
