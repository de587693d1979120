"""Passwords from a file and from PAM, handles' owners, proxies, cookies and guessing."""

import base64
import http.client
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import wire
from support.client import Connection, Operation, SqlError, ThriftError
from support.daemon import PATIENCE, Daemon, wait_until
from support.security import (PASSWORDS, QUICK, SECRETS, SKEP_PASSWD, SignInChecks, client_context,
                              file_settings, hiveconf, pam_settings, tls_settings, write_passwords)

OPEN_SESSION = wire.message("OpenSession", {1: {1: 9}})
PROXY = "hive.server2.proxy.user"


def basic(user, password):
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


class SignInTest(SignInChecks, unittest.TestCase):
    def start(self, settings, **options):
        return self.enterContext(Daemon(*hiveconf({**QUICK, **settings}), http=True, **options))

    def assert_refused(self, words, settings, *options):
        with self.assertRaisesRegex(AssertionError, words):
            with Daemon(*hiveconf(settings), *options):
                pass

    def connect(self, daemon):
        connection = http.client.HTTPConnection("127.0.0.1", daemon.http_port, timeout=PATIENCE)
        self.addCleanup(connection.close)
        return connection

    def post(self, connection, message=OPEN_SESSION, **headers):
        connection.request("POST", "/cliservice", message,
                           {"Content-Type": "application/x-thrift", **headers})
        response = connection.getresponse()
        response.body = response.read()
        return response

    def earn_cookie(self, daemon, user="bob"):
        connection = self.connect(daemon)
        first, second = (self.post(connection, Authorization=basic(user, PASSWORDS[user]))
                         for _ in range(2))
        self.assertNotIn("Set-Cookie", first.headers)
        return second.headers["Set-Cookie"]


class WithAFile(SignInTest):
    @classmethod
    def setUpClass(cls):
        settings = {**QUICK, **file_settings(),
                    "skep.authentication.proxyUsers": " hue: alice, carol ; alice:*"}
        cls.daemon = cls.enterClassContext(Daemon(*hiveconf(settings), http=True))

    def session(self, user, configuration=None, **options):
        return self.daemon.session(configuration, user=user, password=PASSWORDS[user], **options)

    def test_the_right_password(self):
        for user in PASSWORDS:
            self.assert_signs_in(self.daemon, user)

    def test_every_wrong_one_gets_the_same_answer_and_its_cause_is_logged(self):
        for user, password in (("bob", "hunter2"), ("bob", ""), ("bob", "builder "), ("bo", "x"),
                               ("Bob", "builder"), ("bob", PASSWORDS["hue"]), ("", "builder"),
                               ("# users", "x"), ("bob\nskepd", "x"), ("b" * 9000, "x"),
                               ("bob", "x" * 9000)):
            self.assert_cannot_sign_in(self.daemon, user, password)
        log = self.daemon.log()
        self.assertIn("Failed sign-in from 127.0.0.1 as 'bob': The password is wrong.", log)
        self.assertIn("as 'bo': There is no such user.", log)
        self.assertIn("as 'bob skepd'", log)
        self.assertNotIn("hunter2", log)

    def test_a_nul_does_not_cut_a_password_short(self):
        self.assert_cannot_sign_in(self.daemon, "bob", "builder\0x", "does not hold|only Basic")

    def test_there_is_no_way_round(self):
        with self.assertRaisesRegex(ThriftError, "hive.server2.authentication.*noSasl"):
            self.session("bob", transport="nosasl")
        response = self.post(self.connect(self.daemon))
        self.assertEqual((response.status, response.headers["WWW-Authenticate"]),
                         (401, 'Basic realm="Skep"'))

    def test_each_request_on_a_connection_is_checked(self):
        for headers in {}, {"Authorization": basic("bob", "x")}:
            connection = self.connect(self.daemon)
            self.assertEqual(self.post(connection, Authorization=basic("bob", "builder")).status,
                             200)
            self.assertEqual(self.post(connection, **headers).status, 401)

    def test_the_refusal_does_not_wait_for_the_body(self):
        with socket.create_connection(("127.0.0.1", self.daemon.http_port), PATIENCE) as client:
            client.sendall(b"POST /cliservice HTTP/1.1\r\nContent-Type: application/x-thrift\r\n"
                           b"Expect: 100-continue\r\nContent-Length: 90000000\r\n"
                           b"Authorization: %s\r\n\r\n" % basic("bob", "x").encode())
            self.assertEqual(client.recv(12), b"HTTP/1.1 401")

    def test_the_name_in_open_session_counts_for_nothing(self):
        with Connection(self.daemon.port, user="bob", password="builder") as connection:
            handle = connection.call("OpenSession", {1: 9, 2: "alice"})[3]
            response = connection.call("ExecuteStatement", {1: handle, 2: "SELECT current_user()"})
            self.assertEqual(Operation(connection, response[2]).fetch(), [["bob"]])

    def test_a_handle_works_only_for_its_owner(self):
        with self.session("alice") as owner, owner.start("SELECT 7") as operation:
            for transport in "sasl", "http":
                with self.session("bob", transport=transport) as stranger:
                    for method, request in (("ExecuteStatement", {1: owner.handle, 2: "SELECT 1"}),
                                            ("GetTables", {1: owner.handle}),
                                            ("CloseSession", {1: owner.handle}),
                                            ("FetchResults", operation.fetch_request()),
                                            ("CancelOperation", {1: operation.handle}),
                                            ("CloseOperation", {1: operation.handle})):
                        with self.assertRaisesRegex(SqlError, "belongs to another user"):
                            stranger.connection.call(method, request)
            with self.session("alice", transport="http") as again:
                self.assertEqual(Operation(again.connection, operation.handle).fetch(), [[7]])

    def test_only_listed_proxies_act_for_others(self):
        def ways(other):
            return ({"configuration": {PROXY: other}}, {"acts_for": other},
                    {"configuration": {f"set:hiveconf:{PROXY}": other}},
                    {"acts_for": other, "transport": "http"})

        for user, other in ("hue", "carol"), ("alice", "anybody"), ("bob", "bob"):
            for way in ways(other):
                with self.session(user, **way) as session:
                    self.assertEqual(session.column("SELECT current_user()"), [other])
        for user, other in ("hue", "bob"), ("bob", "alice"), ("hue", "*"):
            for way in ways(other):
                with self.assertRaisesRegex(SqlError, "skep.authentication.proxyUsers"):
                    self.session(user, **way)

    def test_a_gateway_keeps_its_users_handles_apart(self):
        with self.session("hue", transport="http", acts_for="alice") as session:
            with self.session("hue", transport="http", acts_for="carol") as other:
                with self.assertRaisesRegex(SqlError, "belongs to another user"):
                    other.connection.call("CloseSession", {1: session.handle})

    def test_a_session_cannot_change_the_rules(self):
        with self.assertRaisesRegex(SqlError, "cannot change"):
            self.session("bob", {"skep.authentication.proxyUsers": "bob:*"})

    def test_a_cookie_stands_for_its_user(self):
        cookie = self.earn_cookie(self.daemon)
        self.assertIn("HttpOnly", cookie)
        self.assertNotIn("Secure", cookie)
        connection = self.connect(self.daemon)
        for user, expected in ("bob", b"Spark SQL"), ("alice", b"another user"):
            with self.session(user) as session:
                message = wire.message("GetInfo", {1: {1: session.handle, 2: 17}})
                response = self.post(connection, message, Cookie=f"other=1; {cookie}")
                self.assertIn(expected, response.body)
                self.assertNotIn("Set-Cookie", response.headers)

    def test_an_altered_cookie_is_refused(self):
        name, value = self.earn_cookie(self.daemon).split(";")[0].split("=")
        for altered in (value.replace("bob", "hue"), "9" + value, value[:-1], value + "0", "",
                        value.rpartition("&")[0] + "&", "&"):
            response = self.post(self.connect(self.daemon), Cookie=f"{name}={altered}")
            self.assertEqual(response.status, 401, altered)
        self.assertIn("Refused a cookie from 127.0.0.1", self.daemon.log())


