"""Rows a second through each client, on Skep and on Spark Thrift Server.

All read the same Parquet table of six columns, after a warm-up. ODBC block fetch and `skep` into a
CSV file take a million rows, and stand beside beeline on Spark. The slower clients take fewer
unless --full is given: Hive's JDBC driver makes a call to the server for every row.

"server" is the part of the time that Skep's own code ran, on any core. The rest is the client's and
the kernel's. It all runs in a network namespace, as Spark serves HTTP on every interface.
"""

from __future__ import annotations

import argparse
import contextlib
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterator

from pyhive import hive

from hs2 import HOST, Server, Session

BENCH = Path(__file__).resolve().parent
PEERS = BENCH.parent / "tests/support/peers"
PORTS = {"binary": 10000, "http": 10001}
MILLION = 1_000_000
FEWER_ROWS = {"beeline": 100_000, "JDBC binary": 100_000, "JDBC http": 30_000,
              "PyHive binary": 200_000, "PyHive http": 200_000}
ORDERS = f"""
    SELECT id, hash(id) % 1000 AS shop, hash(id, 1) / 1000D AS weight,
           CAST(hash(id, 2) / 10000 AS DECIMAL(12, 2)) AS price,
           nullif(concat('customer-', hash(id, 3) % 50000), 'customer-7') AS customer,
           timestamp_seconds(1700000000 + id * 31) AS placed FROM range({MILLION})"""

# Runs a query, and returns how many rows it read.
Fetcher = Callable[[str], int]


@dataclass
class Figure:
    rate: float
    server_share: float = 0


def jdbc_url(transport: str) -> str:
    return (f"jdbc:hive2://{HOST}:{PORTS[transport]}/default;transportMode={transport};"
            "httpPath=cliservice")


@contextlib.contextmanager
def program(*command: str | Path) -> Iterator[Fetcher]:
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, text=True) as process:
        def fetch(sql: str) -> int:
            assert process.stdin and process.stdout
            print(sql, file=process.stdin, flush=True)
            return int(process.stdout.readline())
        yield fetch


@contextlib.contextmanager
def pyhive(transport: str) -> Iterator[Fetcher]:
    scheme = "http" if transport == "http" else None
    with hive.connect(HOST, PORTS[transport], scheme=scheme, username="tester") as connection:
        def fetch(sql: str) -> int:
            cursor = connection.cursor()
            cursor.execute(sql)
            return len(cursor.fetchall())
        yield fetch


