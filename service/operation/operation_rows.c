/* operation_rows.c - an operation's rows, between the query that makes them and the client.
 *
 * A full buffer pauses the query, so a slow client cannot make the server hoard rows. If no fetch
 * comes for a while, or memory is short, a chore moves the buffer to a spool and lets the query
 * run to its end, so a forgotten cursor pins nothing. One such transfer runs at a time. */
#include "service/background.h"
#include "service/operation/operation.h"
#include "vector/builder.h"

/* A result smaller than this is not worth a descriptor. */
#define LEAST_SPOOLED_BYTES ((size_t) 256 << 10)

static const SkepType *one_text_column(SkepArena *arena, const char *name)
{
    SkepField field = { .name = name, .type = skep_type(SKEP_TYPE_STRING), .nullable = true };
    return skep_type_struct(arena, &field, 1);
}

static bool is_columnar(const SkepOperation *operation)
{
    return operation->session->protocol >= SKEP_T_PROTOCOL_VERSION_V6;
}

void skep_operation_describe(SkepOperation *operation, const SkepType *schema,
                             const SkepContext *context, int64_t n_modified_rows)
{
    int64_t layouts = skep_settings_number(context->settings, &skep_setting_layouts);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&operation->lock);
    operation->format = (SkepRowFormat){
        .schema = schema != NULL ? skep_type_copy(operation->arena, schema)
                                 : one_text_column(operation->arena, "Result"),
        .style = layouts == SKEP_DIALECT_HIVEQL ? SKEP_TEXT_JSON : SKEP_TEXT_CLIENT,
        .time_zone = context->time_zone,
    };
    operation->status.n_modified_rows = n_modified_rows;
}

/* With the lock. If true, the caller must resume the query once it has released the lock. */
static bool unpause(SkepOperation *operation)
{
    if (!operation->paused || operation->rows == NULL ||
        !skep_result_buffer_is_half_empty(operation->rows))
        return false;
    operation->paused = false;
    return true;
}

static bool is_abandoned(const SkepOperation *operation)
{
    return operation->watchers.length == 0 &&
           skep_monotonic_milliseconds() - operation->last_fetched >= operation->host->spool_after;
}

/* Rows that wait for their clients may take a quarter of the budget, if nothing else needs it. */
static bool memory_is_short(const SkepOperation *operation)
{
    return (operation->paused && operation->host->queue.n_waiting > 0) ||
           skep_row_chunks_total_size() > skep_memory_limit() / 4 ||
           skep_memory_total_used() > skep_memory_limit() / 10 * 9;
}

static void transfer_rows(void *data);

static void start_transfer(SkepOperation *operation)
{
    if (operation->transferring)
        return;
    SkepOperationHost *host = operation->host;
    if (operation->spool == NULL)
        operation->spool = skep_spool_new(host->spool_directory, host->spool_quota);
    operation->transferring = true;
    skep_job_pool_run(host->chores, transfer_rows, skep_operation_ref(operation));
}

void skep_operation_consider_spooling(SkepOperation *operation)
{
    if (operation->rows == NULL || operation->status.state != SKEP_T_OPERATION_STATE_FINISHED)
        return;
    if (!operation->paused &&
        (!operation->status.settled || operation->spool_error != NULL ||
         skep_result_buffer_resident_bytes(operation->rows) < LEAST_SPOOLED_BYTES))
        return;
    if (is_abandoned(operation) || (memory_is_short(operation) && operation->spool_error == NULL))
        start_transfer(operation);
}

/* Rows that could not be spooled are still in memory, so the query only has to stop if it would
 * otherwise stay paused for ever. Returns why it must stop, or NULL. */
static GError *handle_transfer_error(SkepOperation *operation, bool is_write, const GError *error)
{
    if (!is_write) {
        skep_operation_record_failure(operation, error, NULL);
        return g_error_copy(error);
    }
    if (operation->spool_error == NULL)
        operation->spool_error = g_error_copy(error);
    skep_operation_withdraw_claim(operation); /* nobody should wait for a client */
    return operation->paused && is_abandoned(operation) ? g_error_copy(error) : NULL;
}

static SkepTransfer *plan_transfer(SkepOperation *operation)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&operation->lock);
    if (operation->rows == NULL)
        return NULL;
    bool reads = operation->wants_spooled_rows;
    operation->wants_spooled_rows = false;
    return reads ? skep_result_buffer_plan_read(operation->rows)
                 : skep_result_buffer_plan_write(operation->rows);
}

