/* table_writer.h - the sink that turns a query's rows into staged and synced files.
 *
 * Order: new; any number of queries into its sink; finish; publish its files; free. */
#pragma once

#include "storage/commit/commit.h"
#include "storage/formats/format.h"
#include "vector/sink.h"

typedef struct SkepTableWriter SkepTableWriter;

extern const SkepSetting skep_setting_target_file_size; /* skep.write.targetFileSize */

typedef struct {
    const SkepContext *context;
    SkepFileSystem *fs;
    SkepCommit *commit;
    const SkepFormat *format;
    SkepOptions options;
    /* Of the batches: the files' columns, then the partition columns. NOT NULL is enforced. */
    const SkepType *schema;
    size_t n_partition_columns;
    bool bucketed;    /* batches have one more column, an INT with each row's bucket */
    bool always_file; /* even without rows, so that the folder tells its schema */
    size_t n_workers;
    size_t n_files; /* to spread each partition's rows over; 0 for as few as is fast */
    /* The folder near which a partition's files are staged. Called once for each partition, on any
     * thread, one call at a time. */
    const char *(*staging_place)(void *data, const char *partition);
    /* Likewise for each file in an object store, which has to know where it will be published. */
    const char *(*choose_target)(void *data, const char *partition, int bucket);
    void *data;
} SkepWriteRequest;

typedef struct {
    const char *partition; /* a=1/b=x, or "" */
    const char *staged;
    int bucket;
    const char *target; /* NULL if that is decided at the commit */
} SkepWrittenFile;

typedef struct {
    SkepWrittenFile *files; /* sorted by partition, and then in the order of their rows */
    size_t n_files;
} SkepWriteResult;

SkepOutputFile *skep_written_file_create(SkepFileSystem *fs, const SkepWrittenFile *file,
                                         GError **error);

SkepTableWriter *skep_table_writer_new(const SkepWriteRequest *request, GError **error);
void skep_table_writer_free(SkepTableWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepTableWriter, skep_table_writer_free)

SkepSink *skep_table_writer_get_sink(SkepTableWriter *writer);
int64_t skep_table_writer_count_rows(const SkepTableWriter *writer);
/* The result lasts as long as the writer. */
bool skep_table_writer_finish(SkepTableWriter *writer, SkepWriteResult *result, GError **error);
/* Closes unfinished files, which hold their disk space while open. No worker may be running. */
void skep_table_writer_abandon(SkepTableWriter *writer);

/* Fails if a NOT NULL column or field of these rows is NULL. */
bool skep_check_not_null(const SkepType *schema, const SkepBatch *batch, GError **error);
