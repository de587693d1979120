"""skep at a terminal: editing, history, completion, its width, and Ctrl-C."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import tempfile
import termios
import unittest
from pathlib import Path

from support.daemon import PATIENCE, SKEPD, wait_until

SKEP = str(Path(SKEPD).with_name("skep"))
UP, LEFT, CONTROL_C, CONTROL_D = "\x1b[A", "\x1b[D", "\x03", "\x04"


class Terminal(unittest.TestCase):
    def setUp(self):
        self.home = self.enterContext(tempfile.TemporaryDirectory())
        self.start()

    def start(self):
        self.terminal, inside = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        self.resize(80)
        environment = {**os.environ, "TERM": "xterm", "LC_ALL": "C.UTF-8", "HOME": self.home,
                       "XDG_STATE_HOME": self.home, "XDG_DATA_HOME": self.home}
        self.process = self.enterContext(subprocess.Popen(
            ["setsid", "--ctty", SKEP], stdin=inside, stdout=inside, stderr=inside,
            env=environment))
        self.addCleanup(self.process.kill)
        os.close(inside)
        self.unread = b""
        self.expect("skep> ")

    def resize(self, columns):
        fcntl.ioctl(self.terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))

    def expect(self, text):
        """Returns what came before it."""
        while text.encode() not in self.unread:
            self.assertTrue(select.select([self.terminal], [], [], PATIENCE)[0], self.unread)
            self.unread += os.read(self.terminal, 65536)
        before, _, self.unread = self.unread.partition(text.encode())
        return before.decode()

    def type(self, keys):
        wait_until(lambda: not termios.tcgetattr(self.terminal)[3] & termios.ICANON, "it edits")
        os.write(self.terminal, keys.encode())

    def run_line(self, keys):
        self.type(keys + "\n")
        output = self.expect(" seconds)")
        self.expect("skep> ")
        return output

    def leave(self):
        self.type(CONTROL_D)
        self.assertEqual(self.process.wait(PATIENCE), 0)

    def test_editing_and_several_lines(self):
        self.type("SELECT 40\n")
        self.expect("... ")
        self.assertIn("| 42 |", self.run_line(f"+ ;{LEFT}2 AS n"))
        self.leave()

    def test_history_lasts(self):
        self.run_line("SELECT 6 * 7 AS n;")
        self.leave()
        self.start()
        self.assertIn("| 42 |", self.run_line(UP))

    def test_completion(self):
        self.run_line("CREATE TABLE zebras AS SELECT 'abc' AS zeppelin;")
        self.assertIn("| cba |", self.run_line("SELEC\t reverse(zep\t) AS r FROM zeb\t;"))
        self.assertIn("| 3 |", self.run_line("SELECT octet_len\t('abc') AS n;"))

    def test_a_table_fits_the_terminal_as_it_is_now(self):
        self.resize(30)
        output = self.run_line("SELECT 1234567890 AS n, repeat('\u65e5', 40) AS s;")
        self.assertIn("| 1234567890 | " + "\u65e5" * 6 + "\u2026 |", output)

    def test_control_characters_cannot_steer_it(self):
        self.assertIn("\\x1b[31m", self.run_line("SELECT char(27) || '[31m' AS s;"))
        self.type("!outputformat csv\n")
        self.expect("skep> ")
        self.assertIn("\\x1b[31m", self.run_line("SELECT char(27) || '[31m' AS s;"))

    def test_control_c_drops_the_line_or_cancels_the_query_and_the_shell_stays(self):
        self.type("SELECT 'unfinished\n")
        self.expect("... ")
        self.type("more")
        self.expect("more")
        # libedit sees a signal only if it interrupts the read that follows the echo.
        status = Path(f"/proc/{self.process.pid}/status")
        wait_until(lambda: "(sleeping)" in status.read_text(), "it waits for a key")
        self.type(CONTROL_C)
        self.expect("skep> ")
        self.type("SELECT max(hash(id)) FROM range(1000000000000000);\n")
        self.expect("Ctrl-C cancels")
        os.write(self.terminal, CONTROL_C.encode())
        self.expect("QUERY_CANCELED")
        self.expect("skep> ")
        self.assertIn("| 42 |", self.run_line("SELECT 42 AS n;"))
        self.leave()
