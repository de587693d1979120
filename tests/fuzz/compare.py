"""Runs generated queries on Skep and on a reference, and reports those whose answers differ.

    SKEPD=build/skepd PYTHONPATH=tests python3 -m fuzz.compare --queries 100000
    SKEPD=build/skepd PYTHONPATH=tests python3 -m fuzz.compare --queries 10000 --against duckdb

The reference is Skep without its optional rules and fast paths, or DuckDB's Python module. A query
and its tables depend only on its seed, so `--first SEED --queries 1` runs one again.
"""

import argparse
import re
import sys
from collections import Counter
from decimal import Decimal

from support.client import SqlError
from support.daemon import Daemon
from fuzz import queries, tables

QUERIES_PER_DATA = 500
CHECKED = {"spark.sql.planChangeValidation": "true"}
PLAIN = {**CHECKED, "skep.optimizer.enabled": "false", "skep.execution.fastPaths": "false"}


class Unanswered(Exception):
    """The system does not take this query, which is no difference."""


def runner_of(session):
    def run(sql):
        try:
            return session.run(sql).rows
        except SqlError as error:
            # Like Spark, Skep refuses some places for a correlated column.
            if (error.error_class or "").startswith("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY"):
                raise Unanswered(str(error)) from error
            raise
    return run


def duckdb_runner():
    import duckdb
    connection = duckdb.connect(config={"threads": 1})

    def run(sql):
        try:
            return connection.execute(re.sub(r"\) IGNORE NULLS", " IGNORE NULLS)", sql)).fetchall()
        except (duckdb.NotImplementedException, duckdb.BinderException,
                duckdb.InternalException) as error:
            raise Unanswered(str(error)) from error
    return run


def as_multiset(rows):
    return Counter(tuple(str(value) if isinstance(value, Decimal) else value for value in row)
                   for row in rows)


def find_difference(run, reference, sql):
    try:
        ours, theirs = as_multiset(run(sql)), as_multiset(reference(sql))
    except SqlError as error:
        return str(error)
    if ours == theirs:
        return None
    extra, missing = ours - theirs, theirs - ours
    return f"extra: {extra.most_common(5)}; missing: {missing.most_common(5)}"


def compare(daemon, seeds, against="plain"):
    """Yields each query with what differs, None if nothing does, or an Unanswered."""
    with daemon.session(CHECKED) as optimized, daemon.session(PLAIN) as plain:
        run = runner_of(optimized)
        reference = runner_of(plain) if against == "plain" else duckdb_runner()
        data_seed = None
        for seed in seeds:
            if data_seed != seed // QUERIES_PER_DATA:
                data_seed = seed // QUERIES_PER_DATA
                for statement in tables.statements(data_seed):
                    run(statement)
                    if against != "plain":
                        reference(statement)
            sql = queries.generate(seed, shared_only=against != "plain")
            try:
                yield f"seed {seed}: {sql}", find_difference(run, reference, sql)
            except Unanswered as refusal:
                yield f"seed {seed}: {sql}", refusal
            except (EOFError, OSError) as error:
                raise AssertionError(f"seed {seed}: {sql}") from error


def main():
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--queries", type=int, default=1000)
    parser.add_argument("--against", choices=("plain", "duckdb"), default="plain")
    arguments = parser.parse_args()
    counts = Counter(same=0, different=0, unanswered=0)
    seeds = range(arguments.first, arguments.first + arguments.queries)
    with Daemon() as daemon:
        for query, difference in compare(daemon, seeds, arguments.against):
            if difference is None:
                counts["same"] += 1
                continue
            counts["unanswered" if isinstance(difference, Unanswered) else "different"] += 1
            print(f"{query}\n  {difference}", flush=True)
    print(", ".join(f"{count} {name}" for name, count in counts.items()))
    return 1 if counts["different"] else 0


if __name__ == "__main__":
    sys.exit(main())
