"""A Spark master with two workers of one core each, and Spark Thrift Server on them.

Run it under tests/support/isolated. With SKEP_CLUSTER_PORT set, it starts nothing, and stands for
the Thrift server with two cores that listens there.
"""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

from .daemon import free_ports
from .spark import is_listening

PEERS = Path(__file__).with_name("peers")
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
JVM_PATIENCE = 1200


def spark_home():
    return Path(subprocess.check_output([PEERS, "spark-home"], text=True).strip())


class Cluster(contextlib.ExitStack):
    def __enter__(self):
        super().__enter__()
        self.port = int(os.environ.get("SKEP_CLUSTER_PORT", 0))
        if self.port:
            return self
        with contextlib.ExitStack() as undo:
            undo.push(self)
            self._start_all()
            undo.pop_all()
        return self

    def _start_all(self):
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="skep-cluster-")))
        self.processes = []
        self.port, master_port, self.web_port, *worker_web_ports = free_ports(5)
        master, programs = f"spark://127.0.0.1:{master_port}", spark_home() / "bin"
        small = {"SPARK_DAEMON_MEMORY": "256m",
                 "SPARK_DAEMON_JAVA_OPTS": f"{QUICK_JVM} -Dspark.master.rest.enabled=false"
                                           f" -Dspark.worker.timeout={JVM_PATIENCE}"}
        self._start(small, programs / "spark-class", "org.apache.spark.deploy.master.Master",
                    "--host", "127.0.0.1", "--port", master_port, "--webui-port", self.web_port)
        self._wait(lambda: self._state() is not None)
        for port in worker_web_ports:
            self._start(small, programs / "spark-class", "org.apache.spark.deploy.worker.Worker",
                        "--host", "127.0.0.1", "--webui-port", port, "--cores", 1, "--memory", "1g",
                        "--work-dir", self.folder / f"worker{port}", master)
        self._start({"SPARK_MEMORY": "768m"}, PEERS, "spark", self.folder, self.port,
                    "--master", master, "--executor-memory", "600m",
                    "--driver-java-options", QUICK_JVM,
                    "--conf", f"spark.executor.extraJavaOptions={QUICK_JVM}",
                    "--conf", f"spark.network.timeout={JVM_PATIENCE}s",
                    "--conf", "spark.driver.host=127.0.0.1", "--conf", "spark.log.level=INFO")
        self._wait(lambda: is_listening(self.port) and self._state()["coresused"] == 2)

    def _start(self, environment, *command):
        with open(self.folder / "log", "a") as log:
            process = subprocess.Popen(
                [str(word) for word in command], cwd=self.folder, stdin=subprocess.DEVNULL,
                stdout=log, stderr=log, start_new_session=True,
                env={**os.environ, "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_SCALA_VERSION": "2.13",
                     "SPARK_HOME": str(spark_home()), **environment})
        self.processes.append(process)
        self.callback(process.wait)
        self.callback(os.killpg, process.pid, signal.SIGKILL)  # a worker's executor too

    def _wait(self, condition):
        deadline = time.monotonic() + JVM_PATIENCE
        while not condition():
            if time.monotonic() > deadline or any(p.poll() is not None for p in self.processes):
                raise AssertionError((self.folder / "log").read_text(errors="replace")[-6000:])
            time.sleep(1)

    def _state(self):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with contextlib.suppress(OSError), \
                direct.open(f"http://127.0.0.1:{self.web_port}/json/") as page:
            return json.load(page)
