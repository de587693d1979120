"""skepd as a process: its options, who it admits, and how it stops."""

import os
import pwd
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from support import wire
from support.client import Connection, Operation, SqlError, ThriftError
from support.daemon import PATIENCE, ROOT, SKEPD, Daemon, free_ports, wait_until

ENDLESS = "SELECT max(hash(id)) AS m FROM range(1000000000000000)"


class Starting(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def skepd(self, *options):
        command = [SKEPD, "--data-dir", self.folder / "data", "--port", *free_ports(1), *options]
        return subprocess.run([str(word) for word in command], capture_output=True, text=True,
                              timeout=PATIENCE)

    def assert_refused(self, words, *options, status=1):
        ended = self.skepd(*options)
        self.assertEqual(ended.returncode, status, ended.stderr)
        self.assertIn(words, ended.stderr)

    def config(self, text):
        (self.folder / "hive-site.xml").write_text(text)
        return self.folder / "hive-site.xml"

    def test_bad_options(self):
        self.assert_refused("--nonsense", "--nonsense", status=2)
        self.assert_refused("stray", "stray", status=2)
        self.assert_refused("between 1 and 65535", "--http-port", "70000")
        self.assert_refused("KEY=VALUE", "--hiveconf", "alone")
        self.assert_refused("skep.typo", "--hiveconf", "skep.typo=1")
        self.assert_refused("nowhere", "--allow-path", self.folder / "nowhere")
        self.assert_refused("nowhere", "--config", self.folder / "nowhere")

    def test_security_that_is_not_built_stops_the_start(self):
        for setting in ("hive.server2.authentication=KERBEROS",
                        "hive.server2.authentication=CUSTOM"):
            self.assert_refused(setting.split("=")[0], "--hiveconf", setting)

    def test_it_does_not_listen_beyond_loopback(self):
        self.assert_refused("skep.allow.unauthenticated",
                            "--hiveconf", "hive.server2.thrift.bind.host=0.0.0.0")

    def test_a_port_in_use_undoes_the_start(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            self.assert_refused("already in use", "--http-port", taken.getsockname()[1])

    def test_the_annotated_configuration_is_current_and_every_default_is_valid(self):
        text = self.skepd("--print-config").stdout
        self.assertTrue(text == (ROOT / "conf/hive-site.xml").read_text(),
                        "run: skepd --print-config > conf/hive-site.xml")
        self.assertEqual(len(ElementTree.fromstring(text)), 0)
        uncommented = text.replace("  <property>", "--><property>").replace("</property>\n  -->",
                                                                            "</property>")
        with Daemon("--config", self.config(uncommented)) as daemon, daemon.session() as session:
            self.assertIn(["skep.result.bufferSize", "32MB"], session.run("SET").rows)

    def test_the_function_reference_is_current(self):
        self.assertTrue(
            self.skepd("--print-functions").stdout == (ROOT / "docs/functions.md").read_text(),
            "run: skepd --print-functions > docs/functions.md")


class Stopping(unittest.TestCase):
    def test_sigint_stops_queries_writes_and_parked_calls(self):
        with Daemon("--hiveconf", "skep.server.eventLoops=3", http=True) as daemon:
            for transport in "sasl", "nosasl", "http":
                session = daemon.session(transport=transport)
                self.addCleanup(session.connection.close)
                session.start("SELECT id FROM range(1000000000000000)")
                session.start(f"CREATE TABLE {transport} AS {ENDLESS}", wait=False)
                session.connection.send(
                    wire.message("ExecuteStatement", {1: {1: session.handle, 2: ENDLESS}}))
            daemon.stop()
            with daemon.start().session() as session:
                self.assertEqual(session.run("SHOW TABLES").rows, [])

    def drain(self, daemon):
        daemon.process.terminate()
        wait_until(lambda: self.refuses_sessions(daemon), "it drains")

    def refuses_sessions(self, daemon):
        try:
            daemon.session().close()
        except SqlError as error:
            return error.error_class == "SERVER_STOPPING"
        return False

    def test_sigterm_lets_a_statement_end_and_its_rows_be_fetched(self):
        with Daemon("--hiveconf", "skep.server.drainTimeout=1h",
                    "--hiveconf", "skep.result.bufferSize=64kB", http=True) as daemon:
            sessions = [daemon.session(transport=transport) for transport in ("sasl", "http")]
            paused = [session.start("SELECT id FROM range(100000)") for session in sessions]
            self.drain(daemon)
            for session, operation in zip(sessions, paused):
                self.addCleanup(session.connection.close)
                with self.assertRaisesRegex(SqlError, "SERVER_STOPPING"):
                    session.run("SELECT 1")
                with operation:
                    self.assertEqual(operation.result().rows, [[n] for n in range(100000)])
            self.assertEqual(daemon.process.wait(PATIENCE), 0, daemon.log())
            self.assertNotIn("Canceling", daemon.log())

    def test_sigterm_cancels_what_runs_past_the_deadline(self):
        with Daemon("--hiveconf", "skep.server.drainTimeout=300ms") as daemon:
            session = daemon.session()
            self.addCleanup(session.connection.close)
            session.start(f"CREATE TABLE unfinished AS {ENDLESS}", wait=False)
            daemon.process.terminate()
            self.assertEqual(daemon.process.wait(PATIENCE), 0, daemon.log())
            self.assertIn("skep.server.drainTimeout has passed", daemon.log())
            with daemon.start().session() as session:
                self.assertEqual(session.run("SHOW TABLES").rows, [])


@unittest.skipUnless(os.geteuid() == 0, "only root can call as another account")
class Accounts(unittest.TestCase):
    nobody = pwd.getpwnam("nobody")

    def call_as_nobody(self, daemon, transport, handle=None):
        """Returns the session's user. A socket belongs to the account that made it."""
        os.seteuid(self.nobody.pw_uid)
        try:
            port = daemon.http_port if transport == "http" else daemon.port
            with Connection(port, transport) as connection:
                handle = handle or connection.call("OpenSession", {1: 9, 2: "asked"})[3]
                answer = connection.call("ExecuteStatement", {1: handle, 2: "SELECT user()"})
                return Operation(connection, answer[2]).fetch()[0][0]
        finally:
            os.seteuid(0)

    def test_a_stranger_is_told_how_to_be_admitted(self):
        with Daemon(http=True, environment={"SUDO_UID": "0"}) as daemon:
            for transport in "sasl", "nosasl", "http":
                with self.assertRaisesRegex(ThriftError, "account nobody.*usermod -aG skep nobody"):
                    self.call_as_nobody(daemon, transport)
            self.assertIn("Refused a connection", daemon.log())

    def test_a_stranger_is_refused_before_the_body_comes(self):
        with Daemon(http=True, environment={"SUDO_UID": "0"}) as daemon:
            os.seteuid(self.nobody.pw_uid)
            try:
                client = socket.create_connection(("127.0.0.1", daemon.http_port), PATIENCE)
            finally:
                os.seteuid(0)
            with client, client.makefile("rb") as reply:
                client.sendall(b"POST /cliservice HTTP/1.1\r\nHost: localhost\r\nContent-Type: "
                               b"application/x-thrift\r\nContent-Length: 90000000\r\n\r\n")
                self.assertIn(b"account nobody", reply.read())

    def test_the_account_behind_sudo_is_admitted(self):
        with Daemon(http=True, environment={"SUDO_UID": str(self.nobody.pw_uid)}) as daemon:
            for transport in "sasl", "nosasl", "http":
                self.assertEqual(self.call_as_nobody(daemon, transport), "nobody")
                with daemon.session() as roots, self.assertRaisesRegex(SqlError, "another user"):
                    self.call_as_nobody(daemon, transport, roots.handle)

    def test_everybody_can_be_admitted(self):
        with Daemon("--hiveconf", "skep.allow.unauthenticated=true", http=True) as daemon:
            for transport, user in ("sasl", "tester"), ("nosasl", "asked"), ("http", "tester"):
                self.assertEqual(self.call_as_nobody(daemon, transport), user)

    def test_the_group_is_admitted(self):
        """The daemon gets a list of groups of its own, in a private mount namespace."""
        if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode != 0:
            self.skipTest("mount namespaces are not allowed here")
        with tempfile.NamedTemporaryFile("w") as groups:
            print("skep:x:54321:nobody", file=groups, flush=True)
            wrapper = ("unshare", "--mount", "sh", "-c",
                       'mount --bind "$0" /etc/group && exec "$@"', groups.name)
            with Daemon(wrapper=wrapper) as daemon:
                self.assertEqual(self.call_as_nobody(daemon, "sasl"), "nobody")
