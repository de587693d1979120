/* statement_attributes.c - SQLGetStmtAttr and SQLSetStmtAttr. */
#include "clients/odbc/statement.h"

/* Attributes that have one value here. For some, the standard lets a driver keep its own. */
typedef struct {
    int attribute;
    SQLULEN value;
    const char *kept_because;
} Fixed;

static const Fixed fixed_attributes[] = {
    { SQL_ATTR_CURSOR_TYPE, SQL_CURSOR_FORWARD_ONLY, "Cursors only go forward." },
    { SQL_ATTR_CONCURRENCY, SQL_CONCUR_READ_ONLY, "Cursors are read-only." },
    { SQL_ATTR_KEYSET_SIZE, 0, "Cursors have no keyset." },
    { SQL_ATTR_MAX_LENGTH, 0, "Values come whole." },
    { SQL_ATTR_ASYNC_ENABLE, SQL_ASYNC_ENABLE_OFF },
    { SQL_ATTR_CURSOR_SCROLLABLE, SQL_NONSCROLLABLE },
    { SQL_ATTR_CURSOR_SENSITIVITY, SQL_UNSPECIFIED },
    { SQL_ATTR_ENABLE_AUTO_IPD, SQL_FALSE },
    { SQL_ATTR_FETCH_BOOKMARK_PTR, 0 },
    { SQL_ATTR_RETRIEVE_DATA, SQL_RD_ON },
    { SQL_ATTR_USE_BOOKMARKS, SQL_UB_OFF },
};

/* Attributes that are other names for a descriptor's field. */
typedef struct {
    int attribute, descriptor, field;
} Alias;

static const Alias aliases[] = {
    { SQL_ATTR_ROW_ARRAY_SIZE, SQL_ATTR_APP_ROW_DESC, SQL_DESC_ARRAY_SIZE },
    { SQL_ATTR_ROW_BIND_OFFSET_PTR, SQL_ATTR_APP_ROW_DESC, SQL_DESC_BIND_OFFSET_PTR },
    { SQL_ATTR_ROW_BIND_TYPE, SQL_ATTR_APP_ROW_DESC, SQL_DESC_BIND_TYPE },
    { SQL_ATTR_ROW_OPERATION_PTR, SQL_ATTR_APP_ROW_DESC, SQL_DESC_ARRAY_STATUS_PTR },
    { SQL_ATTR_ROW_STATUS_PTR, SQL_ATTR_IMP_ROW_DESC, SQL_DESC_ARRAY_STATUS_PTR },
    { SQL_ATTR_ROWS_FETCHED_PTR, SQL_ATTR_IMP_ROW_DESC, SQL_DESC_ROWS_PROCESSED_PTR },
    { SQL_ATTR_PARAMSET_SIZE, SQL_ATTR_APP_PARAM_DESC, SQL_DESC_ARRAY_SIZE },
    { SQL_ATTR_PARAM_BIND_OFFSET_PTR, SQL_ATTR_APP_PARAM_DESC, SQL_DESC_BIND_OFFSET_PTR },
    { SQL_ATTR_PARAM_BIND_TYPE, SQL_ATTR_APP_PARAM_DESC, SQL_DESC_BIND_TYPE },
    { SQL_ATTR_PARAM_OPERATION_PTR, SQL_ATTR_APP_PARAM_DESC, SQL_DESC_ARRAY_STATUS_PTR },
    { SQL_ATTR_PARAM_STATUS_PTR, SQL_ATTR_IMP_PARAM_DESC, SQL_DESC_ARRAY_STATUS_PTR },
    { SQL_ATTR_PARAMS_PROCESSED_PTR, SQL_ATTR_IMP_PARAM_DESC, SQL_DESC_ROWS_PROCESSED_PTR },
};

static const Fixed *find_fixed(int attribute)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_attributes); i++) {
        if (fixed_attributes[i].attribute == attribute)
            return &fixed_attributes[i];
    }
    return NULL;
}

static const Alias *find_alias(int attribute)
{
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++) {
        if (aliases[i].attribute == attribute)
            return &aliases[i];
    }
    return NULL;
}

