/* operation.h - one statement or metadata call, from its request to CloseOperation.
 *
 * A pool's thread runs it, workers add its rows, and event loops ask for its state and fetch. It is
 * counted and safe from any thread, and nothing here blocks: a caller that must wait watches it.
 *
 * It is FINISHED once its result is complete or its buffer is full, so a query may still be at work
 * in that state, and may still fail. Cancel only asks the work to stop, and the state changes when
 * it has, so that a write that did commit is never reported as canceled. */
#pragma once

#include "query/query_execution.h"
#include "service/operation/memory_queue.h"
#include "service/operation/result_buffer.h"
#include "service/session/session.h"
#include "vector/sink.h"

typedef struct SkepOperation SkepOperation;

/* What all operations share. It outlives them. */
typedef struct {
    GThreadPool *statements; /* planning and commands, which may block for long */
    GThreadPool *chores;     /* spooling and freeing, which must not queue behind those */
    const char *spool_directory;
    size_t spool_quota;
    int64_t spool_after; /* milliseconds without a fetch */
    size_t buffer_size;
    SkepMemoryQueue queue;
    SkepQueryLog *log;

    GMutex lock;
    GCond none_left;
    size_t n_operations;
} SkepOperationHost;

/* No method is called with the operation's lock held. */
typedef struct {
    /* On a thread that may block. It leads, then or later, to skep_operation_finish() or to
     * skep_operation_postpone(). */
    void (*run)(SkepOperation *operation);
    /* Makes the work fail soon with SKEP_ERROR_QUERY_CANCELED. */
    void (*interrupt)(SkepOperation *operation);
    /* After skep_operation_add_rows() said BLOCKED. NULL for a class that never pauses. */
    void (*resume)(SkepOperation *operation);
    /* Optional. Calls skep_operation_set_measures(), unless the work has ended. */
    void (*measure)(SkepOperation *operation);
    void (*finalize)(SkepOperation *operation);
} SkepOperationClass;

/* Embedded in whoever waits. `wake` is called on any thread, with the operation's lock held. */
typedef struct SkepWatcher {
    void (*wake)(struct SkepWatcher *watcher);
    GList link;
} SkepWatcher;

/* What it points to lasts as long as the operation. */
typedef struct {
    SkepTOperationState state;
    bool settled; /* no work remains */
    bool queued;  /* it is PENDING for memory, and not just for a thread */
    const GError *error;
    const char *error_text;
    int64_t started, completed; /* milliseconds since 1970; 0 until then */
    int64_t n_modified_rows;    /* or -1 */
} SkepOperationStatus;

/* A subclass embeds this as its first member, and may use the lock for its own fields. */
struct SkepOperation {
    const SkepOperationClass *class;
    SkepHandle handle;
    SkepTOperationType type;
    SkepSession *session;
    SkepOperationHost *host;
    SkepQuotaPlace *place; /* the OperationManager's */
    bool has_result_set;
    bool keeps_log;
    int64_t poll_milliseconds; /* how long a call for its state may wait */
    const char *text;          /* for the query log; NULL keeps it out */
    GList log_link;
    _Atomic bool is_killed;
    _Atomic bool shows_progress; /* its client has drawn a bar that is not complete */
    int64_t deadline;            /* monotonic milliseconds; 0 for none */
    _Atomic int64_t last_used;   /* the same */
    SkepClaim claim;
    _Atomic bool has_claimed; /* if not, it need not take the queue's lock */

    GMutex lock;
    SkepOperationStatus status;
    GQueue watchers;
    GError *stop_reason;
    SkepArena *arena; /* the schema, the log and the error's text */
    GPtrArray *log;
    size_t n_log_lines_fetched;

    /* For the query log. */
    int64_t ended, queued_since; /* monotonic microseconds */
    int64_t queued_microseconds;
    int64_t n_rows;
    SkepQueryMeasures measures; /* holds a reference to the profile */
    const char *ran_on, *ran_on_reason;

