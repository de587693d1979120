"""Windows with enough rows that several lanes share a partition, against a model in Python."""

from bisect import bisect_left, bisect_right
from collections import defaultdict

from support.daemon import DaemonTest

N_ROWS = 150_000
ROWS = f"SELECT id, id * 7919 % {N_ROWS} AS k, nullif(id % 10, 3) AS v FROM range({N_ROWS})"
# Each in SQL, and as a function of k.
PARTITIONS = {"0": lambda k: 0, "if(k % 4 = 0, k % 1000, 7)": lambda k: 7 if k % 4 else k % 1000}


def sorted_partitions(key):
    partitions = defaultdict(list)
    for k, number in sorted((number * 7919 % N_ROWS, number) for number in range(N_ROWS)):
        partitions[key(k)].append((k, None if number % 10 == 3 else number % 10))
    return partitions.values()


def neighbours(rows):
    values = [value for _, value in rows]
    for place, (k, _) in enumerate(rows):
        near = [value for value in values[max(place - 40, 0):place + 3] if value is not None]
        yield [k, place + 1, values[place - 2] if place >= 2 else None, sum(near) if near else None]


def ranks(rows, n_peers):
    groups = [k // n_peers for k, _ in rows]
    distinct = sorted(set(groups))
    for (k, _), group in zip(rows, groups):
        yield [k, bisect_left(groups, group) + 1, bisect_left(distinct, group) + 1,
               bisect_right(groups, group) / len(rows)]


class LargeWindows(DaemonTest):
    options = ("--hiveconf", "skep.execution.threads=3")

    def check(self, functions, order, model):
        for sql, key in PARTITIONS.items():
            clause = f"PARTITION BY {sql}" if sql != "0" else ""
            items = functions.format(w=f"{clause} ORDER BY {order}")
            rows = self.session.run(f"SELECT k, {items} FROM ({ROWS})").rows
            expected = [row for partition in sorted_partitions(key) for row in model(partition)]
            self.assertTrue(sorted(rows) == sorted(expected), (sql, order))

    def test_neighbours_and_a_sliding_frame(self):
        self.check("row_number() OVER ({w}), lag(v, 2) OVER ({w}),"
                   " sum(v) OVER ({w} ROWS BETWEEN 40 PRECEDING AND 2 FOLLOWING)", "k", neighbours)

    def test_ranks_of_few_peers_and_of_many(self):
        for n_peers in 7, 70_000:
            self.check("rank() OVER ({w}), dense_rank() OVER ({w}), cume_dist() OVER ({w})",
                       f"k DIV {n_peers}", lambda rows: ranks(rows, n_peers))

    def test_buckets_of_half_a_million_rows(self):
        self.session.run("SET skep.execution.threads=1")
        self.addCleanup(self.session.run, "RESET")
        n_rows = 1000006
        rows = (f"SELECT id, if(id % 3 = 0, NULL, repeat(id, 3)) AS note, array(id) AS ids"
                f" FROM range({n_rows})")
        self.assertEqual(self.session.run(
            "SELECT count_if(place = id DIV 2 + 1), count_if(note = repeat(id, 3)),"
            " count_if(earlier[0] = id - 2) FROM (SELECT *, rank() OVER w AS place,"
            f" lag(ids) OVER w AS earlier FROM ({rows})"
            " WINDOW w AS (PARTITION BY id % 2 ORDER BY id))"
        ).rows, [[n_rows, n_rows * 2 // 3, n_rows - 2]])
