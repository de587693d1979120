"""Random queries, in SQL that Skep and DuckDB share. Each has one right answer, as a multiset.

Nothing in them fails unless it is moved ahead of its guard: divisors are tested first.

Two shapes are not shared, and are made only when Skep is its own reference. Both lie in correlated
subqueries. DuckDB 1.5 loses the one row that an aggregate without keys gives for no input, if that
is an input of UNION ALL. And it refuses a FULL, SEMI or ANTI join that reads a CTE.
"""

import random
from typing import NamedTuple

from fuzz import tables
from fuzz.tables import INTEGER, MONEY, TEXT

KINDS = (INTEGER, INTEGER, INTEGER, TEXT, MONEY)
COMPARISONS = ("=", "=", "<>", "<", "<=", ">", ">=", "IS NOT DISTINCT FROM")
JOINS = ("JOIN", "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN",
         "SEMI JOIN", "ANTI JOIN")
SET_OPERATIONS = ("UNION ALL", "UNION ALL", "UNION", "INTERSECT", "EXCEPT", "INTERSECT ALL",
                  "EXCEPT ALL")
BOUNDS = ("UNBOUNDED PRECEDING", "40 PRECEDING", "2 PRECEDING", "1 PRECEDING", "CURRENT ROW",
          "1 FOLLOWING", "3 FOLLOWING", "UNBOUNDED FOLLOWING")
FORMS = ("plain",) * 5 + ("grouped",) * 3 + ("distinct", "window")
# Plain plans join by cross products, whose size this bounds.
MAX_PRODUCT = 150_000


class Column(NamedTuple):
    sql: str
    kind: str


class Relation(NamedTuple):
    sql: str
    columns: list


