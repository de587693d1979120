"""Each RPC of TCLIService but the metadata calls, on each transport and protocol version."""

import math

from support import wire
from support.client import (CANCELED, ERROR, FINISHED, FIRST, RUNNING, TIMEDOUT, Connection,
                            Operation, SqlError, ThriftError)
from support.daemon import ACCOUNT, DaemonTest, wait_until

ENDLESS = "SELECT max(hash(id)) FROM range(1000000000000000)"
UNKNOWN_METHOD = 1


class SessionCalls(DaemonTest):
    def test_every_transport_runs_a_query(self):
        for transport in "sasl", "nosasl", "http":
            with self.subTest(transport), self.daemon.session(transport=transport) as session:
                result = session.run("SELECT 1 AS one, current_user() AS who")
                self.assertEqual((result.names, result.rows), (["one", "who"], [[1, ACCOUNT]]))

    def test_the_version_is_the_lower_of_both_sides(self):
        for asked, answered in (0, 0), (5, 5), (9, 9), (10, 10), (42, 10):
            with self.daemon.session(protocol=asked) as session:
                self.assertEqual(session.opened[2], answered)
        with self.assertRaisesRegex(SqlError, "no protocol version -1"):
            self.daemon.session(protocol=-1)

    def test_configuration_sets_settings_variables_and_the_database(self):
        self.session.run("CREATE DATABASE opened")
        size = "hive.server2.thrift.resultset.default.fetch.size"
        configuration = {"use:database": "opened", "set:hiveconf:a": "1", "set:hivevar:b": "2",
                         "set:c": "3", "d": "4", f"set:hiveconf:{size}": "77"}
        with self.daemon.session(configuration) as session:
            self.assertEqual(session.run("SELECT current_database(), ${a}${b}${c}${d}").rows,
                             [["opened", 1234]])
            self.assertEqual(session.opened[4], {size.encode(): b"77"})

    def test_a_bad_configuration_fails_the_open(self):
        for configuration, words in (({"use:database": "nowhere"}, "nowhere"),
                                     ({"use:catalog": "other"}, "no catalog called other"),
                                     ({"spark.sql.ansi.enabled": "maybe"}, "true or false")):
            with self.assertRaisesRegex(SqlError, f"Failed to open new session.*{words}"):
                self.daemon.session(configuration)

    def test_a_closed_session_is_gone_with_its_operations(self):
        with Connection(self.daemon.port) as other:
            session = self.daemon.session()
            operation = session.start("SELECT 1")
            self.assertEqual(Operation(other, operation.handle).state(), FINISHED)
            session.close()
            with self.assertRaisesRegex(SqlError, "Invalid SessionHandle"):
                other.call("CloseSession", {1: session.handle})
            with self.assertRaisesRegex(SqlError, "Invalid OperationHandle"):
                Operation(other, operation.handle).state()

    def test_a_handle_needs_its_secret(self):
        for secret in bytes(16), b"", bytes(17):
            with self.assertRaisesRegex(SqlError, "Invalid SessionHandle"):
                forged = {1: {1: self.session.handle[1][1], 2: secret}}
                self.session.connection.call("GetCatalogs", {1: forged})

    def test_a_binary_session_ends_with_its_connection_and_an_http_one_does_not(self):
        def is_open(session):
            status = self.session.connection.call_unchecked("SetClientInfo", {1: session.handle})[1]
            return status[1] == 0

        over_http, over_binary = self.daemon.session(transport="http"), self.daemon.session()
        over_binary.start(ENDLESS, wait=False)
        over_http.connection.close()
        over_binary.connection.close()
        wait_until(lambda: not is_open(over_binary), "the session is closed")
        self.assertTrue(is_open(over_http))

    def test_get_info(self):
        def info(kind):
            return self.session.call("GetInfo", {2: kind})[2]

        self.assertEqual([info(13), info(17), info(18), info(30), info(32), info(35)],
                         [{1: b"Spark SQL"}] * 2 + [{1: b"4.1.2"}] + [{6: 128}] * 3)
        self.assertIn(b",SELECT,", info(10006)[1])
        self.session.run("SET spark.sql.dialect=hiveql")
        self.assertEqual([info(13), info(17)], [{1: b"Hive"}, {1: b"Apache Hive"}])

    def test_an_unknown_info_type_fails_with_the_required_value(self):
        response = self.session.connection.call_unchecked("GetInfo", {1: self.session.handle, 2: 7})
        self.assertEqual((response[1][1], response[2]), (3, {6: 0}))

    def test_set_client_info(self):
        response = self.session.call("SetClientInfo", {2: wire.Map(ApplicationName="test")})
        self.assertEqual(response, {1: {1: 0}})

    def test_calls_that_are_not_built_say_so(self):
        for method in ("GetDelegationToken", "CancelDelegationToken", "RenewDelegationToken",
                       "UploadData", "DownloadData"):
            with self.assertRaisesRegex(SqlError, f"{method} is not supported"):
                self.session.call(method, {2: "a", 3: "b"})

    def test_an_unknown_method_leaves_the_connection_open(self):
        self.session.connection.send(wire.message("GetLog", {1: {}}, sequence=41))
        with self.assertRaises(ThriftError) as caught:
            self.session.connection.receive()
        connection = self.session.connection
        self.assertEqual((caught.exception.kind, connection.last_method, connection.last_sequence),
                         (UNKNOWN_METHOD, "GetLog", 41))
        self.assertEqual(self.session.column("SELECT 1"), [1])


