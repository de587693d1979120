/* file_metadata.h - the hidden column `_metadata`, which tells of the file that a row is in. */
#pragma once

#include "analyzer/state.h"

bool skep_mentions_file_metadata(const SkepPlan *parsed);
/* Adds the column to a scan, if the statement mentions it. NULL for a NULL scan. */
const SkepPlan *skep_add_file_metadata(SkepAnalyzer *analyzer, const SkepPlan *scan,
                                       GError **error);
/* Unlike other hidden columns, it needs no qualifier and is no part of table.*. */
bool skep_is_file_metadata(const SkepExpr *attribute);
