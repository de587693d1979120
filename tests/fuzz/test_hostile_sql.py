"""Mangled statements, deep nesting and extreme arguments get an answer or a proper error."""
import os
import random
import re

from support.client import SqlError
from support.daemon import DaemonTest

ROUNDS = int(os.environ.get("SKEP_HOSTILE_ROUNDS", "1"))

STATEMENTS = [
    "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 3) TABLE c",
    "SELECT /*+ BROADCAST(t) */ DISTINCT a, count(*) FILTER (WHERE b LIKE 'x%' ESCAPE '!') FROM t"
    " GROUP BY ROLLUP (a, (a, b)) HAVING a BETWEEN -1 AND 2.5BD ORDER BY 1 DESC NULLS LAST LIMIT 2",
    "SELECT sum(a) OVER w, CASE a WHEN 1 THEN r'\\' ELSE b COLLATE UTF8_LCASE END FROM t"
    " WINDOW w AS (PARTITION BY b ORDER BY a ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)",
    "SELECT INTERVAL -'1 2' DAY TO HOUR, DATE '2020-01-02', X'0F', a::DECIMAL(5, 2), t.* EXCEPT (b)"
    " FROM t TABLESAMPLE (50 PERCENT) LATERAL VIEW OUTER explode(array(1)) e AS x",
    "SELECT transform(array(a), (x, i) -> x >> i)[0], trim(BOTH 'x' FROM b), (a, b) IN (TABLE t)"
    " FROM t NATURAL LEFT JOIN (VALUES (1), (2) v(a)),"
    " LATERAL (SELECT CAST(NULL AS STRUCT<f: INT>))",
    "FROM t PIVOT (max(a) FOR b IN ('x' AS x)) |> EXTEND 1 y |> AGGREGATE sum(y) GROUP BY x",
    "SELECT * FROM t UNPIVOT INCLUDE NULLS (v FOR k IN (a AS z)) EXCEPT ALL SELECT 'x', 'z', 1",
    "CREATE TABLE IF NOT EXISTS u (a INT NOT NULL DEFAULT 1 COMMENT 'c') PARTITIONED BY (p STRING)"
    " ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' STORED AS TEXTFILE TBLPROPERTIES (k = 1)",
    "ALTER TABLE u ADD IF NOT EXISTS PARTITION (p = 'a') PARTITION (p = 2)",
    "ALTER TABLE u CHANGE COLUMN a a INT COMMENT 'd' FIRST",
    "FROM t INSERT OVERWRITE TABLE IDENTIFIER('u') PARTITION (p) SELECT a, b WHERE a > 0",
    "MERGE INTO u x USING t ON x.a = t.a WHEN MATCHED AND b = 'x' THEN UPDATE SET a = 2"
    " WHEN NOT MATCHED THEN INSERT (a, p) VALUES (a, b)",
    "CREATE OR REPLACE TEMPORARY FUNCTION f(x INT DEFAULT 1) RETURNS TABLE (y INT) RETURN SELECT x",
    "EXECUTE IMMEDIATE 'SELECT :a' USING (1 AS a)",
    "DESCRIBE EXTENDED u PARTITION (p = 'a')",
    "SHOW USER FUNCTIONS IN default LIKE 'f*'",
]

VALUES = [
    "NULL", "true", "0", "1", "-1", "2", "37", "-2147483648", "127Y", "-9223372036854775808L",
    "1.5", "-0.00001", "9" * 38, "0." + "9" * 38, "1e308", "double('NaN')", "-0.0F", "''", "'a'",
    "'%s%d'", "'(a*)*\\\\'", "'é🐝 İ'", "'a longer text, 12.5'", "string(X'E2FF80')", "X'00FF'",
    "'É' COLLATE UNICODE_CI_AI", "'İ ' COLLATE UTF8_LCASE_RTRIM", "DATE '9999-12-31'",
    "INTERVAL 1 DAY", "array('a', NULL)", "array()", "map(1, 2)", "struct(1)",
]


class HostileSqlTest(DaemonTest):
    def assert_survives(self, sql):
        try:
            self.session.run(sql)
        except SqlError as error:
            self.assertNotEqual(error.error_class, "INTERNAL_ERROR", f"{sql}\n{error}")
        except OSError as error:
            self.fail(f"{sql}\n{error}")

    def test_mangled_statements(self):
        self.session.run("CREATE TEMPORARY VIEW t AS VALUES (1, 'x'), (2, NULL) v(a, b)")
        choose = random.Random(1)
        for statement in STATEMENTS:
            self.session.run(statement)
        for statement in STATEMENTS:
            tokens = re.findall(r"'[^']*'|\w+|[^\w\s]", statement)
            for _ in range(25 * ROUNDS):
                start = choose.randrange(len(statement))
                end = start + choose.choice([0, 1, 4, 12, len(statement)])
                patch = choose.choice(["", f" {choose.choice(tokens)} "])
                self.assert_survives(statement[:start] + patch + statement[end:])

    def test_extreme_arguments(self):
        choose = random.Random(2)
        for (name,) in self.session.run("SHOW SYSTEM FUNCTIONS").rows:
            for _ in range(2 * ROUNDS):
                arguments = choose.choices(VALUES, k=choose.choice([1, 1, 2, 2, 2, 3, 3, 4]))
                rest = "".join(f", {argument}" for argument in arguments[1:])
                self.assert_survives(
                    f"SELECT `{name}`(x{rest}) FROM VALUES ({arguments[0]}), (NULL) t(x)")

    def test_deep_nesting_is_refused(self):
        shapes = [("(", "1", ")"), ("NOT ", "true", ""), ("- ", "x", ""), ("abs(", "1", ")"),
                  ("(SELECT ", "1", ")"), ("trim('a' FROM ", "'a'", ")"), ("", "1", " + 1"),
                  ("", "x", "[0]"), ("x -> ", "1", ""), ("* FROM (SELECT ", "1", ")"),
                  ("", "1", " EXCEPT SELECT 1"), ("", "* FROM t", " JOIN t")]
        for before, middle, after in shapes:
            with self.subTest(before + middle + after):
                self.assert_fails(f"SELECT {before * 20000}{middle}{after * 20000}",
                                  "FAILED_TO_PARSE_TOO_COMPLEX")
        self.assert_fails(f"SELECT NULL::{'ARRAY<' * 20000}INT{'>' * 20000}",
                          "FAILED_TO_PARSE_TOO_COMPLEX")

    def test_expressions_that_double_at_each_level_are_refused(self):
        self.assert_fails(f"SELECT {'nullif(' * 50}id{', 1)' * 50} FROM range(2)",
                          "NESTING_TOO_DEEP")
        self.assert_fails(f"SELECT {'CASE ' * 50}1{' WHEN 1 THEN 1 WHEN 2 THEN 2 END' * 50}",
                          "FAILED_TO_PARSE_TOO_COMPLEX")

    def test_costly_searches_are_refused(self):
        self.assert_fails("SELECT repeat('a', 9000000) LIKE '%' || repeat('a_', 90000) || 'b%'",
                          "LIMIT_EXCEEDED")
        self.assert_fails("SELECT repeat('a', 60) || 'cb' RLIKE '^(a|aa)+b'", "LIMIT_EXCEEDED")