    /* See operation_rows.c. */
    SkepRowFormat format;
    SkepResultBuffer *rows; /* NULL after a failure */
    SkepSpool *spool;
    GError *spool_error;
    int64_t last_fetched; /* monotonic milliseconds */
    bool paused;
    bool transferring;
    bool wants_spooled_rows;
};

/* A zeroed subclass of `size` bytes. */
void *skep_operation_new(const SkepOperationClass *class, size_t size, SkepTOperationType type,
                         SkepSession *session, const SkepSettings *settings);
SkepOperation *skep_operation_ref(SkepOperation *operation);
void skep_operation_unref(SkepOperation *operation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepOperation, skep_operation_unref)

/* For the OperationManager. */

void skep_operation_start(SkepOperation *operation, SkepOperationHost *host);
/* Enforces the deadline, and spools rows that nobody fetches. */
void skep_operation_tick(SkepOperation *operation);

/* For clients. */

SkepOperationStatus skep_operation_get_status(SkepOperation *operation);
/* Whether it has come to FINISHED or to a failure. */
bool skep_operation_has_outcome(const SkepOperationStatus *status);
/* `skep_` and the guid of an operation's handle. The caller frees it. */
char *skep_query_id(const SkepHandle *handle);
/* Brings `measures` up to date. */
void skep_operation_measure(SkepOperation *operation);
void skep_operation_cancel(SkepOperation *operation);
/* The same on behalf of somebody else. It then ends as ERROR, since impyla takes CANCELED for
 * success and JDBC drops its message. */
void skep_operation_kill(SkepOperation *operation, const char *killer);

/* A watcher is woken whenever the state changes, the work ends, or rows come. */
void skep_operation_watch(SkepOperation *operation, SkepWatcher *watcher);
void skep_operation_unwatch(SkepOperation *operation, SkepWatcher *watcher);
bool skep_operation_is_watched(SkepOperation *operation);

/* Once it is FINISHED. Sets *rows to NULL if the caller must wait, or if it has failed since. */
bool skep_operation_fetch(SkepOperation *operation, const SkepFetch *fetch, SkepTRowSet **rows,
                          GError **error);
SkepTRowSet *skep_operation_fetch_log(SkepOperation *operation, const SkepFetch *fetch,
                                      GError **error);

/* For subclasses, in this order. */

/* skep_memory_queue_try(). The account must last until it is finished or postponed. */
bool skep_operation_claim(SkepOperation *operation, double need, const SkepMemory *account);
/* Instead of finishing: forgets its rows, and runs it again once its claim is granted. Then it
 * drops the reference that the work held. False if its client may have seen rows already. */
bool skep_operation_postpone(SkepOperation *operation, const char *reason);
void skep_operation_set_measures(SkepOperation *operation, SkepQueryMeasures measures);
/* Tells the client and the query log where the statement runs, and why. */
void skep_operation_note_place(SkepOperation *operation, const char *place, const char *reason);
/* Copies the schema; NULL stands for a statement without a result. */
void skep_operation_describe(SkepOperation *operation, const SkepType *schema,
                             const SkepContext *context, int64_t n_modified_rows);
void skep_operation_add_log(SkepOperation *operation, const char *line);
/* Takes a chunk in operation->format. */
SkepFlow skep_operation_add_rows(SkepOperation *operation, SkepRowChunk *chunk);
/* `error` is NULL for success. `error_text` is its description, or NULL for the plain one. It drops
 * the reference that the work held. */
void skep_operation_finish(SkepOperation *operation, const GError *error, const char *error_text);

/* Between operation.c and operation_rows.c. The first four need the lock. */

void skep_operation_withdraw_claim(SkepOperation *operation);
void skep_operation_wake_watchers(SkepOperation *operation);
void skep_operation_record_failure(SkepOperation *operation, const GError *error,
                                   const char *error_text);
void skep_operation_consider_spooling(SkepOperation *operation);
/* Takes `reason`, which the operation fails with if the work does stop. */
void skep_operation_stop(SkepOperation *operation, GError *reason);
