/* application.h - what the driver's Check suites share. Each test has a connection and a statement
 * of its own, through unixODBC's driver manager. test_driver.py runs them against a daemon. */
#pragma once

#include <check.h>
#include <sql.h>
#include <sqlext.h>
#include <stdbool.h>

#define N_ELEMENTS(array) ((int) (sizeof(array) / sizeof *(array)))
#define ENDLESS_QUERY "SELECT max(hash(id)) FROM range(1000000000000000)"

extern SQLHDBC connection;
extern SQLHSTMT statement;

/* The statement's first diagnostic; empty if there is none. */
const char *state(void);
const char *message(void);

#define expect(call, result, expected_state)                                                       \
    do {                                                                                           \
        SQLRETURN actual = (call);                                                                 \
        ck_assert_msg(actual == (result), "%s gave %d: %s", #call, actual, message());             \
        ck_assert_str_eq(state(), expected_state);                                                 \
    } while (0)
#define succeed(call) expect(call, SQL_SUCCESS, "")

SQLRETURN prepare(const char *sql);
SQLRETURN execute(const char *sql);
void set_attribute(SQLINTEGER attribute, SQLULEN value);
/* Of the current row. NULL is the word. It lasts until the next call. */
const char *text_of(int column);
/* One column of the rows that are left, between commas. It closes the cursor. */
const char *column_of(int column);

Suite *suite_of(const char *name, TCase **tests);

Suite *conversions_suite(void);
Suite *descriptions_suite(void);
Suite *parameters_suite(void);
Suite *states_suite(void);
