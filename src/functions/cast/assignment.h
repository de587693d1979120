/* assignment.h - values on their way into a table's column. */
#pragma once

#include "plan/expr.h"

typedef enum {
    SKEP_STORE_ANSI,
    SKEP_STORE_LEGACY,
    SKEP_STORE_STRICT,
} SkepStorePolicy;

extern const SkepSetting skep_setting_store_policy; /* spark.sql.storeAssignmentPolicy */

/* Converts `expr` to the column's type under the session's policy; fields go by position. Values
 * must fit CHAR(n) and VARCHAR(n), at any depth, and are padded for CHAR(n). */
const SkepExpr *skep_assignment_new(SkepContext *context, const SkepExpr *expr,
                                    const SkepType *type, const char *column, GError **error);
