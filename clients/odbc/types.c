/* types.c - the tables of types. */
#include "clients/odbc/types.h"

#include <stdlib.h>

#define MAX_BYTES_PER_CHARACTER 4
/* A LONG type tells a program to read values in pieces. One that binds a buffer all the same goes
 * by this size, as RODBC does, where 0 would give it next to none. */
#define LONG_DATA_SIZE 65535

static const SkepOdbcCType c_types[] = {
    { SQL_C_CHAR, SKEP_ODBC_KIND_TEXT, sizeof(SQLCHAR) },
    { SQL_C_WCHAR, SKEP_ODBC_KIND_TEXT, sizeof(SQLWCHAR) },
    { SQL_C_SBIGINT, SKEP_ODBC_KIND_INTEGER, 8 },
    { SQL_C_LONG, SKEP_ODBC_KIND_INTEGER, 4 },
    { SQL_C_SLONG, SKEP_ODBC_KIND_INTEGER, 4 },
    { SQL_C_DOUBLE, SKEP_ODBC_KIND_DOUBLE, sizeof(double) },
    { SQL_C_FLOAT, SKEP_ODBC_KIND_FLOAT, sizeof(float) },
    { SQL_C_TYPE_DATE, SKEP_ODBC_KIND_DATE, sizeof(SQL_DATE_STRUCT) },
    { SQL_C_TYPE_TIME, SKEP_ODBC_KIND_TIME, sizeof(SQL_TIME_STRUCT) },
    { SQL_C_TYPE_TIMESTAMP, SKEP_ODBC_KIND_TIMESTAMP, sizeof(SQL_TIMESTAMP_STRUCT) },
    { SQL_C_BIT, SKEP_ODBC_KIND_BIT, 1, .is_unsigned = true },
    { SQL_C_BINARY, SKEP_ODBC_KIND_BINARY, 1 },
    { SQL_C_NUMERIC, SKEP_ODBC_KIND_DECIMAL, sizeof(SQL_NUMERIC_STRUCT) },
    { SQL_C_SHORT, SKEP_ODBC_KIND_INTEGER, 2 },
    { SQL_C_SSHORT, SKEP_ODBC_KIND_INTEGER, 2 },
    { SQL_C_TINYINT, SKEP_ODBC_KIND_INTEGER, 1 },
    { SQL_C_STINYINT, SKEP_ODBC_KIND_INTEGER, 1 },
    { SQL_C_UBIGINT, SKEP_ODBC_KIND_INTEGER, 8, .is_unsigned = true },
    { SQL_C_ULONG, SKEP_ODBC_KIND_INTEGER, 4, .is_unsigned = true },
    { SQL_C_USHORT, SKEP_ODBC_KIND_INTEGER, 2, .is_unsigned = true },
    { SQL_C_UTINYINT, SKEP_ODBC_KIND_INTEGER, 1, .is_unsigned = true },
};

