/* connection.c - a SQLite connection that keeps its prepared statements. */
#include "catalog/sqlite/connection.h"

#include "storage/fs/path.h"

#define BUSY_TIMEOUT_MILLISECONDS 10000

static bool fail(SkepSqlite *connection, GError **error)
{
    connection->last_failure = sqlite3_extended_errcode(connection->handle);
    return skep_fail(error, SKEP_ERROR_CATALOG_FAILURE, "The catalog %s cannot be used: %s.",
                     sqlite3_db_filename(connection->handle, "main"),
                     sqlite3_errmsg(connection->handle));
}

static void finalize_statement(void *statement)
{
    sqlite3_finalize(statement);
}

SkepSqlite *skep_sqlite_open(const char *path, GError **error)
{
    sqlite3 *handle = NULL;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    int code = sqlite3_open_v2(path, &handle, flags, NULL);
    if (code != SQLITE_OK) {
        skep_error_set(error, SKEP_ERROR_CATALOG_FAILURE, SKEP_NO_SPAN,
                       "The catalog %s cannot be opened: %s.", path, sqlite3_errstr(code));
        sqlite3_close(handle);
        return NULL;
    }
    sqlite3_busy_timeout(handle, BUSY_TIMEOUT_MILLISECONDS);
    SkepSqlite *connection = g_new0(SkepSqlite, 1);
    connection->handle = handle;
    connection->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize_statement);
    g_mutex_init(&connection->mutex);
    return connection;
}

void skep_sqlite_close(SkepSqlite *connection)
{
    if (connection == NULL)
        return;
    g_hash_table_unref(connection->statements);
    sqlite3_close(connection->handle);
    g_mutex_clear(&connection->mutex);
    g_free(connection);
}

static bool bind_parameters(sqlite3_stmt *statement, const char *types, va_list values)
{
    int code = SQLITE_OK;
    for (int i = 0; types[i] != '\0' && code == SQLITE_OK; i++) {
        if (types[i] == 't')
            code = sqlite3_bind_text(statement, i + 1, va_arg(values, const char *), -1,
                                     SQLITE_STATIC);
        else
            code = sqlite3_bind_int64(statement, i + 1, va_arg(values, int64_t));
    }
    return code == SQLITE_OK;
}

static bool step_to_end(SkepSqlite *connection, sqlite3_stmt *statement,
                        SkepSqliteRowReader read_row, void *data, GError **error)
{
    int code = sqlite3_step(statement);
    for (; code == SQLITE_ROW; code = sqlite3_step(statement)) {
        if (read_row != NULL && !read_row(statement, data, error))
            return false;
    }
    return code == SQLITE_DONE || fail(connection, error);
}

bool skep_sqlite_query(SkepSqlite *connection, SkepSqliteRowReader read_row, void *data,
                       GError **error, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = g_hash_table_lookup(connection->statements, sql);
    if (statement == NULL) {
        if (sqlite3_prepare_v3(connection->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement,
                               NULL) != SQLITE_OK)
            return fail(connection, error);
        g_hash_table_insert(connection->statements, (char *) sql, statement);
    }
    va_list values;
    va_start(values, types);
    bool bound = bind_parameters(statement, types, values);
    va_end(values);
    bool done =
        bound ? step_to_end(connection, statement, read_row, data, error) : fail(connection, error);
    sqlite3_reset(statement);
    return done;
}

bool skep_sqlite_run_script(SkepSqlite *connection, const char *sql, GError **error)
{
    return sqlite3_exec(connection->handle, sql, NULL, NULL, NULL) == SQLITE_OK ||
           fail(connection, error);
}

const char *skep_sqlite_text(sqlite3_stmt *row, int column)
{
    return (const char *) sqlite3_column_text(row, column);
}

const char *skep_sqlite_path_to_store(const SkepSqliteCatalog *catalog, const char *path)
{
    size_t length = strlen(catalog->directory);
    if (path != NULL && skep_path_is_within(path, catalog->directory) && path[length] == '/')
        return path + length + 1;
    return path;
}

const char *skep_sqlite_stored_path(const SkepSqliteCatalog *catalog, SkepArena *arena,
                                    const char *stored)
{
    if (stored == NULL || stored[0] == '/' || skep_path_is_object(stored) ||
        g_str_has_prefix(stored, "./"))
        return skep_arena_strdup(arena, stored);
    return skep_arena_printf(arena, "%s/%s", catalog->directory, stored);
}
