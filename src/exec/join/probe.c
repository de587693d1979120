/* probe.c - the join operator: turns a batch's matches into what the join's type gives. */
#include "exec/join/join.h"

#include "vector/selection.h"

typedef struct {
    SkepArena *batch_arena; /* while the input is the same */
    SkepArena *round_arena; /* while `pairs` are */
    SkepMatching matching, null_matching;

    /* An outer join's progress in putting its unmatched rows among the pairs. */
    SkepPairs pairs;
    size_t next_pair;
    size_t row;
    uint8_t *matched;
} ProbeState;

static SkepVector *as_dictionaries(SkepArena *arena, const SkepStoredRows *stored, bool padded)
{
    SkepVector *columns =
        skep_arena_copy(arena, stored->columns, stored->n_columns * sizeof *columns);
    size_t n_slots = stored->n_rows + 1;
    for (SkepVector *column = columns; column < columns + stored->n_columns; column++) {
        SkepDictionary dictionary = { skep_dictionary_new_id(), (uint32_t) n_slots };
        column->dictionary = skep_arena_copy(arena, &dictionary, sizeof dictionary);
        if (padded)
            skep_vector_set_null(column, arena, n_slots, stored->n_rows);
    }
    return columns;
}

bool skep_join_prepare(void *owner, size_t *n_units, GError **error)
{
    SkepJoin *join = owner;
    SkepArena *arena = skep_store_get_arena(join->store);
    const SkepStoredRows *stored = skep_store_get_rows(join->store);
    join->build_columns = as_dictionaries(arena, stored, false);
    if (join->gives_pairs && join->of_probe == SKEP_GIVES_UNMATCHED) {
        join->padded_columns = as_dictionaries(arena, stored, true);
        for (size_t i = 0; i < stored->n_columns; i++)
            join->build_columns[i].dictionary = join->padded_columns[i].dictionary;
    }
    if (join->of_build != SKEP_GIVES_NOTHING)
        join->build_matched = skep_arena_alloc_zeroed(arena, stored->n_rows);
    for (size_t i = 0; i < join->n_null_aware; i++) {
        const SkepVector *values = &stored->columns[join->null_aware[i].column];
        join->build_has_null |= skep_vector_valid_rows(arena, values, stored->n_rows) != NULL;
    }
    join->base.satisfied = join->matcher.index->n_indexed == 0 &&
                           join->of_probe <= SKEP_GIVES_MATCHED && join->probe_marks == NULL &&
                           skep_store_get_spill(join->store) == NULL;
    return true;
}

static void open_probe(SkepOperator *self, SkepOperatorCall *call)
{
    const SkepJoin *join = (SkepJoin *) self;
    ProbeState *state = call->state;
    state->batch_arena = skep_operator_new_arena(call);
    state->round_arena = skep_operator_new_arena(call);
    state->matching = skep_matching_new(&join->matcher, call->lasting);
    if (join->null_matcher != NULL)
        state->null_matching = skep_matching_new(join->null_matcher, call->lasting);
}

/* `build` and the pairs' build rows are needed only if the join gives pairs. */
static SkepBatch assemble(const SkepJoin *join, SkepArena *arena, const SkepBatch *in,
                          SkepPairs pairs, const SkepVector *build)
{
    /* The probe side's columns that go on come first in its batches. */
    SkepBatch probe = { in->n_rows, 0, in->columns };
    for (size_t i = 0; i < join->output.n; i++) {
        if (join->places[i] < in->n_columns)
            probe.n_columns = MAX(probe.n_columns, join->places[i] + 1);
    }
    if (pairs.n != in->n_rows || memcmp(pairs.probe_rows, skep_all_rows(), 4 * pairs.n) != 0)
        probe = skep_batch_select(arena, &probe, pairs.probe_rows, pairs.n);

    SkepBatch out = skep_batch_new(arena, pairs.n, join->output.n);
    for (size_t i = 0; i < out.n_columns; i++) {
        size_t place = join->places[i];
        if (place < in->n_columns) {
            out.columns[i] = probe.columns[place];
        } else if (!join->gives_pairs) {
            out.columns[i] = *build; /* the mark */
        } else if (build == join->build_columns && join->matcher.index->stored->n_rows == 1) {
            out.columns[i] = skep_vector_repeat_row(arena, &build[place - in->n_columns], 0);
        } else {
            out.columns[i] = build[place - in->n_columns];
            out.columns[i].codes = pairs.build_rows;
        }
    }
    return out;
}

static bool next_pairs(const SkepJoin *join, ProbeState *state, GError **error)
{
    skep_arena_reset(state->round_arena);
    state->next_pair = 0;
    if (!skep_matching_next(&state->matching, state->round_arena, NULL, &state->pairs, error))
        return false;
    for (size_t i = 0; join->build_matched != NULL && i < state->pairs.n; i++)
        skep_mark_row(join->build_matched, state->pairs.build_rows[i]);
    return true;
}

