/* table_writer.c - rows to files: few, well sized, in parallel, and within memory.
 *
 * Each partition's rows first gather in memory, from all workers, so that a small partition makes
 * one file however they arrive. A partition that grows large gets open files, one for each worker
 * that is writing to it at the same moment; only a few are open in all. When the gathered rows take
 * too much memory, the larger partitions are written out. What is left at the end is written by a
 * few threads, whose syncs overlap. */
#include "storage/table_writer.h"

#include "storage/fs/objects.h"
#include "storage/fs/path.h"
#include <stdlib.h>

#include "base/parallel.h"
#include "storage/listing.h"
#include "vector/builder.h"
#include "vector/compare.h"
#include "vector/selection.h"
#include "vector/value_text.h"

#define STREAMING_ROWS 32768
#define OPEN_FILES_PER_WORKER 4
#define MAX_GATHERED_BYTES ((size_t) 1 << 30)
#define FINISHING_THREADS 8

const SkepSetting skep_setting_target_file_size = {
    .name = "skep.write.targetFileSize",
    .type = SKEP_SETTING_BYTES,
    .default_value = "512MB",
    .minimum = 1,
    .maximum = INT64_MAX,
    .doc = "The size at which a write goes on in a new file. OPTIMIZE merges files of less than "
           "half this size.",
};

typedef struct Partition Partition;

typedef struct {
    Partition *partition;
    SkepOutputFile *file;
    SkepFileWriter *encoder;
} OpenFile;

typedef struct {
    SkepArena *arena;
    SkepRows *rows;
} Gathered;

struct Partition {
    const char *name;
    int bucket;
    const char *staging_place;
    GMutex mutex; /* guards what follows */
    Gathered gathered;
    GQueue idle; /* OpenFiles that no worker is writing to */
    size_t n_open;
};

struct SkepTableWriter {
    SkepSink sink;
    SkepWriteRequest request;
    const SkepType *file_schema;
    uint64_t target_size;
    size_t gathering_limit;
    SkepMemory *gathering; /* an account of its own, to be measured */
    SkepArena **scratch;   /* for each worker */
    _Atomic int64_t n_rows;
    _Atomic size_t n_gathered_rows, n_gathering_partitions, n_open;

    GMutex mutex; /* guards what follows */
    SkepArena *arena;
    GHashTable *by_key;
    GPtrArray *partitions;
    SkepWriteResult result;
};

/* Files. */

static void open_file_free(SkepTableWriter *writer, OpenFile *open)
{
    if (open->encoder != NULL)
        writer->request.format->free_writer(open->encoder);
    skep_output_file_close(open->file);
    g_free(open);
}

SkepOutputFile *skep_written_file_create(SkepFileSystem *fs, const SkepWrittenFile *file,
                                         GError **error)
{
    return file->target != NULL ? skep_fs_stage_object(fs, file->staged, file->target, error)
                                : skep_fs_create(fs, file->staged, error);
}

static SkepOutputFile *stage_file(SkepTableWriter *writer, const Partition *partition,
                                  GError **error)
{
    const SkepWriteRequest *request = &writer->request;
    SkepWrittenFile file = { partition->name, NULL, partition->bucket };
    file.staged = skep_commit_stage(request->commit, partition->staging_place, error);
    if (file.staged == NULL)
        return NULL;
    g_mutex_lock(&writer->mutex);
    if (skep_path_is_object(file.staged))
        file.target = request->choose_target(request->data, file.partition, file.bucket);
    SkepWriteResult *result = &writer->result;
    result->files =
        skep_arena_grow_array(writer->arena, result->files, result->n_files, sizeof file);
    result->files[result->n_files++] = file;
    g_mutex_unlock(&writer->mutex);
    return skep_written_file_create(request->fs, &file, error);
}

static OpenFile *open_file_new(SkepTableWriter *writer, Partition *partition, GError **error)
{
    const SkepWriteRequest *request = &writer->request;
    OpenFile *open = g_new0(OpenFile, 1);
    open->partition = partition;
    open->file = stage_file(writer, partition, error);
    if (open->file != NULL)
        open->encoder = request->format->open_writer(request->format, request->context, open->file,
                                                     writer->file_schema, request->options, error);
    if (open->encoder != NULL)
        return open;
    open_file_free(writer, open);
    return NULL;
}

