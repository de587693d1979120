"""A real S3 server on loopback, and a proxy that delays, throttles and cuts requests to it.

    with ObjectStore() as store, Proxy(store.port) as proxy:
        bucket = store.make_bucket()
        Daemon(*proxy.options(), "--allow-write", f"s3a://{bucket}")

The server is SeaweedFS, from conda-forge. It is more lenient than AWS, so the proxy notes in
`violations` each request that breaks a rule of AWS's API reference.
"""

import contextlib
import hashlib
import hmac
import http.client
import itertools
import json
import shutil
import socket
import socketserver
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote
from xml.etree import ElementTree

from .daemon import free_ports, wait_until

ACCESS_KEY, SECRET_KEY = "test-access", "test/secret+key"
# Whatever the account that runs the tests has set up must not reach the daemon.
CLEAN_ENVIRONMENT = {"AWS_ACCESS_KEY_ID": "", "AWS_SHARED_CREDENTIALS_FILE": "/nonexistent",
                     "AWS_PROFILE": "default", "AWS_REGION": "", "AWS_DEFAULT_REGION": "",
                     "no_proxy": "*"}
SMALLEST_PART = 5 << 20


def settings(**values):
    """Options for skepd; an underscore in a name stands for a dot."""
    return [word for key, value in values.items()
            for word in ("--hiveconf", f"{key.replace('_', '.')}={value}")]


def canonical_query(parameters):
    return "&".join(f"{quote(key, safe='')}={quote(value, safe='')}"
                    for key, value in sorted(parameters))


def signature(method, path, query, headers, scope):
    """Signature Version 4, over all of `headers`."""
    names = sorted(headers)
    request = "\n".join([method, path, query, *(f"{name}:{headers[name]}" for name in names), "",
                         ";".join(names), headers["x-amz-content-sha256"]])
    summary = "\n".join(["AWS4-HMAC-SHA256", headers["x-amz-date"], scope,
                         hashlib.sha256(request.encode()).hexdigest()])
    key = f"AWS4{SECRET_KEY}".encode()
    for text in [*scope.split("/"), summary]:
        key = hmac.digest(key, text.encode(), "sha256")
    return key.hex()


