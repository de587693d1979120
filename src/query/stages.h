/* stages.h - a query execution from the inside; for query/ alone. */
#pragma once

#include "commands/commands.h"
#include "exec/execution.h"
#include "plan/script.h"
#include "query/engine_parts.h"
#include "query/placement.h"

/* Passes batches on to `target`, and learns of the end before it does. */
typedef struct {
    SkepSink base;
    SkepSink *target;
    SkepQueryExecution *execution;
} SkepRelay;

struct SkepQueryExecution {
    SkepCommandCall call; /* first, so that its callbacks can find the rest */
    SkepSqlContext *sql_context;
    SkepSettings *settings;
    SkepContext *context;
    size_t sql_length;
    const char *database;  /* NULL until it is prepared, unless it follows a model */
    bool may_have_written; /* a command has begun, and has not failed in one of its queries */
    SkepQueryGate gate;    /* zeroed if there is none */

    const SkepPlan *parsed;
    const SkepPlan *analyzed;
    const SkepType *schema;
    SkepExecution *physical;           /* of the result */
    _Atomic(SkepExecution *) running;  /* that, or a command's query */
    _Atomic(SkepExecution *) measured; /* the same, but never a command's rows */
    SkepRelay relay;

    /* Of a script: the statement that it is running, under `part_lock`. */
    SkepQueryExecution *part;
    GMutex part_lock;
    /* Of such a statement. It leaves its rows in `call.rows`, and is never started. */
    SkepQueryExecution *script;
    bool gave_query_rows;

    bool may_hand_over;
    SkepPlacement placement;
    const SkepHandOver *hand_over;
};

SkepRelay skep_relay(SkepQueryExecution *execution, SkepSink *target,
                     void (*finish)(SkepSink *relay, GError *error));

/* The last two stages, for any analyzed query. */
const SkepPlan *skep_query_optimize(SkepQueryExecution *execution, const SkepPlan *analyzed,
                                    GError **error);
SkepExecution *skep_query_plan(SkepQueryExecution *execution, const SkepPlan *optimized,
                               bool profile, GError **error);

/* Runs it to its end, and waits for that. The sink's `finish` is not called. */
bool skep_query_run(SkepQueryExecution *execution, SkepExecution *physical, SkepSink *sink,
                    GError **error);
/* Sets the callbacks of execution->call. */
void skep_query_serve_commands(SkepQueryExecution *execution);

/* For a parsed EXPLAIN. */
const SkepRows *skep_explain(SkepQueryExecution *execution, const SkepPlan *parsed, GError **error);

/* Sets *rows to those of its last query, or to NULL. */
bool skep_run_script(SkepQueryExecution *execution, const SkepScriptNode *script,
                     const SkepRows **rows, GError **error);
/* Runs one of a script's parsed statements to its end. The caller frees the result. */
SkepQueryExecution *skep_query_run_part(SkepQueryExecution *script, const SkepPlan *parsed,
                                        SkepVariableScope *scope, GError **error);
