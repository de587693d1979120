/* states.c - the standard's state rules, fetching in blocks and pieces, cancel and descriptors. */
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "odbc/application.h"

#define FIVE_ROWS "SELECT id, nullif(repeat('x', id), '') FROM range(5) ORDER BY id"

START_TEST(a_new_statement_has_nothing_to_run_or_read)
{
    SQLSMALLINT count;
    expect(SQLExecute(statement), SQL_ERROR, "HY010");
    expect(SQLFetch(statement), SQL_ERROR, "HY010");
    expect(SQLNumResultCols(statement, &count), SQL_ERROR, "HY010");
    expect(SQLCloseCursor(statement), SQL_ERROR, "24000");
    succeed(SQLFreeStmt(statement, SQL_CLOSE));
    succeed(SQLCancel(statement));
}

START_TEST(an_open_cursor_must_be_closed_first)
{
    char text[8];
    succeed(execute(FIVE_ROWS));
    expect(SQLGetData(statement, 1, SQL_C_CHAR, text, sizeof text, NULL), SQL_ERROR, "24000");
    expect(execute("SELECT 1"), SQL_ERROR, "24000");
    succeed(SQLFetch(statement));
    expect(prepare("SELECT 1"), SQL_ERROR, "24000");
    expect(SQLTables(statement, NULL, 0, NULL, 0, NULL, 0, NULL, 0), SQL_ERROR, "24000");
    ck_assert_str_eq(column_of(1), "1,2,3,4");
    succeed(execute("SELECT 1"));
}

START_TEST(after_the_last_row_there_is_no_data)
{
    char text[8];
    succeed(execute("SELECT 1"));
    succeed(SQLFetch(statement));
    expect(SQLGetData(statement, 2, SQL_C_CHAR, text, sizeof text, NULL), SQL_ERROR, "07009");
    expect(SQLFetch(statement), SQL_NO_DATA, "");
    expect(SQLFetch(statement), SQL_NO_DATA, "");
    expect(SQLGetData(statement, 1, SQL_C_CHAR, text, sizeof text, NULL), SQL_ERROR, "24000");
    expect(SQLMoreResults(statement), SQL_NO_DATA, "");
    succeed(execute("SELECT 2"));
    ck_assert_str_eq(column_of(1), "2");
}

START_TEST(a_prepared_statement_outlasts_its_cursor_and_a_failure)
{
    SQLINTEGER divisor = 2;
    succeed(prepare("SELECT 8 DIV ? FROM range(50000)"));
    expect(SQLExecute(statement), SQL_ERROR, "07002");
    succeed(SQLBindParameter(statement, 1, SQL_PARAM_INPUT, SQL_C_SLONG, SQL_INTEGER, 0, 0,
                             &divisor, 0, NULL));
    succeed(SQLExecute(statement));
    succeed(SQLFetch(statement));
    ck_assert_str_eq(text_of(1), "4");
    succeed(SQLCloseCursor(statement));
    divisor = 0;
    expect(SQLExecute(statement), SQL_ERROR, "22012");
    divisor = 8;
    succeed(SQLExecute(statement));
    succeed(SQLFetch(statement));
    ck_assert_str_eq(text_of(1), "1");
}

START_TEST(a_change_has_a_row_count_and_no_cursor)
{
    SQLLEN n_rows;
    SQLSMALLINT n_columns;
    succeed(execute("CREATE TABLE counted (n INT) USING parquet"));
    succeed(execute("INSERT INTO counted VALUES (1), (2), (3)"));
    succeed(SQLRowCount(statement, &n_rows));
    succeed(SQLNumResultCols(statement, &n_columns));
    ck_assert(n_rows == 3 && n_columns == 0);
    expect(SQLFetch(statement), SQL_ERROR, "24000");
    succeed(execute("DELETE FROM counted WHERE n > 1"));
    succeed(SQLRowCount(statement, &n_rows));
    ck_assert_int_eq(n_rows, 2);
    expect(execute("UPDATE counted SET n = 0 WHERE n > 1"), SQL_NO_DATA, "");
}

static const struct {
    const char *sql, *state;
} failures[] = {
    { "SELEC 1", "42000" },          { "SELECT * FROM nowhere", "42S02" },
    { "SELECT nothing", "42S22" },   { "SELECT int('x')", "22018" },
    { "SELECT 127Y + 1Y", "22003" }, { "SELECT {fn UCASE('a')", "42000" },
    { "{call f()}", "HYC00" },       { "SELECT '\xff'", "22021" },
};

START_TEST(a_failure_has_odbcs_state_and_the_next_call_clears_it)
{
    expect(execute(failures[_i].sql), SQL_ERROR, failures[_i].state);
    succeed(execute("SELECT 1"));
}

