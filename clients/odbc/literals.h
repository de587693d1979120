/* literals.h - a parameter's value as SQL, since the protocol has no parameters.
 *
 * What is written means the same under every setting of the session, and holds nothing that a
 * scanner could take for a quote, a comment or a ${variable}. */
#pragma once

#include "clients/odbc/value.h"

SkepOdbcFit skep_odbc_append_literal(GString *sql, const SkepOdbcValue *value,
                                     const SkepOdbcSqlType *type);
