/* fetch.c - rows into bound columns, and SQLGetData. */
#include "clients/odbc/statement.h"

typedef struct {
    size_t number;
    const SkepOdbcRecord *record;
    const SkepOdbcCType *type;
    SkepOdbcKind column_kind;
} Binding;

SQLRETURN skep_odbc_bind_column(SkepOdbcStatement *statement, size_t number, SkepOdbcRecord buffer)
{
    if (number < 1)
        return skep_odbc_report(statement, "07009", "Bookmarks are not supported.");
    if (skep_odbc_is_bound(&buffer) && buffer.type_id != SQL_C_DEFAULT &&
        skep_odbc_c_type(buffer.type_id) == NULL)
        return skep_odbc_refuse(statement, "The C type", buffer.type_id);
    SkepOdbcDescriptor *buffers = statement->row_buffers;
    SkepOdbcRecord *record = skep_odbc_reach_record(buffers, number);
    g_free(record->name);
    *record = buffer;
    while (buffers->records->len > 0 &&
           !skep_odbc_is_bound(skep_odbc_record(buffers, buffers->records->len)))
        g_array_set_size(buffers->records, buffers->records->len - 1);
    return SQL_SUCCESS;
}

static SkepOdbcValue value_of(const SkepWireValue *wire, SkepOdbcKind column_kind)
{
    if (wire->kind == 0)
        return (SkepOdbcValue){ SKEP_ODBC_KIND_NULL };
    if (wire->kind < SKEP_WIRE_DOUBLE)
        return (SkepOdbcValue){ SKEP_ODBC_KIND_INTEGER, .integer = wire->integer };
    if (wire->kind == SKEP_WIRE_DOUBLE)
        return (SkepOdbcValue){ column_kind == SKEP_ODBC_KIND_FLOAT ? column_kind
                                                                    : SKEP_ODBC_KIND_DOUBLE,
                                .real = wire->real };
    /* A number that comes as text is a decimal, whatever its column. */
    return (SkepOdbcValue){ MAX(column_kind, SKEP_ODBC_KIND_DECIMAL), .text = wire->bytes };
}

static const SkepWireValue *next_listed_row(SkepOdbcCursor *cursor, size_t n_columns)
{
    if (cursor->n_fetched == cursor->listing.rows->len)
        return NULL;
    const char *const *texts = cursor->listing.rows->pdata[cursor->n_fetched];
    for (size_t i = 0; i < n_columns; i++) {
        cursor->listed_row[i] = (SkepWireValue){ 0 };
        if (texts[i] != NULL)
            cursor->listed_row[i] =
                (SkepWireValue){ SKEP_WIRE_STRING, .bytes = { texts[i], strlen(texts[i]) } };
    }
    return cursor->listed_row;
}

/* Whether there is a row. At the end, or on failure, the client is free for other statements. */
static bool advance(SkepOdbcStatement *statement)
{
    SkepOdbcCursor *cursor = &statement->cursor;
    if (cursor->is_ahead)
        cursor->is_ahead = false;
    else if (statement->max_rows > 0 && cursor->n_fetched >= statement->max_rows)
        cursor->row = NULL;
    else if (cursor->listing.rows != NULL)
        cursor->row = next_listed_row(cursor, statement->columns.records->len);
    else if (statement->client != NULL)
        skep_client_next_values(statement->client, &cursor->row, &cursor->failure);
    if (cursor->row == NULL)
        skep_odbc_release_client(statement);
    cursor->n_fetched += cursor->row != NULL;
    return cursor->row != NULL;
}

static bool list_bindings(SkepOdbcStatement *statement, Binding *bindings, size_t *n_bindings)
{
    for (size_t number = 1; number <= statement->row_buffers->records->len; number++) {
        const SkepOdbcRecord *record = skep_odbc_record(statement->row_buffers, number);
        const SkepOdbcRecord *column = skep_odbc_record(&statement->columns, number);
        if (column == NULL || !skep_odbc_is_bound(record))
            continue;
        const SkepOdbcCType *type =
            skep_odbc_resolve_c_type(statement, record->type_id, column->type.sql);
        if (type == NULL)
            return false;
        bindings[(*n_bindings)++] = (Binding){ number, record, type, column->type.sql->kind };
    }
    return true;
}

