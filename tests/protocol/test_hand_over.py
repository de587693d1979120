"""Which statements go to the cluster, and what happens when it fails. Another skepd stands in for
it here, with tables of its own, so that an answer shows where it came from."""

import contextlib
import socket
import threading
import unittest

from support import wire
from support.client import CANCELED, SqlError
from support.daemon import Daemon, wait_until
from support.privileges import PrivilegeTest, sign_in_options
from support.security import hiveconf

ENDLESS = "SELECT count(*) FROM range(100000000000000) WHERE id % 7 = 9"


class Line(contextlib.ExitStack):
    """Passes bytes on to a server, notes what is sent, and can be cut."""

    def __init__(self, target):
        super().__init__()
        self.target, self.sent, self.is_up, self.cut_after = target, bytearray(), True, None
        self.listener = self.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with contextlib.suppress(OSError):
            while client := self.listener.accept()[0]:
                if not self.is_up:
                    client.close()
                    continue
                server = socket.create_connection(("127.0.0.1", self.target))
                for ends in ((client, server, True), (server, client, False)):
                    threading.Thread(target=self._pass, args=ends, daemon=True).start()

    def _pass(self, source, sink, is_call):
        with contextlib.suppress(OSError), source:
            while piece := source.recv(1 << 16):
                self.sent += piece * is_call
                cuts = is_call and self.cut_after is not None and self.cut_after in piece
                if cuts:
                    source.shutdown(socket.SHUT_RDWR)
                sink.sendall(piece)
            sink.shutdown(socket.SHUT_RDWR)


class HandOverTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.remote = cls.enterClassContext(Daemon())
        cls.line = cls.enterClassContext(Line(cls.remote.port))
        cls.daemon = cls.enterClassContext(Daemon(*hiveconf({
            "skep.cluster.url": f"jdbc:hive2://127.0.0.1:{cls.line.port}/;password=hunter2",
            "skep.result.bufferSize": "1MB"})))
        for daemon, place in ((cls.remote, "there"), (cls.daemon, "here")):
            with daemon.session() as session:
                session.run("CREATE DATABASE d")
                session.run(f"CREATE TABLE d.t AS SELECT '{place}' AS place")
                session.run("CREATE TABLE d.log (n INT)")

    def setUp(self):
        self.line.is_up, self.line.cut_after = True, None
        self.session = self.enterContext(self.daemon.session({"use:database": "d"}))

    def run_all(self, *statements):
        return [self.session.run(sql) for sql in statements][-1].rows

    def count_there(self, n):
        with self.remote.session() as session:
            return session.column(f"SELECT count(*) FROM d.log WHERE n = {n}")[0]

    def test_the_target_decides(self):
        self.assertEqual(self.run_all("TABLE t"), [["here"]])
        self.assertEqual(self.run_all("SET skep.execution.target = cluster", "TABLE t"),
                         [["there"]])
        self.assertEqual(self.run_all("SELECT count(*) FROM information_schema.tables"), [[2]])
        self.assertEqual(self.run_all("SET skep.execution.target = auto", "TABLE t"), [["here"]])
        self.assertIn("Runs here: it scans about", self.run_all("EXPLAIN TABLE t")[0][0])
        self.assertEqual(self.run_all("SET skep.cluster.threshold = 10", "TABLE t"), [["there"]])
        self.assertRegex(self.run_all("EXPLAIN TABLE t")[0][0],
                         "Runs on the cluster: .* over skep.cluster.threshold")

    def test_a_write_goes_only_when_it_is_told_to(self):
        insert = "INSERT INTO log SELECT 1 FROM t"
        self.run_all("SET skep.execution.target = auto", "SET skep.cluster.threshold = 10", insert)
        self.assertEqual(self.count_there(1), 0)
        self.run_all("SET skep.execution.target = cluster", insert)
        self.assertEqual(self.count_there(1), 1)

    def test_what_skep_lacks_goes_under_auto(self):
        sql = "SELECT * FROM parquet.`hdfs://namenode/x`"
        self.run_all("SET skep.execution.target = auto")
        self.assertIn("Runs on the cluster: Skep cannot run it",
                      self.run_all(f"EXPLAIN {sql}")[0][0])
        for stays in (f"INSERT INTO log {sql}", "SELECT * FROM missing", "SELEC 1"):
            self.line.sent.clear()
            self.assertRaises(SqlError, self.run_all, stays)
            self.assertEqual(self.line.sent, b"")

    def test_the_session_is_replayed(self):
        self.run_all("CREATE TEMPORARY VIEW unused AS SELECT 1 AS one",
                     "CREATE TEMPORARY VIEW log AS SELECT 1 AS outer_view",
                     "DECLARE greeting = 'it\\'s \\\\'",
                     "CREATE TEMPORARY FUNCTION twice(n INT DEFAULT 4) RETURNS INT RETURN n * 2",
                     "CREATE TEMPORARY VIEW outer_view AS"
                     " SELECT place, outer_view AS n FROM t, log",
                     "CREATE OR REPLACE TEMPORARY VIEW log AS SELECT 2 AS outer_view",
                     "USE default", "SET TIME ZONE 'Asia/Tokyo'",
                     "SET spark.sql.ansi.enabled = false")
        sql = ("SELECT *, twice(), greeting, current_timezone(), current_database(), int('x'),"
               " current_user(), '${left}' FROM outer_view")
        here = self.run_all(sql)
        self.line.sent.clear()
        self.assertEqual(self.run_all("SET skep.execution.target = cluster", sql),
                         [["there", *here[0][1:]]])
        self.assertNotIn(b"unused", self.line.sent)

    def test_every_type_arrives_as_it_would_from_here(self):
        sql = ("SELECT true, 1Y, 2S, 3, 4L, 1.1F, 2.5D, 1.50, 'é', X'00FF', DATE '2020-01-02',"
               " TIMESTAMP '2020-01-02 03:04:05.6', array(1), map('a', 1), struct(1), NULL,"
               " INTERVAL 1 DAY, INTERVAL 1 YEAR, int(NULL)")
        here = self.session.run(sql)
        self.run_all("SET skep.execution.target = cluster")
        self.assertEqual(self.session.run(sql), here)

    def test_a_long_result_streams(self):
        self.run_all("SET skep.execution.target = cluster")
        with self.session.start("SELECT id FROM range(100000000000000)") as cursor:
            ids = [row[0] for _ in range(30) for row in cursor.fetch()]
        self.assertEqual(ids, list(range(len(ids))))
        self.assertGreater(len(ids), 100000)

    def test_errors_and_logs_are_passed_on(self):
        self.run_all("SET skep.execution.target = cluster")
        with self.assertRaisesRegex(SqlError, "From the Spark cluster at 127.0.0.1") as caught:
            self.run_all("SELECT 1 DIV (length(place) - 5) FROM t")
        self.assertEqual((caught.exception.error_class, caught.exception.sqlstate),
                         ("DIVIDE_BY_ZERO", "22012"))
        with self.session.start("TABLE t") as operation:
            log = "\n".join(row[0] for row in operation.fetch(fetch_type=1))
        self.assertRegex(log, "(?s)skep.execution.target is cluster.*cluster: INFO")
        self.assertIn(["cluster", "skep.execution.target is cluster"],
                      self.run_all("SELECT ran_on, ran_on_reason FROM system.queries"))

    def test_cancel_is_passed_on(self):
        self.run_all("SET skep.execution.target = cluster")
        self.line.sent.clear()
        with self.session.start(ENDLESS, wait=False) as query:
            wait_until(lambda: ENDLESS.encode() in self.line.sent, "it is sent")
            query.call("CancelOperation")
            self.assertEqual(query.wait()[2], CANCELED)
        self.assertIn(wire.encode("CancelOperation")[1], self.line.sent)

    def test_a_cluster_that_is_down_is_named_and_comes_back(self):
        self.run_all("SET skep.execution.target = cluster")
        self.line.is_up = False
        with self.assertRaisesRegex(SqlError, f"Spark cluster at 127.0.0.1:{self.line.port}"):
            self.run_all("TABLE t")
        self.line.is_up = True
        self.assertEqual(self.run_all("TABLE t"), [["there"]])
        self.assertNotIn("hunter2", str([self.run_all(sql) for sql in ("SET", "SET -v")])
                         + self.daemon.log())

    def test_a_write_is_never_sent_twice(self):
        self.run_all("SET skep.execution.target = cluster")
        self.line.sent.clear()
        self.line.cut_after = b"INSERT INTO log"
        with self.assertRaisesRegex(SqlError, "WRITE_OUTCOME_UNKNOWN"):
            self.run_all("INSERT INTO log VALUES (2)")
        self.assertEqual(self.line.sent.count(b"INSERT INTO log"), 1)

    def test_without_a_url(self):
        with self.remote.session({"skep.execution.target": "cluster"}) as session:
            self.assertRaisesRegex(SqlError, "skep.cluster.url is not set", session.run, "SELECT 1")
            session.run("SET skep.execution.target = auto")
            self.assertEqual(session.column("TABLE d.t"), ["there"])


