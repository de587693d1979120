/* application.c - runs the driver's Check suites. Usage: odbc-tests CONNECTION_STRING */
#include "odbc/application.h"

#include <stdio.h>
#include <stdlib.h>

#define TEXT_SIZE 2000

SQLHDBC connection;
SQLHSTMT statement;
static SQLHENV environment;
static char *connection_string;

static const char *diagnostic(int field, char *text)
{
    *text = '\0';
    SQLGetDiagField(SQL_HANDLE_STMT, statement, 1, field, text, TEXT_SIZE, NULL);
    return text;
}

const char *state(void)
{
    static char text[TEXT_SIZE];
    return diagnostic(SQL_DIAG_SQLSTATE, text);
}

const char *message(void)
{
    static char text[TEXT_SIZE];
    return diagnostic(SQL_DIAG_MESSAGE_TEXT, text);
}

SQLRETURN prepare(const char *sql)
{
    return SQLPrepare(statement, (SQLCHAR *) sql, SQL_NTS);
}

SQLRETURN execute(const char *sql)
{
    return SQLExecDirect(statement, (SQLCHAR *) sql, SQL_NTS);
}

void set_attribute(SQLINTEGER attribute, SQLULEN value)
{
    succeed(SQLSetStmtAttr(statement, attribute, (SQLPOINTER) value, 0));
}

const char *text_of(int column)
{
    static char text[TEXT_SIZE];
    SQLLEN length = 0;
    succeed(SQLGetData(statement, column, SQL_C_CHAR, text, sizeof text, &length));
    return length == SQL_NULL_DATA ? "NULL" : text;
}

const char *column_of(int column)
{
    static char list[TEXT_SIZE];
    *list = '\0';
    FILE *stream = fmemopen(list, sizeof list, "w");
    for (const char *separator = ""; SQLFetch(statement) == SQL_SUCCESS; separator = ",")
        fprintf(stream, "%s%s", separator, text_of(column));
    fclose(stream);
    ck_assert_str_eq(message(), "");
    succeed(SQLCloseCursor(statement));
    return list;
}

static void open_connection(void)
{
    SQLAllocHandle(SQL_HANDLE_ENV, NULL, &environment);
    SQLSetEnvAttr(environment, SQL_ATTR_ODBC_VERSION, (SQLPOINTER) SQL_OV_ODBC3_80, 0);
    SQLAllocHandle(SQL_HANDLE_DBC, environment, &connection);
    ck_assert_int_eq(SQLDriverConnect(connection, NULL, (SQLCHAR *) connection_string, SQL_NTS,
                                      NULL, 0, NULL, SQL_DRIVER_NOPROMPT),
                     SQL_SUCCESS);
    ck_assert_int_eq(SQLAllocHandle(SQL_HANDLE_STMT, connection, &statement), SQL_SUCCESS);
}

static void close_connection(void)
{
    ck_assert_int_eq(SQLFreeHandle(SQL_HANDLE_STMT, statement), SQL_SUCCESS);
    ck_assert_int_eq(SQLDisconnect(connection), SQL_SUCCESS);
    SQLFreeHandle(SQL_HANDLE_DBC, connection);
    SQLFreeHandle(SQL_HANDLE_ENV, environment);
}

Suite *suite_of(const char *name, TCase **tests)
{
    Suite *suite = suite_create(name);
    *tests = tcase_create(name);
    tcase_add_checked_fixture(*tests, open_connection, close_connection);
    tcase_set_timeout(*tests, 120); /* only to end a test that hangs */
    suite_add_tcase(suite, *tests);
    return suite;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return EXIT_FAILURE;
    connection_string = argv[1];
    SRunner *runner = srunner_create(states_suite());
    srunner_add_suite(runner, conversions_suite());
    srunner_add_suite(runner, parameters_suite());
    srunner_add_suite(runner, descriptions_suite());
    srunner_run_all(runner, CK_ENV);
    int n_failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return n_failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
