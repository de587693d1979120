/* connection.h - a SQLite connection that keeps its prepared statements, and the catalog's two.
 *
 * A thread takes `mutex` around its use of a connection. Lookups have a connection of their own, so
 * that they never wait for a commit's sync. */
#pragma once

#include <sqlite3.h>

#include "catalog/external_catalog.h"

typedef struct {
    sqlite3 *handle;
    GMutex mutex;
    GHashTable *statements; /* by the address of their text */
    int last_failure;       /* SQLite's extended code */
} SkepSqlite;

typedef struct {
    SkepExternalCatalog base;
    char *directory;
    SkepSqlite *reader;
    GHashTable *parsed; /* tables' definitions, by their documents; under the reader's mutex */
    SkepSqlite *writer;
    bool writer_is_durable;
    _Atomic int64_t grants_version; /* no other process writes the catalog, so it is not stored */
} SkepSqliteCatalog;

SkepSqlite *skep_sqlite_open(const char *path, GError **error);
void skep_sqlite_close(SkepSqlite *connection);

/* Takes one row of a result. */
typedef bool (*SkepSqliteRowReader)(sqlite3_stmt *row, void *data, GError **error);

/* `sql` is one statement and a string literal. `types` has a letter for each parameter that
 * follows: `t` for text, which may be NULL, and `i` for int64_t. */
bool skep_sqlite_query(SkepSqlite *connection, SkepSqliteRowReader read_row, void *data,
                       GError **error, const char *sql, const char *types, ...);
#define skep_sqlite_run(connection, error, ...)                                                    \
    skep_sqlite_query(connection, NULL, NULL, error, __VA_ARGS__)
/* Any number of statements, which are not kept. */
bool skep_sqlite_run_script(SkepSqlite *connection, const char *sql, GError **error);

const char *skep_sqlite_text(sqlite3_stmt *row, int column);

/* Paths under the data directory are stored relative to it, so that it can be moved or copied. */
const char *skep_sqlite_path_to_store(const SkepSqliteCatalog *catalog, const char *path);
const char *skep_sqlite_stored_path(const SkepSqliteCatalog *catalog, SkepArena *arena,
                                    const char *stored);

extern const SkepJournal skep_sqlite_journal;
