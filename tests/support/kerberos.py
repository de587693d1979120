"""Debian's Kerberos KDC, on loopback and in a folder of its own.

    with Realm() as realm, Daemon(*hiveconf(realm.settings()), environment=realm.environment):
        subprocess.run(client, env=realm.kinit("alice"))
"""

import os
import subprocess
import tempfile
from pathlib import Path

from .daemon import free_ports, listens, wait_until

SERVICE = "hive/localhost@SKEP.TEST"
USERS = "alice", "bob", "hue", "alice/admin"
CONFIGURATION = """
[libdefaults]
default_realm = SKEP.TEST
dns_lookup_kdc = false
dns_canonicalize_hostname = false
rdns = false
qualify_shortname = ""
udp_preference_limit = 1
[realms]
SKEP.TEST = {{
    kdc = 127.0.0.1:{port}
    kdc_listen = 127.0.0.1:{port}
    kdc_tcp_listen = 127.0.0.1:{port}
    database_name = {folder}/principals
    key_stash_file = {folder}/stash
    auth_to_local = RULE:[2:$1@$0](etl@SKEP.TEST)s/@.*//
    auth_to_local = DEFAULT
}}
"""


class Realm:
    """`keytab` has the keys of hive/localhost and HTTP/localhost, and `user_keytab` of USERS,
    etl/localhost and other/localhost."""

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="skep-realm-")
        self.folder = Path(self._folder.name)
        self.keytab, self.user_keytab = self.folder / "server.keytab", self.folder / "users.keytab"
        self.configuration = self.folder / "krb5.conf"
        port, = free_ports(1)
        self.configuration.write_text(CONFIGURATION.format(port=port, folder=self.folder))
        self.environment = {"KRB5_CONFIG": str(self.configuration),
                            "KRB5_KDC_PROFILE": str(self.configuration),
                            "KRB5RCACHEDIR": str(self.folder),
                            "KRB5CCNAME": str(self.folder / "no-tickets")}
        self._run("/usr/sbin/kdb5_util", "create", "-s", "-P", "master")
        self.add(self.keytab, "hive/localhost", "HTTP/localhost")
        self.add(self.user_keytab, *USERS, "etl/localhost", "other/localhost")
        self.kdc = subprocess.Popen(["/usr/sbin/krb5kdc", "-n"], stderr=subprocess.DEVNULL,
                                    env={**os.environ, **self.environment})
        wait_until(lambda: listens(port), "the KDC listens")
        return self

    def __exit__(self, *exception):
        self.kdc.terminate()
        self.kdc.wait()
        self._folder.cleanup()

    def _run(self, *command, script=None):
        subprocess.run(command, input=script, env={**os.environ, **self.environment}, check=True,
                       capture_output=True, text=True)

    def administer(self, script):
        self._run("/usr/sbin/kadmin.local", script=script)

    def add(self, keytab, *principals):
        self.administer("".join(f"addprinc -randkey {name}\nktadd -k {keytab} {name}\n"
                                for name in principals))

    def kinit(self, user, lifetime="1h"):
        """Returns the whole environment for a client that is `user`."""
        cache = self.folder / f"tickets-{user.replace('/', '-')}-{lifetime}"
        self._run("/usr/bin/kinit", "-k", "-t", self.user_keytab, "-c", cache, "-l", lifetime, user)
        return {**os.environ, **self.environment, "KRB5CCNAME": str(cache)}

    def settings(self, protection="auth"):
        return {"hive.server2.authentication": "KERBEROS",
                "hive.server2.authentication.kerberos.principal": SERVICE,
                "hive.server2.authentication.kerberos.keytab": self.keytab,
                "hive.server2.authentication.spnego.principal": "HTTP/localhost@SKEP.TEST",
                "hive.server2.authentication.spnego.keytab": self.keytab,
                "hive.server2.thrift.sasl.qop": protection}
