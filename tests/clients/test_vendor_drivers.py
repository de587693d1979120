"""The calls and statements that the vendors' closed ODBC drivers are reported to send.

The drivers are those that Power BI, Tableau and Excel use. None of them is run here.
"""

from support.client import FIRST, PRIOR, Operation, SqlError
from support.daemon import DaemonTest

DBMS_NAME, DBMS_VER = 17, 18
START_ROW_OFFSET = 1


class VendorDrivers(DaemonTest):
    transport = "sasl"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        with cls.daemon.session() as session:
            session.run("CREATE DATABASE sales")
            session.run("CREATE TABLE sales.jars USING parquet AS SELECT id, 1.5 kg FROM range(10)")
            session.run("CREATE VIEW sales.few AS SELECT id FROM sales.jars WHERE id < 3")

    def setUp(self):
        self.session = self.enterContext(self.connect())

    def connect(self, **options):
        return self.daemon.session({"use:database": "default"}, self.transport, **options)

    def info(self, kind):
        return self.session.call("GetInfo", {2: kind})[2][1].decode()

    def test_it_is_a_spark_recent_enough_for_top_n_filters(self):
        self.assertEqual(self.info(DBMS_NAME), "Spark SQL")
        self.assertGreaterEqual([int(part) for part in self.info(DBMS_VER).split(".")], [2, 1, 0])

    def test_every_protocol_version_since_columns(self):
        for version in range(5, 11):
            with self.connect(protocol=version) as session:
                self.assertEqual((session.opened[2], session.column("SELECT 1")), (version, [1]))

    def test_the_list_of_settings_has_hives_version(self):
        settings = {row[0]: row[1] for row in self.session.run("SET -v").rows}
        self.assertEqual(settings["spark.sql.hive.version"], "2.3.10")

    def test_tables_listed_by_statements(self):
        self.assertLessEqual({"default", "sales"}, set(self.session.column("SHOW SCHEMAS")))
        for name in "sales", "`sales`":
            self.assertEqual(self.session.run(f"SHOW TABLES IN {name}").rows,
                             [["sales", "few", False], ["sales", "jars", False]])
            self.assertEqual(self.session.run(f"SHOW VIEWS IN {name}").rows,
                             [["sales", "few", False]])
        self.session.run("USE `sales`")
        self.assertEqual(len(self.session.run("SHOW TABLES").rows), 2)
        self.assertEqual(len(self.session.run("SHOW VIEWS").rows), 1)

    def test_tables_listed_by_calls(self):
        """The drivers call the one catalog SPARK."""
        for catalog in "", "SPARK":
            tables = self.session.metadata("GetTables", {2: catalog, 3: "sales", 4: "%"}).rows
            self.assertEqual([row[2:4] for row in tables], [["few", "VIEW"], ["jars", "TABLE"]])

    def test_columns_from_a_call_or_from_a_query_without_rows(self):
        listed = self.session.metadata("GetColumns", {3: "sales", 4: "jars", 5: "%"}).rows
        self.assertEqual([(row[3], row[5]) for row in listed],
                         [("id", "BIGINT"), ("kg", "DECIMAL(2,1)")])
        for ending in "LIMIT 0", "WHERE (0 = 1)":
            result = self.session.run(f"SELECT * FROM `sales`.`jars` `jars` {ending}")
            self.assertEqual((result.names, result.types, result.rows),
                             (["id", "kg"], ["bigint", "decimal(2,1)"], []))

    def test_a_query_is_polled_and_its_offsets_move_both_ways(self):
        sql = "SELECT id FROM sales.jars ORDER BY id LIMIT 9"
        with self.session.start(sql, wait=False) as operation:
            operation.wait()
            offsets = [operation.fetch_row_set(3, *way)[START_ROW_OFFSET]
                       for way in ([FIRST], [], [], [PRIOR], [FIRST])]
            self.assertEqual(offsets, [0, 3, 6, 3, 0])
            self.assertEqual(operation.fetch(2), [[3], [4]])

    def test_server_side_properties_come_as_set_statements(self):
        for sql in ("set spark.sql.session.timeZone=Asia/Tokyo", "SET mapred.job.queue.name=bi",
                    "set spark.sql.thriftServer.incrementalCollect=true"):
            self.session.run(sql)
        self.assertEqual(self.session.column("SELECT string(timestamp_seconds(0))"),
                         ["1970-01-01 09:00:00"])

    def test_a_lost_session_is_named_so_that_it_can_be_opened_again(self):
        lost = self.connect()
        lost.close()
        with self.assertRaisesRegex(SqlError, r"Invalid SessionHandle: SessionHandle \["):
            self.session.connection.call("ExecuteStatement", {1: lost.handle, 2: "SELECT 1"})
        opened = self.session.connection.call("OpenSession", {1: 9})[3]
        started = self.session.connection.call("ExecuteStatement", {1: opened, 2: "SELECT 1"})
        self.assertEqual(Operation(self.session.connection, started[2]).result().rows, [[1]])

    def test_the_probe_on_connecting(self):
        result = self.session.run("SELECT `COL` FROM (SELECT 1 AS `COL`) AS `SUBQUERY`")
        self.assertEqual((result.names, result.rows), (["COL"], [[1]]))


class VendorDriversOverHttp(VendorDrivers):
    transport = "http"
