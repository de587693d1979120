/* matcher.h - finds the pairs of a probe row and a build row that satisfy a join's condition. */
#pragma once

#include "exec/join/band.h"
#include "vector/selection.h"

typedef struct {
    const SkepJoinIndex *index;
    const size_t *key_places; /* in the probe side's batches */
    /* The other conjuncts, or NULL. Their input is the probe side's columns, then the stored ones,
     * at `residual_places`. */
    const SkepProgram *residual;
    const size_t *residual_places;
    size_t n_residual_columns;
    bool tests_only; /* no residual, and only whether a probe row has a match is asked */
} SkepMatcher;

typedef struct {
    uint32_t *probe_rows, *build_rows;
    size_t n;
} SkepPairs;

/* One lane's progress through one batch. */
typedef struct {
    const SkepMatcher *matcher;
    SkepEvaluator *evaluator;
    SkepBatch batch;

    /* The rows that may match, each with its range of the index that is still to be tried. Without
     * `ends`, each has one candidate, the build row in `begins`. */
    SkepRowRanges candidates;
    const uint64_t *hashes; /* of each row of the batch */
} SkepMatching;

/* Adds the steps that index a complete store by the model's keys or band. */
void skep_matcher_add_index(SkepMatcher *matcher, SkepPlanner *planner, const SkepPlan *plan,
                            SkepStore *store, const SkepJoinIndex *model);

SkepMatching skep_matching_new(const SkepMatcher *matcher, SkepArena *lasting);
/* The batch and `arena` must last until the next start. */
void skep_matching_start(SkepMatching *matching, SkepArena *arena, const SkepBatch *batch);

/* Up to a vector of further pairs, in the order of the probe rows. There may be none, and yet more
 * to come. Build rows that `skipped` marks, if it is given, are left out. */
bool skep_matching_next(SkepMatching *matching, SkepArena *arena, const uint8_t *skipped,
                        SkepPairs *pairs, GError **error);

/* Instead of those: sets the byte of each probe row, or each build row, that has a match. Both
 * reset `scratch` as they go. */
bool skep_matching_mark_probe(SkepMatching *matching, const SkepExecution *execution,
                              SkepArena *scratch, uint8_t *matched, GError **error);
bool skep_matching_mark_build(SkepMatching *matching, const SkepExecution *execution,
                              SkepArena *scratch, uint8_t *matched, GError **error);

static inline bool skep_matching_has_more(const SkepMatching *matching)
{
    return matching->candidates.next < matching->candidates.n;
}

/* All the probe rows before this one have had all their pairs. */
static inline size_t skep_matching_rows_done(const SkepMatching *matching)
{
    return skep_matching_has_more(matching) ? matching->candidates.rows[matching->candidates.next]
                                            : matching->batch.n_rows;
}

/* Lanes mark build rows side by side, and all write the same value. */
static inline void skep_mark_row(uint8_t *marks, size_t row)
{
    if (!__atomic_load_n(&marks[row], __ATOMIC_RELAXED))
        __atomic_store_n(&marks[row], 1, __ATOMIC_RELAXED);
}
