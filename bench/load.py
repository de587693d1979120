"""Puts skepd under load, and checks its answers and its memory.

  clients  64 clients at once query, insert and fetch, and each answer is checked
  stream   a Parquet table goes to a slow reader, cache off, in under 300 MB of peak memory
"""

from __future__ import annotations

import argparse
import contextlib
import re
import shlex
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterator

from hs2 import Server, Session

N_CLIENTS = 64
ROUNDS_PER_CLIENT = 10
STREAM_LIMIT_MB = 300


@contextlib.contextmanager
def running(args: argparse.Namespace, data: str) -> Iterator[int]:
    """Gives the daemon's process id."""
    command = f"exec {shlex.quote(args.skepd)} --data-dir {shlex.quote(data)} --port {args.port}"
    server = Server(command, args.port)
    try:
        server.start()
        assert server.process is not None
        yield server.process.pid
    finally:
        server.stop()


def memory_mb(pid: int, field: str) -> float:
    found = re.search(rf"{field}:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    assert found is not None
    return int(found.group(1)) * 1024 / 1e6


def one_client(port: int, number: int) -> bool:
    session = Session(port, 600)
    session.run(f"SET me={number}")
    right = True
    for step in range(ROUNDS_PER_CLIENT):
        limit = 1000 * (number + 1) + step
        groups = session.run(f"SELECT n % 7 AS k, count(*), sum(n) FROM numbers WHERE n < {limit} "
                             "GROUP BY k ORDER BY k").rows
        right &= groups == [[k, len(range(k, limit, 7)), sum(range(k, limit, 7))] for k in range(7)]
        listed = session.run(f"SELECT n + ${{me}} FROM numbers WHERE n < {limit // 10} ORDER BY n")
        right &= listed.rows == [[n + number] for n in range(limit // 10)]
        session.run(f"INSERT INTO visits VALUES ({number})")
        visits = session.run(f"SELECT count(*) FROM visits WHERE who = {number}")
        right &= visits.rows == [[step + 1]]
    session.close()
    return right


def clients(args: argparse.Namespace, data: str) -> bool:
    with running(args, data):
        session = Session(args.port)
        session.run("CREATE TABLE numbers USING parquet AS SELECT id AS n FROM range(1000000)")
        session.run("CREATE TABLE visits (who INT) USING parquet")
        began = time.perf_counter()
        with ThreadPoolExecutor(N_CLIENTS) as pool:
            n_right = sum(pool.map(lambda number: one_client(args.port, number), range(N_CLIENTS)))
    print(f"clients: {n_right} of {N_CLIENTS} got only right answers, "
          f"in {time.perf_counter() - began:.1f} s")
    return n_right == N_CLIENTS


def stream(args: argparse.Namespace, data: str) -> bool:
    with running(args, data):
        Session(args.port, 3600).run(
            "CREATE TABLE large USING parquet AS SELECT id, id * 0.5D AS half, "
            f"concat('customer-', id % 1000003) AS name FROM range({args.rows})")
    with running(args, data) as pid:  # A new process, so that the peak is the reader's.
        session = Session(args.port, 600)
        session.run("SET skep.cache.enabled=false")
        began = time.perf_counter()
        n_rows = total = 0
        for ids, _, _ in session.batches("SELECT * FROM large"):
            n_rows += len(ids)
            total += sum(ids)
            time.sleep(0.001)
        peak = memory_mb(pid, "VmHWM")
    print(f"stream: {n_rows} rows in {time.perf_counter() - began:.0f} s, peak {peak:.0f} MB")
    return (n_rows, total) == (args.rows, sum(range(args.rows))) and peak < STREAM_LIMIT_MB


def main() -> int:
    checks = {check.__name__: check for check in (clients, stream)}
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("skepd", help="the program")
    parser.add_argument("--only", choices=list(checks))
    parser.add_argument("--port", type=int, default=10000)
    parser.add_argument("--rows", type=int, default=100_000_000)
    args = parser.parse_args()
    passed = True
    for name, check in checks.items():
        if args.only in (None, name):
            with tempfile.TemporaryDirectory() as data:
                passed &= check(args, data)
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