class Settings(SignInTest):
    def test_over_tls(self):
        daemon = self.start({**file_settings(), **tls_settings()})
        self.assert_signs_in(daemon, "alice", tls=client_context())
        self.assert_cannot_sign_in(daemon, "alice", "x", tls=client_context())
        self.assert_cannot_sign_in(daemon, "alice", PASSWORDS["alice"], "only TLS")

    def test_cookies_expire_or_are_turned_off(self):
        daemon = self.start({**file_settings(), "hive.server2.thrift.http.cookie.max.age": "20ms"})
        cookie = self.earn_cookie(daemon)
        wait_until(lambda: b"expired" in self.post(self.connect(daemon), Cookie=cookie).body,
                   "the cookie expires")
        other = self.start({**file_settings(),
                            "hive.server2.thrift.http.cookie.auth.enabled": "false"})
        self.assertIn(b"altered", self.post(self.connect(other), Cookie=cookie).body)
        self.assertIsNone(self.earn_cookie(other))

    def test_a_failure_holds_back_even_the_right_password(self):
        """The delay outlasts the time to sign in, so a client that is held back is dropped."""
        daemon = self.start({**file_settings(), "skep.authentication.failureDelay": "1h",
                             "hive.server2.thrift.login.timeout": "1s"})
        self.assert_signs_in(daemon, "bob")
        for transport, password in ("sasl", "x"), ("http", "builder"):
            with self.assertRaises((EOFError, ConnectionError)):
                daemon.session(transport=transport, user="bob", password=password)
        self.assertEqual(daemon.log().count("Failed sign-in"), 1)

    def test_the_file_is_read_anew_and_only_http_remembers(self):
        path = SECRETS / "changing"
        remembering = self.start(write_passwords(path, {"bob": "old"}))
        forgetting = self.start({**write_passwords(path, {"bob": "old"}),
                                 "skep.authentication.cacheTime": "0"})
        for daemon in remembering, forgetting:
            self.assert_signs_in(daemon, "bob", "old")
        write_passwords(path, {"bob": "new"})
        self.assert_cannot_sign_in(forgetting, "bob", "old")
        self.assert_signs_in(remembering, "bob", "new")
        self.assertRaises(ThriftError, remembering.session, user="bob", password="old")
        remembering.session(transport="http", user="bob", password="old").close()
        path.unlink()
        self.assert_cannot_sign_in(forgetting, "bob", "new", "cannot check passwords now")

    def test_a_file_that_is_not_safe_stops_the_start(self):
        self.assert_refused("needs skep.authentication.file",
                            {"hive.server2.authentication": "FILE"})
        self.assert_refused("SQL could read", file_settings(), "--allow-write", SECRETS)
        self.assert_refused("SQL could read",
                            {**file_settings(), "spark.sql.warehouse.dir": SECRETS})
        self.assert_refused("PROXY:USER", {"skep.authentication.proxyUsers": "hue"})
        path = SECRETS / "unsafe"
        settings = write_passwords(path, {})
        for line in "bob:builder", "bob:", "bob", "bob:$1$salt$md5":
            path.write_text(f"\n{line}\n")
            self.assert_refused("unsafe:2:", settings)
        path.chmod(0o644)
        self.assert_refused("chmod 640", settings)

    def test_passwords_leave_loopback_only_under_tls(self):
        everywhere = {**file_settings(), "hive.server2.thrift.bind.host": "0.0.0.0"}
        self.assert_refused("use.SSL.*skep.allow.cleartext",
                            {**everywhere, "skep.allow.unauthenticated": "true"})
        if subprocess.run(["unshare", "--net", "true"], capture_output=True).returncode != 0:
            self.skipTest("network namespaces are not allowed here")
        for permit in tls_settings(), {"skep.allow.cleartext": "true"}:
            daemon = self.start({**everywhere, **permit}, wrapper=("unshare", "--net"))
            self.assertIn("Listening at jdbc:hive2://0.0.0.0", daemon.log())

    def test_admitting_everybody_does_not_turn_passwords_off(self):
        daemon = self.start({**file_settings(), "skep.allow.unauthenticated": "true"})
        self.assert_cannot_sign_in(daemon, "bob", "x")


