/* write.h - putting a query's rows into a table, as part of a transaction.
 *
 * Order: new; run, any number of times; finish; then, under the transaction's lock, publish. */
#pragma once

#include "commands/targets.h"
#include "storage/table_writer.h"

typedef enum {
    SKEP_WRITE_APPEND,
    SKEP_WRITE_OVERWRITE,         /* the partitions that match `scope`, or the whole table */
    SKEP_WRITE_OVERWRITE_WRITTEN, /* only the partitions that get rows */
} SkepWriteMode;

/* Makes the names of new files unique, and sorts them by age. It starts as zeroes. */
typedef struct {
    const char *tag;
    size_t n_files;
} SkepFileNamer;

/* `own_name` may be NULL. */
const char *skep_file_namer_next(SkepFileNamer *namer, SkepArena *arena, const SkepTable *table,
                                 int bucket, const char *own_name);

typedef struct {
    SkepCommandCall *call;
    SkepTransaction *transaction;
    const SkepTable *table;
    SkepWriteMode mode;
    SkepPartitionSpec scope; /* if it gives all values, that partition is made even without rows */
    size_t n_files;          /* for each partition; 0 leaves it to the writer */
    bool always_file;
    bool is_new;           /* the catalog does not have the table yet */
    bool keeps_partitions; /* even those that it empties */
    /* What the statement read of the table, if anything. Files that came later are not replaced. */
    const SkepRelation *seen;

    SkepTableWriter *writer;
    SkepWriteResult written;
    const char *const *file_names; /* for each written file, where it keeps one of its own */
    SkepArena *arena;              /* for workers */
    SkepFileNamer namer;
} SkepTableWrite;

/* Takes the first group of members from `draft`. It is freed with the statement at the latest. */
SkepTableWrite *skep_table_write_new(const SkepTableWrite *draft);
/* The plan gives the table's columns, in their types. */
bool skep_table_write_run(SkepTableWrite *write, const SkepPlan *analyzed, GError **error);
bool skep_table_write_finish(SkepTableWrite *write, GError **error);
int64_t skep_table_write_count(const SkepTableWrite *write);

/* For a file of this partition, one call at a time: the folder near which it is staged, and where
 * it will be published if that is in an object store. */
const char *skep_table_write_staging_place(SkepTableWrite *write, const char *partition);
const char *skep_table_write_choose_target(SkepTableWrite *write, const char *partition, int bucket,
                                           const char *own_name);

/* Adds the steps and changes of these writes, with the effect of one after the other. */
bool skep_table_writes_publish(SkepTableWrite *const *writes, size_t n_writes, GError **error);

/* Sets aside one of a table's files or folders. */
bool skep_table_set_aside(SkepTransaction *transaction, const SkepTable *table, const char *path,
                          GError **error);
/* Removes a partition's folder, and those above it in the table, if they end up empty. */
void skep_table_prune_folders(SkepTransaction *transaction, const SkepTable *table,
                              const char *folder);
