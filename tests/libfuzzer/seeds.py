"""Writes each fuzz target's first inputs to FOLDER/TARGET. It needs pyarrow.

Usage: seeds.py FOLDER
"""

import datetime
import decimal
import gzip
import hashlib
import io
import re
import struct
import sys
from pathlib import Path

import pyarrow as arrow
from pyarrow import orc, parquet

TESTS = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(TESTS), str(TESTS / "sql")]

import script  # noqa: E402
from support import wire  # noqa: E402

N_ROWS = 24
LONGEST_STATEMENT = 600
CSV_WAYS = 6


def wire_seeds():
    handle = {1: {1: b"g" * 16, 2: b"s" * 16}}
    requests = {
        "OpenSession": {1: 9, 2: "ann", 3: "secret", 4: wire.Map({"use:database": "default"})},
        "ExecuteStatement": {1: handle, 2: "SELECT 1", 3: wire.Map(a="b"), 4: True,
                             5: wire.Long(0)},
        "FetchResults": {1: {**handle, 2: 0, 3: True, 4: 1.0}, 2: 0, 3: wire.Long(100),
                         4: wire.Short(0)},
        "GetOperationStatus": {1: {**handle, 2: 0, 3: True}, 2: True},
        "GetTables": {1: handle, 2: "", 3: "%", 4: "t", 5: ["TABLE", "VIEW"]},
        "GetColumns": {1: handle, 2: "", 3: "%", 4: "t", 5: "c"},
        "GetFunctions": {1: handle, 4: "abs"},
        "GetSchemas": {1: handle, 3: "%"},
        "GetInfo": {1: handle, 2: 17},
        "SetClientInfo": {1: handle, 2: wire.Map(ApplicationName="a")},
    }
    handshake = b"".join(struct.pack(">bi", status, len(payload)) + payload
                         for status, payload in [(1, b"PLAIN"), (2, b"bob\0ann\0secret")])
    for method, request in requests.items():
        message = wire.message(method, {1: request})
        yield message
        yield handshake + wire.INT.pack(len(message)) + message


def statements():
    for path in sorted((TESTS / "sql").rglob("*.test")):
        for case in script.parse(path.read_text()):
            if isinstance(case, script.Case):
                yield case.sql


def sql_seeds():
    """Without those that take long to run."""
    return (sql.encode() for sql in statements()
            if len(sql) <= LONGEST_STATEMENT and not re.search(r"range\([^)]*\d{4}", sql))


def columns():
    """A column of each type, with NULLs and repeats."""
    day, moment = datetime.date(1500, 1, 1), datetime.datetime(1969, 12, 31, 23, 59, 50, 5)
    values = [
        (arrow.bool_(), lambda n: n % 3 == 0),
        (arrow.int8(), lambda n: n // 8),
        (arrow.int32(), lambda n: n ** 3 if n != 9 else 2 ** 30),
        (arrow.float32(), lambda n: n / 8),
        (arrow.float64(), lambda n: n / 3),
        (arrow.binary(), lambda n: bytes(n % 7)),
        (arrow.decimal128(9, 2), decimal.Decimal),
        (arrow.decimal128(30, 4), lambda n: decimal.Decimal(-n * 10 ** 20)),
        (arrow.date32(), lambda n: day + datetime.timedelta(n * 9999)),
        (arrow.timestamp("us", "UTC"), lambda n: moment + datetime.timedelta(seconds=n)),
        (arrow.timestamp("ms"), lambda n: n * 10 ** 9),
        (arrow.list_(arrow.list_(arrow.int16())), lambda n: [[n, None], [], None][:n % 4]),
        (arrow.map_(arrow.string(), arrow.int32()), lambda n: [("a", n), ("b", None)][:n % 3]),
        (arrow.struct({"a": arrow.int32(), "b": arrow.list_(arrow.string())}),
         lambda n: {"a": n, "b": ["x"] * (n % 3)}),
    ]
    for kind, value in values:
        yield arrow.array([None if n % 5 == 1 else value(n) for n in range(N_ROWS)], kind)


def tables():
    """Narrow ones, because the smaller a file is, the more often a change to it matters."""
    words = ["apiary " * (n % 4) + "amz"[n % 3] for n in range(N_ROWS)]
    return [arrow.table({"id": range(N_ROWS), "word": words, "c": column}) for column in columns()]


def written(write, table, **options):
    file = io.BytesIO()
    write(table, file, **options)
    return file.getvalue()


def parquet_seeds():
    def encoded(number, word):
        return {"use_dictionary": False, "column_encoding": {"id": number, "word": word}}

    ways = [
        {"write_page_index": True, "data_page_size": 1, "write_batch_size": 12},
        {"data_page_version": "2.0", **encoded("DELTA_BINARY_PACKED", "DELTA_BYTE_ARRAY")},
        encoded("BYTE_STREAM_SPLIT", "DELTA_LENGTH_BYTE_ARRAY"),
        {"use_deprecated_int96_timestamps": True, "store_decimal_as_integer": True,
         "use_dictionary": False, "row_group_size": 12},
    ]
    for table in tables():
        for way in ways:
            yield written(parquet.write_table, table, compression="none", store_schema=False, **way)
    for codec in "snappy", "gzip", "zstd", "lz4", "brotli":
        yield written(parquet.write_table, tables()[0], compression=codec, store_schema=False)


def orc_seeds():
    for table in tables():
        for version in "0.11", "0.12":
            for threshold in 0.0, 1.0:
                yield written(orc.write_table, table, file_version=version,
                              dictionary_key_size_threshold=threshold)
    for codec in "snappy", "zlib", "zstd", "lz4":
        yield written(orc.write_table, tables()[0], compression=codec)


def csv_seeds():
    texts = [
        'id,name,day\n1,"a ""b""\nc",2024-01-31\n2,\\N,2024/1/31 1:30 PM\n',
        "\ufeffSales\r\n\r\nprice;day;ok\r\n1.234,50;31.01.2024;true\r\nNA;31-Jan-2024;false\r\n",
        '# note\n007\t1e5\t"x\\"y"\r8\t12345678901234567890.5\tJanuary 31, 2024',
        "1::a::2020-02-03\nx::|::\n",
        '{"a": 1, "b": [1.5, null, {"c": "\\u00e9"}]}\n[{"a": "x"}]\n',
    ]
    for text in texts:
        for way in range(CSV_WAYS):
            for content in text.encode(), text.encode("utf-16"), gzip.compress(text.encode()):
                yield bytes([way]) + content


def json_seeds():
    document = '{"a": [1, -2.5e3, {"b": "\\u00e9\\n"}, [[true], null]], "k y": {\'c\': 1e400}}'
    for path in "$", "$.a[2].b", "$.a[*][*]", "$['k y'].c", '$["a"][3][0]', "$.a[*].b", "$. a[ 0]":
        yield f"{path}\n{document}".encode()


def date_pattern_seeds():
    for sql in statements():
        for text, pattern in re.findall(r"'([^']*)'\)?, '([^']*(?:yy|MM|HH|dd)[^']*)'", sql):
            yield f"{pattern}\n{text}".encode()
    yield b"G EEEE QQQ MMMM D F hh:mm:ss.SSS a VV zzzz OOOO XXXXX 'o''clock'[ Z]\nAD Monday"


SEEDS = {"wire": wire_seeds, "sql": sql_seeds, "parquet": parquet_seeds, "orc": orc_seeds,
         "csv": csv_seeds, "json": json_seeds, "date-pattern": date_pattern_seeds}

for target, seeds in SEEDS.items():
    folder = Path(sys.argv[1], target)
    folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds():
        (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
