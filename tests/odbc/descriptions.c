/* descriptions.c - what the driver says of columns, tables, types and itself, and whether it holds.
 */
#include <stdio.h>
#include <string.h>

#include "odbc/application.h"

#define NAME(text) (SQLCHAR *) (text), SQL_NTS

START_TEST(a_query_is_described_without_running)
{
    static const struct {
        SQLSMALLINT type;
        SQLULEN size;
        SQLSMALLINT scale;
    } expected[] = { { SQL_BIGINT, 19 },
                     { SQL_DECIMAL, 3, 2 },
                     { SQL_WLONGVARCHAR, 65535 },
                     { SQL_LONGVARBINARY, 65535 },
                     { SQL_TYPE_TIMESTAMP, 26, 6 } };
    succeed(prepare("SELECT count(*) AS `größe`, 1.50, 'a', X'00', now() FROM (" ENDLESS_QUERY
                    ") WHERE ? > 0;"));
    for (int i = 0; i < N_ELEMENTS(expected); i++) {
        SQLSMALLINT type, scale;
        SQLULEN size;
        succeed(SQLDescribeCol(statement, i + 1, NULL, 0, NULL, &type, &size, &scale, NULL));
        ck_assert(type == expected[i].type && size == expected[i].size &&
                  scale == expected[i].scale);
    }
    SQLWCHAR name[4];
    SQLSMALLINT length;
    expect(SQLDescribeColW(statement, 1, name, 4, &length, NULL, NULL, NULL, NULL),
           SQL_SUCCESS_WITH_INFO, "01004");
    ck_assert_mem_eq(name, u"grö", sizeof name);
    ck_assert_int_eq(length, 5);
    expect(SQLDescribeCol(statement, 6, NULL, 0, NULL, NULL, NULL, NULL, NULL), SQL_ERROR, "07009");
}

static const char *find_tables(const char *pattern, const char *types)
{
    succeed(SQLTables(statement, NULL, 0, NAME("listed"), NAME(pattern), NAME(types)));
    return column_of(3);
}

START_TEST(tables_are_found_by_pattern_type_or_identifier)
{
    succeed(execute("CREATE DATABASE listed"));
    succeed(execute("CREATE TABLE listed.a_b (n INT NOT NULL, m DECIMAL(9,2)) USING parquet"));
    succeed(execute("CREATE VIEW listed.axb AS SELECT 1 AS n"));
    ck_assert_str_eq(find_tables("a_b", ""), "a_b,axb");
    ck_assert_str_eq(find_tables("a\\_b", ""), "a_b");
    ck_assert_str_eq(find_tables("a.b", ""), "");
    ck_assert_str_eq(find_tables("a*", ""), "");
    ck_assert_str_eq(find_tables("%", "'VIEW', 'SYNONYM'"), "axb");
    succeed(SQLTables(statement, NAME(""), NAME(SQL_ALL_SCHEMAS), NAME(""), NULL, 0));
    ck_assert_ptr_nonnull(strstr(column_of(2), "listed"));
    succeed(SQLTables(statement, NAME(""), NAME(""), NAME(""), NAME(SQL_ALL_TABLE_TYPES)));
    ck_assert_str_eq(column_of(4), "TABLE,VIEW");
    set_attribute(SQL_ATTR_METADATA_ID, SQL_TRUE);
    succeed(SQLColumns(statement, NAME(""), NAME("listed"), NAME("`A_B`"), NAME("n")));
    ck_assert_str_eq(column_of(18), "NO");
}

START_TEST(each_listed_type_makes_a_column)
{
    SQLHSTMT types;
    char name[32], parameters[32];
    SQLLEN has_parameters;
    succeed(SQLAllocHandle(SQL_HANDLE_STMT, connection, &types));
    succeed(SQLGetTypeInfo(types, SQL_ALL_TYPES));
    succeed(SQLBindCol(types, 1, SQL_C_CHAR, name, sizeof name, NULL));
    succeed(SQLBindCol(types, 6, SQL_C_CHAR, parameters, sizeof parameters, &has_parameters));
    int n_types = 0;
    for (; SQLFetch(types) == SQL_SUCCESS; n_types++) {
        char sql[100];
        snprintf(sql, sizeof sql, "CREATE OR REPLACE TABLE typed (c %s%s)", name,
                 has_parameters > 0 ? "(5)" : "");
        succeed(execute(sql));
        succeed(SQLColumns(statement, NULL, 0, NULL, 0, NAME("typed"), NULL, 0));
        ck_assert_str_eq(column_of(6), name);
    }
    ck_assert_int_gt(n_types, 15);
}

