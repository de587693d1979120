/* pruning.h - finds the partitions that a plan cannot need, before their folders are listed. */
#pragma once

#include "catalog/definitions.h"
#include "eval/evaluator.h"

/* Called with conjuncts that read only the scan's partition columns, and that hold for every row
 * of it that matters to the plan. */
typedef void (*SkepScanVisitor)(const SkepPlan *scan, SkepExprList conjuncts, void *data);

bool skep_visit_scans(SkepContext *context, const SkepPlan *analyzed, SkepScanVisitor visit,
                      void *data, GError **error);

/* What a visitor was called with. */
typedef struct {
    const SkepPlan *scan;
    SkepExprList conjuncts;
} SkepScanUse;

typedef struct {
    SkepScanUse *items;
    size_t n;
} SkepScanUses;

/* For each row of partitions' values: whether some use's conjuncts pass it, or fail on any row. */
const bool *skep_find_needed_partitions(SkepContext *context, SkepScanUses uses,
                                        const SkepBatch *values);
/* Takes the others out of the list. It looks only at their names. */
bool skep_keep_needed_partitions(SkepContext *context, const SkepTable *table, SkepScanUses uses,
                                 SkepPartitionList *partitions, GError **error);
