"""The metadata calls. Columns and values are Spark Thrift Server's."""

from support.daemon import DaemonTest


class Metadata(DaemonTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        with cls.daemon.session() as session:
            session.run("CREATE DATABASE shop")
            session.run("CREATE TABLE shop.order_lines (id INT COMMENT 'the key', price "
                        "DECIMAL(10,2), tags ARRAY<STRING>, day DATE) USING parquet "
                        "PARTITIONED BY (day) COMMENT 'sold'")
            session.run("CREATE TABLE shop.orderxlines (at TIMESTAMP) USING parquet")
            session.run("CREATE VIEW shop.recent AS SELECT 1.5F AS weight")

    def tables(self, schema=None, name=None, types=None):
        rows = self.session.metadata("GetTables", {3: schema, 4: name, 5: types}).rows
        return [row[2] for row in rows]

    def test_calls_without_rows(self):
        for method, first, count in (("GetCatalogs", "TABLE_CAT", 1),
                                     ("GetPrimaryKeys", "TABLE_CAT", 6),
                                     ("GetCrossReference", "PKTABLE_CAT", 14)):
            result = self.session.metadata(method, {3: "shop", 4: "order_lines"})
            self.assertEqual((result.names[0], len(result.names), result.rows), (first, count, []))

    def test_schemas(self):
        result = self.session.metadata("GetSchemas")
        self.assertEqual(result.names, ["TABLE_SCHEM", "TABLE_CATALOG"])
        self.assertEqual(result.rows, [["default", ""], ["shop", ""], ["global_temp", ""]])
        self.assertEqual(self.session.metadata("GetSchemas", {3: "S%"}).rows, [["shop", ""]])

    def test_table_types(self):
        self.assertEqual(self.session.metadata("GetTableTypes").rows, [["TABLE"], ["VIEW"]])

    def test_tables(self):
        self.session.run("CREATE TEMPORARY VIEW scratch AS SELECT 1")
        self.assertEqual(self.session.metadata("GetTables", {3: "shop"}).rows, [
            ["", "shop", "order_lines", "TABLE", "sold", *[None] * 5],
            ["", "shop", "orderxlines", "TABLE", "", *[None] * 5],
            ["", "shop", "recent", "VIEW", "", *[None] * 5],
            ["", None, "scratch", "VIEW", "", *[None] * 5]])
        self.assertEqual(self.tables(types=["VIEW"]), ["recent", "scratch"])

    def test_patterns(self):
        both, everything = ["order_lines", "orderxlines"], ["order_lines", "orderxlines", "recent"]
        for pattern, names in (("%", everything), (".*", everything), ("order_lines", both),
                               ("order\\_lines", both[:1]), ("ORDER*", both), ("", []),
                               ("recent|nothing", ["recent"]), ("(", []), (b"\xff", [])):
            self.assertEqual(self.tables("", pattern), names, pattern)

    def test_columns(self):
        result = self.session.metadata("GetColumns", {3: "shop", 4: "order\\_lines", 5: "%"})
        self.assertEqual((len(result.names), result.types[7], result.types[21]),
                         (23, "tinyint", "smallint"))
        self.assertEqual(result.rows[0], [
            None, "shop", "order_lines", "id", 4, "INT", 4, None, 0, 10, 1, "the key", *[None] * 4,
            1, "YES", *[None] * 4, "NO"])
        self.assertEqual([[row[3], row[4], row[5], row[8], row[16]] for row in result.rows[1:]], [
            ["price", 3, "DECIMAL(10,2)", 2, 2], ["tags", 2003, "ARRAY<STRING>", None, 3],
            ["day", 91, "DATE", None, 4]])
        rows = self.session.metadata("GetColumns", {5: "weight|at"}).rows
        self.assertEqual([[row[2], row[4], row[8]] for row in rows],
                         [["orderxlines", 93, 6], ["recent", 6, 7]])

    def test_type_info(self):
        rows = self.session.metadata("GetTypeInfo").rows
        self.assertEqual(len(rows), 20)
        self.assertEqual(rows[2], ["STRING", 12, *[None] * 4, 1, True, 3, True, False, False, None,
                                   0, 0, None, None, None])
        self.assertEqual(rows[7], ["BIGINT", -5, 19, *[None] * 3, 1, False, 3, False, False, False,
                                   None, 0, 0, None, None, 10])

    def test_functions(self):
        rows = self.session.metadata("GetFunctions", {4: "ab_"}).rows
        self.assertEqual([row[:3] + row[4:5] for row in rows],
                         [["", "default", "abs", 0], ["", "shop", "abs", 0]])