typedef struct {
    SQLUINTEGER bit;
    const char *call, *answer;
} Function;

static const Function string_functions[] = {
    { SQL_FN_STR_ASCII, "ASCII('AB')", "65" },
    { SQL_FN_STR_BIT_LENGTH, "BIT_LENGTH('ab')", "16" },
    { SQL_FN_STR_CHAR, "CHAR(65)", "A" },
    { SQL_FN_STR_CHAR_LENGTH, "CHAR_LENGTH('é ')", "2" },
    { SQL_FN_STR_CHARACTER_LENGTH, "CHARACTER_LENGTH('é')", "1" },
    { SQL_FN_STR_CONCAT, "CONCAT('a', NULL)", "NULL" },
    { SQL_FN_STR_INSERT, "INSERT('abcd', 2, 2, 'X')", "aXd" },
    { SQL_FN_STR_LCASE, "LCASE('A')", "a" },
    { SQL_FN_STR_LEFT, "LEFT('abc', 2)", "ab" },
    { SQL_FN_STR_LENGTH, "LENGTH(' a  ')", "2" },
    { SQL_FN_STR_LOCATE, "LOCATE('a', 'aba', 2)", "3" },
    { SQL_FN_STR_LOCATE_2, "LOCATE('b', 'aba')", "2" },
    { SQL_FN_STR_LTRIM, "LTRIM(' a ')", "a " },
    { SQL_FN_STR_OCTET_LENGTH, "OCTET_LENGTH('é')", "2" },
    { SQL_FN_STR_POSITION, "POSITION('b' IN 'ab')", "2" },
    { SQL_FN_STR_REPEAT, "REPEAT('a', 2)", "aa" },
    { SQL_FN_STR_REPLACE, "REPLACE('a.', '.', 'b')", "ab" },
    { SQL_FN_STR_RIGHT, "RIGHT('abc', 2)", "bc" },
    { SQL_FN_STR_RTRIM, "RTRIM(' a ')", " a" },
    { SQL_FN_STR_SOUNDEX, "SOUNDEX('Robert')", "R163" },
    { SQL_FN_STR_SPACE, "SPACE(2)", "  " },
    { SQL_FN_STR_SUBSTRING, "SUBSTRING('abcd', 2, 2)", "bc" },
    { SQL_FN_STR_UCASE, "UCASE('a')", "A" },
    { 0 },
};

static const Function numeric_functions[] = {
    { SQL_FN_NUM_ABS, "ABS(-2)", "2" },
    { SQL_FN_NUM_ACOS, "ACOS(1)", "0.0" },
    { SQL_FN_NUM_ASIN, "ASIN(0)", "0.0" },
    { SQL_FN_NUM_ATAN, "ATAN(0)", "0.0" },
    { SQL_FN_NUM_ATAN2, "ATAN2(1, 1) > 0.78", "1" },
    { SQL_FN_NUM_CEILING, "CEILING(1.2)", "2" },
    { SQL_FN_NUM_COS, "COS(0)", "1.0" },
    { SQL_FN_NUM_COT, "COT(1) BETWEEN 0.64 AND 0.65", "1" },
    { SQL_FN_NUM_DEGREES, "DEGREES({fn PI()})", "180.0" },
    { SQL_FN_NUM_EXP, "EXP(0)", "1.0" },
    { SQL_FN_NUM_FLOOR, "FLOOR(-1.2)", "-2" },
    { SQL_FN_NUM_LOG, "LOG(3) BETWEEN 1.09 AND 1.1", "1" },
    { SQL_FN_NUM_LOG10, "LOG10(100)", "2.0" },
    { SQL_FN_NUM_MOD, "MOD(-7, 3)", "-1" },
    { SQL_FN_NUM_PI, "PI()", "3.141592653589793" },
    { SQL_FN_NUM_POWER, "POWER(2, 3)", "8.0" },
    { SQL_FN_NUM_RADIANS, "RADIANS(180)", "3.141592653589793" },
    { SQL_FN_NUM_RAND, "RAND(1) < 1", "1" },
    { SQL_FN_NUM_ROUND, "ROUND(150, -2)", "200" },
    { SQL_FN_NUM_SIGN, "SIGN(-3) = -1", "1" },
    { SQL_FN_NUM_SIN, "SIN(0)", "0.0" },
    { SQL_FN_NUM_SQRT, "SQRT(9)", "3.0" },
    { SQL_FN_NUM_TAN, "TAN(0)", "0.0" },
    { SQL_FN_NUM_TRUNCATE, "TRUNCATE(-1.29, 1)", "-1.2" },
    { 0 },
};

