"""Files exchanged with Spark, pyarrow and DuckDB."""

import datetime
import decimal
import os

import duckdb
import pyarrow
import pyarrow.orc
import pyarrow.parquet

from support import samples
from support.client import SqlError
from support.daemon import DaemonTest
from support.spark import SparkTest

N_ROWS = 3000
# Spark has no zstd for text.
FORMATS = {name: entry for name, entry in samples.FORMATS.items() if name != "json_zstd"}
# Spark's text writers drop microseconds unless they are given a pattern.
WHOLE_TIMESTAMPS = ("timestampFormat \"yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX\", "
                    "timestampNTZFormat \"yyyy-MM-dd'T'HH:mm:ss.SSSSSS\"")


class WithSpark(SparkTest):
    def assert_same_rows(self, ours, theirs):
        self.assertEqual(len(ours.rows), len(theirs.rows))
        self.assertEqual(ours.types, theirs.types)
        for our_row, their_row in zip(ours.rows, theirs.rows):
            self.assertEqual(repr(our_row), repr(their_row))

    def exchange(self, writer, reader, table, storage, columns):
        source = (f"SELECT *, concat('p/', id % 2) AS part "
                  f"FROM ({samples.query(columns, N_ROWS)})")
        declared = ", ".join(f"{row[0]} {row[1]}"
                             for row in self.spark.run(f"DESCRIBE QUERY {source}").rows)
        create = (f"CREATE TABLE {table} ({declared}) {storage} PARTITIONED BY (part) "
                  f"LOCATION '{self.daemon.files / table}'")
        writer.run(create)
        writer.run(f"INSERT INTO {table} {source}")
        reader.run(create)
        reader.run(f"MSCK REPAIR TABLE {table}")
        shown = "* EXCEPT (loose), to_json(loose)" if "loose" in columns else "*"
        self.assert_same_rows(reader.run(f"SELECT {shown} FROM {table} ORDER BY id"),
                              reader.run(f"SELECT {shown} FROM ({source}) ORDER BY id"))

    def test_spark_reads_what_skep_wrote(self):
        for name, (storage, columns) in FORMATS.items():
            with self.subTest(name):
                self.exchange(self.session, self.spark, f"ours_{name}", storage, columns)

    def test_skep_reads_what_spark_wrote(self):
        for name, (storage, columns) in FORMATS.items():
            if name.startswith(("csv", "json")):
                storage = (storage.replace("(", f"({WHOLE_TIMESTAMPS}, ") if "(" in storage
                           else f"{storage} OPTIONS ({WHOLE_TIMESTAMPS})")
            with self.subTest(name):
                self.exchange(self.spark, self.session, f"theirs_{name}", storage, columns)

    def test_text_and_open_csv(self):
        for index, (writer, reader) in enumerate(((self.session, self.spark),
                                                  (self.spark, self.session))):
            for name, storage in (("text", "USING text"), ("open_csv", samples.SERDE)):
                table = f"{name}{index}"
                create = (f"CREATE TABLE {table} (value STRING) {storage} "
                          f"LOCATION '{self.daemon.files / table}'")
                writer.run(create)
                writer.run(f"INSERT INTO {table} VALUES ('a, \"b\"'), ('数据')")
                reader.run(create)
                self.assertEqual(reader.column(f"SELECT * FROM {table} ORDER BY 1"),
                                 ['a, "b"', "数据"])

    def test_schemas_come_from_the_files(self):
        source = samples.query(samples.EVERYTHING, 50)
        for kind in ("parquet", "orc"):
            for index, writer in enumerate((self.session, self.spark)):
                folder = self.daemon.files / f"schema_{kind}{index}"
                writer.run(f"INSERT OVERWRITE DIRECTORY '{folder}' USING {kind} {source}")
                sql = f"DESCRIBE QUERY SELECT * FROM {kind}.`{folder}`"
                self.assertEqual(self.session.run(sql).rows, self.spark.run(sql).rows)

    def test_old_parquet_layouts_and_calendars(self):
        settings = {"writeLegacyFormat": "true", "datetimeRebaseModeInWrite": "LEGACY",
                    "int96RebaseModeInWrite": "LEGACY"}
        for key, value in settings.items():
            self.spark.run(f"SET spark.sql.parquet.{key} = {value}")
            self.addCleanup(self.spark.run, f"RESET spark.sql.parquet.{key}")
        self.exchange(self.spark, self.session, "legacy", "USING parquet", samples.EVERYTHING)


