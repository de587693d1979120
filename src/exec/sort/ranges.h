/* ranges.h - takes stored rows that may have spilled in ranges of their keys, in order, so that
 * each range fits in memory.
 *
 * Splitters come from a sample. The rows that equal a splitter form a range of their own, so a key
 * that holds half the rows is set apart, and every other range is smaller than the whole. */
#pragma once

#include "exec/sort/sort.h"

typedef struct SkepRanges SkepRanges;

/* Its user embeds it as the first member. */
struct SkepRanges {
    const SkepPlan *plan;
    SkepExprList columns;
    SkepSortSpec spec;
    SkepOperator *consumer; /* once it is satisfied, no further range is taken */

    /* Each adds the steps for one range: of rows in memory, or of spilled rows with equal keys. */
    void (*plan_stored)(SkepPlanner *planner, const SkepRanges *ranges, SkepStore *store);
    bool (*plan_tied)(SkepPlanner *planner, const SkepRanges *ranges, SkepSpill *spill,
                      SkepSpillBlocks blocks, GError **error);
};

/* Follows the store's completion, and releases it. */
void skep_add_ranges(SkepPlanner *planner, const SkepRanges *ranges, SkepStore *store);
/* The same for rows that have spilled. The spill is not released. */
bool skep_add_spilled_ranges(SkepPlanner *planner, const SkepRanges *ranges, SkepSpill *spill,
                             SkepSpillBlocks blocks, GError **error);

/* Where equal keys need only come together, a hash splits the rows as they spill, which spares
 * writing them twice. The first is for before the store's input, and the second for after it. */
void skep_store_allow_grouping(SkepPlanner *planner, const SkepRanges *ranges, SkepStore *store);
void skep_add_groups(SkepPlanner *planner, const SkepRanges *ranges, SkepStore *store);
