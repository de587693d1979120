"""skep without a terminal: in process and connected, its formats, flags and failures."""

import json
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from support.daemon import ACCOUNT, PATIENCE, SKEPD, Daemon, DaemonTest, free_ports

SKEP = str(Path(SKEPD).with_name("skep"))
AWKWARD = ("SELECT * FROM VALUES (1, 'a,\"b\"\\n', 0.1F, true), (-20, '', NULL, NULL), "
           "(NULL, '\u65e5\u672c|', float('nan'), false) AS t(n, s, f, b)")


class ShellTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.data = self.folder / "data"

    def command(self, *arguments):
        return [SKEP, "--data-dir", self.data, *arguments]

    def skep(self, *arguments, status=0, **options):
        ended = subprocess.run(self.command(*arguments), cwd=self.folder, capture_output=True,
                               encoding="utf-8", timeout=PATIENCE, **options)
        self.assertEqual(ended.returncode, status, ended.stderr)
        return ended

    def csv(self, *arguments, **options):
        return self.skep("--outputformat=csv", "--showHeader=false", *arguments, **options).stdout


class Formats(ShellTest):
    def output(self, name, *arguments):
        return self.skep(f"--outputformat={name}", *arguments, "-e", AWKWARD).stdout

    def test_table(self):
        self.assertEqual(self.output("table").splitlines(), [
            "+------+-------+------+-------+",
            "| n    | s     | f    | b     |",
            "+------+-------+------+-------+",
            '|    1 | a,"b" |  0.1 | true  |',
            "|      |       |      |       |",
            "|  -20 |       | NULL | NULL  |",
            "| NULL | \u65e5\u672c| |  NaN | false |",
            "+------+-------+------+-------+"])

    def test_vertical(self):
        self.assertEqual(
            self.skep("--outputformat=vertical", "-e", "SELECT NULL n, 'a\\nb' lines").stdout,
            "n      NULL\nlines  a\n       b\n\n")

    def test_a_long_table_streams_and_cuts_nothing(self):
        lines = self.skep("-e", "SELECT repeat('x', id div 1000 * 9) s FROM range(1002)").stdout
        self.assertEqual(lines.splitlines()[-4:], ["|   |", *["| xxxxxxxxx |"] * 2, "+---+"])

    def test_delimited(self):
        self.assertEqual(self.output("csv"),
                         'n,s,f,b\n1,"a,""b""\n",0.1,true\n-20,"",,\n,\u65e5\u672c|,NaN,false\n')
        self.assertEqual(self.output("tsv2", "--showHeader=false").splitlines()[2],
                         "-20\t\tNULL\tNULL")
        self.assertEqual(self.output("dsv", "--nullemptystring=true").splitlines()[3:],
                         ["-20|||", '|"\u65e5\u672c|"|NaN|false'])
        self.assertEqual(self.output("dsv", "--delimiterForDSV=;").splitlines()[0], "n;s;f;b")

    def test_json(self):
        self.assertEqual([json.loads(line) for line in self.output("json").splitlines()], [
            {"n": 1, "s": 'a,"b"\n', "f": 0.1, "b": True},
            {"n": -20, "s": "", "f": None, "b": None},
            {"n": None, "s": "\u65e5\u672c|", "f": "NaN", "b": False}])

    def test_markdown(self):
        lines = self.output("markdown").splitlines()
        self.assertEqual(lines[:2] + lines[4:], ["| n | s | f | b |", "|--:|---|--:|---|",
                                                 "| NULL | \u65e5\u672c\\| | NaN | false |"])


class Scripts(ShellTest):
    def test_statements_end_at_semicolons_outside_quotes_and_comments(self):
        script = ("\ufeffSELECT 'a;\\';'; SELECT 1 AS `x;`\r\n; -- it's; here\n;;\n"
                  "/* ;\n!quit\n */ SELECT\n2;\n  !outputformat json\nSELECT 3 AS n -- no end")
        self.assertEqual(self.csv(input=script), "a;';\n1\n2\n{\"n\":3}\n")

    def test_a_failure_names_its_line_and_ends_the_script(self):
        (self.folder / "a.sql").write_text("SELECT 1;\n\n-- why\nSELECT\nnonsense;\nSELECT 2;\n")
        ended = self.skep("--outputformat=csv", "-f", "a.sql", status=1)
        self.assertEqual(ended.stdout, "1\n1\n")
        self.assertIn("a.sql:4: Error: [UNRESOLVED_COLUMN", ended.stderr)
        self.assertEqual(self.csv("--force", "-f", "a.sql", status=1), "1\n2\n")

    def test_init_variables_and_settings(self):
        (self.folder / "init.sql").write_text("CREATE TEMPORARY VIEW v AS SELECT ${n} AS n;")
        self.assertEqual(self.csv("-i", "init.sql", "--hivevar", "n=7", "--hiveconf",
                                  "spark.sql.ansi.enabled=false", "-e", "SELECT n, n / 0 FROM v",
                                  "-e", "!quit", "-e", "SELECT 'not reached'"), "7,\n")

    def test_a_script_written_for_beeline(self):
        (self.folder / "inner.sql").write_text("SELECT 1 AS n;\nSELECT nonsense;\nSELECT 2 AS n;")
        script = "!set showHeader true\n!set force true;\n!run inner.sql\nSELECT 3 AS n;"
        self.assertEqual(self.csv("--verbose=false", "--fastConnect=true", "-d", "a.Driver",
                                  input=script, status=1), "n\n1\nn\n2\nn\n3\n")

    def test_a_script_that_runs_itself_is_stopped(self):
        (self.folder / "a.sql").write_text("!run a.sql\n!run a.sql\n")
        self.assertIn("more than 50 deep", self.skep("--force", "-f", "a.sql", status=1).stderr)

    def test_summaries_go_to_standard_error_unless_silent(self):
        sql = "CREATE TABLE IF NOT EXISTS t (n INT); INSERT INTO t VALUES (1), (2); SELECT 1"
        self.assertRegex(self.skep("-e", sql).stderr,
                         r"^Done \(.*\n2 rows affected \(.*\n1 row selected \(\d+\.\d{3} seconds\)")
        self.assertEqual(self.skep("--silent=true", "-e", sql).stderr, "")

    def test_bad_usage(self):
        for arguments, status, words in ((["--outputformat=xml"], 2, "markdown"),
                                         (["SELECT 1"], 2, "after -e"),
                                         (["--silent=maybe"], 2, "true or false"),
                                         (["-f", "missing.sql"], 1, "missing.sql"),
                                         (["-e", "!nonsense"], 1, "!help"),
                                         (["-e", "!set colour 1"], 1, "showHeader"),
                                         (["-e", "SELECT 'open"], 1, "PARSE_SYNTAX_ERROR")):
            self.assertIn(words, self.skep(*arguments, status=status).stderr)

    def test_a_closed_pipe_ends_it_quietly(self):
        command = self.command("--outputformat=csv", "-e", "FROM range(1000000000000000)")
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            self.assertEqual(process.stdout.readline(), b"id\n")
            process.stdout.close()
            self.assertEqual((process.stderr.read(), process.wait()), (b"", -signal.SIGPIPE))


