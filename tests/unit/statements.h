/* statements.h - runs SQL in an engine of the test's own, without a server. */
#pragma once

#include "query/engine.h"

typedef struct {
    char *folder;
    SkepSettings *settings;
    SkepEngine *engine;
    SkepSqlContext *sql_context;
    GTimeSpan patience; /* after which a running query is canceled */
} SkepTestEngine;

/* In UTC, with its data in a new temporary folder, which closing removes. */
SkepTestEngine *skep_test_engine_open(void);
void skep_test_engine_close(SkepTestEngine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepTestEngine, skep_test_engine_close)

/* The rows as a client gets them, with tabs between values and line breaks between rows; or the
 * description of the error. The caller frees it. */
char *skep_test_run(SkepTestEngine *engine, const char *sql, bool *succeeded);

/* Removes a folder with all that it holds. */
void skep_test_remove_folder(const char *folder);
