"""One daemon on the real metastore: the catalog's SQL tests, Hive's own tables, partition filters,
outages, and Kerberos."""

import shutil
import subprocess
import sys
import unittest

from support import wire
from support.client import SqlError
from support.daemon import ROOT, Daemon, DaemonTest, free_ports
from support.kerberos import SERVICE, Realm
from support.metastore import Metastore, Relay, shared_metastore
from support.security import hiveconf

TEXT = {3: "org.apache.hadoop.mapred.TextInputFormat",
        4: "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat",
        7: {2: "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
            3: wire.Map({"serialization.format": "1"})}}
ORC = "org.apache.hadoop.hive.ql.io.orc.Orc"
COUNTED = {"numRows": "0", "COLUMN_STATS_ACCURATE": '{"BASIC_STATS":"true"}',
           "DO_NOT_UPDATE_STATS": "true"}


def structs(items):
    return wire.Raw(wire.LIST, bytes([wire.STRUCT]) + wire.INT.pack(len(items))
                    + b"".join(wire.encode(item)[1] for item in items))


def columns(**types):
    return structs([{1: name, 2: kind} for name, kind in types.items()])


class RelayedTest(DaemonTest):
    """The daemon reaches the metastore through a relay. Each test has the database d."""

    @classmethod
    def setUpClass(cls):
        cls.metastore = shared_metastore()
        cls.relay = cls.enterClassContext(Relay(cls.metastore.port))
        cls.options = hiveconf({"hive.metastore.uris": f"thrift://127.0.0.1:{cls.relay.port}"})
        super().setUpClass()

    def setUp(self):
        super().setUp()
        self.run_all("CREATE DATABASE d", "USE d")
        self.addCleanup(self.session.run, "DROP DATABASE d CASCADE")
        self.addCleanup(self.relay.restore)

    def run_all(self, *statements):
        for sql in statements:
            self.session.run(sql)


class SqlTest(unittest.TestCase):
    def test_the_sql_tests_of_tables(self):
        with Metastore() as metastore:
            run = subprocess.run(
                [sys.executable, ROOT / "tests/sql/run_sql_tests.py", ROOT / "tests/sql/tables",
                 "--configuration", "default",
                 "--metastore", f"thrift://localhost:{metastore.port}"],
                capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)


class HiveTest(RelayedTest):
    """Tables as Hive itself stores them, without Spark's parameters."""

    def create(self, name, data, keys=None, parameters=None, kind="MANAGED_TABLE", **more):
        self.metastore.call("create_table", {
            1: name, 2: "d", 3: "hive", 7: {1: data, **TEXT, **more.get("storage", {})},
            8: keys or columns(), 9: wire.Map(parameters or {}), 10: more.get("text"),
            11: more.get("text"), 12: kind})

    def test_table_and_view(self):
        self.create("t", columns(a="int", b="struct<x:array<string>>"), columns(p="string"))
        self.create("v", columns(n="int"), kind="VIRTUAL_VIEW",
                    text="SELECT CAST(`t`.`p` AS INT) AS `n` FROM `d`.`t`")
        self.run_all("INSERT INTO t VALUES (1, named_struct('x', array('y')), 'no number')")
        self.assertEqual(self.session.run("TABLE t").rows, [[1, '{"x":["y"]}', "no number"]])
        self.assertEqual(self.session.run("TABLE v").rows, [[None]])

    def test_hives_row_counts_are_outdated_by_a_write(self):
        self.create("flat", columns(a="int"), parameters=COUNTED)
        self.create("parts", columns(a="int"), columns(p="int"))
        self.metastore.call("add_partition", {1: ["1"], 2: "d", 3: "parts", 7: wire.Map(COUNTED),
                                              6: {1: columns(a="int"), **TEXT}})

        def trusted():
            return [b"COLUMN_STATS_ACCURATE" in parameters for parameters in (
                self.metastore.call("get_table", "d", "flat")[9],
                self.metastore.call("get_partition", "d", "parts", ["1"])[7])]
        self.assertEqual(trusted(), [True, True])
        self.run_all("INSERT INTO flat VALUES (1)", "INSERT INTO parts VALUES (1, 1)")
        self.assertEqual(trusted(), [False, False])

    def test_altering_keeps_what_skep_does_not_know(self):
        self.create("t", columns(a="int"), storage={10: wire.Map({"own": "kept"})})
        self.run_all("ALTER TABLE t SET TBLPROPERTIES ('k' = 'v')")
        self.assertEqual(self.metastore.call("get_table", "d", "t")[7][10], {b"own": b"kept"})

    def test_what_skep_cannot_use_is_listed_and_refused_by_name(self):
        self.create("unions", columns(a="uniontype<int,string>"))
        self.create("acid", columns(a="int"), parameters={"transactional": "true"},
                    storage={3: ORC + "InputFormat", 4: ORC + "OutputFormat", 6: 2, 8: ["a"]})
        self.create("handled", columns(a="int"), parameters={"storage_handler": "org.example.H"})
        self.metastore.call("create_function", {1: "f", 2: "d", 3: "org.example.F", 5: 1, 7: 1})
        self.assertEqual(len(self.session.run("SHOW TABLES").rows), 3)
        for sql, words in [("TABLE unions", "uniontype"), ("TABLE acid", "ACID"),
                           ("TABLE handled", "org.example.H"), ("SELECT f(1)", "org.example.F"),
                           ("ALTER TABLE unions RENAME TO other", "uniontype")]:
            self.assert_fails(sql, "FEATURE_NOT_SUPPORTED", words)

    def test_what_the_metastore_cannot_hold(self):
        self.run_all("CREATE TABLE t (a INT, p STRING) PARTITIONED BY (p)")
        self.assert_fails("CREATE TABLE `it's` (a INT)", "INVALID_SCHEMA_OR_RELATION_NAME")
        self.assert_fails("ALTER DATABASE d SET LOCATION 'other'", "FEATURE_NOT_SUPPORTED")
        self.assert_fails("ALTER TABLE t SET TBLPROPERTIES ('spark.sql.sources.provider' = 'csv')",
                          "UNSUPPORTED_FEATURE.SET_TABLE_PROPERTY")

    def test_a_table_in_anothers_folder_is_not_deleted(self):
        self.run_all("CREATE TABLE outer_table (a INT)",
                     "CREATE TABLE inner_table LOCATION 'outer_table/in' AS SELECT 1")
        self.assert_fails("DROP TABLE outer_table", "PATH_NOT_ALLOWED", "inner_table")

    def test_a_refusal_takes_the_files_back(self):
        self.run_all("CREATE TABLE t (a INT, p INT) PARTITIONED BY (p)",
                     "INSERT INTO t VALUES (1, 1)")

        def drop_first(name):
            if name == "add_partitions_req":
                self.metastore.call("drop_table", "d", "t", False)
            return True
        self.relay.before = drop_first
        self.assert_fails("INSERT INTO t VALUES (2, 1), (3, 2)", "COMMAND_FAILED", "Hive Metastore")
        self.relay.restore()
        self.run_all("CREATE TABLE files USING parquet LOCATION 't'")
        self.assertEqual(self.session.run("TABLE files").rows, [[1, 1]])
        shutil.rmtree(self.metastore.warehouse / "d.db" / "t")


