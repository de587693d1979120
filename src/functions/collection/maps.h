/* maps.h - what every function that makes a map must check. */
#pragma once

#include "eval/function.h"

/* Makes the result a map, if it can have such keys, under spark.sql.mapKeyDedupPolicy. */
bool skep_bind_map_result(SkepBinding *binding, const SkepType *key, const SkepType *value,
                          bool contains_null, GError **error);

/* For a kernel that was bound so, and has filled `out` with entries: fails for a NULL key, and
 * deals with keys that repeat. */
bool skep_settle_map_keys(SkepCall *call, SkepVector *out, GError **error);