class InProcess(ShellTest):
    FILES_ONLY = ("CREATE TEMPORARY VIEW v AS SELECT * FROM read_files('sales.csv');"
                  "SELECT sum(amount) FROM v; SELECT count(*) FROM text.`sales.csv`;")

    def setUp(self):
        super().setUp()
        (self.folder / "sales.csv").write_text("item,amount\npen,2\nink,40\n")

    def test_files_need_no_data_directory(self):
        self.assertEqual(self.csv("-e", self.FILES_ONLY), "42\n3\n")
        self.assertFalse(self.data.exists())

    def test_a_table_opens_it_and_the_session_goes_on(self):
        self.csv("-e", self.FILES_ONLY + "CREATE TABLE kept AS SELECT * FROM v")
        sql = "SELECT max(item) FROM kept; FROM text.`sales.csv` LIMIT 1"
        self.assertEqual(self.csv("-e", sql), 'pen\n"item,amount"\n')
        self.assertIn(",default,kept,TABLE,", self.csv("-e", "!tables"))
        self.assertIn("kept,amount,", self.csv("-e", "!columns kept"))
        self.assertIn("kept,amount,", self.csv("-e", "!describe default.kept"))

    def test_writing_files_happens_once(self):
        self.csv("-e", "INSERT OVERWRITE DIRECTORY 'out' USING csv SELECT 5")
        self.assertEqual([path.read_text() for path in self.folder.glob("out/part*")], ["5\n"])

    def test_beside_a_daemon(self):
        with Daemon() as daemon:
            self.data = daemon.data
            self.assertEqual(self.csv("-e", self.FILES_ONLY), "42\n3\n")
            self.assertIn("skep -u jdbc:hive2://", self.skep("-e", "SHOW TABLES", status=1).stderr)


class Connected(ShellTest, DaemonTest):
    def test_every_transport(self):
        binary = f"jdbc:hive2://localhost:{self.daemon.port}/default"
        http = f"jdbc:hive2://127.0.0.1:{self.daemon.http_port}/;transportMode=http"
        for url in binary, binary + ";auth=noSasl", http + ";httpPath=cliservice":
            output = self.csv("-u", url + "?a=1#b=2", "-n", "ann", "-p", "secret", "-e",
                              "SELECT current_user(), ${a}${b}; SELECT id FROM range(30000)")
            self.assertTrue(output == f"{ACCOUNT},12\n" + "".join(f"{n}\n" for n in range(30000)),
                            url)

    def test_rows_are_the_same_as_in_process(self):
        (self.folder / "password").write_text("secret\n")
        url = f"jdbc:hive2://localhost:{self.daemon.port}"
        self.assertEqual(self.csv("-u", url, "-w", "password", "-e", AWKWARD),
                         self.csv("-e", AWKWARD))

    def test_a_script_connects_and_never_goes_on_elsewhere(self):
        with self.daemon.session() as session:
            session.run("CREATE VIEW far AS SELECT 1 AS n")
        script = "!connect jdbc:hive2://localhost:{} ann x\nSELECT n + ${{m}} FROM far; SELECT 7"
        self.assertEqual(self.csv("--hivevar", "m=2", input=script.format(self.daemon.port)),
                         "3\n7\n")
        self.assertEqual(self.csv("--force", input=script.format(*free_ports(1)), status=1), "")

    def test_what_keeps_it_from_connecting_is_named(self):
        here = "jdbc:hive2://localhost"
        for url, words in ((f"{here}:{free_ports(1)[0]}", "Connection refused"),
                           (f"{here}:{free_ports(1)[0]}/;transportMode=http", "Connection refused"),
                           (f"{here}:{self.daemon.http_port}", "speaks HTTP"),
                           (f"{here}:{self.daemon.port}/;transportMode=http", "not HTTP"),
                           (f"{here}:{self.daemon.port}/nowhere", "SCHEMA_NOT_FOUND"),
                           (f"{here}:{self.daemon.port}/;ssl=true", "does not speak TLS"),
                           ("localhost", "begins with jdbc:hive2://")):
            self.assertIn(words, self.skep("-u", url, "-e", "SELECT 1", status=1).stderr)
