"""Each limit of docs/limits.md, and clients that are slow, silent or gone.

Every daemon here has a small memory budget, a cap on its address space and one on processor time.
"""

import contextlib
import os
import resource
import socket
import subprocess
import sys
import unittest
from pathlib import Path

from support import wire
from support.client import CANCELED, RUNNING, Connection, SqlError, ThriftError
from support.daemon import PATIENCE, SKEPD, Daemon, wait_until
from support.security import hiveconf

ENDLESS = "SELECT max(hash(id)) FROM range(1000000000000000)"
LARGE = "SELECT id, lpad(id, 100, '.') FROM range(1000000000000000)"
TRANSPORTS = "sasl", "nosasl", "http"
IS_SANITIZED = b"__asan_init" in Path(SKEPD).read_bytes()  # which maps terabytes
CAPS = ("prlimit", f"--cpu={PATIENCE}") + (() if IS_SANITIZED else (f"--data={2 << 30}",))


def can_unshare(flags):
    return subprocess.run(["unshare", flags, "true"], capture_output=True).returncode == 0


def descriptors(daemon):
    return [int(name) for name in os.listdir(f"/proc/{daemon.process.pid}/fd")]


def succeeds(action):
    with contextlib.suppress(SqlError, ThriftError):
        action()
        return True
    return False


class LimitsTest(unittest.TestCase):
    def start(self, settings=None, wrapper=()):
        daemon = self.enterContext(Daemon(*hiveconf({
            "skep.memory.limit": "128MB", "skep.allow.unauthenticated": "true",
            "skep.server.eventLoops": 1, "skep.execution.threads": 2, **(settings or {})}),
            http=True, wrapper=CAPS + wrapper))
        self.addCleanup(self.assert_serves, daemon)
        return daemon

    def assert_serves(self, daemon):
        def ask():
            with daemon.session(user="bystander") as session:
                self.assertEqual(session.column("SELECT 1"), [1])

        wait_until(lambda: succeeds(ask), "another user is served")

    def assert_refused(self, words, action, *arguments, **options):
        self.assertRaisesRegex((SqlError, ThriftError), words, action, *arguments, **options)

    def assert_hung_up_on(self, client):
        client.settimeout(PATIENCE)
        with contextlib.suppress(ConnectionResetError):
            self.assertEqual(client.recv(1), b"")


class Counts(LimitsTest):
    def test_connections(self):
        daemon = self.start({"skep.server.maxConnections": 2,
                             "skep.server.maxConnectionsPerUser": 1})
        with daemon.session(user="ann", transport="http"):
            for transport in "sasl", "http":
                self.assert_refused("maxConnectionsPerUser", daemon.session, user="ann",
                                    transport=transport)
            with daemon.session(user="bob"):
                for transport in TRANSPORTS:
                    self.assert_refused("maxConnections allows, which is 2", daemon.session,
                                        transport=transport)

    def test_sessions(self):
        prefix = "hive.server2.limit.connections.per."
        for setting, spares_others in (("skep.server.maxSessions", False), (prefix + "user", True),
                                       (prefix + "ipaddress", False),
                                       (prefix + "user.ipaddress", True)):
            daemon = self.start({setting: 2})
            with daemon.session(), daemon.session(transport="http"):
                self.assert_refused(f"{setting} allows", daemon.session)
                self.assertEqual(succeeds(lambda: daemon.session(user="bob").close()),
                                 spares_others)
            daemon.session().close()

    def test_operations(self):
        daemon = self.start({"skep.server.maxOperationsPerSession": 2,
                             "skep.server.maxOperationsPerUser": 3})
        with daemon.session() as first, daemon.session() as second:
            with first.start("SELECT 1"), first.start("SELECT 2"), second.start("SELECT 3"):
                self.assert_refused("maxOperationsPerSession", first.run, "SELECT 4")
                self.assert_refused("maxOperationsPerUser", second.run, "SELECT 4")
                self.assert_serves(daemon)
            self.assertEqual(first.column("SELECT 4"), [4])

    def test_a_statement_that_waits_for_a_thread_can_be_canceled(self):
        with self.start({"hive.server2.async.exec.threads": 1}).session() as session:
            with session.start(f"CREATE TABLE slow AS {ENDLESS.replace(' FROM', ' m FROM')}",
                               wait=False) as first:
                with session.start("SELECT 1", wait=False) as second:
                    self.assertEqual(second.state(), RUNNING)
                    second.call("CancelOperation")
                    self.assertEqual(second.state(), CANCELED)
                first.call("CancelOperation")
                self.assertEqual(first.wait()[2], CANCELED)
            self.assert_refused("TABLE_OR_VIEW_NOT_FOUND", session.run, "SELECT * FROM slow")


