/* query_record.h - what is known about one statement at one moment.
 *
 * A record does not change, is counted, and holds nothing of its operation or session. Its texts
 * may hold secrets, so show them only through the functions below. */
#pragma once

#include "service/operation/operation.h"

typedef enum {
    SKEP_QUERY_QUEUED,
    SKEP_QUERY_RUNNING,
    SKEP_QUERY_PAUSED, /* until its client fetches */
    SKEP_QUERY_FINISHED,
    SKEP_QUERY_FAILED,
    SKEP_QUERY_CANCELED, /* or killed */
    SKEP_QUERY_TIMED_OUT,
    SKEP_N_QUERY_STATES
} SkepQueryState;

extern const char *const skep_query_state_names[SKEP_N_QUERY_STATES];

typedef struct {
    SkepHandle query, session; /* without their secrets */
    const char *user;
    const char *address; /* or NULL */
    const char *text;    /* its beginning, if it is long */
    SkepQueryState state;
    int64_t started; /* milliseconds since 1970 */
    int64_t microseconds;
    int64_t queued_microseconds; /* a part of those */
    int64_t n_rows;              /* that it returned, or else wrote */
    SkepQueryMeasures measures;
    const char *ran_on, *ran_on_reason; /* NULL for one that ran here */
    GError *error;
    size_t size; /* in bytes, with all that it holds */
    char strings[];
} SkepQueryRecord;

/* Of an operation that has a text. */
SkepQueryRecord *skep_query_record_new(SkepOperation *operation);
SkepQueryRecord *skep_query_record_ref(SkepQueryRecord *record);
void skep_query_record_unref(SkepQueryRecord *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepQueryRecord, skep_query_record_unref)

static inline bool skep_query_has_ended(const SkepQueryRecord *record)
{
    return record->state >= SKEP_QUERY_FINISHED;
}

/* The class of its error; NULL if there is none. The caller frees it. */
char *skep_query_record_error_class(const SkepQueryRecord *record);
/* NULL if there is none, or if it might repeat a secret of the statement's. */
const char *skep_query_record_error_message(const SkepQueryRecord *record);