#define MONDAY "{ts '2024-04-08 09:10:11'}"

static const Function time_functions[] = {
    { SQL_FN_TD_CURDATE, "CURDATE() > {d '2020-01-01'}", "1" },
    { SQL_FN_TD_CURRENT_DATE, "CURRENT_DATE() > {d '2020-01-01'}", "1" },
    { SQL_FN_TD_CURRENT_TIME, "CURRENT_TIME(0) >= {t '00:00:00'}", "1" },
    { SQL_FN_TD_CURRENT_TIMESTAMP, "CURRENT_TIMESTAMP(3) > " MONDAY, "1" },
    { SQL_FN_TD_CURRENT_TIMESTAMP, "CURRENT_TIMESTAMP > " MONDAY, "1" },
    { SQL_FN_TD_CURTIME, "CURTIME() >= {t '00:00:00'}", "1" },
    { SQL_FN_TD_DAYNAME, "DAYNAME(" MONDAY ")", "Monday" },
    { SQL_FN_TD_DAYOFMONTH, "DAYOFMONTH(" MONDAY ")", "8" },
    { SQL_FN_TD_DAYOFWEEK, "DAYOFWEEK(" MONDAY ")", "2" },
    { SQL_FN_TD_DAYOFYEAR, "DAYOFYEAR(" MONDAY ")", "99" },
    { SQL_FN_TD_EXTRACT, "EXTRACT(MINUTE FROM " MONDAY ")", "10" },
    { SQL_FN_TD_HOUR, "HOUR({t '09:10:11'})", "9" },
    { SQL_FN_TD_MINUTE, "MINUTE(" MONDAY ")", "10" },
    { SQL_FN_TD_MONTH, "MONTH(" MONDAY ")", "4" },
    { SQL_FN_TD_MONTHNAME, "MONTHNAME(" MONDAY ")", "April" },
    { SQL_FN_TD_NOW, "NOW() > " MONDAY, "1" },
    { SQL_FN_TD_QUARTER, "QUARTER(" MONDAY ")", "2" },
    { SQL_FN_TD_SECOND, "SECOND(" MONDAY ")", "11" },
    { SQL_FN_TD_TIMESTAMPADD, "TIMESTAMPADD(SQL_TSI_QUARTER, 1, " MONDAY ")",
      "2024-07-08 09:10:11" },
    { SQL_FN_TD_TIMESTAMPDIFF, "TIMESTAMPDIFF(SQL_TSI_WEEK, {d '2024-03-25'}, " MONDAY ")", "2" },
    { SQL_FN_TD_WEEK, "WEEK(" MONDAY ")", "15" },
    { SQL_FN_TD_YEAR, "YEAR(" MONDAY ")", "2024" },
    { 0 },
};

static const Function system_functions[] = {
    { SQL_FN_SYS_DBNAME, "DATABASE()", "default" },
    { SQL_FN_SYS_IFNULL, "IFNULL(NULL, 1)", "1" },
    { SQL_FN_SYS_USERNAME, "USER() <> ''", "1" },
    { 0 },
};

static const struct {
    SQLUSMALLINT info_type;
    const Function *functions;
} families[] = {
    { SQL_STRING_FUNCTIONS, string_functions },
    { SQL_NUMERIC_FUNCTIONS, numeric_functions },
    { SQL_TIMEDATE_FUNCTIONS, time_functions },
    { SQL_SYSTEM_FUNCTIONS, system_functions },
};

static SQLUINTEGER mask_of(SQLUSMALLINT info_type)
{
    SQLUINTEGER mask = 0;
    ck_assert_int_eq(SQLGetInfo(connection, info_type, &mask, sizeof mask, NULL), SQL_SUCCESS);
    return mask;
}