class ObjectStore:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="skep-store-"))
        self.ports = free_ports(8)
        self.port = self.ports[6]
        self.numbers = itertools.count()

    def __enter__(self):
        identity = {"name": "test", "actions": ["Admin", "Read", "Write", "List"],
                    "credentials": [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        names = [f"-{part}.port{kind}" for part in ("master", "volume", "filer", "s3")
                 for kind in ("", ".grpc")]
        with open(self.folder / "log", "w") as log:
            self.process = subprocess.Popen(
                [Path(__file__).with_name("peers"), "seaweedfs", "server", f"-dir={self.folder}",
                 "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
                 "-master.volumeSizeLimitMB=256", "-volume.max=400", "-volume.preStopSeconds=0",
                 "-s3", "-s3.port.iceberg=0", "-s3.config=s3.json",
                 *(f"{name}={port}" for name, port in zip(names, self.ports))],
                cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            while not self._takes_objects():
                assert self.process.poll() is None, (self.folder / "log").read_text()[-4000:]
                time.sleep(0.2)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.folder)
        for port in self.ports:
            for leftover in Path(tempfile.gettempdir()).glob(f"seaweedfs-*-{port}.sock"):
                leftover.unlink()

    def _takes_objects(self):
        with contextlib.suppress(OSError, AssertionError):
            self.call("PUT", "ready/object", body=b"x" * 2000)
            return True
        with contextlib.suppress(OSError, AssertionError):
            self.call("PUT", "ready")
        return False

    def call(self, method, path, parameters=(), body=b""):
        path, query = "/" + quote(path), canonical_query(parameters)
        now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        scope = f"{now[:8]}/us-east-1/s3/aws4_request"
        headers = {"host": f"127.0.0.1:{self.port}", "x-amz-date": now,
                   "x-amz-content-sha256": "UNSIGNED-PAYLOAD"}
        headers["authorization"] = (
            f"AWS4-HMAC-SHA256 Credential={ACCESS_KEY}/{scope},"
            f"SignedHeaders={';'.join(sorted(headers))},"
            f"Signature={signature(method, path, query, headers, scope)}")
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request(method, f"{path}?{query}", body, headers)
            response = connection.getresponse()
            content = response.read()
        assert response.status < 300, content
        return content

    def make_bucket(self):
        name = f"bucket{next(self.numbers)}"
        self.call("PUT", name)
        return name

    def keys(self, bucket):
        keys, page = [], []
        while True:
            root = ElementTree.fromstring(self.call("GET", bucket, [("list-type", "2"), *page]))
            keys += [key.text for key in root.iterfind("{*}Contents/{*}Key")]
            if root.findtext("{*}IsTruncated") != "true":
                return keys
            page = [("continuation-token", root.findtext("{*}NextContinuationToken"))]

    def uploads(self, bucket):
        """The key and id of each upload that is neither completed nor aborted."""
        root = ElementTree.fromstring(self.call("GET", bucket, [("uploads", "")]))
        return [(upload.findtext("{*}Key"), upload.findtext("{*}UploadId"))
                for upload in root.iterfind("{*}Upload")]

    def count_parts(self, bucket, key, upload):
        root = ElementTree.fromstring(self.call("GET", f"{bucket}/{key}", [("uploadId", upload)]))
        return len(root.findall("{*}Part"))


@dataclass
class Request:
    method: str
    target: str
    headers: dict
    size: int

    @property
    def path(self):
        return unquote(self.target.partition("?")[0])

    @property
    def parameters(self):
        return dict(parse_qsl(self.target.partition("?")[2], keep_blank_values=True))

    @property
    def is_listing(self):
        return "list-type" in self.parameters

    @property
    def is_read(self):
        return self.method == "GET" and not self.is_listing


def error_reply(status, code, headers=""):
    body = f"<Error><Code>{code}</Code><Message>Said by the proxy.</Message></Error>"
    return (f"HTTP/1.1 {status} Error\r\nContent-Length: {len(body)}\r\n{headers}"
            f"Connection: close\r\n\r\n{body}").encode()


# What a proxy's `rule` may give for a request, besides None and the bytes of a reply.
CUT_BEFORE, CUT_AFTER, CUT_WITHIN = "cut before", "cut after", "cut within"
THROTTLE, INTERNAL_ERROR = error_reply(503, "SlowDown"), error_reply(500, "InternalError")
DENIED = error_reply(403, "AccessDenied")


def read_head(stream):
    lines = list(itertools.takewhile(bytes.strip, iter(stream.readline, b"")))
    if not lines:
        raise ConnectionError
    fields = (line.decode().partition(":") for line in lines[1:])
    headers = {name.lower(): value.strip() for name, _, value in fields}
    return b"".join(lines) + b"\r\n", lines[0].decode().split(), headers


def reply_pieces(stream, method):
    head, (_, status, *_), headers = read_head(stream)
    yield head
    if method == "HEAD" or status == "204":
        return
    if "content-length" not in headers:
        while (line := stream.readline()) and int(line, 16) > 0:
            yield line + stream.read(int(line, 16) + 2)
        yield line + stream.readline()
    left = int(headers.get("content-length", 0))
    while left > 0 and (piece := stream.read(min(left, 1 << 20))):
        left -= len(piece)
        yield piece


class Relay(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        self.server.relays.add(self)
        with contextlib.suppress(OSError), \
                socket.create_connection(("127.0.0.1", self.server.store_port)) as store, \
                store.makefile("rb") as replies:
            store.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while self.relay(store, replies):
                pass
        self.server.relays.remove(self)

    def relay(self, store, replies):
        head, (method, target, _), headers = read_head(self.rfile)
        body = self.rfile.read(int(headers.get("content-length", 0)))
        if len(body) < int(headers.get("content-length", 0)):
            return False
        fate = self.server.judge(Request(method, target, headers, len(body)), body)
        if isinstance(fate, bytes):
            self.wfile.write(fate)
        if isinstance(fate, bytes) or fate == CUT_BEFORE:
            return False
        store.sendall(head + body)
        if fate is None:
            for piece in reply_pieces(replies, method):
                self.wfile.write(piece)
            return True
        reply = b"".join(reply_pieces(replies, method))
        if fate == CUT_WITHIN:
            self.wfile.write(reply[:len(reply) * 9 // 10] if method == "GET" else reply[:20])
        return False


class Proxy(socketserver.ThreadingTCPServer):
    """`rule` is asked about each request, on a thread of its own, and may take its time."""

    daemon_threads = True
    request_queue_size = 512

    def __init__(self, store_port, checks=True, tls=None):
        super().__init__(("127.0.0.1", 0), Relay)
        self.store_port, self.port, self.checks = store_port, self.server_address[1], checks
        self.scheme = "https" if tls else "http"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.rule, self.requests, self.violations = None, [], []
        self.part_sizes, self.relays = {}, set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def options(self, keys=True):
        credentials = settings(fs_s3a_access_key=ACCESS_KEY, fs_s3a_secret_key=SECRET_KEY)
        endpoint = f"{self.scheme}://127.0.0.1:{self.port}"
        return settings(fs_s3a_endpoint=endpoint) + credentials * keys

    @contextlib.contextmanager
    def ruled_by(self, rule):
        """Gives the list of the requests that come meanwhile."""
        self.rule, self.requests = rule, []
        try:
            yield self.requests
        finally:
            self.rule, self.requests = None, []

    def wait_for(self, condition):
        wait_until(lambda: any(map(condition, list(self.requests))), "the request comes")

    def wait_until_idle(self):
        """The requests of a daemon that was killed may still be on their way."""
        wait_until(lambda: not self.relays, "all connections have ended")

    def judge(self, request, body):
        self.requests.append(request)
        if self.checks:
            self.violations += [(fault, request) for fault in self.faults_of(request, body)]
        rule = self.rule
        return rule and rule(request)

    def faults_of(self, request, body):
        headers, parameters = request.headers, request.parameters
        if headers.get("x-amz-content-sha256") != hashlib.sha256(body).hexdigest():
            yield "the body's hash is missing or wrong"
        if request.method in ("PUT", "POST") and "content-length" not in headers:
            yield "there is no Content-Length"
        if "authorization" in headers:
            yield from self.faults_of_signature(request)
        sizes = self.part_sizes.setdefault(parameters.get("uploadId"), {})
        if "partNumber" in parameters and "x-amz-copy-source" not in headers:
            sizes[int(parameters["partNumber"])] = len(body)
        if request.method == "POST" and "uploadId" in parameters:
            parts = ElementTree.fromstring(body)
            numbers = [int(number.text) for number in parts.iterfind(".//{*}PartNumber")]
            if not numbers or numbers != sorted(set(numbers)):
                yield "the parts are not in ascending order"
            if any(sizes.get(number, SMALLEST_PART) < SMALLEST_PART for number in numbers[:-1]):
                yield "a part is too small"

    @staticmethod
    def faults_of_signature(request):
        fields = dict(field.split("=") for field in
                      request.headers["authorization"].partition(" ")[2].split(","))
        signed = {name: request.headers[name] for name in fields["SignedHeaders"].split(";")}
        if any(name not in signed for name in request.headers
               if name.startswith("x-amz-") or name in ("host", "content-type")):
            yield "a header is not signed"
        expected = signature(request.method, quote(request.path),
                             canonical_query(request.parameters.items()), signed,
                             fields["Credential"].partition("/")[2])
        if fields["Signature"] != expected:
            yield "the signature is not that of the canonical request"
