"""Runs the skepd that $SKEPD names, on free ports of loopback and in a folder of its own.

    with Daemon("--hiveconf", "k=v") as daemon, daemon.session() as session:
        ...

`daemon.files` is a folder that SQL may write. `kill()` and `start()` keep the data.
"""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from .client import Session, SqlError

ROOT = Path(__file__).resolve().parents[2]
SKEPD = str(Path(os.environ.get("SKEPD", ROOT / "build" / "skepd")).resolve())
PATIENCE = 60
ACCOUNT = pwd.getpwuid(os.geteuid()).pw_name


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [listener.getsockname()[1] for listener in sockets]
    for listener in sockets:
        listener.close()
    return ports


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition, what):
    """No test is timed: the limit only ends one that hangs."""
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting until {what}")
        time.sleep(0.01)


class Daemon:
    """`wrapper` goes before the command, and `popen` to subprocess.Popen."""

    def __init__(self, *options, http=False, environment=None, wrapper=(), **popen):
        self.folder = Path(tempfile.mkdtemp(prefix="skep-test-")).resolve()
        self.data, self.files = self.folder / "data", self.folder / "files"
        self.files.mkdir()
        self.options, self.http, self.wrapper, self.popen = list(options), http, wrapper, popen
        (self.folder / "hive-site.xml").write_text("<configuration/>")
        self.environment = {"TZ": "UTC", "HIVE_CONF_DIR": str(self.folder), **(environment or {})}
        self.process = None

    def start(self):
        """Another process may take a free port first, so it tries again with others."""
        while not self._try_start():
            if "Address already in use" not in self.log():
                raise AssertionError(f"skepd did not start:\n{self.log()}")
        return self

    def _try_start(self):
        self.port, self.http_port = free_ports(2)
        command = [*self.wrapper, SKEPD, "--data-dir", self.data, "--port", self.port,
                   "--allow-write", self.files, *self.options]
        if self.http:
            command += ["--http-port", self.http_port]
        with open(self.folder / "log", "w") as log:
            self.process = subprocess.Popen(
                [str(word) for word in command], stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                env={**os.environ, **self.environment}, **self.popen)
        last_port = f":{self.http_port if self.http else self.port}/"
        wait_until(lambda: last_port in self.log() or self.process.poll() is not None, "it listens")
        return self.process.poll() is None

    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def session(self, configuration=None, transport="sasl", **options):
        port = self.http_port if transport == "http" else self.port
        return Session(port, configuration, transport=transport, **options)

    def stop(self):
        """It must end with status 0, which under a sanitizer also means without a leak. Unlike
        SIGTERM, SIGINT waits for no statement."""
        if self.process is None:
            return
        process, self.process = self.process, None
        process.send_signal(signal.SIGINT)
        if process.wait(PATIENCE) != 0:
            raise AssertionError(f"skepd ended with {process.returncode}:\n{self.log()[-8000:]}")

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process = None

    def close(self):
        try:
            self.stop()
        finally:
            shutil.rmtree(self.folder)

    def __enter__(self):
        try:
            return self.start()
        except AssertionError:
            shutil.rmtree(self.folder)
            raise

    def __exit__(self, *exception):
        self.close()


class DaemonTest(unittest.TestCase):
    """A daemon for the class, with `options` and both transports, and a session for each test."""

    options = ()

    @classmethod
    def setUpClass(cls):
        cls.daemon = cls.enterClassContext(Daemon(*cls.options, http=True))

    def setUp(self):
        self.session = self.enterContext(self.daemon.session())

    def assert_fails(self, sql, error_class, words="", session=None):
        with self.assertRaises(SqlError, msg=sql) as caught:
            (session or self.session).run(sql)
        self.assertEqual(caught.exception.error_class, error_class, caught.exception)
        self.assertIn(words, str(caught.exception))
