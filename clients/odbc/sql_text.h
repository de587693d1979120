/* sql_text.h - the little that the driver knows of a statement without parsing it. */
#pragma once

#include "clients/odbc/handle.h"

typedef enum {
    SKEP_ODBC_SQL_QUERY,
    SKEP_ODBC_SQL_REPORT,  /* SHOW and its kin, which change nothing */
    SKEP_ODBC_SQL_SETTING, /* changes only the session */
    SKEP_ODBC_SQL_CHANGE,
} SkepOdbcSqlKind;

typedef struct {
    char *text;
    size_t length; /* without the comments and semicolons at the end */
    SkepOdbcSqlKind kind;
    bool is_searched; /* an UPDATE or a DELETE */
    GArray *markers;  /* of size_t: where each ? is */
    /* These are for a plain INSERT INTO ... VALUES (...), and otherwise 0 and NULL. */
    size_t row_start;   /* where its one row begins */
    char *target_query; /* selects the columns that it fills, if the row is all markers */
} SkepOdbcSql;

SkepOdbcSql *skep_odbc_sql_new(const char *text);
void skep_odbc_sql_free(SkepOdbcSql *sql);
/* A statement that changes nothing and has the same columns; NULL if there is none. */
char *skep_odbc_sql_probe(const SkepOdbcSql *sql);

/* Where the quotes, comment, ${variable} or {escape '\'} that begins at `at` ends; `at` if none
 * does.
 */
const char *skep_odbc_skip_opaque(const char *text, const char *at, const char *end);

/* Replaces ODBC's escape sequences. NULL after reporting a failure. */
char *skep_odbc_translate_escapes(SQLHANDLE handle, const char *text);
