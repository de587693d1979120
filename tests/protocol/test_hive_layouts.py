"""SHOW CREATE TABLE and SHOW TABLE EXTENDED in Hive's layout. The lines are those of Hive 2.3.10,
but for the differences in docs/compatibility.md."""

import os

from support.daemon import DaemonTest

ORDERS = r"""
    CREATE TABLE orders (id INT COMMENT 'the id', price DECIMAL(10,2), m MAP<STRING,INT>,
                         s STRUCT<a:INT,b:ARRAY<STRING>>, v VARCHAR(5))
    COMMENT 'orders' PARTITIONED BY (day STRING COMMENT 'when', n INT)
    CLUSTERED BY (id) SORTED BY (id, price) INTO 4 BUCKETS
    ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' TBLPROPERTIES ('k'='v', 'a'='b')"""
ORDERS_AS_SHOWN = [
    "CREATE TABLE `default`.`orders`(",
    "  `id` int COMMENT 'the id', ",
    "  `price` decimal(10,2), ",
    "  `m` map<string,int>, ",
    "  `s` struct<a:int,b:array<string>>, ",
    "  `v` varchar(5))",
    "COMMENT 'orders'",
    "PARTITIONED BY ( ",
    "  `day` string COMMENT 'when', ",
    "  `n` int)",
    "CLUSTERED BY ( ",
    "  id) ",
    "SORTED BY ( ",
    "  id ASC, ",
    "  price ASC) ",
    "INTO 4 BUCKETS",
    "ROW FORMAT SERDE ",
    "  'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe' ",
    "WITH SERDEPROPERTIES ( ",
    r"  'field.delim'='\t', ",
    r"  'serialization.format'='\t') ",
    "STORED AS INPUTFORMAT ",
    "  'org.apache.hadoop.mapred.TextInputFormat' ",
    "OUTPUTFORMAT ",
    "  'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'",
    "TBLPROPERTIES (",
    "  'a'='b', ",
    "  'k'='v')"]


class HiveLayouts(DaemonTest):
    def setUp(self):
        super().setUp()
        self.session.run("SET skep.sql.layouts=hiveql")

    def create(self, name, statement):
        self.session.run(statement)
        self.addCleanup(self.session.run, f"DROP TABLE {name}")

    def status(self, clause):
        lines = self.session.column(f"SHOW TABLE EXTENDED LIKE {clause}")
        self.assertEqual(lines[-1], "")
        return dict(line.split(":", 1) for line in lines[:-1])

    def test_show_create_table(self):
        self.create("orders", ORDERS)
        self.assertEqual(self.session.column("SHOW CREATE TABLE orders"), ORDERS_AS_SHOWN)

    def test_the_statement_makes_the_same_table(self):
        odd = "CREATE TABLE orders (`a b` STRUCT<`c:d`: INT COMMENT 'e'>) STORED AS PARQUET"
        using = "CREATE TABLE orders (a INT, p INT) USING orc PARTITIONED BY (p)"
        for statement in ORDERS, odd, using:
            self.session.run(statement)
            shown = self.session.column("SHOW CREATE TABLE orders")
            self.session.run("DROP TABLE orders")
            self.session.run("\n".join(shown))
            self.assertEqual(self.session.column("SHOW CREATE TABLE orders"), shown)
            self.session.run("DROP TABLE orders")

    def test_the_status_names_types_as_thrift_does(self):
        self.create("orders", ORDERS)
        status = self.status("'orders'")
        self.assertEqual(list(status), [
            "tableName", "owner", "location", "inputformat", "outputformat", "columns",
            "partitioned", "partitionColumns", "totalNumberFiles", "totalFileSize", "maxFileSize",
            "minFileSize", "lastAccessTime", "lastUpdateTime"])
        self.assertEqual(status["columns"], "struct columns { i32 id, decimal(10,2) price, "
                         "map<string,i32> m, struct<a:i32,b:list<string>> s, varchar(5) v}")
        self.assertEqual(status["partitionColumns"],
                         "struct partition_columns { string day, i32 n}")

    def test_the_status_measures_the_files(self):
        self.create("days",
                    "CREATE TABLE days (a STRING) PARTITIONED BY (p INT) STORED AS TEXTFILE")
        self.session.run("INSERT INTO days VALUES ('a', 1), ('abc', 2)")
        labels = "totalNumberFiles", "totalFileSize", "maxFileSize", "minFileSize"
        for clause, figures in ("'days'", "2642"), ("'days' PARTITION (p=2)", "1444"):
            status = self.status(clause)
            self.assertEqual([status[label] for label in labels], list(figures))
        self.assertEqual(os.path.basename(status["location"]), "p=2")