static SQLUSMALLINT store_row(SkepOdbcStatement *statement, const Binding *bindings,
                              size_t n_bindings, size_t row)
{
    SQLUSMALLINT status = SQL_ROW_SUCCESS;
    for (const Binding *binding = bindings; binding != NULL && binding < bindings + n_bindings;
         binding++) {
        SkepOdbcBuffer buffer =
            skep_odbc_locate(statement->row_buffers, binding->record, binding->type, row);
        SkepOdbcValue value =
            value_of(&statement->cursor.row[binding->number - 1], binding->column_kind);
        SkepOdbcFit fit = skep_odbc_store(&value, &buffer, &statement->pieces);
        if (fit == SKEP_ODBC_EXACT || (fit == SKEP_ODBC_CUT_TEXT && buffer.data == NULL))
            continue;
        statement->handle.row = (SQLLEN) row + 1;
        statement->handle.column = (SQLINTEGER) binding->number;
        if (skep_odbc_report_fit(&statement->handle, "Column", fit) == SQL_ERROR)
            status = SQL_ROW_ERROR;
        else if (status == SQL_ROW_SUCCESS)
            status = SQL_ROW_SUCCESS_WITH_INFO;
    }
    return status;
}

SQLRETURN skep_odbc_fetch(SkepOdbcStatement *statement, int orientation, SQLULEN n_wanted,
                          SQLULEN *n_fetched, SQLUSMALLINT *statuses)
{
    SkepOdbcCursor *cursor = &statement->cursor;
    if (!cursor->is_open)
        return skep_odbc_report(statement, "24000", "The statement has no open cursor.");
    if (orientation != SQL_FETCH_NEXT)
        return skep_odbc_report(statement, "HY106", "Cursors only go forward.");
    g_autofree Binding *bindings = g_new(Binding, statement->row_buffers->records->len);
    size_t n_bindings = 0;
    if (!list_bindings(statement, bindings, &n_bindings))
        return SQL_ERROR;

    size_t n_rows = 0;
    size_t n_failed = 0;
    for (; n_rows < n_wanted && advance(statement); n_rows++) {
        SQLUSMALLINT status = store_row(statement, bindings, n_bindings, n_rows);
        n_failed += status == SQL_ROW_ERROR;
        if (statuses != NULL)
            statuses[n_rows] = status;
    }
    for (size_t row = n_rows; statuses != NULL && row < n_wanted; row++)
        statuses[row] = SQL_ROW_NOROW;
    skep_odbc_store_integer(n_fetched, sizeof *n_fetched, n_rows);
    cursor->n_in_rowset = n_rows;
    cursor->piece_column = 0;
    if (cursor->failure != NULL)
        return skep_odbc_report_error(statement->connection, statement, cursor->failure);
    if (n_rows == 0)
        return SQL_NO_DATA;
    /* Without statuses, a program could not tell which rows to distrust. */
    return n_failed == n_rows || (n_failed > 0 && statuses == NULL) ? SQL_ERROR : SQL_SUCCESS;
}

SQLRETURN skep_odbc_get_data(SkepOdbcStatement *statement, size_t number, int c_type,
                             SkepOdbcBuffer buffer)
{
    SkepOdbcCursor *cursor = &statement->cursor;
    if (cursor->n_in_rowset > 1 || statement->row_buffers->array_size > 1)
        return skep_odbc_report(statement, "HYC00",
                                "SQLGetData in a block of rows is not supported.");
    if (cursor->row == NULL || cursor->is_ahead)
        return skep_odbc_report(statement, "24000", "The cursor is not on a row.");
    const SkepOdbcRecord *column = skep_odbc_record(&statement->columns, number);
    const SkepOdbcRecord *bound = skep_odbc_record(statement->row_buffers, number);
    if (column == NULL || (c_type == SQL_ARD_TYPE && bound == NULL))
        return skep_odbc_report(statement, "07009", "The statement has no column %zu.", number);
    if (c_type == SQL_ARD_TYPE) {
        c_type = bound->type_id;
        buffer.precision = bound->precision;
        buffer.scale = bound->scale;
    }
    buffer.type = skep_odbc_resolve_c_type(statement, c_type, column->type.sql);
    if (buffer.type == NULL)
        return SQL_ERROR;

    bool continues = cursor->piece_column == number && cursor->piece_type == buffer.type;
    if (continues && !cursor->has_more_pieces)
        return SQL_NO_DATA;
    SkepOdbcValue value = value_of(&cursor->row[number - 1], column->type.sql->kind);
    SkepOdbcFit fit = continues ? skep_odbc_store_piece(&buffer, &statement->pieces)
                                : skep_odbc_store(&value, &buffer, &statement->pieces);
    cursor->piece_column = skep_odbc_gave_value(fit) ? number : 0;
    cursor->piece_type = buffer.type;
    cursor->has_more_pieces = fit == SKEP_ODBC_CUT_TEXT;
    statement->handle.column = (SQLINTEGER) number;
    return skep_odbc_report_fit(&statement->handle, "Column", fit);
}
