/* sql_operation.c - a statement that the engine runs, with the operation as its sink.
 *
 * A statement that has to wait for memory gives up all that it has planned, and begins again when
 * its turn comes. So does one that ran out of memory beside others. Each attempt is freed as soon
 * as it has ended, so that a waiting statement holds only its text and an open cursor only rows.
 * Cancel and resume may be at work on other threads at that moment, so each takes a hold on it. */
#include "service/operation/sql_operation.h"

#include "query/query_execution.h"
#include "service/background.h"
#include "service/cluster/remote_run.h"

typedef struct SqlOperation SqlOperation;

typedef struct {
    SkepSink sink;
    SqlOperation *owner;
    SkepQueryExecution *execution;
    SkepRemoteRun *_Atomic remote; /* if the statement went to the cluster */
    _Atomic size_t n_holds;        /* being the owner's current attempt is one */
    bool was_refused;              /* by the memory queue */
} Attempt;

struct SqlOperation {
    SkepOperation operation;
    Attempt *attempt; /* under the operation's lock; NULL once the work has ended */
    bool ran_out_of_memory;
};

static SkepOperation *operation_of(const SkepSink *sink)
{
    return &((const Attempt *) sink)->owner->operation;
}

static Attempt *hold(SqlOperation *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->operation.lock);
    if (self->attempt != NULL)
        self->attempt->n_holds++;
    return self->attempt;
}

static void free_attempt(Attempt *attempt)
{
    if (attempt->remote != NULL)
        skep_remote_run_free(attempt->remote);
    skep_query_execution_free(attempt->execution);
    g_free(attempt);
}

static void free_attempt_as_chore(void *attempt)
{
    g_autoptr(SkepOperation) keeps_session = operation_of(attempt);
    free_attempt(attempt);
}

/* From a thread that must not block. */
static void release(Attempt *attempt)
{
    if (--attempt->n_holds > 0)
        return;
    SkepOperation *operation = skep_operation_ref(&attempt->owner->operation);
    skep_job_pool_run(operation->host->chores, free_attempt_as_chore, attempt);
}

static void set_attempt(SqlOperation *self, Attempt *attempt)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->operation.lock);
    self->attempt = attempt;
}

static bool consume(SkepSink *sink, size_t worker, const SkepBatch *batch, void **parcel,
                    GError **error)
{
    *parcel = skep_row_chunk_encode(&operation_of(sink)->format, batch, error);
    return *parcel != NULL;
}

static SkepFlow deliver(SkepSink *sink, void *parcel)
{
    return skep_operation_add_rows(operation_of(sink), parcel);
}

static void discard(SkepSink *sink, void *parcel)
{
    skep_row_chunk_unref(parcel);
}

static bool is_crowded(void *attempt)
{
    return skep_memory_queue_is_crowded(&operation_of(attempt)->host->queue);
}

static bool admits(void *data, double need)
{
    Attempt *attempt = data;
    const SkepMemory *account = skep_query_execution_get_context(attempt->execution)->memory;
    attempt->was_refused = !skep_operation_claim(&attempt->owner->operation, need, account);
    return !attempt->was_refused;
}

static void take_measures(const Attempt *attempt)
{
    skep_operation_set_measures(&attempt->owner->operation,
                                skep_query_execution_measure(attempt->execution));
}

static void finish(SkepSink *sink, GError *error);

static Attempt *attempt_new(SqlOperation *self, SkepQueryExecution *execution)
{
    Attempt *attempt = g_new(Attempt, 1);
    *attempt = (Attempt){ { consume, deliver, discard, finish }, self, execution, .n_holds = 1 };
    skep_query_execution_set_gate(execution, (SkepQueryGate){ is_crowded, admits, attempt });
    skep_query_execution_allow_hand_over(execution);
    return attempt;
}

/* What to tell the client if the statement deserves another attempt; else NULL. */
static const char *reason_to_wait(const Attempt *attempt, const GError *error)
{
    SqlOperation *self = attempt->owner;
    SkepOperation *operation = &self->operation;
    if (attempt->remote != NULL ||
        !g_error_matches(error, SKEP_ERROR, SKEP_ERROR_MEMORY_LIMIT_EXCEEDED))
        return NULL;
    if (attempt->was_refused)
        return "Waiting in the queue until other queries leave enough memory";
    if (self->ran_out_of_memory || skep_query_execution_may_have_written(attempt->execution) ||
        !skep_memory_queue_had_company(&operation->host->queue, &operation->claim))
        return NULL;
    self->ran_out_of_memory = true;
    return "Ran out of memory beside other queries; waiting in the queue to begin again";
}

