"""The write and fault tests, on S3. With SKEP_FAULTS=all, every fault is tried at every request."""

import contextlib
import io
import itertools
import random
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from faults import test_concurrency
from faults.rig import EXHAUSTIVE, TABLES, WRITES
from s3.rig import StoreDaemon, StoreTest
from support.client import SqlError
from support.daemon import PATIENCE, ROOT, wait_until
from support.object_store import (CUT_AFTER, CUT_BEFORE, CUT_WITHIN, DENIED, INTERNAL_ERROR,
                                  THROTTLE)

sys.path.insert(0, str(ROOT / "tests" / "sql"))
import run_sql_tests  # noqa: E402

# Of 12 MB, so in three parts.
LARGE = "SELECT /*+ COALESCE(1) */ id AS k, sha2(string(id), 512) AS v FROM range(90000)"
FAULTS = ["refused once", "answer lost", "down", "down after it", "killed"]


def hostile_rule(seed):
    chance = random.Random(seed)
    fates = [None] * 30 + [CUT_BEFORE, CUT_AFTER, CUT_WITHIN, THROTTLE, INTERNAL_ERROR]
    return lambda _: time.sleep(chance.uniform(0, 0.002)) or chance.choice(fates)


def is_completion(request):
    return request.method == "POST" and "uploadId" in request.parameters


class FailureTest(StoreTest):
    def make_tables(self):
        self.daemon.run("DROP DATABASE IF EXISTS d CASCADE", "DFS -rm -r -f {files}/*", *TABLES)
        self.daemon.wait_until_tidy()

    def rule_for(self, fault, chosen):
        count = itertools.count()

        def rule(request):
            number = next(count)
            if number > chosen:
                return None if fault in ("refused once", "answer lost") else CUT_BEFORE
            if number < chosen:
                return None
            if fault == "killed":
                self.daemon.process.kill()
            return {"refused once": DENIED, "down": CUT_BEFORE}.get(fault, CUT_AFTER)

        return rule

    def check(self, sql, rule, old, new):
        self.make_tables()
        with self.proxy.ruled_by(rule):
            try:
                self.daemon.run(sql)
                allowed = [new]
            except SqlError:
                allowed = [old]
            except (OSError, EOFError):
                allowed = [old, new]
            self.daemon.kill()
        self.proxy.wait_until_idle()
        self.daemon.start()
        self.assertIn(self.daemon.contents(), allowed)
        self.assertEqual(self.daemon.strays(), [])

    def check_write(self, name, sql, chance, n_cases):
        self.make_tables()
        old = self.daemon.contents()
        with self.proxy.ruled_by(None) as requests:
            self.daemon.run(sql)
        new = self.daemon.contents()
        self.assertTrue(old != new or name == "optimize", name)
        cases = list(itertools.product(FAULTS, range(len(requests))))
        for fault, chosen in cases if EXHAUSTIVE else chance.sample(cases, n_cases):
            with self.subTest(write=name, fault=fault, request=chosen):
                self.check(sql, self.rule_for(fault, chosen), old, new)

    def test_every_kind_of_write(self):
        chance = random.Random(4)
        for name, sql in WRITES.items():
            self.check_write(name, sql, chance, 1)

    def test_write_in_parts(self):
        sql = f"INSERT OVERWRITE DIRECTORY '{{files}}/export' USING parquet {LARGE}"
        self.check_write("in parts", sql, random.Random(5), 2)

    def test_table_is_blocked_until_its_commit_is_in_place(self):
        self.make_tables()
        with self.proxy.ruled_by(lambda request: DENIED if request.method == "DELETE" else None):
            self.daemon.run(WRITES["overwrite_from_itself"], "SELECT * FROM d.parts")
            self.assertIn("blocked until an earlier write",
                          str(self.failure_of("SELECT * FROM d.flat")))
        self.assertEqual(self.daemon.run("SELECT k FROM d.flat ORDER BY k"),
                         [[10], [11], [12], [13]])


