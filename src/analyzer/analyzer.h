/* analyzer.h - resolves a parsed plan's names and types, and refuses what Spark refuses. */
#pragma once

#include "catalog/session_catalog.h"

/* Runs the analyzer's batches, then CheckAnalysis. Under a COMMAND it resolves the queries. No two
 * nodes of the result define the same attribute id. */
const SkepPlan *skep_analyze(SkepContext *context, SkepSessionCatalog *catalog,
                             const SkepPlan *parsed, GError **error);
