"""Times reading and writing each file format, beside DuckDB and, with --spark, beside Spark.

It makes a table of ROWS orders in FOLDER, which the server must be allowed to write. Reading sums
up every column with the column cache off. Each figure is the median of --runs, after a warm-up.
Parquet is written into an empty folder; the other formats overwrite their table.
"""

from __future__ import annotations

import argparse
import shutil
import time
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, Callable

import duckdb
from hs2 import Server, Session

COLUMNS = ("id BIGINT, customer INT, price DECIMAL(12,2), weight DOUBLE, ordered DATE, "
           "status STRING, note STRING")
ROWS = """SELECT range AS id, (hash(range) % 1000000)::INT AS customer,
    (hash(range + 1) % 10000000 / 100)::DECIMAL(12,2) AS price,
    hash(range + 2) % 100000 / 64 AS weight,
    DATE '2020-01-01' + (hash(range + 3) % 2000)::INT AS ordered,
    ['open', 'paid', 'shipped', 'returned, unpaid'][1 + (hash(range + 4) % 4)::INT] AS status,
    'left at door ' || md5(range::VARCHAR)[:1 + (hash(range) % 24)::INT] AS note
    FROM range({rows})"""
TOTALS = ("SELECT count(*), sum(id), sum(customer), sum(price), max(weight), "
          "CAST(max(ordered) AS STRING), min(status), max(note) FROM ")


def seconds(run: Callable[[], Any], n_runs: int, emptied: Path | None = None) -> float:
    def once() -> float:
        for path in emptied.iterdir() if emptied else ():
            path.unlink()
        start = time.perf_counter()
        run()
        return time.perf_counter() - start

    once()
    return median(once() for _ in range(n_runs))


def report(name: str, ours: float, peer: str, theirs: float) -> None:
    print(f"{name:<24} Skep {ours:7.3f} s   {peer} {theirs:7.3f} s   {theirs / ours:5.2f}x",
          flush=True)


def size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.glob("[!._]*"))


def open_session(port: int, folder: Path) -> Session:
    session = Session(port, timeout_s=1200)
    for sql in ("DROP DATABASE IF EXISTS formats CASCADE", "CREATE DATABASE formats", "USE formats",
                f"CREATE TABLE source USING parquet LOCATION '{folder}/parquet'"):
        session.run(sql)
    return session


def beside_duckdb(skep: Session, duck: Any, folder: Path, n_runs: int) -> None:
    def fetch(sql: str) -> list[Any]:
        return list(duck.sql(sql).fetchone())

    for kind, options in (("csv", "OPTIONS (header 'true')"), ("json", "")):
        skep.run(f"CREATE TABLE {kind}_table ({COLUMNS}) USING {kind} {options} "
                 f"LOCATION '{folder}/{kind}'")
        theirs = TOTALS + f"'{folder}/{kind}/*.{kind}'"
        their_time = seconds(partial(fetch, theirs), n_runs)
        for name, source in ((f"read {kind}", f"{kind}_table"),
                             (f"read_files {kind}", f"read_files('{folder}/{kind}')")):
            if skep.run(TOTALS + source).rows[0][:3] != fetch(theirs)[:3]:
                raise SystemExit(f"{name}: the answers differ")
            report(name, seconds(partial(skep.run, TOTALS + source), n_runs), "DuckDB", their_time)

    write = f"INSERT OVERWRITE DIRECTORY '{folder}/ours' USING parquet SELECT * FROM source"
    copy = f"COPY (FROM '{folder}/parquet/*.parquet') TO '{folder}/theirs/rows.parquet'"
    report("write parquet", seconds(partial(skep.run, write), n_runs, folder / "ours"),
           "DuckDB", seconds(partial(duck.sql, copy), n_runs, folder / "theirs"))
    print(f"{'parquet size':<24} {size(folder / 'ours') / size(folder / 'theirs'):.3f} of DuckDB's")


def beside_spark(skep: Session, spark: Session, folder: Path, n_runs: int) -> None:
    for name, storage in (("orc", "USING orc"), ("hive_text", "STORED AS TEXTFILE")):
        writes, reads = [], []
        for index, session in enumerate((skep, spark)):
            session.run(f"CREATE TABLE {name}_out ({COLUMNS}) {storage} "
                        f"LOCATION '{folder}/{name}{index}'")
            writes.append(seconds(
                partial(session.run, f"INSERT OVERWRITE {name}_out SELECT * FROM source"), n_runs))
        for session in (skep, spark):  # Both read what Spark wrote.
            session.run(f"CREATE TABLE {name}_in ({COLUMNS}) {storage} "
                        f"LOCATION '{folder}/{name}1'")
            reads.append(seconds(partial(session.run, f"{TOTALS}{name}_in"), n_runs))
        report(f"read {name}", reads[0], "Spark ", reads[1])
        report(f"write {name}", writes[0], "Spark ", writes[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("rows", type=int)
    parser.add_argument("--server", help="a command that starts Skep; else it must be running")
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--spark", type=int, metavar="PORT", help="of a running Spark")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()

    folder = arguments.folder.resolve() / f"formats-{arguments.rows}"
    folder.mkdir(parents=True)
    server = Server(arguments.server, arguments.port)
    try:
        duck = duckdb.connect()
        (folder / "ours").mkdir()
        (folder / "theirs").mkdir()
        for kind in ("parquet", "csv", "json"):
            (folder / kind).mkdir()
            duck.sql(f"COPY ({ROWS.format(rows=arguments.rows)}) TO '{folder}/{kind}/rows.{kind}'")
        if arguments.server:
            server.start()
        skep = open_session(arguments.port, folder)
        skep.run("SET skep.cache.enabled=false")
        beside_duckdb(skep, duck, folder, arguments.runs)
        if arguments.spark:
            beside_spark(skep, open_session(arguments.spark, folder), folder, arguments.runs)
    finally:
        server.stop()
        shutil.rmtree(folder)


if __name__ == "__main__":
    main()
