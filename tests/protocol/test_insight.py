"""The database `system`, KILL QUERY, progress and the audit log."""

import json
import unittest

from support.client import ERROR, FINISHED, PENDING, SqlError, ThriftError
from support.daemon import Daemon, DaemonTest, wait_until
from support.security import PASSWORDS, QUICK, file_settings, hiveconf

ENDLESS = "SELECT id FROM range(1000000000000000) WHERE hash(id) > 2147483000 ORDER BY -id"
SECRETS = {
    "SET fs.s3a.secret.key = hunter2": "SET fs.s3a.secret.key =***",
    "SELECT 'password' -- it's hunter2\n, r'\\', \"hunter2\"": "SELECT '***'\n, r'***', \"***\"",
    "SELECT aes_encrypt('text', 'hunter2')": "SELECT aes_encrypt('***', '***')",
    "SELECT * FROM csv.`ftp://me:hunter2@host/x`": "SELECT * FROM csv.`***`",
    "SELECT 'token' 'hunter2": "SELECT '***' '***'",
    "SELECT ${hivevar:password}": "SELECT ${hivevar:password}",
}


def records(session, sql):
    result = session.run(sql)
    return [dict(zip(result.names, row)) for row in result.rows]


def record_of(session, operation):
    record, = records(
        session, f"SELECT * FROM system.queries WHERE query_id = '{operation.query_id()}'")
    return record


