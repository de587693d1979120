"""npm's hive-driver, with SASL, without it, and over HTTP."""

from support import specimens
from support.specimens import PEERS, PROGRAMS, SpecimensTest


class HiveDriver(SpecimensTest):
    product = "Spark SQL"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.day, *cls.other_days = cls.report_of(PEERS, "node", PROGRAMS / "hive_driver_day.js",
                                                 cls.daemon.port, cls.daemon.http_port)

    def test_listings(self):
        self.assertEqual(self.day["product"], self.product)
        self.assertIn("default", [row["TABLE_SCHEM"] for row in self.day["schemas"]])
        self.assertEqual([row["TABLE_NAME"] for row in self.day["tables"]], ["specimens"])
        self.assertEqual([row["COLUMN_NAME"] for row in self.day["columns"]], specimens.NAMES)
        self.assertEqual(self.day["keys"], [])

    def test_every_type(self):
        self.assertEqual(self.day["specimens"], [
            {**specimens.TEXTS, **specimens.NUMBERS, "id": 1, "price": 1234567.5,
             "raw": {"type": "Buffer", "data": list(specimens.RAW)},
             "numbers": [1, None], "pairs": {"k": 2}, "record": {"n": 3}},
            {**dict.fromkeys(specimens.COLUMNS), "id": 2}])
        self.assertEqual(self.day["novel"], specimens.NOVEL_DIGEST)

    def test_several_batches_and_a_failure(self):
        self.assertEqual(self.day["notes"], [{"id": n} for n in range(250)])
        self.assertIn("TABLE_OR_VIEW_NOT_FOUND", self.day["missing"])

    def test_every_transport_gives_the_same(self):
        for day in self.other_days:
            self.assertEqual({**day, "missing": ""}, {**self.day, "missing": ""})


class HiveDriverInHiveQl(HiveDriver):
    dialect, product = "hiveql", "Apache Hive"
