"""Runs a workload on tables in a real S3 server, through a proxy that delays each request.

For each query it reports how many round trips the delay costs with the cache off, and which
requests the query makes when it is warm.
"""

from __future__ import annotations

import argparse
import importlib
import os
import sys
import time
from pathlib import Path
from statistics import mean, median
from typing import Any

MOST_ROUND_TRIPS = 8


def timed(session: Any, proxy: Any, sql: str, delay: float) -> float:
    with proxy.ruled_by(lambda _: time.sleep(delay)):
        start = time.perf_counter()
        session.run(sql)
        return time.perf_counter() - start


def measure(args: argparse.Namespace, session: Any, proxy: Any, path: Path) -> tuple[float, int]:
    """The round trips, and the requests other than listings that it makes when warm."""
    sql, delay = path.read_text(), args.delay / 1000
    session.run("SET skep.cache.enabled = false")
    session.run(sql)
    runs = [(timed(session, proxy, sql, 0), timed(session, proxy, sql, delay))
            for _ in range(args.runs)]
    plain, delayed = median(run[0] for run in runs), median(run[1] for run in runs)
    session.run("SET skep.cache.enabled = true")
    session.run(sql)
    with proxy.ruled_by(None) as requests:
        session.run(sql)
    n_listings = sum(request.is_listing for request in requests)
    print(f"{path.stem:8} {plain * 1e3:7.0f} ms, delayed {delayed * 1e3:7.0f} ms:"
          f" {(delayed - plain) / delay:5.1f} round trips;"
          f" warm, {n_listings} listings and {len(requests) - n_listings} others", flush=True)
    return (delayed - plain) / delay, len(requests) - n_listings


def load(store: Any, session: Any, bucket: str, data: Path) -> None:
    for table in sorted(path for path in data.iterdir() if path.is_dir()):
        for path in table.rglob("*.parquet"):
            store.call("PUT", f"{bucket}/{path.relative_to(data)}", body=path.read_bytes())
        session.run(f"CREATE TABLE {table.name} USING parquet"
                    f" LOCATION 's3a://{bucket}/{table.name}'")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("skepd", type=Path)
    parser.add_argument("data", type=Path, help="a folder of Parquet files for each table")
    parser.add_argument("queries", type=Path)
    parser.add_argument("--delay", type=float, default=20, help="milliseconds")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()

    os.environ["SKEPD"] = str(args.skepd)
    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
    daemons = importlib.import_module("support.daemon")
    stores = importlib.import_module("support.object_store")
    with stores.ObjectStore() as store, stores.Proxy(store.port, checks=False) as proxy:
        bucket = store.make_bucket()
        with daemons.Daemon(*proxy.options(), "--allow-path", f"s3a://{bucket}") as daemon, \
                daemon.session(timeout=600) as session:
            load(store, session, bucket, args.data)
            results = [measure(args, session, proxy, path)
                       for path in sorted(args.queries.glob("*.sql"))
                       if not path.stem.endswith(".duckdb")]
    round_trips, n_others = mean(r[0] for r in results), sum(r[1] for r in results)
    print(f"{round_trips:.1f} round trips on average; warm, {n_others} requests besides listings")
    return int(round_trips > MOST_ROUND_TRIPS or n_others > 0)


if __name__ == "__main__":
    sys.exit(main())