static SkepOdbcDescriptor *find_descriptor(SkepOdbcStatement *statement, int attribute)
{
    switch (attribute) {
    case SQL_ATTR_APP_ROW_DESC:
        return statement->row_buffers;
    case SQL_ATTR_APP_PARAM_DESC:
        return statement->parameter_buffers;
    case SQL_ATTR_IMP_ROW_DESC:
        return &statement->columns;
    case SQL_ATTR_IMP_PARAM_DESC:
        return &statement->parameter_types;
    default:
        return NULL;
    }
}

static SQLULEN *find_number(SkepOdbcStatement *statement, int attribute)
{
    switch (attribute) {
    case SQL_ATTR_QUERY_TIMEOUT:
        return &statement->timeout_seconds;
    case SQL_ATTR_MAX_ROWS:
        return &statement->max_rows;
    case SQL_ATTR_METADATA_ID:
        return &statement->takes_identifiers;
    case SQL_ATTR_NOSCAN:
        return &statement->leaves_escapes;
    case SQL_ROWSET_SIZE:
        return &statement->rowset_size;
    default:
        return NULL;
    }
}

SQLRETURN skep_odbc_get_statement_attribute(SkepOdbcStatement *statement, int attribute,
                                            SkepOdbcOutput output)
{
    const Fixed *fixed = find_fixed(attribute);
    const Alias *alias = find_alias(attribute);
    const SkepOdbcDescriptor *descriptor = find_descriptor(statement, attribute);
    const SQLULEN *number = find_number(statement, attribute);
    const SkepOdbcCursor *cursor = &statement->cursor;
    SkepOdbcAnswer answer = { 0 };
    if (fixed != NULL)
        answer.number = (SQLLEN) fixed->value;
    else if (alias != NULL)
        skep_odbc_get_field(statement, find_descriptor(statement, alias->descriptor), 0,
                            alias->field, &answer);
    else if (descriptor != NULL)
        answer.number = (SQLLEN) descriptor;
    else if (number != NULL)
        answer.number = (SQLLEN) *number;
    else if (attribute == SQL_ATTR_ROW_NUMBER)
        answer.number =
            cursor->n_in_rowset > 0 ? (SQLLEN) (cursor->n_fetched - cursor->n_in_rowset + 1) : 0;
    else
        return skep_odbc_refuse(statement, "The statement attribute", attribute);
    answer.size = sizeof(SQLULEN);
    return skep_odbc_give(statement, answer, output);
}

static SQLRETURN choose_descriptor(SkepOdbcStatement *statement, SkepOdbcDescriptor **place,
                                   SkepOdbcDescriptor *own, SkepOdbcDescriptor *chosen)
{
    if (chosen != NULL && chosen != own && chosen->connection != statement->connection)
        return skep_odbc_report(statement, "HY017",
                                "The descriptor belongs to another statement or connection.");
    *place = chosen != NULL ? chosen : own;
    return SQL_SUCCESS;
}

SQLRETURN skep_odbc_set_statement_attribute(SkepOdbcStatement *statement, int attribute,
                                            void *value)
{
    const Fixed *fixed = find_fixed(attribute);
    const Alias *alias = find_alias(attribute);
    SQLULEN *number = find_number(statement, attribute);
    if (fixed != NULL && fixed->value == (SQLULEN) value)
        return SQL_SUCCESS;
    if (fixed != NULL && fixed->kept_because != NULL)
        return skep_odbc_report(statement, "01S02", "The attribute keeps its value. %s",
                                fixed->kept_because);
    if (alias != NULL)
        return skep_odbc_set_field(statement, find_descriptor(statement, alias->descriptor), 0,
                                   alias->field, value);
    if (attribute == SQL_ATTR_APP_ROW_DESC)
        return choose_descriptor(statement, &statement->row_buffers, &statement->own_row_buffers,
                                 value);
    if (attribute == SQL_ATTR_APP_PARAM_DESC)
        return choose_descriptor(statement, &statement->parameter_buffers,
                                 &statement->own_parameter_buffers, value);
    if (number == NULL)
        return skep_odbc_refuse(statement, "This value of the statement attribute", attribute);
    *number = (SQLULEN) value;
    return SQL_SUCCESS;
}
