/* catalog.h - the catalog functions. The server answers in JDBC's shapes and types, so the driver
 * makes these results itself. Databases are schemas, and there are no catalogs. */
#pragma once

#include "clients/odbc/statement.h"

/* What the server has none of. */
typedef enum {
    SKEP_ODBC_COLUMN_PRIVILEGES,
    SKEP_ODBC_FOREIGN_KEYS,
    SKEP_ODBC_PRIMARY_KEYS,
    SKEP_ODBC_PROCEDURE_COLUMNS,
    SKEP_ODBC_PROCEDURES,
    SKEP_ODBC_SPECIAL_COLUMNS,
    SKEP_ODBC_STATISTICS,
    SKEP_ODBC_TABLE_PRIVILEGES,
} SkepOdbcAbsentObjects;

typedef struct {
    SkepOdbcInput catalog, schema, table;
    SkepOdbcInput detail; /* the types of tables, or the pattern of columns */
} SkepOdbcSearch;

SQLRETURN skep_odbc_list_tables(SkepOdbcStatement *statement, SkepOdbcSearch search);
SQLRETURN skep_odbc_list_columns(SkepOdbcStatement *statement, SkepOdbcSearch search);
SQLRETURN skep_odbc_list_types(SkepOdbcStatement *statement, int sql_type);
SQLRETURN skep_odbc_list_nothing(SkepOdbcStatement *statement, SkepOdbcAbsentObjects objects);
