/* sql_operation.c - a statement that the engine runs, with the operation as its sink.
 *
 * The execution is freed as soon as it has ended, and not with the operation, so that an open
 * cursor holds only rows. Cancel and resume may be at work on other threads at that moment, so
 * each takes a hold on it. */
#include "service/operation/sql_operation.h"

#include "query/query_execution.h"
#include "service/background.h"

typedef struct {
    SkepOperation operation;
    SkepSink sink;
    SkepQueryExecution *execution;
    size_t n_holds; /* under the operation's lock; the work itself is one */
} SqlOperation;

static SqlOperation *owner_of(SkepSink *sink)
{
    return (SqlOperation *) ((char *) sink - offsetof(SqlOperation, sink));
}

static bool hold(SqlOperation *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->operation.lock);
    if (self->n_holds == 0)
        return false;
    self->n_holds++;
    return true;
}

static void free_execution(void *data)
{
    SqlOperation *self = data;
    g_clear_pointer(&self->execution, skep_query_execution_free);
    skep_operation_unref(&self->operation);
}

/* Returns whether that was the last hold. */
static bool drop_hold(SqlOperation *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->operation.lock);
    return --self->n_holds == 0;
}

/* From a thread that must not block. */
static void release(SqlOperation *self)
{
    if (drop_hold(self))
        skep_job_pool_run(self->operation.host->chores, free_execution,
                          skep_operation_ref(&self->operation));
}

static bool consume(SkepSink *sink, size_t worker, const SkepBatch *batch, void **parcel,
                    GError **error)
{
    *parcel = skep_row_chunk_encode(&owner_of(sink)->operation.format, batch, error);
    return *parcel != NULL;
}

static SkepFlow deliver(SkepSink *sink, void *parcel)
{
    return skep_operation_add_rows(&owner_of(sink)->operation, parcel);
}

static void discard(SkepSink *sink, void *parcel)
{
    skep_row_chunk_unref(parcel);
}

static void finish(SkepSink *sink, GError *error)
{
    SqlOperation *self = owner_of(sink);
    g_autofree char *text =
        error != NULL ? skep_query_execution_describe_error(self->execution, error) : NULL;
    release(self);
    skep_operation_finish(&self->operation, error, text);
    g_clear_error(&error);
}

static void prepare_and_start(SqlOperation *self)
{
    SkepQueryExecution *execution = self->execution;
    GError *error = NULL;
    if (!skep_query_execution_prepare(execution, &error)) {
        finish(&self->sink, error);
        return;
    }
    const SkepType *schema = skep_query_execution_schema(execution);
    skep_operation_describe(&self->operation, schema, skep_query_execution_get_context(execution),
                            skep_query_execution_modified_rows(execution));
    if (schema != NULL)
        skep_query_execution_start(execution, &self->sink);
    else
        finish(&self->sink, NULL);
}

/* With a hold of its own, a statement that ends on this thread is freed here too. */
static void run(SkepOperation *operation)
{
    SqlOperation *self = (SqlOperation *) operation;
    hold(self);
    prepare_and_start(self);
    if (drop_hold(self))
        g_clear_pointer(&self->execution, skep_query_execution_free);
}

static void call_execution(SkepOperation *operation, void (*method)(SkepQueryExecution *))
{
    SqlOperation *self = (SqlOperation *) operation;
    if (!hold(self))
        return;
    method(self->execution);
    release(self);
}

static void interrupt(SkepOperation *operation)
{
    call_execution(operation, skep_query_execution_cancel);
}

static void resume(SkepOperation *operation)
{
    call_execution(operation, skep_query_execution_resume);
}

/* There is an execution still only if it never ran. */
static void finalize(SkepOperation *operation)
{
    g_clear_pointer(&((SqlOperation *) operation)->execution, skep_query_execution_free);
}

static const SkepOperationClass sql_operation_class = {
    .run = run,
    .interrupt = interrupt,
    .resume = resume,
    .finalize = finalize,
};

SkepOperation *skep_sql_operation_new(SkepSession *session, SkepSettings *settings, const char *sql,
                                      size_t length)
{
    SqlOperation *self =
        skep_operation_new(&sql_operation_class, sizeof *self,
                           SKEP_T_OPERATION_TYPE_EXECUTE_STATEMENT, session, settings);
    self->sink = (SkepSink){ consume, deliver, discard, finish };
    self->execution = skep_query_execution_new(session->sql_context, settings, sql, length);
    self->n_holds = 1;
    return &self->operation;
}
