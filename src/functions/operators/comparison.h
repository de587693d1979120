/* comparison.h - comparing two vectors of one type, row by row. */
#pragma once

#include "functions/arguments.h"

typedef enum {
    SKEP_EQUAL,
    SKEP_LESS,
    SKEP_LESS_OR_EQUAL,
    SKEP_GREATER,
    SKEP_GREATER_OR_EQUAL,
    SKEP_EQUAL_OR_BOTH_NULL,
} SkepComparison;

/* Its SkepComparison is in `prepared`. */
bool skep_compare_kernel(SkepCall *call, SkepVector *out, GError **error);

/* A STRING as the DECIMAL that stands in for it, when `text comparison decimal` is asked. */
const SkepExpr *skep_text_as_bound(SkepContext *context, const SkepExpr *text,
                                   SkepComparison comparison, const SkepType *decimal,
                                   GError **error);
