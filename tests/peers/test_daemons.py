"""Several daemons on one real metastore, found through real ZooKeeper, and killed as they write."""

import itertools
import os
import random
import signal
import subprocess
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from faults.rig import EXHAUSTIVE, WRITES, Fault, FaultyDaemon, contents, stray_paths
from support.client import RUNNING, SqlError
from support.daemon import SKEPD, Daemon, wait_until
from support.metastore import JVM_PATIENCE, PEERS, QUICK_JVM, Relay, ZooKeeper, shared_metastore
from support.privileges import DENIED, sign_in_options
from support.security import hiveconf

SHORT_LEASE = {"skep.metastore.lockLease": "2s"}


def run(daemon, *statements, user="tester"):
    with daemon.session(user=user) as session:
        return [session.run(sql).rows for sql in statements][-1]


class CrashTest(unittest.TestCase):
    """Each kind of write is all or nothing, to another daemon and after a restart."""

    def setUp(self):
        metastore = shared_metastore()
        self.victim = FaultyDaemon(*metastore.options(SHORT_LEASE))
        shared = ["--allow-write", self.victim.files,
                  *hiveconf({"spark.sql.warehouse.dir": self.victim.data / "warehouse"})]
        self.victim.options += shared
        self.enterContext(self.victim)
        self.survivor = self.enterContext(Daemon(*metastore.options(), *shared))
        self.survivor.files = self.victim.files
        self.addCleanup(run, self.survivor, "DROP DATABASE IF EXISTS d CASCADE")

    def check(self, sql, fault, call, old, new):
        self.victim.make_tables()
        self.victim.arm(fault, call)
        try:
            self.victim.run(sql)
            allowed = [new]
        except SqlError as error:
            allowed = [old, new] if error.error_class == "WRITE_OUTCOME_UNKNOWN" else [old]
        except (OSError, EOFError):
            allowed = [old, new]
        self.victim.disarm()
        # Nothing leads from the catalog to an exported folder, so its mark waits for its next use.
        if call % 2 == 0 and "DIRECTORY" not in sql:  # else start-up has to finish it
            seen = contents(self.survivor)
            self.assertIn(seen, allowed)
            allowed = [seen] if sql.split()[:2] != ["CREATE", "TABLE"] else allowed
        self.victim.restart()
        self.assertIn(contents(self.survivor), allowed)
        self.assertEqual(stray_paths(self.victim), [])

    def test_every_kind_of_write(self):
        chance = random.Random(8)
        for name, sql in WRITES.items():
            self.victim.make_tables()
            old = contents(self.survivor)
            self.victim.arm(Fault.TRACE)
            self.victim.run(sql)
            self.victim.disarm()
            new, calls = contents(self.survivor), self.victim.calls()
            self.assertTrue(old != new or name == "optimize", name)
            cases = list(itertools.product([Fault.ONCE, Fault.BROKEN, Fault.KILL],
                                           range(1, len(calls) + 1)))
            if not EXHAUSTIVE:
                renames = [i + 1 for i, call in enumerate(calls) if call[0] == "rename"]
                marks = [i + 1 for i, call in enumerate(calls) if ".skep-commit" in call[1]]
                # The last rename retires the record, if there is one.
                cases = [chance.choice(cases), (Fault.KILL, renames[-2:][0]),
                         *((Fault.KILL, call) for call in chance.sample(marks, min(len(marks), 1)))]
            for fault, call in cases:
                with self.subTest(write=name, fault=fault.name, call=calls[call - 1]):
                    self.check(sql, fault, call, old, new)


