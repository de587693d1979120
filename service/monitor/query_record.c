/* query_record.c - copies what an operation knows about its statement. */
#include "service/monitor/query_record.h"

#include "service/monitor/redact.h"

#define MAX_MESSAGE_BYTES 2000

const char *const skep_query_state_names[SKEP_N_QUERY_STATES] = {
    "queued", "running", "paused", "finished", "failed", "canceled", "timed_out",
};

static SkepQueryState state_of(const SkepOperation *operation)
{
    const SkepOperationStatus *status = &operation->status;
    if (g_error_matches(status->error, SKEP_ERROR, SKEP_ERROR_QUERY_CANCELED))
        return SKEP_QUERY_CANCELED;
    if (status->state == SKEP_T_OPERATION_STATE_TIMEDOUT)
        return SKEP_QUERY_TIMED_OUT;
    if (status->error != NULL)
        return SKEP_QUERY_FAILED;
    if (status->settled)
        return SKEP_QUERY_FINISHED;
    if (status->queued)
        return SKEP_QUERY_QUEUED;
    return operation->paused ? SKEP_QUERY_PAUSED : SKEP_QUERY_RUNNING;
}

static GError *copy_briefly(const GError *error)
{
    if (error == NULL)
        return NULL;
    g_autofree char *message =
        g_utf8_make_valid(error->message, (gssize) strnlen(error->message, MAX_MESSAGE_BYTES));
    return g_error_new_literal(error->domain, error->code, message);
}

/* One allocation holds the record and its strings. */
static SkepQueryRecord *allocate(const SkepOperation *operation)
{
    const char *texts[] = { operation->session->user, operation->session->address, operation->text,
                            operation->ran_on, operation->ran_on_reason };
    size_t size = sizeof(SkepQueryRecord);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        size += texts[i] != NULL ? strlen(texts[i]) + 1 : 0;
    SkepQueryRecord *record = g_atomic_rc_box_alloc0(size);
    const char **copies[] = { &record->user, &record->address, &record->text, &record->ran_on,
                              &record->ran_on_reason };
    char *next = record->strings;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        if (texts[i] != NULL) {
            *copies[i] = next;
            next = g_stpcpy(next, texts[i]) + 1;
        }
    }
    record->size = size;
    return record;
}

SkepQueryRecord *skep_query_record_new(SkepOperation *operation)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&operation->lock);
    const SkepOperationStatus *status = &operation->status;
    int64_t now = status->settled ? operation->ended : g_get_monotonic_time();
    SkepQueryRecord *record = allocate(operation);
    memcpy(record->query.guid, operation->handle.guid, SKEP_HANDLE_PART_SIZE);
    memcpy(record->session.guid, operation->session->handle.guid, SKEP_HANDLE_PART_SIZE);
    record->state = state_of(operation);
    record->started = status->started;
    record->microseconds = now - operation->claim.arrival;
    record->queued_microseconds =
        operation->queued_microseconds + (status->queued ? now - operation->queued_since : 0);
    record->n_rows = status->n_modified_rows >= 0 ? status->n_modified_rows : operation->n_rows;
    record->measures = operation->measures;
    if (skep_query_has_ended(record))
        record->measures.memory = 0;
    if (record->state == SKEP_QUERY_FINISHED)
        record->measures.progress = 1;
    if (skep_profile_ref(record->measures.profile) != NULL)
        record->size += record->measures.profile->size;
    record->error = copy_briefly(status->error);
    return record;
}

SkepQueryRecord *skep_query_record_ref(SkepQueryRecord *record)
{
    return g_atomic_rc_box_acquire(record);
}

static void clear_record(void *data)
{
    SkepQueryRecord *record = data;
    skep_profile_unref(record->measures.profile);
    g_clear_error(&record->error);
}

void skep_query_record_unref(SkepQueryRecord *record)
{
    if (record != NULL)
        g_atomic_rc_box_release_full(record, clear_record);
}

char *skep_query_record_error_class(const SkepQueryRecord *record)
{
    return record->error != NULL ? skep_error_class(record->error) : NULL;
}

const char *skep_query_record_error_message(const SkepQueryRecord *record)
{
    if (record->error == NULL || skep_text_may_hold_secret(record->text))
        return NULL;
    return record->error->message;
}
