"""Sign-in against Debian's KDC, by a client on python-gssapi that can also break the rules."""

import base64
import http.client
import io
import os
import time
import unittest

import gssapi

from support import wire
from support.client import Connection, SqlError, ThriftError
from support.daemon import Daemon
from support.kerberos import SERVICE, Realm
from support.security import QUICK, client_context, hiveconf, tls_settings

START, OK, COMPLETE = 1, 2, 5
LAYERS = {"auth": 1, "auth-int": 2, "auth-conf": 4}
LONGEST_FRAME = 4096
SPNEGO = gssapi.OID.from_int_seq("1.3.6.1.5.5.2")
REFUSED = "ticket was refused"
OPEN_SESSION = wire.message("OpenSession", {1: {1: 9}})
realm = Realm()


def setUpModule():
    realm.__enter__()
    unittest.addModuleCleanup(realm.__exit__)
    os.environ.update(realm.environment)


def context(user="alice", service=SERVICE, lifetime="1h", mutual=True, mechanism=None):
    store = {"ccache": realm.kinit(user, lifetime)["KRB5CCNAME"]}
    flags = gssapi.RequirementFlag
    return gssapi.SecurityContext(
        name=gssapi.Name(service, gssapi.NameType.kerberos_principal), mech=mechanism,
        creds=gssapi.Credentials(usage="initiate", store=store),
        flags=[flags.out_of_sequence_detection] + [flags.mutual_authentication] * mutual)


def negotiate(token):
    return "Negotiate " + base64.b64encode(token).decode()


class Ticketed(Connection):
    """`token` replaces the first one, and `layer` the protection that the server offers."""

    def __init__(self, port, user="alice", token=None, layer=None, ticket=None, **options):
        self.token, self.layer, self.ticket = token, layer, ticket or {}
        super().__init__(port, user=user, **options)

    def authorization(self):
        return negotiate(context(self.user, **self.ticket).step() if self.token is None
                         else self.token)

    def _exchange(self, token, expected=OK):
        self.socket.sendall(bytes([OK]) + wire.encode(token or b"")[1])
        status, payload = self.read(1)[0], wire.Reader(self.read).value(wire.STRING)
        if status != expected:
            raise ThriftError(payload.decode())
        return payload

    def _sign_in(self):
        self.context = context(self.user, **self.ticket)
        self.socket.sendall(bytes([START]) + wire.encode("GSSAPI")[1])
        answer = self._exchange(self.context.step() if self.token is None else self.token)
        if not self.context.complete:
            answer = self._exchange(self.context.step(answer))
        self.offered = self.context.unwrap(answer).message[0]
        self.layer = self.layer or self.offered
        choice = bytes([self.layer]) + LONGEST_FRAME.to_bytes(3, "big") + self.acts_for.encode()
        self._exchange(self.context.wrap(choice, False).message, COMPLETE)

    def is_protected(self):
        return self.transport == "sasl" and self.layer != LAYERS["auth"]

    def wrap(self, data):
        return self.context.wrap(data, self.layer == LAYERS["auth-conf"]).message

    def send(self, message):
        if not self.is_protected():
            return super().send(message)
        for start in range(0, len(message), 50_000):
            super().send(self.wrap(message[start:start + 50_000]))

    def receive_bytes(self):
        if not self.is_protected():
            return super().receive_bytes()
        message, unread = bytearray(), io.BytesIO()

        def read(size):
            data = unread.read(size)
            while len(data) < size:
                frame = Connection.receive_bytes(self)
                content = self.context.unwrap(frame)
                assert len(frame) <= LONGEST_FRAME
                assert content.encrypted == (self.layer == LAYERS["auth-conf"])
                message.extend(content.message)
                unread.__init__(content.message)
                data += unread.read(size - len(data))
            return data

        wire.Reader(read).message()
        return bytes(message)


def start(protection="auth", environment=None, **settings):
    return Daemon(*hiveconf({**QUICK, **realm.settings(protection), **settings}), http=True,
                  environment={**realm.environment, **(environment or {})})


def session(daemon, transport="sasl", **options):
    return daemon.session(transport=transport, connect=Ticketed, **options)


