"""Times a one-row INSERT, and catalogs of many tables and partitions, on two servers.

Both are commands that listen on --port, and run one after the other. The ratio is the second's time
over the first's. Give Skep a data directory on tmpfs to leave out the time in syncs, which Spark
does not make.
"""

from __future__ import annotations

import argparse
import statistics
import time

from hs2 import Server, Session


def set_up(session: Session, n_tables: int) -> None:
    for database in ("many", "few"):
        session.run(f"DROP DATABASE IF EXISTS {database} CASCADE")
        session.run(f"CREATE DATABASE {database}")
    for number in range(n_tables):
        session.run(f"CREATE TABLE many.t{number} (id BIGINT, name STRING) USING parquet")
    session.run("INSERT INTO many.t0 VALUES (1, 'one')")
    session.run("CREATE TABLE few.log (id BIGINT, name STRING) USING parquet")
    session.run("CREATE TABLE few.days (id BIGINT, day INT) USING parquet PARTITIONED BY (day)")


def seconds(session: Session, sql: str) -> float:
    start = time.perf_counter()
    if sql.startswith("SHOW"):
        session.drain(sql)  # decoding thousands of rows would time the client
    else:
        session.run(sql)
    return time.perf_counter() - start


def measure(command: str, args: argparse.Namespace) -> dict[str, float]:
    """The median of each statement's runs, with {n} standing for another number in each."""
    statements = {
        "one-row INSERT": "INSERT INTO few.log VALUES ({n}, 'name')",
        "list tables": "SHOW TABLES IN many",
        "query among many tables": "SELECT name FROM many.t0 WHERE id <= {n}",
        "list partitions": "SHOW PARTITIONS few.days",
        "query of one partition": "SELECT sum(id) FROM few.days WHERE day = {n}",
    }
    server = Server(command, args.port)
    server.start()
    try:
        session = Session(args.port, timeout_s=7200)
        set_up(session, args.tables)
        times = {"write the partitions": seconds(
            session, f"INSERT INTO few.days SELECT id, id % {args.partitions}"
                     f" FROM range({100 * args.partitions})")}
        for name, sql in statements.items():
            runs = [seconds(session, sql.format(n=n)) for n in range(2 * args.runs)]
            times[name] = statistics.median(runs[args.runs:])
        return times
    finally:
        server.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("servers", nargs="+", metavar="COMMAND")
    parser.add_argument("--port", type=int, default=10000)
    parser.add_argument("--tables", type=int, default=5000)
    parser.add_argument("--partitions", type=int, default=10000)
    parser.add_argument("--runs", type=int, default=15, help="timed, after as many to warm up")
    args = parser.parse_args()

    results = [measure(command, args) for command in args.servers]
    for name in results[0]:
        times = [result[name] for result in results]
        columns = "".join(f"{1000 * taken:12.2f} ms" for taken in times)
        ratio = f"{times[-1] / times[0]:10.1f}x" if len(times) > 1 else ""
        print(f"{name:26}{columns}{ratio}")


if __name__ == "__main__":
    main()
