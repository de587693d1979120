"""The driver behind unixODBC's driver manager: through pyodbc, isql and the C interface."""

import ctypes as c
import os
import subprocess
import threading
from datetime import date, datetime
from decimal import Decimal

import pyodbc

from support.daemon import DaemonTest

ENDLESS = "SELECT sum(hash(id)) FROM range(1000000000000000)"
VALUES = [True, -128, 2**63 - 1, 0.1, Decimal("-12.50"), "é🐝", b"\0\xff", date(2020, 2, 29),
          datetime(2020, 1, 2, 3, 4, 5, 120000)]
odbc = c.CDLL("libodbc.so.2")
CHAR, NUMERIC, LONG, BIGINT, DATE, TINYINT = 1, 2, 4, -25, 91, -26
SUCCESS, NEED_DATA = 0, 99


def call(name, *arguments):
    function = getattr(odbc, name)
    function.restype = c.c_short
    return function(*(c.c_long(value) if isinstance(value, int) else value for value in arguments))


class DriverTest(DaemonTest):
    def setUp(self):
        self.address = (f"Driver={os.environ['SKEP_ODBC_DRIVER']};Host=127.0.0.1;"
                        f"Port={self.daemon.port}")
        self.connection = pyodbc.connect(self.address)
        self.addCleanup(self.connection.close)
        self.cursor = self.connection.cursor()

    def rows(self, sql, *parameters):
        return [list(row) for row in self.cursor.execute(sql, *parameters)]

    def assert_state(self, state, function, *arguments):
        with self.assertRaises(pyodbc.Error) as caught:
            function(*arguments)
        self.assertEqual(caught.exception.args[0], state, caught.exception)

    def prepare(self, sql):
        """A statement handle, by the narrow functions."""
        environment, connection, statement = c.c_void_p(), c.c_void_p(), c.c_void_p()
        call("SQLAllocHandle", 1, None, c.byref(environment))
        call("SQLSetEnvAttr", environment, 200, 380, 0)
        call("SQLAllocHandle", 2, environment, c.byref(connection))
        call("SQLDriverConnect", connection, None, self.address.encode(), -3, None, 0, None, 0)
        self.addCleanup(call, "SQLDisconnect", connection)
        call("SQLAllocHandle", 3, connection, c.byref(statement))
        self.assertEqual(call("SQLPrepare", statement, sql.encode(), -3), SUCCESS)
        return statement

    def test_types_and_parameter_arrays(self):
        self.cursor.execute("CREATE TABLE every (a BOOLEAN, b TINYINT, c BIGINT, d DOUBLE, "
                            "e DECIMAL(9,2), f STRING, g BINARY, h DATE, i TIMESTAMP)")
        for self.cursor.fast_executemany in False, True:
            self.cursor.executemany("INSERT INTO every VALUES (?,?,?,?,?,?,?,?,?)",
                                    [VALUES, [None] * 9])
        self.assertEqual(self.rows("FROM every SELECT * ORDER BY a"),
                         [[None] * 9] * 2 + [VALUES] * 2)
        self.assert_state("HYC00", self.connection.rollback)
        self.assertEqual([row[1:4] for row in self.cursor.tables("every")],
                         [("default", "every", "TABLE")])
        self.assertEqual([row[3:7] for row in self.cursor.columns("every")][4],
                         ("e", pyodbc.SQL_DECIMAL, "DECIMAL", 9))
        self.assertEqual(self.cursor.primaryKeys("every").fetchall(), [])

    def test_values_stay_values(self):
        for text in "", "it's", "\\", "${env:HOME}", "a\0b", "{fn x} ? --", "🐝'" * 2_000_000:
            self.assertTrue(self.rows("SELECT ? AS v, '?', 1-? -- ?", text, -5) == [[text, "?", 6]])

    def test_escapes(self):
        self.assertEqual(self.rows(
            "SELECT {fn INSERT(?, 2, 1, {fn UCASE(?)})}, {fn CONVERT('7', SQL_BIGINT)}, "
            "{fn TRUNCATE(-1.29, 1)}, {fn DAYNAME({d '2024-01-01'})}, '%' LIKE ? {escape '\\'}, "
            "{fn TIMESTAMPADD(SQL_TSI_DAY, 1, {ts '2020-01-01 00:00:00'})} "
            "FROM {oj range(1) a LEFT OUTER JOIN range(1) b ON a.id = b.id}", "abc", "x", "\\%"),
            [["aXc", 7, Decimal("-1.2"), "Monday", True, datetime(2020, 1, 2)]])

    def test_failures(self):
        self.assert_state("42S02", self.rows, "SELECT * FROM " + "absent" * 500)
        self.assert_state("08001", pyodbc.connect, self.address + ";SSL=1")
        self.connection.timeout = 1
        self.assert_state("HYT00", self.connection.cursor().execute, ENDLESS)

    def test_cancel_from_another_thread(self):
        is_over = threading.Event()

        def cancel():
            while not is_over.wait(0.05):
                self.cursor.cancel()
        thread = threading.Thread(target=cancel)
        thread.start()
        self.addCleanup(thread.join)
        self.addCleanup(is_over.set)
        self.assert_state("HY008", self.rows, ENDLESS)

    def test_two_cursors_over_http(self):
        connection = pyodbc.connect(
            f"Port={self.daemon.http_port};Transport=http;SSP_x={{a;}}}}b}};{self.address}")
        self.addCleanup(connection.close)
        first = connection.execute("SELECT * FROM range(25000)")
        self.assertEqual(connection.execute("SELECT '${x}'").fetchval(), "a;}b")
        self.assertEqual(len(first.fetchall()), 25000)

    def test_block_fetch(self):
        for row_size, step in (0, 1), (16, 2):
            statement = self.prepare("SELECT id FROM range(5) ORDER BY id")
            count, numbers = c.c_long(), (c.c_long * 6)()
            call("SQLNumResultCols", statement, c.byref(count))
            self.assertEqual(count.value, 1)
            for attribute, value in (27, 3), (5, row_size), (26, c.byref(count)):
                call("SQLSetStmtAttr", statement, attribute, value, 0)
            call("SQLBindCol", statement, 1, BIGINT, numbers, 8, None)
            call("SQLExecute", statement)
            blocks = []
            while call("SQLFetch", statement) == SUCCESS:
                blocks.append(numbers[::step][:count.value])
            self.assertEqual(blocks, [[0, 1, 2], [3, 4]])

    def test_conversions(self):
        for sql, c_type, capacity, state, expected in [
                ("'abcdef'", CHAR, 4, b"01004", b"abc\0"), ("12345", CHAR, 4, b"22003", b""),
                ("1.9", LONG, 4, b"01S07", b"\1\0\0\0"), ("128", TINYINT, 1, b"22003", b""),
                ("'x'", LONG, 4, b"22018", b""), ("1", DATE, 6, b"07006", b""),
                ("-258", NUMERIC, 19, b"", b"\x26\0\0\2\1\0"), ("X'0aff'", CHAR, 9, b"", b"0AFF")]:
            statement = self.prepare("SELECT " + sql)
            data, found = c.create_string_buffer(32), c.create_string_buffer(6)
            call("SQLExecute", statement)
            call("SQLFetch", statement)
            call("SQLGetData", statement, 1, c_type, data, capacity, c.byref(c.c_long()))
            call("SQLGetDiagField", 3, statement, 1, 4, found, 6, None)
            self.assertEqual((found.value, data.raw[:len(expected)]), (state, expected), sql)

    def test_data_in_pieces(self):
        statement = self.prepare("SELECT ?")
        late, token, data = c.c_long(-2), c.c_long(), c.create_string_buffer(4)
        call("SQLBindParameter", statement, 1, 1, CHAR, 12, 0, 0, 77, 0, c.byref(late))
        self.assertEqual(call("SQLExecute", statement), NEED_DATA)
        self.assertEqual(call("SQLParamData", statement, c.byref(token)), NEED_DATA)
        self.assertEqual(token.value, 77)
        for piece in b"ab'", b"cdef":
            call("SQLPutData", statement, piece, len(piece))
        self.assertEqual(call("SQLParamData", statement, c.byref(token)), SUCCESS)
        call("SQLFetch", statement)
        pieces = []
        while call("SQLGetData", statement, 1, CHAR, data, 4, c.byref(late)) in (0, 1):
            pieces.append((data.value, late.value))
        self.assertEqual(pieces, [(b"ab'", 7), (b"cde", 4), (b"f", 1)])

    def test_a_late_failure_is_not_the_end(self):
        self.cursor.execute("SELECT repeat('x', 4000), assert_true(id < 40000) FROM range(50000)")
        for _ in range(2):
            self.assert_state("P0001", lambda: sum(1 for _ in self.cursor))

    def test_isql_with_a_dsn(self):
        file = self.daemon.folder / "odbc.ini"
        file.write_text("[skep]\n" + self.address.replace(";", "\n") + "\n")
        # iusql copies a string onto itself, which ASan would stop.
        environment = {**os.environ, "ODBCINI": str(file),
                       "ASAN_OPTIONS": "detect_leaks=0:replace_str=0:intercept_strlen=0:"
                                       "intercept_strchr=0:intercept_strndup=0"}
        for program in "isql", "iusql":
            output = subprocess.run([program, "skep", "-b", "-d,"], input="SELECT 42, 'bee'\n",
                                    env=environment, text=True,
                                    stdout=subprocess.PIPE, check=True).stdout
            self.assertIn("42,bee", output, program)
