/* parameters.c - from C's types to SQL's, parameter arrays, and values that come late. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "odbc/application.h"

#define VALUE(type, ...)                                                                           \
    &(type)                                                                                        \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

static const struct {
    SQLSMALLINT c_type;
    const void *value;
    SQLSMALLINT sql_type;
    const char *answer; /* the type and the value that the server saw, or a state */
} conversions[] = {
    { SQL_C_CHAR, "it's", SQL_VARCHAR, "string it's" },
    { SQL_C_WCHAR, u"é🐝\\", SQL_WVARCHAR, "string é🐝\\" },
    { SQL_C_WCHAR, u"\xd83d", SQL_WVARCHAR, "22018" },
    { SQL_C_CHAR, " -12 ", SQL_SMALLINT, "smallint -12" },
    { SQL_C_CHAR, "1.5", SQL_INTEGER, "22001" },
    { SQL_C_CHAR, "128", SQL_TINYINT, "22003" },
    { SQL_C_CHAR, "1 OR 1", SQL_INTEGER, "22018" },
    { SQL_C_CHAR, "1) --", SQL_DECIMAL, "22018" },
    { SQL_C_CHAR, "-12.50", SQL_DECIMAL, "decimal(4,2) -12.50" },
    { SQL_C_CHAR, "4142", SQL_VARBINARY, "binary AB" },
    { SQL_C_CHAR, "41'", SQL_VARBINARY, "22018" },
    { SQL_C_CHAR, "2020-02-29", SQL_TYPE_DATE, "date 2020-02-29" },
    { SQL_C_CHAR, "2020-02-30", SQL_TYPE_DATE, "22018" },
    { SQL_C_BIT, VALUE(uint8_t, 1), SQL_BIT, "boolean true" },
    { SQL_C_STINYINT, VALUE(int8_t, -1), SQL_VARCHAR, "string -1" },
    { SQL_C_SBIGINT, VALUE(int64_t, INT64_MIN), SQL_BIGINT, "bigint -9223372036854775808" },
    { SQL_C_UBIGINT, VALUE(uint64_t, UINT64_MAX), SQL_BIGINT, "22003" },
    { SQL_C_UBIGINT, VALUE(uint64_t, UINT64_MAX), SQL_DECIMAL,
      "decimal(20,0) 18446744073709551615" },
    { SQL_C_SLONG, VALUE(int32_t, 2), SQL_BIT, "22003" },
    { SQL_C_SLONG, VALUE(int32_t, 2), SQL_TYPE_DATE, "07006" },
    { SQL_C_FLOAT, VALUE(float, 0.1F), SQL_REAL, "float 0.1" },
    { SQL_C_DOUBLE, VALUE(double, 1e300), SQL_DOUBLE, "double 1.0E300" },
    { SQL_C_DOUBLE, VALUE(double, 1e300), SQL_REAL, "22003" },
    { SQL_C_NUMERIC, VALUE(SQL_NUMERIC_STRUCT, 5, 2, 0, { 2, 1 }), SQL_DECIMAL,
      "decimal(3,2) -2.58" },
    { SQL_C_TYPE_DATE, VALUE(SQL_DATE_STRUCT, 2020, 1, 2), SQL_TYPE_TIMESTAMP,
      "timestamp 2020-01-02 00:00:00" },
    { SQL_C_TYPE_TIME, VALUE(SQL_TIME_STRUCT, 3, 4, 5), SQL_TYPE_TIME, "time(6) 03:04:05" },
    { SQL_C_TYPE_TIMESTAMP, VALUE(SQL_TIMESTAMP_STRUCT, 2020, 1, 2, 3, 4, 5, 6000),
      SQL_TYPE_TIMESTAMP, "timestamp 2020-01-02 03:04:05.000006" },
    { SQL_C_TYPE_TIMESTAMP, VALUE(SQL_TIMESTAMP_STRUCT, 2020, 1, 2, 3, 4, 5, 6), SQL_TYPE_TIMESTAMP,
      "22008" },
    { SQL_C_TYPE_TIMESTAMP, VALUE(SQL_TIMESTAMP_STRUCT, 2020, 1, 2, 3), SQL_TYPE_DATE, "22008" },
};

static void bind(SQLSMALLINT c_type, SQLSMALLINT sql_type, const void *data, SQLLEN *length)
{
    succeed(SQLBindParameter(statement, 1, SQL_PARAM_INPUT, c_type, sql_type, 0, 0, (void *) data,
                             0, length));
}

START_TEST(values_convert)
{
    succeed(prepare("SELECT typeof(v) || ' ' || string(v) FROM (SELECT ? AS v)"));
    for (int i = 0; i < N_ELEMENTS(conversions); i++) {
        bind(conversions[i].c_type, conversions[i].sql_type, conversions[i].value, NULL);
        const char *answer = SQLExecute(statement) == SQL_SUCCESS ? column_of(1) : state();
        ck_assert_str_eq(answer, conversions[i].answer);
    }
}

