"""pyodbc and pandas read the DSN `skep`. It prints what they saw as JSON."""

import hashlib
import json

import pandas
import pyodbc

connection = pyodbc.connect("DSN=skep", autocommit=True)
values = pandas.read_sql("SELECT * FROM specimens WHERE id = ?", connection, params=[1],
                         coerce_float=False)
nulls = pandas.read_sql("SELECT * FROM specimens WHERE id = ?", connection, params=[2])
novel = pandas.read_sql("SELECT words, binary(words) AS raw FROM novels", connection)
print(json.dumps({
    "tables": [row.table_name for row in connection.cursor().tables()],
    "columns": [row.column_name for row in connection.cursor().columns("specimens")],
    "values": values.to_dict("records"),
    "nulls": list(nulls.columns[nulls.isna().all()]),
    "novels": [hashlib.md5(data).hexdigest() for data in (novel.words[0].encode(), novel.raw[0])],
}, default=lambda value: value.hex() if isinstance(value, bytes) else str(value)))
