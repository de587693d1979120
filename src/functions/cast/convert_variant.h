/* convert_variant.h - a VARIANT, or a part of one, as a value of another type. */
#pragma once

#include "functions/cast/conversion.h"
#include "vector/builder.h"
#include "vector/variant.h"

typedef struct SkepVariantReader SkepVariantReader;

/* For one batch. What does not convert fails, or in SKEP_MODE_TRY becomes NULL. */
SkepVariantReader *skep_variant_reader_new(SkepArena *arena, SkepCastRules rules);
bool skep_variant_reader_append(SkepVariantReader *reader, SkepVariant variant, SkepBuilder *out,
                                GError **error);
