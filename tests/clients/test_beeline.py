"""The real beeline, and so Hive's JDBC driver, through a day's work on each transport."""

import os
import signal
import subprocess

from support.daemon import PATIENCE, ROOT, DaemonTest

ENDLESS = "SELECT max(hash(id)) FROM range(1000000000000000)"
SCRIPT = """
CREATE TABLE pets (id INT, name STRING, price DECIMAL(6,2), born DATE);
INSERT INTO pets VALUES (1, 'Rex', 9.5, DATE'2020-01-02'), (2, NULL, NULL, NULL);
SELECT * FROM pets ORDER BY id;
!tables
!columns pets
SET answer=42;
SELECT ${{answer}} + ${{hivevar:given}} AS total;
DFS -cat {note};
ADD FILE {note};
LIST FILES;
DELETE FILE {note};
SELECT * FROM nowhere;
SELECT id AS many FROM range(2500);
DROP TABLE pets;
"""


class BeelineTest(DaemonTest):
    def url(self):
        return f"jdbc:hive2://127.0.0.1:{self.daemon.port}/default"

    def beeline(self, script):
        path = self.daemon.folder / "script.sql"
        path.write_text(script)
        process = subprocess.Popen(
            [ROOT / "tests/support/peers", "beeline", "-u", self.url(), "-n", "tester", "-f", path,
             "--hivevar", "given=8", "--outputformat=csv2", "--force=true"],
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
            env={**os.environ, "SPARK_BEELINE_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"},
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process


class Beeline(BeelineTest):
    def test_a_long_query_shows_a_progress_bar(self):
        process = self.beeline(ENDLESS + ";")
        bar = next((line for line in process.stdout if "ELAPSED TIME" in line), "")
        self.assertRegex(bar, r"PROGRESS +\[=*>>-+\] +\d+%")

    def test_a_days_work(self):
        note = self.daemon.files / "note.txt"
        note.write_text("hello\n")
        output = self.beeline(SCRIPT.format(note=note)).communicate(timeout=3 * PATIENCE)[0]
        for expected in ("Connected to: Spark SQL (version 4.1.2)",
                         "id,name,price,born\n1,Rex,9.50,2020-01-02\n2,NULL,NULL,NULL\n",
                         ",default,pets,TABLE,", ",default,pets,price,3,",
                         "key,value\nanswer,42\n", "total\n50\n", "DFS Output\nhello\n",
                         f"Results\nfile:{note}\n", "Error: [TABLE_OR_VIEW_NOT_FOUND]",
                         "(state=42P01,code=0)", "\n2499\n2,500 rows selected"):
            self.assertIn(expected, output)
        self.assertEqual(output.count("Error"), 1, output)

    def test_control_c_cancels_the_query_and_the_session_goes_on(self):
        process = self.beeline(f"{ENDLESS};\nSELECT 'still' || ' here';\n")
        seen = ""
        while "INFO  : Running" not in seen and (line := process.stdout.readline()):
            seen += line
        process.send_signal(signal.SIGINT)
        seen += process.stdout.read()
        self.assertIn("Query was cancelled", seen)
        self.assertIn("still here", seen)


class BeelineOverHttp(Beeline):
    def url(self):
        return (f"jdbc:hive2://localhost:{self.daemon.http_port}/default;"
                "transportMode=http;httpPath=cliservice")


class BeelineInHiveQl(BeelineTest):
    options = "--hiveconf", "spark.sql.dialect=hiveql"

    def test_a_days_work(self):
        script = ("CREATE TABLE pets (id INT, tags ARRAY<STRING>) PARTITIONED BY (kind STRING);\n"
                  "INSERT INTO pets PARTITION (kind='cat') SELECT int('x'), array('a');\n"
                  "SELECT * FROM pets;\nSHOW TABLES;\nSHOW PARTITIONS pets;\n!columns pets\n"
                  "SET answer=42;\nSET answer;\n")
        output = self.beeline(script).communicate(timeout=3 * PATIENCE)[0]
        for expected in ("Connected to: Apache Hive", 'NULL,["a"],cat\n', "tab_name\npets\n",
                         "partition\nkind=cat\n", ",default,pets,tags,2003,", "set\nanswer=42\n"):
            self.assertIn(expected, output)
        self.assertNotIn("Error", output)
