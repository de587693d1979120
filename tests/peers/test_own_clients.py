"""Against the real Spark, Skep's shell and ODBC driver give the rows that beeline gives."""

import csv
import io
import json
import math
import os
import re
import subprocess
from pathlib import Path

from support import samples
from support.daemon import SKEPD
from support.spark import SparkTest
from support.specimens import DEBIANS_PYTHON, DRIVER, PEERS, PROGRAMS

SKEP = Path(SKEPD).with_name("skep")
BEELINES_PROMPT = r"0: jdbc:hive2://\S+> "
N_ROWS, N_COUNTED = 200, 25_000
# beeline prints bytes as they are, so these are text.
COLUMNS = {**samples.EVERYTHING, "raw": "concat(X'F09F909D', binary(string(id)))"}
STATEMENTS = [
    "CREATE OR REPLACE TEMPORARY VIEW nothing AS SELECT 1",
    samples.query(COLUMNS, N_ROWS) + " ORDER BY id",
    "SELECT id, NULL FROM range(0)",
    f"SELECT id, '' FROM range({N_COUNTED}) ORDER BY id",
    "DESCRIBE nothing",
]


def meaning(text):
    """Clients spell the same timestamp or number with more or fewer zeros."""
    if re.fullmatch(r"[\d-]{10} [\d:]{8}\.\d+", text):
        return text.rstrip("0").rstrip(".")
    if text in ("nan", "-inf"):
        return "NaN" if math.isnan(float(text)) else "-Infinity"
    return text


class AgainstSpark(SparkTest):
    @classmethod
    def output_of(cls, *command):
        return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              encoding="utf-8", env={**os.environ, "LC_ALL": "C.UTF-8"},
                              check=True).stdout

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        url = f"jdbc:hive2://127.0.0.1:{cls.spark_port}/{cls.database}"
        cls.flags = ("-u", url, "-n", "tester", "--silent=true", "--showHeader=false",
                     "--outputformat=tsv2", *(word for sql in STATEMENTS for word in ("-e", sql)))
        output = re.sub(BEELINES_PROMPT, "", cls.output_of(PEERS, "beeline", *cls.flags))
        cls.expected = [line.split("\t") for line in output.splitlines() if line]

    def assert_same_as_beeline(self, rows):
        self.assertEqual((len(rows), len(self.expected)), (N_ROWS + N_COUNTED + 1,) * 2)
        for ours, theirs in zip(rows, self.expected):
            self.assertEqual(list(map(meaning, ours)), list(map(meaning, theirs)))

    def test_the_shell(self):
        output = io.StringIO(self.output_of(SKEP, *self.flags))
        self.assert_same_as_beeline(list(csv.reader(output, delimiter="\t")))

    def test_the_driver(self):
        address = f"Driver={DRIVER};Host=127.0.0.1;Port={self.spark_port};Database={self.database}"
        self.assert_same_as_beeline(json.loads(
            self.output_of(DEBIANS_PYTHON, PROGRAMS / "pyodbc_rows.py", address, *STATEMENTS)))
