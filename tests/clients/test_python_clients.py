"""PyHive and impyla, as they are, through a day's work."""

import datetime
import decimal

import impala.dbapi
import impala.error
import impala.util
import pandas
import sqlalchemy
from pyhive import exc, hive
from TCLIService.ttypes import TOperationState

from support import specimens
from support.daemon import DaemonTest
from support.specimens import SpecimensTest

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


class DataFrames(SpecimensTest):
    """SQLAlchemy on PyHive, and pandas on that and on impyla."""

    settings = {"skep.sql.layouts": "hiveql", "spark.sql.storeAssignmentPolicy": "LEGACY"}
    values = {"id": 1, **specimens.TEXTS, **specimens.NUMBERS, "raw": specimens.RAW,
              "price": decimal.Decimal("1234567.50"),
              "moment": datetime.datetime(2020, 1, 2, 3, 4, 5, 125000),
              "clock": datetime.datetime(1999, 12, 31, 23, 59, 59)}

    def setUp(self):
        super().setUp()
        self.engine = sqlalchemy.create_engine(
            f"hive://tester@127.0.0.1:{self.daemon.port}/default",
            connect_args={"configuration": self.settings})
        self.addCleanup(self.engine.dispose)

    def test_reflection(self):
        for sql in ("CREATE DATABASE farm", "CREATE VIEW farm.seen AS SELECT 1 AS n",
                    "CREATE TABLE farm.hives (id INT, kg DECIMAL(5,1), day DATE) USING parquet "
                    "PARTITIONED BY (day)",
                    "INSERT INTO farm.hives VALUES (1, 2.5, DATE'2020-01-02')"):
            self.session.run(sql)
        inspector = sqlalchemy.inspect(self.engine)
        self.assertIn("farm", inspector.get_schema_names())
        self.assertEqual(inspector.get_table_names("farm"), ["hives", "seen"])
        self.assertEqual(inspector.get_indexes("hives", "farm")[0]["column_names"], ["day"])
        self.assertTrue(inspector.has_table("hives", "farm"))
        self.assertFalse(inspector.has_table("missing"))
        self.assertFalse(inspector.has_table("missing", "farm"))
        hives = sqlalchemy.Table("hives", sqlalchemy.MetaData(), schema="farm",
                                 autoload_with=self.engine)
        query = hives.select().where(hives.c.id.in_([1, 2])).limit(5)
        with self.engine.connect() as connection:
            self.assertEqual(connection.execute(query).all(),
                             [(1, decimal.Decimal("2.5"), datetime.date(2020, 1, 2))])

    def test_pandas_reads_every_type(self):
        frame = pandas.read_sql_query("SELECT * FROM specimens ORDER BY id", self.engine,
                                      coerce_float=False)
        self.assertEqual(frame.iloc[0].to_dict(), self.values)
        self.assertTrue(frame.iloc[1][1:].isna().all())
        self.assertTrue(pandas.read_sql_table("novels", self.engine).words[0] == specimens.NOVEL)

    def test_pandas_writes(self):
        frame = pandas.DataFrame({"n": [1, 2], "said": ["it's \\ 100%", specimens.LABEL],
                                  "share": [0.5, None], "sure": [True, False],
                                  "seen": pandas.to_datetime(["2020-01-02 03:04:05", None])})
        for existing in "fail", "replace":
            frame.to_sql("written", self.engine, index=False, if_exists=existing, method="multi")
        pandas.testing.assert_frame_equal(
            pandas.read_sql_query("SELECT * FROM written ORDER BY n", self.engine), frame,
            check_dtype=False)

    def test_impyla_reads_every_type_that_it_knows(self):
        with impala.dbapi.connect("127.0.0.1", self.daemon.port) as connection:
            with connection.cursor() as cursor:
                cursor.execute("SELECT * EXCEPT (months, span) FROM specimens WHERE id = 1")
                row = impala.util.as_pandas(cursor).iloc[0].to_dict()
        expected = {**self.values, "day": datetime.date(2020, 2, 29), "numbers": b"[1,null]"}
        del expected["months"], expected["span"]
        self.assertEqual(row, expected)


class DataFramesInHiveQl(DataFrames):
    dialect, settings = "hiveql", {}
