"""Declared text tables: where Skep reports or refuses what Spark would lose."""

import itertools

from support.daemon import DaemonTest

MALFORMED = "MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION"
COMMAS = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"
OPEN_CSV = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'"
HIVE_JSON = "ROW FORMAT SERDE 'org.apache.hive.hcatalog.data.JsonSerDe'"


class TextTables(DaemonTest):
    numbers = itertools.count()

    def table(self, storage, content="", columns="n INT, s STRING"):
        name = f"table{next(self.numbers)}"
        folder = self.daemon.files / name
        folder.mkdir()
        (folder / "data.txt").write_text(content)
        self.session.run(f"CREATE TABLE {name} ({columns}) {storage} LOCATION '{folder}'")
        return name

    def rows(self, table):
        return self.session.run(f"SELECT * FROM {table} ORDER BY 1").rows

    def test_a_malformed_value_is_located(self):
        for storage, content in (("USING csv", "1,a\n\nx,b\n"), (COMMAS, "1,a\n2,a\nx,b\n"),
                                 ("USING json", '{"n":1}\n\n{"n":"x","s":"b"}\n')):
            with self.subTest(storage):
                table = self.table(storage, content)
                self.session.run("SET spark.sql.ansi.enabled = true")
                with self.assertRaisesRegex(Exception, r"data\.txt\. Line 3: "):
                    self.rows(table)
                self.session.run("SET spark.sql.ansi.enabled = false")
                self.assertIn([None, "b"], self.rows(table))

    def test_modes(self):
        content = "1,a\nx,b\n3\n"
        self.assertEqual(self.rows(self.table("USING csv OPTIONS (mode 'DROPMALFORMED')", content)),
                         [[1, "a"]])
        self.assertEqual(self.rows(self.table("USING csv OPTIONS (mode 'PERMISSIVE')", content,
                                              "n INT, s STRING, _corrupt_record STRING")),
                         [[None, "b", "x,b"], [1, "a", None], [3, None, "3"]])

    def test_a_quoted_line_break_needs_multi_line(self):
        content = '1,"a\nb"\n'
        self.assert_fails(f"SELECT * FROM {self.table('USING csv', content)}", MALFORMED,
                          "multiLine")
        self.assertEqual(self.rows(self.table("USING csv OPTIONS (multiLine 'true')", content)),
                         [[1, "a\nb"]])

    def test_empty_and_missing_hive_fields_are_null(self):
        self.assertEqual(self.rows(self.table(COMMAS, ",\n1\n2,\\N\n3,a,extra\n")),
                         [[None, ""], [1, None], [2, None], [3, "a"]])

    def test_skipped_lines(self):
        skips = "TBLPROPERTIES ('skip.header.line.count' = '2', 'skip.footer.line.count' = '1')"
        table = self.table(f"{COMMAS} {skips}", "title\nn,s\n1,a\ntotal\n")
        self.session.run(f"INSERT INTO {table} VALUES (2, 'b')")
        self.assertEqual(self.rows(table), [[1, "a"], [2, "b"]])

    def test_a_value_that_would_split_its_row_is_refused(self):
        for storage, value in ((COMMAS, "a,b"), (COMMAS, "a\\nb"), (COMMAS, "\\\\N"),
                               ("USING csv", "a\\nb"), (OPEN_CSV, "a\\rb"),
                               ("USING csv OPTIONS (quote '')", "a,b")):
            with self.subTest(storage, value=value):
                table = self.table(storage)
                self.assert_fails(f"INSERT INTO {table} VALUES (1, '{value}')", "TASK_WRITE_FAILED")
                self.assertEqual(self.rows(table), [])

    def test_escapes(self):
        table = self.table(f"{COMMAS} ESCAPED BY '\\\\' "
                           "TBLPROPERTIES ('serialization.escape.crlf' = 'true')")
        self.session.run(f"INSERT INTO {table} VALUES (1, 'a,b\\nc\\\\n'), (2, '\\\\N')")
        self.assertEqual(self.rows(table), [[1, "a,b\nc\\n"], [2, "\\N"]])

    def test_a_blank_row_is_kept(self):
        table = self.table("USING csv", columns="s STRING")
        self.session.run(f"INSERT INTO {table} VALUES (NULL), (' ')")
        self.assertEqual(self.rows(table), [[None], [" "]])

    def test_older_files_lack_added_columns(self):
        table = self.table("USING csv")
        self.session.run(f"INSERT INTO {table} VALUES (1, 'a')")
        self.session.run(f"ALTER TABLE {table} ADD COLUMN more INT")
        self.assertEqual(self.rows(table), [[1, "a", None]])
        self.assert_fails(f"SELECT * FROM {self.table('USING csv', '1;a')}", MALFORMED,
                          "1 column where 2")

    def test_other_serdes(self):
        table = self.table(OPEN_CSV, '"1","a,""b"""\n2,\n', "n STRING, s STRING")
        self.session.run(f"INSERT INTO {table} VALUES ('3', 'x\\\\y')")
        self.assertEqual(self.rows(table), [["1", 'a,"b"'], ["2", ""], ["3", "x\\y"]])
        table = self.table(HIVE_JSON, '{"N": 1, "s": "a"}\n')
        self.session.run(f"INSERT INTO {table} VALUES (2, NULL)")
        self.assertEqual(self.rows(table), [[1, "a"], [2, None]])

    def test_ranges_meet_at_any_line_ending(self):
        for ending in ("\n", "\r\n", "\r"):
            lines = (f"{n},{'x' * (n % 1999)}{ending}" for n in range(10_000))
            table = self.table(COMMAS, "".join(lines))
            self.assertEqual(self.session.run(f"SELECT count(*), sum(n) FROM {table}").rows,
                             [[10_000, sum(range(10_000))]])
