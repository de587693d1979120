"""R's two ODBC packages and LibreOffice Base, through Skep's ODBC driver."""

from support import specimens
from support.specimens import DEBIANS_PYTHON, PEERS, PROGRAMS, DataSourceTest

TEXTS = {"id": "1", **specimens.TEXTS, "flag": "1", "raw": specimens.RAW.hex()}
NULLS = dict.fromkeys(specimens.COLUMNS)


class OdbcApplications(DataSourceTest):
    maxDiff = None

    def test_r_odbc(self):
        values = {**TEXTS, **specimens.NUMBERS, "id": 1, "large": TEXTS["large"],
                  "price": 1234567.5, "clock": "1999-12-31 23:59:59.000"}
        self.assertEqual(self.report_of(PEERS, "rscript", PROGRAMS / "odbc_day.R"), {
            "tables": ["novels", "specimens"], "columns": specimens.NAMES,
            "specimens": [values, {"id": 2, **NULLS}], "novel": specimens.NOVEL_DIGEST,
            "read_back": True})

    def test_rodbc(self):
        lines = self.output_of("Rscript", PROGRAMS / "rodbc_day.R").splitlines()
        seen = {name: values.split("|") for name, values in (line.split("=") for line in lines)}
        self.assertEqual(seen, {
            "tables": ["novels", "specimens"], "columns": specimens.NAMES,
            "values": list(TEXTS.values()),
            "nulls": ["2", *("" if name == "raw" else "NA" for name in NULLS)], "long": ["60000"],
            "read_back": ["TRUE"], "novel": [specimens.NOVEL_DIGEST]})

    def test_libreoffice(self):
        day = self.report_of(DEBIANS_PYTHON, PROGRAMS / "libreoffice_day.py", self.daemon.files)
        values = {**TEXTS, "moment": "2020-01-02 03:04:05.125000000",
                  "clock": "1999-12-31 23:59:59.000000000"}
        self.assertEqual(day, {
            "tables": ["default.novels", "default.specimens"], "columns": specimens.NAMES,
            "specimens": [values, {"id": "2", **NULLS}], "filtered": ["1"],
            "novel": specimens.NOVEL_DIGEST})


class OdbcApplicationsInHiveQl(OdbcApplications):
    dialect = "hiveql"