class Bench:
    def __init__(self, build: Path, folder: Path, full: bool) -> None:
        self.build, self.folder, self.full = build, folder, full
        self.skep_pid = 0

    def query(self, n_rows: int) -> str:
        return f"SELECT * FROM parquet.`{self.folder}/orders/all` WHERE id < {n_rows}"

    def rows_for(self, client: str) -> int:
        return MILLION if self.full else FEWER_ROWS.get(client, MILLION)

    def skep_seconds(self) -> float:
        if self.skep_pid == 0:
            return 0
        fields = Path(f"/proc/{self.skep_pid}/stat").read_text().rpartition(")")[2].split()
        return int(fields[11]) / os.sysconf("SC_CLK_TCK")

    def measure(self, client: str, fetch: Fetcher) -> Figure:
        n_rows = self.rows_for(client)
        fetch(self.query(n_rows // 2))
        began, busy_before = time.perf_counter(), self.skep_seconds()
        if fetch(self.query(n_rows)) != n_rows:
            raise SystemExit(f"{client} read another number of rows than {n_rows}")
        seconds = time.perf_counter() - began
        return Figure(n_rows / seconds, (self.skep_seconds() - busy_before) / seconds)

    def drivers(self, transport: str) -> dict[str, Figure]:
        clients = {f"JDBC {transport}": program(PEERS, "java", BENCH / "JdbcFetch.java",
                                                jdbc_url(transport)),
                   f"PyHive {transport}": pyhive(transport)}
        figures = {}
        for name, client in clients.items():
            with client as fetch:
                figures[name] = self.measure(name, fetch)
        return figures

    def shell(self, sql: str) -> int:
        """The time includes starting the shell, connecting, and counting the lines."""
        with open(self.folder / "skep.csv", "w+b") as file:
            subprocess.run([self.build / "skep", "-u", jdbc_url("binary"), "--outputformat=csv",
                            "--silent", "-e", sql], stdout=file, check=True)
            file.seek(0)
            return file.read().count(b"\n") - 1

    def beeline(self) -> Figure:
        """By its own clock, which leaves out the start of Java."""
        n_rows = self.rows_for("beeline")
        with open(self.folder / "beeline.csv", "wb") as file:
            log = subprocess.run(
                [PEERS, "beeline", "-u", jdbc_url("binary"), "-n", "tester", "--outputformat=csv2",
                 "--incremental=true", "-e", self.query(n_rows // 2), "-e", self.query(n_rows)],
                stdin=subprocess.DEVNULL, stdout=file, stderr=subprocess.PIPE, text=True,
                check=True).stderr
        seconds, = re.findall(rf"{n_rows:,} rows selected \(([\d.]+) seconds", log)
        return Figure(n_rows / float(seconds))

    def on_skep(self) -> dict[str, Figure]:
        command = [self.build / "skepd", "--data-dir", self.folder / "skep", "--allow-write",
                   self.folder / "orders", "--port", PORTS["binary"], "--http-port", PORTS["http"]]
        (self.folder / "orders").mkdir()
        with running(command, PORTS["http"]) as self.skep_pid:
            Session(PORTS["binary"]).run(
                f"INSERT OVERWRITE DIRECTORY '{self.folder}/orders/all' USING parquet {ORDERS}")
            address = f"Driver={self.build}/libskepodbc.so;Host={HOST};Port={PORTS['binary']}"
            with program("/usr/bin/python3", BENCH / "odbc_fetch.py", address) as fetch:
                figures = {"ODBC": self.measure("ODBC", fetch)}
            figures["skep to CSV"] = self.measure("skep to CSV", self.shell)
            figures |= self.drivers("binary") | self.drivers("http")
        self.skep_pid = 0
        return figures

    def on_spark(self, transport: str) -> dict[str, Figure]:
        """PyHive fails on a cookie, and only a Java property turns those off."""
        command: list[object] = [
            PEERS, "spark", self.folder / transport, PORTS["binary"],
            "--conf", f"spark.hive.server2.transport.mode={transport}",
            "--conf", f"spark.hive.server2.thrift.http.port={PORTS['http']}",
            "--driver-java-options", "-Dhive.server2.thrift.http.cookie.auth.enabled=false"]
        with running(command, PORTS[transport]):
            figures = self.drivers(transport)
            return figures | {"beeline": self.beeline()} if transport == "binary" else figures


@contextlib.contextmanager
def running(command: list[object], port: int) -> Iterator[int]:
    server = Server("exec " + shlex.join(map(str, command)), port)
    try:
        server.start()
        assert server.process
        yield server.process.pid
    finally:
        server.stop()


def enter_network_namespace() -> None:
    if "SKEP_BENCH_IS_ISOLATED" not in os.environ:
        os.execvpe("unshare", ["unshare", "--map-current-user", "--keep-caps", "--net",
                               sys.executable, *sys.argv],
                   {**os.environ, "SKEP_BENCH_IS_ISOLATED": "1"})
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path, help="the folder of skepd, skep and libskepodbc.so")
    parser.add_argument("--full", action="store_true", help="a million rows through every client")
    parser.add_argument("--no-spark", action="store_true", help="time only Skep")
    args = parser.parse_args()
    enter_network_namespace()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args.build.resolve(), Path(folder), args.full)
        ours = bench.on_skep()
        theirs = {} if args.no_spark else bench.on_spark("binary") | bench.on_spark("http")
    print(f"{'rows/s':14}{'Skep':>11}{'server':>8}{'Spark':>10}")
    for name, figure in ours.items():
        other = theirs.get(name, theirs.get("beeline"))
        beside = f"{other.rate:10,.0f}{figure.rate / other.rate:8.1f}x" if other else ""
        print(f"{name:14}{figure.rate:11,.0f}{figure.server_share:8.0%}{beside}")


if __name__ == "__main__":
    main()
