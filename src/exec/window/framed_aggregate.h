/* framed_aggregate.h - computes an aggregate over each row's frame, through one bucket of rows. */
#pragma once

#include "eval/window_function.h"

typedef struct SkepFramedAggregate SkepFramedAggregate;

/* `inputs` has a vector for each child of the AGGREGATE, with a value for each input row. With
 * `grows`, all frames start where their partition does. It lives in `arena`. */
SkepFramedAggregate *skep_framed_aggregate_new(const SkepContext *context, SkepArena *arena,
                                               const SkepExpr *aggregate, const SkepVector *inputs,
                                               bool grows);

/* Before any rows: only those from `first` to `end` will come, with frames of this reach. */
void skep_framed_aggregate_confine(SkepFramedAggregate *self, size_t first, size_t end,
                                   size_t reach);

/* For the next rows of the bucket. The result lies in `arena`. */
bool skep_framed_aggregate_compute(SkepFramedAggregate *self, SkepArena *arena,
                                   const SkepWindowRows *rows, size_t n_rows, SkepVector *out,
                                   GError **error);