class PermissionTest(PrivilegeTest):
    @classmethod
    def setUpClass(cls):
        cls.remote = cls.enterClassContext(Daemon(*sign_in_options()))
        cls.line = cls.enterClassContext(Line(cls.remote.port))
        cls.options = hiveconf({
            "skep.cluster.url": f"jdbc:hive2://127.0.0.1:{cls.line.port}/;password=x"})
        super().setUpClass()

    def test_nothing_unchecked_goes_without_the_privilege(self):
        create = ["CREATE TABLE open AS SELECT 1 AS n", "CREATE TABLE secret AS SELECT 2 AS n",
                  "GRANT SELECT ON TABLE open TO USER grantee"]
        with self.remote.session(user="root") as session:
            for sql in create:
                session.run(sql)
        self.run_as("root", *create)
        target = "SET skep.execution.target = cluster"
        self.assertEqual(self.run_as("grantee", target, "SET spark.sql.catalog.x = Loaded",
                                     "SELECT n, current_user() FROM open"), [[1, "grantee"]])
        self.assertNotIn(b"Loaded", self.line.sent)
        self.line.sent.clear()
        unchecked = ["SELECT unknown(n) FROM open", "SELECT * FROM csv.`hdfs://namenode/x`",
                     "SELECT * FROM open WITH (path = '/etc')", "SELEC n FROM secret"]
        for sql in [*unchecked, "TABLE secret", "INSERT INTO open VALUES (3)",
                    "CREATE TEMPORARY FUNCTION f AS 'Class'"]:
            self.failure("grantee", target, sql)
            self.assertEqual(self.line.sent, b"", sql)

        self.run_as("root", "GRANT CLUSTER ON SERVER TO USER grantee")
        self.failure("grantee", target, "TABLE secret")
        self.assertEqual(self.line.sent, b"")
        self.assertIn("From the Spark cluster", str(self.failure("grantee", target, unchecked[0])))
