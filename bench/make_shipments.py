"""Writes the shipments workload, whose data has none of the shapes that make a query easy.

Scale 1 is four million shipments in random order, with string and sparse keys, one key that holds
a third of the rows, many NULLs and nested columns; a table of 200 columns; and one of 2,000 files.
"""

from __future__ import annotations

import argparse
from pathlib import Path

import duckdb

WORDS = "fragile heavy express return gift frozen bulk sample urgent oversize".split()


def shipments(n_rows: int, n_senders: int) -> str:
    return f"""
        SELECT (hash(i, 1) % 90000000000 * 100000000 + i)::BIGINT AS shipment_id,
          'S-' || md5((CASE WHEN hash(i, 2) % 3 = 0 THEN 0 ELSE hash(i, 3) % {n_senders} END)
            ::VARCHAR)[:14] AS sender_key,
          CASE WHEN hash(i, 4) % 10 < 6 THEN (hash(i, 5) % 50000 * 1000003)::BIGINT END AS depot_id,
          TIMESTAMP '2023-01-01' + to_seconds((hash(i, 6) % 63000000)::BIGINT) AS sent_at,
          (hash(i, 7) % 1000000 / 100)::DECIMAL(14, 2) AS price,
          CASE WHEN hash(i, 8) % 4 > 0 THEN hash(i, 9) % 1000003 / 997 END AS weight,
          (hash(i, 10) % 40)::INT AS pieces,
          {WORDS}[1 + (hash(i, 11) % 10)::INT] AS service,
          {WORDS}[1 + (hash(i, 12) % 10)::INT] || ' parcel for ' || md5(i::VARCHAR)[:8] || ', '
            || {WORDS}[1 + (hash(i, 13) % 10)::INT] AS remark,
          {{'city': 'city-' || hash(i, 14) % 3000, 'zip': (hash(i, 15) % 99999)::INT}} AS address,
          list_transform(range((hash(i, 16) % 5)::INT), n -> (hash(i, n) % 500)::INT) AS stops
        FROM range({n_rows}) t(i)"""


def tables(scale: float) -> dict[str, str]:
    n_rows, n_senders = round(4_000_000 * scale), round(400_000 * scale)
    measures = ", ".join(f"(hash(i, {n}) % {10 + n * n})::INT AS m{n}" for n in range(200))
    return {
        "shipments": shipments(n_rows, n_senders),
        "senders": f"""SELECT 'S-' || md5(i::VARCHAR)[:14] AS sender_key, 'Sender ' || i AS name,
            'region-' || hash(i, 1) % 25 AS region, (hash(i, 2) % 100)::INT AS rating
            FROM range({n_senders}) t(i) ORDER BY hash(i)""",
        "depots": """SELECT (i * 1000003)::BIGINT AS depot_id, 'country-' || i % 60 AS country,
            (hash(i) % 9000)::INT AS capacity FROM range(50000) t(i) ORDER BY hash(i)""",
        "readings": f"SELECT {measures} FROM range({n_rows // 20}) t(i)",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scale", type=float)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    for name, query in tables(arguments.scale).items():
        (arguments.folder / name).mkdir(parents=True)
        duckdb.sql(f"COPY ({query}) TO '{arguments.folder / name}/part-0.parquet'")
    (arguments.folder / "scans").mkdir()
    for part in range(2000):
        duckdb.sql(f"""COPY (SELECT {part} AS day, (hash(i, {part}) % 50000 * 1000003)::BIGINT
            AS depot_id, 'gate-' || hash(i) % 30 AS gate FROM range({round(500 * arguments.scale)})
            t(i)) TO '{arguments.folder}/scans/part-{part}.parquet'""")


if __name__ == "__main__":
    main()