def arrow_table(n_rows):
    def column(make, kind):
        return pyarrow.array([None if n % 17 == 3 else make(n) for n in range(n_rows)], kind)

    return pyarrow.table({
        "id": pyarrow.array(range(n_rows), pyarrow.int64()),
        "flag": column(lambda n: n % 5 < 2, pyarrow.bool_()),
        "medium": column(lambda n: n * 2654435761 % 2**32 - 2**31, pyarrow.int32()),
        "large": column(lambda n: n * 11400714819323198485 % 2**64 - 2**63, pyarrow.int64()),
        "outliers": column(lambda n: 10**12 if n % 97 == 0 else n % 50 - 9, pyarrow.int64()),
        "wide": column(lambda n: n / 8, pyarrow.float64()),
        "text": column(lambda n: f"prefix-{n // 7}-{'x' * (n % 9)}", pyarrow.string()),
        "money": column(lambda n: decimal.Decimal(n * 37 - 5000) / 100, pyarrow.decimal128(25, 2)),
        "day": column(lambda n: datetime.date.fromordinal(718000 + n), pyarrow.date32()),
        "items": column(lambda n: [None if k == 2 else n + k for k in range(n % 5)],
                        pyarrow.list_(pyarrow.int64())),
    })


def encoded(encodings):
    return {"use_dictionary": False, "column_encoding": encodings, "compression": "none"}


PARQUET_LAYOUTS = {
    "dictionary that overflows": {"dictionary_pagesize_limit": 2000, "compression": "none"},
    "second version": {"data_page_version": "2.0", "compression": "brotli"},
    "page indexes": {"write_page_index": True, "compression": "lz4"},
    "deltas": encoded({"flag": "RLE", "medium": "DELTA_BINARY_PACKED", "text": "DELTA_BYTE_ARRAY",
                       "large": "DELTA_BINARY_PACKED", "money": "DELTA_BYTE_ARRAY"}),
    "split": encoded({"wide": "BYTE_STREAM_SPLIT", "medium": "BYTE_STREAM_SPLIT",
                      "money": "BYTE_STREAM_SPLIT", "text": "DELTA_LENGTH_BYTE_ARRAY"}),
}


class WithArrowAndDuckDB(DaemonTest):
    options = ("--hiveconf", "skep.cache.enabled=false", "--hiveconf", "skep.memory.limit=256MB")

    def arrow_files(self, table):
        for index, (name, layout) in enumerate(PARQUET_LAYOUTS.items()):
            path = self.daemon.files / f"{index}.parquet"
            pyarrow.parquet.write_table(table, path, data_page_size=700, write_batch_size=90,
                                        row_group_size=7000, **layout)
            yield name, path
        for version in ("0.11", "0.12"):
            path = self.daemon.files / f"{version}.orc"
            pyarrow.orc.write_table(table, path, file_version=version, stripe_size=100_000,
                                    dictionary_key_size_threshold=1.0)
            yield version, path

    def copy(self, sql):
        folder = self.daemon.files / "copy"
        self.session.run(f"INSERT OVERWRITE DIRECTORY '{folder}' USING parquet {sql}")
        return folder

    def test_every_encoding_that_arrow_writes(self):
        table = arrow_table(9000)
        filters = {"true": lambda row: True,
                   "id % 1013 = 3": lambda row: row["id"] % 1013 == 3,
                   "id BETWEEN 4100 AND 4200": lambda row: 4100 <= row["id"] <= 4200,
                   "text > 'prefix-99'": lambda row: (row["text"] or "") > "prefix-99"}
        for name, path in self.arrow_files(table):
            for condition, keeps in filters.items():
                with self.subTest(name, condition=condition):
                    copy = self.copy(f"SELECT * FROM read_files('{path}') WHERE {condition}")
                    rows = pyarrow.parquet.read_table(copy).sort_by("id").to_pylist()
                    self.assertTrue(rows == list(filter(keeps, table.to_pylist())))

    def test_damage_to_every_encoding(self):
        count = int(os.environ.get("DAMAGED_COPIES", 100))
        for name, path in self.arrow_files(arrow_table(400)):
            for index, copy in enumerate(samples.damaged_copies(path.read_bytes(), count, name)):
                path.unlink()
                path.write_bytes(copy)
                try:
                    self.session.run(f"SELECT * FROM {path.suffix[1:]}.`{path}` WHERE id != 7")
                except SqlError as error:
                    if not error.error_class.startswith(("UNRESOLVED_COLUMN", "DATATYPE")):
                        self.assertIn(path.name, str(error), f"{name}, copy {index}")

    def test_arrow_and_duckdb_read_what_skep_wrote(self):
        columns = {**samples.SCALARS, **samples.BINARY, **samples.NESTED}
        folder = self.copy(samples.query(columns, N_ROWS))
        from_arrow = pyarrow.parquet.read_table(folder)
        connection = duckdb.connect()
        connection.register("from_arrow", from_arrow)
        different = connection.sql(f"FROM '{folder}/*.parquet' EXCEPT ALL FROM from_arrow")
        self.assertEqual((from_arrow.num_rows, different.fetchall()), (N_ROWS, []))
        back = self.daemon.files / "duckdb.parquet"
        connection.sql(f"COPY (FROM '{folder}/*.parquet') TO '{back}' (PARQUET_VERSION v2)")
        sql = "SELECT * FROM parquet.`{}` ORDER BY id"
        self.assertEqual(repr(self.session.run(sql.format(back)).rows),
                         repr(self.session.run(sql.format(folder)).rows))
