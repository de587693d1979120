/* group.h - what the two halves of GROUP share: the operator that aggregates each lane's rows, and
 * the source that merges the lanes' groups. For exec/group/ alone. */
#pragma once

#include "eval/aggregator.h"
#include "exec/group/shortcuts.h"
#include "exec/spill/spill.h"

typedef struct {
    const SkepExpr *expr;
    size_t offset;        /* of its state in a group's row */
    const size_t *inputs; /* the column of each of its children */
} SkepGroupAggregate;

/* Its input is the keys, then the aggregates' other inputs. The optimizer has done away with
 * DISTINCT. */
typedef struct {
    SkepOperator base;
    SkepKeyLayout layout;
    SkepGroupAggregate *aggregates;
    size_t n_aggregates;
    size_t states_size;

    /* Once the groups have outgrown their memory, further input goes here, split as they are. The
     * merge aggregates it a partition at a time, so states never have to be written. */
    SkepSpill *spill;
    _Atomic bool spilling;
    _Atomic size_t size;
} SkepGrouping;

typedef struct {
    SkepGroupTable *table;
    SkepGroupFinder *finder;
    SkepAggregator *aggregators;
    char *only_group; /* if there are no keys */
    size_t size;      /* as last added to the grouping's */
} SkepGroupLane;

void skep_group_lane_init(SkepGroupLane *lane, const SkepGrouping *grouping, SkepArena *lasting);
bool skep_group_lane_add(SkepGroupLane *lane, const SkepGrouping *grouping, SkepArena *arena,
                         const SkepBatch *in, GError **error);

SkepAggregator *skep_grouping_new_aggregators(const SkepGrouping *grouping, SkepArena *lasting);
/* Makes the lane's one group, if it has none yet. */
bool skep_group_lane_ensure_group(SkepGroupLane *lane, SkepArena *arena, GError **error);

/* `places` count through the keys, and then the aggregates. */
SkepOperator *skep_group_source_new(SkepPlanner *planner, SkepGrouping *grouping,
                                    const size_t *places, SkepDemand demand);
