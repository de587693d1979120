"""Starts a Spark Thrift Server, unless $SPARK_PORT names the port of one on this machine."""

import os
import socket
import subprocess

from .client import Session
from .daemon import ROOT, DaemonTest, free_ports, wait_until


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class SparkTest(DaemonTest):
    """Beside the daemon, `spark` is a session on `spark_port`, in a `database` of its own."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.spark_port = port = int(os.environ.get("SPARK_PORT") or free_ports(1)[0])
        if "SPARK_PORT" not in os.environ:
            process = cls.enterClassContext(subprocess.Popen(
                [ROOT / "tests/support/peers", "spark", cls.daemon.folder / "spark", str(port)],
                stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
            cls.addClassCleanup(process.terminate)
            wait_until(lambda: is_listening(port), "Spark listens")
        cls.spark = cls.enterClassContext(Session(port))
        cls.database = f"peers_{os.getpid()}"
        for sql in (f"CREATE DATABASE {cls.database}", f"USE {cls.database}",
                    "SET hive.exec.dynamic.partition.mode = nonstrict"):
            cls.spark.run(sql)
        cls.addClassCleanup(cls.spark.run, f"DROP DATABASE {cls.database} CASCADE")
