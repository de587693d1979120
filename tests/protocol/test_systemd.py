"""The daemon's side of systemd's protocols, and the units. tests/package boots systemd itself."""

import contextlib
import ctypes
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

from support.client import Session
from support.daemon import PATIENCE, ROOT, SKEPD, Daemon, free_ports
from support.security import hiveconf

PTRACE_DETACH, PTRACE_SEIZE, PTRACE_INTERRUPT = 17, 0x4206, 0x4207
WAIT_FOR_THREADS = 0x40000000

needs_systemd = unittest.skipUnless(shutil.which("systemd-analyze"), "systemd is not installed")
needs_namespaces = unittest.skipIf(
    subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode != 0,
    "mount namespaces are not allowed here")


@contextlib.contextmanager
def frozen(thread):
    def ptrace(request):
        if ctypes.CDLL(None, use_errno=True).ptrace(request, thread, None, None) != 0:
            raise OSError(ctypes.get_errno(), "ptrace")

    ptrace(PTRACE_SEIZE)
    ptrace(PTRACE_INTERRUPT)
    os.waitpid(thread, WAIT_FOR_THREADS)
    try:
        yield
    finally:
        ptrace(PTRACE_DETACH)


class SystemdTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.manager = self.enterContext(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        self.manager.bind(f"{self.folder}/notify")
        self.manager.settimeout(PATIENCE)
        self.environment = {"NOTIFY_SOCKET": f"{self.folder}/notify"}

    def notice(self):
        return dict(line.split("=") for line in self.manager.recv(4096).decode().splitlines())


class Notices(SystemdTest):
    def test_ready_reloading_and_stopping(self):
        with Daemon("--hiveconf", "skep.server.drainTimeout=1h",
                    environment=self.environment) as daemon:
            self.assertEqual(self.notice(), {"READY": "1"})
            daemon.process.send_signal(signal.SIGHUP)
            self.assertEqual(self.notice()["RELOADING"], "1")
            self.assertEqual(self.notice(), {"READY": "1", "STATUS": ""})
            daemon.process.terminate()
            stopping = self.notice()
            self.assertEqual(stopping["STOPPING"], "1")
            self.assertGreater(int(stopping["EXTEND_TIMEOUT_USEC"]), 3600 * 10 ** 6)
            self.assertEqual(daemon.process.wait(PATIENCE), 0)

    def count_notices_until_silence(self, at_most):
        count = 0
        while count < at_most and select.select([self.manager], [], [], 0.5)[0]:
            count += "WATCHDOG" in self.notice()
        return count

    def test_the_watchdog_starves_while_one_event_loop_is_stuck(self):
        with Daemon("--hiveconf", "skep.server.eventLoops=2", http=True,
                    environment={**self.environment, "WATCHDOG_USEC": "200000"}) as daemon:
            while "WATCHDOG" not in self.notice():
                pass
            loops = [int(name.parent.name) for name in
                     Path(f"/proc/{daemon.process.pid}/task").glob("*/comm")
                     if name.read_text() == "skep-loop\n"]
            with frozen(max(loops)):
                self.assertLess(self.count_notices_until_silence(50), 50)
            self.assertEqual(self.notice(), {"WATCHDOG": "1"})
            self.manager.close()  # unread notices would block the daemon


@needs_systemd
class SocketActivation(SystemdTest):
    def activate(self, ports, *options):
        """Returns once systemd listens."""
        process = self.enterContext(subprocess.Popen(
            ["systemd-socket-activate", *(f"--listen=127.0.0.1:{port}" for port in ports),
             f"--setenv=NOTIFY_SOCKET={self.folder}/notify", SKEPD,
             f"--data-dir={self.folder}/data", *options], stderr=subprocess.PIPE, text=True))
        self.addCleanup(process.kill)
        for _ in ports:
            self.assertIn("Listening on", process.stderr.readline())
        return process

    def test_the_first_connection_starts_the_daemon_and_is_served(self):
        binary, http = free_ports(2)
        process = self.activate([http, binary], f"--port={binary}", f"--http-port={http}")
        for port, transport in (binary, "sasl"), (http, "http"):
            with Session(port, transport=transport) as session:
                self.assertEqual(session.column("SELECT 1"), [1])
        self.assertEqual(self.notice(), {"READY": "1"})
        process.terminate()
        self.assertEqual(process.wait(PATIENCE), 0)

    def test_a_socket_on_no_port_of_the_server_stops_the_start(self):
        passed, own = free_ports(2)
        process = self.activate([passed], f"--port={own}")
        socket.create_connection(("127.0.0.1", passed)).close()
        self.assertIn("ListenStream=", process.stderr.read())
        self.assertEqual(process.wait(PATIENCE), 1)

    @needs_namespaces
    def test_a_socket_that_other_machines_could_reach_needs_sign_in(self):
        script = f"""
            ip link set lo up
            systemd-socket-activate --listen=0.0.0.0:10000 {SKEPD} --data-dir={self.folder}/data &
            until : >/dev/tcp/127.0.0.1/10000; do sleep 0.05; done
            wait $!"""
        ended = subprocess.run(["unshare", "--net", "bash", "-c", script], capture_output=True,
                               text=True, timeout=PATIENCE)
        self.assertEqual(ended.returncode, 1)
        self.assertIn("skep.allow.unauthenticated", ended.stderr)


@needs_systemd
@needs_namespaces
class Journal(SystemdTest):
    def test_entries_have_a_priority_and_fields(self):
        """A journald of its own runs in a private /run."""
        script = f"""
            mount -t tmpfs run /run; mount -t tmpfs log /var/log; mkdir /run/log
            systemd-id128 new >/run/id; mount --bind /run/id /etc/machine-id
            mkdir -p /run/systemd/journald.conf.d
            printf '[Journal]\\nReadKMsg=no\\nAudit=\\n' >/run/systemd/journald.conf.d/test.conf
            /lib/systemd/systemd-journald & trap "kill $!" EXIT
            until journalctl --quiet | grep -q 'Journal started'; do sleep 0.05; done
            systemd-cat "$0" --check-config --config /dev/stdin --hiveconf "a\nb=1" \\
                --hiveconf hive.server2.thrift.prot=1 <{self.folder}/site.xml
            until journalctl --quiet | grep -q misspelt; do sleep 0.05; done
            journalctl --output=json _TRANSPORT=journal"""
        (self.folder / "site.xml").write_text("<configuration/>")
        ended = subprocess.run(["unshare", "--mount", "--net", "--pid", "--fork", "--kill-child",
                                "--mount-proc", "sh", "-c", script, SKEPD], text=True,
                               capture_output=True, timeout=PATIENCE)
        entries = [json.loads(line) for line in ended.stdout.splitlines()]
        self.assertEqual([(entry["PRIORITY"], entry.get("SKEP_SETTING")) for entry in entries],
                         [("5", "a\nb"), ("5", "hive.server2.thrift.prot"), ("4", None)],
                         ended.stderr)
        self.assertIn("a b does not apply", entries[0]["MESSAGE"])


@needs_namespaces
class DropIns(SystemdTest):
    def refusal(self, confinement, *options):
        """`confinement` does with mounts what the unit's directives do."""
        script = f'{confinement} && SYSTEMD_EXEC_PID=$$ exec "$@"'
        ended = subprocess.run(["unshare", "--mount", "sh", "-c", script, "sh", SKEPD,
                                "--check-config", *options], capture_output=True, text=True)
        return ended.stderr

    def test_a_folder_that_is_read_only(self):
        folder = self.folder / "100% sales"
        folder.mkdir()
        confinement = f"mount --bind --read-only {self.folder} {self.folder}"
        for options in (["--allow-write", folder], ["--data-dir", folder],
                        hiveconf({"skep.audit.file": folder / "audit.log"}),
                        hiveconf({"spark.sql.warehouse.dir": f"file:{folder}"})):
            self.assertIn(f'ReadWritePaths="{self.folder}/100%% sales"',
                          self.refusal(confinement, *options))
        self.assertIn("sound", self.refusal(confinement, "--allow-path", folder))

    def test_a_folder_that_a_private_tmp_hides(self):
        for option, line in ("--allow-path", "BindReadOnlyPaths"), ("--allow-write", "BindPaths"):
            self.assertIn(f"[Service]: {line}=/var/tmp/sales\n",
                          self.refusal("mount -t tmpfs tmp /var/tmp", option, "/var/tmp/sales"))

    def test_pam_unix_without_the_hashes(self):
        (self.folder / "local").write_text("@include common\n")
        (self.folder / "common").write_text("auth [success=1 default=ignore] pam_unix.so\n")
        (self.folder / "remote").write_text("# pam_unix.so\nauth required pam_permit.so\n")
        for service, words in ("local", "SupplementaryGroups=shadow"), ("remote", "sound"):
            self.assertIn(words, self.refusal("mount -t tmpfs etc /etc", *hiveconf({
                "hive.server2.authentication": "PAM",
                "skep.authentication.pam.directory": self.folder,
                "hive.server2.authentication.pam.services": service})))


@needs_systemd
class Units(SystemdTest):
    def test_they_are_valid_and_hardened(self):
        service = self.folder / "skep.service"
        template = (ROOT / "conf/skep.service.in").read_text()
        service.write_text(template.replace("@bindir@", os.path.dirname(SKEPD)))
        port = shutil.copy(ROOT / "conf/skep.socket", self.folder)
        for check in (["verify", "--man=no", "--recursive-errors=no", port],
                      ["security", "--offline=true", "--threshold=20"]):
            ended = subprocess.run(["systemd-analyze", *check, service], capture_output=True,
                                   text=True)
            self.assertEqual(ended.returncode, 0, ended.stdout + ended.stderr)
