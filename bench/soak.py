"""Keeps skepd in mixed use, and checks every answer and that nothing piles up.

1,000 sessions stay open throughout, a fifth of them over HTTP. Visitors come at a steady pace,
100,000 in 30 minutes. They query, cancel, hang up in mid-query or mid-request, or desert an HTTP
session, while the open sessions query, write, spill and leave results to be spooled.

After each of ten rounds the daemon rests and is measured. From the third round on, its memory,
descriptors, threads and scratch files must stay flat.
"""

from __future__ import annotations

import argparse
import random
import resource
import shlex
import socket
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

from hs2 import HOST, Server, Session
from load import memory_mb

N_RESIDENTS = 1000
VISITS_PER_MINUTE = 100_000 / 30
N_ROUNDS = 10
N_WARM_UP_ROUNDS = 3
N_THREADS = 32
REST_SECONDS = 20  # Idle threads end after 15, and idle memory is given back after 10.
SPARE_MB = 8
SPARE_THREADS = 2  # GLib keeps that many for its pools.
PATIENCE = 600
ENDLESS = "SELECT max(hash(id)) FROM range(1000000000000000)"
ENDLESS_ROWS = "SELECT id FROM range(1000000000000000)"
SETTINGS = {"skep.memory.limit": "512MB", "skep.result.bufferSize": "256KB",
            "skep.result.spoolAfter": "1s", "skep.result.spoolLimit": "16MB",
            "hive.server2.idle.operation.timeout": "15s"}


def expect(actual: object, expected: object) -> None:
    if actual != expected:
        raise AssertionError(f"a wrong answer: {str(actual)[:200]}, not {str(expected)[:200]}")


class Resident:
    """A session with a variable and a view of its own. Its methods take a random number."""

    def __init__(self, port: int, number: int) -> None:
        is_http = number % 5 == 0
        self.session, self.number = Session(port + is_http, PATIENCE, is_http), number
        self.lock = threading.Lock()
        self.session.run(f"SET me={number}")
        self.session.run("CREATE TEMPORARY VIEW mine AS SELECT n + ${me} AS n FROM numbers")

    def looks_up(self, n: int) -> None:
        expect(self.session.run(f"SELECT n - ${{me}} FROM mine WHERE n = {n + self.number}").rows,
               [[n]])

    def groups(self, n: int) -> None:
        expect(self.session.run(f"SELECT n % 7 AS k, count(*), sum(n) FROM numbers WHERE n < {n} "
                                "GROUP BY k ORDER BY k").rows,
               [[k, len(range(k, n, 7)), sum(range(k, n, 7))] for k in range(min(n, 7))])

    def writes(self, n: int) -> None:
        place = f"who = {self.number}"
        self.session.run(f"INSERT OVERWRITE latest PARTITION ({place}) VALUES ({n})")
        expect(self.session.run(f"SELECT n FROM latest WHERE {place}").rows, [[n]])
        self.session.run(f"ALTER TABLE latest DROP PARTITION ({place})")

    def spills(self, n: int) -> None:
        self.session.run("SET skep.spill.threshold=256KB")
        expect(self.session.run(f"SELECT count(*) FROM numbers a JOIN numbers b "
                                f"ON lpad(a.n, 9, '0') = lpad(b.n + {n}, 9, '0')").rows,
               [[100_000 - n]])
        self.session.run("RESET skep.spill.threshold")

    def fetches_late(self, n: int) -> None:
        operation = self.session.start(f"SELECT n + {n} FROM numbers")
        time.sleep(1.5)
        expect(sum(sum(columns[0]) for columns in self.session.batches_of(operation)),
               sum(range(n, n + 100_000)))


def queries(port: int, n: int, http: bool = False) -> None:
    session = Session(port + http, PATIENCE, http)
    expect(session.run(f"SELECT {n} + 1, 'v{n}'").rows, [[n + 1, f"v{n}"]])
    session.close()


def queries_over_http(port: int, n: int) -> None:
    queries(port, n, http=True)


def cancels(port: int, n: int) -> None:
    session = Session(port, PATIENCE)
    expect(session.cancel(session.start(ENDLESS, wait=False)), True)
    session.close()


def hangs_up_in_a_query(port: int, n: int) -> None:
    session = Session(port, PATIENCE)
    session.start(ENDLESS, wait=False)
    session.drop()


def hangs_up_in_a_result(port: int, n: int) -> None:
    session = Session(port, PATIENCE)
    session.start(ENDLESS_ROWS)
    session.drop()


