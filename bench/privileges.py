"""Times small statements with privileges checked, against the same with none.

The user owns nothing, and holds one grant on each of many tables through a chain of roles. Nobody
signs in: the daemon checks the Unix account's privileges, in the same way.
"""

from __future__ import annotations

import argparse
import getpass
import statistics
import tempfile
import time
from pathlib import Path

from hs2 import Server, Session

N_ROLES = 5
CHECKED = "--hiveconf hive.security.authorization.enabled=true"


def set_up(session: Session, n_tables: int, files: Path) -> None:
    session.run("CREATE DATABASE many")
    session.run("ALTER DATABASE many SET OWNER ROLE admin")
    for number in range(N_ROLES):
        session.run(f"CREATE ROLE r{number}")
        member = f"ROLE r{number - 1}" if number else f"USER `{getpass.getuser()}`"
        session.run(f"GRANT r{number} TO {member}")
    holder = f"ROLE r{N_ROLES - 1}"
    for number in range(n_tables):
        session.run(f"CREATE TABLE many.t{number} (id BIGINT) USING parquet")
        session.run(f"ALTER TABLE many.t{number} SET OWNER ROLE admin")
        session.run(f"GRANT SELECT ON many.t{number} TO {holder} WITH GRANT OPTION")
    session.run("INSERT INTO many.t0 VALUES (1)")
    session.run("CREATE VIEW many.v AS SELECT * FROM many.t0")
    session.run(f"INSERT OVERWRITE DIRECTORY '{files}/one' USING parquet SELECT 1 AS id")
    session.run(f"GRANT SELECT ON URI '{files}' TO {holder}")


def measure(session: Session, files: Path, runs: int) -> dict[str, float]:
    statements = {
        "no table": "SELECT {n}",
        "a table": "SELECT * FROM many.t0 WHERE id <= {n}",
        "a view": "SELECT * FROM many.v WHERE id <= {n}",
        "a path": f"SELECT * FROM parquet.`{files}/one` WHERE id <= {{n}}",
        "list databases": "SHOW DATABASES",
        "list tables": "SHOW TABLES IN many LIKE 't0'",
        "grant": "GRANT SELECT ON many.t1 TO USER other{n}",
    }
    medians = {}
    for name, sql in statements.items():
        times = []
        for number in range(runs):
            start = time.perf_counter()
            session.run(sql.format(n=number))
            times.append(time.perf_counter() - start)
        medians[name] = statistics.median(times)
    return medians


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("skepd")
    parser.add_argument("--port", type=int, default=10000)
    parser.add_argument("--tables", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=200)
    args = parser.parse_args()

    results = []
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:  # leaves out the time in syncs
        files = Path(folder, "files")
        files.mkdir()
        command = f"{args.skepd} --data-dir {folder}/data --port {args.port} --allow-write {files}"
        for options in "", CHECKED:
            server = Server(f"{command} {options}", args.port)
            server.start()
            try:
                session = Session(args.port)
                if not options:
                    set_up(session, args.tables, files)
                results.append(measure(session, files, args.runs))
            finally:
                server.stop()
    unchecked, checked = results
    print(f"{'':16}{'unchecked':>12}{'checked':>12}")
    for name, plain in unchecked.items():
        print(f"{name:16}{1000 * plain:9.3f} ms{1000 * checked[name]:9.3f} ms"
              f"{checked[name] / plain:8.2f}x")


if __name__ == "__main__":
    main()
