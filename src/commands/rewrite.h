/* rewrite.h - replacing some of a table's files by others, for UPDATE, DELETE, MERGE, OPTIMIZE and
 * ALTER COLUMN.
 *
 * The table is reserved before its files are listed, so none of them goes away meanwhile. Files
 * that are appended meanwhile are left alone, as if they had come afterwards. */
#pragma once

#include "commands/write.h"

/* The last column of skep_rewrite_scan(): the number of each row's file in `relation`. */
#define SKEP_FILE_COLUMN "$file"

typedef struct {
    SkepCommandCall *call;
    SkepTransaction *transaction;
    const SkepTable *table;
    SkepName qualifier; /* of its columns */
    const SkepRelation *relation;
    bool *replaced; /* for each file */
    SkepTableWrite *write;
} SkepRewrite;

/* Also lists the files of all the tables under `plan`, the command. */
bool skep_rewrite_begin(SkepRewrite *rewrite, SkepCommandCall *call, SkepTransaction *transaction,
                        const SkepPlan *plan, const SkepTable *table, GError **error);

/* A resolved plan of all the table's files, or of those that are to be replaced. */
const SkepPlan *skep_rewrite_scan(const SkepRewrite *rewrite, bool replaced_only, GError **error);
bool skep_rewrite_replaces_any(const SkepRewrite *rewrite);

/* Analyzes a draft, and runs it into memory. */
const SkepRows *skep_collect_draft(SkepCommandCall *call, const SkepPlan *draft, GError **error);
/* Writes an analyzed plan's values, one for each of the written table's columns. */
bool skep_rewrite_run(SkepRewrite *rewrite, const SkepPlan *analyzed, SkepExprList values,
                      GError **error);

/* Takes the lock and adds the steps. The caller commits. */
bool skep_rewrite_publish(SkepRewrite *rewrite, GError **error);