class OperationCalls(DaemonTest):
    def test_an_asynchronous_statement(self):
        with self.session.start("SELECT id FROM range(3)", wait=False) as operation:
            status = operation.wait()
            self.assertEqual((status[2], status[9]), (FINISHED, True))
            self.assertLessEqual(status[7], status[8])
            self.assertEqual(operation.result().rows, [[0], [1], [2]])

    def test_an_asynchronous_failure_comes_in_the_status(self):
        with self.session.start("SELEC 1", wait=False) as operation:
            status = operation.wait()
            self.assertEqual((status[1], status[2], status[3]), ({1: 0}, ERROR, b"42601"))
            self.assertIn(b"[PARSE_SYNTAX_ERROR]", status[5])
            for call in operation.fetch, lambda: operation.call("GetResultSetMetadata"):
                self.assertRaisesRegex(SqlError, "PARSE_SYNTAX_ERROR", call)

    def test_a_synchronous_failure_has_no_handle(self):
        request = {1: self.session.handle, 2: "DESCRIBE default.missing"}
        response = self.session.connection.call_unchecked("ExecuteStatement", request)
        self.assertEqual((list(response), response[1][1], response[1][3]), ([1], 3, b"42P01"))
        self.assertEqual(response[1][2], [b"SemanticException Table not found default.missing"])

    def test_a_write_reports_its_rows(self):
        self.session.run("CREATE TABLE counted (n BIGINT)")
        with self.session.start("INSERT INTO counted SELECT * FROM range(7)") as operation:
            self.assertEqual(operation.wait()[11], 7)

    def test_a_statement_without_rows_looks_as_the_dialect_has_it(self):
        result = self.session.run("USE default")
        self.assertEqual((result.names, result.rows), (["Result"], []))
        self.session.run("SET spark.sql.dialect=hiveql")
        for sql, expected in ("USE default", False), ("SET a=1", False), ("SET a", True), (
                "SELECT 1", True):
            with self.session.start(sql, wait=False) as operation:
                self.assertEqual((operation.has_result_set, operation.wait()[9]), (expected,) * 2)

    def test_an_overlay_lasts_for_its_statement(self):
        overlay = {"spark.sql.ansi.enabled": "false"}
        self.assertEqual(self.session.run("SELECT 1 / 0", overlay=overlay).rows, [[None]])
        self.assert_fails("SELECT 1 / 0", "DIVIDE_BY_ZERO")

    def test_cancel(self):
        with self.session.start(ENDLESS, wait=False) as operation:
            self.assertEqual(operation.state(), RUNNING)
            self.assertRaisesRegex(SqlError, "Expected state FINISHED", operation.fetch)
            operation.call("CancelOperation")
            self.assertEqual(operation.wait()[2], CANCELED)
            self.assertRaisesRegex(SqlError, "QUERY_CANCELED", operation.fetch)

    def test_cancel_leaves_a_finished_operation_alone(self):
        with self.session.start("SELECT 1") as operation:
            operation.call("CancelOperation")
            self.assertEqual((operation.state(), operation.fetch()), (FINISHED, [[1]]))

    def test_timeouts(self):
        with self.session.start(ENDLESS, wait=False, timeout=1) as operation:
            self.assertEqual(operation.wait()[2], TIMEDOUT)
        for setting in "hive.query.timeout.seconds", "spark.sql.thriftServer.queryTimeout":
            with self.assertRaisesRegex(SqlError, "QUERY_TIMED_OUT"):
                self.session.run(ENDLESS, overlay={setting: "100ms"}, timeout=100000)

    def test_each_line_of_the_log_comes_once(self):
        with self.session.start("SELECT 1") as operation:
            query_id = operation.connection.call_unchecked("GetQueryId", {1: operation.handle})[1]
            lines = operation.fetch(fetch_type=1)
            self.assertIn(query_id.decode(), lines[0][0])
            self.assertEqual(operation.fetch_row_set(fetch_type=1)[3], [{7: {1: [], 2: b""}}])
            self.assertEqual(operation.fetch(1, FIRST, fetch_type=1), lines[:1])

    def test_the_query_id_of_a_closed_operation_is_an_exception(self):
        with self.session.start("SELECT 1") as operation:
            pass
        with self.assertRaisesRegex(ThriftError, "Invalid OperationHandle"):
            operation.connection.call_unchecked("GetQueryId", {1: operation.handle})


