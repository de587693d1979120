"""Input that is not what it should be. Each gets an error, and the daemon carries on.

Most cases aim at a defect of Thrift's C library, which thrift/README.md lists.
"""

import random
import socket

from support import wire
from support.client import Connection, SqlError, ThriftError
from support.daemon import Daemon, DaemonTest

PROTOCOL_ERROR = 7
OPEN_SESSION = wire.message("OpenSession", {1: {1: 9}})


def with_extra_field(kind, data):
    return wire.message("OpenSession", {1: {1: 9, 99: wire.Raw(kind, data)}})


def nested_structs(depth):
    return b"\x0c\x00\x01" * depth + b"\0" * (depth + 1)


class Messages(DaemonTest):
    options = ("--hiveconf", "hive.server2.thrift.max.message.size=2MB")

    def tearDown(self):
        self.assertEqual(self.session.column("SELECT 1"), [1])

    def connect(self, transport):
        port = self.daemon.http_port if transport == "http" else self.daemon.port
        return Connection(port, transport)

    def assert_refused(self, message, words, transports=("sasl", "nosasl", "http")):
        for transport in transports:
            with self.subTest(transport), self.connect(transport) as connection:
                connection.send(message)
                self.assertRaisesRegex(ThriftError, words, connection.receive)

    def test_deep_nesting(self):
        self.assert_refused(with_extra_field(wire.STRUCT, nested_structs(300_000)), "too deeply")

    def test_sizes_that_lie(self):
        huge, negative = wire.INT.pack(2 ** 31 - 1), wire.INT.pack(-1)
        self.assert_refused(with_extra_field(wire.STRING, huge), "max.message.size")
        self.assert_refused(with_extra_field(wire.STRING, negative), "negative")
        self.assert_refused(with_extra_field(wire.MAP, b"\x0b\x0b" + huge), "too many values")
        self.assert_refused(with_extra_field(wire.LIST, b"\x0c" + negative), "negative")
        self.assert_refused(b"\x80\x01\x00\x01" + huge, "name is too long")

    def test_unknown_types(self):
        self.assert_refused(with_extra_field(77, b""), "unknown type")
        self.assert_refused(with_extra_field(wire.LIST, b"\x01" + wire.INT.pack(9)), "unknown type")

    def test_a_message_that_is_cut_short_or_runs_on(self):
        self.assert_refused(OPEN_SESSION[:-3], "cut short", ("sasl", "http"))
        self.assert_refused(b"", "cut short", ("sasl", "http"))
        self.assert_refused(OPEN_SESSION + b"x", "more bytes follow", ("sasl", "http"))

    def test_the_unversioned_header(self):
        self.assert_refused(wire.encode("OpenSession")[1] + b"\x01\0\0\0\0\0", "strict binary",
                            ("sasl", "http"))

    def test_a_frame_past_the_limit_is_refused_before_it_comes(self):
        with self.connect("sasl") as connection:
            connection.socket.sendall(wire.INT.pack(3 << 20))
            self.assertRaisesRegex(ThriftError, "max.message.size", connection.receive)
        self.assert_refused(bytes(3 << 20), "max.message.size", ("http",))

    def test_missing_fields_get_an_exception_on_a_connection_that_stays_open(self):
        for arguments in {}, {1: {}}, {1: {1: {}}}, {1: {1: {1: {1: bytes(16)}}}}, {1: 5}:
            self.session.connection.send(wire.message("CloseSession", arguments))
            with self.assertRaisesRegex(ThriftError, "missing field") as caught:
                self.session.connection.receive()
            self.assertEqual(caught.exception.kind, PROTOCOL_ERROR)

    def test_a_reply_is_no_call(self):
        self.assert_refused(wire.message("OpenSession", {1: {1: 9}}, kind=wire.REPLY), "not a call")

    def test_a_binary_field_that_comes_twice(self):
        guid, secret = self.session.handle[1].values()
        fields = wire.field(1, b"first") + wire.field(1, guid) + wire.field(2, secret) + b"\0"
        response = self.session.connection.call("SetClientInfo",
                                                {1: {1: wire.Raw(wire.STRUCT, fields)}})
        self.assertEqual(response[1], {1: 0})

    def test_elements_of_another_type_cannot_hide_bytes_from_the_scanner(self):
        numbers = bytes([wire.I32, wire.I32]) + wire.INT.pack(1) + wire.INT.pack(2 ** 31 - 1) * 2
        call = wire.message("OpenSession", {1: {1: 9, 4: wire.Raw(wire.MAP, numbers)}})
        self.assert_refused(call, "wrong type of elements")

    def test_unknown_fields_are_skipped(self):
        self.session.connection.send(with_extra_field(wire.STRUCT, nested_structs(20)))
        self.assertEqual(self.session.connection.receive()[1], {1: 0})

    def test_a_large_map(self):
        configuration = {f"key{n}": "value" for n in range(40_000)}
        with self.daemon.session(configuration) as session:
            self.assertEqual(session.run("SET key39999").rows, [["key39999", "value"]])

    def test_text_that_is_not_utf8_or_is_empty(self):
        for sql in b"SELECT \xff\xfe", b"", b"\0", b"SET a=1\0b":
            self.assertRaises(SqlError, self.session.run, sql)

    def test_calls_may_come_a_byte_at_a_time_or_all_at_once(self):
        with self.connect("nosasl") as connection:
            for byte in OPEN_SESSION:
                connection.send(bytes([byte]))
            handle = connection.receive()[3]
            connection.send(b"".join(
                wire.message("ExecuteStatement", {1: {1: handle, 2: "SELECT 1"}}, sequence)
                for sequence in range(1500)))
            for sequence in range(1500):
                self.assertEqual((connection.receive()[1], connection.last_sequence),
                                 ({1: 0}, sequence))

    def test_mutated_calls(self):
        generator = random.Random(1)
        calls = [wire.message("OpenSession", {1: {1: 9, 2: "u", 4: wire.Map(a="b", c="d")}}),
                 wire.message("GetTables", {1: {1: self.session.handle, 4: "%", 5: ["TABLE"]}}),
                 wire.message("FetchResults", {1: self.session.start("SELECT 1").fetch_request()})]
        n_answered = 0
        for _ in range(1000):
            call = bytearray(generator.choice(calls))
            for _ in range(generator.randint(1, 3)):
                call[generator.randrange(len(call))] = generator.choice([0, 1, 8, 11, 12, 13, 255])
            with self.connect("sasl") as connection:
                connection.send(bytes(call))
                n_answered += connection.receive_bytes().startswith(b"\x80\x01")
        self.assertEqual(n_answered, 1000)


