/* diagnostics.c - SQLGetDiagRec and SQLGetDiagField. */
#include "clients/odbc/diagnostics.h"

#include "clients/odbc/statement.h"

static SQLRETURN store(SkepOdbcAnswer answer, SkepOdbcOutput output)
{
    return skep_odbc_store_answer(answer, output) ? SQL_SUCCESS : SQL_SUCCESS_WITH_INFO;
}

static SQLRETURN store_text(const char *text, SkepOdbcOutput output)
{
    return store((SkepOdbcAnswer) SKEP_ODBC_TEXT(text), output);
}

static SQLRETURN store_record_field(const SkepOdbcHandle *handle, int number, int field,
                                    SkepOdbcOutput output)
{
    if (number < 1)
        return SQL_ERROR;
    if ((guint) number > handle->diagnostics->len)
        return SQL_NO_DATA;
    const SkepOdbcDiagnostic *record =
        &g_array_index(handle->diagnostics, SkepOdbcDiagnostic, number - 1);
    switch (field) {
    case SQL_DIAG_SQLSTATE:
        return store_text(record->state, output);
    case SQL_DIAG_MESSAGE_TEXT:
        return store_text(record->message, output);
    case SQL_DIAG_NATIVE:
        return store((SkepOdbcAnswer) SKEP_ODBC_INTEGER(0), output);
    case SQL_DIAG_ROW_NUMBER:
        return store((SkepOdbcAnswer) SKEP_ODBC_LONG(record->row), output);
    case SQL_DIAG_COLUMN_NUMBER:
        return store((SkepOdbcAnswer) SKEP_ODBC_INTEGER(record->column), output);
    case SQL_DIAG_CLASS_ORIGIN:
        return store_text("ISO 9075", output);
    case SQL_DIAG_SUBCLASS_ORIGIN:
        return store_text(strchr("ST", record->state[2]) != NULL ? "ODBC 3.0" : "ISO 9075", output);
    case SQL_DIAG_CONNECTION_NAME:
    case SQL_DIAG_SERVER_NAME:
        return store_text("", output);
    default:
        return SQL_ERROR;
    }
}

static SQLRETURN store_field(const SkepOdbcHandle *handle, const SkepOdbcStatement *statement,
                             int number, int field, SkepOdbcOutput output)
{
    if (field == SQL_DIAG_NUMBER)
        return store((SkepOdbcAnswer) SKEP_ODBC_INTEGER(handle->diagnostics->len), output);
    if (statement == NULL)
        return store_record_field(handle, number, field, output);
    switch (field) {
    case SQL_DIAG_ROW_COUNT:
        return store((SkepOdbcAnswer) SKEP_ODBC_LONG(statement->n_modified_rows), output);
    case SQL_DIAG_CURSOR_ROW_COUNT:
        return store((SkepOdbcAnswer) SKEP_ODBC_LONG(-1), output);
    case SQL_DIAG_DYNAMIC_FUNCTION:
        return store_text("", output);
    case SQL_DIAG_DYNAMIC_FUNCTION_CODE:
        return store((SkepOdbcAnswer) SKEP_ODBC_INTEGER(SQL_DIAG_UNKNOWN_STATEMENT), output);
    default:
        return store_record_field(handle, number, field, output);
    }
}

SQLRETURN skep_odbc_get_diagnostic_field(SQLSMALLINT handle_type, SQLHANDLE handle, int number,
                                         int field, SkepOdbcOutput output)
{
    SkepOdbcHandle *self = handle;
    g_mutex_lock(&self->lock);
    SQLRETURN result =
        store_field(self, handle_type == SQL_HANDLE_STMT ? handle : NULL, number, field, output);
    g_mutex_unlock(&self->lock);
    return result;
}

SQLRETURN skep_odbc_get_diagnostic(SQLHANDLE handle, int number, SkepOdbcOutput state,
                                   SQLINTEGER *native_error, SkepOdbcOutput message)
{
    SkepOdbcHandle *self = handle;
    g_mutex_lock(&self->lock);
    SQLRETURN result = store_record_field(self, number, SQL_DIAG_SQLSTATE, state);
    if (result == SQL_SUCCESS) {
        skep_odbc_store_integer(native_error, sizeof *native_error, 0);
        result = store_record_field(self, number, SQL_DIAG_MESSAGE_TEXT, message);
    }
    g_mutex_unlock(&self->lock);
    return result;
}
