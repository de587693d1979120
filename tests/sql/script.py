"""Reads and writes the .test files that README.md describes."""

import math
import re
from dataclasses import dataclass, field

SEPARATOR = " | "
OPTIONS = ("rowsort", "names", "skep")


class FormatError(Exception):
    """A file does not follow the format."""


@dataclass
class Case:
    line: int
    kind: str  # statement or query
    sql: str
    options: list = field(default_factory=list)
    error: list | None = None  # the class and the SQLSTATE, as far as they are given
    types: str = ""
    rows: list = field(default_factory=list)

    def text(self):
        if self.error is not None:
            outcome = ["error", *self.error]
        else:
            outcome = ["ok"] if self.kind == "statement" else [self.types]
        lines = [" ".join(filter(None, [self.kind, *outcome, *self.options])), self.sql]
        if self.kind == "query" and self.error is None:
            lines += ["----", *self.rows]
        return "\n".join(lines)


def parse_case(number, lines):
    kind, *words = lines[0].split()
    if kind not in ("statement", "query"):
        raise FormatError(f"line {number}: expected `statement` or `query`, not `{kind}`")
    end = lines.index("----") if "----" in lines else len(lines)
    case = Case(number, kind, "\n".join(lines[1:end]), rows=lines[end + 1:])
    case.options = [word for word in words if word in OPTIONS]
    words = [word for word in words if word not in OPTIONS]
    if words[:1] == ["error"]:
        case.error = words[1:]
    elif kind == "query":
        case.types = " ".join(words)
    return case


def parse(text):
    """A file as its cases and, between them, its other lines."""
    items, lines, index = [], text.removesuffix("\n").split("\n"), 0
    while index < len(lines):
        end = index + 1
        if lines[index].strip() and not lines[index].startswith(("#", "only ")):
            while end < len(lines) and lines[end] != "":
                end += 1
            items.append(parse_case(index + 1, lines[index:end]))
        else:
            items.append(lines[index])
        index = end
    return items


def unparse(items):
    return "".join((item if isinstance(item, str) else item.text()) + "\n" for item in items)


def show_value(value):
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, bytes):
        return f"X'{value.hex().upper()}'"
    text = re.sub(r"[\x00-\x1f\x7f]", lambda found: repr(found[0])[1:-1], str(value))
    return f"'{text}'" if text != text.strip() or text in ("", "NULL") else text


def show_rows(result, options):
    rows = [SEPARATOR.join(map(show_value, row)) for row in result.rows]
    if "rowsort" in options:
        rows.sort()
    return [SEPARATOR.join(map(show_value, result.names)), *rows] if "names" in options else rows


def same_types(expected, types):
    if re.fullmatch("[A-Z]+", expected):
        return len(expected) == len(types)
    return expected.split() == types


def same_value(expected, actual, type_name):
    """The order of additions decides the last digits of a DOUBLE."""
    if expected == actual or type_name != "double":
        return expected == actual
    try:
        return float(expected) != 0 and math.isclose(float(expected), float(actual), rel_tol=1e-11)
    except ValueError:
        return False


def same_row(expected, actual, types):
    wanted, got = expected.split(SEPARATOR), actual.split(SEPARATOR)
    return expected == actual or (
        len(wanted) == len(got) == len(types) and all(map(same_value, wanted, got, types)))
