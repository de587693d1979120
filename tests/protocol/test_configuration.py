"""hive-site.xml as Hive's users have it, --check-config, the init file, and reloading."""

import re
import signal
import socket
import ssl
import subprocess
import tempfile
import unittest
from pathlib import Path

from support.client import SqlError
from support.daemon import PATIENCE, SKEPD, Daemon, wait_until
from support.security import certificate, hiveconf

SQLSTD = "org.apache.hadoop.hive.ql.security.authorization.plugin.sqlstd."
FROM_HIVE = {
    "javax.jdo.option.ConnectionURL": "jdbc:postgresql://db/hive?ssl=true&amp;x=1",
    "javax.jdo.option.ConnectionPassword": "hunter2",
    "hive.execution.engine": "tez",
    "hive.exec.local.scratchdir": "${system:java.io.tmpdir}/${hive.session.id}",
    "hive.exec.pre.hooks": "org.apache.hadoop.hive.ql.hooks.ATSHook",
    "hive.server2.enable.doAs": "true",
    "hive.server2.authentication": "NONE",
    "hive.server2.authentication.ldap.Domain": "example.com",
    "hive.server2.global.init.file.location": "${env:HIVE_CONF_DIR}",
    "hive.server2.builtin.udf.blacklist": "reflect, reflect2, java_method",
    "hive.security.authorization.enabled": "false",
    "hive.security.authorization.manager": SQLSTD + "SQLStdConfOnlyAuthorizerFactory",
    "hive.metastore.sasl.enabled": "false",
    "hive.server2.keystore.path": "",
    "hive.server2.idle.session.timeout": "0ms",
}


def site(properties, more=""):
    """The first property is on line 2."""
    return "<configuration>\n" + "".join(
        f"<property><name>{name}</name><value>{value}</value></property>\n"
        for name, value in properties.items()) + more + "</configuration>"


class ConfigurationTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.file = self.folder / "hive-site.xml"

    def start(self, text, *options, **named):
        self.file.write_text(text)
        return self.enterContext(Daemon("--config", self.file, *options, **named))

    def values(self, daemon, *keys, configuration=None):
        with daemon.session(configuration) as session:
            return [session.run(f"SET {key}").rows[0][1] for key in keys]

    def reload(self, daemon):
        """Returns what it logs meanwhile."""
        known = len(daemon.log())
        daemon.process.send_signal(signal.SIGHUP)
        wait_until(lambda: re.search("Reloaded|Cannot reload", daemon.log()[known:]),
                   "it has reloaded")
        return daemon.log()[known:]


class Reading(ConfigurationTest):
    def test_an_allowed_folder_does_not_give_away_the_servers_own_files(self):
        (self.folder / ".hiverc").write_text("SET a = 1;")
        (self.folder / "notes.txt").write_text("public")
        with self.start(site({}), "--allow-path", self.folder).session() as session:
            self.assertEqual(session.column(f"FROM text.`{self.folder}/notes.txt`"), ["public"])
            for name in ("hive-site.xml", ".hiverc"):
                with self.assertRaisesRegex(SqlError, "among the server's own files"):
                    session.run(f"DFS -cat {self.folder / name}")

    def test_each_source_of_settings_overrides_the_one_before(self):
        self.file.write_text('\ufeff<?xml version="1.0"?><!-- a comment -->' + site(
            {"a": " ${env:WORD}&amp;<![CDATA[<]]> ", "b": "file", "c": "file",
             "d": "${b}/${unknown}"}))
        environment = {"HIVE_CONF_DIR": str(self.folder), "WORD": "word"}
        with Daemon(*hiveconf({"b": "option", "c": "option"}), environment=environment) as daemon:
            self.assertEqual(self.values(daemon, *"abcd", configuration={"c": "connection"}),
                             ["word&<", "option", "connection", "file/${unknown}"])

    def test_includes_final_values_and_references_to_later_properties(self):
        (self.folder / "more.xml").write_text(site({"b": "${c}!", "c": "included", "d": "late"}))
        daemon = self.start(site({"a": "${b}", "c": "early"}, (
            '<property name="d" value="final" final="true"/>'
            '<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="more.xml"/>')))
        self.assertEqual(self.values(daemon, *"acd"), ["included!", "included", "final"])

    def test_a_file_from_hive_works_and_each_idle_key_is_reported_once(self):
        daemon = self.start(site(FROM_HIVE))
        self.assertEqual(self.values(daemon, "hive.execution.engine"), ["tez"])
        self.assertIn("Reloaded", self.reload(daemon))
        log = daemon.log()
        self.assertEqual(log.count("hive-site.xml:4: hive.execution.engine does not apply"), 1)
        self.assertEqual(log.count("doAs does not apply: files are always read"), 1)
        self.assertNotIn("hunter2", log)
        self.assertNotIn("idle.session.timeout", log)


