"""Queries that would not fit in memory together take turns."""

from concurrent.futures import ThreadPoolExecutor

from support.client import CANCELED, FINISHED, FIRST, PENDING, RUNNING, TIMEDOUT
from support.daemon import Daemon, DaemonTest, wait_until

N_ROWS = 200003
ROWS = f"(SELECT id, id * 7919 % {N_ROWS} AS k, lpad(id, 100, '.') AS note FROM range({N_ROWS}))"
HEAVY = {
    f"SELECT k FROM (SELECT * FROM {ROWS} ORDER BY k, note LIMIT 1 OFFSET 199999)": 199999,
    f"SELECT count(*) FROM {ROWS} a JOIN {ROWS} b ON a.note = b.note": N_ROWS,
    f"SELECT count(*) FROM (SELECT DISTINCT note FROM {ROWS})": N_ROWS,
    f"SELECT max(n) FROM (SELECT rank() OVER (PARTITION BY k % 1000 ORDER BY note) n FROM {ROWS})":
    201,
}
# The optimizer expects very many rows to sort. There are few, so it runs on in little memory.
ENDLESS = "SELECT id FROM range(1000000000000000) WHERE hash(id) > 2147483000 ORDER BY -id"
LARGE = f"SELECT count(DISTINCT note) FROM {ROWS}"
# It is expected to keep one row, but each of its batches takes 25 MB, which cannot spill.
GREEDY = "SELECT max(length(repeat('x', 12000 + id % 2))) FROM range(6144)"
OPTIONS = ("--hiveconf", "skep.memory.limit=64MB", "--hiveconf", "skep.execution.threads=2")


def log_of(operation):
    return "\n".join(row[0] for row in operation.fetch(orientation=FIRST, fetch_type=1))


class QueueTest(DaemonTest):
    options = (*OPTIONS, "--hiveconf", "hive.server2.long.polling.timeout=20ms")

    def start(self, sql, **options):
        return self.enterContext(self.session.start(sql, wait=False, **options))

    def queue_up(self, sql, **options):
        operation = self.start(sql, **options)
        wait_until(lambda: operation.state() == PENDING, "it waits")
        return operation

    def fill_memory(self):
        """Of three such queries, two fit. The third is canceled."""
        operations = [self.start(ENDLESS) for _ in range(3)]
        wait_until(lambda: any(each.state() == PENDING for each in operations), "one waits")
        waiting = next(each for each in operations if each.state() == PENDING)
        waiting.call("CancelOperation")
        self.assertEqual(waiting.state(), CANCELED)
        return [each for each in operations if each is not waiting]

    def test_many_heavy_queries_all_finish(self):
        def run(sql):
            with self.daemon.session() as session:
                return session.column(sql)[0]

        with ThreadPoolExecutor(16) as pool:
            self.assertEqual(list(pool.map(run, list(HEAVY) * 4)), list(HEAVY.values()) * 4)

    def crowd(self, sql):
        """Runs it in fives until one has had to begin again. Returns all the operations."""
        def run_five():
            operations.extend(self.start(sql) for _ in range(5))
            self.assertEqual({each.wait()[2] for each in operations}, {FINISHED})
            return any("begin again" in log_of(each) for each in operations)

        operations = []
        wait_until(run_five, "one begins again")
        return operations

    def test_a_query_that_needs_more_than_it_claimed_gets_another_turn(self):
        for operation in self.crowd(GREEDY):
            self.assertEqual(operation.fetch(), [[12001]])

    def test_a_write_that_begins_again_happens_once(self):
        self.session.run("CREATE TABLE widths (n INT)")
        operations = self.crowd(f"INSERT INTO widths {GREEDY}")
        self.assertEqual(self.session.column("SELECT n FROM widths"), [12001] * len(operations))

    def test_queries_wait_in_order_and_say_so(self):
        running = self.fill_memory()
        first, second = self.queue_up(ENDLESS), self.queue_up(LARGE)
        self.assertIn("Waiting in the queue", log_of(first))
        running[0].call("CancelOperation")
        wait_until(lambda: first.state() == RUNNING, "the first runs")
        self.assertEqual(second.state(), PENDING)
        running[1].call("CancelOperation")
        self.assertEqual(second.wait()[2], FINISHED)
        self.assertEqual(second.fetch(), [[N_ROWS]])

    def test_small_statements_pass_the_queue(self):
        self.session.run("CREATE TABLE small AS SELECT id FROM range(100)")
        self.fill_memory()
        waiting = self.queue_up(LARGE)
        self.assertEqual(self.session.column("SELECT 1"), [1])
        self.assertEqual(len(self.session.run("SHOW TABLES LIKE 'small'").rows), 1)
        self.session.run("INSERT INTO small VALUES (100)")
        self.assertEqual(self.session.column("SELECT id FROM small WHERE id > 99"), [100])
        self.assertEqual(waiting.state(), PENDING)

    def test_a_waiting_query_times_out(self):
        self.fill_memory()
        self.assertEqual(self.start(LARGE, timeout=1).wait()[2], TIMEDOUT)

    def test_a_write_that_waited_happens_once(self):
        running = self.fill_memory()
        write = self.queue_up(f"CREATE TABLE written AS SELECT * FROM {ROWS}")
        self.assert_fails("SELECT * FROM written", "TABLE_OR_VIEW_NOT_FOUND")
        running[0].call("CancelOperation")
        self.assertEqual(write.wait()[2], FINISHED)
        self.assertEqual(self.session.column("SELECT count(*) FROM written"), [N_ROWS])

    def test_pyhives_protocol_is_told_running(self):
        self.fill_memory()
        with self.daemon.session(protocol=5) as session, session.start(LARGE, wait=False) as query:
            wait_until(lambda: "Waiting" in log_of(query), "it waits")
            self.assertEqual(query.state(), RUNNING)

    def test_waiting_holds_no_thread_and_idle_clients_block_nobody(self):
        limits = ("hive.server2.async.exec.threads=1", "skep.result.spoolAfter=1h",
                  "skep.result.spoolLimit=1MB", "skep.result.bufferSize=1MB")
        options = [word for limit in limits for word in ("--hiveconf", limit)]
        with Daemon(*OPTIONS, *options) as daemon, daemon.session() as session:
            cursors = [session.start("SELECT * FROM range(1000000000000)") for _ in range(4)]
            self.assertEqual(session.column(LARGE), [N_ROWS])
            for cursor in cursors:
                self.assertEqual(cursor.fetch(2), [[0], [1]])
