/* aggregator.h - drives one AGGREGATE expression for one thread: applies its FILTER, skips NULLs,
 * and hands its function the arguments as a kernel would get them. DISTINCT is the caller's. */
#pragma once

#include "eval/aggregate.h"

typedef struct {
    const SkepAggregate *function;
    unsigned flags;
    SkepCall call;
} SkepAggregator;

SkepAggregator skep_aggregator(const SkepContext *context, const SkepExpr *aggregate,
                               SkepArena *lasting_arena);

/* A child of an aggregate, as it is to be computed for every row: it cannot fail for one that the
 * FILTER leaves out. */
const SkepExpr *skep_aggregate_input(SkepArena *arena, const SkepExpr *aggregate, size_t index);

/* `inputs` has a vector, of any layout and perhaps narrow, for each child of the expression. */
bool skep_aggregator_update(SkepAggregator *aggregator, SkepArena *arena, const SkepVector *inputs,
                            size_t n_rows, SkepStates states, GError **error);
bool skep_aggregator_update_one(SkepAggregator *aggregator, SkepArena *arena,
                                const SkepVector *inputs, size_t n_rows, void *state,
                                GError **error);

bool skep_aggregator_merge(SkepAggregator *aggregator, SkepArena *arena, SkepStates into,
                           SkepStates from, size_t n_states, GError **error);
/* `out` is flat. */
bool skep_aggregator_finish(SkepAggregator *aggregator, SkepArena *arena, SkepStates states,
                            size_t n_states, SkepVector *out, GError **error);
