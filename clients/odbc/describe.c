/* describe.c - the types of a statement's columns and parameters. */
#include "clients/odbc/statement.h"

/* A parameter's size would be taken for a limit on what may be sent, so text and bytes have none.
 */
#define NO_LIMIT 0

static SkepOdbcType type_of(const SkepOutcome *outcome, size_t column, SQLULEN unbounded_size)
{
    return skep_odbc_type_from_id(outcome->types[column], outcome->sizes[column], unbounded_size);
}

void skep_odbc_take_columns(SkepOdbcStatement *statement, const SkepOutcome *outcome)
{
    g_array_set_size(statement->columns.records, 0);
    for (size_t i = 0; i < outcome->n_columns; i++)
        skep_odbc_add_column(&statement->columns, outcome->names[i],
                             type_of(outcome, i, statement->connection->options.unbounded_size));
    statement->is_described = true;
}

bool skep_odbc_describe(SkepOdbcStatement *statement, SQLHANDLE handle)
{
    g_autofree char *probe = statement->is_described || statement->sql == NULL
                                 ? NULL
                                 : skep_odbc_sql_probe(statement->sql);
    if (probe == NULL)
        return true;
    statement->is_canceled = false;
    const SkepOutcome *outcome = skep_odbc_run(statement, handle, probe);
    if (outcome == NULL)
        return false;
    skep_odbc_take_columns(statement, outcome);
    skep_odbc_release_client(statement);
    return true;
}

static SQLRETURN fail_to_find(SkepOdbcStatement *statement, const char *what, size_t number)
{
    return skep_odbc_report(statement, "07009", "The statement has no %s %zu.", what, number);
}

static void store_type(SkepOdbcType type, SQLSMALLINT *id, SQLULEN *size, SQLSMALLINT *scale,
                       SQLSMALLINT *nullable)
{
    skep_odbc_store_integer(id, sizeof *id, type.sql->id);
    skep_odbc_store_integer(size, sizeof *size, type.size);
    skep_odbc_store_integer(scale, sizeof *scale, type.scale);
    skep_odbc_store_integer(nullable, sizeof *nullable, SQL_NULLABLE);
}

SQLRETURN skep_odbc_describe_column(SkepOdbcStatement *statement, int number, SkepOdbcOutput name,
                                    SQLSMALLINT *type, SQLULEN *size, SQLSMALLINT *scale,
                                    SQLSMALLINT *nullable)
{
    if (!skep_odbc_describe(statement, statement))
        return SQL_ERROR;
    const SkepOdbcRecord *column = skep_odbc_record(&statement->columns, number);
    if (column == NULL)
        return fail_to_find(statement, "column", number);
    store_type(column->type, type, size, scale, nullable);
    return skep_odbc_give_text(statement, column->name, name);
}

SQLRETURN skep_odbc_get_column_attribute(SkepOdbcStatement *statement, int number, int field,
                                         SkepOdbcOutput text, SQLLEN *value)
{
    SkepOdbcAnswer answer = { 0 };
    SQLRETURN result = skep_odbc_get_field(statement, &statement->columns, number, field, &answer);
    if (result != SQL_SUCCESS)
        return result == SQL_NO_DATA ? fail_to_find(statement, "column", number) : result;
    if (answer.size == 0)
        return skep_odbc_give(statement, answer, text);
    skep_odbc_store_integer(value, sizeof *value, answer.number);
    return SQL_SUCCESS;
}

static bool find_targets(SkepOdbcStatement *statement)
{
    statement->is_canceled = false;
    const SkepOutcome *outcome = skep_odbc_run(statement, statement, statement->sql->target_query);
    if (outcome == NULL)
        return false;
    statement->targets = g_array_new(false, false, sizeof(SkepOdbcType));
    for (size_t i = 0; i < outcome->n_columns; i++) {
        SkepOdbcType type = type_of(outcome, i, NO_LIMIT);
        g_array_append_val(statement->targets, type);
    }
    skep_odbc_release_client(statement);
    return true;
}

/* An INSERT does not take text for a number, so it needs its columns' types. Elsewhere the server
 * casts text to what it is compared with. */
SQLRETURN skep_odbc_describe_parameter(SkepOdbcStatement *statement, size_t number,
                                       SQLSMALLINT *type, SQLULEN *size, SQLSMALLINT *scale,
                                       SQLSMALLINT *nullable)
{
    const SkepOdbcSql *sql = statement->sql;
    if (sql == NULL || number < 1 || number > sql->markers->len)
        return fail_to_find(statement, "parameter", number);
    if (sql->target_query != NULL && statement->targets == NULL && !statement->cursor.is_open &&
        !find_targets(statement))
        return SQL_ERROR;
    SkepOdbcType found = skep_odbc_type_from_name("STRING", NO_LIMIT);
    if (statement->targets != NULL && number <= statement->targets->len)
        found = g_array_index(statement->targets, SkepOdbcType, number - 1);
    store_type(found, type, size, scale, nullable);
    return SQL_SUCCESS;
}
