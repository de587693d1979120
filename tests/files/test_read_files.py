"""read_files on files as people save them."""

import gzip

from support.daemon import DaemonTest

CLEAN = "zip,item,price,sold\n01234,Tea,2.5,2024-01-31\n98765,Café,1234.75,2024-02-01\n"
ROWS = [["01234", "Tea", 2.5, "2024-01-31"], ["98765", "Café", 1234.75, "2024-02-01"]]
SPELLINGS = {
    "clean": CLEAN,
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line break": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "padded": CLEAN.replace(",", " , "),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n"),
    "title": "Sales report\nMade by: Ann\n\n" + CLEAN,
    "title in a grid": "Sales report,,,\n,,,\n" + CLEAN,
    "Excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "separator at the end": CLEAN.replace("\n", ",\n"),
    "all quoted": '"' + CLEAN.rstrip().replace(",", '","').replace("\n", '"\n"') + '"\n',
    "German": "zip;item;price;sold\n01234;Tea;2,5;31.01.2024\n98765;Café;1.234,75;01.02.2024\n",
    "American": 'zip,item,price,sold\n01234,Tea,2.50,1/31/24\n98765,Café,"1,234.75",2/1/24\n',
    "months": 'zip,item,price,sold\n01234,Tea,2.5,31-Jan-2024\n98765,Café,1234.75,"Feb 1, 2024"\n',
}


class ReadFiles(DaemonTest):
    def query(self, content, options="", name="sales.csv"):
        path = self.daemon.files / name
        path.unlink(missing_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return f"SELECT * FROM read_files('{path}'{options and ', '}{options})"

    def rows(self, *arguments, **named):
        return self.session.run(self.query(*arguments, **named)).rows

    def test_every_spelling_gives_the_same_table(self):
        for name, content in SPELLINGS.items():
            with self.subTest(name):
                result = self.session.run(self.query(content))
                self.assertEqual(result.names, ["zip", "item", "price", "sold"])
                self.assertEqual(result.types, ["string", "string", "double", "date"])
                self.assertEqual(result.rows, ROWS)

    def test_a_file_of_only_blanks(self):
        for content in "\n", " \r\n\n", "\0":
            self.assert_fails(self.query(content, name="export"), "UNABLE_TO_INFER_SCHEMA")

    def test_a_blank_first_file_does_not_hide_the_format(self):
        folder = self.daemon.files / "exports"
        folder.mkdir()
        (folder / "part-0").write_text("\n")
        (folder / "part-1").write_text('{"a": 1, "b": 2}\n')
        self.assertEqual(self.session.run(f"FROM read_files('{folder}')").rows, [[1, 2]])

    def test_quotes(self):
        self.assertEqual(self.rows('n,text\n1,"a\nb, ""c"""\n2,"C:\\"\n3,5" nail\n'),
                         [[1, 'a\nb, "c"'], [2, "C:\\"], [3, '5" nail']])
        self.assertEqual(self.rows('n,text\n1,"a \\"b\\", c"\n'), [[1, 'a "b", c']])

    def test_no_header(self):
        self.assertEqual(self.rows("1,a\n2,b\n"), [[1, "a"], [2, "b"]])

    def test_nothing_is_lost_to_a_type(self):
        values = ["12345678901234567890123", "+4930123456", "12E3", "0.1234567890123456789"]
        self.assertEqual(self.rows(f"id,phone,code,exact\n{','.join(values)}\n"), [values])

    def test_times(self):
        self.assertEqual(self.rows("at\n1/31/2024 12:05 AM\n2/1/2024 1:30:15 PM\n"),
                         [["2024-01-31 00:05:00"], ["2024-02-01 13:30:15"]])

    def test_ambiguity_names_the_option(self):
        dates, amounts = "n,day\n1,01/02/2024\n", "n;amount\n1;1,234\n"
        self.assert_fails(self.query(dates), "UNABLE_TO_INFER_SCHEMA", "dateOrder")
        self.assertEqual(self.rows(dates, "dateOrder => 'DMY'"), [[1, "2024-02-01"]])
        self.assertEqual(self.rows(dates, "dateFormat => 'MM/dd/yyyy'"), [[1, "2024-01-02"]])
        self.assert_fails(self.query(amounts), "UNABLE_TO_INFER_SCHEMA", "decimalSeparator")
        self.assertEqual(self.rows(amounts, "decimalSeparator => ','"), [[1, 1.234]])
        self.assert_fails(self.query("price\n1,5\n2,5\n"), "UNABLE_TO_INFER_SCHEMA", "sep")

    def test_a_late_value_never_becomes_null(self):
        self.session.run("SET spark.sql.ansi.enabled = false")
        self.assertEqual(self.rows("n\n" + "1\n" * 50_000 + "x1\n")[-1], ["x1"])
        filler = f"1,{'x' * 1000}\n" * 9000
        for late in ("1.5", "007"):
            content = f"n,text\n{filler}{late},y\n"
            self.assert_fails(f"SELECT max(n) FROM ({self.query(content)})",
                              "MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
                              "Line 9002: Column 1")
            whole = self.query(content, "sampleAll => true")
            last = self.session.column(f"SELECT STRING(n) FROM ({whole}) WHERE text = 'y'")
            self.assertEqual(last, [late])

    def test_encodings(self):
        for encoding in ("windows-1252", "UTF-16"):
            content = CLEAN.encode(encoding)
            self.assert_fails(self.query(content), "MALFORMED_CHARACTER_CODING", "option encoding")
            self.assertEqual(self.rows(content, f"encoding => '{encoding}'"), ROWS)

    def test_options(self):
        self.assertEqual(self.rows(CLEAN, "schemaHints => 'price DECIMAL(6,2)'")[0][2], "2.50")
        self.assertEqual(self.rows("1;2\n", "schema => 'a STRING, b INT'"), [["1", 2]])
        self.assert_fails(self.query(CLEAN, "headers => true"), "UNRECOGNIZED_PARAMETER_NAME",
                          "`header`")

    def test_formats(self):
        self.assertEqual(self.rows(gzip.compress(CLEAN.encode()), name="sales.csv.gz"), ROWS)
        self.assertEqual(self.rows('{"a": 1}\n{"a": 2}\n', name="lines"), [[1], [2]])
        self.assertEqual(self.rows('[\n  {"a": 1},\n  {"a": 2}\n]\n', name="pretty"), [[1], [2]])
        for kind in ("parquet", "orc"):
            folder = self.daemon.files / kind
            self.session.run(f"INSERT OVERWRITE DIRECTORY '{folder}/p=1' USING {kind} SELECT 7 n")
            self.assertEqual(self.session.run(f"FROM read_files('{folder}') SELECT *").rows,
                             [[7, 1]])
