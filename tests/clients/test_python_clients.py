"""PyHive and impyla, as they are, through a day's work."""

import datetime
import decimal

import impala.dbapi
import impala.error
import sqlalchemy
from pyhive import exc, hive
from TCLIService.ttypes import TOperationState

from support.daemon import DaemonTest

ENDLESS = "SELECT max(hash(id)) FROM range(1000000000000000)"


class DaysWork:
    """What both clients do alike. A subclass gives `connect` and the type of its errors."""

    def setUp(self):
        self.connection = self.connect()
        self.addCleanup(self.connection.close)
        self.cursor = self.connection.cursor()
        self.addCleanup(self.cursor.close)

    def rows(self, sql, *parameters):
        self.cursor.execute(sql, *parameters)
        return [tuple(row) for row in self.cursor.fetchall()]

    def test_a_table(self):
        self.rows("CREATE TABLE pets (id INT, name STRING, price DECIMAL(6,2), seen TIMESTAMP)")
        self.rows("INSERT INTO pets VALUES (1, %s, 9.5, timestamp(%s)), (2, NULL, NULL, NULL)",
                  ["Zo\u00eb's", "2020-01-02 03:04:05.12"])
        self.assertEqual(self.rows("SELECT * FROM pets ORDER BY id"), [
            (1, "Zo\u00eb's", decimal.Decimal("9.50"),
             datetime.datetime(2020, 1, 2, 3, 4, 5, 120000)),
            (2, None, None, None)])
        self.assertEqual([column[0] for column in self.cursor.description],
                         ["id", "name", "price", "seen"])
        self.assertIn(("default", "pets", False), self.rows("SHOW TABLES"))
        self.assertEqual(self.rows("DESCRIBE pets")[2], ("price", "decimal(6,2)", None))
        self.rows("DROP TABLE pets")

    def test_many_rows(self):
        self.assertTrue(self.rows("SELECT id, nullif(id % 2, 0) FROM range(30000)")
                        == [(n, n % 2 or None) for n in range(30000)])

    def test_commands(self):
        path = self.daemon.files / "note.txt"
        path.write_text("hello\n")
        self.assertEqual(self.rows("SET answer=42"), [("answer", "42")])
        self.assertEqual(self.rows("SELECT ${answer}"), [(42,)])
        self.assertEqual(self.rows(f"DFS -cat {path}"), [("hello",)])
        self.rows(f"ADD FILE {path}")
        self.assertEqual(self.rows("LIST FILES"), [(f"file:{path}",)])
        self.rows(f"DELETE FILE {path}")
        self.assertEqual(self.rows("LIST FILES"), [])

    def test_a_readable_error(self):
        with self.assertRaisesRegex(self.error_type, r"TABLE_OR_VIEW_NOT_FOUND.*`nowhere`"):
            self.rows("SELECT * FROM nowhere")
        self.assertEqual(self.rows("SELECT 1"), [(1,)])


class PyHive(DaysWork, DaemonTest):
    error_type = exc.OperationalError

    def connect(self):
        return hive.connect("127.0.0.1", self.daemon.port, username="tester")

    def test_cancel(self):
        self.cursor.execute(ENDLESS, async_=True)
        self.assertEqual(self.cursor.poll().operationState, TOperationState.RUNNING_STATE)
        self.assertIn("Running", self.cursor.fetch_logs()[0])
        self.cursor.cancel()
        self.assertEqual(self.cursor.poll().operationState, TOperationState.CANCELED_STATE)


class PyHiveOverHttp(PyHive):
    def connect(self):
        return hive.connect("127.0.0.1", self.daemon.http_port, scheme="http", username="tester")


class Impyla(DaysWork, DaemonTest):
    error_type = impala.error.OperationalError

    def connect(self):
        return impala.dbapi.connect("127.0.0.1", self.daemon.port)

    def test_metadata_calls(self):
        self.rows("CREATE TABLE listed (id INT, name STRING)")
        self.assertTrue(self.cursor.ping())
        self.assertTrue(self.cursor.table_exists("listed", "default"))
        self.assertEqual(self.cursor.get_table_schema("listed", "default"),
                         [("id", "INT"), ("name", "STRING")])

    def test_cancel(self):
        self.cursor.execute_async(ENDLESS)
        self.assertTrue(self.cursor.is_executing())
        self.cursor.cancel_operation(reset_state=False)
        self.assertEqual(self.cursor.status(), "CANCELED_STATE")


class ImpylaWithSasl(Impyla):
    def connect(self):
        return impala.dbapi.connect("127.0.0.1", self.daemon.port, auth_mechanism="PLAIN")


class ImpylaOverHttp(Impyla):
    def connect(self):
        return impala.dbapi.connect("127.0.0.1", self.daemon.http_port, use_http_transport=True,
                                    http_path="cliservice")


class SqlAlchemy(DaemonTest):
    def test_reflection_with_hives_layouts(self):
        self.session.run("CREATE TABLE reflected (id INT, day DATE) USING parquet "
                         "PARTITIONED BY (day)")
        engine = sqlalchemy.create_engine(
            f"hive://tester@127.0.0.1:{self.daemon.port}/default",
            connect_args={"configuration": {"skep.sql.layouts": "hiveql"}})
        self.addCleanup(engine.dispose)
        inspector = sqlalchemy.inspect(engine)
        self.assertEqual(inspector.get_table_names(), ["reflected"])
        self.assertEqual([c["name"] for c in inspector.get_columns("reflected")], ["id", "day"])
        self.assertFalse(inspector.has_table("missing"))
        self.assertFalse(inspector.has_table("missing", "default"))
