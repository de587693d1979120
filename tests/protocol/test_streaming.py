"""Results that are larger than their buffer: pausing, scrolling, spooling and late failures."""

import os
import random

from support.client import CANCELED, FINISHED, FIRST, NEXT, PRIOR, TIMEDOUT, SqlError
from support.daemon import Daemon, DaemonTest, wait_until

SMALL_BUFFER = ("--hiveconf", "skep.result.bufferSize=512KB")
ENDLESS = "SELECT id FROM range(1000000000000000)"


def query(n_rows):
    return (f"SELECT id, CASE WHEN id % 3 > 0 THEN concat('row ', id) END, nullif(id % 5, 0) "
            f"FROM range({n_rows})")


def expected(start, end):
    return [[n, f"row {n}" if n % 3 else None, n % 5 or None] for n in range(start, end)]


def spool_files(daemon):
    folder = f"/proc/{daemon.process.pid}/fd"
    links = [os.path.realpath(f"{folder}/{name}") for name in os.listdir(folder)]
    return [link for link in links if ".spool-" in link]


def scroll(test, operation, n_rows, n_steps):
    """Moves about at random. As in Spark, PRIOR counts back from a batch's start."""
    generator = random.Random(2)
    start = end = 0
    for _ in range(n_steps):
        orientation = generator.choice([NEXT] * 7 + [PRIOR] * 2 + [FIRST])
        size = generator.choice([1, 7, 100, 2048, 3001])
        start = {NEXT: end, PRIOR: max(0, start - size), FIRST: 0}[orientation]
        end = min(start + size, n_rows)
        test.assertEqual(operation.fetch(size, orientation), expected(start, end))


class Cursor(DaemonTest):
    def test_scrolling_gives_the_rows_of_the_model(self):
        for protocol in 0, 9:
            with self.daemon.session(protocol=protocol) as session:
                scroll(self, session.start(query(9000)), 9000, 60)

    def test_a_batch_tells_where_it_starts(self):
        with self.session.start(query(30)) as operation:
            starts = [operation.fetch_row_set(10, orientation)[1]
                      for orientation in (NEXT, NEXT, NEXT, PRIOR, FIRST)]
            self.assertEqual(starts, [0, 10, 20, 10, 0])

    def test_rewinding_does_not_run_the_query_again(self):
        with self.session.start("SELECT rand() FROM range(5)") as operation:
            self.assertEqual(operation.fetch(), operation.fetch(5, FIRST))

    def test_odd_sizes_and_orientations(self):
        with self.session.start(query(3)) as operation:
            self.assertEqual(operation.fetch(0) + operation.fetch(-1), [])
            for orientation in 2, 3, 5, 99:
                with self.assertRaises(SqlError) as caught:
                    operation.fetch(1, orientation)
                self.assertEqual(caught.exception.sqlstate, "HY106")
            self.assertEqual(operation.fetch(2 ** 63 - 1), expected(0, 3))


class Streaming(DaemonTest):
    options = SMALL_BUFFER

    def test_all_rows_come_in_order(self):
        for transport in "sasl", "http":
            with self.daemon.session(transport=transport) as session:
                self.assertTrue(session.run(query(150_000)).rows == expected(0, 150_000))

    def test_an_endless_query_is_finished_once_its_buffer_is_full(self):
        with self.session.start(ENDLESS) as operation:
            self.assertEqual((operation.state(), operation.fetch(2)), (FINISHED, [[0], [1]]))

    def test_the_last_batch_can_be_fetched_again_and_the_first_cannot(self):
        with self.session.start(query(1_000_000)) as operation:
            for _ in range(100):
                operation.fetch_row_set(1000)
            self.assertEqual(operation.fetch(1000, PRIOR), expected(98_000, 99_000))
            with self.assertRaisesRegex(SqlError, "no longer kept"):
                operation.fetch(1000, FIRST)
            self.assertEqual(operation.fetch(5), expected(99_000, 99_005))

    def test_a_late_error_never_looks_like_the_end(self):
        with self.session.start("SELECT 1 / (id - 900000) FROM range(1000000)") as operation:
            self.assertRaisesRegex(SqlError, "DIVIDE_BY_ZERO", operation.result)
            self.assertRaisesRegex(SqlError, "DIVIDE_BY_ZERO", operation.fetch)

    def test_a_late_cancel_fails_every_fetch(self):
        with self.session.start(ENDLESS) as operation:
            operation.call("CancelOperation")
            self.assertEqual(operation.state(), CANCELED)
            self.assertRaisesRegex(SqlError, "QUERY_CANCELED", operation.fetch)

    def test_a_late_timeout_fails_every_fetch(self):
        with self.session.start(ENDLESS, wait=False, timeout=1) as operation:
            wait_until(lambda: operation.state() == TIMEDOUT, "the paused query times out")
            self.assertRaisesRegex(SqlError, "QUERY_TIMED_OUT", operation.fetch)

    def test_a_row_larger_than_the_buffer(self):
        rows = self.session.run("SELECT id, repeat('x', 600000 + id) FROM range(3)").rows
        self.assertEqual([(row[0], len(row[1])) for row in rows],
                         [(0, 600000), (1, 600001), (2, 600002)])


class Spooling(DaemonTest):
    options = (*SMALL_BUFFER, "--hiveconf", "skep.result.spoolAfter=50ms",
               "--hiveconf", "skep.result.spoolLimit=8MB")

    def test_a_forgotten_query_runs_to_its_end_and_loses_no_row(self):
        with self.session.start(query(200_000)) as operation:
            self.assertEqual(operation.fetch(10), expected(0, 10))
            wait_until(lambda: 8 in operation.call("GetOperationStatus"), "the query has ended")
            self.assertEqual(len(spool_files(self.daemon)), 1)
            self.assertTrue(operation.result().rows == expected(10, 200_000))
        wait_until(lambda: not spool_files(self.daemon), "the spool is closed")

    def test_scrolling_in_a_spool(self):
        with self.session.start(query(12_000)) as operation:
            wait_until(lambda: spool_files(self.daemon), "the result is spooled")
            scroll(self, operation, 12_000, 60)

    def test_past_its_quota_the_query_fails(self):
        with self.session.start(ENDLESS) as operation:
            wait_until(lambda: operation.state() != FINISHED, "the query fails")
            self.assertRaisesRegex(SqlError, "skep.result.spoolLimit", operation.fetch)

    def test_short_memory_spools_at_once(self):
        with Daemon("--hiveconf", "skep.memory.limit=64MB",
                    "--hiveconf", "skep.result.bufferSize=4MB",
                    "--hiveconf", "skep.result.spoolAfter=1d") as daemon:
            with daemon.session() as session:
                operations = [session.start("SELECT id FROM range(600000)") for _ in range(40)]
                self.assertTrue(spool_files(daemon))
                self.assertEqual(len(operations[0].result().rows), 600000)
