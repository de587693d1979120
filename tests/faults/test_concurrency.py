"""Writers, readers and kills at the same time."""

import itertools
import random
import shutil
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

from faults.rig import EXHAUSTIVE, FaultyDaemon, stray_paths
from support.client import SqlError
from support.daemon import wait_until

TABLES = [
    "CREATE TABLE log (batch BIGINT, n BIGINT, p BIGINT) PARTITIONED BY (p)",
    "CREATE TABLE twin (batch BIGINT, n BIGINT)",
    "CREATE TABLE accounts AS SELECT id, 0L AS balance, 0L AS moves FROM range(8)",
    "CREATE TABLE latest PARTITIONED BY (p) AS SELECT 0L AS batch, id % 3 AS p FROM range(6)",
    "CREATE TABLE replaced AS SELECT 0L AS batch FROM range(6)",
]

# Each gives no row unless it sees half a write.
CHECKS = [
    "SELECT batch FROM log GROUP BY batch HAVING count(*) <> 4 OR sum(n) <> 6",
    "SELECT 1 WHERE (SELECT count(*) FROM log) <> (SELECT count(*) FROM twin)",
    "SELECT 1 FROM accounts HAVING sum(balance) <> 0 OR count(*) <> 8",
    "SELECT 1 FROM latest HAVING count(*) <> 6 OR min(batch) <> max(batch)",
    "SELECT 1 FROM replaced HAVING count(*) <> 6 OR min(batch) <> max(batch)",
]


class Workload:
    """Remembers what was sent and what was acknowledged."""

    def __init__(self, daemon):
        self.daemon = daemon
        self.numbers = itertools.count(1)
        self.appends_sent, self.appends_done = set(), set()
        self.merges_sent, self.merges_done = set(), set()
        daemon.run(*TABLES)

    def append(self, session):
        batch = next(self.numbers)
        self.appends_sent.add(batch)
        session.run(f"FROM range(4) INSERT INTO log SELECT {batch}, id, id % 2"
                    f" INSERT INTO twin SELECT {batch}, id")
        self.appends_done.add(batch)

    def merge(self, session):
        number = next(self.numbers)
        self.merges_sent.add(number)
        session.run(f"MERGE INTO accounts a USING (VALUES ({number % 8}, 5),"
                    f" ({(number + 3) % 8}, -5)) m(id, amount) ON a.id = m.id WHEN MATCHED"
                    " THEN UPDATE SET balance = balance + amount, moves = moves + 1")
        self.merges_done.add(number)

    def overwrite(self, session):
        number = next(self.numbers)
        session.run(f"INSERT OVERWRITE latest SELECT {number}, (id + {number}) % 4 FROM range(6)")
        session.run(f"CREATE OR REPLACE TABLE replaced AS SELECT {number}L AS batch FROM range(6)")

    def rewrite(self, session):
        session.run("INSERT OVERWRITE twin SELECT * FROM twin")
        folder = self.daemon.data / "warehouse" / "twin"
        session.run(f"INSERT OVERWRITE twin SELECT * FROM parquet.`{folder}`")
        session.run("OPTIMIZE log")

    def read(self, session):
        for sql in CHECKS:
            assert session.run(sql).rows == [], sql
        assert len(session.run("SHOW TABLES").rows) == len(TABLES)
        assert len(session.run("SHOW PARTITIONS latest").rows) in (3, 4)

    def verify(self):
        with self.daemon.session() as session:
            self.read(session)
            for table in ("log", "twin"):
                stored = set(session.column(f"SELECT DISTINCT batch FROM {table}"))
                assert self.appends_done <= stored <= self.appends_sent, table
            n_merges = session.column("SELECT sum(moves) DIV 2 FROM accounts")[0]
        assert len(self.merges_done) <= n_merges <= len(self.merges_sent)
        # What was in doubt is now known, and has to stay so.
        self.appends_done, self.appends_sent = set(stored), set(stored)
        self.merges_done, self.merges_sent = set(range(-n_merges, 0)), set(range(-n_merges, 0))

    def repeat(self, action, goes_on):
        with self.daemon.session() as session:
            for round_number in itertools.count():
                if not goes_on(round_number):
                    return
                action(session)


