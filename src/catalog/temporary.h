/* temporary.h - definitions that live in memory: a session's views, functions and variables, and
 * the global views. A store is safe from any thread, and gives copies. */
#pragma once

#include "catalog/session_catalog.h"

typedef struct {
    GMutex mutex;
    GHashTable *entries; /* made on first use */
} SkepTemporaryStore;

/* A zeroed store is ready for use. */
void skep_temporary_clear(SkepTemporaryStore *store);
SkepNameList skep_temporary_names(SkepTemporaryStore *store, SkepArena *arena);
bool skep_temporary_remove(SkepTemporaryStore *store, const char *name);

/* Each is false if the name is taken and may not be replaced. Names are in lower case. */
bool skep_temporary_put_table(SkepTemporaryStore *store, const SkepTable *table, bool replace);
bool skep_temporary_put_function(SkepTemporaryStore *store, const SkepSqlFunction *function,
                                 bool replace);
bool skep_temporary_put_variable(SkepTemporaryStore *store, const SkepVariable *variable,
                                 bool replace);
void skep_temporary_put_path(SkepTemporaryStore *store, const char *name, const char *path);

/* Each gives NULL if there is none. */
bool skep_temporary_get_table(SkepTemporaryStore *store, SkepArena *arena, const char *name,
                              const SkepTable **table, GError **error);
bool skep_temporary_get_function(SkepTemporaryStore *store, SkepArena *arena, const char *name,
                                 const SkepSqlFunction **function, GError **error);
SkepVariable *skep_temporary_get_variable(SkepTemporaryStore *store, SkepArena *arena,
                                          const char *name);
const char *skep_temporary_get_path(SkepTemporaryStore *store, SkepArena *arena, const char *name);
