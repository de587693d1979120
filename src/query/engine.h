/* engine.h - the engine's front door: one engine for the process, a SQL context for each session.
 */
#pragma once

#include "catalog/session_catalog.h"

typedef struct SkepEngine SkepEngine;
typedef struct SkepSqlContext SkepSqlContext;
typedef struct SkepSystemTables SkepSystemTables; /* see commands/system_tables.h */

typedef struct {
    const char *data_directory;
    const char *const *readable_paths; /* each list ends with NULL, or is NULL */
    const char *const *writable_paths;
    const char *const *hidden_files; /* out of reach, even inside those */
    const SkepSettings *settings;    /* the daemon's; they must outlive the engine */
    bool users_sign_in;              /* so that their statements need privileges */
    bool keeps_profiles;            /* counts every plan's rows and time, as EXPLAIN ANALYZE does */
    const SkepSystemTables *system; /* or NULL; they must outlive the engine */
    /* Set for an engine inside a user's program. It reaches every file, finds relative paths here,
     * and keeps only scratch files in `data_directory`; skep_warehouse_attach() gives it tables. */
    const char *working_directory;
} SkepEngineOptions;

/* Threads that plan statements need a stack of this size. */
#ifdef __SANITIZE_THREAD__
#define SKEP_STACK_SIZE ((size_t) 4 << 20) /* its record of calls overflows on a deeper one */
#else
#define SKEP_STACK_SIZE ((size_t) 32 << 20)
#endif

SkepEngine *skep_engine_new(const SkepEngineOptions *options, GError **error);
/* After all its SQL contexts. */
void skep_engine_free(SkepEngine *engine);
SkepFileSystem *skep_engine_get_fs(SkepEngine *engine);
SkepCache *skep_engine_get_cache(SkepEngine *engine);
SkepWarehouse *skep_engine_get_warehouse(SkepEngine *engine);

/* A SQL context is safe from any thread, and making one does not block. */
SkepSqlContext *skep_sql_context_new(SkepEngine *engine, const char *user);
/* After all its query executions. */
void skep_sql_context_free(SkepSqlContext *sql_context);
SkepSessionCatalog *skep_sql_context_get_catalog(SkepSqlContext *sql_context);

bool skep_sql_context_set(SkepSqlContext *sql_context, const char *key, const char *value,
                          GError **error);
/* All of them when `key` is NULL. */
void skep_sql_context_reset(SkepSqlContext *sql_context, const char *key);
/* The session's settings as of now, for the caller to read, overlay and free. */
SkepSettings *skep_sql_context_copy_settings(SkepSqlContext *sql_context);