def hangs_up_in_a_request(port: int, n: int) -> None:
    beginnings = (b"", b"\x01\0\0\0\x05PLA", b"\x80\x01\0\x01\0\0\0\x0bOpenSession\0\0\0\0\x0c",
                  b"POST /cliservice HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n"
                  b"Content-Type: application/x-thrift\r\n\r\n\x80")
    with socket.create_connection((HOST, port + n % 2)) as connection:
        connection.sendall(beginnings[n // 2 % len(beginnings)])


def deserts_over_http(port: int, n: int) -> None:
    Session(port + 1, PATIENCE, http=True).start(ENDLESS_ROWS)


VISITORS: dict[Callable[[int, int], None], float] = {
    queries: 45, queries_over_http: 2, cancels: 10, hangs_up_in_a_query: 10,
    hangs_up_in_a_result: 3, hangs_up_in_a_request: 30, deserts_over_http: 0.1}
RESIDENT_ACTS: dict[Callable[[Resident, int], None], float] = {
    Resident.looks_up: 60, Resident.groups: 36, Resident.writes: 3, Resident.spills: 0.5,
    Resident.fetches_late: 0.5}
VISITS_PER_RESIDENT_ACT = 5


def choose(chance: random.Random, weights: dict[Any, float]) -> Any:
    return chance.choices(list(weights), list(weights.values()))[0]


def visit(port: int, residents: list[Resident], number: int, due: float) -> list[str]:
    """Returns the names of what was done."""
    time.sleep(max(0, due - time.monotonic()))
    chance = random.Random(number)
    visitor = choose(chance, VISITORS)
    visitor(port, chance.randrange(50_000))
    if number % VISITS_PER_RESIDENT_ACT != 0:
        return [visitor.__name__]
    act, resident = choose(chance, RESIDENT_ACTS), chance.choice(residents)
    with resident.lock:
        act(resident, chance.randrange(50_000))
    return [visitor.__name__, act.__name__]


@dataclass
class Holdings:
    memory_mb: float
    descriptors: int
    threads: int
    scratch_files: int

    @staticmethod
    def measure(pid: int, data: Path) -> Holdings:
        opened = [str(link.readlink()) for link in Path(f"/proc/{pid}/fd").iterdir()]
        hidden = [path for path in data.rglob("*") if path.is_file()
                  and any(part[0] in "._" for part in path.relative_to(data).parts)]
        return Holdings(round(memory_mb(pid, "VmRSS"), 1), len(opened),
                        len(list(Path(f"/proc/{pid}/task").iterdir())),
                        len(hidden) + sum(name.endswith("(deleted)") for name in opened))

    def is_within(self, earlier: Holdings) -> bool:
        return (self.memory_mb <= earlier.memory_mb + SPARE_MB
                and self.descriptors <= earlier.descriptors
                and self.threads <= earlier.threads + SPARE_THREADS
                and self.scratch_files <= earlier.scratch_files)


def soak(port: int, minutes: float, measure: Callable[[], Holdings]) -> bool:
    founder = Session(port, PATIENCE)
    founder.run("CREATE TABLE numbers USING parquet AS SELECT id AS n FROM range(100000)")
    founder.run("CREATE TABLE latest (n INT, who INT) USING parquet PARTITIONED BY (who)")
    founder.close()
    residents = [Resident(port, number) for number in range(N_RESIDENTS)]
    n_visits = int(minutes * VISITS_PER_MINUTE / N_ROUNDS + 0.5)
    done: Counter[str] = Counter()
    history = []
    with ThreadPoolExecutor(N_THREADS) as pool:
        for turn in range(N_ROUNDS):
            began = time.monotonic()
            for names in pool.map(lambda i: visit(port, residents, turn * n_visits + i,
                                                  began + 60 * i / VISITS_PER_MINUTE),
                                  range(n_visits)):
                done.update(names)
            list(pool.map(Resident.looks_up, residents, range(N_RESIDENTS)))  # or they would expire
            took = time.monotonic() - began
            time.sleep(REST_SECONDS)
            history.append(measure())
            print(f"round {turn + 1}: {n_visits} visits in {took:.0f} s, {history[-1]}", flush=True)
    print(", ".join(f"{count} {name.replace('_', ' ')}" for name, count in done.most_common()))
    return all(later.is_within(history[N_WARM_UP_ROUNDS - 1])
               for later in history[N_WARM_UP_ROUNDS:])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("skepd", help="the program")
    parser.add_argument("--minutes", type=float, default=1, help="of load, without the rests")
    parser.add_argument("--port", type=int, default=10000, help="HTTP takes the next one")
    args = parser.parse_args()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    idle_seconds = int(args.minutes * 60 / N_ROUNDS + REST_SECONDS) * 5 // 2
    settings = {**SETTINGS, "hive.server2.idle.session.timeout": f"{idle_seconds}s"}
    with tempfile.TemporaryDirectory() as data:
        command = [args.skepd, "--data-dir", data, "--port", args.port, "--http-port",
                   args.port + 1, *(f"--hiveconf={key}={value}" for key, value in settings.items())]
        server = Server("exec " + shlex.join(map(str, command)), args.port)
        try:
            server.start()
            assert server.process is not None
            pid = server.process.pid
            is_flat = soak(args.port, args.minutes, lambda: Holdings.measure(pid, Path(data)))
        finally:
            server.stop()
    print("flat, and no wrong answer" if is_flat else "NOT FLAT")
    return int(not is_flat)


if __name__ == "__main__":
    sys.exit(main())
