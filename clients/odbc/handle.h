/* handle.h - what every ODBC handle begins with: a lock, and the diagnostics of the last call.
 *
 * An entry point is `skep_odbc_leave(handle, work(skep_odbc_enter(handle)))`. The work returns
 * SQL_SUCCESS even after a warning, and leaving makes that SQL_SUCCESS_WITH_INFO. The driver
 * manager has already refused invalid handles and most calls out of sequence. */
#pragma once

#include <sql.h>
#include <sqlext.h>

#include "base/compiler.h"

typedef struct {
    char state[SQL_SQLSTATE_SIZE + 1];
    char *message;
    SQLLEN row;
    SQLINTEGER column;
} SkepOdbcDiagnostic;

typedef struct {
    GMutex lock;
    GArray *diagnostics; /* errors first */
    guint n_errors;
    /* Where the call has got to, from 1, for the diagnostics that it reports. */
    SQLLEN row;
    SQLINTEGER column;
} SkepOdbcHandle;

void skep_odbc_handle_init(SkepOdbcHandle *handle);
void skep_odbc_handle_clear(SkepOdbcHandle *handle);

void *skep_odbc_enter(SQLHANDLE handle);
SQLRETURN skep_odbc_leave(SQLHANDLE handle, SQLRETURN result);

/* Returns SQL_SUCCESS for a warning, whose state begins with 01, and otherwise SQL_ERROR. */
SQLRETURN skep_odbc_report(SQLHANDLE handle, const char *state, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* "<what> <number> is not supported." */
SQLRETURN skep_odbc_refuse(SQLHANDLE handle, const char *what, long number);