class Handshakes(DaemonTest):
    def exchange(self, port, data):
        with socket.create_connection(("127.0.0.1", port), 60) as connection:
            connection.sendall(data)
            return connection.makefile("rb").read()

    def test_bad_sasl_gets_a_refusal(self):
        start = b"\x01" + wire.encode("PLAIN")[1]
        for data, words in ((b"\x01" + wire.encode("GSSAPI")[1], b"Unsupported mechanism type GSS"),
                            (b"\x01\x7f\xff\xff\xff", b"malformed"),
                            (start + b"\x09\0\0\0\0", b"malformed"),
                            (start + b"\x03\0\0\0\0", b"given up"),
                            (start + b"\x02" + wire.encode("no separators")[1], b"a user and")):
            answer = self.exchange(self.daemon.port, data)
            self.assertEqual(answer[0], 3)
            self.assertIn(words, answer)

    def test_java_ends_its_handshake_with_complete(self):
        with Connection(self.daemon.port, "nosasl") as connection:
            connection.send(b"\x01" + wire.encode("PLAIN")[1] + b"\x05" + wire.encode("\0u\0p")[1])
            self.assertEqual(connection.read(5), b"\x05\0\0\0\0")

    def test_a_client_on_the_wrong_port_is_told_so(self):
        with self.assertRaisesRegex(ThriftError, "speaks binary Thrift, not HTTP"):
            with Connection(self.daemon.port, "http") as connection:
                connection.call("OpenSession", {1: 9})
        for transport in "sasl", "nosasl":
            with self.assertRaisesRegex(ThriftError, "speaks HTTP"):
                with Connection(self.daemon.http_port, transport) as connection:
                    connection.call("OpenSession", {1: 9})
        self.assertIn(b"does not speak TLS", self.exchange(self.daemon.port, b"\x16\x03\x01\0\0"))

    def test_a_silent_client_is_dropped_unless_it_has_signed_in(self):
        with Daemon("--hiveconf", "hive.server2.thrift.login.timeout=2s") as daemon:
            with daemon.session() as session:
                self.assertEqual(self.exchange(daemon.port, b""), b"")
                self.assertEqual(session.column("SELECT 1"), [1])
