"""Spark's own JDBC source, with Hive's driver."""

from support import specimens
from support.specimens import PEERS, PROGRAMS, SpecimensTest


class SparkReader(SpecimensTest):
    def test_a_days_work_in_both_dialects(self):
        url = (f"jdbc:hive2://127.0.0.1:{self.daemon.port}/default"
               "?spark.sql.ansi.doubleQuotedIdentifiers=true")
        values = {**specimens.TEXTS, **specimens.NUMBERS, "moment": "2020-01-02 03:04:05.125000"}
        for name in "raw", "numbers", "pairs", "record", "months", "span":
            del values[name]
        for day in self.report_of(PEERS, "python", PROGRAMS / "spark_reader_day.py", url,
                                  url + ";spark.sql.dialect=hiveql;spark.sql.ansi.enabled=true",
                                  cwd=self.daemon.files):
            self.assertEqual(day, {
                "specimens": [{"id": 1, **values}, {"id": 2, **dict.fromkeys(values)}],
                "filtered": [1], "parts": [3, 3000, sum(range(3000))],
                "novel": specimens.NOVEL_DIGEST})