class LockTest(unittest.TestCase):
    def setUp(self):
        self.metastore = shared_metastore()
        self.relay = self.enterContext(Relay(self.metastore.port))
        self.first = self.enterContext(Daemon(*hiveconf(
            {"hive.metastore.uris": f"thrift://127.0.0.1:{self.relay.port}", **SHORT_LEASE})))
        self.second = self.enterContext(Daemon(*self.metastore.options()))
        run(self.second, "CREATE DATABASE d",
            "CREATE TABLE d.t PARTITIONED BY (p) AS SELECT id AS n, id AS p FROM range(2)")
        self.addCleanup(run, self.second, "DROP DATABASE d CASCADE")

    def kill_before_it_tells_the_metastore(self):
        self.relay.before = lambda name: name != "add_partitions_req" or self.first.process.kill()
        with self.assertRaises((OSError, EOFError)):
            run(self.first, "INSERT INTO d.t VALUES (10, 1), (20, 2)")
        self.first.kill()
        self.relay.restore()
        self.assertEqual(len(self.metastore.call("get_partition_names", "d", "t")), 2)

    def test_restart_tells_the_metastore(self):
        self.kill_before_it_tells_the_metastore()
        self.first.start()
        self.assertEqual(len(self.metastore.call("get_partition_names", "d", "t")), 3)

    def test_next_holder_of_the_lock_tells_the_metastore(self):
        self.kill_before_it_tells_the_metastore()
        self.assertEqual(run(self.second, "SELECT sum(n) FROM d.t"), [[31]])
        self.first.start()

    def test_a_daemon_that_stalls_past_its_lease_loses_no_update(self):
        """It is stopped once its locks are confirmed, just before it writes its record."""
        stopped = threading.Event()
        mark = self.metastore.warehouse / "d.db" / ".skep-commit-t"

        def stall(name):
            if name == "heartbeat" and mark.exists() and not stopped.is_set():
                self.first.process.send_signal(signal.SIGSTOP)
                stopped.set()
            return True
        self.relay.after = stall
        with ThreadPoolExecutor() as pool:
            stalled = pool.submit(run, self.first, "UPDATE d.t SET n = n + 10")
            self.assertTrue(stopped.wait(JVM_PATIENCE))
            run(self.second, "UPDATE d.t SET n = n + 100")
            self.first.process.send_signal(signal.SIGCONT)
            failure = stalled.exception()
        self.assertEqual(run(self.second, "SELECT count(*), sum(n) FROM d.t"),
                         [[2, 201 if failure else 221]])

    def test_readers_see_whole_commits_and_updates_take_turns(self):
        def update(daemon):
            run(daemon, *["UPDATE d.t SET n = n + 1"] * 8)

        with ThreadPoolExecutor() as pool:
            writers = [pool.submit(update, daemon) for daemon in (self.first, self.second)]
            while not all(writer.done() for writer in writers):
                try:
                    self.assertEqual(run(self.second, "SELECT count(*), max(n) - min(n) FROM d.t"),
                                     [[2, 1]])
                except SqlError as error:
                    self.assertEqual(error.error_class, "FAILED_READ_FILE.FILE_NOT_EXIST")
            for writer in writers:
                writer.result()
        self.assertEqual(run(self.first, "SELECT n FROM d.t ORDER BY n"), [[16], [17]])


class GrantTest(unittest.TestCase):
    def test_grants_and_owners_are_shared(self):
        options = [*shared_metastore().options(), *sign_in_options()]
        first, second = (self.enterContext(Daemon(*options)) for _ in range(2))
        (first.files / "free.csv").write_text("7\n")

        def refusal(daemon, sql, user="grantee"):
            with self.assertRaises(SqlError, msg=sql) as caught:
                run(daemon, sql, user=user)
            return caught.exception.error_class
        run(first, "CREATE DATABASE d", "CREATE ROLE readers", "GRANT readers TO USER grantee",
            "CREATE TABLE d.t AS SELECT 1", "CREATE TABLE d.other AS SELECT 2",
            f"CREATE TABLE d.outside LOCATION '{first.files}/outside' AS SELECT 3",
            "GRANT SELECT ON d.t TO ROLE readers", "ALTER TABLE d.other SET OWNER USER owner",
            f"GRANT SELECT ON URI '{first.files}' TO USER grantee", user="root")
        self.addCleanup(run, first, "DROP DATABASE d CASCADE", "DROP ROLE readers",
                        f"REVOKE SELECT ON URI '{first.files}' FROM USER grantee", user="root")
        self.assertEqual(run(second, "TABLE d.t", user="grantee"), [[1]])
        self.assertIn(["d"], run(second, "SHOW DATABASES", user="owner"))
        self.assertNotIn(["d"], run(second, "SHOW DATABASES", user="stranger"))
        self.assertEqual(run(first, f"SELECT * FROM csv.`{first.files}/free.csv`", user="grantee"),
                         [["7"]])
        self.assertEqual(refusal(first, f"SELECT * FROM parquet.`{first.files}/outside`"), DENIED)
        self.assertEqual(refusal(second, "INSERT INTO d.t VALUES (2)"), DENIED)
        relocate = f"ALTER TABLE d.other SET SERDEPROPERTIES (PATH = '{first.files}/outside')"
        self.assertEqual(run(first, relocate, "TABLE d.other", user="owner"), [[2]])

        run(second, "ALTER TABLE d.t RENAME TO d.u", "CREATE OR REPLACE TABLE d.u AS SELECT 'new'",
            user="root")
        self.assertEqual(run(first, "TABLE d.u", user="grantee"), [["new"]])
        run(second, "REVOKE readers FROM USER grantee", user="root")
        self.assertEqual(refusal(first, "TABLE d.u"), DENIED)
        self.assertEqual(refusal(first, "DROP VIEW skep_grants", "root"), "TABLE_OR_VIEW_NOT_FOUND")


class ZooKeeperTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.zookeeper = cls.enterClassContext(ZooKeeper())
        cls.url = (f"jdbc:hive2://127.0.0.1:{cls.zookeeper.port}/;serviceDiscoveryMode=zooKeeper;"
                   "zooKeeperNamespace=team/skep")

    def start_daemon(self, *options):
        daemon = self.enterContext(Daemon(*options, *hiveconf({
            "hive.server2.support.dynamic.service.discovery": "true",
            "hive.zookeeper.quorum": "127.0.0.1",
            "hive.zookeeper.client.port": self.zookeeper.port,
            "hive.zookeeper.session.timeout": "20s",
            "hive.server2.zookeeper.namespace": "team/skep"})))
        wait_until(lambda: "Registered" in daemon.log(), "it has registered")
        return daemon

    def entry(self, port):
        return [path for path in self.zookeeper.entries() if f":{port};" in path]

    def shell(self, sql):
        return subprocess.run([Path(SKEPD).with_name("skep"), "-u", self.url, "-e", sql],
                              capture_output=True, text=True)

    def beeline(self, *statements):
        """Each statement gets a connection of its own."""
        script = self.zookeeper.folder / "script.sql"
        script.write_text("".join(f"!connect {self.url} tester x\n{sql};\n!close\n"
                                  for sql in statements))
        done = subprocess.run([PEERS, "beeline", "--outputformat=csv2", "-f", script], text=True,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT,
                              env={**os.environ, "SPARK_BEELINE_OPTS": " ".join(QUICK_JVM)})
        self.assertEqual(done.returncode, 0, done.stdout)
        return done.stdout

    def test_three_daemons_and_one_is_killed(self):
        metastore = shared_metastore()
        daemons = [self.start_daemon(*metastore.options({"skep.metastore.lockLease": "5s",
                                                         "daemon": f"number{i}"}))
                   for i in range(3)]
        run(daemons[0], "CREATE DATABASE d", "CREATE TABLE d.t (id INT, p INT) PARTITIONED BY (p)")
        self.addCleanup(run, daemons[0], "DROP DATABASE d CASCADE")
        found = self.beeline(*["SET daemon"] * 30)
        for i in range(3):
            self.assertIn(f"daemon,number{i}", found)

        ids, acknowledged, ending = itertools.count(), [], threading.Event()

        def write(daemon):
            with daemon.session() as session:
                while not ending.is_set():
                    id = next(ids)
                    session.run(f"INSERT INTO d.t VALUES ({id}, -1), ({id}, {id // 4})")
                    acknowledged.append(id)
                    if id % 5 == 0:
                        session.run("OPTIMIZE d.t WHERE p = -1")

        with ThreadPoolExecutor(3) as pool:
            writers = [pool.submit(write, daemon) for daemon in daemons]
            try:
                wait_until(lambda: len(acknowledged) >= 12, "rows are written")
                daemons[2].kill()
                self.beeline(*[f"INSERT INTO d.t VALUES ({i}, -1), ({i}, 0)" for i in range(-6, 0)])
                for _ in range(6):
                    self.assertEqual(self.shell("SELECT 1").returncode, 0)
            finally:
                ending.set()
        self.assertEqual([writer.exception() is None for writer in writers], [True, True, False],
                         [writer.exception() for writer in writers])
        counts = dict(run(daemons[1], "SELECT id, count(*) FROM d.t GROUP BY id"))
        self.assertLessEqual({*acknowledged, *range(-6, 0)}, set(counts))
        self.assertEqual(set(counts.values()), {2})
        wait_until(lambda: not self.entry(daemons[2].port), "the dead one is no longer listed")

    def test_it_leaves_when_it_drains(self):
        daemon = self.start_daemon()
        session = daemon.session()
        self.addCleanup(session.connection.close)
        query = session.start("SELECT max(hash(id)) FROM range(1000000000000000)", wait=False)
        daemon.process.terminate()
        wait_until(lambda: not self.entry(daemon.port), "it has left")
        self.assertEqual(query.state(), RUNNING)
        self.assertIn("lists no server", self.shell("SELECT 1").stderr)
        query.call("CloseOperation")
        daemon.process.wait(JVM_PATIENCE)

    def test_it_returns_after_a_lost_session(self):
        daemon = self.start_daemon()
        daemon.process.send_signal(signal.SIGSTOP)
        try:
            wait_until(lambda: not self.zookeeper.entries(), "its session has expired")
        finally:
            daemon.process.send_signal(signal.SIGCONT)
        wait_until(self.zookeeper.entries, "it has returned")
        self.assertIn("42", self.shell("SELECT 42").stdout)

        self.zookeeper.stop()
        self.assertIn(f"ZooKeeper at 127.0.0.1:{self.zookeeper.port}",
                      self.shell("SELECT 1").stderr)
        self.zookeeper.start()
        wait_until(lambda: "42" in self.shell("SELECT 42").stdout, "it is found again")
