"""The driver connects with TLS and Kerberos."""

import os
import unittest
from unittest import mock

import pyodbc

from support.secured_clients import SecuredClientChecks

KEYS = {"sslTrustStore": "TrustStore", "sslKeyStore": "KeyStore"}


class Secured(SecuredClientChecks, unittest.TestCase):
    def ask(self, host, port, transport, options, sql, environment):
        address = (f"Driver={os.environ['SKEP_ODBC_DRIVER']};Host={host};Port={port};"
                   f"Transport={transport}")
        address += "".join(f";{KEYS.get(name, name)}={value}" for name, value in options.items())
        try:
            with mock.patch.dict(os.environ, environment or {}):
                connection = pyodbc.connect(address)
                answer = str(connection.execute(sql).fetchval())
                connection.close()
                return answer
        except pyodbc.Error as error:
            return str(error)