static bool close_file(SkepTableWriter *writer, OpenFile *open, GError **error)
{
    bool closed = writer->request.format->finish_writer(open->encoder, error) &&
                  skep_output_file_sync(open->file, error);
    open_file_free(writer, open);
    return closed;
}

/* *open may be NULL before, and is NULL after a file has filled up. */
static bool write_batch(SkepTableWriter *writer, Partition *partition, OpenFile **open,
                        const SkepBatch *batch, GError **error)
{
    const SkepFormat *format = writer->request.format;
    if (*open == NULL)
        *open = open_file_new(writer, partition, error);
    if (*open == NULL || !format->write_batch((*open)->encoder, batch, error))
        return false;
    return format->written_size((*open)->encoder) < writer->target_size ||
           close_file(writer, g_steal_pointer(open), error);
}

static bool write_rows(SkepTableWriter *writer, Partition *partition, OpenFile **open,
                       const SkepRows *rows, size_t first, size_t end, GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(writer->request.context->memory);
    for (; first < end; first += SKEP_VECTOR_SIZE) {
        SkepBatch batch = skep_rows_batch(arena, rows, first);
        batch.n_rows = MIN(batch.n_rows, end - first);
        if (!skep_context_check(writer->request.context, error) ||
            !write_batch(writer, partition, open, &batch, error))
            return false;
        skep_arena_reset(arena);
    }
    return true;
}

/* Ends a file that is not kept open, whether or not writing to it went well. */
static bool end_file(SkepTableWriter *writer, OpenFile *open, bool written, GError **error)
{
    if (open != NULL && written)
        return close_file(writer, open, error);
    if (open != NULL)
        open_file_free(writer, open);
    return written;
}

/* Partitions. */

static size_t count_gathered(const Partition *partition)
{
    return partition->gathered.rows == NULL ? 0 : skep_rows_count(partition->gathered.rows);
}

static void gather(SkepTableWriter *writer, Partition *partition, const SkepBatch *batch)
{
    Gathered *gathered = &partition->gathered;
    if (gathered->rows == NULL) {
        gathered->arena = skep_arena_new(writer->gathering);
        gathered->rows = skep_rows_new(gathered->arena, writer->file_schema);
        writer->n_gathering_partitions++;
    }
    for (size_t i = 0; i < batch->n_columns; i++)
        skep_builder_append(&gathered->rows->columns[i], &batch->columns[i], batch->n_rows);
    writer->n_gathered_rows += batch->n_rows;
}

static Gathered take_gathered(SkepTableWriter *writer, Partition *partition)
{
    Gathered gathered = partition->gathered;
    writer->n_gathered_rows -= count_gathered(partition);
    writer->n_gathering_partitions -= gathered.rows != NULL;
    partition->gathered = (Gathered){ 0 };
    return gathered;
}

static bool is_due_for_eviction(const SkepTableWriter *writer, const Partition *partition)
{
    return skep_memory_used(writer->gathering) > writer->gathering_limit &&
           count_gathered(partition) * writer->n_gathering_partitions >= writer->n_gathered_rows;
}

/* Whether the caller may hold an open file of the partition, which is NULL if it is to be new. */
static bool claim_open_file(SkepTableWriter *writer, Partition *partition, size_t n_more_rows,
                            OpenFile **open)
{
    const SkepWriteRequest *request = &writer->request;
    bool may_open = writer->n_open < request->n_workers * OPEN_FILES_PER_WORKER &&
                    (request->n_files == 0 || partition->n_open < request->n_files);
    bool wants_more_files = may_open && partition->n_open > 0 && request->n_files > 0;
    *open = wants_more_files ? NULL : g_queue_pop_head(&partition->idle);
    if (*open != NULL)
        return true;
    bool is_large =
        partition->n_open > 0 || count_gathered(partition) + n_more_rows >= STREAMING_ROWS;
    if (!may_open || !is_large)
        return false;
    partition->n_open++;
    writer->n_open++;
    return true;
}

static void return_open_file(SkepTableWriter *writer, Partition *partition, OpenFile *open)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&partition->mutex);
    if (open != NULL) {
        g_queue_push_tail(&partition->idle, open);
        return;
    }
    partition->n_open--;
    writer->n_open--;
}

