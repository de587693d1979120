"""A HiveServer2 client on Python's standard library. It works against Spark too.

    with Session(port) as session:
        session.run("SELECT 1").rows == [[1]]

Field numbers are those of Hive's TCLIService.thrift.
"""

import base64
import http.client
import io
import re
import socket
from dataclasses import dataclass

from . import wire

V10 = 9
RUNNING, FINISHED, CANCELED, ERROR, PENDING, TIMEDOUT = 1, 2, 3, 5, 7, 8
NEXT, PRIOR, FIRST = 0, 1, 4
TYPE_NAMES = ("boolean tinyint smallint int bigint float double string timestamp binary array map "
              "struct union user_defined decimal null date varchar char interval_year_month "
              "interval_day_time timestamp_local").split()
STRING_COLUMN = 7


class SqlError(Exception):
    """The server refused a call or failed a statement."""

    def __init__(self, message, sqlstate):
        super().__init__(message)
        self.sqlstate = sqlstate
        found = re.search(r"\[([A-Z_][A-Z0-9_]{3,}(?:\.[A-Z0-9_]+)?)\]", message)
        self.error_class = found.group(1) if found else None


class ThriftError(Exception):
    """The server answered with a TApplicationException, or refused the SASL handshake."""

    def __init__(self, message, kind=None):
        super().__init__(message)
        self.kind = kind


@dataclass
class Result:
    names: list
    types: list
    rows: list


class Connection:
    """One connection: `transport` is sasl, nosasl or http, and `tls` an SSLContext."""

    def __init__(self, port, transport="sasl", user="tester", timeout=120, host="127.0.0.1",
                 password="x", tls=None, acts_for=""):
        self.transport, self.user, self.password = transport, user, password
        self.acts_for = acts_for
        if transport == "http":
            self.http = (http.client.HTTPSConnection(host, port, timeout=timeout, context=tls)
                         if tls else http.client.HTTPConnection(host, port, timeout=timeout))
            return
        self.socket = socket.create_connection((host, port), timeout)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname=host)
        self.input = self.socket.makefile("rb")
        if transport == "sasl":
            try:
                self._sign_in()
            except Exception:
                self.close()
                raise

    def _sign_in(self):
        credentials = wire.encode(f"{self.acts_for}\0{self.user}\0{self.password}")[1]
        self.socket.sendall(b"\x01" + wire.encode("PLAIN")[1] + b"\x02" + credentials)
        status, text = self.read(1)[0], wire.Reader(self.read).value(wire.STRING)
        if status != 5:
            raise ThriftError(text.decode())

    def read(self, size):
        data = self.input.read(size)
        if len(data) < size:
            raise EOFError("the server closed the connection")
        return data

    def authorization(self):
        return "Basic " + base64.b64encode(f"{self.user}:{self.password}".encode()).decode()

    def send(self, message):
        if self.transport == "http":
            query = f"?doAs={self.acts_for}" if self.acts_for else ""
            self.http.request("POST", "/cliservice" + query, message, {
                "Content-Type": "application/x-thrift", "Authorization": self.authorization()})
        else:
            self.socket.sendall(wire.encode(message)[1] if self.transport == "sasl" else message)

    def receive_bytes(self):
        """The next reply, not decoded. Not for nosasl."""
        if self.transport == "sasl":
            return wire.Reader(self.read).value(wire.STRING)
        response = self.http.getresponse()
        body = response.read()
        if response.status != 200:
            raise ThriftError(body.decode(), response.status)
        return body

    def receive(self):
        """The response struct of the next reply."""
        read = self.read if self.transport == "nosasl" else io.BytesIO(self.receive_bytes()).read
        kind, self.last_method, self.last_sequence, body = wire.Reader(read).message()
        if kind == wire.EXCEPTION:
            raise ThriftError(body[1].decode(), body[2])
        return body[0]

    def call_unchecked(self, method, request):
        self.send(wire.message(method, {1: request}))
        return self.receive()

    def call(self, method, request):
        response = self.call_unchecked(method, request)
        status = response[1]
        if status[1] not in (0, 1):
            raise SqlError(status.get(5, b"").decode(), status[3].decode() if 3 in status else None)
        return response

    def close(self):
        if self.transport == "http":
            self.http.close()
        else:
            self.input.close()
            self.socket.close()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()


