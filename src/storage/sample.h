/* sample.h - a few thousand rows of a relation's column, for estimates. For storage/ alone. */
#pragma once

#include "storage/relation_state.h"

/* The cache's sample, or a new one; it lasts as long as the statement. A file that cannot be read
 * only makes it shorter, and is left for the scan to report. NULL if the statement is canceled. */
const SkepSample *skep_relation_sample(SkepContext *context, const SkepRelation *relation,
                                       size_t column, GError **error);

/* How many rows the relation has, about, without failing on a file that cannot be read. */
double skep_relation_count_rows(SkepContext *context, const SkepRelation *relation);
