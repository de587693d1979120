/* handle.c - the lock and the diagnostics of a handle. */
#include "clients/odbc/handle.h"

/* A block fetch could otherwise leave one for each of a million values. */
#define MAX_DIAGNOSTICS 100

static void clear_diagnostic(void *diagnostic)
{
    g_free(((SkepOdbcDiagnostic *) diagnostic)->message);
}

void skep_odbc_handle_init(SkepOdbcHandle *handle)
{
    *handle =
        (SkepOdbcHandle){ .diagnostics = g_array_new(false, false, sizeof(SkepOdbcDiagnostic)) };
    g_array_set_clear_func(handle->diagnostics, clear_diagnostic);
    g_mutex_init(&handle->lock);
}

void skep_odbc_handle_clear(SkepOdbcHandle *handle)
{
    g_array_unref(handle->diagnostics);
    g_mutex_clear(&handle->lock);
}

void *skep_odbc_enter(SQLHANDLE handle)
{
    SkepOdbcHandle *self = handle;
    g_mutex_lock(&self->lock);
    if (self->diagnostics->len > 0)
        g_array_set_size(self->diagnostics, 0);
    self->n_errors = 0;
    self->row = SQL_NO_ROW_NUMBER;
    self->column = SQL_NO_COLUMN_NUMBER;
    return handle;
}

SQLRETURN skep_odbc_leave(SQLHANDLE handle, SQLRETURN result)
{
    SkepOdbcHandle *self = handle;
    if (result == SQL_SUCCESS && self->diagnostics->len > 0)
        result = SQL_SUCCESS_WITH_INFO;
    g_mutex_unlock(&self->lock);
    return result;
}

SQLRETURN skep_odbc_report(SQLHANDLE handle, const char *state, const char *format, ...)
{
    SkepOdbcHandle *self = handle;
    bool is_warning = g_str_has_prefix(state, "01");
    guint place = is_warning ? self->diagnostics->len : self->n_errors;
    if (place < MAX_DIAGNOSTICS) {
        va_list arguments;
        va_start(arguments, format);
        g_autofree char *text = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        SkepOdbcDiagnostic diagnostic = { .message = g_strconcat("[Skep]", text, NULL),
                                          .row = self->row,
                                          .column = self->column };
        g_strlcpy(diagnostic.state, state, sizeof diagnostic.state);
        g_array_insert_val(self->diagnostics, place, diagnostic);
        self->n_errors += !is_warning;
    }
    return is_warning ? SQL_SUCCESS : SQL_ERROR;
}

SQLRETURN skep_odbc_refuse(SQLHANDLE handle, const char *what, long number)
{
    return skep_odbc_report(handle, "HYC00", "%s %ld is not supported.", what, number);
}
