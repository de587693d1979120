"""Statements that need more memory than there is: they spill, or fail and leave the daemon up."""

from pathlib import Path

from support.daemon import Daemon, DaemonTest

ROWS = "(SELECT id, id * 7919 % 1000003 AS k, lpad(id, 100, '.') AS note FROM range(1000003))"
REPEATED = "(SELECT repeat('x', 3000000 + id) AS s FROM range(2)) a, range(5000) b"


def unnamed_files(daemon):
    links = Path("/proc", str(daemon.process.pid), "fd").iterdir()
    return [link for link in links if str(link.readlink()).startswith(f"{daemon.data}/#")]


class MemoryTest(DaemonTest):
    options = ("--hiveconf", "skep.memory.limit=96MB", "--hiveconf", "skep.execution.threads=2")

    def test_operators_larger_than_the_limit_finish(self):
        answers = {
            f"SELECT k FROM (SELECT * FROM {ROWS} ORDER BY k, note LIMIT 1 OFFSET 999999)": 999999,
            f"SELECT count(*) FROM {ROWS} a JOIN {ROWS} b ON a.note = b.note": 1000003,
            f"SELECT count(*) FROM (SELECT DISTINCT note FROM {ROWS})": 1000003,
            "SELECT max(n) FROM (SELECT rank() OVER (PARTITION BY k % 1000 ORDER BY note) AS n"
            f" FROM {ROWS})": 1001,
        }
        for sql, answer in answers.items():
            self.assertEqual(self.session.column(sql), [answer], sql)
        self.assertEqual(unnamed_files(self.daemon), [])

    def test_they_finish_when_one_key_holds_half_the_rows(self):
        skewed = f"(SELECT *, if(id % 2 = 0, -1, k) AS key FROM {ROWS})"
        answers = {
            f"SELECT count(*) FROM {skewed} a JOIN (SELECT id - 1 AS key, note FROM {ROWS}) b"
            " ON a.key = b.key AND a.note <> concat(b.note, 'x')": 1000003,
            "SELECT count(*) FROM (SELECT note, lag(note) OVER w AS before, count(note) OVER"
            f" (PARTITION BY key ORDER BY note ROWS 40 PRECEDING) AS n FROM {skewed}"
            " WINDOW w AS (PARTITION BY key ORDER BY note)) WHERE before < note AND n = 41": 499962,
            f"SELECT max(size(notes)) FROM (SELECT collect_list(note) AS notes FROM {skewed}"
            " GROUP BY key)": 500002,
            "SELECT max(n) FROM (SELECT count(DISTINCT note) + count(DISTINCT id) + count(*) AS n"
            f" FROM {skewed} GROUP BY key)": 3 * 500002,
        }
        for sql, answer in answers.items():
            self.assertEqual(self.session.column(sql), [answer], sql)
        self.assertEqual(unnamed_files(self.daemon), [])

    def test_they_finish_when_there_is_no_key(self):
        answers = {
            "SELECT sum(n) FROM (SELECT id, note, row_number() OVER (ORDER BY id) AS n"
            f" FROM {ROWS}) WHERE n = id + 1 AND endswith(note, id)": 1000003 * 1000004 // 2,
            f"SELECT size(collect_list(note)) FROM {ROWS}": 1000003,
        }
        for sql, answer in answers.items():
            self.assertEqual(self.session.column(sql), [answer], sql)

    def test_a_merge_from_a_source_that_is_computed_once(self):
        self.session.run("CREATE TABLE notes (id BIGINT, note STRING) USING parquet")
        self.session.run(f"MERGE INTO notes USING (SELECT id, max(note) AS note FROM {ROWS}"
                         " GROUP BY id) s ON notes.id = s.id WHEN NOT MATCHED THEN INSERT *")
        self.assertEqual(self.session.column("SELECT count(*) FROM notes WHERE endswith(note, id)"),
                         [1000003])

    def test_a_large_value_that_many_rows_share_is_refused(self):
        for sql in (f"SELECT s FROM {REPEATED}",
                    f"SELECT s FROM {REPEATED} ORDER BY hash(id)",
                    f"SELECT s FROM {REPEATED} ORDER BY hash(id) LIMIT 3000",
                    f"SELECT count(*) FROM {REPEATED} GROUP BY s, id",
                    f"SELECT size(collect_list(s)) FROM {REPEATED}"):
            self.assert_fails(sql, "MEMORY_LIMIT_EXCEEDED", "skep.memory.limit")
        self.assertEqual(self.session.column("SELECT 1"), [1])

    def test_the_spill_quota_is_enforced_and_given_back(self):
        limits = ("--hiveconf", "skep.spill.limit=20MB", "--hiveconf", "skep.spill.threshold=1MB")
        with Daemon(*self.options, *limits) as daemon, daemon.session() as session:
            self.assert_fails(f"SELECT * FROM {ROWS} ORDER BY k", "LIMIT_EXCEEDED",
                              "skep.spill.limit", session)
            self.assert_fails(f"SELECT size(collect_list(note)) FROM {ROWS}", "LIMIT_EXCEEDED",
                              "skep.spill.limit", session)
            self.assertEqual(unnamed_files(daemon), [])
            self.assertEqual(session.column("SELECT count(DISTINCT id) FROM range(90000)"), [90000])

    def test_a_window_writes_its_rows_to_disk_only_once(self):
        with Daemon(*self.options, "--hiveconf", "skep.spill.limit=160MB") as daemon:
            with daemon.session() as session:
                self.assertEqual(session.column(
                    "SELECT max(n) FROM (SELECT rank() OVER (PARTITION BY k % 1000 ORDER BY note) n"
                    f" FROM {ROWS})"), [1001])
