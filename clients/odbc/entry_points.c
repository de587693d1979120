/* entry_points.c - the functions that the driver manager calls.
 *
 * It answers SQLGetFunctions from what is exported, and gives IM001 for the rest. No entry point
 * calls another, because that name may be bound to the driver manager's own. */
#include "clients/odbc/catalog.h"
#include "clients/odbc/diagnostics.h"

typedef struct {
    SkepOdbcHandle handle;
    SQLINTEGER version;
} Environment;

static void *allocate(SQLSMALLINT type, SQLHANDLE parent)
{
    if (type == SQL_HANDLE_DBC)
        return skep_odbc_connection_new();
    if (type == SQL_HANDLE_STMT)
        return skep_odbc_statement_new(parent);
    if (type == SQL_HANDLE_DESC)
        return skep_odbc_explicit_descriptor_new(parent);
    if (type != SQL_HANDLE_ENV)
        return NULL;
    Environment *environment = g_new0(Environment, 1);
    skep_odbc_handle_init(&environment->handle);
    return environment;
}

SQLRETURN SQLAllocHandle(SQLSMALLINT type, SQLHANDLE parent, SQLHANDLE *handle)
{
    *handle = allocate(type, parent);
    return *handle != NULL ? SQL_SUCCESS : SQL_ERROR;
}

SQLRETURN SQLFreeHandle(SQLSMALLINT type, SQLHANDLE handle)
{
    switch (type) {
    case SQL_HANDLE_ENV:
        skep_odbc_handle_clear(handle);
        g_free(handle);
        return SQL_SUCCESS;
    case SQL_HANDLE_DBC:
        skep_odbc_connection_free(handle);
        return SQL_SUCCESS;
    case SQL_HANDLE_STMT:
        skep_odbc_statement_free(handle);
        return SQL_SUCCESS;
    case SQL_HANDLE_DESC:
        if (((SkepOdbcDescriptor *) handle)->owner != NULL)
            return skep_odbc_leave(handle,
                                   skep_odbc_report(skep_odbc_enter(handle), "HY017",
                                                    "The descriptor belongs to a statement."));
        skep_odbc_explicit_descriptor_free(handle);
        return SQL_SUCCESS;
    default:
        return SQL_ERROR;
    }
}

SQLRETURN SQLSetEnvAttr(SQLHENV handle, SQLINTEGER attribute, SQLPOINTER value, SQLINTEGER length)
{
    Environment *environment = skep_odbc_enter(handle);
    if (attribute == SQL_ATTR_ODBC_VERSION)
        environment->version = (SQLINTEGER) (SQLLEN) value;
    else if (attribute != SQL_ATTR_OUTPUT_NTS || (SQLLEN) value != SQL_TRUE)
        return skep_odbc_leave(
            handle, skep_odbc_refuse(handle, "Setting the environment attribute", attribute));
    return skep_odbc_leave(handle, SQL_SUCCESS);
}

SQLRETURN SQLGetEnvAttr(SQLHENV handle, SQLINTEGER attribute, SQLPOINTER value, SQLINTEGER capacity,
                        SQLINTEGER *length)
{
    Environment *environment = skep_odbc_enter(handle);
    if (attribute != SQL_ATTR_ODBC_VERSION && attribute != SQL_ATTR_OUTPUT_NTS)
        return skep_odbc_leave(handle,
                               skep_odbc_refuse(handle, "The environment attribute", attribute));
    SkepOdbcAnswer answer =
        SKEP_ODBC_INTEGER(attribute == SQL_ATTR_ODBC_VERSION ? environment->version : SQL_TRUE);
    return skep_odbc_leave(
        handle, skep_odbc_give(handle, answer, (SkepOdbcOutput){ value, .length = length }));
}

SQLRETURN SQLDisconnect(SQLHDBC handle)
{
    return skep_odbc_leave(handle, skep_odbc_disconnect(skep_odbc_enter(handle)));
}

/* For an environment, the driver manager calls this on each of its connections. */
SQLRETURN SQLEndTran(SQLSMALLINT type, SQLHANDLE handle, SQLSMALLINT completion)
{
    if (type != SQL_HANDLE_DBC)
        return SQL_SUCCESS;
    return skep_odbc_leave(
        handle, skep_odbc_end_transaction(skep_odbc_enter(handle), completion == SQL_COMMIT));
}

