"""Times every built-in function on Skep and on Spark, over the same Parquet rows.

Each function's first example becomes a query. In an expression, one literal turns into a column,
whose values vary as much as the function allows. A query's VALUES are repeated to as many rows.
Skep writes those rows and reads them with its cache off. A time is the best of the runs, and covers
the whole statement. It exits with 1 if any function is slower than in Spark.
"""

from __future__ import annotations

import argparse
import math
import re
import shutil
import sys
import time
from pathlib import Path
from typing import Iterator

from hs2 import Server, Session, SqlError

STRING = r"'(?:[^'\\]|\\.)*'"
LITERAL = re.compile(rf"\b(?:DATE|TIMESTAMP(?:_NTZ)?) {STRING}|\bX{STRING}"
                     rf"|(?<!INTERVAL )(?<!TIME ){STRING}|(?<!INTERVAL )\b(?:\d+(?:\.\d+)?[A-Z]*)\b"
                     r"|\btrue\b|\bfalse\b")
VALUES = re.compile(r"FROM (VALUES .* AS t\([\w, ]+\))")
LAST_CLAUSES = re.compile(r" (?:WHERE|ORDER BY|LIMIT) [^()]*$")
TABLE_FUNCTION = re.compile(r"SELECT .*? FROM (\w+\(.*\))(?: AS t\(.*\))?$")
TRIAL_ROWS = 2000


def first_examples(skep: Session, only: str) -> Iterator[tuple[str, str]]:
    """Each function's name and example, once for all its aliases."""
    seen = set()
    for (name,) in skep.run("SHOW FUNCTIONS").rows:
        if not re.search(only, name):
            continue
        rows = skep.run(f"DESCRIBE FUNCTION EXTENDED `{name}`").rows
        found = re.search(r"> (SELECT .*);\n", "\n".join(row[0] for row in rows))
        if found and found[1] not in seen:
            seen.add(found[1])
            yield name, found[1]


def variations(skep: Session, literal: str) -> list[str]:
    """Expressions over `id` that are like the literal, the most varied first."""
    if literal.startswith("DATE"):
        return [f"date_add({literal}, CAST(id * 7919 % 20000 AS INT) - 10000)"]
    if literal.startswith("TIMESTAMP"):
        return [f"timestampadd(SECOND, id * 7919 % 100000000, {literal})"]
    if literal.startswith("X"):
        return [f"concat({literal}, binary(string(id)))", literal]
    if literal.startswith("'"):
        if literal.startswith("'<"):  # XML stays well-formed: the text of an element varies
            return [f"regexp_replace({literal}, '([^>])</', concat('$1', id, '</'))", literal]
        last_digit = "'[0-9](?=[^0-9]*$)'"
        return [f"concat({literal}, id)",
                f"regexp_replace({literal}, {last_digit}, string(id % 9 + 1))", literal]
    if literal in ("true", "false"):
        return ["id % 3 = 0"]
    kind = skep.run(f"SELECT typeof({literal})").rows[0][0]
    return [f"CAST({literal} + id % {spread} AS {kind})" for spread in (1000, 7, 1)]


def answered_share(skep: Session, query: str, rows: str) -> float:
    """Of the query's rows, those that are not all NULL; -1 if it fails."""
    query = query.replace("__ROWS__", f"({rows})")
    try:
        skep.run(f"SELECT max(value) FROM ({rows})")
        names = [f"c{number}" for number in range(len(skep.run(f"DESCRIBE QUERY {query}").rows))]
        answers = " OR ".join(f"{name} IS NOT NULL" for name in names)
        total, answered = skep.run(f"SELECT count(*), count_if({answers})"
                                   f" FROM ({query}) AS result({', '.join(names)})").rows[0]
    except SqlError:
        return -1
    return float(answered / total) if total > 0 else 1


