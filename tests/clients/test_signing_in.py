"""beeline, PyHive and impyla sign in, with and without TLS."""

import os
import subprocess
import unittest

import impala.dbapi
from pyhive import hive

from support.daemon import PATIENCE, ROOT, Daemon
from support.security import (QUICK, SECRETS, certificate, file_settings, hiveconf, pam_settings,
                              tls_settings)

LONG_QUERY = f"SELECT current_user(), length('{'x' * 100_000}') AS n"


class Plain(unittest.TestCase):
    tls = False

    @classmethod
    def settings(cls):
        return file_settings()

    @classmethod
    def setUpClass(cls):
        """A cookie expires under JDBC again and again, and it must send its password anew."""
        settings = {**QUICK, **cls.settings(), "hive.server2.thrift.http.cookie.max.age": "50ms"}
        cls.daemon = cls.enterClassContext(Daemon(*hiveconf(settings), http=True))

    def assert_needs_the_password(self, connect):
        connection = connect("builder")
        cursor = connection.cursor()
        cursor.execute(LONG_QUERY)
        self.assertEqual([tuple(row) for row in cursor.fetchall()], [("bob", 100_000)])
        cursor.close()
        connection.close()
        failures = self.daemon.log().count("Failed sign-in")
        with self.assertRaises(Exception):
            connect("wrong").cursor()
        self.assertGreater(self.daemon.log().count("Failed sign-in"), failures)

    def test_pyhive(self):
        if not self.tls:  # it has no option for TLS on the binary port
            self.assert_needs_the_password(lambda password: hive.connect(
                "127.0.0.1", self.daemon.port, auth="CUSTOM", username="bob", password=password))
        self.assert_needs_the_password(lambda password: hive.connect(
            "127.0.0.1", self.daemon.http_port, scheme="https" if self.tls else "http",
            username="bob", password=password))

    def test_impyla(self):
        """It cannot check a certificate over HTTP."""
        authority = str(certificate("root")) if self.tls else None
        for port, ca_cert in (self.daemon.port, authority), (self.daemon.http_port, None):
            self.assert_needs_the_password(lambda password: impala.dbapi.connect(
                "localhost", port, auth_mechanism="PLAIN", user="bob", password=password,
                use_http_transport=port == self.daemon.http_port, http_path="cliservice",
                use_ssl=self.tls, ca_cert=ca_cert, retries=1))

    def url_options(self):
        return ""

    def test_beeline(self):
        binary = f"jdbc:hive2://localhost:{self.daemon.port}/{self.url_options()}"
        http = (f"jdbc:hive2://localhost:{self.daemon.http_port}/{self.url_options()}"
                ";transportMode=http;httpPath=cliservice")
        script = self.daemon.folder / "script.sql"
        script.write_text("".join(
            f"!connect {url} bob wrong\n!connect {url} bob builder\n"
            f"SELECT concat(current_user(), '-{name}-', id) FROM range(1500);\n"
            for name, url in (("binary", binary), ("http", http))))
        output = subprocess.run(
            [ROOT / "tests/support/peers", "beeline", "-f", script, "--force=true",
             "--outputformat=csv2"], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT, text=True, timeout=3 * PATIENCE,
            env={**os.environ, "SPARK_BEELINE_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
        ).stdout
        for expected in "password is wrong", "401", "bob-binary-1499", "bob-http-1499":
            self.assertTrue(expected in output, f"{expected} is not in {output[-3000:]}")
        self.assertIn("The cookie has expired", self.daemon.log())


class PamUnderTls(Plain):
    tls = True

    @classmethod
    def settings(cls):
        return {**pam_settings(), **tls_settings()}

    def url_options(self):
        store = SECRETS / "trusted.jks"
        if not store.exists():
            subprocess.run(["keytool", "-importcert", "-noprompt", "-file", certificate("root"),
                            "-keystore", store, "-storetype", "JKS", "-storepass", "public"],
                           check=True, capture_output=True)
        return f";ssl=true;sslTrustStore={store};trustStorePassword=public"
