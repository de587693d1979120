"""Tables that every client is to list and read: one value of each type, NULLs, and 10 MB."""

import hashlib
import json
import os
import subprocess
from pathlib import Path

from .daemon import PATIENCE, ROOT, SKEPD, DaemonTest

PEERS = ROOT / "tests/support/peers"
PROGRAMS = ROOT / "tests/clients/programs"
DRIVER = Path(SKEPD).with_name("libskepodbc.so")
DEBIANS_PYTHON = "/usr/bin/python3"
LABEL = "Zoë's \U0001f41d"

# A column's type, its value in SQL, and the text that Spark sends for it.
COLUMNS = {
    "flag": ("BOOLEAN", "true", "true"),
    "tiny": ("TINYINT", "-128", "-128"),
    "small": ("SMALLINT", "32767", "32767"),
    "medium": ("INT", "-2147483647", "-2147483647"),
    "large": ("BIGINT", "9007199254740991", "9007199254740991"),
    "single": ("FLOAT", "0.25", "0.25"),
    "wide": ("DOUBLE", "-1234.5678", "-1234.5678"),
    "price": ("DECIMAL(12,2)", "1234567.50", "1234567.50"),
    "label": ("STRING", f'"{LABEL}"', LABEL),
    "code": ("VARCHAR(8)", "'abc'", "abc"),
    "padded": ("CHAR(4)", "'ab'", "ab  "),
    "raw": ("BINARY", "X'4100FF'", None),
    "day": ("DATE", "DATE'2020-02-29'", "2020-02-29"),
    "moment": ("TIMESTAMP", "TIMESTAMP'2020-01-02 03:04:05.125'", "2020-01-02 03:04:05.125"),
    "clock": ("TIMESTAMP_NTZ", "TIMESTAMP_NTZ'1999-12-31 23:59:59'", "1999-12-31 23:59:59"),
    "numbers": ("ARRAY<INT>", "array(1, NULL)", "[1,null]"),
    "pairs": ("MAP<STRING,INT>", "map('k', 2)", '{"k":2}'),
    "record": ("STRUCT<n:INT>", "named_struct('n', 3)", '{"n":3}'),
    "months": ("INTERVAL YEAR TO MONTH", "INTERVAL '1-2' YEAR TO MONTH", "1-2"),
    "span": ("INTERVAL DAY TO SECOND", "INTERVAL '1 02:03:04.5' DAY TO SECOND",
             "1 02:03:04.500000000"),
}
NAMES = ["id", *COLUMNS]
RAW = b"A\0\xff"
TEXTS = {name: text for name, (_, _, text) in COLUMNS.items()}
NUMBERS = {name: json.loads(TEXTS[name])
           for name in ("flag", "tiny", "small", "medium", "large", "single", "wide")}

VERSE, N_VERSES = "hum \U0001f41d, ", 1_000_000
NOVEL = VERSE * N_VERSES
NOVEL_DIGEST = hashlib.md5(NOVEL.encode()).hexdigest()


def create(session):
    """`specimens` has the values in its row 1 and NULLs in its row 2. `novels` has 10 MB."""
    definitions = ", ".join(f"{name} {kind}" for name, (kind, _, _) in COLUMNS.items())
    values = ", ".join(value for _, value, _ in COLUMNS.values())
    session.run(f"CREATE TABLE specimens (id INT, {definitions}) USING parquet")
    session.run(f"INSERT INTO specimens VALUES (1, {values}), (2{', NULL' * len(COLUMNS)})")
    session.run(f"CREATE TABLE novels USING parquet AS SELECT repeat('{VERSE}', {N_VERSES}) words")


class SpecimensTest(DaemonTest):
    """A daemon that has the tables, and speaks `dialect` unless a client asks for another."""

    dialect = "sql"

    @classmethod
    def setUpClass(cls):
        cls.options = (*cls.options, "--hiveconf", f"spark.sql.dialect={cls.dialect}")
        super().setUpClass()
        with cls.daemon.session() as session:
            create(session)

    @classmethod
    def output_of(cls, *command, encoding="utf-8", **options):
        ended = subprocess.run([str(word) for word in command], capture_output=True,
                               encoding=encoding, timeout=10 * PATIENCE, **options)
        if ended.returncode != 0:
            raise AssertionError(f"{command[:3]} failed:\n{ended.stdout[-2000:]}"
                                 f"{ended.stderr[-6000:]}")
        return ended.stdout

    @classmethod
    def report_of(cls, *command, **options):
        """Runs a program whose last line is JSON."""
        return json.loads(cls.output_of(*command, **options).splitlines()[-1])


class DataSourceTest(SpecimensTest):
    """The programs that it runs find the daemon as the ODBC data source `skep`."""

    @classmethod
    def output_of(cls, *command, **options):
        file = cls.daemon.folder / "odbc.ini"
        file.write_text(f"[skep]\nDriver = {DRIVER}\nHost = 127.0.0.1\nPort = {cls.daemon.port}\n")
        environment = {**os.environ, "ODBCINI": str(file), "LC_ALL": "C.UTF-8", "TZ": "UTC"}
        return super().output_of(*command, env=environment, **options)