class SystemTables(DaemonTest):
    options = hiveconf({"skep.memory.limit": "64MB", "skep.execution.threads": 2,
                        "skep.queryLog.size": 20, "skep.result.bufferSize": "1MB",
                        "hive.server2.long.polling.timeout": "20ms"})

    def start(self, sql, **options):
        return self.enterContext(self.session.start(sql, wait=False, **options))

    def await_state(self, operation, state):
        wait_until(lambda: record_of(self.session, operation)["state"] == state, f"it is {state}")
        return record_of(self.session, operation)

    def test_the_database_lists_its_tables_and_cannot_be_changed(self):
        self.session.run("USE system")
        self.assertEqual([row[1] for row in self.session.run("SHOW TABLES").rows],
                         ["cache", "queries", "rules", "sessions", "settings"])
        self.assertIn("query_id", self.session.column("DESCRIBE QUERY SELECT * FROM queries"))
        self.assert_fails("CREATE DATABASE system", "INVALID_SCHEMA_OR_RELATION_NAME")
        self.assert_fails("CREATE TABLE system.queries (a INT)", "SCHEMA_NOT_FOUND")

    def test_a_finished_query(self):
        sql = "SELECT id % 7, count(DISTINCT id) FROM range(50000) GROUP BY 1"
        record = self.await_state(self.start(sql), "finished")
        self.assertEqual([record[key] for key in ("statement", "row_count", "progress", "ran_on",
                                                  "memory_bytes", "error_class")],
                         [sql, 7, 1, "local", 0, None])
        self.assertGreater(record["peak_memory_bytes"], 50000 * 8)
        self.assertGreater(record["seconds"], 0)
        self.assertIsNotNone(record["ended"])

    def test_a_write_counts_its_rows_and_a_failure_has_its_error(self):
        self.session.run("CREATE TABLE counted (id BIGINT)")
        write = self.start("INSERT INTO counted SELECT * FROM range(12)")
        self.assertEqual(self.await_state(write, "finished")["row_count"], 12)
        record = self.await_state(self.start("SELECT * FROM nowhere"), "failed")
        self.assertEqual(record["error_class"], "TABLE_OR_VIEW_NOT_FOUND")
        self.assertIn("nowhere", record["error"])

    def test_every_state_of_a_query_at_work(self):
        self.await_state(self.start(ENDLESS, timeout=1), "timed_out")
        with self.session.start("SELECT * FROM range(100000000)") as cursor:
            self.await_state(cursor, "paused")
        running = [self.start(ENDLESS) for _ in range(2)]
        for operation in running:
            wait_until(lambda: record_of(self.session, operation)["progress"] > 0, "it has begun")
        waiting = self.start(ENDLESS)
        self.assertGreater(self.await_state(waiting, "queued")["queued_seconds"], 0)
        self.assertEqual(waiting.state(), PENDING)

        ids = " ".join(f"'{operation.query_id()}'" for operation in (waiting, *running))
        self.session.run(f"/* all */ kill query {ids};")
        for operation in waiting, *running:
            status = operation.wait()
            self.assertEqual(status[2], ERROR)
            self.assertIn(b"[QUERY_CANCELED] The statement was killed by", status[5])
            self.assertEqual(record_of(self.session, operation)["state"], "canceled")
        self.assert_fails(f"KILL QUERY {ids}", "INVALID_HANDLE.OPERATION_NOT_FOUND")
        self.assert_fails("KILL 'x'", "PARSE_SYNTAX_ERROR", "KILL QUERY")

    def test_only_the_latest_are_kept_and_long_texts_are_cut(self):
        for number in range(30):
            self.session.run(f"SELECT {number}")
        self.session.run("SELECT length('" + "\u00e9" * 20000 + "')")
        texts = self.session.column("SELECT statement FROM system.queries WHERE ended IS NOT NULL")
        self.assertLessEqual(len(texts), 21)
        self.assertIn("SELECT 29", texts)
        self.assertNotIn("SELECT 5", texts)
        self.assertTrue(any(8000 < len(text) < 9000 for text in texts))

    def test_sessions(self):
        with self.daemon.session(transport="http") as other:
            other.run("USE information_schema")
            sessions = records(self.session, "SELECT * FROM system.sessions")
        self.assertEqual([(each["address"], each["database_name"], each["statements"])
                          for each in sessions],
                         [("127.0.0.1", "default", 1), ("127.0.0.1", "information_schema", 1)])

    def test_settings_rules_and_the_cache(self):
        self.session.run("SET spark.sql.ansi.enabled=false")
        settings = {each["name"]: each
                    for each in records(self.session, "SELECT * FROM system.settings")}
        self.assertEqual([settings["spark.sql.ansi.enabled"][key]
                          for key in ("value", "default_value", "scope")],
                         ["false", "true", "session"])
        self.assertIn("redacted", settings["hive.server2.keystore.password"]["value"])

        self.session.run("CREATE TABLE cached AS SELECT id FROM range(5000)")
        effective = "SELECT sum(effective_runs) FROM system.rules WHERE rule = 'ReorderJoins'"
        before = self.session.column(effective)[0] or 0
        self.session.run("SELECT count(*) FROM cached a JOIN cached b USING (id)")
        self.assertEqual(self.session.column(effective), [before + 1])

        def is_cached():
            self.session.run("SELECT sum(id) FROM cached")
            return self.session.run("SELECT cached_columns, cached_values, column_bytes >= 5000 "
                                    "FROM system.cache WHERE location LIKE '%/cached'"
                                    ).rows == [[1, 5000, True]]
        wait_until(is_cached, "the column is cached")

    def test_progress_grows_and_completes(self):
        def poll(operation):
            return operation.connection.call("GetOperationStatus", {1: operation.handle, 2: True})

        operation = self.start("SELECT max(sha2(string(id), 512)) FROM range(600000)")
        seen = []
        while (status := poll(operation))[2] != FINISHED:
            seen.append(status[10])
        fractions = [progress[3] for progress in seen]
        self.assertEqual(fractions, sorted(fractions))
        self.assertTrue(any(0 < fraction < 1 for fraction in fractions))
        self.assertEqual([len(seen[0][1]), len(seen[0][2][0]), seen[0][4]], [9, 9, 0])
        self.assertEqual((status[10][3], status[10][4]), (1, 1))
        self.assertNotIn(10, poll(operation))
        self.assertNotIn(10, self.start(ENDLESS).call("GetOperationStatus"))