class Values(DaemonTest):
    """The expected types and values are those that Spark Thrift Server sends."""

    CASES = [
        ("true", "boolean", True), ("-1Y", "tinyint", -1), ("-300S", "smallint", -300),
        ("-70000", "int", -70000), ("5000000000L", "bigint", 5000000000),
        ("0.1F", "float", 0.1), ("double('-inf')", "double", -math.inf),
        ("'caf\u00e9 \U0001f41d'", "string", "caf\u00e9 \U0001f41d"),
        ("'a\0b'", "string", "a\0b"), ("string(X'61ff00')", "string", "a\ufffd\0"),
        ("0.0000000100", "decimal(10,10)", "0.0000000100"), ("DATE'0001-01-02'", "date",
                                                             "0001-01-02"),
        ("TIMESTAMP'2020-01-02 03:04:05.12'", "timestamp", "2020-01-02 03:04:05.12"),
        ("TIMESTAMP_NTZ'2020-01-02 03:04:05'", "timestamp", "2020-01-02 03:04:05"),
        ("INTERVAL '1-2' YEAR TO MONTH", "interval_year_month", "1-2"),
        ("INTERVAL '-3' DAY", "interval_day_time", "-3 00:00:00.000000000"),
        ("array(1, NULL)", "array", "[1,null]"), ("map(1, 'x')", "map", '{1:"x"}'),
        ("named_struct('a', 1.50)", "struct", '{"a":1.50}'), ("NULL", "null", None),
    ]

    def test_every_type_in_every_version(self):
        expressions, types, values = zip(*self.CASES)
        columns = ", ".join(f"CASE WHEN id = 1 THEN {expression} END" for expression in expressions)
        nulls = [None] * len(values)
        for protocol in range(11):
            with self.subTest(protocol), self.daemon.session(protocol=protocol) as session:
                result = session.run(f"SELECT {columns} FROM range(3)")
                self.assertEqual(result.types, list(types))
                self.assertEqual(result.rows, [nulls, list(values), nulls])

    def test_rows_are_columnar_from_v6(self):
        for protocol, rows, columns in ((4, [{1: [{7: {1: b"\xff\0"}}]}], None),
                                        (5, [], [{8: {1: [b"\xff\0"], 2: b""}}])):
            with self.daemon.session(protocol=protocol) as session:
                row_set = session.start("SELECT X'ff00'").fetch_row_set()
                self.assertEqual((row_set[2], row_set.get(3)), (rows, columns))

    def test_the_last_batch_still_has_its_columns(self):
        with self.session.start("SELECT 1, 'a' WHERE false") as operation:
            self.assertEqual(operation.fetch_row_set()[3],
                             [{4: {1: [], 2: b""}}, {7: {1: [], 2: b""}}])

    def test_char_and_varchar_columns_have_their_length(self):
        self.session.run("CREATE TABLE bounded (c CHAR(3), v VARCHAR(5))")
        with self.session.start("SELECT * FROM bounded") as operation:
            columns = operation.call("GetResultSetMetadata")[2][1]
        self.assertEqual([column[2][1][0][1] for column in columns],
                         [{1: 19, 2: {1: {b"characterMaximumLength": {1: 3}}}},
                          {1: 18, 2: {1: {b"characterMaximumLength": {1: 5}}}}])

    def test_a_large_statement_and_value(self):
        text = "x" * 10_000_000
        for transport in "sasl", "nosasl", "http":
            with self.daemon.session(transport=transport) as session:
                self.assertTrue(session.column(f"SELECT '{text}' AS t") == [text])