static const SkepOdbcSqlType sql_types[] = {
    { SQL_WVARCHAR, "STRING", SKEP_ODBC_KIND_TEXT, SQL_C_WCHAR },
    { SQL_WCHAR, "STRING", SKEP_ODBC_KIND_TEXT, SQL_C_WCHAR },
    { SQL_WLONGVARCHAR, "STRING", SKEP_ODBC_KIND_TEXT, SQL_C_WCHAR },
    { SQL_VARCHAR, "STRING", SKEP_ODBC_KIND_TEXT, SQL_C_CHAR },
    { SQL_CHAR, "STRING", SKEP_ODBC_KIND_TEXT, SQL_C_CHAR },
    { SQL_LONGVARCHAR, "STRING", SKEP_ODBC_KIND_TEXT, SQL_C_CHAR },
    { SQL_VARBINARY, "BINARY", SKEP_ODBC_KIND_BINARY, SQL_C_BINARY },
    { SQL_BINARY, "BINARY", SKEP_ODBC_KIND_BINARY, SQL_C_BINARY },
    { SQL_LONGVARBINARY, "BINARY", SKEP_ODBC_KIND_BINARY, SQL_C_BINARY },
    { SQL_DECIMAL, "DECIMAL", SKEP_ODBC_KIND_DECIMAL, SQL_C_CHAR },
    { SQL_NUMERIC, "DECIMAL", SKEP_ODBC_KIND_DECIMAL, SQL_C_CHAR },
    { SQL_BIT, "BOOLEAN", SKEP_ODBC_KIND_BIT, SQL_C_BIT, .size = 1, .display_size = 1 },
    { SQL_TINYINT, "TINYINT", SKEP_ODBC_KIND_INTEGER, SQL_C_STINYINT, .size = 3,
      .display_size = 4 },
    { SQL_SMALLINT, "SMALLINT", SKEP_ODBC_KIND_INTEGER, SQL_C_SSHORT, .size = 5,
      .display_size = 6 },
    { SQL_INTEGER, "INT", SKEP_ODBC_KIND_INTEGER, SQL_C_SLONG, .size = 10, .display_size = 11 },
    { SQL_BIGINT, "BIGINT", SKEP_ODBC_KIND_INTEGER, SQL_C_SBIGINT, .size = 19, .display_size = 20 },
    { SQL_REAL, "FLOAT", SKEP_ODBC_KIND_FLOAT, SQL_C_FLOAT, .size = 7, .display_size = 15 },
    { SQL_DOUBLE, "DOUBLE", SKEP_ODBC_KIND_DOUBLE, SQL_C_DOUBLE, .size = 15, .display_size = 24 },
    { SQL_FLOAT, "DOUBLE", SKEP_ODBC_KIND_DOUBLE, SQL_C_DOUBLE, .size = 15, .display_size = 24 },
    { SQL_TYPE_DATE, "DATE", SKEP_ODBC_KIND_DATE, SQL_C_TYPE_DATE, .size = 10, .display_size = 10 },
    { SQL_TYPE_TIME, "TIME", SKEP_ODBC_KIND_TIME, SQL_C_TYPE_TIME, .size = 8, .display_size = 8 },
    { SQL_TYPE_TIMESTAMP, "TIMESTAMP", SKEP_ODBC_KIND_TIMESTAMP, SQL_C_TYPE_TIMESTAMP, .size = 26,
      .display_size = 26, .scale = 6 },
};

/* What ODBC has no type for is text. */
static const struct {
    const char *name;
    SQLSMALLINT sql_type;
} server_types[] = {
    [SKEP_T_TYPE_ID_BOOLEAN] = { "BOOLEAN", SQL_BIT },
    [SKEP_T_TYPE_ID_TINYINT] = { "TINYINT", SQL_TINYINT },
    [SKEP_T_TYPE_ID_SMALLINT] = { "SMALLINT", SQL_SMALLINT },
    [SKEP_T_TYPE_ID_INT] = { "INT", SQL_INTEGER },
    [SKEP_T_TYPE_ID_BIGINT] = { "BIGINT", SQL_BIGINT },
    [SKEP_T_TYPE_ID_FLOAT] = { "FLOAT", SQL_REAL },
    [SKEP_T_TYPE_ID_DOUBLE] = { "DOUBLE", SQL_DOUBLE },
    [SKEP_T_TYPE_ID_STRING] = { "STRING", SQL_WVARCHAR },
    [SKEP_T_TYPE_ID_TIMESTAMP] = { "TIMESTAMP", SQL_TYPE_TIMESTAMP },
    [SKEP_T_TYPE_ID_BINARY] = { "BINARY", SQL_VARBINARY },
    [SKEP_T_TYPE_ID_ARRAY] = { "ARRAY", SQL_WVARCHAR },
    [SKEP_T_TYPE_ID_MAP] = { "MAP", SQL_WVARCHAR },
    [SKEP_T_TYPE_ID_STRUCT] = { "STRUCT", SQL_WVARCHAR },
    [SKEP_T_TYPE_ID_UNION] = { "UNIONTYPE", SQL_WVARCHAR },
    [SKEP_T_TYPE_ID_USER_DEFINED] = { "USER_DEFINED", SQL_WVARCHAR },
    [SKEP_T_TYPE_ID_DECIMAL] = { "DECIMAL", SQL_DECIMAL },
    [SKEP_T_TYPE_ID_VOID] = { "VOID", SQL_WVARCHAR },
    [SKEP_T_TYPE_ID_DATE] = { "DATE", SQL_TYPE_DATE },
    [SKEP_T_TYPE_ID_VARCHAR] = { "VARCHAR", SQL_WVARCHAR },
    [SKEP_T_TYPE_ID_CHAR] = { "CHAR", SQL_WCHAR },
    [SKEP_T_TYPE_ID_INTERVAL_YEAR_MONTH] = { "INTERVAL_YEAR_MONTH", SQL_WVARCHAR },
    [SKEP_T_TYPE_ID_INTERVAL_DAY_TIME] = { "INTERVAL_DAY_TIME", SQL_WVARCHAR },
};

static int modern_id(int id)
{
    return id >= SQL_DATE && id <= SQL_TIMESTAMP ? id - SQL_DATE + SQL_TYPE_DATE : id;
}

