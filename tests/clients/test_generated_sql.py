"""The SQL that Tableau, Power BI and Metabase write, with Spark's answers, in both dialects.

The programs themselves are not run. tests/sql/README.md describes the files and how to record them.
"""

import sys
from pathlib import Path

from support.daemon import ROOT, DaemonTest

sys.path.append(str(ROOT / "tests/sql"))

import script  # noqa: E402
from run_sql_tests import complaint, open_bench  # noqa: E402


class GeneratedSql(DaemonTest):
    def replay(self, name):
        path = Path(__file__).with_name("generated_sql") / f"{name}.test"
        cases = [item for item in script.parse(path.read_text()) if isinstance(item, script.Case)]
        self.assertGreater(len(cases), 10)
        for dialect in "sql", "hiveql":
            with open_bench(self.daemon.port, path, {"spark.sql.dialect": dialect}) as bench:
                for case in cases:
                    with self.subTest(dialect=dialect, line=case.line):
                        self.assertIsNone(complaint(case, bench.run(case)))

    def test_tableau(self):
        self.replay("tableau")

    def test_power_bi(self):
        self.replay("power_bi")

    def test_metabase(self):
        self.replay("metabase")