SQLRETURN SQLFreeStmt(SQLHSTMT handle, SQLUSMALLINT option)
{
    if (option != SQL_DROP)
        return skep_odbc_leave(handle, skep_odbc_reset(skep_odbc_enter(handle), option));
    skep_odbc_statement_free(handle);
    return SQL_SUCCESS;
}

SQLRETURN SQLCloseCursor(SQLHSTMT handle)
{
    SkepOdbcStatement *statement = skep_odbc_enter(handle);
    if (!statement->cursor.is_open)
        return skep_odbc_leave(
            handle, skep_odbc_report(handle, "24000", "The statement has no open cursor."));
    return skep_odbc_leave(handle, skep_odbc_reset(statement, SQL_CLOSE));
}

SQLRETURN SQLMoreResults(SQLHSTMT handle)
{
    skep_odbc_close_cursor(skep_odbc_enter(handle));
    return skep_odbc_leave(handle, SQL_NO_DATA);
}

SQLRETURN SQLCancel(SQLHSTMT handle)
{
    return skep_odbc_cancel(handle);
}

SQLRETURN SQLExecute(SQLHSTMT handle)
{
    return skep_odbc_leave(handle, skep_odbc_execute(skep_odbc_enter(handle)));
}

SQLRETURN SQLRowCount(SQLHSTMT handle, SQLLEN *count)
{
    const SkepOdbcStatement *statement = skep_odbc_enter(handle);
    skep_odbc_store_integer(count, sizeof *count, statement->n_modified_rows);
    return skep_odbc_leave(handle, SQL_SUCCESS);
}

SQLRETURN SQLNumResultCols(SQLHSTMT handle, SQLSMALLINT *count)
{
    SkepOdbcStatement *statement = skep_odbc_enter(handle);
    if (!skep_odbc_describe(statement, handle))
        return skep_odbc_leave(handle, SQL_ERROR);
    if (statement->columns.records->len > INT16_MAX)
        return skep_odbc_leave(
            handle,
            skep_odbc_report(handle, "54011", "ODBC cannot count more than 32,767 columns."));
    skep_odbc_store_integer(count, sizeof *count, statement->columns.records->len);
    return skep_odbc_leave(handle, SQL_SUCCESS);
}

SQLRETURN SQLNumParams(SQLHSTMT handle, SQLSMALLINT *count)
{
    const SkepOdbcStatement *statement = skep_odbc_enter(handle);
    size_t n_markers = statement->sql != NULL ? statement->sql->markers->len : 0;
    if (n_markers > INT16_MAX)
        return skep_odbc_leave(
            handle,
            skep_odbc_report(handle, "54000", "ODBC cannot count more than 32,767 parameters."));
    skep_odbc_store_integer(count, sizeof *count, n_markers);
    return skep_odbc_leave(handle, SQL_SUCCESS);
}

SQLRETURN SQLDescribeParam(SQLHSTMT handle, SQLUSMALLINT number, SQLSMALLINT *type, SQLULEN *size,
                           SQLSMALLINT *scale, SQLSMALLINT *nullable)
{
    return skep_odbc_leave(handle, skep_odbc_describe_parameter(skep_odbc_enter(handle), number,
                                                                type, size, scale, nullable));
}

static SkepOdbcRecord buffer_record(SQLSMALLINT c_type, void *data, SQLLEN capacity, SQLLEN *length)
{
    return (SkepOdbcRecord){ c_type, .octet_length = capacity, .data = data, .length_place = length,
                             .indicator_place = length };
}

SQLRETURN SQLBindParameter(SQLHSTMT handle, SQLUSMALLINT number, SQLSMALLINT direction,
                           SQLSMALLINT c_type, SQLSMALLINT sql_type, SQLULEN size,
                           SQLSMALLINT scale, SQLPOINTER data, SQLLEN capacity, SQLLEN *length)
{
    SkepOdbcRecord type = { sql_type, .precision = MIN(size, INT16_MAX), .scale = scale,
                            .length = size };
    return skep_odbc_leave(
        handle, skep_odbc_bind_parameter(skep_odbc_enter(handle), number, direction,
                                         buffer_record(c_type, data, capacity, length), type));
}

SQLRETURN SQLParamData(SQLHSTMT handle, SQLPOINTER *token)
{
    return skep_odbc_leave(handle, skep_odbc_next_late_value(skep_odbc_enter(handle), token));
}

