"""Skep and the real Spark on one real metastore: each reads and appends to what the other made."""

import unittest

from support.client import SqlError
from support.daemon import Daemon
from support.metastore import Spark, shared_metastore

FLAT = "Id INT COMMENT 'the key', Name VARCHAR(9), price DECIMAL(8,2), seen TIMESTAMP"
NESTED = FLAT + ", tags ARRAY<STRING>, more STRUCT<A: INT, b: MAP<STRING, DOUBLE>>"
KEYS = "PARTITIONED BY (site STRING, day DATE)"
TABLES = {
    "parquet": f"({NESTED}) USING parquet {KEYS} COMMENT 'sales' TBLPROPERTIES ('team' = 'a')",
    "orc": f"({NESTED}) USING orc {KEYS}",
    "csv": f"({FLAT}) USING csv OPTIONS (header 'true', sep ';') {KEYS}",
    "json": f"({NESTED}) USING json {KEYS} LOCATION '{{folder}}/a b'",
    "hive_text": f"({FLAT}) {KEYS} ROW FORMAT DELIMITED FIELDS TERMINATED BY '|'",
    "hive_parquet": f"({NESTED}) {KEYS} STORED AS parquet",
    "hive_orc": f"({NESTED}) {KEYS} STORED AS orc",
}


def insert(table, number):
    nested = f", array('x', NULL), named_struct('A', {number}, 'b', map('k', 0.5D))"
    more = nested if "tags" in TABLES[table] else ""
    # In a Hive text table, Spark reads a NULL partition as its folder's name.
    sites = ["'a/b c'", "'none'" if table == "hive_text" else "NULL"]
    rows = ", ".join(
        f"({number + i}, 'né {number}', 1.25, TIMESTAMP '2024-02-29 01:02:03'{more}, {site},"
        f" DATE '2024-01-0{1 + i * number // 10}')" for i, site in enumerate(sites))
    return f"INSERT INTO {table} VALUES {rows}"


class SparkTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.metastore = shared_metastore()
        cls.daemon = cls.enterClassContext(Daemon(*cls.metastore.options()))
        cls.spark = cls.enterClassContext(cls.enterClassContext(Spark(cls.metastore)).session())
        cls.skep = cls.enterClassContext(cls.daemon.session())
        cls.spark.run("SET hive.exec.dynamic.partition.mode=nonstrict")

    def begin(self, maker):
        """Spark remembers a table by its name, so each test has a database of its own."""
        self.database = self.id().rpartition(".")[2]
        maker.run(f"CREATE DATABASE {self.database} COMMENT 'by one of two'")
        self.addCleanup(self.skep.run, f"DROP DATABASE {self.database} CASCADE")
        for session in self.spark, self.skep:
            session.run(f"USE {self.database}")

    def assert_same(self, sql, n_rows=None):
        theirs, ours = self.spark.run(sql), self.skep.run(sql)
        self.assertEqual((ours.names, ours.types), (theirs.names, theirs.types), sql)
        self.assertCountEqual(ours.rows, theirs.rows, sql)
        if n_rows is not None:
            self.assertEqual(len(ours.rows), n_rows, sql)

    def assert_same_table(self, name, n_rows, columns="*"):
        self.spark.run(f"REFRESH TABLE {name}")
        self.assert_same(f"SELECT {columns} FROM {name}", n_rows)
        self.assert_same(f"DESCRIBE {name}")

    def exchange(self, maker, other):
        self.begin(maker)
        for name, definition in TABLES.items():
            with self.subTest(name):
                folder = self.daemon.files / self.database
                maker.run(f"CREATE TABLE {name} {definition.format(folder=folder)}")
                maker.run(insert(name, 10))
                self.assertEqual(len(other.run(f"SELECT * FROM {name}").rows), 2)
                other.run(insert(name, 20))
                self.assert_same_table(name, 4)
                self.assert_same(f"SHOW PARTITIONS {name}", 3)
        self.assertIn(["team", "a"], other.run("SHOW TBLPROPERTIES parquet").rows)
        maker.run("CREATE VIEW named (Key COMMENT 'k', n) AS SELECT Id, upper(Name) AS u FROM csv")
        maker.run("CREATE FUNCTION twice(x INT DEFAULT 2 COMMENT 'it\\'s') RETURNS INT"
                  " RETURN 2 * x")
        maker.run("CREATE FUNCTION ids(low INT) RETURNS TABLE (id INT)"
                  " RETURN SELECT Id FROM orc WHERE Id > low")
        self.assert_same_table("named", 4)
        self.assert_same("SELECT twice() AS a, twice(id) AS b FROM ids(10)", 3)
        self.assert_same("SHOW TABLES")
        self.assert_same("SHOW VIEWS", 1)

    def test_spark_creates_and_skep_appends(self):
        self.exchange(self.spark, self.skep)

    def test_skep_creates_and_spark_appends(self):
        self.exchange(self.skep, self.spark)

    def test_schemas_that_hive_cannot_hold(self):
        self.begin(self.skep)
        wide = ", ".join(f"`Cöl {i}` INT COMMENT '{'é' * 300}'" for i in range(12))
        odd = ("t TIMESTAMP_NTZ, span INTERVAL DAY, c STRING COLLATE UTF8_LCASE,"
               " d CHAR(3) DEFAULT 'x', n ARRAY<STRING COLLATE UNICODE>")
        for name, maker in ("ours", self.skep), ("theirs", self.spark):
            maker.run(f"CREATE TABLE {name} ({odd}, {wide}) USING parquet"
                      " CLUSTERED BY (t) INTO 2 BUCKETS")
            for session in self.skep, self.spark:
                session.run(f"INSERT INTO {name} (t, span, c) VALUES"
                            " (TIMESTAMP_NTZ '2024-01-01 00:00:00', INTERVAL 1 DAY, 'Ab')")
            self.assert_same_table(name, 2, "* EXCEPT (c)")  # Spark's server puts quotes around it
            self.assert_same(f"SELECT d FROM {name} WHERE c = 'aB'", 2)

    def test_spark_follows_what_skep_alters(self):
        self.begin(self.skep)
        for sql in ["CREATE TABLE t (a INT, b STRING) PARTITIONED BY (p INT) STORED AS textfile",
                    "INSERT INTO t VALUES (1, '7', 1), (2, '8', 2), (3, '9', 3)",
                    "ALTER TABLE t DROP COLUMN a", "ALTER TABLE t ADD COLUMN c INT",
                    "INSERT INTO t VALUES ('6', 6, 1)", "ALTER TABLE t DROP PARTITION (p = 2)",
                    "ALTER TABLE t PARTITION (p = 3) RENAME TO PARTITION (p = 4)",
                    "ALTER TABLE t RENAME TO u"]:
            self.skep.run(sql)
        self.assertCountEqual(self.spark.run("SELECT * FROM u").rows,
                              [["7", None, 1], ["6", 6, 1], ["9", None, 4]])
        self.skep.run("CREATE OR REPLACE TABLE u PARTITIONED BY (b) AS SELECT p, b FROM u")
        self.assert_same_table("u", 3)

    def test_partitions_of_their_own_format_and_place(self):
        self.begin(self.spark)
        for sql in ["CREATE TABLE t (a INT, b STRING) PARTITIONED BY (m INT)"
                    " ROW FORMAT DELIMITED FIELDS TERMINATED BY ','",
                    f"ALTER TABLE t ADD PARTITION (m = 2) LOCATION '{self.daemon.files}/elsewhere'",
                    "INSERT INTO t PARTITION (m = '01') VALUES (1, 'comma')"]:
            self.spark.run(sql)
        for sql in ["INSERT INTO t VALUES (2, 'elsewhere', 2), (3, 'same month', 1)",
                    "ALTER TABLE t SET SERDEPROPERTIES ('field.delim' = '|')",
                    "INSERT INTO t VALUES (4, 'bar', 3)"]:
            self.skep.run(sql)
        self.assertEqual(len(self.spark.run("SHOW PARTITIONS t").rows), 3)
        self.assertEqual(len(list((self.daemon.files / "elsewhere").iterdir())), 1)
        self.assert_same_table("t", 4)
        self.skep.run("ALTER TABLE t SET FILEFORMAT parquet")
        self.skep.run("INSERT INTO t VALUES (5, 'parquet', 4)")
        self.spark.run("SET spark.sql.hive.convertMetastoreParquet=false")
        self.addCleanup(self.spark.run, "SET spark.sql.hive.convertMetastoreParquet=true")
        self.assert_same_table("t", 5)
        self.assert_same("SELECT b FROM t WHERE m IN (1, 4) AND a > 1", 2)
        with self.assertRaisesRegex(SqlError, "can only be overwritten"):
            self.skep.run("INSERT INTO t VALUES (6, 'mixed', 1)")
        self.skep.run("INSERT OVERWRITE t SELECT * FROM t WHERE m = 1")
        self.skep.run("INSERT INTO t VALUES (6, 'parquet', 1)")
        self.assert_same_table("t", 6)

    def test_changes_show_in_the_next_statement(self):
        self.begin(self.spark)
        self.spark.run("CREATE TABLE t USING parquet AS SELECT 1 AS a")
        self.assertEqual(self.skep.run("TABLE t").rows, [[1]])
        self.spark.run("ALTER TABLE t ADD COLUMN b INT")
        self.assertEqual(self.skep.run("TABLE t").rows, [[1, None]])
        self.spark.run("ALTER TABLE t ADD COLUMN c INT DEFAULT 5")
        with self.assertRaisesRegex(SqlError, "lacks the column `c`"):
            self.skep.run("TABLE t")
        self.spark.run("CREATE TABLE copied USING parquet AS TABLE t")
        self.assertEqual(self.skep.run("TABLE copied").rows, [[1, None, 5]])
        self.spark.run("DROP TABLE t")
        with self.assertRaisesRegex(SqlError, "TABLE_OR_VIEW_NOT_FOUND"):
            self.skep.run("TABLE t")
