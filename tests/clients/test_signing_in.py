"""PyHive and impyla sign in, with and without TLS."""

import unittest

import impala.dbapi
from pyhive import hive

from support.daemon import Daemon
from support.security import (QUICK, certificate, file_settings, hiveconf, pam_settings,
                              tls_settings)

LONG_QUERY = f"SELECT current_user(), length('{'x' * 100_000}') AS n"


class Plain(unittest.TestCase):
    tls = False

    @classmethod
    def settings(cls):
        return file_settings()

    @classmethod
    def setUpClass(cls):
        settings = {**QUICK, **cls.settings()}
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


class PamUnderTls(Plain):
    tls = True

    @classmethod
    def settings(cls):
        return {**pam_settings(), **tls_settings()}
