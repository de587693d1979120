"""Measures how a daemon uses its threads and its cache on one workload.

  first    each query's first run on a fresh daemon, with the cache on over with it off
  clients  throughput of 16 clients over that of one, and a small lookup's time meanwhile
  threads  total time on one thread over that on two
  cancel   the longest that a query goes on using the processor after a cancel
"""

from __future__ import annotations

import argparse
import itertools
import random
import tempfile
import time
from multiprocessing.pool import Pool
from pathlib import Path
from statistics import geometric_mean, median, quantiles

from hs2 import Server, Session
from race import open_server, read_queries

N_CLIENTS = 16
N_ROUNDS = 5
ROWS = "(SELECT id, hash(id) AS k, string(id * 7919) AS s FROM range(20000000))"
LONG_QUERIES = {
    "scan": "SELECT count(*) FROM range(1000000000000) WHERE hash(id) = 0",
    "join": f"SELECT count(*) FROM {ROWS} a JOIN {ROWS} b USING (s)",
    "loop": "SELECT count(*) FROM range(9000000) a ANTI JOIN range(9000000) b ON a.id + b.id = -1",
    "group": f"SELECT count(DISTINCT s), count(DISTINCT k), median(k) FROM {ROWS}",
    "sort": f"SELECT s FROM {ROWS} ORDER BY s LIMIT 1 OFFSET 19999999",
    "window": f"SELECT max(n) FROM (SELECT sum(id) OVER (ORDER BY k ROWS 99 PRECEDING) n "
              f"FROM {ROWS})",
    "skew": f"SELECT max(n) FROM (SELECT rank() OVER (PARTITION BY id % 2 ORDER BY s) n "
            f"FROM {ROWS})",
    "planning": "SELECT 1 FROM (" + " UNION ALL ".join(f"SELECT {n} + id FROM range(1)"
                                                       for n in range(100000)) + ")",
}


def connect(port: int, *settings: str) -> Session:
    session = Session(port, timeout_s=600)
    for sql in ("USE race", *(f"SET {setting}" for setting in settings)):
        session.run(sql)
    return session


def seconds(session: Session, *queries: str) -> float:
    start = time.perf_counter()
    for sql in queries:
        session.drain(sql)
    return time.perf_counter() - start


def warm_seconds(session: Session, queries: list[str]) -> float:
    return min(seconds(session, *queries) for _ in range(5))


def measure_first_runs(server: Server, queries: list[str]) -> None:
    def first_run(sql: str, cached: str) -> float:
        server.start()
        return seconds(connect(server.port, f"skep.cache.enabled={cached}"), sql)

    ratios = [first_run(sql, "true") / first_run(sql, "false") for sql in queries]
    print(f"first run with the cache on takes {geometric_mean(ratios):.2f} times as long")


def run_shuffled(port: int, queries: list[str], seed: int) -> None:
    seconds(connect(port), *random.Random(seed).sample(queries, len(queries)))


def share_once(session: Session, pool: Pool,
               runs: list[tuple[int, list[str], int]]) -> tuple[float, float, list[float]]:
    """The time of the runs one after another, that of all at once, and of lookups among those."""
    start = time.perf_counter()
    for run in runs:
        run_shuffled(*run)
    middle = time.perf_counter()
    work = pool.starmap_async(run_shuffled, runs, chunksize=1)
    lookups: list[float] = []
    while not work.ready():
        lookups.append(seconds(session, f"SELECT s FROM lookup WHERE id = {len(lookups)}"))
        work.wait(0.02)
    work.get()
    return middle - start, time.perf_counter() - middle, lookups


def measure_clients(server: Server, queries: list[str]) -> None:
    session = connect(server.port)
    session.run("CREATE TABLE lookup USING parquet AS SELECT id, string(id) AS s FROM range(10000)")
    warm_seconds(session, queries)
    runs = [(server.port, queries, seed) for seed in range(N_CLIENTS)]
    with Pool(N_CLIENTS) as pool:
        rounds = [share_once(session, pool, runs) for _ in range(N_ROUNDS)]
    alone, together, lookups = zip(*rounds)
    slow_lookup = quantiles(itertools.chain(*lookups), n=100)[98]
    print(f"{N_CLIENTS} clients have {median(alone) / median(together):.2f} times one's throughput")
    print(f"a lookup's 99th percentile is {slow_lookup * 1e3:.1f} ms, and a query alone takes "
          f"{median(alone) / N_CLIENTS / len(queries) * 1e3:.1f} ms on average")


def measure_threads(server: Server, queries: list[str]) -> None:
    one, two = (warm_seconds(connect(server.port, f"skep.execution.threads={n}"), queries)
                for n in (1, 2))
    print(f"two threads are {one / two:.2f} times as fast as one")


def seconds_until_idle(server: Server) -> float:
    """Until a twentieth of a second passes in which its threads hardly run."""
    def busy_seconds() -> float:
        assert server.process is not None
        threads = Path("/proc", str(server.process.pid), "task").glob("*/schedstat")
        return sum(int(path.read_text().split()[0]) for path in threads) / 1e9

    start = last_busy = time.perf_counter()
    used = busy_seconds()
    while time.perf_counter() - last_busy < 0.05:
        time.sleep(0.005)
        before, used = used, busy_seconds()
        if used - before > 0.001:
            last_busy = time.perf_counter()
    return last_busy - start


def measure_cancel(server: Server, _: list[str]) -> None:
    session = connect(server.port)
    for name, sql in LONG_QUERIES.items():
        delays = []
        for head_start in (0.1, 0.3, 0.5, 0.8, 1.2):
            operation = session.start(sql, wait=False)
            time.sleep(head_start)
            start = time.perf_counter()
            session.cancel(operation)
            delays.append(time.perf_counter() - start + seconds_until_idle(server))
        print(f"cancel stops {name} within {max(delays) * 1e3:.0f} ms", flush=True)


def main() -> None:
    measures = {"first": measure_first_runs, "clients": measure_clients, "threads": measure_threads,
                "cancel": measure_cancel}
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("skepd", type=Path)
    parser.add_argument("data", type=lambda text: Path(text).resolve())
    parser.add_argument("queries", type=Path)
    parser.add_argument("measures", nargs="+", choices=list(measures))
    parser.add_argument("--port", type=int, default=10000)
    args = parser.parse_args()
    queries = [sql for sql, _ in read_queries(args.queries).values()]
    with tempfile.TemporaryDirectory() as folder:
        server = Server(f"exec {args.skepd} --data-dir {folder} --port {args.port} "
                        f"--allow-path {args.data}", args.port)
        try:
            server.start()
            open_server(args.port, sorted(p for p in args.data.iterdir() if p.is_dir()), [])
            for name in args.measures:
                measures[name](server, queries)
        finally:
            server.stop()


if __name__ == "__main__":
    main()