SQLRETURN SQLPutData(SQLHSTMT handle, SQLPOINTER data, SQLLEN length)
{
    return skep_odbc_leave(handle, skep_odbc_put_data(skep_odbc_enter(handle), data, length));
}

SQLRETURN SQLBindCol(SQLHSTMT handle, SQLUSMALLINT number, SQLSMALLINT c_type, SQLPOINTER data,
                     SQLLEN capacity, SQLLEN *length)
{
    return skep_odbc_leave(handle,
                           skep_odbc_bind_column(skep_odbc_enter(handle), number,
                                                 buffer_record(c_type, data, capacity, length)));
}

static SQLRETURN fetch(SkepOdbcStatement *statement, int orientation)
{
    return skep_odbc_fetch(statement, orientation, statement->row_buffers->array_size,
                           statement->columns.n_processed, statement->columns.statuses);
}

SQLRETURN SQLFetch(SQLHSTMT handle)
{
    return skep_odbc_leave(handle, fetch(skep_odbc_enter(handle), SQL_FETCH_NEXT));
}

SQLRETURN SQLFetchScroll(SQLHSTMT handle, SQLSMALLINT orientation, SQLLEN offset)
{
    return skep_odbc_leave(handle, fetch(skep_odbc_enter(handle), orientation));
}

SQLRETURN SQLExtendedFetch(SQLHSTMT handle, SQLUSMALLINT orientation, SQLLEN offset,
                           SQLULEN *n_fetched, SQLUSMALLINT *statuses)
{
    SkepOdbcStatement *statement = skep_odbc_enter(handle);
    return skep_odbc_leave(handle,
                           skep_odbc_fetch(statement, orientation, MAX(statement->rowset_size, 1),
                                           n_fetched, statuses));
}

SQLRETURN SQLGetData(SQLHSTMT handle, SQLUSMALLINT number, SQLSMALLINT c_type, SQLPOINTER data,
                     SQLLEN capacity, SQLLEN *length)
{
    SkepOdbcBuffer buffer = {
        .data = data, .capacity = capacity, .length = length, .indicator = length
    };
    return skep_odbc_leave(handle,
                           skep_odbc_get_data(skep_odbc_enter(handle), number, c_type, buffer));
}

SQLRETURN SQLCopyDesc(SQLHDESC source, SQLHDESC target)
{
    return skep_odbc_leave(target, skep_odbc_copy_descriptor(skep_odbc_enter(target), source));
}

SQLRETURN SQLSetDescRec(SQLHDESC handle, SQLSMALLINT number, SQLSMALLINT type, SQLSMALLINT code,
                        SQLLEN octet_length, SQLSMALLINT precision, SQLSMALLINT scale,
                        SQLPOINTER data, SQLLEN *length, SQLLEN *indicator)
{
    const struct {
        int field;
        void *value;
    } changes[] = {
        { SQL_DESC_TYPE, GINT_TO_POINTER(type) },
        { SQL_DESC_DATETIME_INTERVAL_CODE,
          GINT_TO_POINTER(type == SQL_DATETIME ? code : skep_odbc_datetime_code(type)) },
        { SQL_DESC_OCTET_LENGTH, GSIZE_TO_POINTER(octet_length) },
        { SQL_DESC_PRECISION, GINT_TO_POINTER(precision) },
        { SQL_DESC_SCALE, GINT_TO_POINTER(scale) },
        { SQL_DESC_OCTET_LENGTH_PTR, length },
        { SQL_DESC_INDICATOR_PTR, indicator },
        { SQL_DESC_DATA_PTR, data },
    };
    SkepOdbcDescriptor *descriptor = skep_odbc_enter(handle);
    SQLRETURN result = SQL_SUCCESS;
    for (size_t i = 0; i < G_N_ELEMENTS(changes) && result == SQL_SUCCESS; i++)
        result =
            skep_odbc_set_field(handle, descriptor, number, changes[i].field, changes[i].value);
    return skep_odbc_leave(handle, result);
}

#define CHARACTER SQLCHAR
#define ENTRY(name) name
#include "clients/odbc/text_entry_template.h"

#define CHARACTER SQLWCHAR
#define ENTRY(name) name##W
#include "clients/odbc/text_entry_template.h"
