"""skep in a real terminal, tmux, judged by what is on its screen."""

import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

from support.daemon import SKEPD, Daemon, wait_until
from support.security import QUICK, file_settings, hiveconf

SKEP = str(Path(SKEPD).with_name("skep"))
ENDLESS = "SELECT max(hash(id)) FROM range(1000000000000000);"


class Terminal(unittest.TestCase):
    def setUp(self):
        # A shell that was hung up on may still be saving its history there.
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        self.environment = {**os.environ, "LC_ALL": "C.UTF-8", "HOME": str(self.home), "PS1": "$ ",
                            "XDG_STATE_HOME": str(self.home), "XDG_DATA_HOME": str(self.home),
                            "HISTFILE": ""}
        self.tmux("new-session", "-d", "-x", "80", "-y", "40", "-c", self.home, "bash", "--norc")
        self.addCleanup(self.tmux, "kill-server")
        self.expect_last("$")

    def tmux(self, *arguments):
        return subprocess.run(["tmux", "-f", os.devnull, "-S", self.home / "socket", *arguments],
                              env=self.environment, check=True, stdout=subprocess.PIPE,
                              encoding="utf-8").stdout

    def screen(self):
        return self.tmux("capture-pane", "-p").rstrip()

    def expect(self, pattern):
        try:
            wait_until(lambda: re.search(pattern, self.screen()), pattern)
        except AssertionError:
            self.fail(f"{pattern} is not on the screen:\n{self.screen()}")
        return self.screen()

    def expect_last(self, *lines):
        return self.expect("(^|\n)" + re.escape("\n".join(lines)) + "$")

    def type(self, text, *keys):
        self.tmux("send-keys", "-H", *(f"{byte:x}" for byte in text.encode()))
        self.press(*keys)

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def start(self, *arguments):
        self.type(f"clear; {shlex.join([SKEP, *arguments])}; echo status $?\n")

    def start_and_wait(self):
        self.start()
        self.expect_last("skep>")

    def run_line(self, text, *keys):
        """Returns the lines between the statement and its summary."""
        self.press("C-l")
        self.expect("^skep>$")
        self.type(text, *keys, "Enter")
        return self.expect(r"seconds\)\nskep>$").splitlines()[1:-2]

    def leave(self):
        self.press("C-d")
        self.expect_last("status 0", "$")

    def resize(self, columns):
        self.tmux("resize-window", "-x", str(columns), "-y", "40")
        terminal = os.open(self.tmux("display-message", "-p", "#{pane_tty}").strip(), os.O_NOCTTY)
        self.addCleanup(os.close, terminal)
        wait_until(lambda: os.get_terminal_size(terminal).columns == columns, "it is resized")

    def test_editing(self):
        self.start_and_wait()
        self.type("LECT '\u65e5\u672cx' AS s;", "Home", "S", "E", "End", *["Left"] * 7, "BSpace")
        self.expect_last("skep> SELECT '\u65e5\u672c' AS s;")
        self.press("Enter")
        self.expect(r"\| \u65e5\u672c \|")
        self.leave()

    def test_a_statement_of_several_lines_is_one_entry_of_a_history_that_lasts(self):
        self.start_and_wait()
        self.type("SELECT 6 -- times\n")
        self.expect_last("  ...")
        self.type("* 7 AS n;\n")
        self.expect(r"seconds\)\nskep>$")
        self.leave()
        self.start_and_wait()
        self.assertIn("| 42 |", self.run_line("", "Up"))

    def test_completion(self):
        (self.home / "sales.csv").write_text("n\n1\n")
        self.start_and_wait()
        self.run_line("CREATE TABLE zebras AS SELECT 'abc' AS zeppelin;")
        for typed, completed in (("SELEC", "SELECT"), ("octet_len", "octet_length"),
                                 ("default.zeb", "default.zebras"), ("f(z.ZEP", "f(z.zeppelin"),
                                 ("'sales.c", "'sales.csv")):
            self.type(typed, "Tab")
            self.expect(f"skep> {re.escape(completed)}'?$")
            self.press("C-c")
            self.expect_last("skep>")
        self.type("ze", "Tab", "Tab")
        self.expect("zebras +zeppelin +zeroifnull")

    def test_a_table_fits_the_terminal_as_it_is_now(self):
        self.start_and_wait()
        self.run_line("CREATE TEMP VIEW v AS SELECT 1234567890 n, repeat('\u65e5', 20) s, 1 t;")
        self.assertIn("| 1234567890 | " + "\u65e5" * 20 + " | 1 |", self.run_line("FROM v;"))
        self.resize(34)
        self.assertIn("| 1234567890 | " + "\u65e5" * 6 + "\u2026 | 1 |", self.run_line("FROM v;"))
        self.assertEqual(self.run_line("SELECT s FROM v;")[3:5],
                         ["| " + "\u65e5" * 15 + " |", "| " + "\u65e5" * 5 + " " * 20 + " |"])
        self.assertEqual(self.run_line("SELECT n, n, n m FROM v;"),
                         ["n  1234567890", "n  1234567890", "m  1234567890", ""])

    def test_a_line_is_edited_across_a_resize(self):
        self.start_and_wait()
        self.type("SELECT 10")
        self.expect_last("skep> SELECT 10")
        self.resize(20)
        self.type(" + 10 + 10 + 1 AS n;", *["Left"] * 6, "2", "Enter")
        self.expect(r"\nskep> SELECT 10 \+ 10\n \+ 10 \+ 12 AS n;\n(.*\n){3}\| 42 \|")

    def test_control_characters_cannot_steer_it(self):
        self.start_and_wait()
        sql = "SELECT char(27) || '[2J\\u202e' AS s;"
        self.assertIn(r"| \x1b[2J\xe2\x80\xae |", self.run_line(sql))
        self.type("!outputformat csv\n")
        self.expect_last("skep>")
        self.assertIn(r"\x1b[2J\xe2\x80\xae", self.run_line(sql))

    def test_control_c_drops_the_statement_however_soon_it_comes(self):
        self.start_and_wait()
        self.type("SELECT 'unfinished\n")
        self.expect_last("  ...")
        self.type("more\x03")
        self.expect_last("  ... more^C", "skep>")
        self.assertIn("| 42 |", self.run_line("SELECT 42 AS n;"))
        self.leave()

    def test_control_c_cancels_a_query_that_shows_its_progress(self):
        self.start_and_wait()
        self.type(ENDLESS + "\n")
        self.expect(r"  0% \[\.{30}\] \d+\.\d s. Ctrl-C cancels.$")
        self.press("C-c")
        self.assertNotIn("Ctrl-C", self.expect(r"QUERY_CANCELED(.*\n)+skep>$"))
        self.type("!outputformat csv\nFROM range(1000000000000000);\n")
        self.expect(r"\d{4}\n\d{4}")
        self.press("C-c")
        self.expect(r"canceled.*\nskep>$")
        self.leave()

    def test_control_c_ends_a_script(self):
        self.start("-e", ENDLESS + "SELECT 'not reached'")
        self.expect("Ctrl-C cancels")
        self.press("C-c")
        self.assertNotIn("reached", self.expect_last("status 1", "$"))

    def test_a_script_that_fails_returns_to_the_prompt(self):
        (self.home / "a.sql").write_text("SELECT nonsense;\nSELECT 'not reached';\n")
        self.start_and_wait()
        self.type("!run a.sql\n")
        self.assertNotIn("reached", self.expect(r"a.sql:1: Error(.*\n)+skep>$"))
        self.leave()

    def test_a_closed_pipe_leaves_nothing_else_on_the_screen(self):
        self.type(f"clear; {SKEP} --outputformat=csv -e 'FROM range(1000000000000000)' | head -1\n")
        self.expect(r"^id\n\$$")

    def test_it_asks_for_a_password_that_the_server_wants_and_does_not_show_it(self):
        with Daemon(*hiveconf({**QUICK, **file_settings()})) as daemon:
            self.start("-u", f"jdbc:hive2://localhost:{daemon.port}", "-n", "bob")
            self.expect_last("Password:")
            self.type("builder\n")
            self.assertNotIn("builder", self.expect_last("skep>"))
            self.assertIn("| bob |", self.run_line("SELECT current_user() AS who;"))
            self.leave()