class UploadTest(StoreTest):
    def setUp(self):
        self.daemon.run("DROP TABLE IF EXISTS t", "CREATE TABLE t (k BIGINT, v STRING) USING csv")
        self.daemon.wait_until_tidy()

    def assert_rows(self, n_rows):
        self.assertEqual(self.daemon.run("SELECT count(*) FROM t WHERE v = sha2(string(k), 512)"),
                         [[n_rows]])
        self.daemon.wait_until_tidy()
        self.assertEqual(self.daemon.strays(), [])

    def test_upload_becomes_visible_at_the_commit_without_a_copy(self):
        seen = []

        def look_first(request):
            if is_completion(request):
                seen.extend(key for key in self.daemon.keys() if ".skep-" not in key)

        with self.proxy.ruled_by(look_first) as requests:
            self.daemon.run(f"INSERT INTO t {LARGE}")
        self.assertEqual(seen, [])
        self.assertEqual([request.path for request in requests if is_completion(request)],
                         [f"/{self.daemon.bucket}/{key}" for key in self.daemon.keys()])
        self.assertFalse(any("x-amz-copy-source" in request.headers for request in requests))
        self.assert_rows(90000)

    def test_failure_aborts_finished_and_unfinished_uploads(self):
        for sql in (f"INSERT INTO t SELECT k + 1 DIV (k - 89999), v FROM ({LARGE})",
                    f"FROM ({LARGE}) INSERT INTO t SELECT * INSERT INTO t SELECT 1 DIV (k - 9), v"):
            with self.proxy.ruled_by(None) as requests:
                self.assertEqual(self.failure_of(sql).error_class, "DIVIDE_BY_ZERO")
            self.assertTrue(any("uploads" in request.parameters for request in requests))
            wait_until(lambda: not self.store.uploads(self.daemon.bucket), "it is aborted")
            self.assert_rows(0)

    def test_restart_aborts_the_uploads_of_a_killed_daemon(self):
        with contextlib.suppress(OSError, EOFError), self.daemon.session() as session:
            with self.proxy.ruled_by(None):
                session.start("INSERT INTO t SELECT id, uuid() FROM range(100000000000)",
                              wait=False)
                self.proxy.wait_for(lambda request: request.parameters.get("partNumber") == "2")
                self.daemon.kill()
        self.proxy.wait_until_idle()
        self.daemon.start()
        self.assert_rows(0)

    def test_an_answer_that_ends_within_its_headers_counts_for_nothing(self):
        count = itertools.count()
        with self.proxy.ruled_by(lambda request: CUT_WITHIN if request.method == "HEAD"
                                 and next(count) % 3 != 2 else None):
            self.daemon.run("INSERT INTO t VALUES (1, sha2('1', 512))")
        self.assert_rows(1)

    def test_completion_that_fails_late_or_loses_its_answer(self):
        body = "\n <Error><Code>InternalError</Code></Error>"
        late = f"HTTP/1.1 200 OK\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        fates = iter([late, CUT_AFTER])
        with self.proxy.ruled_by(
                lambda request: next(fates, None) if is_completion(request) else None):
            self.daemon.run(f"INSERT INTO t {LARGE}")
        self.assert_rows(90000)


class Workload(test_concurrency.Workload):
    def rewrite(self, session):
        session.run("INSERT OVERWRITE twin SELECT * FROM twin")
        session.run("OPTIMIZE log")


class HostileProxyTest(StoreTest):
    def test_sql_files_about_tables(self):
        for path in sorted((ROOT / "tests/sql/tables").glob("*.test")):
            if path.name == "file_metadata.test":  # it expects local paths
                continue
            items, failed = run_sql_tests.script.parse(path.read_text()), set()
            with self.subTest(path.name), self.proxy.ruled_by(hostile_rule(1)), \
                    contextlib.redirect_stdout(io.StringIO()) as complaints:
                run_sql_tests.run_file(self.daemon, path, items, "default", failed)
                self.assertFalse(failed, complaints.getvalue())

    def test_writers_and_readers(self):
        daemon = self.enterContext(StoreDaemon(self.proxy))
        work, done = Workload(daemon), threading.Event()
        n_rounds = 30 if EXHAUSTIVE else 2
        actions = [work.append] * 3 + [work.merge] * 2 + [work.overwrite, work.rewrite]
        with self.proxy.ruled_by(hostile_rule(2)), ThreadPoolExecutor(8) as pool:
            reader = pool.submit(work.repeat, work.read, lambda _: not done.is_set())
            writers = [pool.submit(work.repeat, action, lambda n: n < n_rounds)
                       for action in actions]
            failures = [writer.exception(10 * PATIENCE) for writer in writers]
            done.set()
        self.assertEqual([failure for failure in failures + [reader.exception()] if failure], [])
        work.verify()
        daemon.wait_until_tidy()
        self.assertEqual(daemon.strays(), [])

    def test_reader_keeps_its_objects_through_overwrite_rename_and_drop(self):
        daemon = self.enterContext(StoreDaemon(self.proxy, "--hiveconf", "skep.memory.limit=256MB",
                                               "--hiveconf", "skep.result.bufferSize=1MB"))
        daemon.run("CREATE TABLE t USING csv PARTITIONED BY (p) AS SELECT id,"
                   " repeat('x', 1000) AS s, id DIV 1000 AS p FROM range(40000)")
        with self.proxy.ruled_by(None) as requests, \
                daemon.session({"skep.cache.enabled": "false"}) as session, \
                session.start("SELECT id, s FROM t") as cursor:
            ids = [row[0] for row in cursor.fetch(10)]
            daemon.run("ALTER TABLE t PARTITION (p = 9) RENAME TO PARTITION (p = 99)",
                       "ALTER TABLE t RENAME TO u", "DROP TABLE u")
            while rows := cursor.fetch():
                ids += [row[0] for row in rows]
        self.assertEqual(sorted(ids), list(range(40000)))
        self.assertTrue(any(r.is_read and ".skep-staging" in r.path for r in requests))
        wait_until(lambda: not daemon.keys(), "the dropped objects are deleted")


class RepeatedWriteTest(StoreTest):
    def test_folder_is_found_behind_many_that_were_emptied(self):
        folder = f"{self.daemon.bucket}/files/export"
        overwrite = "INSERT OVERWRITE DIRECTORY '{files}/export' USING parquet SELECT %d AS k"
        self.daemon.run(overwrite % 1)
        for number in range(20):
            self.store.call("PUT", f"{folder}/.emptied{number}/object", body=b"x")
            self.store.call("DELETE", f"{folder}/.emptied{number}/object")
        self.assertEqual(self.daemon.run(overwrite % 2, "FROM parquet.`{files}/export`"), [[2]])