class Pam(SignInTest):
    SERVICES = "hive.server2.authentication.pam.services"

    def test_passwords(self):
        daemon = self.start(pam_settings())
        self.assert_signs_in(daemon, "bob")
        for user, password in ("bob", "x"), ("bob", ""), ("nobody", "builder"):
            self.assert_cannot_sign_in(daemon, user, password)
        self.assertIn("The PAM service skep says", daemon.log())

    def test_every_service_must_accept_the_account(self):
        daemon = self.start({**pam_settings(), self.SERVICES: "skep, expired"})
        self.assert_cannot_sign_in(daemon, "bob", "builder")

    def test_a_missing_service_stops_the_start(self):
        for services in "", "skep,misspelt":
            self.assert_refused(self.SERVICES, {**pam_settings(), self.SERVICES: services})


class PasswordCommand(SignInTest):
    def setUp(self):
        self.path = Path(self.enterContext(tempfile.TemporaryDirectory()), "passwords")

    def passwd(self, *arguments, typed="", status=0):
        ended = subprocess.run([SKEP_PASSWD, self.path, *arguments], input=typed, text=True,
                               capture_output=True, timeout=PATIENCE)
        self.assertEqual(ended.returncode, status, ended.stderr)
        return ended.stderr

    def test_it_adds_changes_and_removes_users_of_a_running_server(self):
        self.passwd("bob", typed="old\n")
        self.assertEqual(self.path.stat().st_mode & 0o777, 0o600)
        self.path.chmod(0o640)
        daemon = self.start({**file_settings(), "skep.authentication.file": self.path})
        self.passwd("bobby", typed="other")
        self.passwd("bob", typed="new \u00e9\r\n")
        self.assert_signs_in(daemon, "bob", "new \u00e9")
        self.assert_cannot_sign_in(daemon, "bob", "old")
        self.passwd("--delete", "bobby")
        self.assert_cannot_sign_in(daemon, "bobby", "other")
        self.assertRegex(self.path.read_text(), r"\Abob:\$\S+\n\Z")
        self.assertEqual(self.path.stat().st_mode & 0o777, 0o640)

    def test_mistakes_change_nothing(self):
        self.path.write_text("notes\n")
        self.assertIn("a file and a user", self.passwd(status=2))
        self.assertIn("no colon", self.passwd("a:b", typed="x", status=1))
        self.assertIn("1 to 511 bytes", self.passwd("bob", typed="\n", status=1))
        self.assertIn("no user bob", self.passwd("--delete", "bob", status=1))
        self.assertIn("passwords:1:", self.passwd("bob", typed="x", status=1))
        self.assertEqual(self.path.read_text(), "notes\n")
