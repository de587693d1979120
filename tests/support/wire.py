"""Thrift's binary protocol without an IDL, so that tests can send anything and see everything.

A struct is a dict from field number to value. To write one, Python's own types stand for BOOL,
I32, DOUBLE, STRING, STRUCT and a LIST of strings, and the classes here for the rest. A struct that
is read has bytes for strings, and dicts for maps.
"""

import struct

BOOL, BYTE, DOUBLE, I16, I32, I64, STRING, STRUCT, MAP, SET, LIST = (
    2, 3, 4, 6, 8, 10, 11, 12, 13, 14, 15)
CALL, REPLY, EXCEPTION = 1, 2, 3
FORMATS = {BOOL: "?", BYTE: "b", DOUBLE: "d", I16: "h", I32: "i", I64: "q"}
INT = struct.Struct(">i")


class Short(int):
    """An I16."""


class Long(int):
    """An I64."""


class Map(dict):
    """A map from strings to strings."""


class Raw:
    """A value of any type, already encoded."""

    def __init__(self, kind, data):
        self.kind, self.data = kind, data


def encode(value):
    """Returns the value's type and bytes."""
    if isinstance(value, Raw):
        return value.kind, value.data
    for python_type, kind in (bool, BOOL), (Short, I16), (Long, I64), (int, I32), (float, DOUBLE):
        if isinstance(value, python_type):
            return kind, struct.pack(">" + FORMATS[kind], value)
    if isinstance(value, (str, bytes)):
        data = value.encode() if isinstance(value, str) else value
        return STRING, INT.pack(len(data)) + data
    if isinstance(value, Map):
        pairs = b"".join(encode(key)[1] + encode(item)[1] for key, item in value.items())
        return MAP, bytes([STRING, STRING]) + INT.pack(len(value)) + pairs
    if isinstance(value, list):
        return LIST, bytes([STRING]) + INT.pack(len(value)) + b"".join(encode(v)[1] for v in value)
    fields = (field(number, item) for number, item in value.items() if item is not None)
    return STRUCT, b"".join(fields) + b"\0"


def field(number, value):
    kind, data = encode(value)
    return struct.pack(">bh", kind, number) + data


def message(method, arguments, sequence=0, kind=CALL):
    return bytes([0x80, 1, 0, kind]) + encode(method)[1] + INT.pack(sequence) + encode(arguments)[1]


class Reader:
    """Decodes what `read(size)` gives."""

    def __init__(self, read):
        self.read = read

    def message(self):
        """Returns its kind, method, sequence number and struct."""
        header = self.read(4)
        assert header[:2] == b"\x80\x01", header
        return header[3], self.value(STRING).decode(), self.value(I32), self.value(STRUCT)

    def value(self, kind):
        if kind == STRING:
            return self.read(INT.unpack(self.read(4))[0])
        if kind == STRUCT:
            fields = {}
            while field_kind := self.read(1)[0]:
                number = self.value(I16)
                fields[number] = self.value(field_kind)
            return fields
        if kind == MAP:
            key, item = self.read(2)
            return {self.value(key): self.value(item) for _ in range(self.value(I32))}
        if kind in (LIST, SET):
            element = self.read(1)[0]
            return self.values(element, self.value(I32))
        return self.values(kind, 1)[0]

    def values(self, kind, count):
        if kind not in FORMATS:
            return [self.value(kind) for _ in range(count)]
        layout = f">{count}{FORMATS[kind]}"
        return list(struct.unpack(layout, self.read(struct.calcsize(layout))))