static bool postpone(Attempt *attempt, const char *reason)
{
    SqlOperation *self = attempt->owner;
    Attempt *next = attempt_new(self, skep_query_execution_new_like(attempt->execution));
    set_attempt(self, next);
    if (skep_operation_postpone(&self->operation, reason))
        return true;
    set_attempt(self, NULL);
    release(next);
    return false;
}

static char *describe_error(const Attempt *attempt, const GError *error)
{
    const char *remote = attempt->remote ? skep_remote_run_get_error_text(attempt->remote) : NULL;
    return remote != NULL ? g_strdup(remote)
                          : skep_query_execution_describe_error(attempt->execution, error);
}

static void finish(SkepSink *sink, GError *error)
{
    Attempt *attempt = (Attempt *) sink;
    g_autoptr(SkepOperation) operation = skep_operation_ref(operation_of(sink));
    const char *reason = reason_to_wait(attempt, error);
    if (reason == NULL || !postpone(attempt, reason)) {
        g_autofree char *text = error != NULL ? describe_error(attempt, error) : NULL;
        take_measures(attempt);
        set_attempt(attempt->owner, NULL);
        skep_operation_finish(operation, error, text);
    }
    release(attempt);
    g_clear_error(&error);
}

static void prepare_and_start(Attempt *attempt)
{
    SkepQueryExecution *execution = attempt->execution;
    GError *error = NULL;
    if (!skep_query_execution_prepare(execution, &error)) {
        finish(&attempt->sink, error);
        return;
    }
    const SkepHandOver *hand_over = skep_query_execution_get_hand_over(execution);
    const char *reason = skep_query_execution_get_reason(execution);
    if (reason != NULL)
        skep_operation_note_place(&attempt->owner->operation, hand_over ? "cluster" : "local",
                                  reason);
    if (hand_over != NULL) {
        attempt->remote = skep_remote_run_new(
            &attempt->owner->operation, skep_query_execution_get_context(execution), hand_over);
        skep_remote_run_start(attempt->remote, &attempt->sink);
        return;
    }
    const SkepType *schema = skep_query_execution_schema(execution);
    skep_operation_describe(&attempt->owner->operation, schema,
                            skep_query_execution_get_context(execution),
                            skep_query_execution_modified_rows(execution));
    if (schema != NULL)
        skep_query_execution_start(execution, &attempt->sink);
    else
        finish(&attempt->sink, NULL);
}

/* With a hold of its own, an attempt that ends on this thread is freed here too. */
static void run(SkepOperation *operation)
{
    Attempt *attempt = hold((SqlOperation *) operation);
    prepare_and_start(attempt);
    if (--attempt->n_holds == 0)
        free_attempt(attempt);
}

static void call_execution(SkepOperation *operation, void (*method)(SkepQueryExecution *))
{
    Attempt *attempt = hold((SqlOperation *) operation);
    if (attempt == NULL)
        return;
    method(attempt->execution);
    if (attempt->remote != NULL)
        skep_remote_run_wake(attempt->remote);
    release(attempt);
}

static void interrupt(SkepOperation *operation)
{
    call_execution(operation, skep_query_execution_cancel);
}

static void resume(SkepOperation *operation)
{
    call_execution(operation, skep_query_execution_resume);
}

static void measure(SkepOperation *operation)
{
    Attempt *attempt = hold((SqlOperation *) operation);
    if (attempt == NULL)
        return;
    take_measures(attempt);
    release(attempt);
}

/* There is an attempt still only if it never ran. */
static void finalize(SkepOperation *operation)
{
    g_clear_pointer(&((SqlOperation *) operation)->attempt, free_attempt);
}

static const SkepOperationClass sql_operation_class = {
    .run = run,
    .interrupt = interrupt,
    .resume = resume,
    .measure = measure,
    .finalize = finalize,
};

SkepOperation *skep_sql_operation_new(SkepSession *session, SkepSettings *settings, const char *sql,
                                      size_t length)
{
    SqlOperation *self =
        skep_operation_new(&sql_operation_class, sizeof *self,
                           SKEP_T_OPERATION_TYPE_EXECUTE_STATEMENT, session, settings);
    self->attempt =
        attempt_new(self, skep_query_execution_new(session->sql_context, settings, sql, length));
    return &self->operation;
}