static bool add_rows(SkepTableWriter *writer, Partition *partition, const SkepBatch *batch,
                     GError **error)
{
    OpenFile *open = NULL;
    Gathered earlier = { 0 };
    g_mutex_lock(&partition->mutex);
    bool streams = claim_open_file(writer, partition, batch->n_rows, &open);
    if (!streams)
        gather(writer, partition, batch);
    if (streams || is_due_for_eviction(writer, partition))
        earlier = take_gathered(writer, partition);
    g_mutex_unlock(&partition->mutex);

    bool written = earlier.rows == NULL || write_rows(writer, partition, &open, earlier.rows, 0,
                                                      skep_rows_count(earlier.rows), error);
    skep_arena_free(earlier.arena);
    if (!streams)
        return end_file(writer, open, written, error);
    written = written && write_batch(writer, partition, &open, batch, error);
    return_open_file(writer, partition, open);
    return written;
}

static Partition *find_partition(SkepTableWriter *writer, const char *name, int bucket)
{
    Partition key = { .name = name, .bucket = bucket };
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&writer->mutex);
    Partition *partition = g_hash_table_lookup(writer->by_key, &key);
    if (partition != NULL)
        return partition;
    partition = skep_arena_copy(writer->arena, &key, sizeof key);
    partition->name = skep_arena_strdup(writer->arena, name);
    partition->staging_place = writer->request.staging_place(writer->request.data, name);
    g_hash_table_add(writer->by_key, partition);
    g_ptr_array_add(writer->partitions, partition);
    return partition;
}

static guint hash_partition(gconstpointer data)
{
    const Partition *partition = data;
    return g_str_hash(partition->name) * 31 + (guint) partition->bucket;
}

static gboolean same_partition(gconstpointer a, gconstpointer b)
{
    const Partition *first = a;
    const Partition *second = b;
    return first->bucket == second->bucket && strcmp(first->name, second->name) == 0;
}

/* Splitting a batch. Its keys are the partition columns as text, and then the bucket. */

static bool append_folder(GString *name, SkepArena *arena, const char *column,
                          const SkepVector *texts, size_t row, GError **error)
{
    const SkepString *text = skep_vector_string(texts, row);
    const char *value = SKEP_NULL_PARTITION; /* as in Hive, for the empty string too */
    if (!skep_vector_is_null(texts, row) && text->length > 0) {
        if (!g_utf8_validate_len(skep_string_bytes(text), text->length, NULL))
            return skep_fail(error, SKEP_ERROR_INVALID_PARTITION_VALUE,
                             "A value of the partition column `%s` cannot name a folder: it holds "
                             "a NUL, or is not UTF-8.",
                             column);
        value = skep_partition_escape(
            arena, skep_arena_strndup(arena, skep_string_bytes(text), text->length));
    }
    if (name->len > 0)
        g_string_append_c(name, '/');
    g_string_append(name, skep_partition_escape(arena, column));
    g_string_append_c(name, '=');
    g_string_append(name, value);
    return true;
}

static Partition *partition_of_row(SkepTableWriter *writer, SkepArena *arena, const SkepBatch *keys,
                                   size_t row, GError **error)
{
    const SkepWriteRequest *request = &writer->request;
    const SkepField *columns = request->schema->fields + writer->file_schema->n_fields;
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t i = 0; i < request->n_partition_columns; i++) {
        if (!append_folder(name, arena, columns[i].name, &keys->columns[i], row, error))
            return NULL;
    }
    const SkepVector *buckets = keys->columns + request->n_partition_columns;
    return find_partition(writer, name->str,
                          request->bucketed ? (int) skep_vector_integer(buckets, row) : 0);
}

/* It has one row if all rows are alike. */
static SkepBatch keys_of(const SkepTableWriter *writer, SkepArena *arena, const SkepBatch *batch)
{
    const SkepVector *columns = batch->columns + writer->file_schema->n_fields;
    SkepBatch keys = { .n_rows = 1, .n_columns = batch->n_columns - writer->file_schema->n_fields };
    keys.columns = skep_new_unset(arena, SkepVector, keys.n_columns);
    for (size_t i = 0; i < keys.n_columns; i++) {
        if (!columns[i].constant)
            keys.n_rows = batch->n_rows;
    }
    for (size_t i = 0; i < keys.n_columns; i++)
        keys.columns[i] = i == writer->request.n_partition_columns
                              ? columns[i]
                              : skep_vector_to_text(arena, &columns[i], keys.n_rows, SKEP_TEXT_CAST,
                                                    writer->request.context->time_zone);
    return keys;
}

static bool same_keys(const SkepBatch *keys, size_t a, size_t b)
{
    for (size_t i = 0; i < keys->n_columns; i++) {
        if (!skep_values_equal(&keys->columns[i], a, &keys->columns[i], b))
            return false;
    }
    return true;
}

