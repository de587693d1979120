"""The library of docs/user-functions.md, built and loaded as that page says."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from support.daemon import ROOT, Daemon, DaemonTest


def build_example(folder, name="shorten.so"):
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", f"-I{ROOT}/src", "-o", f"{folder}/{name}",
                    f"{ROOT}/docs/examples/shorten.c"], check=True)


class NativeFunctionTest(DaemonTest):
    @classmethod
    def setUpClass(cls):
        folder = cls.enterClassContext(tempfile.TemporaryDirectory())
        build_example(folder)
        cls.options = ("--hiveconf", f"skep.udf.directory={folder}")
        super().setUpClass()

    def test_call(self):
        result = self.session.run("SELECT shorten('a long title', 6, NULL), "
                                  "shorten(mark => '~', text => 'äöü', `limit` => '2')")
        self.assertEqual(result.rows, [["a long...", "äö~"]])

    def test_null_reaches_only_the_parameter_that_takes_it(self):
        result = self.session.run(
            "SELECT shorten(t, n, NULL) FROM VALUES ('abc', 1), (NULL, -1), ('abc', NULL) v(t, n)")
        self.assertEqual(result.rows, [["a..."], [None], [None]])
        self.assertEqual(self.session.run("VALUES (shorten(NULL, -1, ''))").rows, [[None]])

    def test_many_rows(self):
        result = self.session.run("SELECT sum(length(shorten(repeat('x', 30), id % 20, '!'))) "
                                  "FROM range(10000)")
        self.assertEqual(result.rows, [[500 * sum(range(1, 21))]])

    def test_failure(self):
        self.assert_fails("SELECT shorten('a', -1, '')", "FAILED_EXECUTE_UDF", "cannot be negative")

    def test_is_listed(self):
        self.assertEqual(self.session.run("SHOW FUNCTIONS LIKE 'shorten'").rows, [["shorten"]])


class LoadingTest(unittest.TestCase):
    def setUp(self):
        self.folder = self.enterContext(tempfile.TemporaryDirectory())

    def assert_refused(self, words, *options):
        with self.assertRaisesRegex(AssertionError, words):
            with Daemon("--hiveconf", f"skep.udf.directory={self.folder}", *options):
                pass

    def test_folder_that_sql_may_write(self):
        self.assert_refused("SQL may write", "--allow-write", self.folder)

    def test_file_that_is_no_library(self):
        Path(self.folder, "notes.so").write_text("not a library")
        self.assert_refused("notes.so")

    def test_name_declared_twice(self):
        build_example(self.folder)
        build_example(self.folder, "again.so")
        self.assert_refused("name is taken")
