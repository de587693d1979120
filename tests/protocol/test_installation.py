"""The steps of docs/install.md, and the files that are installed beside the programs."""

import re
import subprocess
import unittest
from pathlib import Path

from support.daemon import ROOT, SKEPD, Daemon

PAGES = {"skepd": "skepd.8", "skep": "skep.1", "skep-passwd": "skep-passwd.1"}


class Backup(unittest.TestCase):
    def follow(self, heading, daemon):
        """The daemon's folder stands for /var/lib and /var/backups."""
        text = (ROOT / "docs/install.md").read_text()
        for line in re.search(f"## {heading}\n.*?```sh\n(.*?)```", text, re.S)[1].splitlines():
            if line.startswith("sudo systemctl"):
                getattr(daemon, line.split()[2])()
            else:
                line = re.sub("/var/(lib|backups)", str(daemon.folder), line.removeprefix("sudo "))
                subprocess.run(line.split(), check=True)

    def run_all(self, daemon, *statements):
        with daemon.session() as session:
            return [session.run(sql).rows for sql in statements][-1]

    def test_a_restore_brings_back_what_the_backup_saw_also_under_another_path(self):
        daemon = Daemon()
        daemon.data = daemon.folder / "skep"
        with daemon:
            self.run_all(daemon, "CREATE DATABASE d",
                         "CREATE TABLE d.t (n INT, p STRING) USING parquet PARTITIONED BY (p)",
                         "INSERT INTO d.t VALUES (1, 'a'), (2, 'b/c')",
                         "CREATE FUNCTION twice(n INT) RETURNS INT RETURN 2 * n",
                         "CREATE VIEW v AS SELECT twice(n) AS n, p FROM d.t")
            self.follow("Backup", daemon)
            self.assertEqual((daemon.folder / "skep.tar").stat().st_mode & 0o777, 0o600)
            self.run_all(daemon, "DROP DATABASE d CASCADE", "CREATE TABLE later AS SELECT 1 AS n")
            self.follow("Restore", daemon)
            self.assertEqual(self.run_all(daemon, "SHOW TABLES LIKE 'later'"), [])

            daemon.stop()
            daemon.data = daemon.data.rename(daemon.folder / "moved")
            self.assertEqual(self.run_all(daemon.start(), "INSERT INTO d.t VALUES (3, 'a')",
                                          "SELECT * FROM v ORDER BY n"),
                             [[2, "a"], [4, "b/c"], [6, "a"]])


class Companions(unittest.TestCase):
    def options(self, program):
        text = subprocess.check_output([Path(SKEPD).with_name(program), "--help"], text=True)
        return set(re.findall(r"^ +(?:-., )?(--[\w-]+)", text, re.M))

    def test_the_manual_pages_have_the_programs_options(self):
        for program, page in PAGES.items():
            text = (ROOT / "man" / page).read_text().replace("\\-", "-")
            self.assertEqual(set(re.findall(r" (--[\w-]+)", text)), self.options(program))

    def complete(self, line):
        script = f"""
            . /usr/share/bash-completion/bash_completion; . {ROOT}/conf/completion/skep
            PATH={Path(SKEPD).parent}:$PATH COMP_LINE='{line}' COMP_POINT={len(line)}
            COMP_WORDS=({line}) COMP_CWORD={len(line.split()) - 1}
            _skep "$COMP_WORDS"; echo "${{COMPREPLY[@]}}" """
        return set(subprocess.run(["bash", "-c", script], capture_output=True,
                                  text=True).stdout.split())

    def test_completion(self):
        for program in PAGES:
            self.assertEqual(self.complete(f"{program} --"), self.options(program))
        self.assertEqual(self.complete("skep --outputformat j"), {"json"})
        self.assertEqual(self.complete("skepd --hiveconf skep.memory.li"), {"skep.memory.limit="})

    def test_the_package_is_built_with_what_run_installs(self):
        script = (ROOT / "run").read_text()
        listed = re.findall(r"^(?:build|test)_packages=\((.*?)\)", script, re.M | re.S)
        always_there = {"autoconf", "automake", "gcc", "libc6-dev", "make"}
        control = (ROOT / "debian/control").read_text()
        depends = re.search(r"Build-Depends:(.*?)\n\n", control, re.S)[1]
        self.assertEqual(set(re.findall(r"^ ([^\s,]+)", depends, re.M)) -
                         {"debhelper-compat", "dh-sequence-installsysusers"},
                         set(" ".join(listed).split()) - always_there)