/* Goes on through the probe rows in order, giving each its pairs or else the row of NULLs. */
static bool pad_pairs(const SkepJoin *join, ProbeState *state, uint8_t *matched, SkepPairs *out,
                      bool *padded, GError **error)
{
    const SkepPairs pairs = state->pairs;
    uint32_t null_row = (uint32_t) join->matcher.index->stored->n_rows;
    size_t n_done = skep_matching_rows_done(&state->matching);
    while (out->n < SKEP_VECTOR_SIZE && (state->row < n_done || state->next_pair < pairs.n)) {
        out->probe_rows[out->n] = (uint32_t) state->row;
        if (state->next_pair < pairs.n && pairs.probe_rows[state->next_pair] == state->row) {
            if (matched[state->row] && join->at_most_one)
                return skep_fail_at(error, SKEP_ERROR_SCALAR_SUBQUERY_TOO_MANY_ROWS,
                                    join->base.plan->span,
                                    "A subquery that is used as a value gave more than one row.");
            out->build_rows[out->n++] = pairs.build_rows[state->next_pair++];
            matched[state->row] = SKEP_MARK_MATCH;
        } else {
            out->build_rows[out->n] = null_row;
            bool pads = !matched[state->row++] && !join->has_later_round;
            out->n += pads;
            *padded |= pads;
        }
    }
    return true;
}

/* Whether the pairs at hand are all that the batch has, and no row has two. */
static bool has_single_pairs(const ProbeState *state)
{
    bool repeats = false;
    for (size_t i = 1; i < state->pairs.n; i++)
        repeats |= state->pairs.probe_rows[i] == state->pairs.probe_rows[i - 1];
    return !repeats && !skep_matching_has_more(&state->matching);
}

/* Every row once, with its match or with NULLs. */
static SkepBatch pad_single_pairs(const SkepJoin *join, SkepArena *arena, const SkepBatch *in,
                                  SkepPairs pairs)
{
    if (pairs.n == in->n_rows)
        return assemble(join, arena, in, pairs, join->build_columns);
    SkepPairs all = { (uint32_t *) skep_all_rows(), skep_selection_new(arena, in->n_rows),
                      in->n_rows };
    uint32_t null_row = (uint32_t) join->matcher.index->stored->n_rows;
    for (size_t row = 0; row < all.n; row++)
        all.build_rows[row] = null_row;
    for (size_t i = 0; i < pairs.n; i++)
        all.build_rows[pairs.probe_rows[i]] = pairs.build_rows[i];
    return assemble(join, arena, in, all, join->padded_columns);
}

static bool give_outer_pairs(const SkepJoin *join, SkepOperatorCall *call, const SkepBatch *in,
                             SkepBatch *out, GError **error)
{
    ProbeState *state = call->state;
    if (!call->again) {
        state->row = 0;
        state->matched = join->probe_marks != NULL
                             ? join->probe_marks[call->lane->unit]
                             : skep_arena_alloc_zeroed(state->batch_arena, in->n_rows);
    }
    bool round_is_over = state->next_pair == state->pairs.n &&
                         state->row >= skep_matching_rows_done(&state->matching);
    if ((!call->again || round_is_over) && !next_pairs(join, state, error))
        return false;
    if (!call->again && join->probe_marks == NULL && has_single_pairs(state)) {
        *out = pad_single_pairs(join, call->arena, in, state->pairs);
        return true;
    }
    SkepPairs pairs = { skep_selection_new(call->arena, SKEP_VECTOR_SIZE),
                        skep_selection_new(call->arena, SKEP_VECTOR_SIZE) };
    bool padded = false;
    if (!pad_pairs(join, state, state->matched, &pairs, &padded, error))
        return false;
    call->more = state->row < in->n_rows;
    *out =
        assemble(join, call->arena, in, pairs, padded ? join->padded_columns : join->build_columns);
    return true;
}

