/* statement.h - what a session's catalog keeps for one statement: the definitions that it has
 * found, and the relations that it has opened. It belongs to the statement's thread. */
#pragma once

#include "catalog/authority.h"
#include "catalog/warehouse.h"

typedef struct SkepStatement SkepStatement;

/* Made on first use; it ends with the context's arena at the latest. */
SkepStatement *skep_statement_get(SkepSessionCatalog *catalog, SkepContext *context);

/* Where it keeps who it acts for. */
SkepActor **skep_statement_actor(SkepStatement *statement);
/* The table that a relation, or a copy of it, was opened for; NULL if none was. */
const SkepTable *skep_statement_table_of(SkepStatement *statement, const SkepRelation *relation);

const SkepTable *skep_statement_recall_table(SkepStatement *statement, const char *database,
                                             const char *name);
void skep_statement_remember_table(SkepStatement *statement, const SkepTable *table);

/* For a statement that is going to replace what it reads. Makes the next listing take in the
 * table's every partition, whatever the plan scans of it. */
const SkepRelation *skep_statement_open_whole(SkepStatement *statement, const SkepTable *table,
                                              GError **error);
/* The same for all its tables, when it is going to run plans that are not known yet. */
void skep_statement_stop_pruning(SkepStatement *statement);
/* Under the COMMIT lock: fails with WRITE_CONFLICT if files were added to a table since it was
 * listed whole. */
bool skep_statement_check_unchanged(SkepStatement *statement, const SkepTable *table,
                                    GError **error);
/* Whether it has opened a table that shares files with this one. */
bool skep_statement_reads(SkepStatement *statement, const SkepTable *table);

/* Whether an analyzed plan reads no files by their path, and no table WITH options. */
bool skep_statement_scans_only_tables(SkepStatement *statement, const SkepPlan *analyzed);

/* A relation over the table's location, with all but its files filled in. A temporary table's
 * are reached only as far as the actor's grants on paths go. */
bool skep_relation_init(SkepRelation *relation, SkepSessionCatalog *catalog, SkepContext *context,
                        const SkepTable *table, GError **error);
