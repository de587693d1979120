/* pruning.h - finds the partitions that a plan cannot need, before their folders are listed. */
#pragma once

#include "eval/evaluator.h"
#include "storage/relation.h"

/* Called with conjuncts that read only the scan's partition columns, and that hold for every row
 * of it that matters to the plan. */
typedef void (*SkepScanVisitor)(const SkepPlan *scan, SkepExprList conjuncts, void *data);

bool skep_visit_scans(SkepContext *context, const SkepPlan *analyzed, SkepScanVisitor visit,
                      void *data, GError **error);

/* An evaluator of a visitor's conjuncts. NULL if they cannot be compiled; that keeps all. */
SkepEvaluator *skep_partition_filter_new(SkepContext *context, const SkepPlan *scan,
                                         SkepExprList conjuncts);
/* Sets needed[i] if the filter passes row i of the partitions' values, or fails on any of them. */
void skep_partition_filter_apply(SkepEvaluator *filter, SkepArena *arena, const SkepBatch *values,
                                 bool *needed);