START_TEST(cursors_only_go_forward)
{
    expect(SQLSetStmtAttr(statement, SQL_ATTR_CURSOR_TYPE, (SQLPOINTER) SQL_CURSOR_STATIC, 0),
           SQL_SUCCESS_WITH_INFO, "01S02");
    set_attribute(SQL_ATTR_MAX_ROWS, 3);
    succeed(execute(FIVE_ROWS));
    expect(SQLFetchScroll(statement, SQL_FETCH_PRIOR, 0), SQL_ERROR, "HY106");
    ck_assert_str_eq(column_of(1), "0,1,2");
}

START_TEST(a_block_by_columns)
{
    SQLINTEGER numbers[3];
    char texts[3][3];
    SQLLEN lengths[3];
    SQLUSMALLINT statuses[3];
    SQLULEN n_fetched;
    set_attribute(SQL_ATTR_ROW_ARRAY_SIZE, 3);
    set_attribute(SQL_ATTR_ROW_STATUS_PTR, (SQLULEN) statuses);
    set_attribute(SQL_ATTR_ROWS_FETCHED_PTR, (SQLULEN) &n_fetched);
    succeed(SQLBindCol(statement, 1, SQL_C_SLONG, numbers, 0, NULL));
    succeed(SQLBindCol(statement, 2, SQL_C_CHAR, texts, sizeof texts[0], lengths));
    succeed(execute(FIVE_ROWS));
    succeed(SQLFetch(statement));
    ck_assert(n_fetched == 3 && numbers[2] == 2 && lengths[0] == SQL_NULL_DATA);
    ck_assert_str_eq(texts[2], "xx");
    expect(SQLFetch(statement), SQL_SUCCESS_WITH_INFO, "01004");
    ck_assert(n_fetched == 2 && numbers[1] == 4 && lengths[1] == 4);
    ck_assert(statuses[1] == SQL_ROW_SUCCESS_WITH_INFO && statuses[2] == SQL_ROW_NOROW);
    ck_assert_str_eq(texts[1], "xx");
    expect(SQLFetch(statement), SQL_NO_DATA, "");
}

START_TEST(a_block_by_rows_with_an_offset)
{
    struct {
        SQLBIGINT number;
        char text[8];
        SQLLEN length;
    } rows[4] = { 0 };
    SQLLEN offset = 0;
    set_attribute(SQL_ATTR_ROW_ARRAY_SIZE, 2);
    set_attribute(SQL_ATTR_ROW_BIND_TYPE, sizeof rows[0]);
    set_attribute(SQL_ATTR_ROW_BIND_OFFSET_PTR, (SQLULEN) &offset);
    succeed(SQLBindCol(statement, 1, SQL_C_SBIGINT, &rows[0].number, 0, NULL));
    succeed(
        SQLBindCol(statement, 2, SQL_C_CHAR, rows[0].text, sizeof rows[0].text, &rows[0].length));
    succeed(execute(FIVE_ROWS));
    succeed(SQLFetch(statement));
    offset = 2 * sizeof rows[0];
    succeed(SQLFetch(statement));
    ck_assert(rows[0].length == SQL_NULL_DATA && rows[1].number == 1 && rows[3].number == 3);
    ck_assert_str_eq(rows[3].text, "xxx");
}

START_TEST(a_bad_value_spoils_only_its_row_of_a_block)
{
    SQLSCHAR numbers[3];
    SQLUSMALLINT statuses[3];
    SQLLEN row;
    set_attribute(SQL_ATTR_ROW_ARRAY_SIZE, 3);
    set_attribute(SQL_ATTR_ROW_STATUS_PTR, (SQLULEN) statuses);
    succeed(SQLBindCol(statement, 1, SQL_C_STINYINT, numbers, 0, NULL));
    succeed(execute("SELECT explode(array(1, 300, 3))"));
    expect(SQLFetch(statement), SQL_SUCCESS_WITH_INFO, "22003");
    ck_assert(statuses[0] == SQL_ROW_SUCCESS && statuses[1] == SQL_ROW_ERROR && numbers[2] == 3);
    SQLGetDiagField(SQL_HANDLE_STMT, statement, 1, SQL_DIAG_ROW_NUMBER, &row, 0, NULL);
    ck_assert_int_eq(row, 2);
}

START_TEST(a_null_needs_an_indicator_until_the_column_is_unbound)
{
    SQLINTEGER number;
    succeed(SQLBindCol(statement, 1, SQL_C_SLONG, &number, 0, NULL));
    succeed(execute("SELECT int(NULL) FROM range(2)"));
    expect(SQLFetch(statement), SQL_ERROR, "22002");
    succeed(SQLFreeStmt(statement, SQL_UNBIND));
    ck_assert_str_eq(column_of(1), "NULL");
}

