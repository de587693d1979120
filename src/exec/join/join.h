/* join.h - a join once it is planned; for exec/join/ alone.
 *
 * The build side is stored and indexed, and the probe side is pushed past it. What a join type
 * gives is said here in terms of those sides, whichever of them is the left one. */
#pragma once

#include "exec/join/matcher.h"

typedef enum {
    SKEP_GIVES_NOTHING,
    SKEP_GIVES_MATCHED,
    SKEP_GIVES_UNMATCHED, /* with NULL for the other side's columns */
    SKEP_GIVES_MARKED,    /* every row, with whether it has a match */
} SkepJoinGives;

typedef enum {
    SKEP_MARK_NO_MATCH,
    SKEP_MARK_MATCH,
    SKEP_MARK_UNKNOWN,
} SkepMatchMark;

typedef struct {
    SkepOperator base;
    bool gives_pairs;
    SkepJoinGives of_probe, of_build; /* besides pairs */
    bool at_most_one;                 /* pair for each probe row */

    SkepStore *store;
    SkepMatcher matcher;
    /* A null-aware mark without a match is NULL if this finds one. It is not set when the IN's one
     * equality is the whole condition. */
    SkepMatcher *null_matcher;
    bool marks_nulls;
    SkepJoinKey *null_aware; /* the build side's values in the IN's equalities */
    const size_t *null_aware_places;
    size_t n_null_aware;

    /* The result's columns, among the probe side's, then the stored ones, then the mark. */
    SkepExprList output;
    const size_t *places;
    SkepExprList probe_columns, stored_columns;

    /* If the store has spilled, the probe side goes here, and the join is done in rounds. */
    SkepSpill *probe_spill;
    /* In a round that has only some of a part's build rows: a SkepMatchMark for each row of each
     * unit of the probe side. Only the last such round gives what `of_probe` asks for. */
    uint8_t **probe_marks;
    bool has_later_round;

    /* Set once the index is built. */
    SkepVector *build_columns;  /* as dictionaries, whose codes are row numbers */
    SkepVector *padded_columns; /* the same, with NULL after the last row */
    uint8_t *build_matched;
    bool build_has_null; /* in a null-aware value */
} SkepJoin;

/* The operator, for the caller to fill in. */
SkepJoin *skep_join_operator_new(SkepPlanner *planner, const SkepPlan *plan,
                                 SkepOperator *consumer);
/* A SkepJobStart, to follow the index. */
bool skep_join_prepare(void *join, size_t *n_units, GError **error);
/* To follow the probe side: adds what `of_build` asks for, and releases the operator. */
void skep_join_add_end(SkepPlanner *planner, SkepJoin *join);

/* Before the store is filled. */
void skep_join_allow_spilling(SkepPlanner *planner, SkepJoin *join, const SkepJoinKey *keys,
                              const size_t *probe_places, size_t n_keys);
/* A SkepLatePlanner, to follow the end. */
bool skep_join_plan_spilled(SkepPlanner *planner, void *join, GError **error);
