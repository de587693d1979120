"""Statements handed to a real Spark master with two workers."""

import subprocess
import unittest

from support.client import CANCELED, PENDING, RUNNING, Session, SqlError
from support.cluster import JVM_PATIENCE, Cluster, spark_home
from support.daemon import Daemon
from support.security import hiveconf

# It leaves a file to show that a task has called it.
UDF = """
public class Mark extends org.apache.hadoop.hive.ql.exec.UDF {
    public String evaluate(String path) throws Exception {
        new java.io.File(path).createNewFile();
        Thread.sleep(10);
        return "marked";
    }
}
"""


class ClusterTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cluster = cls.enterClassContext(Cluster())
        cls.daemon = cls.enterClassContext(Daemon(*hiveconf({
            "skep.cluster.url": f"jdbc:hive2://127.0.0.1:{cluster.port}",
            "skep.cluster.timeout": f"{JVM_PATIENCE}s"})))
        files = cls.files = cls.daemon.files
        (files / "Mark.java").write_text(UDF)
        subprocess.run(["javac", "-proc:none", "-cp", next(spark_home().glob("jars/hive-exec-*")),
                        "Mark.java"], cwd=files, check=True)
        subprocess.run(["jar", "cf", "mark.jar", "Mark.class"], cwd=files, check=True)
        with cls.daemon.session() as here, Session(cluster.port, timeout=JVM_PATIENCE) as there:
            here.run(f"INSERT OVERWRITE DIRECTORY '{files}/sales' USING parquet SELECT id,"
                     " id % 5 AS shop, decimal(id) / 8 AS price FROM range(30000)")
            for session in (here, there):
                session.run("DROP DATABASE IF EXISTS d CASCADE")
                session.run("CREATE DATABASE d")
                session.run(f"CREATE TABLE d.sales USING parquet LOCATION '{files}/sales'")

    def setUp(self):
        self.session = self.enterContext(
            self.daemon.session({"use:database": "d"}, timeout=JVM_PATIENCE))

    def run_all(self, *statements):
        return [self.session.run(sql) for sql in statements][-1]

    def assert_same_there(self, sql):
        here = self.run_all("SET skep.execution.target = local", sql)
        self.assertEqual(self.run_all("SET skep.execution.target = cluster", sql), here)

    def add_function(self):
        self.run_all(f"ADD JAR {self.files}/mark.jar", "CREATE TEMPORARY FUNCTION mark AS 'Mark'",
                     "SET skep.execution.target = auto")

    def test_answers_are_the_same(self):
        self.assert_same_there("SELECT * FROM sales ORDER BY id")
        self.assert_same_there(
            "SELECT true a, 1Y b, 2S c, 1.1F d, 2.5D e, 'é' f, X'00FF' g, DATE '2020-01-02' h,"
            " TIMESTAMP '2020-01-02 03:04:05.6' i, array(1) j, map('a', 1) k, struct(1) l, NULL m,"
            " INTERVAL 1 DAY n, INTERVAL 1 YEAR o, int(NULL) p")

    def test_the_session_is_replayed(self):
        self.run_all("DECLARE least_price DECIMAL(5, 1) = 10.5", "DECLARE words = array('it\\'s')",
                     "CREATE TEMPORARY FUNCTION twice(n BIGINT) RETURNS BIGINT RETURN n * 2",
                     f"CREATE TEMPORARY VIEW raw USING parquet OPTIONS (path '{self.files}/sales')",
                     "CREATE TEMPORARY VIEW dear AS SELECT * FROM sales WHERE price > least_price",
                     "CREATE TEMPORARY VIEW shops (k, n) AS"
                     " SELECT shop, twice(count(*)) FROM dear JOIN raw USING (id, shop)"
                     " GROUP BY shop",
                     "USE default", "SET TIME ZONE 'Asia/Tokyo'",
                     "SET spark.sql.ansi.enabled = false")
        self.assert_same_there("SELECT *, words, int('x') a, string(timestamp_seconds(0)) b,"
                               " current_database() c, current_user() d, '${spark.master}' e"
                               " FROM shops ORDER BY k")

    def test_a_java_function_from_a_jar(self):
        self.add_function()
        sql = f"SELECT mark('{self.files}/seen') FROM sales WHERE id = 7"
        self.assertEqual(self.run_all(sql).rows, [["marked"]])
        self.assertIn("is in Java", self.run_all(f"EXPLAIN {sql}").rows[0][0])

    def test_cancel_stops_the_job(self):
        self.add_function()
        sql = (f"SELECT max(mark('{self.files}/task' || (id DIV 50000000)))"
               " FROM range(0, 100000000, 1, 2)")
        with self.session.start(sql, wait=False) as query:
            while len(list(self.files.glob("task?"))) < 2:  # until both cores are at work
                self.assertIn(query.state(), (PENDING, RUNNING))
            query.call("CancelOperation")
            self.assertEqual(query.wait()[2], CANCELED)
        self.assert_same_there("SELECT count(*) AS n FROM sales")  # which needs one of the cores

    def test_errors_and_logs_are_passed_on(self):
        self.run_all("SET skep.execution.target = cluster")
        with self.assertRaises(SqlError) as caught:
            self.run_all("SELECT 1 DIV shop FROM sales")
        self.assertEqual((caught.exception.error_class, caught.exception.sqlstate),
                         ("DIVIDE_BY_ZERO", "22012"))
        with self.session.start("SELECT max(id) FROM sales") as operation:
            self.assertIn("cluster: ", str(operation.fetch(fetch_type=1)))
