"""Every format gives back the rows that it was given, whole and under filters."""

from support import samples
from support.daemon import DaemonTest

FILTERS = ("true", "id % 997 = 5", "kind = 'a' AND medium > 0", "id BETWEEN 2040 AND 2060")


class RoundTrip(DaemonTest):
    options = ("--hiveconf", "skep.cache.enabled=false")

    def assert_same(self, table, source, condition):
        self.assertEqual(
            repr(self.session.run(f"FROM {table} SELECT * WHERE {condition} ORDER BY id").rows),
            repr(self.session.run(f"FROM ({source}) SELECT * WHERE {condition} ORDER BY id").rows))

    def test_every_type(self):
        for name, (storage, columns) in samples.FORMATS.items():
            with self.subTest(name):
                source = samples.query(columns, 2200)
                self.session.run(f"CREATE TABLE {name}_table {storage} AS {source}")
                for condition in FILTERS[1:] if "compression" in storage else FILTERS:
                    self.assert_same(f"{name}_table", source, condition)

    def test_many_pages_and_pieces(self):
        source = ("SELECT id, nullif(id % 13, 0) AS few, IF(id < 70000, 'same', "
                  "concat('a rather long line of text, number ', id)) AS text FROM range(300000)")
        totals = "count(*), sum(id), sum(few), count(few), sum(length(text)), max(text)"
        for index, storage in enumerate(("USING parquet", "USING orc", "USING csv", "USING json",
                                         "USING csv OPTIONS (multiLine 'true', header 'true')",
                                         "STORED AS TEXTFILE")):
            self.session.run(f"CREATE TABLE long{index} {storage} "
                             f"AS SELECT /*+ COALESCE(1) */ * FROM ({source})")
            for condition in ("true", "id % 40000 = 39999 OR few = 3 AND id > 200000"):
                with self.subTest(storage, condition=condition):
                    sql = f"SELECT {totals} FROM {{}} WHERE {condition}"
                    self.assertEqual(self.session.run(sql.format(f"long{index}")).rows,
                                     self.session.run(sql.format(f"({source})")).rows)

    def test_orc_decimals_of_every_length(self):
        source = ("SELECT id, CAST(shiftleft(id % 2 * 2 - 1, int(id DIV 2) % 60) - id DIV 120 AS "
                  "DECIMAL(18,0)) AS short, short * 99999999999 AS long FROM range(240)")
        self.session.run(f"CREATE TABLE lengths USING orc AS {source}")
        self.assert_same("lengths", source, "true")

    def test_a_json_key_in_one_of_many_files_is_a_column(self):
        folder = self.daemon.files / "many"
        folder.mkdir()
        for index in range(600):
            (folder / f"{index:03}.json").write_text(f'{{"n": {index}}}\n')
        (folder / "301.json").write_text('{"n": 0.5, "rare": [1]}\n')
        self.assertEqual(self.session.run(f"SELECT sum(n), max(rare) FROM json.`{folder}`").rows,
                         [[599 * 300 - 300.5, "[1]"]])

    def test_columns_match_by_name_and_widen(self):
        for kind in ("parquet", "orc"):
            folder = self.daemon.files / kind
            self.session.run(f"CREATE TABLE old_{kind} USING {kind} LOCATION '{folder}' AS SELECT "
                             "1 AS Id, 2.5 AS price, 0.5F AS share, named_struct('a', 1) AS s")
            self.session.run(f"CREATE TABLE new_{kind} (added STRING, share DOUBLE, price "
                             f"DECIMAL(30,3), id BIGINT, s STRUCT<b: INT, A: BIGINT>) USING {kind} "
                             f"LOCATION '{folder}'")
            self.assertEqual(self.session.run(f"SELECT * FROM new_{kind}").rows,
                             [[None, 0.5, "2.500", 1, '{"b":null,"A":1}']])
            self.session.run(f"CREATE TABLE bad_{kind} (price DATE) USING {kind} "
                             f"LOCATION '{folder}'")
            self.assert_fails(f"SELECT * FROM bad_{kind}",
                              "FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH", "`price`")

    def test_hives_unnamed_orc_columns_match_by_position(self):
        folder = self.daemon.files / "unnamed"
        self.session.run(f"CREATE TABLE unnamed USING orc LOCATION '{folder}' "
                         "AS SELECT 1 AS _col0, 'a' AS _col1")
        self.session.run(f"CREATE EXTERNAL TABLE named (n INT, s STRING, x INT) STORED AS ORC "
                         f"LOCATION '{folder}'")
        self.assertEqual(self.session.run("SELECT s, n, x FROM named").rows, [["a", 1, None]])

    def test_orc_refuses_the_second_that_it_cannot_hold(self):
        self.assert_fails("CREATE TABLE late USING orc AS SELECT timestamp_millis(-500) AS moment",
                          "TASK_WRITE_FAILED", "1969")

    def test_variants(self):
        self.session.run("CREATE TABLE variants USING parquet AS SELECT parse_json(col1) AS v "
                         "FROM VALUES ('{\"a\":[1,\"two\"]}'), (NULL), ('7')")
        self.assertEqual(self.session.column("SELECT to_json(v) AS j FROM variants ORDER BY j"),
                         [None, "7", '{"a":[1,"two"]}'])
