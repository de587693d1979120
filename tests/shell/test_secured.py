"""skep connects with TLS and Kerberos."""

import os
import subprocess
import unittest
from pathlib import Path

from support.daemon import PATIENCE, SKEPD
from support.secured_clients import SecuredClientChecks


class Secured(SecuredClientChecks, unittest.TestCase):
    def ask(self, host, port, transport, options, sql, environment):
        url = f"jdbc:hive2://{host}:{port}/;transportMode={transport}" + "".join(
            f";{name}={value}" for name, value in options.items())
        return subprocess.run(
            [Path(SKEPD).with_name("skep"), "-u", url, "--outputformat=csv", "--showHeader=false"],
            input=sql + ";\n", stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
            env={**os.environ, **(environment or {})}, timeout=PATIENCE).stdout
