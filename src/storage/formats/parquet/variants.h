/* variants.h - from the group that stores a VARIANT, whole or shredded, to VARIANT values. */
#pragma once

#include "vector/vector.h"

/* Whether a STRUCT has the fields that the specification gives such a group. */
bool skep_parquet_is_variant_group(const SkepType *group);

/* Replaces a flat vector of such groups. Their bytes are checked, since nothing else will. */
bool skep_parquet_join_variants(SkepArena *arena, SkepVector *groups, size_t n_slots,
                                GError **error);
