"""Each DFS command and flag. The expected output is that of Hadoop 3.4's FsShell."""

import bz2
import gzip
import os
import tempfile
from pathlib import Path

from support.daemon import DaemonTest

MOMENT = 1577934245  # 2020-01-02 03:04:05 UTC


class Dfs(DaemonTest):
    """In commands and their output, @ stands for the test's folder."""

    def setUp(self):
        super().setUp()
        self.root = Path(tempfile.mkdtemp(dir=self.daemon.files))
        self.write("d/a.txt", b"one\ntwo\n", MOMENT)
        self.write("d/big.bin", bytes(123456), MOMENT - 60)
        self.write("d/sub/c.txt", b"x\n", MOMENT)
        self.owners = f"{self.root.owner()} {self.root.group()}"

    def write(self, name, content, moment=MOMENT):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        path.chmod(0o644)
        os.utime(path, (moment, moment))

    def dfs(self, command):
        result = self.session.run("DFS " + command.replace("@", str(self.root)))
        self.assertEqual(result.names, ["DFS Output"])
        return [row[0].replace(str(self.root), "@") for row in result.rows]

    def refused(self, command, error_class, words=""):
        self.assert_fails("DFS " + command.replace("@", str(self.root)), error_class, words)

    def files(self):
        return sorted(str(p.relative_to(self.root)) for p in self.root.rglob("*") if p.is_file())

    def test_ls(self):
        lines = self.dfs("-ls @/d")
        self.assertEqual(lines[:3], [
            "Found 3 items", f"-rw-r--r--   1 {self.owners}          8 2020-01-02 03:04 @/d/a.txt",
            f"-rw-r--r--   1 {self.owners}     123456 2020-01-02 03:03 @/d/big.bin"])
        self.assertRegex(lines[3], r"^drwx[-rwx]{6}   - .* @/d/sub$")
        self.assertEqual(self.dfs("-ls -h file:@/d/big.bin"),
                         [f"-rw-r--r--   1 {self.owners}    120.6 K 2020-01-02 03:03 @/d/big.bin"])

    def test_ls_flags(self):
        a, big, sub, c = "@/d/a.txt", "@/d/big.bin", "@/d/sub", "@/d/sub/c.txt"
        self.write("q/a\tb", b"")
        for flags, lines in (("@/d", [a, big, sub]), ("-d @/d", ["@/d"]), ("-r @/d", [sub, big, a]),
                             ("-R @/d", [a, big, sub, c]), ("-t @/d", [sub, a, big]),
                             ("-S @/d", [big, sub, a]), ("-q @/q", ["@/q/a?b"]),
                             ("@/d/*.txt @/d/s?b", [a, c]), ("-- @/d/{a,big}.*", [a, big])):
            self.assertEqual(self.dfs(f"-ls -C {flags}"), lines, flags)

    def test_a_relative_path_lies_in_the_warehouse(self):
        self.dfs("-mkdir relative")
        self.assertIn(f"{self.daemon.data}/warehouse/relative", self.dfs("-ls -C"))

    def test_du(self):
        self.assertEqual(self.dfs("-du -x @/d"), [
            "8       8       @/d/a.txt", "123456  123456  @/d/big.bin", "2       2       @/d/sub"])
        self.assertEqual(self.dfs("-du -s -h -v @/d"), [
            "SIZE     DISK_SPACE_CONSUMED_WITH_ALL_REPLICAS  FULL_PATH_NAME",
            "120.6 K  120.6 K                                @/d"])

    def test_count(self):
        self.assertEqual(self.dfs("-count -x @/d"),
                         ["           2            3             123466 @/d"])
        self.assertEqual(self.dfs("-count -h -v @/d"), [
            "   DIR_COUNT   FILE_COUNT       CONTENT_SIZE PATHNAME",
            "           2            3            120.6 K @/d"])
        self.assertEqual(self.dfs("-count -q @/d"), [
            "        none             inf            none             inf "
            "           2            3             123466 @/d"])

    def test_stat(self):
        self.assertEqual(self.dfs("-stat @/d/a.txt"), ["2020-01-02 03:04:05"])
        self.assertEqual(self.dfs("-stat '%n,%b,%F,%u %g,%a,%A,%o,%r,%Y,%%,%z' @/d/a.txt"), [
            f"a.txt,8,regular file,{self.owners},644,rw-r--r--,33554432,1,{MOMENT}000,%,z"])
        self.refused("-stat %x @/d", "FEATURE_NOT_SUPPORTED")

    def test_test(self):
        self.write("empty", b"")
        for flag, passing, failing in (("-d", "d", "empty"), ("-f", "empty", "d"),
                                       ("-s", "d/a.txt", "empty"), ("-z", "empty", "d/a.txt")):
            self.assertEqual(self.dfs(f"-test {flag} @/{passing}"), [])
            self.refused(f"-test {flag} @/{failing}", "IO_ERROR")
        self.assertEqual(self.dfs("-test -e @/d"), [])
        self.refused("-test -e @/no", "PATH_NOT_FOUND")
        self.refused("-test @/d", "PARSE_SYNTAX_ERROR")

    def test_cat_and_tail(self):
        self.write("dos", b"a\r\n\r\nb")
        self.write("long", b"".join(b"%07d\n" % n for n in range(50_000)))
        self.assertEqual(self.dfs("-cat -ignoreCrc @/d/a.txt @/dos"), ["one", "two", "a", "", "b"])
        self.assertTrue(self.dfs("-cat @/long") == [f"{n:07}" for n in range(50_000)])
        self.assertEqual(self.dfs("-tail @/long"), [f"{n:07}" for n in range(49_872, 50_000)])
        self.refused("-cat @/d", "IO_ERROR", "Is a directory")

    def test_text(self):
        self.write("z/a.gz", gzip.compress(b"zipped\n"))
        self.write("z/b.bz2", bz2.compress(b"bzipped\n"))
        self.write("z/c", b"plain")
        self.assertEqual(self.dfs("-text -ignoreCrc @/z/*"), ["zipped", "bzipped", "plain"])

    def test_mkdir_and_touchz(self):
        self.refused("-mkdir @/x/y", "PATH_NOT_FOUND")
        self.refused("-mkdir @/d", "PATH_ALREADY_EXISTS", "File exists")
        self.dfs("-mkdir -p @/x/y @/d")
        self.dfs("-touchz @/x/y/new @/x/y/new")
        self.assertEqual((self.root / "x/y/new").read_bytes(), b"")
        self.refused("-touchz @/d/a.txt", "PATH_ALREADY_EXISTS", "Not a zero-length file")

    def test_cp_and_put(self):
        self.dfs("-cp -d @/d @/e")
        self.dfs("-put -l @/d/*.txt @/d/sub/c.txt @")
        self.assertEqual(self.files(), ["a.txt", "c.txt", "d/a.txt", "d/big.bin", "d/sub/c.txt",
                                        "e/a.txt", "e/big.bin", "e/sub/c.txt"])
        for command in "-cp", "-put":
            self.write("target", b"old")
            self.refused(f"{command} @/d/a.txt @/target", "PATH_ALREADY_EXISTS", "File exists")
            self.dfs(f"{command} -f @/d/a.txt @/target")
            self.assertEqual((self.root / "target").read_bytes(), b"one\ntwo\n")

    def test_copies_that_would_lose_or_multiply_files(self):
        before = self.files()
        self.refused("-cp -f @/d/a.txt @/d", "PATH_ALREADY_EXISTS", "Is the source")
        self.refused("-cp @/d @/d/sub", "IO_ERROR", "subdirectory")
        self.refused("-cp @/d/a.txt @/d/big.bin @/nowhere", "PATH_NOT_FOUND")
        self.assertEqual(self.files(), before)

    def test_mv(self):
        self.refused("-mv @/d/a.txt @/d/big.bin", "PATH_ALREADY_EXISTS", "File exists")
        self.dfs("-mv @/d/a.txt @/d/b.txt")
        self.dfs("-mv @/d/b* @/d/sub")
        self.assertEqual(self.files(), ["d/sub/b.txt", "d/sub/big.bin", "d/sub/c.txt"])

    def test_rm(self):
        self.refused("-rm @/d/*", "IO_ERROR", "Is a directory")
        self.refused("-rm @/d/a.txt @/no", "PATH_NOT_FOUND", "No such file or directory")
        self.assertEqual(self.dfs("-rm -f -skipTrash @/d/a.txt @/no"), ["Deleted @/d/a.txt"])
        self.assertEqual(self.dfs("-rm -r @/d/sub"), ["Deleted @/d/sub"])
        self.assertEqual(self.dfs("-rm -R @/d"), ["Deleted @/d"])
        self.assertEqual(self.files(), [])

    def test_rmdir(self):
        (self.root / "empty").mkdir()
        self.refused("-rmdir @/d", "IO_ERROR", "Directory is not empty")
        self.refused("-rmdir @/d/a.txt", "IO_ERROR", "Is not a directory")
        self.dfs("-rmdir --ignore-fail-on-non-empty @/d @/empty")
        self.assertEqual(os.listdir(self.root), ["d"])

    def test_usage(self):
        self.refused("-chmod 777 @", "FEATURE_NOT_SUPPORTED", "-ls -du")
        self.refused("", "FEATURE_NOT_SUPPORTED")
        self.refused("-tail -f @/d/a.txt", "PARSE_SYNTAX_ERROR", "-f is not supported")
        self.refused("-cp @/d", "PARSE_SYNTAX_ERROR", "Usage: DFS -cp")

    def test_nothing_goes_through_a_shell(self):
        self.dfs("-touchz '@/$(id) > x; `y` | z'")
        self.assertIn("$(id) > x; `y` | z", self.files())

    def test_only_allowed_folders_are_in_reach(self):
        (self.root / "out").symlink_to(self.daemon.folder)
        for command in ("-cat @/../../log", "-cat @/out/log", "-ls ..", "-cat ../catalog.db",
                        "-cp @/out/log @/copy", "-cp @/d/a.txt @/out/new", "-mkdir @/out/new",
                        "-rm @/out/log", "-mv @/d @/out/new", "-rm -r @/..", "-rm -r ."):
            self.refused(command, "PATH_NOT_ALLOWED")
        self.assertEqual(sorted(os.listdir(self.daemon.folder)),
                         ["data", "files", "hive-site.xml", "log"])

    def test_a_folder_that_holds_a_table_stays(self):
        self.session.run(f"CREATE TABLE kept USING parquet LOCATION '{self.root}/t/kept' "
                         "AS SELECT 1 AS n")
        for command in "-rm -r @/t", "-rm -r @/t/kept", "-mv @/t @/u":
            self.refused(command, "PATH_NOT_ALLOWED", "kept")
        self.assertEqual(self.session.column("SELECT * FROM kept"), [1])

    def test_a_link_that_leads_in_a_circle(self):
        (self.root / "d/sub/up").symlink_to(self.root / "d")
        for command in "-ls -R @/d", "-du @/d", "-cp @/d @/e":
            self.refused(command, "IO_ERROR", "leads back")
