"""Runs each line of standard input through unixODBC, and prints the number of rows.

It fetches blocks of rows into columns of their own C types. Usage: odbc_fetch.py CONNECTION_STRING
"""

from __future__ import annotations

import ctypes
import sys
from ctypes import byref, c_long, c_short, c_void_p
from typing import Any

BLOCK_ROWS, TEXT_BYTES = 1000, 64
# From sql.h and sqlext.h.
HANDLE_ENV, HANDLE_DBC, HANDLE_STMT = 1, 2, 3
ATTR_ODBC_VERSION, ATTR_ROWS_FETCHED_PTR, ATTR_ROW_ARRAY_SIZE = 200, 26, 27
NTS, NO_DATA, DROP, C_DEFAULT = -3, 100, 1, 99

ODBC = ctypes.CDLL("libodbc.so.2")


def call(name: str, *arguments: Any) -> bool:
    """Returns whether there was data."""
    function = getattr(ODBC, name)
    function.restype = c_short
    result = function(*(c_long(value) if isinstance(value, int) else value for value in arguments))
    if result not in (0, NO_DATA):
        raise SystemExit(f"{name} gave {result}")
    return bool(result != NO_DATA)


def allocate(kind: int, parent: c_void_p | None) -> c_void_p:
    handle = c_void_p()
    call("SQLAllocHandle", kind, parent, byref(handle))
    return handle


def fetch(connection: c_void_p, sql: str) -> int:
    statement, n_columns, n_fetched = allocate(HANDLE_STMT, connection), c_short(), c_long()
    call("SQLSetStmtAttr", statement, ATTR_ROW_ARRAY_SIZE, BLOCK_ROWS, 0)
    call("SQLSetStmtAttr", statement, ATTR_ROWS_FETCHED_PTR, byref(n_fetched), 0)
    call("SQLExecDirect", statement, sql.encode(), NTS)
    call("SQLNumResultCols", statement, byref(n_columns))
    buffers = [(ctypes.create_string_buffer(BLOCK_ROWS * TEXT_BYTES), (c_long * BLOCK_ROWS)())
               for _ in range(n_columns.value)]
    for number, (values, lengths) in enumerate(buffers, 1):
        call("SQLBindCol", statement, number, C_DEFAULT, values, TEXT_BYTES, lengths)
    n_rows = 0
    while call("SQLFetch", statement):
        n_rows += n_fetched.value
    call("SQLFreeStmt", statement, DROP)
    return n_rows


def main(connection_string: str) -> None:
    environment = allocate(HANDLE_ENV, None)
    call("SQLSetEnvAttr", environment, ATTR_ODBC_VERSION, 3, 0)
    connection = allocate(HANDLE_DBC, environment)
    call("SQLDriverConnect", connection, None, connection_string.encode(), NTS, None, 0, None, 0)
    for sql in sys.stdin:
        print(fetch(connection, sql), flush=True)
    call("SQLDisconnect", connection)


if __name__ == "__main__":
    main(sys.argv[1])