/* Links each row to the next one with the same keys, or to 0, and marks the first of each kind. */
static void chain_rows(SkepArena *arena, const SkepBatch *keys, uint32_t *next, bool *is_first)
{
    enum {
        N_BUCKETS = 2 * SKEP_VECTOR_SIZE
    };
    uint64_t *hashes = skep_new_unset(arena, uint64_t, keys->n_rows);
    skep_vector_hash(&keys->columns[0], keys->n_rows, hashes);
    for (size_t i = 1; i < keys->n_columns; i++)
        skep_vector_hash_further(&keys->columns[i], keys->n_rows, hashes);
    uint32_t *latest = skep_new_array(arena, uint32_t, N_BUCKETS); /* a row + 1 */
    for (uint32_t row = 0; row < keys->n_rows; row++) {
        size_t bucket = hashes[row] % N_BUCKETS;
        while (latest[bucket] != 0 && (hashes[latest[bucket] - 1] != hashes[row] ||
                                       !same_keys(keys, latest[bucket] - 1, row)))
            bucket = (bucket + 1) % N_BUCKETS;
        is_first[row] = latest[bucket] == 0;
        if (!is_first[row])
            next[latest[bucket] - 1] = row;
        latest[bucket] = row + 1;
    }
}

static bool consume(SkepSink *sink, size_t worker, const SkepBatch *batch, void **parcel,
                    GError **error)
{
    SkepTableWriter *writer = (SkepTableWriter *) sink;
    SkepArena *arena = writer->scratch[worker];
    skep_arena_reset(arena);
    if (!skep_check_not_null(writer->request.schema, batch, error))
        return false;
    writer->n_rows += (int64_t) batch->n_rows;
    SkepBatch data = { batch->n_rows, writer->file_schema->n_fields, batch->columns };
    SkepBatch keys = keys_of(writer, arena, batch);
    if (keys.n_rows == 1) {
        Partition *partition = partition_of_row(writer, arena, &keys, 0, error);
        return partition != NULL && add_rows(writer, partition, &data, error);
    }

    uint32_t *next = skep_new_array(arena, uint32_t, keys.n_rows);
    bool *is_first = skep_new_unset(arena, bool, keys.n_rows);
    uint32_t *rows = skep_new_unset(arena, uint32_t, keys.n_rows);
    chain_rows(arena, &keys, next, is_first);
    for (uint32_t first = 0; first < keys.n_rows; first++) {
        if (!is_first[first])
            continue;
        size_t n_rows = 0;
        for (uint32_t row = first; n_rows == 0 || row != 0; row = next[row])
            rows[n_rows++] = row;
        SkepBatch part = skep_batch_select(arena, &data, rows, n_rows);
        Partition *partition = partition_of_row(writer, arena, &keys, first, error);
        if (partition == NULL || !add_rows(writer, partition, &part, error))
            return false;
    }
    return true;
}

/* Beginning and end. */

SkepTableWriter *skep_table_writer_new(const SkepWriteRequest *request, GError **error)
{
    const SkepFormat *format = request->format;
    if (format->open_writer == NULL) {
        skep_error_set(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED, SKEP_NO_SPAN,
                       "Writing %s files is not supported.", format->name);
        return NULL;
    }
    g_autoptr(SkepTableWriter) writer = g_new0(SkepTableWriter, 1);
    writer->sink.consume = consume;
    writer->request = *request;
    writer->arena = skep_arena_new(request->context->memory);
    writer->file_schema =
        skep_type_struct(writer->arena, request->schema->fields,
                         request->schema->n_fields - request->n_partition_columns);
    writer->target_size =
        (uint64_t) skep_settings_number(request->context->settings, &skep_setting_target_file_size);
    writer->gathering_limit = MIN(skep_memory_limit() / 4, MAX_GATHERED_BYTES);
    writer->gathering = skep_memory_new();
    writer->by_key = g_hash_table_new(hash_partition, same_partition);
    writer->partitions = g_ptr_array_new();
    writer->scratch = skep_new_unset(writer->arena, SkepArena *, request->n_workers);
    for (size_t i = 0; i < request->n_workers; i++)
        writer->scratch[i] = skep_arena_new(request->context->memory);
    if (format->check_writable != NULL &&
        !format->check_writable(format, request->context, writer->file_schema, request->options,
                                error))
        return NULL;
    return g_steal_pointer(&writer);
}

