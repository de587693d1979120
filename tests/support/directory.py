"""Debian's LDAP server, on loopback and in a folder of its own. A password is USER-word."""

import contextlib
import subprocess
import tempfile
from pathlib import Path

from .daemon import free_ports, listens, wait_until
from .security import SECRETS, tls_settings

CONFIGURATION = """
include /etc/ldap/schema/core.schema
include /etc/ldap/schema/cosine.schema
include /etc/ldap/schema/nis.schema
modulepath /usr/lib/ldap
moduleload back_mdb
moduleload ppolicy
allow bind_anon_dn
TLSCertificateFile {secrets}/chain.pem
TLSCertificateKeyFile {secrets}/server.key
database mdb
suffix o=test
directory {folder}
overlay ppolicy
access to attrs=userPassword by * auth
access to * by users read by * auth
"""
UNITS = "people", "staff", "groups"
PEOPLE = (("ann", "people", "Ann"), ("bob", "people", "Twin"), ("cy", "staff", "Twin"),
          ("reader", "staff", "Reader"))
GROUPS = """
dn: cn=analysts,ou=groups,o=test
objectClass: groupOfNames
member: uid=ann,ou=people,o=test

dn: cn=others,ou=groups,o=test
objectClass: groupOfNames
member: uid=bob,ou=people,o=test

dn: cn=unix,ou=groups,o=test
objectClass: posixGroup
gidNumber: 1
memberUid: bob
"""
EXPIRED = """
dn: cn=daily,o=test
objectClass: device
objectClass: pwdPolicy
pwdAttribute: userPassword
pwdMaxAge: 86400

dn: uid=old,ou=people,o=test
objectClass: account
objectClass: simpleSecurityObject
userPassword: old-word
pwdPolicySubentry: cn=daily,o=test
pwdChangedTime: 20000101000000Z
"""
PATTERNS = "uid=%s,ou=people,o=test:uid=%s,ou=staff,o=test"
READER = {"binddn": "uid=reader,ou=staff,o=test", "bindpw": "reader-word", "baseDN": "o=test"}


def entries():
    return "dn: o=test\nobjectClass: organization\n\n" + "".join(
        f"dn: ou={unit},o=test\nobjectClass: organizationalUnit\n\n" for unit in UNITS) + "".join(
        f"dn: uid={user},ou={unit},o=test\nobjectClass: person\nobjectClass: uidObject\n"
        f"cn: {user}\nsn: {surname}\nuserPassword: {user}-word\n\n"
        for user, unit, surname in PEOPLE) + GROUPS + EXPIRED


@contextlib.contextmanager
def directory():
    """Gives its URLs, plain and with TLS."""
    tls_settings()
    with tempfile.TemporaryDirectory() as folder:
        configuration = Path(folder, "slapd.conf")
        configuration.write_text(CONFIGURATION.format(secrets=SECRETS, folder=folder))
        subprocess.run(["/usr/sbin/slapadd", "-f", configuration], input=entries(), text=True,
                       check=True)
        port, tls_port = free_ports(2)
        urls = f"ldap://127.0.0.1:{port}", f"ldaps://127.0.0.1:{tls_port}"
        with subprocess.Popen(["/usr/sbin/slapd", "-d", "0", "-f", configuration,
                               "-h", " ".join(urls)]) as slapd:
            try:
                wait_until(lambda: listens(port) and listens(tls_port), "slapd listens")
                yield urls
            finally:
                slapd.terminate()