static void transfer_rows(void *data)
{
    g_autoptr(SkepOperation) operation = data;
    g_autoptr(SkepTransfer) transfer = plan_transfer(operation);
    g_autoptr(GError) error = NULL;
    if (transfer == NULL)
        return;
    skep_spool_transfer(operation->spool, transfer, &error);

    GError *stop_reason = NULL;
    g_mutex_lock(&operation->lock);
    operation->transferring = false;
    if (error != NULL)
        stop_reason = handle_transfer_error(operation, transfer->is_write, error);
    else if (operation->rows != NULL)
        skep_result_buffer_apply(operation->rows, transfer);
    bool resumes = unpause(operation);
    skep_operation_wake_watchers(operation);
    g_mutex_unlock(&operation->lock);
    if (stop_reason != NULL)
        skep_operation_stop(operation, stop_reason);
    if (resumes)
        operation->class->resume(operation);
}

SkepFlow skep_operation_add_rows(SkepOperation *operation, SkepRowChunk *chunk)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&operation->lock);
    if (operation->rows == NULL) {
        skep_row_chunk_unref(chunk);
        return SKEP_FLOW_MORE;
    }
    operation->n_rows += (int64_t) chunk->n_rows;
    skep_result_buffer_add(operation->rows, chunk);
    if (operation->class->resume != NULL && skep_result_buffer_is_full(operation->rows)) {
        if (operation->status.state != SKEP_T_OPERATION_STATE_FINISHED)
            operation->last_fetched = skep_monotonic_milliseconds();
        operation->status.state = SKEP_T_OPERATION_STATE_FINISHED;
        operation->paused = true;
        skep_operation_consider_spooling(operation);
    }
    if (operation->status.state == SKEP_T_OPERATION_STATE_FINISHED)
        skep_operation_wake_watchers(operation);
    return operation->paused ? SKEP_FLOW_BLOCKED : SKEP_FLOW_MORE;
}

bool skep_operation_fetch(SkepOperation *operation, const SkepFetch *fetch, SkepTRowSet **rows,
                          GError **error)
{
    *rows = skep_row_set_new(operation->format.schema, is_columnar(operation));
    SkepFetchStatus status = SKEP_FETCH_NEEDS_ROWS;
    g_mutex_lock(&operation->lock);
    operation->last_fetched = skep_monotonic_milliseconds();
    if (operation->rows != NULL)
        status = skep_result_buffer_fetch(operation->rows, fetch, *rows, error);
    if (status == SKEP_FETCH_NEEDS_SPOOL) {
        operation->wants_spooled_rows = !operation->transferring;
        start_transfer(operation);
    }
    bool resumes = unpause(operation);
    g_mutex_unlock(&operation->lock);
    if (resumes)
        operation->class->resume(operation);
    if (status != SKEP_FETCH_DONE)
        g_clear_object(rows);
    return status != SKEP_FETCH_FAILED;
}

SkepTRowSet *skep_operation_fetch_log(SkepOperation *operation, const SkepFetch *fetch,
                                      GError **error)
{
    SkepArena *arena = skep_arena_new(NULL);
    SkepRows *lines = skep_rows_new(arena, one_text_column(arena, "operation_log"));
    SkepTRowSet *rows = skep_row_set_new(lines->schema, is_columnar(operation));
    g_object_set_data_full(G_OBJECT(rows), "arena", arena, (GDestroyNotify) skep_arena_free);

    g_mutex_lock(&operation->lock);
    size_t next =
        fetch->orientation == SKEP_T_FETCH_ORIENTATION_FIRST ? 0 : operation->n_log_lines_fetched;
    rows->startRowOffset = (int64_t) next;
    for (; next < operation->log->len && skep_rows_count(lines) < fetch->max_rows; next++)
        skep_builder_append_text(lines->columns, operation->log->pdata[next]);
    operation->n_log_lines_fetched = next;
    g_mutex_unlock(&operation->lock);
    if (skep_rows_count(lines) == 0)
        return rows;

    SkepBatch batch = skep_rows_batch(arena, lines, 0);
    SkepRowFormat format = { lines->schema, SKEP_TEXT_CLIENT, skep_time_zone_utc() };
    SkepRowChunk *chunk = skep_row_chunk_encode(&format, &batch, error);
    if (chunk == NULL) {
        g_object_unref(rows);
        return NULL;
    }
    skep_row_set_add(rows, chunk, 0, chunk->n_rows);
    skep_row_chunk_unref(chunk);
    return rows;
}
