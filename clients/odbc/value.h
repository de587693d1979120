/* value.h - one value, from a row or from a parameter, and the standard's rules for reading it as
 * another type. */
#pragma once

#include "clients/odbc/types.h"

/* Bits and integers are in `integer`, floating point is in `real`, and all else is text. */
typedef struct {
    SkepOdbcKind kind;
    union {
        int64_t integer;
        double real;
        SkepCell text;
    };
} SkepOdbcValue;

/* How a conversion went. The first three give a value. */
typedef enum {
    SKEP_ODBC_EXACT,
    SKEP_ODBC_CUT_TEXT,
    SKEP_ODBC_CUT_FRACTION,
    SKEP_ODBC_WOULD_CUT,
    SKEP_ODBC_NO_INDICATOR,
    SKEP_ODBC_OUT_OF_RANGE,
    SKEP_ODBC_MOMENT_OVERFLOW,
    SKEP_ODBC_MALFORMED,
    SKEP_ODBC_FORBIDDEN,
} SkepOdbcFit;

static inline bool skep_odbc_gave_value(SkepOdbcFit fit)
{
    return fit <= SKEP_ODBC_CUT_FRACTION;
}

/* Of the handle's current column, which is a "Column" or a "Parameter". */
SQLRETURN skep_odbc_report_fit(SkepOdbcHandle *handle, const char *subject, SkepOdbcFit fit);

/* `room` has SKEP_SCALAR_TEXT_SIZE bytes. */
SkepCell skep_odbc_value_text(const SkepOdbcValue *value, char *room);
/* The value times 10^scale, cut towards zero. It has at most 38 digits. */
SkepOdbcFit skep_odbc_value_scaled(const SkepOdbcValue *value, int scale, SkepInt128 *scaled);
/* Within the range of a bit or an integer type. */
SkepOdbcFit skep_odbc_value_integer(const SkepOdbcValue *value, const SkepOdbcCType *type,
                                    SkepInt128 *integer);
/* `kind` is FLOAT or DOUBLE. */
SkepOdbcFit skep_odbc_value_real(const SkepOdbcValue *value, SkepOdbcKind kind, double *real);
/* `kind` is DATE, TIME or TIMESTAMP. A time alone falls on today's date. */
SkepOdbcFit skep_odbc_value_moment(const SkepOdbcValue *value, SkepOdbcKind kind,
                                   SQL_TIMESTAMP_STRUCT *moment);

void skep_odbc_append_hex(GString *text, SkepCell bytes);
