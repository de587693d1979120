/* conversions.c - from SQL's types to C's, by the tables of the standard's appendix D. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "odbc/application.h"

#define VALUE(type, ...) &(type){ __VA_ARGS__ }, sizeof(type)
/* With the terminator. */
#define TEXT(text) text, sizeof text
#define BYTES(text) text, sizeof text - 1

typedef struct {
    const char *sql;
    SQLSMALLINT c_type;
    const char *state;
    const void *value; /* NULL after an error */
    size_t size;
    SQLLEN capacity; /* if it is not just that of the value */
} Conversion;

static const Conversion conversions[] = {
    /* To text */
    { "'abc'", SQL_C_CHAR, "", TEXT("abc") },
    { "''", SQL_C_CHAR, "", TEXT("") },
    { "'abcdef'", SQL_C_CHAR, "01004", TEXT("abc") },
    { "'a\\0b'", SQL_C_CHAR, "", TEXT("a\0b") },
    { "'é🐝'", SQL_C_CHAR, "", TEXT("é🐝") },
    { "'é🐝'", SQL_C_WCHAR, "", TEXT(u"é🐝") },
    { "'abc'", SQL_C_WCHAR, "01004", TEXT(u"ab"), 7 },
    { "string(X'FF')", SQL_C_WCHAR, "", TEXT(u"\ufffd") },
    { "true", SQL_C_CHAR, "", TEXT("1") },
    { "-12345", SQL_C_WCHAR, "", TEXT(u"-12345") },
    { "12345", SQL_C_CHAR, "22003", .capacity = 5 },
    { "12.345", SQL_C_CHAR, "01004", TEXT("12.3") },
    { "123.5", SQL_C_CHAR, "22003", .capacity = 3 },
    { "0.1F", SQL_C_CHAR, "", TEXT("0.1") },
    { "1.5E300", SQL_C_CHAR, "22003", .capacity = 6 },
    { "X'0aff'", SQL_C_CHAR, "", TEXT("0AFF") },
    { "DATE'2020-02-29'", SQL_C_CHAR, "22003", .capacity = 10 },
    { "TIMESTAMP'2020-01-02 03:04:05.678'", SQL_C_CHAR, "01004", TEXT("2020-01-02 03:04:05.6") },
    { "TIMESTAMP'2020-01-02 03:04:05'", SQL_C_CHAR, "22003", .capacity = 19 },
    { "array(1, NULL)", SQL_C_CHAR, "", TEXT("[1,null]") },
    /* To bytes */
    { "X'00ff'", SQL_C_BINARY, "", BYTES("\0\xff") },
    { "X'010203'", SQL_C_BINARY, "01004", BYTES("\1\2") },
    { "'é'", SQL_C_BINARY, "", BYTES("é") },
    /* To integers */
    { "-128", SQL_C_STINYINT, "", VALUE(int8_t, -128) },
    { "128", SQL_C_STINYINT, "22003" },
    { "255", SQL_C_UTINYINT, "", VALUE(uint8_t, 255) },
    { "-1", SQL_C_UTINYINT, "22003" },
    { "-32769", SQL_C_SSHORT, "22003" },
    { "65535", SQL_C_USHORT, "", VALUE(uint16_t, 65535) },
    { "2147483648", SQL_C_SLONG, "22003" },
    { "4294967295", SQL_C_ULONG, "", VALUE(uint32_t, UINT32_MAX) },
    { "-9223372036854775808", SQL_C_SBIGINT, "", VALUE(int64_t, INT64_MIN) },
    { "9223372036854775808", SQL_C_SBIGINT, "22003" },
    { "18446744073709551615", SQL_C_UBIGINT, "", VALUE(uint64_t, UINT64_MAX) },
    { "-1.9", SQL_C_SLONG, "01S07", VALUE(int32_t, -1) },
    { "2.00", SQL_C_SLONG, "", VALUE(int32_t, 2) },
    { "2.5D", SQL_C_SLONG, "01S07", VALUE(int32_t, 2) },
    { "double('NaN')", SQL_C_SLONG, "22003" },
    { "' 1.2e2 '", SQL_C_SLONG, "", VALUE(int32_t, 120) },
    { "'1e999999999'", SQL_C_SLONG, "22003" },
    { "'12x'", SQL_C_SLONG, "22018" },
    { "''", SQL_C_SLONG, "22018" },
    { "X'01'", SQL_C_SLONG, "07006" },
    { "DATE'2020-01-01'", SQL_C_SLONG, "07006" },
    /* To a bit */
    { "true", SQL_C_BIT, "", VALUE(uint8_t, 1) },
    { "1.5", SQL_C_BIT, "01S07", VALUE(uint8_t, 1) },
    { "2", SQL_C_BIT, "22003" },
    { "-1", SQL_C_BIT, "22003" },
    /* To floating point */
    { "0.1D", SQL_C_DOUBLE, "", VALUE(double, 0.1) },
    { "0.1F", SQL_C_FLOAT, "", VALUE(float, 0.1F) },
    { "-12.50", SQL_C_DOUBLE, "", VALUE(double, -12.5) },
    { "3", SQL_C_FLOAT, "", VALUE(float, 3) },
    { "double('Infinity')", SQL_C_FLOAT, "", VALUE(float, INFINITY) },
    { "1E300", SQL_C_FLOAT, "22003" },
    { "'1e999'", SQL_C_DOUBLE, "22003" },
    { "'one'", SQL_C_DOUBLE, "22018" },
    /* To a numeric, whose scale is 0 unless a descriptor says otherwise */
    { "-258", SQL_C_NUMERIC, "", VALUE(SQL_NUMERIC_STRUCT, 38, 0, 0, { 2, 1 }) },
    { "7.5", SQL_C_NUMERIC, "01S07", VALUE(SQL_NUMERIC_STRUCT, 38, 0, 1, { 7 }) },
    { "1E38", SQL_C_NUMERIC, "22003" },
    /* To dates and times */
    { "DATE'0001-02-28'", SQL_C_TYPE_DATE, "", VALUE(SQL_DATE_STRUCT, 1, 2, 28) },
    { "DATE'2020-02-29'", SQL_C_TYPE_TIMESTAMP, "", VALUE(SQL_TIMESTAMP_STRUCT, 2020, 2, 29) },
    { "DATE'2020-02-29'", SQL_C_TYPE_TIME, "07006" },
    { "DATE'+40000-01-01'", SQL_C_TYPE_DATE, "22008" },
    { "TIMESTAMP'2020-01-02 03:04:05.06'", SQL_C_TYPE_TIMESTAMP, "",
      VALUE(SQL_TIMESTAMP_STRUCT, 2020, 1, 2, 3, 4, 5, 60000000) },
    { "TIMESTAMP'2020-01-02 03:04:05'", SQL_C_TYPE_DATE, "01S07",
      VALUE(SQL_DATE_STRUCT, 2020, 1, 2) },
    { "TIMESTAMP'2020-01-02 03:04:05'", SQL_C_TYPE_TIME, "", VALUE(SQL_TIME_STRUCT, 3, 4, 5) },
    { "TIME'03:04:05.5'", SQL_C_TYPE_TIME, "01S07", VALUE(SQL_TIME_STRUCT, 3, 4, 5) },
    { "'2021-02-29'", SQL_C_TYPE_DATE, "22018" },
    { "'24:00:00'", SQL_C_TYPE_TIME, "22018" },
    { "20200101", SQL_C_TYPE_DATE, "07006" },
    /* To the type's default */
    { "1S", SQL_C_DEFAULT, "", VALUE(int16_t, 1) },
    { "1.50", SQL_C_DEFAULT, "", TEXT("1.50") },
    { "'a'", SQL_C_DEFAULT, "", TEXT(u"a") },
};

