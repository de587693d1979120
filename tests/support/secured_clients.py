"""What every client on Skep's own library must do with TLS and Kerberos."""

from .daemon import Daemon
from .kerberos import SERVICE, Realm
from .security import QUICK, SECRETS, certificate, file_settings, hiveconf, openssl, tls_settings

TRANSPORTS = "binary", "http"
WHO = "SELECT current_user()"
LONG_TEXT = "long" * 200_000


class SecuredClientChecks:
    """For a TestCase whose `ask(host, port, transport, options, sql, environment)` returns the
    client's answer, or its error, as text. The options have the names of a JDBC URL's."""

    def start(self, settings, environment=None):
        return self.enterContext(Daemon(*hiveconf({**QUICK, **settings}), http=True,
                                        environment=environment))

    def assert_says(self, words, daemon, sql=WHO, host="localhost", transports=TRANSPORTS,
                    environment=None, **options):
        for transport in transports:
            port = daemon.http_port if transport == "http" else daemon.port
            answer = self.ask(host, port, transport, options, sql, environment)
            self.assertTrue(words in answer, f"by {transport}: {answer[:500]}")

    def test_tls_checks_the_authority_and_the_host(self):
        elsewhere = {"hive.server2.thrift.bind.host": "127.0.0.2"}
        daemon = self.start({**file_settings(), **tls_settings()})
        bob = {"user": "bob", "password": "builder", "ssl": "true"}
        root = certificate("root")
        openssl("pkcs12", "-export", "-nokeys", "-in", root, "-out", "root.p12", "-passout",
                "pass:public")
        self.assert_says(LONG_TEXT, daemon, f"SELECT '{LONG_TEXT}' s", sslTrustStore=root, **bob)
        self.assert_says("bob", daemon, host="127.0.0.1", sslTrustStore=SECRETS / "root.p12",
                         trustStorePassword="public", **bob)
        self.assert_says("is not trusted", daemon, **bob)
        self.assert_says("is not trusted", daemon, sslTrustStore=certificate("other"), **bob)
        self.assert_says("SSL is not turned on", daemon, sslTrustStore=root)
        self.assert_says("IP address mismatch", self.start({**tls_settings(), **elsewhere}),
                         host="127.0.0.2", sslTrustStore=root, **bob)
        misnamed = certificate("misnamed", "root", names="DNS:elsewhere.test")
        self.assert_says("hostname mismatch", self.start(
            {**tls_settings(), "hive.server2.keystore.path": misnamed,
             "skep.tls.keyPath": misnamed.with_suffix(".key")}), sslTrustStore=root, **bob)

    def test_a_client_certificate(self):
        daemon = self.start({**tls_settings(), "skep.tls.clientCaPath": certificate("root")})
        openssl("pkcs12", "-export", "-in", certificate("client", "root"), "-inkey", "client.key",
                "-out", "client.p12", "-passout", "pass:private")
        trust = {"ssl": "true", "sslTrustStore": certificate("root")}
        self.assert_says("42", daemon, "SELECT 6 * 7", sslKeyStore=SECRETS / "client.p12",
                         keyStorePassword="private", **trust)
        self.assert_says("Cannot", daemon, **trust)

    def test_kerberos(self):
        realm = self.enterContext(Realm())
        alice = {"environment": realm.kinit("alice"), "principal": "hive/_HOST@SKEP.TEST"}
        for protection in "auth", "auth-int", "auth-conf":
            daemon = self.start(realm.settings(protection), realm.environment)
            self.assert_says("alice" + LONG_TEXT, daemon, f"{WHO} || '{LONG_TEXT}' s", **alice)
            self.assert_says("alice" if protection == "auth-conf" else "does not offer", daemon,
                             transports=["binary"], saslQop="auth-conf", **alice)
        self.assert_says("No Kerberos credentials", daemon, environment=realm.environment,
                         principal=SERVICE)
        self.assert_says("ticket was refused", daemon, **{**alice, "principal": "other/localhost"})
        self.assert_says("alice", self.start({**realm.settings(), **tls_settings()},
                                             realm.environment),
                         ssl="true", sslTrustStore=certificate("root"), **alice)
