/* band.h - indexes a build side that has no keys by the inequalities of its join.
 *
 * A build row is taken as an interval, and a probe row asks for those that start at or before one
 * value and reach at least to another. Rows are sorted by their start, so a search finds the last
 * that can match, and a search in the running greatest reach finds the first. The rows between are
 * only candidates: the join still checks its whole condition. */
#pragma once

#include "exec/join/index.h"

/* One side of an inequality. It is computed for every row, ahead of its guards, so one that can
 * fail is computed under TRY, and a NULL then rules nothing out. */
typedef struct {
    const SkepExpr *expr; /* NULL if the join has no such inequality */
    size_t place;
    bool is_tried;
} SkepBandValue;

typedef struct {
    SkepBandValue build, probe;
} SkepBandEdge;

struct SkepBand {
    SkepBandEdge start; /* build <= probe */
    SkepBandEdge reach; /* build >= probe */
};

bool skep_band_takes(const SkepType *type);

/* Adds the steps that index a complete store. */
SkepJoinIndex *skep_add_band_index(SkepPlanner *planner, const SkepPlan *plan, SkepStore *store,
                                   const SkepBand *band);

/* Sets each probe row's range of the index's rows, which may be empty. */
void skep_band_find(const SkepJoinIndex *index, SkepArena *arena, const SkepBatch *probe,
                    uint32_t *begins, uint32_t *ends);
