"""TLS on both transports."""

import ssl
import unittest

from support.client import Connection, ThriftError
from support.daemon import Daemon, wait_until
from support.security import SECRETS, certificate, client_context, hiveconf, openssl, tls_settings

TRANSPORTS = "sasl", "nosasl", "http"
KEYSTORE, PASSWORD = "hive.server2.keystore.path", "hive.server2.keystore.password"


class Talking(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.daemon = cls.enterClassContext(Daemon(*hiveconf(tls_settings()), http=True))

    def test_messages_of_every_size_go_both_ways(self):
        for transport in TRANSPORTS:
            with self.daemon.session(transport=transport, tls=client_context()) as session:
                for size in 1, 3000, 4096, 16300, 16384, 70_000, 1_000_000:
                    self.assertTrue(session.column(f"SELECT '{'x' * size}' AS x") == ["x" * size])
                self.assertTrue(session.column("SELECT repeat('ab', 6000000)") == ["ab" * 6000000])

    def test_a_plain_client_is_told(self):
        for transport in TRANSPORTS:
            with self.assertRaisesRegex(ThriftError, "only TLS.*ssl=true"):
                self.daemon.session(transport=transport)

    def test_a_failed_handshake_is_logged_and_harms_nobody(self):
        for transport in TRANSPORTS:
            with self.assertRaises(ssl.SSLCertVerificationError):
                self.daemon.session(transport=transport,
                                    tls=ssl.create_default_context(cafile=certificate("other")))
        with Connection(self.daemon.port, "nosasl") as connection:
            connection.socket.sendall(b"\x16\x03\x01\x00\x05hello")
        wait_until(lambda: "from 127.0.0.1. TLS failed" in self.daemon.log(), "it is logged")
        self.daemon.session(tls=client_context()).close()


class Settings(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        tls_settings()
        openssl("pkcs12", "-export", "-in", "chain.pem", "-inkey", "server.key", "-out", "all.p12",
                "-passout", "pass:sesame")
        locked = openssl("pkey", "-in", "server.key", "-aes128", "-passout", "pass:sesame")
        (SECRETS / "all.pem").write_text(locked + (SECRETS / "chain.pem").read_text())

    def assert_refused(self, words, settings, *options):
        with self.assertRaisesRegex(AssertionError, words):
            with Daemon(*hiveconf({"hive.server2.use.SSL": "true", **settings}), *options):
                pass

    def test_one_file_in_either_format(self):
        for name in "all.p12", "all.pem":
            settings = {"hive.server2.use.SSL": "true", KEYSTORE: SECRETS / name}
            with Daemon(*hiveconf({**settings, PASSWORD: "sesame"})) as daemon:
                with daemon.session(tls=client_context()) as session:
                    self.assertNotIn("sesame", str(session.run("SET -v").rows))
            self.assert_refused(f"{PASSWORD} is wrong", {**settings, PASSWORD: "barley"})
            self.assert_refused(f"{PASSWORD} is wrong", settings)

    def test_https_in_the_file_outlasts_the_option_for_the_port(self):
        site = SECRETS / "https.xml"
        site.write_text("<configuration><property><name>hive.server2.transport.mode</name>"
                        "<value>https</value></property></configuration>")
        settings = {KEYSTORE: SECRETS / "all.p12", PASSWORD: "sesame"}
        with Daemon("--config", site, *hiveconf(settings), http=True) as daemon:
            daemon.session(transport="http", tls=client_context()).close()
            self.assertRaisesRegex(ThriftError, "only TLS", daemon.session, transport="http")

    def test_what_cannot_be_honoured_stops_the_start(self):
        (SECRETS / "old.jks").write_bytes(b"\xfe\xed\xfe\xed\0\0\0\2" + bytes(100))
        certificate("other")
        for words, settings in (
                (f"needs {KEYSTORE}", {}),
                ("nowhere", {KEYSTORE: SECRETS / "nowhere"}),
                ("keytool", {KEYSTORE: SECRETS / "old.jks"}),
                ("skep.tls.keyPath", {KEYSTORE: SECRETS / "chain.pem"}),
                ("not that of the key", {"skep.tls.keyPath": SECRETS / "other.key",
                                         KEYSTORE: SECRETS / "chain.pem"}),
                ("ciphersuites", {"hive.server2.binary.include.ciphersuites": "x"}),
                ("clientCaPath", {**tls_settings(), "skep.tls.clientCaPath": SECRETS / "old.jks"}),
                ("clientCaPath needs", {"hive.server2.use.SSL": "false",
                                        "skep.tls.clientCaPath": certificate("root")})):
            self.assert_refused(words, settings)
        self.assert_refused("SQL could read", tls_settings(), "--allow-path", SECRETS)

    def test_client_certificates(self):
        settings = {**tls_settings(), "skep.tls.clientCaPath": certificate("root")}
        known, unknown = client_context(), client_context()
        known.load_cert_chain(certificate("client", "root"), SECRETS / "client.key")
        unknown.load_cert_chain(certificate("other"), SECRETS / "other.key")
        with Daemon(*hiveconf(settings), http=True) as daemon:
            for transport in TRANSPORTS:
                daemon.session(transport=transport, tls=known).close()
                for context in unknown, client_context():
                    with self.assertRaises((OSError, EOFError)):
                        daemon.session(transport=transport, tls=context)

    def test_a_version_can_be_refused(self):
        older = client_context()
        older.maximum_version = ssl.TLSVersion.TLSv1_2
        with Daemon(*hiveconf(tls_settings())) as daemon:
            daemon.session(tls=older).close()
        with Daemon(*hiveconf({**tls_settings(), "hive.ssl.protocol.blacklist": "SSLv3, TLSv1.2"})
                    ) as daemon:
            self.assertRaises(OSError, daemon.session, tls=older)
            daemon.session(tls=client_context()).close()

    def test_a_port_without_tls_says_so(self):
        with Daemon(http=True) as daemon:
            for transport in "sasl", "http":
                self.assertRaises(ssl.SSLError, daemon.session, transport=transport,
                                  tls=client_context())
            self.assertEqual(daemon.log().count("does not speak TLS"), 2)