class KerberosTest(unittest.TestCase):
    def assert_known_as(self, daemon, name, transports=("sasl", "http"), **options):
        for transport in transports:
            with session(daemon, transport, **options) as opened:
                self.assertEqual(opened.column("SELECT current_user()"), [name])

    def assert_refused(self, daemon, cause, transports=("sasl", "http"), **options):
        for transport in transports:
            known = len(daemon.log())
            with self.assertRaisesRegex(ThriftError, REFUSED):
                session(daemon, transport, **options)
            self.assertRegex(daemon.log()[known:], f"Failed sign-in from 127.0.0.1.*({cause})")


class Tickets(KerberosTest):
    @classmethod
    def setUpClass(cls):
        cls.daemon = cls.enterClassContext(start(**{"skep.authentication.proxyUsers": "hue:bob"}))

    def post(self, connection, **headers):
        connection.request("POST", "/cliservice", OPEN_SESSION,
                           {"Content-Type": "application/x-thrift", **headers})
        response = connection.getresponse()
        response.read()
        return response

    def connect(self):
        connection = http.client.HTTPConnection("127.0.0.1", self.daemon.http_port)
        self.addCleanup(connection.close)
        return connection

    def test_a_principal_becomes_a_user_by_the_rules_of_krb5_conf(self):
        for principal, user in (("alice", "alice"), ("etl/localhost", "etl"),
                                ("alice/admin", "alice/admin@SKEP.TEST")):
            self.assert_known_as(self.daemon, user, user=principal)

    def test_a_client_need_not_check_the_server(self):
        self.assert_known_as(self.daemon, "alice", ticket={"mutual": False})

    def test_spnego_as_a_browser_speaks_it(self):
        self.assertEqual(self.post(self.connect()).getheader("WWW-Authenticate"), "Negotiate")
        browser = context(service="HTTP/localhost", mechanism=SPNEGO)
        response = self.post(self.connect(), Authorization=negotiate(browser.step()))
        self.assertEqual(response.status, 200)
        browser.step(base64.b64decode(response.getheader("WWW-Authenticate").split()[1]))
        self.assertTrue(browser.complete)

    def test_a_cookie_stands_for_the_ticket(self):
        connection = self.connect()
        for _ in range(2):
            response = self.post(connection, Authorization=negotiate(context().step()))
        cookie = response.getheader("Set-Cookie").split(";")[0]
        response = self.post(connection, Cookie=cookie)
        self.assertEqual((response.status, response.getheader("Set-Cookie")), (200, None))
        self.assertEqual(self.post(connection, Cookie=cookie.replace("alice", "bob")).status, 401)

    def test_wrong_and_empty_tokens(self):
        whole = context().step()
        for token in b"", b"\x60\x00", whole[:-1], whole[:-1] + bytes([whole[-1] ^ 1]):
            self.assert_refused(self.daemon, "Kerberos", ["sasl"], token=token)
        self.assert_refused(self.daemon, "Kerberos", ["http"], token=whole[:200])
        self.assertEqual(self.post(self.connect(), Authorization="Negotiate ").status, 401)

    def test_a_ticket_for_another_service(self):
        self.assert_refused(self.daemon, "other/localhost", ticket={"service": "other/localhost"})
        self.assert_refused(self.daemon, "HTTP/localhost", ["sasl"],
                            ticket={"service": "HTTP/localhost"})

    def test_a_token_works_once(self):
        token = context().step()
        self.assertEqual(self.post(self.connect(), Authorization=negotiate(token)).status, 200)
        self.assert_refused(self.daemon, "replay", token=token)

    def test_there_is_no_way_round(self):
        for transport in "sasl", "nosasl", "http":
            with self.assertRaisesRegex(ThriftError, "hive.server2.authentication asks for"):
                self.daemon.session(transport=transport)

    def test_handles_and_proxies(self):
        self.assert_known_as(self.daemon, "bob", user="hue", acts_for="bob")
        self.assert_known_as(self.daemon, "alice", ["sasl"], acts_for="alice@SKEP.TEST")
        self.assertRaisesRegex(SqlError, "proxyUsers", session, self.daemon, acts_for="bob")
        with session(self.daemon) as alice, session(self.daemon, user="bob") as bob:
            self.assertRaisesRegex(SqlError, "another user", bob.connection.call, "CloseSession",
                                   {1: alice.handle})


