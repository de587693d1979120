"""isql, iusql, and pyodbc with pandas, through Skep's ODBC driver."""

from support import specimens
from support.specimens import DEBIANS_PYTHON, PROGRAMS, DataSourceTest

# ODBC writes a boolean as a digit, and bytes in hexadecimal.
TEXTS = {"id": "1", **specimens.TEXTS, "flag": "1", "raw": specimens.RAW.hex().upper()}


class OdbcPrograms(DataSourceTest):
    def rows(self, program, command, *options, encoding="utf-8"):
        output = self.output_of(program, "skep", "-b", "-d|", *options, input=command + "\n",
                                encoding=encoding)
        return [line.split("|") for line in output.split("\n")[:-1]]

    def test_isql_and_iusql_list_tables_and_columns(self):
        for program in "isql", "iusql":
            self.assertEqual([row[2] for row in self.rows(program, "help")],
                             ["novels", "specimens"])
            self.assertEqual([row[3] for row in self.rows(program, "help specimens")],
                             specimens.NAMES)

    def test_isql_reads_every_type(self):
        self.assertEqual(self.rows("isql", "SELECT * FROM specimens ORDER BY id"),
                         [list(TEXTS.values()), ["2"] + [""] * len(specimens.COLUMNS)])
        self.assertTrue(self.rows("isql", "FROM novels", "-L20000000") == [[specimens.NOVEL]])

    def test_iusql_reads_every_type(self):
        """With any driver, it prints the low byte of each UTF-16 unit, and at most 300 of them."""
        label = specimens.LABEL.encode("utf-16-le")[::2].decode("latin-1")
        self.assertEqual(
            self.rows("iusql", "SELECT * FROM specimens ORDER BY id", encoding="latin-1"),
            [list({**TEXTS, "label": label}.values()), ["2"] + [""] * len(specimens.COLUMNS)])

    def test_pyodbc_and_pandas(self):
        self.assertEqual(self.report_of(DEBIANS_PYTHON, PROGRAMS / "pyodbc_day.py"), {
            "tables": ["novels", "specimens"], "columns": specimens.NAMES,
            "values": [{**specimens.TEXTS, **specimens.NUMBERS, "id": 1, "raw": specimens.RAW.hex(),
                        "moment": "2020-01-02 03:04:05.125000"}],
            "nulls": list(specimens.COLUMNS), "novels": [specimens.NOVEL_DIGEST] * 2})


class OdbcProgramsInHiveQl(OdbcPrograms):
    dialect = "hiveql"
