/* analyzer.h - resolves a parsed plan's names and types, and refuses what Spark refuses. */
#pragma once

#include "catalog/session_catalog.h"
#include "vector/builder.h"

/* Runs the analyzer's batches, then CheckAnalysis and the catalog's check of privileges. Under a
 * COMMAND it resolves the queries. No two nodes of the result define the same attribute id.
 *
 * Under CREATE VIEW and ALTER VIEW it also refuses a view that would read itself, and a permanent
 * one that would read a temporary object. */
const SkepPlan *skep_analyze(SkepContext *context, SkepSessionCatalog *catalog,
                             const SkepPlan *parsed, GError **error);

/* An expression that reads no table's columns, such as a DEFAULT. It may hold subqueries. */
const SkepExpr *skep_analyze_expression(SkepContext *context, SkepSessionCatalog *catalog,
                                        const SkepExpr *parsed, GError **error);

/* Checks the body of a function that is being created, and gives its result type: the declared one
 * or, if `function->result` is NULL, the body's. It refuses a function that would call itself, and
 * a permanent one that would read a temporary object. `facts` gets those of the body, with
 * a SCAN if it reads any table or view. */
const SkepType *skep_analyze_function(SkepContext *context, SkepSessionCatalog *catalog,
                                      const SkepSqlFunction *function, SkepFacts *facts,
                                      GError **error);

/* A resolved plan that gives a relation's columns. NULL for a NULL relation. */
const SkepPlan *skep_read_relation(SkepContext *context, const SkepRelation *relation,
                                   SkepName name, SkepSpan span, GError **error);
/* A VALUES that gives these rows. */
const SkepPlan *skep_values_of_rows(SkepContext *context, const SkepRows *rows);