class Protection(KerberosTest):
    def test_large_messages_at_each_level(self):
        text = "é" * 150_000
        for protection, layer in LAYERS.items():
            with start(protection) as daemon, session(daemon) as alice:
                self.assertEqual(alice.connection.offered, layer)
                self.assertEqual(alice.column(f"SELECT '{text}'"), [text])

    def test_less_protection_and_tampering_are_refused(self):
        def altered(connection):
            frame = connection.wrap(OPEN_SESSION)
            return frame[:-1] + bytes([frame[-1] ^ 1])

        def repeated(connection):
            Connection.send(connection, frame := connection.wrap(OPEN_SESSION))
            connection.receive()
            return frame

        with start("auth-conf") as daemon:
            for layer in 1, 2, 7:
                self.assertRaisesRegex(ThriftError, "auth-conf", session, daemon, layer=layer)
            for words, make_frame in (
                    ("Kerberos", altered), ("already been processed", repeated),
                    ("Kerberos", lambda connection: OPEN_SESSION),
                    ("not encrypted", lambda c: c.context.wrap(OPEN_SESSION, False).message)):
                with Ticketed(daemon.port) as connection:
                    Connection.send(connection, make_frame(connection))
                    self.assertRaisesRegex(ThriftError, words, connection.receive)
                    self.assertRaises(EOFError, connection.receive)

    def test_frames_do_not_add_up_past_the_limit(self):
        with start("auth-int", **{"hive.server2.thrift.max.message.size": "64KB"}) as daemon:
            alice = session(daemon)
            with alice.connection, self.assertRaisesRegex(ThriftError, "max.message.size"):
                alice.run(f"SELECT '{'x' * 100_000}'")

    def test_under_tls(self):
        with start("auth-conf", **tls_settings()) as daemon:
            self.assert_known_as(daemon, "alice", tls=client_context())


class Operating(KerberosTest):
    def test_an_expired_ticket(self):
        strict = realm.folder / "strict.conf"
        strict.write_text("[libdefaults]\nclockskew = 1\n")
        with start(environment={"KRB5_CONFIG": f"{strict}:{realm.configuration}"}) as daemon:
            tokens = {way: context(lifetime="4s").step() for way in ("sasl", "http")}
            time.sleep(6.1)
            for transport, token in tokens.items():
                self.assert_refused(daemon, "expired", [transport], token=token)

    def test_new_keys_need_no_restart(self):
        keytab = realm.folder / "changing.keytab"
        realm.add(keytab, "changing/localhost")
        with start(**{"hive.server2.authentication.kerberos.principal": "changing/localhost",
                      "hive.server2.authentication.kerberos.keytab": keytab}) as daemon:
            for _ in range(2):
                self.assert_known_as(daemon, "alice", ticket={"service": "changing/localhost"})
                realm.administer(f"ktadd -k {keytab} changing/localhost")

    def test_what_cannot_be_honoured_stops_the_start(self):
        prefix = "hive.server2.authentication."
        for words, settings in (
                ("needs both", {prefix + "kerberos.keytab": ""}),
                ("kerberos.keytab.*missing", {prefix + "kerberos.keytab": "/missing"}),
                ("spnego.principal.*nobody", {prefix + "spnego.principal": "nobody/_HOST"}),
                ("krb5.conf", {"hadoop.security.auth_to_local": "RULE:[1:$1]"}),
                ("needs .*KERBEROS", {"hive.server2.authentication": "NONE"})):
            with self.assertRaisesRegex(AssertionError, words):
                self.enterContext(start("auth-conf", **settings))
        with self.assertRaisesRegex(AssertionError, "SQL could read"):
            self.enterContext(Daemon("--allow-path", realm.folder, *hiveconf(realm.settings()),
                                     environment=realm.environment))
