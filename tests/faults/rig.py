"""A daemon whose file operations can be broken, and the kinds of write to break.

With SKEP_FAULTS=all the tests try every fault at every call, and kill 1,000 times. Otherwise they
take a seeded sample.
"""

import atexit
import enum
import functools
import mmap
import os
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import unquote, urlparse

from support.daemon import Daemon

EXHAUSTIVE = os.environ.get("SKEP_FAULTS") == "all"

TABLES = [
    "CREATE DATABASE d",
    "CREATE TABLE d.flat AS SELECT id AS k, 'old' AS v FROM range(3)",
    "INSERT INTO d.flat VALUES (3, 'old')",
    "CREATE TABLE d.parts PARTITIONED BY (p) AS SELECT k, v, k % 2 AS p FROM d.flat",
    "CREATE TABLE d.outside LOCATION '{files}/outside' AS SELECT * FROM d.flat",
    "INSERT OVERWRITE DIRECTORY '{files}/export' USING parquet SELECT 7L AS k, 'export' AS v",
]

WRITES = {
    "insert": "INSERT INTO d.flat VALUES (10, 'new')",
    "insert_partitions": "INSERT INTO d.parts VALUES (10, 'new', 1), (11, 'new', 5)",
    "insert_external": "INSERT INTO d.outside VALUES (10, 'new')",
    "overwrite_from_itself": "INSERT OVERWRITE d.flat SELECT k + 10, v FROM d.flat",
    "overwrite_partitions": "INSERT OVERWRITE d.parts VALUES (10, 'new', 1), (11, 'new', 5)",
    "overwrite_external": "INSERT OVERWRITE d.outside VALUES (10, 'new')",
    "overwrite_directory": "INSERT OVERWRITE DIRECTORY '{files}/export' USING parquet TABLE d.flat",
    "multi_insert": "FROM d.flat INSERT OVERWRITE d.parts SELECT k, 'new', 9"
                    " INSERT INTO d.outside SELECT k, 'new'",
    "load": "LOAD DATA INPATH '{files}/export' OVERWRITE INTO TABLE d.flat",
    "create": "CREATE TABLE d.fresh PARTITIONED BY (p) AS SELECT * FROM d.parts",
    "replace": "CREATE OR REPLACE TABLE d.parts AS SELECT k, 'new' AS w FROM d.parts",
    "update": "UPDATE d.parts SET v = 'new', p = 4 WHERE k = 1",
    "delete": "DELETE FROM d.flat WHERE k IN (1, 3)",
    "merge": "MERGE INTO d.flat t USING (SELECT id AS k, 'new' AS v FROM range(2, 6)) s"
             " ON t.k = s.k WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
    "optimize": "OPTIMIZE d.flat",
    "truncate": "TRUNCATE TABLE d.parts",
    "alter_column": "ALTER TABLE d.parts RENAME COLUMN v TO w",
    "rename": "ALTER TABLE d.parts RENAME TO d.renamed",
    "rename_partition": "ALTER TABLE d.parts PARTITION (p = 1) RENAME TO PARTITION (p = 8)",
    "drop_partition": "ALTER TABLE d.parts DROP PARTITION (p = 1)",
    "drop": "DROP TABLE d.parts",
    "drop_database": "DROP DATABASE d CASCADE",
}


class Fault(enum.IntEnum):
    """As in interposer.c."""

    NONE = 0
    TRACE = 1
    ONCE = 2
    BROKEN = 3
    DISK_FULL = 4
    KILL = 5


@functools.cache
def build_interposer():
    folder = tempfile.mkdtemp(prefix="skep-interposer-")
    atexit.register(shutil.rmtree, folder)
    library = f"{folder}/interposer.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror", "-o",
                    library, Path(__file__).with_name("interposer.c")], check=True)
    return library


class FaultyDaemon(Daemon):
    def __init__(self, *options):
        super().__init__(*options)
        self.steering = Path(tempfile.mkdtemp(prefix="skep-faults-"))
        self.trace = self.steering / "trace"
        self.trace.touch()
        with open(self.steering / "control", "w+b") as control:
            control.truncate(24)
            self.control = mmap.mmap(control.fileno(), 24)
        self.environment.update(
            LD_PRELOAD=build_interposer(), FAULTS_ROOT=f"{self.folder}/",
            FAULTS_CONTROL=str(self.steering / "control"), FAULTS_TRACE=str(self.trace),
            ASAN_OPTIONS=os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0")

    def arm(self, fault, call=0):
        self.trace.write_bytes(b"")
        self.control[8:] = struct.pack("qq", call, 0)
        self.control[:8] = struct.pack("q", fault)

    def disarm(self):
        self.control[:8] = struct.pack("q", Fault.NONE)

    def calls(self):
        """Each traced call's name, path and, for a rename, target."""
        return [tuple(line.split("\t")) for line in self.trace.read_text().splitlines()]

    def restart(self):
        self.kill()
        self.start()

    def run(self, *statements):
        with self.session() as session:
            for sql in statements:
                session.run(sql.format(files=self.files))

    def make_tables(self):
        self.run("DROP DATABASE IF EXISTS d CASCADE")
        for folder in self.files.iterdir():
            shutil.rmtree(folder)
        self.run(*TABLES)

    def close(self):
        self.disarm()
        try:
            super().close()
        finally:
            self.control.close()
            shutil.rmtree(self.steering)


def sources(daemon, session):
    """All that SQL can read: the tables, and the folders that belong to none."""
    tables = session.run("SELECT table_schema, table_name, location FROM information_schema.tables")
    for database, name, _ in tables.rows:  # finishes a blocked commit before the folders are read
        session.run(f"SELECT * FROM {database}.{name} LIMIT 0")
    owned = {Path(urlparse(location).path) for _, _, location in tables.rows}
    folders = [folder for folder in sorted(daemon.files.iterdir())
               if folder not in owned and any(folder.glob("part-*"))]
    return ([f"{database}.{name}" for database, name, _ in tables.rows]
            + [f"parquet.`{folder}`" for folder in folders])


def contents(daemon):
    with daemon.session() as session:
        state = {"databases": session.column("SHOW DATABASES")}
        for source in sources(daemon, session):
            result = session.run(f"SELECT * FROM {source}")
            partitions = session.column(f"SHOW PARTITIONS {source}") if "p" in result.names else []
            state[source] = (result.names, sorted(result.rows), partitions)
        return state


def stray_paths(daemon):
    """Files that hold no row of any table, and staging folders."""
    with daemon.session() as session:
        read = {Path(unquote(urlparse(name).path)) for source in sources(daemon, session)
                for name in session.column(f"SELECT DISTINCT input_file_name() FROM {source}")}
    present = [*(daemon.data / "warehouse").rglob("*"), *daemon.files.rglob("*")]
    return [path for path in present
            if (path.is_file() and path not in read) or path.name.startswith(".")]