class Operation:
    def __init__(self, connection, handle):
        self.connection, self.handle = connection, {n: handle[n] for n in (1, 2, 3)}
        self.has_result_set = handle[3]

    def call(self, method):
        return self.connection.call(method, {1: self.handle})

    def query_id(self):
        return self.connection.call_unchecked("GetQueryId", {1: self.handle})[1].decode()

    def state(self):
        return self.call("GetOperationStatus")[2]

    def wait(self):
        """Returns the first status response that is not RUNNING or before it."""
        while (status := self.call("GetOperationStatus"))[2] in (0, RUNNING, PENDING):
            pass
        return status

    def fetch_request(self, max_rows=10_000, orientation=NEXT, fetch_type=0):
        return {1: self.handle, 2: orientation, 3: wire.Long(max_rows), 4: wire.Short(fetch_type)}

    def fetch_row_set(self, *arguments, **named):
        return self.connection.call("FetchResults", self.fetch_request(*arguments, **named))[3]

    def fetch(self, *arguments, **named):
        return decode_rows(self.fetch_row_set(*arguments, **named))

    def result(self, max_rows=None):
        """Fetches to the end, or until more than `max_rows` rows have come."""
        if not self.has_result_set:
            return Result([], [], [])
        columns = self.call("GetResultSetMetadata")[2][1]
        result = Result([c[1].decode() for c in columns], [type_name(c) for c in columns], [])
        while (max_rows is None or len(result.rows) <= max_rows) and (rows := self.fetch()):
            result.rows += rows
        return result

    def __enter__(self):
        return self

    def __exit__(self, kind, *details):
        if kind is None or issubclass(kind, SqlError):
            self.call("CloseOperation")


class Session:
    """A session on a connection of its own. Further arguments are Connection's."""

    def __init__(self, port, configuration=None, protocol=V10, connect=Connection, **options):
        self.connection = connect(port, **options)
        request = {1: protocol, 2: self.connection.user, 4: wire.Map(configuration or {})}
        try:
            self.opened = self.connection.call("OpenSession", request)
        except Exception:
            self.connection.close()
            raise
        self.handle = self.opened[3]

    def call(self, method, fields=None):
        return self.connection.call(method, {1: self.handle, **(fields or {})})

    def start(self, sql, wait=True, overlay=None, timeout=0):
        fields = {2: sql, 3: wire.Map(overlay or {}), 4: not wait, 5: wire.Long(timeout)}
        return Operation(self.connection, self.call("ExecuteStatement", fields)[2])

    def run(self, sql, max_rows=None, **options):
        with self.start(sql, **options) as operation:
            return operation.result(max_rows)

    def column(self, sql):
        return [row[0] for row in self.run(sql).rows]

    def metadata(self, method, fields=None):
        with Operation(self.connection, self.call(method, fields)[2]) as operation:
            return operation.result()

    def close(self):
        with self.connection:
            self.call("CloseSession")

    def __enter__(self):
        return self

    def __exit__(self, kind, *details):
        if kind is None:
            self.close()
        else:
            self.connection.close()


def type_name(column):
    entry = column[2][1][0][1]
    name = TYPE_NAMES[entry[1]]
    qualifiers = entry.get(2, {}).get(1, {})
    if name == "decimal":
        return f"decimal({qualifiers[b'precision'][1]},{qualifiers[b'scale'][1]})"
    return name


def decode_column(column):
    """Strings become str, and binary values stay bytes."""
    (kind, content), = column.items()
    values, nulls = content[1], content[2]
    if kind == STRING_COLUMN:
        values = [value.decode() for value in values]
    for index in range(8 * len(nulls)):
        if nulls[index // 8] >> index % 8 & 1:
            values[index] = None
    return values


def decode_cell(cell):
    (kind, content), = cell.items()
    value = content.get(1)
    return value.decode() if kind == STRING_COLUMN and value is not None else value


def decode_rows(row_set):
    if 3 in row_set:
        return [list(row) for row in zip(*map(decode_column, row_set[3]))]
    return [[decode_cell(cell) for cell in row[1]] for row in row_set[2]]
