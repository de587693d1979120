"""Runs queries under a memory limit on Skep and on DuckDB, and reports time and resident memory.

Without --workload it makes a table of ten times the limit in FOLDER, and runs a sort, a join, a
window and a DISTINCT over it. With --workload it runs those queries on the tables in FOLDER.
"""

from __future__ import annotations

import argparse
import re
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean
from typing import Callable

import duckdb
from hs2 import Server, SqlError
from race import Rows, open_duckdb, open_server, read_queries, same_answer

ROW_BYTES = 80
QUERIES = {
    "sort": "SELECT max(note), count(*) FROM (SELECT * FROM items ORDER BY code, id "
            "LIMIT 1000 OFFSET {last_page}) t",
    "join": "SELECT count(*), max(a.note), max(b.note) FROM items a JOIN items b ON a.code = b.id",
    "window": "SELECT sum(place), max(note) FROM (SELECT note, row_number() OVER "
              "(PARTITION BY code % 100000 ORDER BY id) AS place FROM items) t",
    "distinct": "SELECT count(*) FROM (SELECT DISTINCT code, note FROM items) t",
}


def make_items(folder: Path, n_rows: int) -> None:
    (folder / "items").mkdir(parents=True, exist_ok=True)
    duckdb.sql(f"""COPY (SELECT range AS id, (hash(range) % {n_rows})::BIGINT AS code,
                                lpad(hash(range + 1)::VARCHAR, {ROW_BYTES - 16}, '-') AS note
                         FROM range({n_rows})) TO '{folder}/items/part-0.parquet'""")


def peak_megabytes(process: Path) -> float:
    """Since the last call."""
    kilobytes = re.findall(r"VmHWM:\s*(\d+)", (process / "status").read_text())[0]
    (process / "clear_refs").write_text("5")
    return int(kilobytes) / 1024


def attempt(run: Callable[[str], Rows], sql: str) -> tuple[Rows | None, float]:
    start = time.perf_counter()
    try:
        return run(sql), time.perf_counter() - start
    except (SqlError, duckdb.OutOfMemoryException) as error:
        print(str(error)[:150])
        return None, 0


def compare(args: argparse.Namespace, queries: dict[str, tuple[str, str]], process: Path) -> int:
    tables = sorted(path for path in args.folder.iterdir() if path.is_dir())
    ours, theirs = open_server(args.port, tables, []), open_duckdb(tables, "parquet")
    theirs(f"SELECT 1; SET memory_limit = '{args.limit}MiB'; "
           f"SET temp_directory = '{args.scratch}/duckdb'; SELECT 1")
    speedups, peaks, bad = [], [], []
    for name, (sql, their_sql) in queries.items():
        our_rows, our_time = attempt(ours, sql)
        peaks.append(peak_megabytes(process))
        their_rows, their_time = attempt(theirs, their_sql)
        if our_rows is None or (their_rows is not None and not same_answer(our_rows, their_rows)):
            bad.append(name)
        elif their_rows is not None:
            speedups.append(their_time / our_time)
        print(f"{name:8} server {our_time:7.2f} s {peaks[-1]:6.0f} MB   duckdb {their_time:7.2f} s",
              flush=True)
    print(f"speed-up {geometric_mean(speedups):.2f}x, worst {min(speedups):.2f}x, peak memory "
          f"{max(peaks) / args.limit:.2f} of the limit, "
          f"failed or different: {' '.join(bad) or 'none'}")
    return int(bool(bad))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("skepd", type=Path)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--workload", type=Path, metavar="QUERIES")
    parser.add_argument("--limit", type=int, default=512, metavar="MEGABYTES")
    parser.add_argument("--port", type=int, default=10000)
    args = parser.parse_args()
    if args.workload:
        queries = read_queries(args.workload)
    else:
        n_rows = 10 * args.limit * 2 ** 20 // ROW_BYTES
        make_items(args.folder, n_rows)
        queries = {name: (sql.format(last_page=n_rows - 1000), sql.format(last_page=n_rows - 1000))
                   for name, sql in QUERIES.items()}
    with tempfile.TemporaryDirectory() as args.scratch:
        server = Server(f"exec {args.skepd} --data-dir {args.scratch}/skep --port {args.port} "
                        f"--allow-path {args.folder} --hiveconf skep.memory.limit={args.limit}MB",
                        args.port)
        try:
            server.start()
            assert server.process is not None
            return compare(args, queries, Path("/proc", str(server.process.pid)))
        finally:
            server.stop()


if __name__ == "__main__":
    sys.exit(main())