class ConcurrencyTest(unittest.TestCase):
    def setUp(self):
        self.daemon = self.enterContext(FaultyDaemon())

    def test_sixteen_writers_and_four_readers(self):
        work = Workload(self.daemon)
        n_rounds = 200 if EXHAUSTIVE else 8
        actions = [work.append] * 8 + [work.merge] * 4 + [work.overwrite] * 2 + [work.rewrite] * 2
        done = threading.Event()
        with ThreadPoolExecutor(20) as pool:
            readers = [pool.submit(work.repeat, work.read, lambda _: not done.is_set())
                       for _ in range(4)]
            writers = [pool.submit(work.repeat, action, lambda n: n < n_rounds)
                       for action in actions]
            failures = [writer.exception() for writer in writers]
            done.set()
        self.assertEqual([f for f in failures + [r.exception() for r in readers] if f], [])
        self.assertEqual(len(work.appends_done), 8 * n_rounds)
        work.verify()
        self.assertEqual([path for path in stray_paths(self.daemon) if path.is_file()], [])

    def test_kills_at_random_moments(self):
        work = Workload(self.daemon)
        chance = random.Random(7)
        actions = [work.append, work.append, work.merge, work.overwrite, work.rewrite]
        for _ in range(1000 if EXHAUSTIVE else 10):
            with ThreadPoolExecutor(len(actions)) as pool:
                writers = [pool.submit(work.repeat, action, lambda _: True) for action in actions]
                time.sleep(chance.uniform(0.01, 0.12))
                self.daemon.kill()
            for writer in writers:
                self.assertIsInstance(writer.exception(), (OSError, EOFError))
            self.daemon.start()
            work.verify()
            self.assertEqual(stray_paths(self.daemon), [])
        self.assertTrue(work.appends_done or not EXHAUSTIVE)

    def test_reader_keeps_its_files_through_overwrite_rename_and_drop(self):
        self.daemon.run("CREATE TABLE t PARTITIONED BY (p) AS SELECT id,"
                        " repeat('x', 2000) || id AS s, id DIV 2000 AS p FROM range(80000)")
        with self.daemon.session({"skep.cache.enabled": "false"}) as session:
            with session.start("SELECT id, s FROM t") as cursor:
                n_rows = len(cursor.fetch(10))
                self.daemon.run("ALTER TABLE t PARTITION (p = 39) RENAME TO PARTITION (p = 99)",
                                "DELETE FROM t WHERE id = 77000",
                                "ALTER TABLE t RENAME TO u",
                                "INSERT OVERWRITE u PARTITION (p = 37) VALUES (1, 'new')",
                                "DROP TABLE u",
                                "CREATE TABLE t AS SELECT 1 AS other")
                self.assertNotEqual([p for p in stray_paths(self.daemon) if p.is_file()], [])
                while rows := cursor.fetch():
                    n_rows += len(rows)
                self.assertEqual(n_rows, 80000)
                wait_until(lambda: not any(p.is_file() for p in stray_paths(self.daemon)),
                           "the dropped files are deleted")

    def test_cancel_leaves_the_old_rows(self):
        self.daemon.run("CREATE TABLE t AS SELECT id FROM range(3)")
        warehouse = self.daemon.data / "warehouse"
        with self.daemon.session() as session:
            with session.start("INSERT OVERWRITE t SELECT id FROM range(100000000000)",
                               wait=False) as write:
                wait_until(lambda: any(warehouse.glob(".skep-staging-*/*/*")), "it writes")
                self.daemon.run("INSERT INTO t VALUES (3)")
                write.call("CancelOperation")
            session.run("OPTIMIZE t")  # waits for the canceled write to let go
            self.assertEqual(session.column("SELECT * FROM t ORDER BY id"), [0, 1, 2, 3])
        wait_until(lambda: not any(warehouse.glob(".skep-staging-*/*")), "its staging is gone")

    def test_file_of_another_program_shows_at_once(self):
        self.daemon.run("CREATE TABLE t AS SELECT 1 AS n", "SELECT * FROM t")
        folder = self.daemon.data / "warehouse" / "t"
        dropped_in = shutil.copy(next(folder.iterdir()), folder / "copy.parquet")
        with self.daemon.session() as session:
            self.assertEqual(session.column("SELECT n FROM t"), [1, 1])
            dropped_in.unlink()
            self.assertEqual(session.column("SELECT n FROM t"), [1])

    def test_one_of_two_creators_wins(self):
        def create(number):
            try:
                self.daemon.run(f"CREATE TABLE t AS SELECT {number} AS n")
                return [number]
            except SqlError as error:
                self.assertEqual(error.error_class, "TABLE_OR_VIEW_ALREADY_EXISTS")
                return []

        with ThreadPoolExecutor(8) as pool, self.daemon.session() as session:
            winners = sum(pool.map(create, range(8)), [])
            self.assertEqual(session.column("SELECT n FROM t"), winners)
