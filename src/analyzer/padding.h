/* padding.h - CHAR(n): its values are padded when read, and so is what they are compared with. */
#pragma once

#include "plan/plan.h"

/* Pads the CHAR columns of a scan, whose files another program may have written. */
const SkepPlan *skep_pad_scanned_columns(SkepContext *context, const SkepPlan *scan,
                                         GError **error);

/* Where CHAR columns are compared with each other or with constants, pads all to the longest. It
 * changes the list in place. */
bool skep_pad_compared_strings(SkepContext *context, SkepExprList operands, GError **error);
