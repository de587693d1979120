"""What is particular to the HTTP transport."""

import http.client
import socket

from support import wire
from support.client import CANCELED, Connection, Operation
from support.daemon import DaemonTest

OPEN_SESSION = wire.message("OpenSession", {1: {1: 9}})
HEAD = b"POST /cliservice HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/x-thrift\r\n"


class Http(DaemonTest):
    def request(self, path="/cliservice", method="POST", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.daemon.http_port, timeout=60)
        self.addCleanup(connection.close)
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, path, OPEN_SESSION,
                           {"Content-Type": "application/x-thrift", **headers})
        return connection.getresponse()

    def test_a_reply_is_thrift_and_sets_no_cookie(self):
        response = self.request()
        self.assertEqual((response.status, response.headers["Content-Type"]),
                         (200, "application/x-thrift"))
        self.assertNotIn("Set-Cookie", response.headers)

    def test_paths(self):
        for path, status in ("/cliservice/", 200), ("/cliservice?a=b", 200), ("/", 404), (
                "/cliservice/x", 404):
            self.assertEqual(self.request(path).status, status, path)

    def test_only_post(self):
        self.assertEqual(self.request(method="GET").status, 405)

    def test_the_types_that_a_web_page_can_send_are_refused(self):
        for content_type in ("text/plain", "application/x-www-form-urlencoded",
                             "text/plain; application/x-thrift", "application/x-thrifty", ""):
            self.assertEqual(self.request(Content_Type=content_type).status, 415, content_type)

    def test_only_a_loopback_host(self):
        for host, status in (("localhost:1", 200), ("[::1]:1", 200), ("127.0.0.2", 200),
                             ("example.org", 403), ("localhost.example.org", 403),
                             ("127.0.0.1.example.org:1", 403)):
            self.assertEqual(self.request(Host=host).status, status, host)

    def test_authorization_must_be_basic(self):
        for authorization in "Negotiate abcd", "Basic", "Basic !!!", "Basic bm9jb2xvbg==":
            self.assertEqual(self.request(Authorization=authorization).status, 401, authorization)

    def test_the_connection_is_kept_alive(self):
        with self.daemon.session(transport="http") as session:
            first = session.connection.http.sock
            session.run("SELECT 1")
            self.assertIs(session.connection.http.sock, first)

    def test_expect_continue_and_a_chunked_body(self):
        with socket.create_connection(("127.0.0.1", self.daemon.http_port), 60) as connection:
            connection.sendall(b"POST /cliservice HTTP/1.1\r\nHost: localhost\r\n"
                               b"Content-Type: application/x-thrift\r\nExpect: 100-continue\r\n"
                               b"Connection: close\r\nTransfer-Encoding: chunked\r\n\r\n"
                               b"%x\r\n%s\r\n0\r\n\r\n" % (len(OPEN_SESSION), OPEN_SESSION))
            self.assertIn(b"HTTP/1.1 200 OK", connection.makefile("rb").read())

    def exchange(self, *pieces):
        with socket.create_connection(("127.0.0.1", self.daemon.http_port), 60) as connection:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for piece in pieces:
                connection.sendall(piece)
            with connection.makefile("rb") as replies:
                return replies.read()

    def test_requests_may_come_together_or_byte_by_byte(self):
        request = HEAD + b"Empty:\r\nContent-Length: %d\r\n" % len(OPEN_SESSION)
        both = (request + b"\r\n" + OPEN_SESSION
                + request + b"Connection: close\r\n\r\n" + OPEN_SESSION)
        for pieces in [both], [bytes([byte]) for byte in both]:
            self.assertEqual(self.exchange(*pieces).count(b"HTTP/1.1 200 OK"), 2)

    def test_a_malformed_request_is_refused(self):
        for rest, status in ((b"Content-Length: -1\r\n\r\n", 400), (b"A: \0\r\n\r\n", 400),
                             (b"Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n", 400),
                             (b"Transfer-Encoding: chunked\r\n\r\nxyz\r\n", 400),
                             (b"A: " + b"a" * 200_000, 400), (b"\r\n", 400),
                             (b"Content-Length: 999999999999\r\n\r\n", 413)):
            self.assertEqual(self.exchange(HEAD + rest)[:12], b"HTTP/1.1 %d" % status, rest[:60])

    def test_a_client_may_leave_while_its_call_is_parked(self):
        with self.daemon.session(transport="http") as session:
            operation = session.start("SELECT max(hash(id)) FROM range(1000000000000000)", False)
            with Connection(self.daemon.http_port, "http") as other:
                other.send(wire.message("GetOperationStatus", {1: {1: operation.handle}}))
            operation.state()
            Operation(self.session.connection, operation.handle).call("CancelOperation")
            self.assertEqual(operation.wait()[2], CANCELED)