const SkepOdbcCType *skep_odbc_c_type(int id)
{
    for (size_t i = 0; i < G_N_ELEMENTS(c_types); i++) {
        if (c_types[i].id == modern_id(id))
            return &c_types[i];
    }
    return NULL;
}

const SkepOdbcSqlType *skep_odbc_sql_type(int id)
{
    for (size_t i = 0; i < G_N_ELEMENTS(sql_types); i++) {
        if (sql_types[i].id == modern_id(id))
            return &sql_types[i];
    }
    return NULL;
}

SkepOdbcType skep_odbc_type_from_id(SkepTTypeId id, SkepColumnSize size, SQLULEN unbounded_size)
{
    if ((size_t) id >= G_N_ELEMENTS(server_types))
        id = SKEP_T_TYPE_ID_STRING;
    const SkepOdbcSqlType *sql = skep_odbc_sql_type(server_types[id].sql_type);
    if (sql->size > 0)
        return (SkepOdbcType){ sql, server_types[id].name, sql->size, sql->scale };
    if (size.size > 0)
        return (SkepOdbcType){ sql, server_types[id].name, size.size, size.scale };
    if (sql->kind == SKEP_ODBC_KIND_DECIMAL)
        return (SkepOdbcType){ sql, server_types[id].name, SKEP_ODBC_MAX_PRECISION };
    if (unbounded_size != SKEP_ODBC_LONG_DATA)
        return (SkepOdbcType){ sql, server_types[id].name, unbounded_size };
    sql =
        skep_odbc_sql_type(sql->kind == SKEP_ODBC_KIND_TEXT ? SQL_WLONGVARCHAR : SQL_LONGVARBINARY);
    return (SkepOdbcType){ sql, server_types[id].name, LONG_DATA_SIZE };
}

SkepOdbcType skep_odbc_type_from_name(const char *name, SQLULEN unbounded_size)
{
    size_t length = strcspn(name, "(<_ "); /* so TIMESTAMP_NTZ is a TIMESTAMP */
    SkepTTypeId id = SKEP_T_TYPE_ID_STRING;
    SkepColumnSize size = { 0 };
    for (size_t i = 0; i < G_N_ELEMENTS(server_types); i++) {
        if (strlen(server_types[i].name) != length ||
            g_ascii_strncasecmp(server_types[i].name, name, length) != 0)
            continue;
        id = i;
        if (name[length] == '(') {
            char *rest = NULL;
            size.size = strtol(name + length + 1, &rest, 10);
            size.scale = *rest == ',' ? strtol(rest + 1, NULL, 10) : 0;
        }
    }
    SkepOdbcType type = skep_odbc_type_from_id(id, size, unbounded_size);
    if (size.size == 0)
        type.name = name;
    return type;
}

SQLLEN skep_odbc_display_size(SkepOdbcType type)
{
    if (type.sql->kind ==
        SKEP_ODBC_KIND_DECIMAL) /* a sign, a point, and perhaps a zero before it */
        return (SQLLEN) type.size + 2 + (type.size == (SQLULEN) type.scale);
    if (!skep_odbc_varies(type.sql->kind))
        return type.sql->display_size;
    if (type.size == 0)
        return SQL_NO_TOTAL;
    return (SQLLEN) type.size * (type.sql->kind == SKEP_ODBC_KIND_BINARY ? 2 : 1);
}

SQLLEN skep_odbc_octet_length(SkepOdbcType type)
{
    switch (type.sql->kind) {
    case SKEP_ODBC_KIND_TEXT:
        return MIN((SQLLEN) type.size * MAX_BYTES_PER_CHARACTER, INT32_MAX);
    case SKEP_ODBC_KIND_BINARY:
        return (SQLLEN) type.size;
    case SKEP_ODBC_KIND_DECIMAL:
        return skep_odbc_display_size(type);
    default:
        return (SQLLEN) skep_odbc_c_type(type.sql->c_type)->size;
    }
}

const char *skep_odbc_literal_prefix(SkepOdbcKind kind)
{
    static const char *const prefixes[] = {
        [SKEP_ODBC_KIND_DATE] = "DATE '",
        [SKEP_ODBC_KIND_TIME] = "TIME '",
        [SKEP_ODBC_KIND_TIMESTAMP] = "TIMESTAMP '",
        [SKEP_ODBC_KIND_TEXT] = "'",
        [SKEP_ODBC_KIND_BINARY] = "X'",
    };
    return prefixes[kind];
}
