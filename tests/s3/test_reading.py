"""Listing and reading: which requests they make, and what happens when those go wrong."""

import itertools
import random
import threading
from concurrent.futures import ThreadPoolExecutor

from s3.rig import StoreTest
from support.client import CANCELED, SqlError
from support.daemon import PATIENCE
from support.object_store import (CUT_AFTER, CUT_BEFORE, CUT_WITHIN, INTERNAL_ERROR, THROTTLE,
                                  error_reply, settings)

UNCACHED = "SET skep.cache.enabled = false"
N_ROWS = 120000
FORMATS = ("parquet", "orc", "csv", "json")
TOTALS = "SELECT count(*), sum(id), sum(length(noise)) FROM {}"


def delaying(action):
    """A rule that lets each request pass once `action` is done with it."""
    def rule(request):
        action(request)

    return rule


class ReadingTest(StoreTest):
    options = settings(skep_execution_threads=1)

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.totals = [[N_ROWS, N_ROWS * (N_ROWS - 1) // 2, N_ROWS * 64]]
        for name in FORMATS:
            cls.daemon.run(f"CREATE TABLE in_{name} USING {name} AS"
                           f" SELECT id, sha2(string(id), 256) AS noise FROM range({N_ROWS})")
        cls.daemon.run("CREATE TABLE parts PARTITIONED BY (p) AS"
                       " SELECT id, id % 40 AS p FROM range(400)")
        cls.daemon.wait_until_tidy()

    def test_warm_query_lists_its_tables_at_once_and_reads_no_object(self):
        sql = ("SELECT count(*) FROM in_parquet JOIN in_csv USING (id) JOIN parts USING (id)"
               " WHERE p IN (1, 2)")
        self.daemon.run(sql)
        together = threading.Barrier(4, timeout=PATIENCE)
        with self.proxy.ruled_by(delaying(lambda _: together.wait())) as requests:
            self.assertEqual(self.daemon.run(sql), [[20]])
        self.assertEqual(sorted(request.parameters.get("prefix") for request in requests),
                         ["wh/in_csv/", "wh/in_parquet/", "wh/parts/p=1/", "wh/parts/p=2/"])

    def test_only_the_needed_columns_are_fetched_and_in_few_requests(self):
        for name in ("parquet", "orc"):
            sql = f"SELECT sum(id) FROM in_{name}"
            self.daemon.run(UNCACHED, sql)
            with self.subTest(name), self.proxy.ruled_by(None) as requests:
                self.daemon.run(UNCACHED, sql)
                reads = [request for request in requests if request.is_read]
                ranges = [read.headers["range"].removeprefix("bytes=").split("-") for read in reads]
                self.assertLess(sum(int(last) - int(first) for first, last in ranges), 10 * N_ROWS)
                self.assertLessEqual(len(reads), 4)
                self.assertTrue(reads and all("if-match" in read.headers for read in reads))

    def test_waiting_reads_run_side_by_side_and_hold_no_worker(self):
        sql = "SELECT sum(id) FROM parts"
        self.daemon.run(UNCACHED, sql)
        arrived, released = threading.Semaphore(0), threading.Event()

        def hold_reads(request):
            if request.is_read:
                arrived.release()
                released.wait(PATIENCE)

        with self.proxy.ruled_by(hold_reads), ThreadPoolExecutor(1) as pool:
            waiting = pool.submit(self.daemon.run, UNCACHED, sql)
            self.assertTrue(all(arrived.acquire(timeout=PATIENCE) for _ in range(40)))
            self.assertEqual(self.daemon.run("SELECT count(DISTINCT id % 7) FROM range(5000000)"),
                             [[7]])
            self.assertFalse(waiting.done())
            released.set()
            self.assertEqual(waiting.result(), [[79800]])

    def test_cancel_does_not_wait_for_the_store(self):
        sql = TOTALS.format("in_parquet")
        self.daemon.run(UNCACHED, sql)
        released = threading.Event()
        self.addCleanup(released.set)
        with self.proxy.ruled_by(delaying(lambda request: request.is_read and released.wait())), \
                self.daemon.session({"skep.cache.enabled": "false"}) as session, \
                session.start(sql, wait=False) as query:
            self.proxy.wait_for(lambda request: request.is_read)
            query.call("CancelOperation")
            self.assertEqual(query.wait()[2], CANCELED)

    def test_every_format_through_a_hostile_proxy(self):
        chance = random.Random(3)
        fates = [None] * 12 + [CUT_BEFORE, CUT_AFTER, CUT_WITHIN, THROTTLE, INTERNAL_ERROR]
        with self.proxy.ruled_by(lambda _: chance.choice(fates)):
            for name in FORMATS * 2:
                self.assertEqual(self.daemon.run(UNCACHED, TOTALS.format(f"in_{name}")),
                                 self.totals)

    def test_long_throttling_is_waited_out(self):
        count = itertools.count()
        with self.proxy.ruled_by(lambda _: THROTTLE if next(count) < 9 else None):
            self.assertEqual(self.daemon.run("SELECT count(*) FROM in_orc"), [[N_ROWS]])

    def test_store_that_is_down_is_named_and_comes_back(self):
        for rule in (lambda _: CUT_BEFORE, lambda r: CUT_WITHIN if r.is_read else None):
            with self.proxy.ruled_by(rule), self.assertRaisesRegex(
                    SqlError, f"the S3 store at 127.0.0.1:{self.proxy.port} does not answer"):
                self.daemon.run(UNCACHED, TOTALS.format("in_orc"))
            self.assertEqual(self.daemon.run(UNCACHED, TOTALS.format("in_orc")), self.totals)

    def test_missing_bucket_is_not_an_empty_table(self):
        with self.proxy.ruled_by(lambda _: error_reply(404, "NoSuchBucket")):
            self.assertIn("NoSuchBucket", str(self.failure_of("SELECT * FROM parts")))

    def test_answers_that_are_not_s3s_are_refused(self):
        page = b"HTTP/1.1 200 OK\r\nContent-Length: 13\r\n\r\n<html></html>"
        with self.proxy.ruled_by(lambda _: page):
            self.assertIn("has no IsTruncated", str(self.failure_of("SELECT * FROM in_orc")))
        with self.proxy.ruled_by(lambda request: page if request.is_read else None), \
                self.assertRaisesRegex(SqlError, "shorter than what was asked for"):
            self.daemon.run(UNCACHED, TOTALS.format("in_orc"))

    def test_replaced_object_is_never_mixed_with_the_listed_one(self):
        path = f"{self.daemon.bucket}/files/swap/a.csv"
        sql = "SELECT * FROM text.`{files}/swap`"
        self.store.call("PUT", path, body=b"old\n")
        with self.proxy.ruled_by(delaying(
                lambda request: request.is_read and self.store.call("PUT", path, body=b"new\n"))):
            self.assertIn("removed or replaced", str(self.failure_of(sql)))
        self.assertEqual(self.daemon.run(sql, sql), [["new"]])
        self.store.call("PUT", path, body=b"NEW\n")
        self.assertEqual(self.daemon.run(sql), [["NEW"]])

    def test_listing_in_pages(self):
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda n: self.store.call(
                "PUT", f"{self.daemon.bucket}/files/many/k={n % 3}/{n}.txt", body=b"x\n"),
                range(1100)))
        with self.proxy.ruled_by(None) as requests:
            rows = self.daemon.run("SELECT k, count(*) FROM text.`{files}/many` GROUP BY k")
        self.assertEqual(sorted(rows), [[0, 367], [1, 367], [2, 366]])
        self.assertEqual(sum(request.is_listing for request in requests), 2)

    def test_keys_with_every_kind_of_character(self):
        values = ["a b", "a+b", "50%", "x=y/z", "é日本", "<&>'", "#?*", "~.."]
        rows = ", ".join(f'(1, "{value}")' for value in values)
        self.daemon.run("CREATE TABLE odd (n INT, p STRING) PARTITIONED BY (p)",
                        f"INSERT INTO odd VALUES {rows}", "ALTER TABLE odd RENAME TO odder")
        for source in ("odder", f"parquet.`s3://{self.daemon.bucket}/wh/odder`",
                       f"parquet.`{self.daemon.warehouse}/odd*r`"):
            self.assertEqual(sorted(self.daemon.run(f"SELECT p FROM {source}")),
                             sorted([value] for value in values))

    def test_external_table_finds_its_partitions(self):
        self.daemon.run(f"CREATE TABLE again (id BIGINT, p BIGINT) USING parquet PARTITIONED BY (p)"
                        f" LOCATION '{self.daemon.warehouse}/parts'", "MSCK REPAIR TABLE again")
        self.assertEqual(self.daemon.run("SELECT count(DISTINCT p), sum(id) FROM again"),
                         [[40, 79800]])