def make_case(skep: Session, example: str, n_rows: int) -> tuple[str, str]:
    """A query that reads __ROWS__, and one that makes those rows."""
    example = LAST_CLAUSES.sub("", example)
    values = VALUES.search(example)
    if values:
        n_values = skep.run(f"SELECT count(*) FROM {values[1]}").rows[0][0]
        return (example.replace(values[1], "__ROWS__ AS t"),
                f"SELECT t.* FROM range({n_rows // n_values}), {values[1]}")
    generator = TABLE_FUNCTION.match(example)
    if generator:
        example = f"SELECT generated.* FROM __ROWS__, LATERAL {generator[1]} AS generated"
    else:
        inner = example.find("FROM (SELECT ")
        end = len(example) if inner < 0 else example.rindex(")")
        example = f"{example[:end]} FROM __ROWS__{example[end:]}"
    literals = sorted(LITERAL.finditer(example), key=lambda found: found[0][0] not in "DT")
    enough = max(0, answered_share(skep, example, "SELECT 1 AS value") / 2)
    for found in literals:
        query = f"{example[:found.start()]}value{example[found.end():]}"
        for variation in variations(skep, found[0]):
            rows = f"SELECT {variation} AS value FROM range"
            if answered_share(skep, query, f"{rows}({TRIAL_ROWS})") >= enough:
                return query, f"{rows}({n_rows})"
    return example, f"SELECT id AS value FROM range({n_rows})"


def consume(skep: Session, query: str) -> str:
    """Makes a server compute every value, but send one. A map or a variant has no hash."""
    for digest in ("hash(*)", "hash(to_json(struct(*)))"):
        sql = f"SELECT max({digest}) FROM ({query})"
        try:
            skep.run(f"{sql} WHERE false")
            break
        except SqlError:
            continue
    return sql


def best_time(session: Session, sql: str, n_runs: int) -> float:
    times = []
    for _ in range(n_runs):
        start = time.perf_counter()
        session.run(sql)
        times.append(time.perf_counter() - start)
    return min(times)


def race(skep: Session, spark: Session, example: str, args: argparse.Namespace) -> list[float]:
    folder = args.folder.resolve() / "rows"
    query, rows = make_case(skep, example, args.rows)
    try:
        skep.run(f"INSERT OVERWRITE DIRECTORY '{folder}' USING parquet {rows}")
        sql = consume(skep, query.replace("__ROWS__", f"parquet.`{folder}`"))
        return [best_time(session, sql, args.runs) for session in (skep, spark)]
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def race_all(args: argparse.Namespace) -> list[float]:
    skep, spark = Session(args.port, 600), Session(args.spark_port, 600)
    skep.run("SET skep.cache.enabled = false")
    spark.run("SET spark.sql.timeType.enabled = true")
    ratios = []
    for name, example in list(first_examples(skep, args.only)):
        try:
            ours, theirs = race(skep, spark, example, args)
        except SqlError as error:
            print(f"{name:28} not timed: {' '.join(str(error).split())[:110]}", flush=True)
            continue
        ratios.append(theirs / ours)
        print(f"{name:28} {ours * 1000:8.1f} ms {theirs * 1000:8.1f} ms {theirs / ours:7.1f}x",
              flush=True)
    return ratios


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("skep", help="the command that starts Skep; empty if it is running")
    parser.add_argument("spark", help="likewise for Spark Thrift Server")
    parser.add_argument("folder", type=Path, help="for the rows; Skep must be allowed to write it")
    parser.add_argument("--port", type=int, default=10000)
    parser.add_argument("--spark-port", type=int, default=10001)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", metavar="REGEX", default="", help="of the functions' names")
    args = parser.parse_args()

    args.folder.mkdir(parents=True, exist_ok=True)
    commands = ((args.skep, args.port), (args.spark, args.spark_port))
    servers = [Server(command, port) for command, port in commands if command]
    try:
        for server in servers:
            server.start()
        ratios = race_all(args)
    finally:
        for server in servers:
            server.stop()
    if not ratios:
        return 1
    mean = math.exp(sum(map(math.log, ratios)) / len(ratios))
    n_slower = sum(ratio < 1 for ratio in ratios)
    print(f"{len(ratios)} functions: {mean:.1f}x Spark by geometric mean, {min(ratios):.1f}x at "
          f"least, {n_slower} slower")
    return int(n_slower > 0)


if __name__ == "__main__":
    sys.exit(main())
