"""Writes the data of the events workload as Snappy Parquet, in OUTPUT/events.

Scale 1 is 5 million web events with skewed users, URLs and JSON properties.
"""

from __future__ import annotations

import argparse
from pathlib import Path

import duckdb

NOUNS = ("shoes laptop coffee camera garden tent novel 手机 kühlschrank guitar lamp bicycle watch "
         "sofa drone kettle")
SITES = "shop.example.com www.example.org m.example.net blog.example.com"
COUNTRIES = "US CN IN DE BR GB JP FR ID MX NG CA IT ES KR PL TR VN NL SE"


def events(rows: int, seed: int) -> str:
    def skewed(salt: int, size: int, power: int = 3, of: str = "i") -> str:
        fraction = f"hash({of}, {salt}, {seed}) % 1000003 / 1000003"
        return f"floor(pow({fraction}, {power}) * {size})::BIGINT"

    def pick(salt: int, words: str, of: str = "i") -> str:
        return f"{words.split()}[1 + {skewed(salt, len(words.split()), 2, of)}]"

    return f"""
        SELECT i AS event_id,
          TIMESTAMP '2024-01-01' + to_microseconds(i * (7776000000000 // {rows})) AS event_time,
          user_id, md5((user_id * 1000 + i * 90 // {rows})::VARCHAR)[:20] AS session_id,
          {pick(2, "view click scroll search cart purchase error")} AS event_type,
          'https://' || {pick(3, SITES)} || '/' || {pick(4, NOUNS)}
            || '/item-' || {skewed(5, rows // 20)} || '?ref=' || {skewed(6, 40)} AS url,
          CASE WHEN hash(i, 7) % 3 > 0
            THEN 'https://site' || {skewed(8, 5000)} || '.example/p/' || {skewed(9, 999)}
            END AS referrer,
          CASE WHEN hash(i, 10) % 6 = 0
            THEN {pick(11, "cheap best used red new large quiet")} || ' ' || {pick(12, NOUNS)}
              || ' ' || {skewed(13, 3000)}
            ELSE '' END AS search_phrase,
          {pick(14, COUNTRIES, "user_id")} AS country,
          {pick(15, "android ios windows mac linux other", "user_id")} AS platform,
          {skewed(16, 60000, 4)}::INT AS duration_ms,
          CASE WHEN hash(i, 17) % 20 = 0 THEN ({skewed(18, 50000)} / 100)::DECIMAL(12, 2)
            END AS revenue,
          hash(i, 19) % 1000000 / 1000000 AS score,
          '{{"ab":"' || {pick(20, "control blue green")} || '","items":' || {skewed(21, 12)}
            || ',"app":{{"build":' || {skewed(22, 300)} || '}}}}' AS properties
        FROM (SELECT i, {skewed(1, rows // 8, 2, "i // 4")} * 7919 + 1000003 AS user_id
              FROM range({rows}) t(i))"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scale", type=float)
    parser.add_argument("output", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)
    query = events(round(args.scale * 5_000_000), args.seed)
    duckdb.sql(f"COPY ({query}) TO '{args.output / 'events'}' "
               "(FORMAT parquet, FILE_SIZE_BYTES '128MB', FILENAME_PATTERN 'part-{i}', OVERWRITE)")


if __name__ == "__main__":
    main()