class Sizes(LimitsTest):
    def test_a_request(self):
        daemon = self.start({"hive.server2.thrift.max.message.size": "64KB"})
        for transport in TRANSPORTS:
            session = daemon.session(transport=transport)
            with session.connection:
                self.assertEqual(session.column(f"SELECT length('{'x' * 60_000}')"), [60_000])
                self.assert_refused("max.message.size", session.run, f"SELECT '{'x' * 70_000}'")

    def test_a_statement_of_very_many_words(self):
        with self.start({"skep.memory.limit": "64MB"}).session() as session:
            self.assert_refused("skep.memory.limit", session.run, "SELECT " + "," * 10_000_000)

    def test_a_statement_s_depth(self):
        with self.start().session() as session:
            for opening, middle, closing in (("(", "1", ")"), ("-", "1", ""), ("abs(", "1", ")"),
                                             ("(SELECT ", "1", ")"), ("1 + ", "1", "")):
                self.assert_refused("nested", session.run,
                                    f"SELECT {(opening + ' ') * 20_000}{middle}{closing * 20_000}")

    def test_a_session_s_settings(self):
        daemon, large = self.start(), "x" * 9_000_000
        with daemon.session() as second:
            with daemon.session({"one": large}) as first:
                self.assert_refused("16 MB", first.run, f"SET two={large}")
                self.assert_refused("an eighth", second.run, f"SET two={large}")
                second.run("SET two=small")
            wait_until(lambda: succeeds(lambda: second.run(f"SET two={large}")), "there is room")

    def test_memory_and_spill(self):
        with self.start({"skep.spill.limit": "8MB"}).session() as session:
            self.assert_refused("skep.memory.limit", session.run,
                                "SELECT size(array_repeat(id, 100000000)) FROM range(2)")
            self.assert_refused("skep.spill.limit", session.run,
                                f"SELECT * FROM ({LARGE} LIMIT 5000000) ORDER BY 2")


class Times(LimitsTest):
    def test_a_session_cannot_lift_the_server_s_time_limit(self):
        with self.start({"hive.query.timeout.seconds": "3"}).session() as session:
            self.assert_refused("time limit", session.run, ENDLESS,
                                overlay={"hive.query.timeout.seconds": "0"})

    def test_idle_operations_and_sessions_are_closed(self):
        daemon = self.start({"hive.server2.idle.operation.timeout": "100ms",
                             "hive.server2.idle.session.timeout": "2s",
                             "skep.server.maxSessions": 1})
        session = daemon.session()
        with session.connection:
            operation = session.start("SELECT 1")
            wait_until(lambda: succeeds(lambda: daemon.session().close()), "there is room")
            self.assert_refused("Invalid OperationHandle", operation.state)

    def test_a_request_that_does_not_end(self):
        daemon = self.start({"skep.server.requestTimeout": "1s"})
        head = (b"POST /cliservice HTTP/1.1\r\nContent-Type: application/x-thrift\r\n"
                b"Content-Length: 1000000\r\n\r\n")
        call = wire.message("ExecuteStatement", {1: {2: "x" * 1_000_000}})
        with daemon.session() as idle, contextlib.ExitStack() as stack:
            clients = [stack.enter_context(client) for client in (
                Connection(daemon.port, "sasl"), Connection(daemon.port, "nosasl"),
                Connection(daemon.http_port, "nosasl"))]
            for client, whole in zip(clients, (wire.encode(call)[1], call, head + call)):
                client.socket.sendall(whole[:500_000])
            for client in clients:
                self.assert_hung_up_on(client.socket)
            self.assertEqual(idle.column("SELECT 1"), [1])