START_TEST(the_functions_that_it_claims_are_those_that_work)
{
    SQLUINTEGER working = 0;
    for (const Function *function = families[_i].functions; function->bit != 0; function++) {
        char sql[200];
        snprintf(sql, sizeof sql, "SELECT {fn %s}", function->call);
        succeed(execute(sql));
        ck_assert_str_eq(column_of(1), function->answer);
        working |= function->bit;
    }
    ck_assert_uint_eq(mask_of(families[_i].info_type), working);
}

static const struct {
    const char *name, *value;
    SQLUSMALLINT info_type;
    SQLUINTEGER bit;
} convertible[] = {
    { "SQL_BIT", "true", SQL_CONVERT_BIT, SQL_CVT_BIT },
    { "SQL_TINYINT", "1Y", SQL_CONVERT_TINYINT, SQL_CVT_TINYINT },
    { "SQL_SMALLINT", "1S", SQL_CONVERT_SMALLINT, SQL_CVT_SMALLINT },
    { "SQL_INTEGER", "1", SQL_CONVERT_INTEGER, SQL_CVT_INTEGER },
    { "SQL_BIGINT", "1L", SQL_CONVERT_BIGINT, SQL_CVT_BIGINT },
    { "SQL_REAL", "1F", SQL_CONVERT_REAL, SQL_CVT_REAL },
    { "SQL_DOUBLE", "1D", SQL_CONVERT_DOUBLE, SQL_CVT_DOUBLE },
    { "SQL_DECIMAL", "1.0", SQL_CONVERT_DECIMAL, SQL_CVT_DECIMAL },
    { "SQL_WVARCHAR", "string(NULL)", SQL_CONVERT_WVARCHAR, SQL_CVT_WVARCHAR },
    { "SQL_VARBINARY", "X'41'", SQL_CONVERT_VARBINARY, SQL_CVT_VARBINARY },
    { "SQL_DATE", "{d '2024-04-08'}", SQL_CONVERT_DATE, SQL_CVT_DATE },
    { "SQL_TIMESTAMP", MONDAY, SQL_CONVERT_TIMESTAMP, SQL_CVT_TIMESTAMP },
};

START_TEST(the_conversions_that_it_claims_work)
{
    for (int from = 0; from < N_ELEMENTS(convertible); from++) {
        SQLUINTEGER claimed = mask_of(convertible[from].info_type);
        ck_assert(claimed & SQL_CVT_WVARCHAR);
        for (int to = 0; to < N_ELEMENTS(convertible); to++) {
            char sql[100];
            snprintf(sql, sizeof sql, "SELECT {fn CONVERT(%s, %s)}", convertible[from].value,
                     convertible[to].name);
            if (claimed & convertible[to].bit)
                succeed(execute(sql));
            succeed(SQLFreeStmt(statement, SQL_CLOSE));
        }
    }
}

/* The standard numbers them in these runs. */
START_TEST(it_answers_every_type_of_information)
{
    static const SQLUSMALLINT runs[][2] = { { 0, 2 },        { 6, 75 },    { 77, 134 },
                                            { 136, 170 },    { 172, 173 }, { 10000, 10005 },
                                            { 10021, 10023 } };
    for (int i = 0; i < N_ELEMENTS(runs); i++) {
        for (SQLUSMALLINT type = runs[i][0]; type <= runs[i][1]; type++) {
            char answer[1000];
            SQLRETURN result = SQLGetInfo(connection, type, answer, sizeof answer, NULL);
            ck_assert_msg(result == SQL_SUCCESS, "type %d", type);
        }
    }
}

Suite *descriptions_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("descriptions", &tests);
    tcase_add_test(tests, a_query_is_described_without_running);
    tcase_add_test(tests, tables_are_found_by_pattern_type_or_identifier);
    tcase_add_test(tests, each_listed_type_makes_a_column);
    tcase_add_loop_test(tests, the_functions_that_it_claims_are_those_that_work, 0,
                        N_ELEMENTS(families));
    tcase_add_test(tests, the_conversions_that_it_claims_work);
    tcase_add_test(tests, it_answers_every_type_of_information);
    return suite;
}
