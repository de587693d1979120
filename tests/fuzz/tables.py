"""The tables that generated queries read: small and large, empty, skewed, and full of NULLs."""

import random

INTEGER, TEXT, MONEY = "BIGINT", "STRING", "DECIMAL(9, 2)"
COLUMNS = (("a", INTEGER), ("b", INTEGER), ("c", INTEGER), ("s", TEXT), ("m", MONEY))
WORDS = ("", "ash", "Ash", "birch", "cedar", "a name that is too long to lie inline")

# Name: rows, and the share of values that are NULL. One table fills more than a vector.
SMALL = {"empty": (0, 0), "single": (1, 0), "dense": (12, 0), "holes": (15, 0.4),
         "mixed": (24, 0.1), "skewed": (30, 0.05)}
LARGE = {"large": (2300, 0.05)}


def literal(kind, source, spread=6):
    if kind == TEXT:
        return f"'{source.choice(WORDS)}'"
    if kind == MONEY:
        return f"{source.randint(-4, 4 * spread) / 4:.2f}"
    return str(source.randint(0, spread) - 1)


def make_row(source, table, null_share):
    values = []
    for name, kind in COLUMNS:
        if source.random() < null_share:
            values.append("NULL")
        elif table == "skewed" and name == "a" and source.random() < 0.7:
            values.append("2")
        else:
            values.append(literal(kind, source, 300 if table in LARGE and name != "c" else 6))
    return f"({', '.join(values)})"


def statements(seed):
    """The statements that make the tables, in SQL that Skep and DuckDB share."""
    source = random.Random(seed)
    for table, (n_rows, null_share) in {**SMALL, **LARGE}.items():
        yield f"DROP TABLE IF EXISTS {table}"
        yield f"CREATE TABLE {table} ({', '.join(f'{name} {kind}' for name, kind in COLUMNS)})"
        rows = [make_row(source, table, null_share) for _ in range(n_rows)]
        if rows:
            yield f"INSERT INTO {table} VALUES {', '.join(rows)}"