class WithSignIn(unittest.TestCase):
    def setUp(self):
        settings = {**QUICK, **file_settings(), "hive.users.in.admin.role": "hue",
                    "skep.audit.file": "audit.jsonl"}
        self.daemon = self.enterContext(Daemon(*hiveconf(settings)))

    def sign_in(self, user):
        return self.daemon.session(user=user, password=PASSWORDS[user])

    def audit_log(self, name="audit.jsonl"):
        return [json.loads(line) for line in (self.daemon.data / name).read_text().splitlines()]

    def test_users_see_and_kill_only_their_own(self):
        with self.sign_in("alice") as alice, self.sign_in("bob") as bob, self.sign_in("hue") as hue:
            first, second = alice.start(ENDLESS, wait=False), alice.start(ENDLESS, wait=False)
            for table in "queries", "sessions":
                sql = f"SELECT DISTINCT user_name FROM system.{table} ORDER BY 1"
                self.assertEqual(bob.column(sql), ["bob"])
                self.assertEqual(hue.column(sql), ["alice", "bob", "hue"])
            with self.assertRaisesRegex(SqlError, "INSUFFICIENT_PERMISSIONS"):
                bob.run("SELECT * FROM system.cache")
            with self.assertRaisesRegex(SqlError, "No statement that you may kill"):
                bob.run(f"KILL QUERY '{first.query_id()}'")
            alice.run(f"KILL QUERY '{first.query_id()}'")
            hue.run(f"KILL QUERY '{second.query_id()}'")
            self.assertIn(b"killed by alice", first.wait()[5])
            self.assertIn(b"killed by hue", second.wait()[5])
        self.daemon.stop()
        self.assertEqual([line["user"] for line in self.audit_log() if line["event"] == "kill"],
                         ["alice", "hue"])

    def test_the_audit_log_has_a_line_for_each_event(self):
        with self.assertRaises(ThriftError):
            self.daemon.session(user='eve\n{"event": "forged"}', password="guess")
        sql = "SELECT '\n\"\\n' AS `a`"
        with self.sign_in("bob") as bob:
            bob.run(sql)
            wait_until(lambda: "statement_ended" in str(self.audit_log()), "its end is written")
            self.assertRaises(SqlError, bob.run, "SELECT ${hivevar:undefined}")
        self.daemon.stop()
        lines = self.audit_log()
        self.assertEqual([line["event"] for line in lines],
                         ["sign_in_failed", "session_opened", "statement_started",
                          "statement_ended", "statement_refused", "session_closed"])
        self.assertEqual({line["address"] for line in lines}, {"127.0.0.1"})
        self.assertTrue(lines[0]["user"].startswith("eve"))
        self.assertEqual((lines[2]["statement"], lines[2]["session_id"], lines[2]["query_id"]),
                         (sql, lines[1]["session_id"], lines[3]["query_id"]))
        self.assertEqual((lines[3]["state"], lines[3]["rows"]), ("finished", 1))
        self.assertEqual((self.daemon.data / "audit.jsonl").stat().st_mode & 0o777, 0o600)

    def test_the_audit_log_survives_rotation_and_a_time_without_its_file(self):
        path = self.daemon.data / "audit.jsonl"
        path.rename(self.daemon.data / "old.jsonl")
        path.mkdir()
        self.sign_in("bob").close()
        wait_until(lambda: "Cannot open the audit log" in self.daemon.log(), "it complains")
        path.rmdir()
        self.daemon.stop()
        self.assertEqual([line["event"] for line in self.audit_log()],
                         ["session_opened", "session_closed"])

    def test_secrets_are_not_shown(self):
        with self.sign_in("hue") as hue:
            hue.run("SET hivevar:password=hunter2")
            for sql in SECRETS:
                with hue.start(sql, wait=False) as operation:
                    operation.wait()
                    record = record_of(hue, operation)
                self.assertEqual(record["statement"], SECRETS[sql])
                self.assertNotIn("hunter2", str(record))
        self.daemon.stop()
        self.assertNotIn("hunter2", str(self.audit_log()))

    def test_the_audit_log_may_not_lie_where_sql_reaches(self):
        for path, words in ("warehouse/audit", "SQL could reach"), ("no/audit", "Cannot open"):
            with self.assertRaisesRegex(AssertionError, words):
                self.enterContext(Daemon("--hiveconf", f"skep.audit.file={path}"))
