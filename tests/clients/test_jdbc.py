"""Hive's JDBC driver in a Java program, with every method of DatabaseMetaData."""

from support import specimens
from support.specimens import PEERS, PROGRAMS, SpecimensTest

# From java.sql.Types, for the columns in their order.
JDBC_TYPES = [4, 16, -6, 5, 4, -5, 6, 8, 3, 12, 12, 1, -2, 91, 93, 93, 2003, 2000, 2002, 1111, 1111]


class Jdbc(SpecimensTest):
    product = "Spark SQL"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.day, cls.day_over_http = cls.report_of(
            PEERS, "java", PROGRAMS / "JdbcDay.java",
            f"jdbc:hive2://127.0.0.1:{cls.daemon.port}/default",
            f"jdbc:hive2://127.0.0.1:{cls.daemon.http_port}/default;transportMode=http;"
            "httpPath=cliservice")
        cls.metadata = cls.day["metadata"]

    def listed(self, method, column):
        return [row[column] for row in self.metadata[method]]

    def test_only_the_driver_itself_refuses_a_method_of_database_metadata(self):
        self.assertGreater(len(self.metadata), 170)
        failures = {answer for answer in self.metadata.values()
                    if str(answer).startswith("failed: ")}
        self.assertEqual(failures, {"failed: Method not supported"})

    def test_listings(self):
        self.assertEqual(self.metadata["getDatabaseProductName/0"], self.product)
        self.assertIn("default", self.listed("getSchemas/0", "TABLE_SCHEM"))
        self.assertEqual(self.listed("getTables/4", "TABLE_NAME"), ["specimens"])
        self.assertEqual(self.listed("getTableTypes/0", "TABLE_TYPE"), ["TABLE", "VIEW"])
        self.assertEqual(self.listed("getColumns/4", "COLUMN_NAME"), specimens.NAMES)
        self.assertEqual(self.listed("getColumns/4", "DATA_TYPE"), list(map(str, JDBC_TYPES)))
        self.assertEqual(self.listed("getFunctions/3", "FUNCTION_NAME"), ["upper"])
        self.assertIn("DECIMAL", self.listed("getTypeInfo/0", "TYPE_NAME"))
        for method in "getCatalogs/0", "getPrimaryKeys/3", "getCrossReference/6":
            self.assertEqual(self.metadata[method], [])

    def test_every_type(self):
        self.assertEqual(self.day["specimens"], [
            {**specimens.TEXTS, "id": "1", "raw": specimens.RAW.hex(),
             "clock": "1999-12-31 23:59:59.0"},
            {**dict.fromkeys(specimens.COLUMNS), "id": "2"}])
        self.assertEqual(self.day["novel"], specimens.NOVEL_DIGEST)

    def test_statements(self):
        self.assertTrue(self.day["isValid"])
        self.assertEqual(self.day["parameters"], [{"id": "1", "said": "it's"}])
        self.assertEqual(self.day["readTwice"], [20, 20])
        self.assertRegex(self.day["missing"], "SQLException 42(P01|S02)")
        self.assertIn("SQLTimeoutException", self.day["endless"])

    def test_http_gives_the_same(self):
        self.assertEqual(self.day_over_http, self.day)


class JdbcInHiveQl(Jdbc):
    dialect, product = "hiveql", "Apache Hive"