/* Random runs of all that means something to a scanner, under each way of reading literals. */
START_TEST(text_stays_text)
{
    static const char *const settings[] = { "SET x = y",
                                            "SET spark.sql.parser.escapedStringLiterals = true" };
    static const char *const pieces[] = { "'",    "\"", "`",  "\\", "$",  "{", "}",
                                          "${x}", "?",  "--", "/*", "*/", ";", "\n",
                                          "{fn ", "%",  "x",  " ",  "🐝" };
    SQLRETURN result = execute(settings[_i]);
    ck_assert_msg(result == SQL_SUCCESS, "%s", message());
    succeed(SQLCloseCursor(statement));
    succeed(prepare("SELECT {fn IFNULL(?, '?')} /* ? */"));
    unsigned seed = 7;
    for (int i = 0; i < 150; i++) {
        char text[64] = "";
        char *end = text;
        for (int n = rand_r(&seed) % 6; n > 0; n--)
            end = stpcpy(end, pieces[rand_r(&seed) % N_ELEMENTS(pieces)]);
        bind(SQL_C_CHAR, SQL_VARCHAR, text, NULL);
        succeed(SQLExecute(statement));
        ck_assert_str_eq(column_of(1), text);
    }
}

START_TEST(an_array_by_rows_skips_what_is_to_be_ignored)
{
    struct {
        SQLINTEGER number;
        SQLLEN indicator;
    } rows[] = { { 1, 0 }, { 2, 0 }, { 3, SQL_NULL_DATA }, { 4, 0 } };
    SQLUSMALLINT statuses[4], operations[4] = { [1] = SQL_PARAM_IGNORE };
    SQLULEN n_processed;
    SQLLEN n_rows;
    succeed(execute("CREATE TABLE batched (n INT)"));
    set_attribute(SQL_ATTR_PARAMSET_SIZE, 4);
    set_attribute(SQL_ATTR_PARAM_BIND_TYPE, sizeof rows[0]);
    set_attribute(SQL_ATTR_PARAM_OPERATION_PTR, (SQLULEN) operations);
    set_attribute(SQL_ATTR_PARAM_STATUS_PTR, (SQLULEN) statuses);
    set_attribute(SQL_ATTR_PARAMS_PROCESSED_PTR, (SQLULEN) &n_processed);
    bind(SQL_C_SLONG, SQL_INTEGER, &rows[0].number, &rows[0].indicator);
    succeed(execute("INSERT INTO batched VALUES (?);"));
    succeed(SQLRowCount(statement, &n_rows));
    ck_assert(n_rows == 3 && n_processed == 4);
    ck_assert(statuses[1] == SQL_PARAM_UNUSED && statuses[3] == SQL_PARAM_SUCCESS);
    set_attribute(SQL_ATTR_PARAMSET_SIZE, 1);
    succeed(execute("SELECT n FROM batched ORDER BY n"));
    ck_assert_str_eq(column_of(1), "NULL,1,4");
}

START_TEST(a_failure_ends_an_array_and_the_statuses_say_what_was_done)
{
    SQLINTEGER divisors[] = { 2, 0, 4 };
    SQLUSMALLINT statuses[3];
    succeed(execute("CREATE TABLE quotients (n BIGINT)"));
    set_attribute(SQL_ATTR_PARAMSET_SIZE, 3);
    set_attribute(SQL_ATTR_PARAM_STATUS_PTR, (SQLULEN) statuses);
    bind(SQL_C_SLONG, SQL_INTEGER, divisors, NULL);
    expect(execute("INSERT INTO quotients SELECT 8 DIV ?"), SQL_ERROR, "22012");
    ck_assert(statuses[0] == SQL_PARAM_SUCCESS && statuses[1] == SQL_PARAM_ERROR &&
              statuses[2] == SQL_PARAM_UNUSED);
    set_attribute(SQL_ATTR_PARAMSET_SIZE, 1);
    succeed(execute("SELECT n FROM quotients"));
    ck_assert_str_eq(column_of(1), "4");
}

START_TEST(a_value_comes_late_or_is_given_up)
{
    SQLLEN length = SQL_DATA_AT_EXEC;
    SQLPOINTER token;
    bind(SQL_C_CHAR, SQL_LONGVARCHAR, "token", &length);
    succeed(prepare("SELECT ?"));
    expect(SQLPutData(statement, "early", SQL_NTS), SQL_ERROR, "HY010");
    expect(SQLExecute(statement), SQL_NEED_DATA, "");
    expect(SQLFetch(statement), SQL_ERROR, "HY010");
    succeed(SQLCancel(statement));
    expect(SQLExecute(statement), SQL_NEED_DATA, "");
    expect(SQLParamData(statement, &token), SQL_NEED_DATA, "");
    ck_assert_str_eq(token, "token");
    succeed(SQLPutData(statement, "ab'!", 3));
    succeed(SQLPutData(statement, "cd", SQL_NTS));
    succeed(SQLParamData(statement, &token));
    ck_assert_str_eq(column_of(1), "ab'cd");
}

Suite *parameters_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("parameters", &tests);
    tcase_add_test(tests, values_convert);
    tcase_add_loop_test(tests, text_stays_text, 0, 2);
    tcase_add_test(tests, an_array_by_rows_skips_what_is_to_be_ignored);
    tcase_add_test(tests, a_failure_ends_an_array_and_the_statuses_say_what_was_done);
    tcase_add_test(tests, a_value_comes_late_or_is_given_up);
    return suite;
}