class PartitionTest(RelayedTest):
    def test_filters_reach_the_metastore_and_results_come_in_pages(self):
        rows = ("SELECT id, id - 5 AS n, concat('s', id % 7) AS s,"
                " date_add(DATE '2024-01-01', CAST(id % 40 AS INT)) AS day FROM range(650)"
                " UNION ALL SELECT -1, NULL, NULL, NULL UNION ALL SELECT -2, 7, 'a\"b', NULL")
        self.run_all(f"CREATE TEMPORARY VIEW expected AS {rows}",
                     "CREATE TABLE t PARTITIONED BY (n, s, day) AS TABLE expected")
        self.relay.calls.clear()
        self.run_all("INSERT INTO t SELECT * FROM expected WHERE id < 100")
        self.assertLess(len(self.relay.calls), 40)
        filtered, named = "get_partitions_by_filter", "get_partition_names"
        paged = "get_partitions_by_names"
        for condition, calls in [
                ("n = -3", [filtered]), ("7 >= n AND s IN ('s1', 's2')", [filtered]),
                ("day BETWEEN '2024-01-03' AND '2024-01-04' OR n = 600", [filtered]),
                ("s = 's3' AND n % 2 = 0", [filtered]),
                ("n > 0", [filtered, named, paged, paged, paged]),
                ("s > 's5'", [named, paged]), ("n IS NULL", [named, paged]),
                ("s = 'a\"b'", [named, paged]), ("n = 1 OR length(s) = 3", [named, paged])]:
            with self.subTest(condition):
                query = f"SELECT DISTINCT * FROM {{}} WHERE {condition} ORDER BY id"
                self.relay.calls.clear()
                self.assertEqual(self.session.run(query.format("t")).rows,
                                 self.session.run(query.format("expected")).rows)
                self.assertEqual([call for call in self.relay.calls if "partition" in call], calls)


