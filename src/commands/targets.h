/* targets.h - finding the table, the view or the partitions that a command is about. */
#pragma once

#include "commands/handlers.h"

typedef enum {
    SKEP_ACCEPT_TABLE = 1 << 0,
    SKEP_ACCEPT_VIEW = 1 << 1,
    SKEP_ACCEPT_TEMPORARY_VIEW = 1 << 2,
    SKEP_ACCEPT_TEMPORARY_FILES = 1 << 3, /* a temporary view USING a format */
    SKEP_ACCEPT_WRITABLE = SKEP_ACCEPT_TABLE | SKEP_ACCEPT_TEMPORARY_FILES,
    SKEP_ACCEPT_ANY = SKEP_ACCEPT_TABLE | SKEP_ACCEPT_VIEW | SKEP_ACCEPT_TEMPORARY_VIEW,
} SkepAccepted;

/* Fails if there is none, or it is of a kind that is not among `accepted`. */
const SkepTable *skep_find_target(SkepSessionCatalog *catalog, SkepContext *context, SkepName name,
                                  SkepSpan span, unsigned accepted, GError **error);
const SkepTable *skep_command_target(SkepCommandCall *call, const SkepCommand *command,
                                     unsigned accepted, GError **error);
bool skep_fail_table_not_found(SkepSessionCatalog *catalog, SkepContext *context, SkepName name,
                               SkepSpan span, GError **error);
bool skep_fail_table_exists(GError **error, SkepArena *arena, const SkepTable *table);
bool skep_fail_column_not_found(GError **error, SkepArena *arena, const SkepType *schema,
                                const char *name);

/* Reserves the table, and gives a copy of its present definition for the caller to change. */
SkepTable *skep_reserve_table(SkepTransaction *transaction, const SkepTable *table, GError **error);
/* Stores the definition, and commits. */
bool skep_commit_table(SkepTransaction *transaction, const SkepTable *table, GError **error);
SkepTemporaryStore *skep_store_of_view(SkepSessionCatalog *catalog, const SkepTable *view);

/* What a PARTITION clause says of each of the table's partition columns. */
typedef struct {
    const char **texts;      /* as in a partition's name, unescaped; NULL where no value is given */
    const SkepExpr **values; /* the same as LITERALs */
    size_t n_given;
} SkepPartitionSpec;

bool skep_partition_spec_read(SkepContext *context, const SkepTable *table,
                              const SkepPartitionClause *clause, SkepPartitionSpec *spec,
                              GError **error);
/* The name of the one partition that the clause must give all values of. */
const char *skep_partition_clause_name(SkepContext *context, const SkepTable *table,
                                       const SkepPartitionClause *clause, GError **error);
bool skep_list_matching_partitions(SkepSessionCatalog *catalog, SkepContext *context,
                                   const SkepTable *table, const SkepPartitionSpec *spec,
                                   SkepPartitionList *partitions, GError **error);
/* The same, where only their names matter. */
bool skep_list_matching_partition_names(SkepSessionCatalog *catalog, SkepContext *context,
                                        const SkepTable *table, const SkepPartitionSpec *spec,
                                        SkepPartitionList *partitions, GError **error);
/* Fails if it does not exist. */
bool skep_command_partition(SkepCommandCall *call, const SkepTable *table,
                            const SkepPartitionClause *clause, SkepPartition *partition,
                            GError **error);
bool skep_fail_partition_not_found(GError **error, SkepArena *arena, const SkepTable *table,
                                   const SkepPartitionClause *clause);
bool skep_check_partitioned(SkepArena *arena, const SkepTable *table, GError **error);
