/* aggregator.c - drives one AGGREGATE expression for one thread. */
#include "eval/aggregator.h"

#include "vector/expansion.h"
#include "vector/narrow.h"
#include "vector/selection.h"

SkepAggregator skep_aggregator(const SkepContext *context, const SkepExpr *aggregate,
                               SkepArena *lasting_arena)
{
    const SkepImplementation *implementation = aggregate->call.implementation;
    SkepCall call = {
        .expr = aggregate,
        .context = context,
        .n_args = aggregate->children.n - aggregate->call.filtered,
        .prepared = implementation->prepared,
        .mode = aggregate->call.mode,
        .time_zone = aggregate->call.time_zone,
        .lasting_arena = lasting_arena,
    };
    return (SkepAggregator){ implementation->aggregate, implementation->flags, call };
}

const SkepExpr *skep_aggregate_input(SkepArena *arena, const SkepExpr *aggregate, size_t index)
{
    const SkepExpr *input = skep_expr_child(aggregate, index);
    size_t last = aggregate->children.n - 1;
    if (input->kind == SKEP_EXPR_SORT_ORDER)
        input = skep_expr_child(input, 0);
    if (!aggregate->call.filtered || index == last || !skep_expr_has(input, SKEP_HAS_FALLIBLE))
        return input;
    return skep_expr_of(arena, SKEP_EXPR_CASE,
                        skep_exprs_of(arena, skep_expr_child(aggregate, last), input, NULL));
}

/* A bit for each row that counts; NULL when all do. */
static uint64_t *find_counting_rows(const SkepAggregator *aggregator, SkepArena *arena,
                                    const SkepVector *inputs, size_t n_rows)
{
    const SkepCall *call = &aggregator->call;
    uint64_t *counting = aggregator->flags & SKEP_TAKES_NULLS
                             ? NULL
                             : skep_rows_without_nulls(arena, inputs, call->n_args, n_rows);
    if (!call->expr->call.filtered)
        return counting;
    SkepVector condition = skep_vector_flatten(arena, &inputs[call->n_args], n_rows);
    uint64_t *passing = skep_new_unset(arena, uint64_t, skep_bitmap_words(n_rows));
    skep_mask_to_bits(condition.data, n_rows, passing);
    for (size_t word = 0; word < skep_bitmap_words(n_rows); word++) {
        passing[word] &= counting == NULL ? UINT64_MAX : counting[word];
        passing[word] &= condition.valid == NULL ? UINT64_MAX : condition.valid[word];
    }
    return passing;
}

/* Fills in the call. Returns the rows that it was given, or NULL for all of them. */
static const uint32_t *prepare_call(SkepAggregator *aggregator, SkepArena *arena,
                                    const SkepVector *inputs, size_t n_rows)
{
    SkepCall *call = &aggregator->call;
    const uint64_t *counting = find_counting_rows(aggregator, arena, inputs, n_rows);
    uint32_t *rows = counting == NULL ? NULL : skep_selection_new(arena, n_rows);
    call->arena = arena;
    call->n_rows = counting == NULL ? n_rows : skep_select_by_bits(counting, n_rows, rows);
    if (aggregator->function->ignores_values || call->n_rows == 0)
        return rows;

    SkepVector *args = skep_new_unset(arena, SkepVector, call->n_args);
    for (size_t i = 0; i < call->n_args; i++) {
        SkepVector input = inputs[i];
        if (!(aggregator->flags & SKEP_TAKES_NULLS))
            input.valid = NULL;
        args[i] = rows == NULL ? skep_vector_flatten(arena, &input, n_rows)
                               : skep_vector_gather(arena, &input, rows, call->n_rows);
        if (!(aggregator->flags & SKEP_TAKES_NARROW))
            skep_vector_widen(arena, &args[i], call->n_rows);
        args[i].constant = input.constant;
    }
    call->args = args;
    return rows;
}

/* A function may keep every value that it is given. */
static bool check_arguments(const SkepAggregator *aggregator, GError **error)
{
    const SkepCall *call = &aggregator->call;
    return aggregator->function->ignores_values ||
           skep_vectors_check_copy_size(call->args, call->n_args, call->n_rows, error);
}

bool skep_aggregator_update(SkepAggregator *aggregator, SkepArena *arena, const SkepVector *inputs,
                            size_t n_rows, SkepStates states, GError **error)
{
    SkepCall *call = &aggregator->call;
    const uint32_t *rows = prepare_call(aggregator, arena, inputs, n_rows);
    if (rows != NULL) {
        char **groups = skep_new_unset(arena, char *, call->n_rows);
        skep_gather(groups, states.groups, sizeof *groups, rows, call->n_rows);
        states.groups = groups;
    }
    return call->n_rows == 0 || (check_arguments(aggregator, error) &&
                                 aggregator->function->update(call, states, error));
}

bool skep_aggregator_update_one(SkepAggregator *aggregator, SkepArena *arena,
                                const SkepVector *inputs, size_t n_rows, void *state,
                                GError **error)
{
    SkepCall *call = &aggregator->call;
    prepare_call(aggregator, arena, inputs, n_rows);
    if (call->n_rows == 0)
        return true;
    if (!check_arguments(aggregator, error))
        return false;
    if (aggregator->function->update_one != NULL)
        return aggregator->function->update_one(call, state, error);
    char **groups = skep_new_unset(arena, char *, call->n_rows);
    for (size_t row = 0; row < call->n_rows; row++)
        groups[row] = state;
    return aggregator->function->update(call, (SkepStates){ groups }, error);
}

static SkepCall *call_on_states(SkepAggregator *aggregator, SkepArena *arena, size_t n_states)
{
    aggregator->call.arena = arena;
    aggregator->call.n_rows = n_states;
    aggregator->call.args = NULL;
    return &aggregator->call;
}

bool skep_aggregator_merge(SkepAggregator *aggregator, SkepArena *arena, SkepStates into,
                           SkepStates from, size_t n_states, GError **error)
{
    return n_states == 0 || aggregator->function->merge(call_on_states(aggregator, arena, n_states),
                                                        into, from, error);
}

bool skep_aggregator_finish(SkepAggregator *aggregator, SkepArena *arena, SkepStates states,
                            size_t n_states, SkepVector *out, GError **error)
{
    SkepCall *call = call_on_states(aggregator, arena, n_states);
    skep_vector_init(out, arena, call->expr->type, n_states);
    if (n_states > 0 && !aggregator->function->finish(call, states, out, error)) {
        skep_error_locate(error, call->expr->span);
        return false;
    }
    *out = skep_vector_flatten(arena, out, n_states);
    return true;
}
