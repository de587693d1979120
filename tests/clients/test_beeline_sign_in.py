"""beeline signs in by every method, on both transports, with and without TLS.

A JVM is slow to start, so one script makes every connection, and the tests read its output.
"""

import base64
import http.client
import http.server
import re
import subprocess
import threading
import unittest

from support.daemon import PATIENCE, ROOT, Daemon
from support.directory import READER, directory
from support.kerberos import SERVICE, Realm
from support.security import (QUICK, SECRETS, certificate, file_settings, hiveconf, pam_settings,
                              tls_settings)

HTTP = ";transportMode=http;httpPath=cliservice"
WORDS = {"FILE": "builder", "PAM": "builder", "LDAP": "bob-word"}
METHODS = *WORDS, "KERBEROS"
WAYS = [(transport, tls) for transport in ("binary", "http") for tls in (False, True)]
SHORT = "SELECT concat(current_user(), '-is-in')"
# More than a frame of SASL, or a record of TLS, each way.
LONG = ("SELECT concat(current_user(), '-is-in'), "
        f"repeat('y', 200000), length('{'x' * 70000}')")


def trust_store():
    store = SECRETS / "trusted.jks"
    subprocess.run(["keytool", "-importcert", "-noprompt", "-file", certificate("root"),
                    "-keystore", store, "-storetype", "JKS", "-storepass", "public"],
                   check=True, capture_output=True)
    return f";ssl=true;sslTrustStore={store};trustStorePassword=public"


class Meddler(http.server.BaseHTTPRequestHandler):
    """Passes requests on over one connection, once the server's `meddle` has changed them."""

    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body, headers = self.rfile.read(int(self.headers["Content-Length"])), dict(self.headers)
        self.server.meddle(headers, body)
        self.server.onward.request("POST", self.path, body, headers)
        response = self.server.onward.getresponse()
        self.send_response_only(response.status)
        for name, value in response.getheaders():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.read())


def alter_the_cookie(headers, body):
    if "Cookie" in headers and "Authorization" not in headers:
        headers["Cookie"] = headers["Cookie"].replace("bob", "hue")


def borrow_the_handle(headers, body):
    if b"ExecuteStatement" in body:
        headers["Authorization"] = "Basic " + base64.b64encode(b"hue:gateway").decode()