START_TEST(a_value_comes_in_pieces)
{
    char text[4];
    SQLLEN left;
    succeed(execute("SELECT 'abcdefg', 1"));
    succeed(SQLFetch(statement));
    expect(SQLGetData(statement, 1, SQL_C_CHAR, text, 0, &left), SQL_SUCCESS_WITH_INFO, "01004");
    for (int i = 0; i < 2; i++) {
        expect(SQLGetData(statement, 1, SQL_C_CHAR, text, sizeof text, &left),
               SQL_SUCCESS_WITH_INFO, "01004");
        ck_assert_int_eq(left, 7 - 3 * i);
        ck_assert_str_eq(text, i == 0 ? "abc" : "def");
    }
    ck_assert_str_eq(text_of(1), "g");
    expect(SQLGetData(statement, 1, SQL_C_CHAR, text, sizeof text, &left), SQL_NO_DATA, "");
    ck_assert_str_eq(text_of(2), "1");
    ck_assert_str_eq(text_of(1), "abcdefg");
}

static void *cancel_until(void *is_over)
{
    while (!*(atomic_bool *) is_over) {
        usleep(20000);
        SQLCancelHandle(SQL_HANDLE_STMT, statement);
    }
    return NULL;
}

START_TEST(another_thread_cancels)
{
    atomic_bool is_over = false;
    pthread_t thread;
    pthread_create(&thread, NULL, cancel_until, &is_over);
    SQLRETURN result = execute(ENDLESS_QUERY);
    is_over = true;
    pthread_join(thread, NULL);
    ck_assert_int_eq(result, SQL_ERROR);
    succeed(execute("SELECT 1"));
}

START_TEST(a_timeout_ends_the_statement_and_not_the_connection)
{
    set_attribute(SQL_ATTR_QUERY_TIMEOUT, 1);
    expect(execute(ENDLESS_QUERY), SQL_ERROR, "HYT00");
    set_attribute(SQL_ATTR_QUERY_TIMEOUT, 0);
    succeed(execute("SELECT 1"));
}

START_TEST(closing_stops_a_query_that_has_no_end)
{
    succeed(execute("SELECT id FROM range(1000000000000000) WHERE id < 9000000 OR hash(id) = id"));
    succeed(SQLFetch(statement));
    succeed(SQLCloseCursor(statement));
    succeed(execute("SELECT 1"));
}

START_TEST(a_descriptor_of_the_applications_binds_until_it_is_freed)
{
    SQLHDESC descriptor, own;
    SQL_NUMERIC_STRUCT number = { 0 };
    succeed(SQLGetStmtAttr(statement, SQL_ATTR_APP_ROW_DESC, &own, 0, NULL));
    ck_assert_int_eq(SQLFreeHandle(SQL_HANDLE_DESC, own), SQL_ERROR);
    succeed(SQLAllocHandle(SQL_HANDLE_DESC, connection, &descriptor));
    succeed(
        SQLSetDescRec(descriptor, 1, SQL_C_NUMERIC, 0, sizeof number, 5, 2, &number, NULL, NULL));
    set_attribute(SQL_ATTR_APP_ROW_DESC, (SQLULEN) descriptor);
    succeed(execute("SELECT explode(array(-1.5, 2))"));
    succeed(SQLFetch(statement));
    ck_assert(number.val[0] == 150 && number.sign == 0 && number.scale == 2);
    succeed(SQLFreeHandle(SQL_HANDLE_DESC, descriptor));
    ck_assert_str_eq(column_of(1), "2.0");
    ck_assert_int_eq(number.val[0], 150);
}

Suite *states_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("states", &tests);
    tcase_add_test(tests, a_new_statement_has_nothing_to_run_or_read);
    tcase_add_test(tests, an_open_cursor_must_be_closed_first);
    tcase_add_test(tests, after_the_last_row_there_is_no_data);
    tcase_add_test(tests, a_prepared_statement_outlasts_its_cursor_and_a_failure);
    tcase_add_test(tests, a_change_has_a_row_count_and_no_cursor);
    tcase_add_loop_test(tests, a_failure_has_odbcs_state_and_the_next_call_clears_it, 0,
                        N_ELEMENTS(failures));
    tcase_add_test(tests, cursors_only_go_forward);
    tcase_add_test(tests, a_block_by_columns);
    tcase_add_test(tests, a_block_by_rows_with_an_offset);
    tcase_add_test(tests, a_bad_value_spoils_only_its_row_of_a_block);
    tcase_add_test(tests, a_null_needs_an_indicator_until_the_column_is_unbound);
    tcase_add_test(tests, a_value_comes_in_pieces);
    tcase_add_test(tests, another_thread_cancels);
    tcase_add_test(tests, a_timeout_ends_the_statement_and_not_the_connection);
    tcase_add_test(tests, closing_stops_a_query_that_has_no_end);
    tcase_add_test(tests, a_descriptor_of_the_applications_binds_until_it_is_freed);
    return suite;
}
