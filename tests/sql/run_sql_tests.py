#!/usr/bin/python3
"""Runs the SQL tests against the skepd that $SKEPD names, or records their answers from Spark."""

import argparse
import contextlib
import difflib
import re
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

import script  # noqa: E402
from support.client import Session, SqlError  # noqa: E402
from support.daemon import Daemon  # noqa: E402

CONFIGURATIONS = {
    "default": {"skep.execution.threads": "4"},
    "serial": {"skep.execution.threads": "1", "skep.cache.enabled": "false"},
    "spilling": {"skep.execution.threads": "3", "skep.spill.threshold": "200kb"},
    "plain": {"skep.execution.threads": "3", "skep.optimizer.enabled": "false",
              "skep.execution.fastPaths": "false"},
}
MOST_LINES_SHOWN = 20


class Bench:
    """One file's session, with a database and a folder of its own."""

    def __init__(self, session, path, folder):
        self.session, self.path, self.folder = session, path, folder

    def run(self, case):
        """The result, or the SqlError."""
        sql = case.sql.replace("__FILES__", self.folder).replace("__HERE__", str(self.path.parent))
        try:
            return self.session.run(sql)
        except SqlError as error:
            return error


@contextlib.contextmanager
def open_bench(port, path, settings, parent_folder=None):
    database = re.sub(r"\W", "_", f"{path.parent.name}_{path.stem}")
    settings = {f"set:hiveconf:{key}": value for key, value in settings.items()}
    with tempfile.TemporaryDirectory(dir=parent_folder) as folder:
        with Session(port, settings) as session:
            for sql in ("SET TIME ZONE 'UTC'", f"DROP DATABASE IF EXISTS {database} CASCADE",
                        f"CREATE DATABASE {database}", f"USE {database}"):
                session.run(sql)
            yield Bench(session, path, folder)
            session.run("USE default")
            session.run(f"DROP DATABASE IF EXISTS {database} CASCADE")


def error_complaint(case, outcome):
    if not case.error:
        return "the case names no error class"
    if not isinstance(outcome, SqlError):
        return f"expected {case.error[0]}, but it succeeded"
    actual = [outcome.error_class, outcome.sqlstate]
    if "." not in case.error[0] and outcome.error_class:
        actual[0] = outcome.error_class.split(".")[0]
    if case.error != actual[:len(case.error)]:
        return f"expected {' '.join(case.error)}, got: {outcome}"
    return None


def complaint(case, outcome):
    """What is wrong with an outcome, or None."""
    if case.error is not None:
        return error_complaint(case, outcome)
    if isinstance(outcome, SqlError):
        return f"failed: {outcome}"
    if case.kind == "statement":
        return None
    if not script.same_types(case.types, outcome.types):
        return f"expected the types `{case.types}`, got `{' '.join(outcome.types)}`"
    rows = script.show_rows(outcome, case.options)
    if len(rows) == len(case.rows) and all(
            script.same_row(wanted, got, outcome.types) for wanted, got in zip(case.rows, rows)):
        return None
    difference = difflib.unified_diff(case.rows, rows, "expected", "got", lineterm="", n=1)
    return "\n".join(list(difference)[:MOST_LINES_SHOWN])


def run_file(daemon, path, items, configuration, failed):
    """Adds the lines of the cases that fail to `failed`. A daemon that dies is started again."""
    settings = {"spark.sql.planChangeValidation": "true", **CONFIGURATIONS[configuration]}
    cases = [item for item in items if isinstance(item, script.Case)]
    n_done = 0
    try:
        with open_bench(daemon.port, path, settings, daemon.files) as bench:
            for case in cases:
                problem = complaint(case, bench.run(case))
                if problem and case.line not in failed:
                    print(f"{path}:{case.line} ({configuration})\n{case.sql}\n{problem}\n")
                    failed.add(case.line)
                n_done += 1
    except (OSError, EOFError, SqlError) as error:
        lost = cases[min(n_done, len(cases) - 1):]
        print(f"{path}:{lost[0].line} ({configuration})\nbroke off: {error}")
        print(daemon.log()[-6000:])
        failed.update(case.line for case in lost)
        daemon.kill()
        daemon.start()


def run(paths, configurations, metastore):
    n_cases = n_failed = 0
    with Daemon("--allow-path", HERE, "--hiveconf", "skep.execution.threads=4",
                "--hiveconf", f"hive.metastore.uris={metastore}") as daemon:
        for path in paths:
            items, failed = script.parse(path.read_text()), set()
            only = [item.split()[1:] for item in items if str(item).startswith("only ")]
            for configuration in configurations:
                if all(configuration in names for names in only):
                    run_file(daemon, path, items, configuration, failed)
            n_cases += sum(isinstance(item, script.Case) for item in items)
            n_failed += len(failed)
    print(f"sql: {n_cases - n_failed} passed, {n_failed} failed")
    return n_failed == 0 and n_cases > 0


def record_case(path, case, outcome):
    if not isinstance(outcome, SqlError):
        if case.error is not None:
            print(f"{path}:{case.line}: succeeded")
        case.error, case.types = None, " ".join(outcome.types)
        case.rows = script.show_rows(outcome, case.options)
        return
    if case.error is None or outcome.error_class is None:
        print(f"{path}:{case.line}: {str(outcome).splitlines()[0][:300]}")
    if outcome.error_class is not None:
        case.error = list(filter(None, [outcome.error_class, outcome.sqlstate]))
    elif case.error is None:
        case.error = []


def record(paths, port):
    for path in paths:
        items = script.parse(path.read_text())
        with open_bench(port, path, {}) as bench:
            for case in items:
                if isinstance(case, script.Case) and "skep" not in case.options:
                    record_case(path, case, bench.run(case))
        path.write_text(script.unparse(items))
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[HERE], help="files or folders")
    parser.add_argument("--configuration", action="append", choices=CONFIGURATIONS,
                        help="run only under this one")
    parser.add_argument("--record", type=int, metavar="PORT",
                        help="rewrite the answers with those of the Spark Thrift Server there")
    parser.add_argument("--metastore", default="", metavar="URI",
                        help="keep the tables in this Hive Metastore")
    arguments = parser.parse_args()
    paths = [found.resolve() for path in arguments.paths
             for found in (sorted(path.rglob("*.test")) if path.is_dir() else [path])]
    if arguments.record:
        return record(paths, arguments.record)
    return run(paths, arguments.configuration or CONFIGURATIONS, arguments.metastore)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