static SQLRETURN get_data(const Conversion *conversion, void *buffer, SQLLEN capacity,
                          SQLLEN *length)
{
    succeed(SQLFetch(statement));
    return SQLGetData(statement, 1, conversion->c_type, buffer, capacity, length);
}

static SQLRETURN fetch_bound(const Conversion *conversion, void *buffer, SQLLEN capacity,
                             SQLLEN *length)
{
    succeed(SQLBindCol(statement, 1, conversion->c_type, buffer, capacity, length));
    return SQLFetch(statement);
}

/* The buffer is no larger than it is said to be, so that ASan sees a write past it. */
static void check_conversion(const Conversion *conversion, bool is_bound)
{
    char sql[200];
    snprintf(sql, sizeof sql, "SELECT %s", conversion->sql);
    succeed(execute(sql));
    SQLLEN capacity = conversion->capacity > 0 ? conversion->capacity : (SQLLEN) conversion->size;
    void *buffer = calloc(1, capacity > 0 ? capacity : 1);
    SQLLEN length = -7;
    SQLRETURN result = (is_bound ? fetch_bound : get_data)(conversion, buffer, capacity, &length);
    ck_assert_msg(strcmp(state(), conversion->state) == 0, "%s as %d: %s", sql, conversion->c_type,
                  message());
    if (conversion->value == NULL) {
        ck_assert_int_eq(result, SQL_ERROR);
    } else {
        ck_assert_int_eq(result, *conversion->state != '\0' ? SQL_SUCCESS_WITH_INFO : SQL_SUCCESS);
        ck_assert_msg(memcmp(buffer, conversion->value, conversion->size) == 0 && length >= 0,
                      "%s as %d", sql, conversion->c_type);
    }
    succeed(SQLFreeStmt(statement, SQL_UNBIND));
    succeed(SQLCloseCursor(statement));
    free(buffer);
}

START_TEST(values_convert_alike_when_bound_and_when_asked_for)
{
    for (int i = 0; i < N_ELEMENTS(conversions); i++)
        check_conversion(&conversions[i], _i == 1);
}

START_TEST(null_converts_to_every_type)
{
    succeed(execute("SELECT int(NULL), 1"));
    succeed(SQLFetch(statement));
    for (int i = 0; i < N_ELEMENTS(conversions); i++) {
        char buffer[32];
        SQLLEN indicator = 0;
        succeed(SQLGetData(statement, 1, conversions[i].c_type, buffer, sizeof buffer, &indicator));
        ck_assert_int_eq(indicator, SQL_NULL_DATA);
        ck_assert_str_eq(text_of(2), "1");
    }
}

Suite *conversions_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("conversions", &tests);
    tcase_add_loop_test(tests, values_convert_alike_when_bound_and_when_asked_for, 0, 2);
    tcase_add_test(tests, null_converts_to_every_type);
    return suite;
}