class AbsentClients(LimitsTest):
    def test_silent_strangers_give_way(self):
        daemon = self.start({"hive.server2.thrift.login.timeout": "1h"},
                            wrapper=("prlimit", "--nofile=128"))
        with daemon.session() as early, contextlib.ExitStack() as stack:
            crowd = [stack.enter_context(socket.create_connection(("127.0.0.1", port)))
                     for port in (daemon.port, daemon.http_port) * 150]
            self.assert_hung_up_on(crowd[0])
            early.run("CREATE TABLE t AS SELECT 1 AS n")
            for transport in TRANSPORTS:
                with daemon.session(transport=transport) as late:
                    self.assertEqual(late.column("SELECT * FROM t"), [1])

    def test_clients_that_read_nothing_hold_no_thread_and_little_memory(self):
        daemon = self.start({"hive.server2.async.exec.threads": 1, "skep.result.bufferSize": "8MB",
                             "skep.result.spoolLimit": "1MB"})
        with contextlib.ExitStack() as stack:
            for _ in range(3):
                session = daemon.session()
                stack.enter_context(session.connection)
                request = session.start(LARGE).fetch_request(1_000_000)
                for _ in range(50):
                    session.connection.send(wire.message("FetchResults", {1: request}))
            with daemon.session() as session:
                self.assertEqual(session.column("SELECT count(DISTINCT id) FROM range(500000)"),
                                 [500_000])

    def test_a_dropped_connection_s_statement_stops(self):
        daemon = self.start({"hive.server2.async.exec.threads": 1})
        for transport in TRANSPORTS:
            session = daemon.session(transport=transport)
            with session.connection:
                session.connection.send(wire.message("ExecuteStatement", {1: {
                    1: session.handle, 2: f"CREATE TABLE t AS SELECT ({ENDLESS}) AS n"}}))
                with daemon.session(user="other") as other:
                    wait_until(lambda: self.has_to_wait(other), "the only thread is taken")
            self.assert_serves(daemon)

    @staticmethod
    def has_to_wait(session):
        with session.start("SELECT 1", wait=False) as operation:
            return operation.state() == RUNNING

    def test_a_silent_http_client_s_statement_stops(self):
        daemon = self.start({"skep.server.clientTimeout": "1s",
                             "hive.server2.async.exec.threads": 1})
        with daemon.session(transport="http") as session:
            self.assert_refused("time limit", session.run, ENDLESS, timeout=2)
            with session.start(f"CREATE TABLE t AS SELECT ({ENDLESS}) AS n", wait=False) as write:
                self.assert_serves(daemon)
                self.assertIn(b"skep.server.clientTimeout", write.wait()[5])

    def test_a_machine_that_has_vanished(self):
        """It runs itself again in a network namespace, where it can take loopback down."""
        if "SKEP_OWN_NETWORK" not in os.environ:
            if not can_unshare("-rn"):
                self.skipTest("this account cannot make a network namespace")
            name = "protocol.test_limits." + ".".join(self.id().split(".")[-2:])
            again = subprocess.run(["unshare", "-rn", sys.executable, "-m", "unittest", name],
                                   env={**os.environ, "SKEP_OWN_NETWORK": "1", "SKEPD": SKEPD},
                                   cwd=Path(__file__).parents[1], capture_output=True, text=True)
            return self.assertEqual(again.returncode, 0, again.stderr)
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        daemon = self.start({"skep.server.keepAliveTime": "5s", "skep.server.maxSessions": 1})
        session = daemon.session()
        with session.connection:
            session.connection.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
            n_open = len(descriptors(daemon))
            subprocess.run(["ip", "link", "set", "lo", "down"], check=True)
            wait_until(lambda: len(descriptors(daemon)) < n_open, "the connection is closed")
            subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
            self.assert_serves(daemon)


class Shortages(LimitsTest):
    def test_connections_leave_descriptors_for_tables(self):
        daemon = self.start(wrapper=("prlimit", "--nofile=128"))
        with contextlib.ExitStack() as stack:
            sessions = [stack.enter_context(daemon.session()) for _ in range(64)]
            for transport in TRANSPORTS:
                self.assert_refused("LimitNOFILE", daemon.session, transport=transport)
            sessions[0].run("CREATE TABLE t AS SELECT 1 AS n")
            self.assertEqual(sessions[1].column("SELECT * FROM t"), [1])

    def test_no_descriptor_is_left(self):
        daemon = self.start()
        with daemon.session() as session:
            session.run("CREATE TABLE t AS SELECT 1 AS n")
            usual = resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE)
            resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (3, usual[1]))
            with Connection(daemon.port, "nosasl") as waiting:
                wait_until(lambda: "Cannot accept connections" in daemon.log(), "accept fails")
                for sql in "SELECT * FROM t", "INSERT INTO t VALUES (2)", "CREATE TABLE u (n INT)":
                    self.assert_refused("Too many open files", session.run, sql)
                self.assertEqual(session.column("SELECT from_utc_timestamp('2020-01-01', 'UTC')"),
                                 ["2020-01-01 00:00:00"])
                resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, usual)
                waiting.call("OpenSession", {1: 9})
            self.assertEqual(session.column("SELECT * FROM t"), [1])

    def test_a_full_disk(self):
        if not can_unshare("-rm"):
            self.skipTest("this account cannot mount a small file system")
        mount = 'mkdir -p "$3" && mount -t tmpfs -o size=20m none "$3" && exec "$@"'  # --data-dir
        daemon = self.start({"skep.result.spoolAfter": "1ms", "skep.result.bufferSize": "1MB"},
                            wrapper=("unshare", "-rm", "sh", "-c", mount, "sh"))
        with daemon.session() as session:
            session.run("CREATE TABLE t AS SELECT 1 AS n")
            self.assert_refused("No space left", session.run,
                                f"SELECT * FROM ({LARGE} LIMIT 5000000) ORDER BY 2")
            with session.start(LARGE) as forgotten:
                wait_until(lambda: 5 in forgotten.call("GetOperationStatus"), "the query fails")
                self.assertIn(b"disk has no room", forgotten.wait()[5])
                session.run("INSERT INTO t VALUES (2)")
            self.assertEqual(session.column("SELECT * FROM t ORDER BY n"), [1, 2])