void skep_table_writer_abandon(SkepTableWriter *writer)
{
    for (guint i = 0; i < writer->partitions->len; i++) {
        Partition *partition = writer->partitions->pdata[i];
        while (partition->idle.length > 0)
            open_file_free(writer, g_queue_pop_head(&partition->idle));
    }
}

void skep_table_writer_free(SkepTableWriter *writer)
{
    skep_table_writer_abandon(writer);
    for (guint i = 0; i < writer->partitions->len; i++) {
        Partition *partition = writer->partitions->pdata[i];
        skep_arena_free(partition->gathered.arena);
        g_mutex_clear(&partition->mutex);
    }
    for (size_t i = 0; i < writer->request.n_workers; i++)
        skep_arena_free(writer->scratch[i]);
    g_ptr_array_unref(writer->partitions);
    g_hash_table_unref(writer->by_key);
    skep_memory_free(writer->gathering);
    skep_arena_free(writer->arena);
    g_mutex_clear(&writer->mutex);
    g_free(writer);
}

SkepSink *skep_table_writer_get_sink(SkepTableWriter *writer)
{
    return &writer->sink;
}

int64_t skep_table_writer_count_rows(const SkepTableWriter *writer)
{
    return writer->n_rows;
}

/* What is left of a partition: an open file, gathered rows, or both. */
typedef struct {
    Partition *partition;
    OpenFile *open;
    Gathered gathered;
} Remainder;

static bool write_remainder(SkepTableWriter *writer, Remainder *remainder, GError **error)
{
    const SkepRows *rows = remainder->gathered.rows;
    size_t n_rows = rows == NULL ? 0 : skep_rows_count(rows);
    size_t n_files = remainder->open != NULL ? 1 : MIN(MAX(writer->request.n_files, 1), n_rows);
    bool written = true;
    for (size_t i = 0; i < n_files && written; i++) {
        written = write_rows(writer, remainder->partition, &remainder->open, rows,
                             n_rows * i / n_files, n_rows * (i + 1) / n_files, error);
        written = end_file(writer, g_steal_pointer(&remainder->open), written, error);
    }
    return written;
}

typedef struct {
    SkepTableWriter *writer;
    Remainder *remainders;
} Finishing;

static bool finish_remainder(void *data, size_t thread, size_t item, GError **error)
{
    const Finishing *finishing = data;
    Remainder *remainder = &finishing->remainders[item];
    bool written = write_remainder(finishing->writer, remainder, error);
    g_clear_pointer(&remainder->gathered.arena, skep_arena_free);
    return written;
}

static bool finish_remainders(SkepTableWriter *writer, GError **error)
{
    g_autoptr(GArray) remainders = g_array_new(FALSE, FALSE, sizeof(Remainder));
    for (guint i = 0; i < writer->partitions->len; i++) {
        Partition *partition = writer->partitions->pdata[i];
        while (partition->idle.length > 0 || partition->gathered.rows != NULL) {
            Remainder remainder = { partition, g_queue_pop_head(&partition->idle),
                                    take_gathered(writer, partition) };
            g_array_append_val(remainders, remainder);
        }
    }
    Finishing finishing = { writer, (Remainder *) remainders->data };
    bool written = skep_work_in_parallel(remainders->len, FINISHING_THREADS, finish_remainder,
                                         &finishing, error);
    for (guint i = 0; i < remainders->len; i++) { /* those that a failure left */
        end_file(writer, finishing.remainders[i].open, false, NULL);
        skep_arena_free(finishing.remainders[i].gathered.arena);
    }
    return written;
}

static gint compare_partitions(gconstpointer a, gconstpointer b, gpointer unused)
{
    return strcmp(((const SkepWrittenFile *) a)->partition,
                  ((const SkepWrittenFile *) b)->partition);
}

bool skep_table_writer_finish(SkepTableWriter *writer, SkepWriteResult *result, GError **error)
{
    if (!finish_remainders(writer, error))
        return false;
    if (writer->result.n_files == 0 && writer->request.always_file) {
        OpenFile *open = open_file_new(writer, find_partition(writer, "", 0), error);
        if (open == NULL || !close_file(writer, open, error))
            return false;
    }
    *result = writer->result;
    if (result->n_files > 1) /* it is stable */
        g_qsort_with_data(result->files, (gint) result->n_files, sizeof(SkepWrittenFile),
                          compare_partitions, NULL);
    return true;
}
