"""Runs each statement through pyodbc, and prints all rows as JSON, with values as text.

Usage: pyodbc_rows.py CONNECTION_STRING STATEMENT...
"""

import json
import sys

import pyodbc


def text_of(value):
    if isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, bytes):
        return value.decode()
    return "NULL" if value is None else str(value)


cursor = pyodbc.connect(sys.argv[1], autocommit=True).cursor()
print(json.dumps([[text_of(value) for value in row] for sql in sys.argv[2:]
                  for row in (cursor if cursor.execute(sql).description else [])]))