class Beeline(unittest.TestCase):
    @classmethod
    def start(cls, settings):
        return cls.enterClassContext(Daemon(*hiveconf({**QUICK, **settings}), http=True,
                                            environment=cls.realm.environment))

    @classmethod
    def meddled_url(cls, daemon, meddle):
        relay = cls.enterClassContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Meddler))
        relay.meddle = meddle
        relay.onward = http.client.HTTPConnection("127.0.0.1", daemon.http_port)
        cls.addClassCleanup(relay.onward.close)
        threading.Thread(target=relay.serve_forever).start()
        cls.addClassCleanup(relay.shutdown)
        return f"jdbc:hive2://localhost:{relay.server_port}/{HTTP}"

    @classmethod
    def url(cls, daemon, transport="binary", tls=False):
        port, options = (daemon.http_port, HTTP) if transport == "http" else (daemon.port, "")
        return f"jdbc:hive2://localhost:{port}/{options}{cls.tls_options if tls else ''}"

    @classmethod
    def attempts_at(cls, method, url):
        """Each attempt's name, and its URL, user and password."""
        if method == "KERBEROS":
            return {"right": f"{url};principal=hive/_HOST@SKEP.TEST nobody x",
                    "wrong": f"{url};principal=other/localhost@SKEP.TEST bob x",
                    "empty": f"{url} bob x", "noSasl": f"{url};auth=noSasl bob x"}
        word = WORDS[method]
        attempts = {"right": f"{url} bob {word}", "wrong": f"{url} bob wrong",
                    "empty": f'{url} bob ""', "wildcard": f"{url} b* {word}",
                    "filter": f"{url} bob)(uid=bob {word}"}
        if method != "FILE":
            attempts["expired"] = f"{url} old old-word"
        if HTTP not in url:
            attempts["noSasl"] = f"{url};auth=noSasl bob {word}"
        return attempts

    @classmethod
    def list_attempts(cls):
        ldap = {f"hive.server2.authentication.ldap.{key}": value
                for key, value in {"url": cls.enterClassContext(directory())[0], **READER}.items()}
        settings = {"FILE": file_settings(), "PAM": pam_settings(),
                    "LDAP": {"hive.server2.authentication": "LDAP", **ldap},
                    "KERBEROS": cls.realm.settings()}
        cls.daemons = {(method, tls): cls.start({**settings[method], **(tls_settings() if tls
                                                                        else {})})
                       for method in METHODS for tls in (False, True)}
        attempts = {}
        for method in METHODS:
            for transport, tls in WAYS:
                url = cls.url(cls.daemons[method, tls], transport, tls)
                for name, words in cls.attempts_at(method, url).items():
                    attempts[name, method, transport, tls] = words, SHORT
        for level in "auth-int", "auth-conf":
            url = f"{cls.url(cls.start(cls.realm.settings(level)))};principal={SERVICE}"
            attempts[level, ] = f"{url} x x", LONG
            attempts["less than", level] = f"{url};saslQop=auth x x", SHORT
        for meddle in alter_the_cookie, borrow_the_handle:
            url = cls.meddled_url(cls.daemons["FILE", False], meddle)
            attempts[meddle, ] = f"{url} bob builder", SHORT
        cls.forgetful = cls.start({**file_settings(),
                                   "hive.server2.thrift.http.cookie.max.age": "1ms"})
        attempts["old cookie", ] = (f"{cls.url(cls.forgetful, 'http')} bob builder",
                                    f"{SHORT} FROM range(50)")
        return attempts

    @classmethod
    def setUpClass(cls):
        cls.realm, cls.tls_options = cls.enterClassContext(Realm()), trust_store()
        attempts = cls.list_attempts()
        script = cls.realm.folder / "script.sql"
        script.write_text("".join(f"!connect {words}\n{sql};\n!closeall\n"
                                  for words, sql in attempts.values()))
        (cls.realm.folder / "core-site.xml").write_text(
            "<configuration><property><name>hadoop.security.authentication</name>"
            "<value>kerberos</value></property></configuration>")
        options = ("-XX:TieredStopAtLevel=1 -XX:+UseSerialGC "
                   f"-Djava.security.krb5.conf={cls.realm.configuration}")
        output = subprocess.run(
            [ROOT / "tests/support/peers", "beeline", "-f", script, "--force=true",
             "--outputformat=csv2"], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT, text=True, timeout=10 * PATIENCE,
            env={**cls.realm.kinit("bob"), "SPARK_BEELINE_OPTS": options,
                 "HADOOP_CONF_DIR": str(cls.realm.folder)}).stdout
        sections = output.split("> Connecting to ")[1:]
        cls.outputs = dict(zip(attempts, sections, strict=True))

    def assert_says(self, attempt, pattern, gets_in):
        output = self.outputs[attempt]
        self.assertTrue(re.search(pattern, output) and ("bob-is-in" in output) == gets_in,
                        f"{attempt}: {output[-1500:]}")

    def test_every_method_admits_the_right_user(self):
        for method in METHODS:
            for way in WAYS:
                self.assert_says(("right", method, *way), "Connected to", True)

    def test_every_other_attempt_is_refused(self):
        refused = [key for key in self.outputs if len(key) == 4 and key[0] != "right"]
        self.assertGreater(len(refused), 70)
        for attempt in refused:
            self.assert_says(attempt, "401" if attempt[2] == "http" else
                             "password is wrong|ticket was refused|authentication asks", False)
        self.assertIn("account has expired", self.daemons["PAM", True].log())

    def test_kerberos_signs_or_encrypts(self):
        for level in "auth-int", "auth-conf":
            self.assert_says((level,), ",y{200000},70000", True)
            self.assert_says(("less than", level), "No common protection", False)

    def test_a_bad_cookie_is_refused_and_the_password_sent_again(self):
        self.assert_says((alter_the_cookie,), "Connected to", True)
        self.assertIn("The cookie was altered", self.daemons["FILE", False].log())
        self.assert_says(("old cookie",), "50 rows", True)
        self.assertIn("The cookie has expired", self.forgetful.log())

    def test_another_user_s_handle_is_refused(self):
        self.assert_says((borrow_the_handle,), "belongs to another user", False)
