/* commands.h - runs the statements that are not queries: DDL, writes, SHOW and DESCRIBE. */
#pragma once

#include "catalog/session_catalog.h"
#include "vector/builder.h"
#include "vector/sink.h"

typedef struct SkepCommandCall SkepCommandCall;

struct SkepCommandCall {
    SkepContext *context;
    SkepSessionCatalog *catalog;
    const char *sql; /* the text that spans refer to */
    size_t n_workers;

    /* Optimizes and runs an analyzed query into a sink, and waits for its end. The sink's `finish`
     * is not called, and it may not block. */
    bool (*run_query)(SkepCommandCall *call, const SkepPlan *analyzed, SkepSink *sink,
                      GError **error);
    /* The same, into memory. */
    const SkepRows *(*collect_query)(SkepCommandCall *call, const SkepPlan *analyzed,
                                     GError **error);
    /* Changes a setting for the rest of the session, as SET TIME ZONE does. */
    bool (*set_setting)(SkepCommandCall *call, const char *key, const char *value, GError **error);

    /* What the command reports. */
    const SkepRows *rows;    /* NULL if it has no result */
    int64_t n_modified_rows; /* -1 if it writes none */
    /* What EXECUTE IMMEDIATE leaves to be run in its place: an analyzed query, or an EXPLAIN. */
    const SkepPlan *query;
};

/* Fills in DEFAULT, shapes an INSERT's query to its table, and checks privileges. For
 * skep_session_catalog_extend(). */
extern const SkepAnalyzerExtension skep_command_rules;

/* Runs an analyzed COMMAND other than EXPLAIN and a script. It blocks. */
bool skep_command_run(SkepCommandCall *call, const SkepPlan *analyzed, GError **error);