class Generator:
    def __init__(self, seed, shared_only):
        self.random = random.Random(seed)
        self.shared_only = shared_only
        self.n_correlations = 0  # around the part that is being made
        self.n_names = 0
        self.product = 1
        self.common_tables = []

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, choices):
        return self.random.choice(choices)

    def some(self, choices, most):
        return self.random.sample(choices, self.random.randint(1, min(most, len(choices))))

    def has_room(self):
        return self.product * 30 <= MAX_PRODUCT

    def new_name(self, prefix):
        self.n_names += 1
        return f"{prefix}{self.n_names}"

    # Expressions.

    def column(self, scope, kind):
        fitting = [column.sql for column in scope if column.kind == kind]
        return self.pick(fitting) if fitting else f"CAST({self.literal(kind)} AS {kind})"

    def literal(self, kind):
        return tables.literal(kind, self.random)

    def value(self, scope, kind, depth=0):
        form = self.random.randrange(16)
        column = self.column(scope, kind)
        if form == 0:
            return f"coalesce({column}, {self.literal(kind)})"
        if form == 1:
            otherwise = self.pick(["", f" ELSE {self.value(scope, kind)}"])
            return f"CASE WHEN {self.condition(scope)} THEN {column}{otherwise} END"
        if form == 2 and kind == TEXT:
            return f"lower({column})"
        if form == 2:
            return f"({column} {self.pick('+-')} {self.value(scope, kind)})"
        if form == 3 and kind == INTEGER:
            return f"CASE WHEN {column} <> 0 THEN 7 % {column} END"
        if form == 4:
            return f"CAST({self.pick(['NULL', self.literal(kind)])} AS {kind})"
        if form in (5, 6) and depth > 0 and self.has_room():
            return self.scalar_subquery(scope, kind, depth - 1)
        return column

    def condition(self, scope, depth=0):
        form = self.random.randrange(14)
        kind = self.pick(KINDS)
        if form == 0:
            return f"NOT ({self.condition(scope, depth)})"
        if form == 1:
            return f"({self.condition(scope, depth)} OR {self.condition(scope)})"
        if form == 2:
            shared = self.condition(scope)
            return (f"(({shared} AND {self.condition(scope)}) "
                    f"OR ({self.condition(scope)} AND {self.pick([shared, 'true'])}))")
        if form == 3:
            return f"({self.value(scope, kind)} IS {self.pick(['', 'NOT '])}NULL)"
        if form == 4:
            items = [self.literal(kind) for _ in range(3)] + ["NULL"] * self.chance(0.1)
            return f"({self.value(scope, kind)} {self.pick(['', 'NOT '])}IN ({', '.join(items)}))"
        if form in (5, 6, 7) and depth > 0 and self.has_room():
            return self.existence_test(scope, kind, depth - 1)
        other = self.literal(kind) if self.chance(0.6) else self.value(scope, kind, depth)
        return f"({self.value(scope, kind)} {self.pick(COMPARISONS)} {other})"

    def link(self, left, right):
        kind = self.pick(KINDS)
        comparison = "=" if self.chance(0.7) else self.pick(COMPARISONS)
        return f"({self.value(left, kind)} {comparison} {self.column(right, kind)})"

    def aggregate(self, scope, kind, over_window=False):
        value = self.value(scope, kind)
        distinct = "DISTINCT " if self.chance(0.2) and not over_window else ""
        calls = [f"min({value})", f"max({value})"]
        if kind != TEXT:
            calls += [f"sum({distinct}{value})"] * 2
        if kind == INTEGER:
            calls += ["count(*)", f"count({distinct}{self.value(scope, self.pick(KINDS))})"]
        call = self.pick(calls)
        if self.chance(0.1) and not over_window:
            call += f" FILTER (WHERE {self.condition(scope)})"
        return call

    def window(self, scope, kind):
        """Whatever counts rows is ordered by all columns, so that ties cannot be told apart."""
        keys = ", ".join(column.sql for column in self.some(scope, 2))
        partition = f"PARTITION BY {keys}" if self.chance(0.7) else ""
        by_all = self.order_by([column.sql for column in scope])
        by_one = self.order_by([self.column(scope, INTEGER)])
        start = self.random.randrange(len(BOUNDS) - 1)
        frame = f"BETWEEN {BOUNDS[start]} AND {self.pick(BOUNDS[max(start, 1):])}"
        aggregate = self.aggregate(scope, kind, over_window=True)
        value = self.column(scope, kind)
        nulls = self.pick(["", " IGNORE NULLS"])
        forms = [(aggregate, ""), (aggregate, by_one), (aggregate, f"{by_all} ROWS {frame}"),
                 (aggregate, f"{by_one} RANGE {frame}"),
                 (f"{self.pick(['lag', 'lead'])}({value}, {self.pick('123')}){nulls}", by_all),
                 (f"{self.pick(['first_value', 'last_value'])}({value}){nulls}",
                  f"{by_all} ROWS {frame}"),
                 (f"nth_value({value}, 2){nulls}", f"{by_all} ROWS {frame}")]
        if kind == INTEGER:
            forms += [("row_number()", by_all), ("ntile(3)", by_all), ("rank()", by_one),
                      ("dense_rank()", by_one)]
        function, order = self.pick(forms)
        return f"{function} OVER ({partition} {order})"

    def order_by(self, keys):
        return "ORDER BY " + ", ".join(
            f"{key} {self.pick(['ASC', 'DESC'])} NULLS {self.pick(['FIRST', 'LAST'])}"
            for key in self.random.sample(keys, len(keys)))

    # Subqueries.

    def scalar_subquery(self, outer, kind, depth):
        outer = outer if self.chance(0.8) else []
        if self.chance(0.25):
            return f"({self.select([kind], depth, outer, 'plain')} ORDER BY 1 NULLS LAST LIMIT 1)"
        return f"({self.select([kind], depth, outer, 'total')})"

    def existence_test(self, outer, kind, depth):
        negation = self.pick(["", "NOT "])
        subquery = self.query([kind], depth, outer if self.chance(0.7) else [])
        if self.chance(0.5):
            return f"{negation}EXISTS ({subquery})"
        return f"({self.column(outer, kind)} {negation}IN ({subquery}))"

    # Relations.

    def aliased(self, sql, kinds):
        alias = self.new_name("t")
        return Relation(f"{sql} {alias}",
                        [Column(f"{alias}.c{i}", kind) for i, kind in enumerate(kinds)])

    def table(self):
        sizes = {name: max(n_rows, 1) for name, (n_rows, _) in tables.SMALL.items()}
        if self.chance(0.3):
            sizes.update({name: n_rows for name, (n_rows, _) in tables.LARGE.items()})
        if self.chance(0.7):
            del sizes["empty"]
        name = self.pick([n for n, size in sizes.items() if self.product * size <= MAX_PRODUCT])
        self.product *= sizes[name]
        alias = self.new_name("t")
        return Relation(f"{name} {alias}",
                        [Column(f"{alias}.{column}", kind) for column, kind in tables.COLUMNS])

    def derived_table(self, depth, outer=()):
        kinds = [INTEGER] + [self.pick(KINDS) for _ in range(self.random.randrange(3))]
        return self.aliased(f"({self.query(kinds, depth, outer)})", kinds)

    def first_rows(self):
        """Only the partition and the order's key are read, so ties cannot be told apart."""
        table = self.table()
        keys = [self.pick(table.columns), Column(self.column(table.columns, INTEGER), INTEGER)]
        number = f"row_number() OVER (PARTITION BY {keys[0].sql} {self.order_by([keys[1].sql])})"
        rows = f"SELECT {keys[0].sql} AS c0, {keys[1].sql} AS c1, {number} AS n FROM {table.sql}"
        return self.aliased(f"(SELECT c0, c1 FROM ({rows}) numbered WHERE n = 1)",
                            [key.kind for key in keys])

    def input(self, depth):
        if self.chance(0.03):
            return self.first_rows()
        readable = [table for table in self.common_tables if self.product * table[2] <= MAX_PRODUCT]
        if readable and not (self.shared_only and self.n_correlations) and self.chance(0.5):
            name, kinds, size = self.pick(readable)
            self.product *= size
            return self.aliased(name, kinds)
        return self.derived_table(depth - 1) if depth > 0 and self.chance(0.3) else self.table()

    def join(self, left, depth):
        if depth > 0 and self.chance(0.1):
            right = self.derived_table(depth - 1, left.columns)
            kind = self.pick(["JOIN", "LEFT JOIN"])
            return Relation(f"{left.sql} {kind} LATERAL {right.sql} ON true",
                            left.columns + right.columns)
        right = self.input(depth)
        kind = self.pick(JOINS)
        conjuncts = [self.link(left.columns, right.columns) for _ in range(self.pick([1, 1, 2]))]
        if self.chance(0.3):
            conjuncts.append(self.condition(left.columns + right.columns))
        columns = left.columns if kind[:4] in ("SEMI", "ANTI") else left.columns + right.columns
        return Relation(f"{left.sql} {kind} {right.sql} ON {' AND '.join(conjuncts)}", columns)

    def filtered_rows(self, depth, outer):
        rows = self.input(depth)
        conjuncts = []
        while self.has_room() and self.chance(0.35):
            rows = self.join(rows, depth)
        while self.has_room() and self.chance(0.15):
            other = self.input(depth)
            conjuncts.append(self.link(rows.columns, other.columns))
            rows = Relation(f"{rows.sql}, {other.sql}", rows.columns + other.columns)
        while self.chance(0.45):
            conjuncts.append(self.condition(rows.columns, depth))
        if outer:
            conjuncts.append(self.link(outer, rows.columns))
        if outer and self.chance(0.25):
            conjuncts.append(self.condition(rows.columns + list(outer)))
        self.random.shuffle(conjuncts)
        if self.chance(0.05):
            divisor = self.column(rows.columns, INTEGER)
            conjuncts += [f"{divisor} <> 0", f"7 % {divisor} < 2"]
        where = f" WHERE {' AND '.join(conjuncts)}" if conjuncts else ""
        return Relation(f"FROM {rows.sql}{where}", rows.columns)

    def grouping(self, keys):
        listed = ", ".join(key.sql for key in keys)
        if self.chance(0.8):
            return f" GROUP BY {listed}"
        return " GROUP BY " + self.pick([f"ROLLUP ({listed})", f"CUBE ({listed})",
                                         f"GROUPING SETS (({listed}), ({keys[-1].sql}))"])

    def select(self, kinds, depth, outer, form):
        self.n_correlations += bool(outer)
        rows = self.filtered_rows(depth, outer)
        scope, tail = rows.columns, ""
        if form in ("grouped", "total"):
            keys = self.some(scope, 3) if form == "grouped" else []
            items = [self.column(keys, kind) if keys and self.chance(0.5)
                     else self.aggregate(scope, kind) for kind in kinds]
            tail = self.grouping(keys) if keys else ""
            # DuckDB gives a ROLLUP of no rows its grand total, and Spark does not.
            having = ["count(*) > 0"] if "(" in tail else []
            if self.chance(0.2):
                having.append(self.condition(keys + [Column("count(*)", INTEGER)]))
            tail += f" HAVING {' AND '.join(having)}" if having else ""
        else:
            items = [self.value(scope, kind, depth) for kind in kinds]
            if form == "window":
                items[0] = self.window(scope, kinds[0])
        self.n_correlations -= bool(outer)
        listed = ", ".join(f"CAST({item} AS {'DECIMAL(18, 2)' if kind == MONEY else kind}) AS c{i}"
                           if "(" in item else f"{item} AS c{i}"
                           for i, (item, kind) in enumerate(zip(items, kinds)))
        return f"SELECT {'DISTINCT ' if form == 'distinct' else ''}{listed} {rows.sql}{tail}"

    def query(self, kinds, depth, outer=()):
        is_set_operation = self.chance(0.15)
        forms = FORMS if is_set_operation and outer and self.shared_only else FORMS + ("total",)
        sql = self.select(kinds, depth, outer, self.pick(forms))
        if is_set_operation:
            operation = "UNION ALL" if outer else self.pick(SET_OPERATIONS)
            second = self.select(kinds, max(depth - 1, 0), outer, self.pick(forms))
            sql = f"({sql}) {operation} ({second})"
        if self.chance(0.12):
            sql += f" {self.order_by([str(i + 1) for i in range(len(kinds))])}"
            sql += f" LIMIT {self.pick('01259')}{self.pick(['', '', ' OFFSET 1'])}"
        return sql

    def statement(self):
        prefix = ""
        if self.chance(0.2):
            kinds = [INTEGER, self.pick(KINDS)]
            prefix = f"WITH shared AS ({self.query(kinds, 1)}) "
            self.common_tables.append(("shared", kinds, self.product))
            self.product = 1
        return prefix + self.query([self.pick(KINDS) for _ in range(self.pick([1, 2, 3]))], 2)


def generate(seed, shared_only=False):
    return Generator(seed, shared_only).statement()
