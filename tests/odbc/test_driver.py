"""The driver behind unixODBC's driver manager: through pyodbc, and the Check suites in C."""

import os
import socket
import subprocess
import threading
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pyodbc

from support.daemon import DaemonTest

ENDLESS = "SELECT sum(hash(id)) FROM range(1000000000000000)"
VALUES = [True, -128, 2**63 - 1, 0.1, Decimal("-12.50"), "é🐝", b"\0\xff", date(2020, 2, 29),
          datetime(2020, 1, 2, 3, 4, 5, 120000)]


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

    def test_the_check_suites(self):
        """That program is built with the driver's sanitizers, and there leaks do count."""
        program = Path(os.environ["SKEP_ODBC_DRIVER"]).with_name("odbc-tests")
        environment = {name: value for name, value in os.environ.items()
                       if name not in ("LD_PRELOAD", "ASAN_OPTIONS")}
        subprocess.run([program, self.address], env=environment, check=True)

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

    def test_a_very_long_name_is_cut(self):
        self.assertEqual(self.rows(f"SELECT length('{'🐝' * 40000}')"), [[40000]])
        self.assertTrue(self.cursor.description[0][0] == "length(" + "🐝" * 4089)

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

    def test_a_late_failure_is_not_the_end(self):
        self.cursor.execute("SELECT repeat('x', 4000), assert_true(id < 40000) FROM range(50000)")
        for _ in range(2):
            self.assert_state("P0001", lambda: sum(1 for _ in self.cursor))

    def test_a_login_times_out(self):
        with socket.create_server(("127.0.0.1", 0)) as silent:
            address = f"Port={silent.getsockname()[1]};{self.address}"
            with self.assertRaisesRegex(pyodbc.Error, "HYT00.*timed out"):
                pyodbc.connect(address, timeout=1)

    def test_what_would_leave_out_a_safeguard_is_refused(self):
        for option, words in (("TrustedCerts=ca.pem", "SSL is not turned on"),
                              ("SSLMode=prefer", "1 or 0"), ("AuthMech=1", "Principal="),
                              ("KrbRealm=X", "Principal="), ("SaslQop=auth-conf", "Kerberos")):
            with self.assertRaisesRegex(pyodbc.Error, f"08001.*{words}"):
                pyodbc.connect(f"{self.address};{option}")
