/* query_execution.h - one SQL statement on its way through the stages: parsed, analyzed, optimized
 * and physical.
 *
 * Order: new; prepare, on a thread that may block; start; the sink's finish; free. Cancel and
 * resume are safe from any thread between new and free, and neither blocks. */
#pragma once

#include "exec/profile.h"
#include "query/engine.h"
#include "vector/sink.h"

typedef struct SkepQueryExecution SkepQueryExecution;

/* Copies the text. Takes `settings`: skep_sql_context_copy_settings() with any overlay. */
SkepQueryExecution *skep_query_execution_new(SkepSqlContext *sql_context, SkepSettings *settings,
                                             const char *sql, size_t length);
/* The same statement, in the same database, from its beginning. */
SkepQueryExecution *skep_query_execution_new_like(const SkepQueryExecution *model);
/* Not between start and the sink's finish. It may block on deleting files. */
void skep_query_execution_free(SkepQueryExecution *execution);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepQueryExecution, skep_query_execution_free)

/* Asked before a plan that is not trivial runs. */
typedef struct {
    /* Whether a close guess at the plan's need is worth its cost. */
    bool (*is_crowded)(void *data);
    /* If not, prepare fails with MEMORY_LIMIT_EXCEEDED, and the statement has changed nothing. */
    bool (*admits)(void *data, double bytes_needed);
    void *data;
} SkepQueryGate;

void skep_query_execution_set_gate(SkepQueryExecution *execution, SkepQueryGate gate);

/* Plans a query, or runs a command to its end. */
bool skep_query_execution_prepare(SkepQueryExecution *execution, GError **error);

/* After a failure: whether it may have come past a commit, and so must not be run again. */
bool skep_query_execution_may_have_written(const SkepQueryExecution *execution);

/* These two hold once it is prepared. The schema is a STRUCT, or NULL for a command without a
 * result, which need not be started. The count is -1 unless rows were written. */
const SkepType *skep_query_execution_schema(const SkepQueryExecution *execution);
int64_t skep_query_execution_modified_rows(const SkepQueryExecution *execution);
const SkepContext *skep_query_execution_get_context(const SkepQueryExecution *execution);
/* A sink's `worker` is below this. */
size_t skep_query_execution_count_workers(const SkepQueryExecution *execution);

/* Sends the result to `sink`. A trivial query runs, and finishes the sink, before this returns. */
void skep_query_execution_start(SkepQueryExecution *execution, SkepSink *sink);
/* Lets it go on after the sink said SKEP_FLOW_BLOCKED, even if that call has yet to return. The
 * sink may be called before this returns. */
void skep_query_execution_resume(SkepQueryExecution *execution);
/* Makes prepare, or the sink's finish, fail soon with SKEP_ERROR_QUERY_CANCELED. */
void skep_query_execution_cancel(SkepQueryExecution *execution);

typedef struct {
    size_t memory, peak_memory;
    double progress;      /* a guess, from 0 to 1 */
    SkepProfile *profile; /* of its latest plan, if the engine keeps profiles; or NULL */
} SkepQueryMeasures;

/* Safe from any thread. The profile is lent for as long as the execution lasts. */
SkepQueryMeasures skep_query_execution_measure(const SkepQueryExecution *execution);

/* skep_error_describe() with this statement's text. */
char *skep_query_execution_describe_error(const SkepQueryExecution *execution, const GError *error);
