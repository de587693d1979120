/* execute.c - runs a statement for each row of its parameter array.
 *
 * Each INSERT writes a file, so the rows of a plain one are sent together. The first failure ends
 * the array, and is an error even if rows before it were written. */
#include "clients/odbc/statement.h"

/* Well below the 100 MB that a server takes in one message. */
#define BATCH_BYTES ((size_t) 8 << 20)

SQLRETURN skep_odbc_prepare(SkepOdbcStatement *statement, SkepOdbcInput sql)
{
    g_autofree char *text = NULL;
    if (!skep_odbc_start_afresh(statement) || !skep_odbc_take_text(statement, sql, &text))
        return SQL_ERROR;
    statement->sql = skep_odbc_sql_new(text != NULL ? text : "");
    return SQL_SUCCESS;
}

/* Spark describes a statement without a result as one empty column. */
static bool may_be_placeholder(const SkepOdbcStatement *statement, const SkepOutcome *outcome)
{
    return statement->sql->kind != SKEP_ODBC_SQL_QUERY && outcome->n_columns == 1 &&
           strcmp(outcome->names[0], "Result") == 0;
}

static bool open_cursor(SkepOdbcStatement *statement, const SkepOutcome *outcome)
{
    SkepOdbcCursor *cursor = &statement->cursor;
    g_autoptr(GError) error = NULL;
    cursor->is_ahead = may_be_placeholder(statement, outcome);
    if (cursor->is_ahead && !skep_client_next_values(statement->client, &cursor->row, &error)) {
        skep_odbc_report_error(statement->connection, statement, error);
        skep_odbc_close_cursor(statement);
        return false;
    }
    cursor->is_open = outcome->n_columns > 0 && (!cursor->is_ahead || cursor->row != NULL);
    skep_odbc_take_columns(statement, cursor->is_open ? outcome : &(SkepOutcome){ 0 });
    if (!cursor->is_open)
        skep_odbc_close_cursor(statement);
    return true;
}

static bool run(SkepOdbcStatement *statement, const char *sql)
{
    skep_odbc_close_cursor(statement);
    const SkepOutcome *outcome = skep_odbc_run(statement, statement, sql);
    if (outcome == NULL)
        return false;
    if (statement->sql->kind == SKEP_ODBC_SQL_CHANGE)
        statement->connection->has_changes = true;
    if (outcome->n_modified_rows >= 0)
        statement->n_modified_rows = MAX(statement->n_modified_rows, 0) + outcome->n_modified_rows;
    return open_cursor(statement, outcome);
}

static void mark_rows(SkepOdbcStatement *statement, size_t first, size_t end, SQLUSMALLINT status)
{
    SQLUSMALLINT *statuses = statement->parameter_types.statuses;
    for (size_t row = first; statuses != NULL && row < end; row++)
        statuses[row] = skep_odbc_is_ignored(statement, row) ? SQL_PARAM_UNUSED : status;
}

static void set_processed(SkepOdbcStatement *statement, size_t n_rows)
{
    skep_odbc_store_integer(statement->parameter_types.n_processed, sizeof(SQLULEN), n_rows);
}

/* Writes as many rows as one statement takes, from *next on. */
static bool write_batch(SkepOdbcStatement *statement, size_t *next, size_t n_rows, GString *sql)
{
    size_t row_start = statement->sql->row_start;
    while (*next < n_rows && (sql->len == 0 || (row_start > 0 && sql->len < BATCH_BYTES))) {
        size_t row = (*next)++;
        if (skep_odbc_is_ignored(statement, row))
            continue;
        statement->handle.row = (SQLLEN) row + 1;
        bool is_first = sql->len == 0;
        if (!skep_odbc_write_row(statement, row, is_first ? 0 : row_start,
                                 is_first ? sql : g_string_append_c(sql, ',')))
            return false;
    }
    return true;
}

static SQLRETURN run_rows(SkepOdbcStatement *statement)
{
    size_t n_rows = statement->parameter_buffers->array_size;
    mark_rows(statement, 0, n_rows, SQL_PARAM_UNUSED);
    g_autoptr(GString) sql = g_string_new(NULL);
    bool succeeded = true;
    for (size_t first = 0, next = 0; succeeded && first < n_rows; first = next) {
        succeeded = write_batch(statement, &next, n_rows, g_string_truncate(sql, 0));
        if (succeeded && (sql->len > 0 || !skep_odbc_is_ignored(statement, next - 1))) {
            statement->handle.row = next - first == 1 ? (SQLLEN) next : SQL_ROW_NUMBER_UNKNOWN;
            succeeded = run(statement, sql->str);
        }
        mark_rows(statement, first, next, succeeded ? SQL_PARAM_SUCCESS : SQL_PARAM_ERROR);
        set_processed(statement, next);
    }
    g_array_set_size(statement->late_values, 0);
    if (!succeeded)
        return SQL_ERROR;
    return statement->sql->is_searched && statement->n_modified_rows == 0 ? SQL_NO_DATA
                                                                          : SQL_SUCCESS;
}

SQLRETURN skep_odbc_execute(SkepOdbcStatement *statement)
{
    if (statement->sql == NULL)
        return skep_odbc_report(statement, "HY010", "No statement has been prepared.");
    if (statement->cursor.is_open)
        return skep_odbc_report(statement, "24000", "The statement's cursor is still open.");
    if (statement->parameter_buffers->array_size > 1 &&
        statement->sql->kind <= SKEP_ODBC_SQL_REPORT)
        return skep_odbc_report(statement, "HYC00",
                                "A parameter array for a query is not supported.");
    statement->is_canceled = false;
    statement->n_modified_rows = -1;
    if (!skep_odbc_check_parameters(statement))
        return SQL_ERROR;
    return statement->late_values->len > 0 ? SQL_NEED_DATA : run_rows(statement);
}

SQLRETURN skep_odbc_execute_directly(SkepOdbcStatement *statement, SkepOdbcInput sql)
{
    return skep_odbc_prepare(statement, sql) == SQL_SUCCESS ? skep_odbc_execute(statement)
                                                            : SQL_ERROR;
}

SQLRETURN skep_odbc_next_late_value(SkepOdbcStatement *statement, void **token)
{
    if (statement->late_values->len == 0)
        return skep_odbc_report(statement, "HY010", "No parameter is waiting for data.");
    if (statement->n_late_values_asked == statement->late_values->len)
        return run_rows(statement);
    const SkepOdbcLateValue *late =
        &g_array_index(statement->late_values, SkepOdbcLateValue, statement->n_late_values_asked++);
    set_processed(statement, late->row + 1);
    if (token != NULL)
        *token = late->token;
    return SQL_NEED_DATA;
}
