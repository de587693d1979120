/* statement.h - a statement handle, from prepare to the last row.
 *
 * The protocol has no prepared statements, so preparing only looks the text over, and executing
 * writes the parameters into it. Cancel is safe from any thread; all else holds the handle's lock.
 */
#pragma once

#include "clients/odbc/descriptor.h"
#include "clients/odbc/sql_text.h"

/* Rows that the driver made itself, as text. */
typedef struct {
    GPtrArray *rows; /* each an array of const char * */
    GStringChunk *strings;
} SkepOdbcListing;

typedef struct {
    bool is_open;
    SkepOdbcListing listing; /* if the rows are not the client's */
    SkepWireValue *listed_row;
    const SkepWireValue *row; /* the current one, or NULL */
    bool is_ahead;            /* `row` has been read, and not yet fetched */
    SQLULEN n_fetched;
    SQLULEN n_in_rowset;
    GError *failure; /* repeated, so that it never looks like the end */

    size_t piece_column; /* that SQLGetData read last, or 0 */
    const SkepOdbcCType *piece_type;
    bool has_more_pieces;
} SkepOdbcCursor;

/* A parameter whose value comes by SQLPutData. */
typedef struct {
    size_t row, number;
    const SkepOdbcCType *type;
    void *token;
    GString *data;
    bool is_null;
} SkepOdbcLateValue;

struct SkepOdbcStatement {
    SkepOdbcHandle handle;
    SkepOdbcConnection *connection;
    SkepOdbcDescriptor *row_buffers, *parameter_buffers;
    SkepOdbcDescriptor own_row_buffers, own_parameter_buffers, columns, parameter_types;
    SQLULEN timeout_seconds, max_rows, rowset_size, leaves_escapes;
    SQLULEN takes_identifiers; /* and not patterns, in the catalog functions */
    char *cursor_name;

    SkepOdbcSql *sql;
    bool is_described; /* `columns` are those of `sql`, or of the cursor */
    GArray *targets;   /* of SkepOdbcType: the columns that an INSERT fills, once asked for */
    GArray *late_values;
    size_t n_late_values_asked, n_late_values_used;

    SQLLEN n_modified_rows;
    SkepOdbcCursor cursor;
    SkepOdbcPieces pieces;

    GMutex client_lock; /* for cancel */
    SkepClient *client; /* while an operation is open */
    _Atomic bool is_canceled;
};

/* statement.c */
SkepOdbcStatement *skep_odbc_statement_new(SkepOdbcConnection *connection);
void skep_odbc_statement_free(SkepOdbcStatement *statement);
/* These two report to `handle`. Releasing closes the client's operation. */
bool skep_odbc_hold_client(SkepOdbcStatement *statement, SQLHANDLE handle);
const SkepOutcome *skep_odbc_run(SkepOdbcStatement *statement, SQLHANDLE handle, const char *sql);
void skep_odbc_release_client(SkepOdbcStatement *statement);
void skep_odbc_close_cursor(SkepOdbcStatement *statement);
/* Forgets the last statement and its result, unless a cursor is open. */
bool skep_odbc_start_afresh(SkepOdbcStatement *statement);
SQLRETURN skep_odbc_reset(SkepOdbcStatement *statement, int option);
SQLRETURN skep_odbc_cancel(SkepOdbcStatement *statement);
SQLRETURN skep_odbc_get_cursor_name(SkepOdbcStatement *statement, SkepOdbcOutput name);
SQLRETURN skep_odbc_set_cursor_name(SkepOdbcStatement *statement, SkepOdbcInput name);

/* statement_attributes.c */
SQLRETURN skep_odbc_get_statement_attribute(SkepOdbcStatement *statement, int attribute,
                                            SkepOdbcOutput output);
SQLRETURN skep_odbc_set_statement_attribute(SkepOdbcStatement *statement, int attribute,
                                            void *value);

/* describe.c */
void skep_odbc_take_columns(SkepOdbcStatement *statement, const SkepOutcome *outcome);
/* Fills `columns`, by asking the server if the statement has only been prepared. */
bool skep_odbc_describe(SkepOdbcStatement *statement, SQLHANDLE handle);
SQLRETURN skep_odbc_describe_column(SkepOdbcStatement *statement, int number, SkepOdbcOutput name,
                                    SQLSMALLINT *type, SQLULEN *size, SQLSMALLINT *scale,
                                    SQLSMALLINT *nullable);
SQLRETURN skep_odbc_get_column_attribute(SkepOdbcStatement *statement, int number, int field,
                                         SkepOdbcOutput text, SQLLEN *value);
SQLRETURN skep_odbc_describe_parameter(SkepOdbcStatement *statement, size_t number,
                                       SQLSMALLINT *type, SQLULEN *size, SQLSMALLINT *scale,
                                       SQLSMALLINT *nullable);

/* parameters.c */
SQLRETURN skep_odbc_bind_parameter(SkepOdbcStatement *statement, size_t number, int direction,
                                   SkepOdbcRecord buffer, SkepOdbcRecord type);
bool skep_odbc_is_ignored(const SkepOdbcStatement *statement, size_t row);
/* Checks that each marker is bound, and lists the values that are still to come. */
bool skep_odbc_check_parameters(SkepOdbcStatement *statement);
/* Appends the statement from `start` on, with the values of one row of the parameter array. */
bool skep_odbc_write_row(SkepOdbcStatement *statement, size_t row, size_t start, GString *sql);
SQLRETURN skep_odbc_put_data(SkepOdbcStatement *statement, const void *data, SQLLEN length);

/* execute.c */
SQLRETURN skep_odbc_prepare(SkepOdbcStatement *statement, SkepOdbcInput sql);
SQLRETURN skep_odbc_execute(SkepOdbcStatement *statement);
SQLRETURN skep_odbc_execute_directly(SkepOdbcStatement *statement, SkepOdbcInput sql);
SQLRETURN skep_odbc_next_late_value(SkepOdbcStatement *statement, void **token);

/* fetch.c */
SQLRETURN skep_odbc_bind_column(SkepOdbcStatement *statement, size_t number, SkepOdbcRecord buffer);
SQLRETURN skep_odbc_fetch(SkepOdbcStatement *statement, int orientation, SQLULEN n_wanted,
                          SQLULEN *n_fetched, SQLUSMALLINT *statuses);
SQLRETURN skep_odbc_get_data(SkepOdbcStatement *statement, size_t number, int c_type,
                             SkepOdbcBuffer buffer);
