/* pruning.h - finds the partitions that a plan cannot need, before their folders are listed. */
#pragma once

#include "storage/relation.h"

/* Called with conjuncts that read only the scan's partition columns, and that hold for every row
 * of it that matters to the plan. */
typedef void (*SkepScanVisitor)(const SkepPlan *scan, SkepExprList conjuncts, void *data);

bool skep_visit_scans(SkepContext *context, const SkepPlan *analyzed, SkepScanVisitor visit,
                      void *data, GError **error);

/* Sets needed[i] if the conjuncts hold, or fail, for values[i], a partition's constant vectors. */
void skep_mark_needed_partitions(SkepContext *context, const SkepPlan *scan, SkepExprList conjuncts,
                                 SkepVector *const *values, size_t n_partitions, bool *needed);
