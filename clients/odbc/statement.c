/* statement.c - a statement's life, the client that it borrows, and cancel. */
#include "clients/odbc/statement.h"

static void clear_late_value(void *value)
{
    g_string_free(((SkepOdbcLateValue *) value)->data, true);
}

SkepOdbcStatement *skep_odbc_statement_new(SkepOdbcConnection *connection)
{
    SkepOdbcStatement *statement = g_new(SkepOdbcStatement, 1);
    *statement = (SkepOdbcStatement){
        .connection = connection,
        .row_buffers = &statement->own_row_buffers,
        .parameter_buffers = &statement->own_parameter_buffers,
        .rowset_size = 1,
        .takes_identifiers = connection->takes_identifiers,
        .cursor_name = g_strdup_printf("SQL_CUR%X", GPOINTER_TO_UINT(statement)),
        .late_values = g_array_new(false, false, sizeof(SkepOdbcLateValue)),
        .n_modified_rows = -1,
        .pieces = { .text = g_string_new(NULL), .wide = g_string_new(NULL) },
    };
    g_array_set_clear_func(statement->late_values, clear_late_value);
    skep_odbc_handle_init(&statement->handle);
    g_mutex_init(&statement->client_lock);
    skep_odbc_descriptor_init(statement->row_buffers, SKEP_ODBC_APPLICATION_BUFFERS, statement);
    skep_odbc_descriptor_init(statement->parameter_buffers, SKEP_ODBC_APPLICATION_BUFFERS,
                              statement);
    skep_odbc_descriptor_init(&statement->columns, SKEP_ODBC_RESULT_COLUMNS, statement);
    skep_odbc_descriptor_init(&statement->parameter_types, SKEP_ODBC_PARAMETER_TYPES, statement);
    skep_odbc_connection_add(connection, &connection->statements, statement);
    return statement;
}

void skep_odbc_statement_free(SkepOdbcStatement *statement)
{
    skep_odbc_close_cursor(statement);
    skep_odbc_start_afresh(statement);
    skep_odbc_connection_remove(statement->connection, &statement->connection->statements,
                                statement);
    skep_odbc_descriptor_clear(&statement->own_row_buffers);
    skep_odbc_descriptor_clear(&statement->own_parameter_buffers);
    skep_odbc_descriptor_clear(&statement->columns);
    skep_odbc_descriptor_clear(&statement->parameter_types);
    g_array_unref(statement->late_values);
    g_string_free(statement->pieces.text, true);
    g_string_free(statement->pieces.wide, true);
    g_free(statement->cursor_name);
    g_mutex_clear(&statement->client_lock);
    skep_odbc_handle_clear(&statement->handle);
    g_free(statement);
}

static void set_client(SkepOdbcStatement *statement, SkepClient *client)
{
    g_mutex_lock(&statement->client_lock);
    statement->client = client;
    g_mutex_unlock(&statement->client_lock);
}

bool skep_odbc_hold_client(SkepOdbcStatement *statement, SQLHANDLE handle)
{
    set_client(statement, skep_odbc_borrow_client(statement->connection, handle));
    return statement->client != NULL;
}

void skep_odbc_release_client(SkepOdbcStatement *statement)
{
    SkepClient *client = statement->client;
    if (client == NULL)
        return;
    set_client(statement, NULL);
    skep_client_finish(client);
    skep_odbc_connection_add(statement->connection, &statement->connection->idle_clients, client);
}

const SkepOutcome *skep_odbc_run(SkepOdbcStatement *statement, SQLHANDLE handle, const char *sql)
{
    g_autofree char *native =
        statement->leaves_escapes ? g_strdup(sql) : skep_odbc_translate_escapes(handle, sql);
    if (native == NULL || !skep_odbc_hold_client(statement, handle))
        return NULL;
    skep_client_set_timeout(statement->client,
                            (int64_t) MIN(statement->timeout_seconds, INT32_MAX));
    g_autoptr(GError) error = NULL;
    const SkepOutcome *outcome = NULL;
    if (statement->is_canceled)
        skep_odbc_report(handle, "HY008", "The statement was canceled.");
    else if ((outcome = skep_client_execute(statement->client, native, &error)) == NULL)
        skep_odbc_report_error(statement->connection, handle, error);
    if (outcome == NULL)
        skep_odbc_release_client(statement);
    return outcome;
}

void skep_odbc_close_cursor(SkepOdbcStatement *statement)
{
    SkepOdbcCursor *cursor = &statement->cursor;
    skep_odbc_release_client(statement);
    g_clear_pointer(&cursor->listing.rows, g_ptr_array_unref);
    g_clear_pointer(&cursor->listing.strings, g_string_chunk_free);
    g_free(cursor->listed_row);
    g_clear_error(&cursor->failure);
    *cursor = (SkepOdbcCursor){ 0 };
}

bool skep_odbc_start_afresh(SkepOdbcStatement *statement)
{
    if (statement->cursor.is_open) {
        skep_odbc_report(statement, "24000", "The statement's cursor is still open.");
        return false;
    }
    g_clear_pointer(&statement->sql, skep_odbc_sql_free);
    g_clear_pointer(&statement->targets, g_array_unref);
    g_array_set_size(statement->columns.records, 0);
    statement->is_described = false;
    statement->is_canceled = false;
    statement->n_modified_rows = -1;
    return true;
}

SQLRETURN skep_odbc_reset(SkepOdbcStatement *statement, int option)
{
    switch (option) {
    case SQL_CLOSE:
        skep_odbc_close_cursor(statement);
        return SQL_SUCCESS;
    case SQL_UNBIND:
        g_array_set_size(statement->row_buffers->records, 0);
        return SQL_SUCCESS;
    case SQL_RESET_PARAMS:
        g_array_set_size(statement->parameter_buffers->records, 0);
        g_array_set_size(statement->parameter_types.records, 0);
        return SQL_SUCCESS;
    default:
        return skep_odbc_report(statement, "HY092", "SQLFreeStmt has no option %d.", option);
    }
}

/* With no call under way, there is only SQLPutData's sequence to give up. */
SQLRETURN skep_odbc_cancel(SkepOdbcStatement *statement)
{
    if (g_mutex_trylock(&statement->handle.lock)) {
        g_array_set_size(statement->late_values, 0);
        g_mutex_unlock(&statement->handle.lock);
        return SQL_SUCCESS;
    }
    statement->is_canceled = true;
    g_mutex_lock(&statement->client_lock);
    if (statement->client != NULL)
        skep_client_cancel(statement->client);
    g_mutex_unlock(&statement->client_lock);
    return SQL_SUCCESS;
}

SQLRETURN skep_odbc_get_cursor_name(SkepOdbcStatement *statement, SkepOdbcOutput name)
{
    return skep_odbc_give_text(statement, statement->cursor_name, name);
}

SQLRETURN skep_odbc_set_cursor_name(SkepOdbcStatement *statement, SkepOdbcInput name)
{
    g_autofree char *text = NULL;
    if (!skep_odbc_take_text(statement, name, &text))
        return SQL_ERROR;
    g_free(statement->cursor_name);
    statement->cursor_name = g_steal_pointer(&text);
    return SQL_SUCCESS;
}
