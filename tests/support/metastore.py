"""The real Hive Metastore, Spark on it, and ZooKeeper, each on a free port and in its own folder.

The metastore listens on every interface, so it starts only under tests/support/isolated.

    metastore = shared_metastore()
    with Daemon(*metastore.options()) as daemon:
        ...
"""

import atexit
import functools
import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from . import wire
from .client import Session
from .daemon import ROOT, free_ports, listens
from .security import hiveconf

PEERS = ROOT / "tests" / "support" / "peers"
QUICK_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
JVM_PATIENCE = 600


class Server:
    """A subclass gives the command."""

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="skep-peer-")).resolve()
        self.port, = free_ports(1)
        self.environment = {}
        self.process = None

    def command(self):
        raise NotImplementedError

    def start(self):
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen(
                [str(word) for word in self.command()], cwd=self.folder, stdin=subprocess.DEVNULL,
                stdout=log, stderr=log, env={**os.environ, **self.environment})
        deadline = time.monotonic() + JVM_PATIENCE
        while not listens(self.port):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise AssertionError((self.folder / "log").read_text(errors="replace")[-6000:])
            time.sleep(0.1)
        return self

    def stop(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.close()


class Metastore(Server):
    """Hive 2.3 on Derby. Its folder is on its class path."""

    def __init__(self, settings=None):
        super().__init__()
        self.warehouse = self.folder / "warehouse"
        self.settings = settings or {}

    def command(self):
        return [PEERS, "metastore", self.folder, self.port, *QUICK_JVM,
                *(f"-D{key}={value}" for key, value in self.settings.items())]

    def configure_hadoop(self, settings):
        properties = "".join(f"<property><name>{key}</name><value>{value}</value></property>"
                             for key, value in settings.items())
        (self.folder / "core-site.xml").write_text(f"<configuration>{properties}</configuration>")

    def options(self, settings=None):
        """For a daemon."""
        return hiveconf({"hive.metastore.uris": f"thrift://localhost:{self.port}",
                         **(settings or {})})

    def call(self, method, *arguments):
        """As Hive would make it. Returns the result, and fails on an exception."""
        with socket.create_connection(("127.0.0.1", self.port)) as connection:
            connection.sendall(wire.message(method, dict(enumerate(arguments, 1))))
            with connection.makefile("rb") as stream:
                reply = wire.Reader(stream.read).message()[3]
        assert set(reply) <= {0}, reply
        return reply.get(0)


@functools.cache
def shared_metastore():
    """One for all tests, which drop their databases."""
    metastore = Metastore().start()
    atexit.register(metastore.close)
    return metastore


class Spark(Server):
    """Spark Thrift Server on a metastore."""

    def __init__(self, metastore):
        super().__init__()
        self.metastore = metastore
        self.environment = {"SPARK_MEMORY": "700m"}

    def command(self):
        return [PEERS, "spark", self.folder, self.port,
                "--driver-java-options", " ".join(QUICK_JVM),
                "--conf", "spark.sql.shuffle.partitions=1",
                "--conf", f"spark.sql.warehouse.dir=file://{self.metastore.warehouse}",
                "--conf",
                f"spark.hadoop.hive.metastore.uris=thrift://localhost:{self.metastore.port}"]

    def session(self):
        return Session(self.port, timeout=JVM_PATIENCE)


class ZooKeeper(Server):
    """Debian's. Sessions may last from 1 to 60 seconds."""

    def command(self):
        configuration = self.folder / "zoo.cfg"
        configuration.write_text(
            f"dataDir={self.folder}/data\nclientPort={self.port}\nclientPortAddress=127.0.0.1\n"
            "admin.enableServer=false\ntickTime=500\nmaxSessionTimeout=60000\n"
            "4lw.commands.whitelist=dump\n")
        return ["java", "-Xmx128m", *QUICK_JVM, "-cp", "/usr/share/java/zookeeper.jar",
                "org.apache.zookeeper.server.ZooKeeperServerMain", configuration]

    def entries(self):
        """The paths of all ephemeral nodes."""
        with socket.create_connection(("127.0.0.1", self.port)) as connection:
            connection.sendall(b"dump")
            with connection.makefile() as stream:
                return [line.strip() for line in stream if line.startswith("\t/")]


class Relay:
    """Passes a daemon's calls on to a metastore, notes their names in `calls`, and can lose them.

    `before(name)` and `after(name)` run around each call. If one gives False, the connection is cut
    there."""

    def __init__(self, target):
        self.target = target
        self.port, = free_ports(1)
        self.calls, self.sockets = [], []
        self.restore()

    def restore(self):
        self.before = self.after = lambda name: True

    def open(self):
        listener = socket.create_server(("127.0.0.1", self.port))
        self.sockets.append(listener)
        threading.Thread(target=self._accept, args=[listener], daemon=True).start()
        return self

    def close(self):
        while self.sockets:
            connection = self.sockets.pop()
            try:
                connection.shutdown(socket.SHUT_RDWR)
            except OSError:
                pass
            connection.close()

    def _accept(self, listener):
        try:
            while True:
                client, _ = listener.accept()
                self.sockets.append(client)
                threading.Thread(target=self._serve, args=[client], daemon=True).start()
        except OSError:
            pass

    @staticmethod
    def _read_message(stream):
        """Returns its method's name and its bytes."""
        pieces = []

        def read(size):
            pieces.append(stream.read(size))
            if len(pieces[-1]) < size:
                raise EOFError
            return pieces[-1]
        return wire.Reader(read).message()[1], b"".join(pieces)

    def _serve(self, client):
        with (client, socket.create_connection(("127.0.0.1", self.target)) as server,
              client.makefile("rb") as calls, server.makefile("rb") as replies):
            try:
                while True:
                    name, call = self._read_message(calls)
                    self.calls.append(name)
                    if not self.before(name):
                        return
                    server.sendall(call)
                    reply = self._read_message(replies)[1]
                    if not self.after(name):
                        return
                    client.sendall(reply)
            except (OSError, EOFError):
                pass

    def __enter__(self):
        return self.open()

    def __exit__(self, *exception):
        self.close()
