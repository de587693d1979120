"""Superset, through its Hive connection."""

import json
from datetime import datetime, timezone

from support import specimens
from support.specimens import PEERS, PROGRAMS, SpecimensTest

TAKEN = "2024-05-15 10:20:30.5"  # a Wednesday
# Where each time grain puts it. On Spark too, Superset's formula for a week gives that Saturday.
GRAINS = {
    "PT1S": "2024-05-15 10:20:30", "PT1M": "2024-05-15 10:20", "PT1H": "2024-05-15 10:00",
    "P1D": "2024-05-15", "P1M": "2024-05-01", "P3M": "2024-04-01", "P1Y": "2024-01-01",
    "P1W": "2024-05-11", "1969-12-28T00:00:00Z/P1W": "2024-05-12",
    "P1W/1970-01-03T00:00:00Z": "2024-05-18",
}


def milliseconds(text):
    return datetime.fromisoformat(text).replace(tzinfo=timezone.utc).timestamp() * 1000


class Superset(SpecimensTest):
    settings = {"skep.sql.layouts": "hiveql", "spark.sql.legacy.timeParserPolicy": "LEGACY"}

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        with cls.daemon.session() as session:
            session.run("CREATE TABLE harvests (apiary STRING, kg INT, taken TIMESTAMP, year INT) "
                        "USING parquet PARTITIONED BY (year)")
            session.run(f"INSERT INTO harvests VALUES ('heath', 5, TIMESTAMP'{TAKEN}', 2024), "
                        f"('heath', 7, TIMESTAMP'{TAKEN}', 2024), ('moor', 1, now(), 2023)")
            session.run("CREATE VIEW heavy AS SELECT * FROM harvests WHERE kg > 6")
        uri = f"hive://tester@127.0.0.1:{cls.daemon.port}/default"
        cls.day = cls.report_of(PEERS, "superset-python", PROGRAMS / "superset_day.py",
                                cls.daemon.files, uri, json.dumps(cls.settings))

    def test_listings(self):
        self.assertIn("default", self.day["schemas"])
        self.assertEqual({table["value"]: table["type"] for table in self.day["tables"]}, {
            "harvests": "table", "heavy": "view", "novels": "table", "specimens": "table"})
        self.assertEqual([column["name"] for column in self.day["columns"]["columns"]],
                         specimens.NAMES)
        self.assertIn("upper", self.day["functions"])

    def test_sql_lab_previews_the_latest_partition(self):
        self.assertEqual(self.day["partitions"]["partitions"]["latest"], {"year": "2024"})
        self.assertEqual(sorted(row["kg"] for row in self.day["preview"]), [5, 7])

    def test_a_chart_at_each_time_grain(self):
        self.assertEqual(self.day["charts"], {
            grain: [{"taken": milliseconds(start), "apiary": "heath", "total": 12}]
            for grain, start in GRAINS.items()})


class SupersetInHiveQl(Superset):
    dialect, settings = "hiveql", {}