class OutageTest(RelayedTest):
    def cut_once(self, method):
        self.relay.calls.clear()
        self.relay.after = lambda name: name != method or self.relay.calls.count(name) > 1

    def test_statements_fail_by_name_and_work_again(self):
        self.run_all("CREATE TABLE t AS SELECT 1 AS a")
        self.relay.close()
        try:
            for sql in "TABLE t", "INSERT INTO t VALUES (2)", "SHOW TABLES", "CREATE DATABASE e":
                self.assert_fails(sql, "METASTORE_UNAVAILABLE", f"127.0.0.1:{self.relay.port}")
            self.assertEqual(self.session.column("SELECT 1"), [1])
            with self.assertRaisesRegex(AssertionError, "Hive Metastore at .* does not answer"):
                Daemon(*self.options).__enter__()
            late = self.enterContext(Daemon(
                *self.options, *hiveconf({"spark.sql.warehouse.dir": self.metastore.warehouse})))
        finally:
            self.relay.open()
        self.run_all("INSERT INTO t VALUES (2)")
        with late.session() as session:
            self.assertCountEqual(session.column("TABLE d.t"), [1, 2])

    def test_only_reads_are_repeated(self):
        self.run_all("CREATE TABLE t AS SELECT 1 AS a")
        self.cut_once("get_table_req")
        self.assertEqual(self.session.column("TABLE t"), [1])
        self.cut_once("create_table")
        self.assert_fails("CREATE VIEW v AS SELECT 2", "WRITE_OUTCOME_UNKNOWN", "create_table")
        self.assertEqual(self.relay.calls.count("create_table"), 1)

    def test_a_write_without_an_answer_is_finished_by_the_next_use(self):
        self.run_all("CREATE TABLE t PARTITIONED BY (p) AS SELECT 1 AS a, 1 AS p")
        self.relay.before = lambda name: name != "add_partitions_req"
        self.assert_fails("INSERT OVERWRITE t VALUES (2, 1), (3, 2)", "WRITE_OUTCOME_UNKNOWN")
        self.assert_fails("TABLE t", "WRITE_OUTCOME_UNKNOWN", "blocked")
        self.relay.restore()
        self.assertCountEqual(self.session.run("TABLE t").rows, [[2, 1], [3, 2]])

    def test_a_lock_whose_answer_was_lost_holds_nobody_up(self):
        self.run_all("CREATE TABLE t AS SELECT 1 AS a")
        self.cut_once("lock")
        self.assert_fails("INSERT INTO t VALUES (2)", "METASTORE_UNAVAILABLE")
        self.run_all("INSERT INTO t VALUES (3)")
        self.assertCountEqual(self.session.column("TABLE t"), [1, 3])

    def test_failover(self):
        ports = [*free_ports(1), self.relay.port, self.metastore.port]
        uris = ", ".join(f"thrift://127.0.0.1:{port}" for port in ports)
        options = hiveconf({"hive.metastore.uris": uris})
        with Daemon(*options) as daemon, daemon.session() as session:
            self.relay.calls.clear()
            session.run("CREATE TABLE d.t AS SELECT 1 AS a")
            self.assertIn("create_table", self.relay.calls)
            self.relay.before = lambda name: False
            self.assertEqual(session.column("TABLE d.t"), [1])
            session.run("INSERT INTO d.t VALUES (2)")

    def test_hives_lock_is_waited_for_and_named(self):
        self.run_all("CREATE TABLE t AS SELECT 1 AS a")
        lock = self.metastore.call("lock", {1: structs([{1: 3, 2: 2, 3: "d", 4: "t", 6: 6}]),
                                            3: "etl", 4: "gateway"})
        options = self.metastore.options({"skep.metastore.lockWait": "1s"})
        with Daemon(*options) as daemon, daemon.session() as session:
            self.assert_fails("TABLE d.t", "CATALOG_FAILURE", "of etl on gateway", session)
            self.metastore.call("unlock", {1: wire.Long(lock[1])})
            self.assertEqual(session.column("TABLE d.t"), [1])


class KerberosTest(unittest.TestCase):
    """This metastore also lacks its tables of locks."""

    def test_keytab_and_no_locks(self):
        realm = self.enterContext(Realm())
        metastore = Metastore({"java.security.krb5.conf": realm.configuration,
                               "hive.metastore.sasl.enabled": "true",
                               "hive.metastore.kerberos.principal": SERVICE,
                               "hive.metastore.kerberos.keytab.file": realm.keytab,
                               "hive.in.test": "false"})
        metastore.configure_hadoop({"hadoop.security.authentication": "kerberos",
                                    "hadoop.rpc.protection": "privacy"})
        self.enterContext(metastore)
        settings = {"hive.metastore.sasl.enabled": "true",
                    "spark.sql.warehouse.dir": metastore.warehouse}
        with (Daemon(*metastore.options(settings), environment=realm.environment) as daemon,
              daemon.session() as session, self.assertRaisesRegex(SqlError, "Metastore.*Kerberos")):
            session.run("SHOW TABLES")

        settings.update({"hive.server2.authentication.kerberos.principal": "alice@SKEP.TEST",
                         "hive.server2.authentication.kerberos.keytab": realm.user_keytab})
        with (Daemon(*metastore.options({**settings, "skep.metastore.locks": "none"}),
                     environment=realm.environment) as daemon, daemon.session() as session):
            session.run("CREATE TABLE t PARTITIONED BY (p) AS SELECT id, id AS p FROM range(200)")
        with (Daemon(*metastore.options(settings), environment=realm.environment) as daemon,
              daemon.session() as session):
            self.assertEqual(session.column("SELECT count(*) FROM t"), [200])
            with self.assertRaisesRegex(SqlError, "grants no locks"):
                session.run("INSERT INTO t VALUES (1, 1)")