class Checking(ConfigurationTest):
    def check(self, text, *options):
        self.file.write_text(text)
        command = [SKEPD, "--data-dir", self.folder / "data", "--config", self.file, *options]
        return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)

    def assert_mistake(self, text, pattern, options=("--check-config",)):
        ended = self.check(text, *options)
        self.assertEqual(ended.returncode, 1, ended.stderr)
        self.assertRegex(ended.stderr, pattern)

    def test_a_sound_file_passes_and_nothing_is_opened(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            ended = self.check(site(FROM_HIVE), "--check-config", "--port",
                               str(taken.getsockname()[1]))
        self.assertEqual(ended.returncode, 0, ended.stderr)
        self.assertFalse((self.folder / "data").exists())

    def test_a_mistake_has_its_file_line_and_nearest_key(self):
        for properties, pattern in (
                ({"spark.sql.ansi.enabled": "maybe"}, "true or false"),
                ({"spark.sql.dialect": "${env:SKEP_UNSET}"}, "SKEP_UNSET"),
                ({"b": "x${b}"}, "refers to itself"),
                ({"skep.memory.maximum": "1g"}, "nearest is skep.memory.limit"),
                ({"hive.server2.thrift.prot": "1"}, "mean hive.server2.thrift.port")):
            self.assert_mistake(site({"a": "1", **properties}), f"hive-site.xml:3: .*{pattern}")

    def test_a_malformed_file(self):
        for text, pattern in (("<configuration>\n<property>", "hive-site.xml:2:"),
                              ("<configuration><name/></configuration>", "<name>"),
                              (site({}, '<xi:include href="absent.xml"/>'), "absent.xml"),
                              (site({}, '<xi:include href="hive-site.xml"/>'), "include itself")):
            self.assert_mistake(text, pattern)

    def test_the_files_that_settings_name_are_read(self):
        self.assert_mistake(site({"hive.server2.use.SSL": "true",
                                  "hive.server2.keystore.path": "/absent.pem"}), "absent.pem")
        self.assert_mistake(site({"hive.server2.global.init.file.location": "/absent"}), "absent")

    def test_security_that_cannot_be_honoured_stops_the_start(self):
        for key, value, more in (
                ("hive.server2.use.ssl", "true", {}),
                ("hive.server2.authenticaton", "LDAP", {}),
                ("hive.server2.session.hook", "org.apache.sentry.Hook", {}),
                ("hive.security.command.whitelist", "set,reset", {}),
                ("hive.server2.builtin.udf.blacklist", "reflect,md5", {}),
                ("hive.server2.authentication.ldap.customLDAPQuery", "(a=b)",
                 {"hive.server2.authentication": "ldap"})):
            self.assert_mistake(site({key: value, **more}), f"hive-site.xml:2: .*{key}", options=())


class InitFile(ConfigurationTest):
    def test_each_session_runs_it_and_the_client_has_the_last_word(self):
        (self.folder / ".hiverc").write_text(
            "\ufeff-- don't; run\r\nSET a=file;\r\nSET b=file; ;\nCREATE DATABASE IF NOT EXISTS d;"
            "CREATE DATABASE IF NOT EXISTS e; USE d;\nCREATE TEMPORARY VIEW v AS SELECT ';' AS c")
        daemon = self.start(site({}), http=True)
        for transport in "sasl", "http":
            with daemon.session({"set:hiveconf:b": "client"}, transport) as session:
                result = session.run("SELECT '${a}${b}', current_database(), c FROM v")
                self.assertEqual(result.rows, [["fileclient", "d", ";"]])
        with daemon.session({"use:database": "e"}) as session:
            self.assertEqual(session.column("SELECT current_database()"), ["e"])

    def test_a_failure_refuses_the_session_until_a_reload_mends_it(self):
        script = self.folder / "start.sql"
        script.write_text("SET a=1;\n\n/* next: */\nUSE absent;\n")
        daemon = self.start(site({"hive.server2.global.init.file.location": script}))
        with self.assertRaisesRegex(SqlError, "start.sql:4: .*absent"):
            daemon.session()
        script.write_text("SET a=2")
        self.reload(daemon)
        self.assertEqual(self.values(daemon, "a"), ["2"])


class Reloading(ConfigurationTest):
    ZONE, SESSIONS, BUFFER = ("spark.sql.session.timeZone", "skep.server.maxSessions",
                              "skep.result.bufferSize")

    def test_limits_change_at_once_defaults_for_new_sessions_and_the_rest_not(self):
        daemon = self.start(site({self.ZONE: "UTC", self.BUFFER: "1MB", "a": "1"}),
                            "--hiveconf", "a=option")
        with daemon.session() as early:
            self.file.write_text(
                site({self.ZONE: "Asia/Tokyo", self.SESSIONS: "2", self.BUFFER: "2MB", "a": "2"}))
            self.assertIn(f"{self.BUFFER} has changed, which needs a restart", self.reload(daemon))
            self.assertEqual(self.values(daemon, self.ZONE, self.BUFFER, "a"),
                             ["Asia/Tokyo", "1MB", "option"])
            self.assertEqual(early.column("SELECT current_timezone()"), ["UTC"])
            self.assertEqual(early.run(f"SET {self.SESSIONS}").rows[0][1], "2")
            with daemon.session(), self.assertRaisesRegex(SqlError, self.SESSIONS):
                daemon.session()

    def test_a_mistake_changes_nothing(self):
        daemon = self.start(site({self.ZONE: "UTC"}))
        self.file.write_text(site({self.ZONE: "Asia/Tokyo", self.SESSIONS: "many"}))
        self.assertRegex(self.reload(daemon), "Cannot reload: .*hive-site.xml:3")
        self.assertEqual(self.values(daemon, self.ZONE), ["UTC"])

    def test_new_connections_get_the_new_certificate(self):
        def install(name):
            identity.write_text(certificate(name).read_text() +
                                certificate(name).with_suffix(".key").read_text())

        def connect(name):
            return daemon.session(tls=ssl.create_default_context(cafile=certificate(name)))

        identity = self.folder / "identity.pem"
        install("old")
        daemon = self.start(site({"hive.server2.use.SSL": "true",
                                  "hive.server2.keystore.path": identity}))
        with connect("old") as early:
            install("new")
            self.assertIn("Reloaded", self.reload(daemon))
            identity.write_text("half written")
            self.assertIn("Cannot reload", self.reload(daemon))
            with connect("new") as late:
                self.assertEqual(early.column("SELECT 1") + late.column("SELECT 2"), [1, 2])
