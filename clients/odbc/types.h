/* types.h - the server's types as ODBC describes them, and the application's C types. */
#pragma once

#include "clients/odbc/handle.h"
#include "thrift/client/client.h"

#define SKEP_ODBC_MAX_PRECISION 38
#define SKEP_ODBC_LONG_DATA ((SQLULEN) -1)

/* What a value is, which decides what it converts to. */
typedef enum {
    SKEP_ODBC_KIND_NULL,
    SKEP_ODBC_KIND_BIT,
    SKEP_ODBC_KIND_INTEGER,
    SKEP_ODBC_KIND_FLOAT,
    SKEP_ODBC_KIND_DOUBLE,
    SKEP_ODBC_KIND_DECIMAL,
    SKEP_ODBC_KIND_DATE,
    SKEP_ODBC_KIND_TIME,
    SKEP_ODBC_KIND_TIMESTAMP,
    SKEP_ODBC_KIND_TEXT,
    SKEP_ODBC_KIND_BINARY,
} SkepOdbcKind;

typedef struct {
    SQLSMALLINT id;
    SkepOdbcKind kind;
    size_t size; /* of a value, or of one unit of text or bytes */
    bool is_unsigned;
} SkepOdbcCType;

typedef struct {
    SQLSMALLINT id;
    const char *name; /* on the server */
    SkepOdbcKind kind;
    SQLSMALLINT c_type; /* what SQL_C_DEFAULT means */
    int size;           /* digits or characters; 0 if the column says */
    int display_size;
    int scale;
} SkepOdbcSqlType;

/* The type of a column or a parameter. */
typedef struct {
    const SkepOdbcSqlType *sql;
    const char *name;
    SQLULEN size; /* 0 if there is no limit */
    SQLSMALLINT scale;
} SkepOdbcType;

/* NULL for a type that the driver lacks. Both take ODBC 2's numbers for dates and times too. */
const SkepOdbcCType *skep_odbc_c_type(int id);
const SkepOdbcSqlType *skep_odbc_sql_type(int id);

/* Text and bytes without a limit get `unbounded_size`, or for SKEP_ODBC_LONG_DATA a LONG type. */
SkepOdbcType skep_odbc_type_from_id(SkepTTypeId id, SkepColumnSize size, SQLULEN unbounded_size);
/* From a name such as DECIMAL(10,2), which must outlive the result. */
SkepOdbcType skep_odbc_type_from_name(const char *name, SQLULEN unbounded_size);

SQLLEN skep_odbc_display_size(SkepOdbcType type);
SQLLEN skep_odbc_octet_length(SkepOdbcType type);
/* What a literal begins with; NULL if it has no quotes. */
const char *skep_odbc_literal_prefix(SkepOdbcKind kind);

static inline bool skep_odbc_is_number(SkepOdbcKind kind)
{
    return kind >= SKEP_ODBC_KIND_INTEGER && kind <= SKEP_ODBC_KIND_DECIMAL;
}

static inline bool skep_odbc_is_moment(SkepOdbcKind kind)
{
    return kind >= SKEP_ODBC_KIND_DATE && kind <= SKEP_ODBC_KIND_TIMESTAMP;
}

static inline bool skep_odbc_varies(SkepOdbcKind kind)
{
    return kind >= SKEP_ODBC_KIND_TEXT;
}

/* ODBC also writes the type of a date or a time as SQL_DATETIME and a code, which is otherwise 0.
 */
static inline int skep_odbc_datetime_code(int id)
{
    return id >= SQL_TYPE_DATE && id <= SQL_TYPE_TIMESTAMP ? id - SQL_TYPE_DATE + SQL_CODE_DATE : 0;
}

static inline int skep_odbc_verbose_type(int id)
{
    return skep_odbc_datetime_code(id) != 0 ? SQL_DATETIME : id;
}