/* Makes the mark NULL where only a NULL kept a row from matching. */
static bool mark_unknown(const SkepJoin *join, ProbeState *state, const SkepBatch *in,
                         SkepVector *mark, GError **error)
{
    SkepArena *arena = state->batch_arena;
    SkepBatch values = skep_batch_pick(arena, in, join->null_aware_places, join->n_null_aware);
    const uint64_t *valid =
        skep_rows_without_nulls(arena, values.columns, values.n_columns, in->n_rows);
    if ((valid == NULL && !join->build_has_null) || join->matcher.index->stored->n_rows == 0)
        return true;
    const uint8_t *matched = mark->data;
    uint32_t *rows = skep_selection_new(arena, in->n_rows);
    size_t n_rows = 0;
    for (uint32_t row = 0; row < in->n_rows; row++) {
        rows[n_rows] = row;
        n_rows += !matched[row] && (join->build_has_null || !skep_bit_is_set(valid, row));
    }
    uint8_t *unknown = memset(skep_arena_alloc(arena, n_rows), join->null_matcher == NULL, n_rows);
    if (join->null_matcher != NULL && n_rows > 0) {
        SkepBatch suspects = skep_batch_select(arena, in, rows, n_rows);
        skep_matching_start(&state->null_matching, arena, &suspects);
        if (!skep_matching_mark_probe(&state->null_matching, join->base.execution,
                                      state->round_arena, unknown, error))
            return false;
    }
    for (size_t i = 0; i < n_rows; i++) {
        if (unknown[i])
            skep_vector_set_null(mark, arena, in->n_rows, rows[i]);
    }
    return true;
}

/* Puts this round's marks together with the earlier ones, and leaves the result in both. */
static void combine_marks(uint8_t *earlier, SkepVector *mark, SkepArena *arena, size_t n_rows)
{
    uint8_t *matched = mark->data;
    for (size_t row = 0; row < n_rows; row++) {
        if (matched[row])
            earlier[row] = SKEP_MARK_MATCH;
        else if (skep_vector_is_null(mark, row) && earlier[row] != SKEP_MARK_MATCH)
            earlier[row] = SKEP_MARK_UNKNOWN;
    }
    mark->valid = NULL;
    for (size_t row = 0; row < n_rows; row++) {
        matched[row] = earlier[row] == SKEP_MARK_MATCH;
        if (earlier[row] == SKEP_MARK_UNKNOWN)
            skep_vector_set_null(mark, arena, n_rows, row);
    }
}

static bool give_probe_rows(const SkepJoin *join, SkepOperatorCall *call, const SkepBatch *in,
                            SkepBatch *out, GError **error)
{
    ProbeState *state = call->state;
    uint8_t *matched = skep_arena_alloc_zeroed(call->arena, in->n_rows);
    SkepVector mark = { skep_type(SKEP_TYPE_BOOLEAN), matched, .physical = SKEP_PHYSICAL_INT8 };
    if (!skep_matching_mark_probe(&state->matching, join->base.execution, state->round_arena,
                                  matched, error) ||
        (join->marks_nulls && !mark_unknown(join, state, in, &mark, error)))
        return false;
    if (join->probe_marks != NULL)
        combine_marks(join->probe_marks[call->lane->unit], &mark, call->arena, in->n_rows);
    if (join->has_later_round)
        return true;
    SkepPairs rows = { .probe_rows = skep_selection_new(call->arena, in->n_rows) };
    if (join->of_probe == SKEP_GIVES_MATCHED)
        rows.n = skep_select_by_mask(matched, NULL, in->n_rows, rows.probe_rows);
    else if (join->of_probe == SKEP_GIVES_UNMATCHED)
        rows.n = skep_select_by_mask_not(call->arena, matched, NULL, in->n_rows, rows.probe_rows);
    else
        rows = (SkepPairs){ (uint32_t *) skep_all_rows(), .n = in->n_rows };
    *out = assemble(join, call->arena, in, rows, &mark);
    return true;
}

static bool probe(SkepOperator *self, SkepOperatorCall *call, const SkepBatch *in, SkepBatch *out,
                  GError **error)
{
    const SkepJoin *join = (SkepJoin *) self;
    ProbeState *state = call->state;
    if (skep_store_get_spill(join->store) != NULL)
        return skep_spill_add(join->probe_spill, call->lane->index, in, error);
    if (!call->again) {
        skep_arena_reset(state->batch_arena);
        skep_matching_start(&state->matching, state->batch_arena, in);
    }
    if (!join->gives_pairs && join->of_probe == SKEP_GIVES_NOTHING)
        return skep_matching_mark_build(&state->matching, self->execution, state->round_arena,
                                        join->build_matched, error);
    if (!join->gives_pairs)
        return give_probe_rows(join, call, in, out, error);
    if (join->of_probe == SKEP_GIVES_UNMATCHED)
        return give_outer_pairs(join, call, in, out, error);
    if (!next_pairs(join, state, error))
        return false;
    call->more = skep_matching_has_more(&state->matching);
    if (state->pairs.n > 0)
        *out = assemble(join, call->arena, in, state->pairs, join->build_columns);
    return true;
}

SkepJoin *skep_join_operator_new(SkepPlanner *planner, const SkepPlan *plan, SkepOperator *consumer)
{
    return skep_operator_new(planner, sizeof(SkepJoin),
                             (SkepOperator){ .next = consumer,
                                             .plan = plan,
                                             .state_size = sizeof(ProbeState),
                                             .open = open_probe,
                                             .process = probe });
}
