/* diagnostics.h - reads what the last call reported. These lock the handle themselves, and leave
 * its diagnostics as they are. */
#pragma once

#include "clients/odbc/arguments.h"

SQLRETURN skep_odbc_get_diagnostic(SQLHANDLE handle, int number, SkepOdbcOutput state,
                                   SQLINTEGER *native_error, SkepOdbcOutput message);
SQLRETURN skep_odbc_get_diagnostic_field(SQLSMALLINT handle_type, SQLHANDLE handle, int number,
                                         int field, SkepOdbcOutput output);
