"""Headless LibreOffice Base reads the DSN `skep`. It prints what it saw as JSON.

Usage: libreoffice_day.py FOLDER
"""

import hashlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import uno
from com.sun.star.connection import NoConnectException
from com.sun.star.sdb.CommandType import TABLE
from com.sun.star.sdbc import DataType

BINARY_TYPES = DataType.BINARY, DataType.VARBINARY, DataType.LONGVARBINARY


def attach(office, pipe):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
    while office.poll() is None:
        try:
            return resolver.resolve(f"uno:{pipe}StarOffice.ComponentContext").ServiceManager
        except NoConnectException:
            time.sleep(0.1)
    raise SystemExit("LibreOffice did not start")


def open_table(services, connection, name, order="", condition=""):
    """A row set is what forms, reports and Calc's data ranges read through."""
    table = services.createInstance("com.sun.star.sdb.RowSet")
    table.ActiveConnection, table.CommandType, table.Command = connection, TABLE, name
    table.Order, table.Filter, table.ApplyFilter = order, condition, True
    table.execute()
    return table


def rows_of(table):
    columns, rows = table.getMetaData(), []
    while table.next():
        rows.append({})
        for number in range(1, columns.ColumnCount + 1):
            is_binary = columns.getColumnType(number) in BINARY_TYPES
            value = table.getBytes(number).value.hex() if is_binary else table.getString(number)
            rows[-1][columns.getColumnName(number)] = None if table.wasNull() else value
    table.dispose()
    return rows


def work(services):
    source = services.createInstance("com.sun.star.sdb.DatabaseContext").createInstance()
    source.URL = "sdbc:odbc:skep"
    source.Settings.CharSet = "UTF-8"
    connection = source.getConnection("", "")
    tables = connection.getTables()
    novels = open_table(services, connection, "default.novels")
    novels.next()
    # As a string, it would take the bridge to Python many minutes.
    novel = novels.getBytes(1).value.decode("utf-16-le")
    return {
        "tables": tables.ElementNames,
        "columns": tables.getByName("default.specimens").Columns.ElementNames,
        "specimens": rows_of(open_table(services, connection, "default.specimens", order="id")),
        "filtered": [row["id"] for row in rows_of(open_table(
            services, connection, "default.specimens", order="label",
            condition="label LIKE 'Zo%' AND `day` = {d '2020-02-29'}"))],
        "novel": hashlib.md5(novel.encode()).hexdigest(),
    }


def main(folder):
    pipe = f"pipe,name=skep-test-{os.getpid()};urp;"
    with subprocess.Popen(["soffice", "--headless", "--norestore", f"--accept={pipe}",
                           f"-env:UserInstallation={Path(folder).as_uri()}"]) as office:
        services = attach(office, pipe)
        try:
            print(json.dumps(work(services)))
        finally:
            services.createInstance("com.sun.star.frame.Desktop").terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
