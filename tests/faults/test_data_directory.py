"""What the data directory keeps, and whom it refuses."""

import contextlib
import shutil
import sqlite3
import subprocess
import unittest

from support.client import SqlError
from support.daemon import SKEPD, Daemon, free_ports

DEFINITIONS = [
    "CREATE DATABASE `蜂 房` COMMENT 'ü' WITH DBPROPERTIES (a = 'b')",
    "USE `蜂 房`",
    "CREATE TABLE `../x.db` (n DECIMAL(30, 2) NOT NULL DEFAULT 1 COMMENT 'it''s',"
    " s STRUCT<a: ARRAY<VARCHAR(3)>, m: MAP<INT, TIMESTAMP_NTZ>>, i INTERVAL DAY TO MINUTE,"
    " `ü` STRING) PARTITIONED BY (`ü`) TBLPROPERTIES (k = 'v')",
    "INSERT INTO `../x.db` (`ü`) VALUES ('a/b=c%'), ('..'), ('🐝')",
    "CREATE FUNCTION twice(x INT DEFAULT 4) RETURN 2 * x",
    "CREATE VIEW v (m COMMENT 'c') AS SELECT twice() + n FROM `../x.db`",
]

QUESTIONS = ["USE `蜂 房`", "SHOW CREATE TABLE `../x.db`", "SHOW PARTITIONS `../x.db`",
             "SELECT * FROM `../x.db` ORDER BY `ü`", "SHOW CREATE TABLE v", "SELECT * FROM v"]


def answers(daemon, statements):
    with daemon.session() as session:
        return [session.run(sql).rows for sql in statements]


def start_and_fail(daemon):
    command = [SKEPD, "--data-dir", daemon.data, "--port", str(free_ports(1)[0])]
    result = subprocess.run(command, env=daemon.environment, capture_output=True, text=True,
                            timeout=60)
    assert result.returncode != 0
    return result.stderr


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class DataDirectoryTest(unittest.TestCase):
    def setUp(self):
        self.daemon = self.enterContext(Daemon())

    def test_definitions_and_rows_survive_a_restart_and_a_move(self):
        answers(self.daemon, DEFINITIONS)
        before = answers(self.daemon, QUESTIONS)
        self.assertEqual([row[-1] for row in before[3]], ["..", "a/b=c%", "🐝"])
        self.daemon.stop()
        self.daemon.data = shutil.move(self.daemon.data, self.daemon.folder / "moved")
        self.assertEqual(answers(self.daemon.start(), QUESTIONS), before)

    def test_newer_format_is_refused_untouched(self):
        answers(self.daemon, DEFINITIONS)
        self.daemon.stop()
        with contextlib.closing(sqlite3.connect(self.daemon.data / "catalog.db")) as catalog:
            catalog.execute("PRAGMA user_version = 2")
        before = files_in(self.daemon.data)
        self.assertIn("has format version 2", start_and_fail(self.daemon))
        self.assertEqual(files_in(self.daemon.data), before)

    def test_second_daemon_is_refused(self):
        self.assertIn("is using the data directory", start_and_fail(self.daemon))


class FullDiskTest(unittest.TestCase):
    def test_write_that_fills_a_real_disk_changes_nothing(self):
        if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode != 0:
            self.skipTest("this account cannot mount a small file system")
        daemon = Daemon()
        daemon.data.mkdir()
        daemon.wrapper = ["unshare", "-rm", "sh", "-c",
                          f'mount -t tmpfs -o size=2m none {daemon.data} && exec "$@"', "sh"]
        with daemon, daemon.session() as session:
            session.run("CREATE TABLE t AS SELECT 'old' AS s")
            with self.assertRaisesRegex(SqlError, "No space left"):
                session.run("INSERT OVERWRITE t SELECT uuid() FROM range(400000)")
            session.run("INSERT INTO t VALUES ('new')")
            self.assertEqual(session.column("SELECT * FROM t ORDER BY s"), ["new", "old"])
