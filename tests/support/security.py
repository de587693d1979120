"""Certificates, password files, and what every way of signing in must do."""

import functools
import ssl
import subprocess
import tempfile
from pathlib import Path

from .client import ThriftError
from .daemon import SKEPD

SKEP_PASSWD = str(Path(SKEPD).with_name("skep-passwd"))
PASSWORDS = {"alice": "won:der land\u00e9", "bob": "builder", "hue": "gateway"}
WRONG = "user name or the password is wrong"
QUICK = {"skep.authentication.failureDelay": "1ms"}

_folder = tempfile.TemporaryDirectory(prefix="skep-secrets-")
SECRETS = Path(_folder.name)


def hiveconf(settings):
    return [word for key, value in settings.items() for word in ("--hiveconf", f"{key}={value}")]


def openssl(*arguments):
    return subprocess.run(["openssl", *arguments], cwd=SECRETS, check=True, capture_output=True,
                          text=True).stdout


@functools.cache
def certificate(name, issuer=None, names="DNS:localhost,IP:127.0.0.1"):
    """Makes NAME.pem and NAME.key in SECRETS, and returns the first."""
    signing = ["-CA", f"{issuer}.pem", "-CAkey", f"{issuer}.key"] if issuer else []
    openssl("req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
            "-subj", f"/CN={name}", "-addext", f"subjectAltName={names}",
            "-keyout", f"{name}.key", "-out", f"{name}.pem", *signing)
    return SECRETS / f"{name}.pem"


@functools.cache
def tls_settings():
    """Clients trust only the root, so the server must send the chain."""
    certificate("root")
    chain = certificate("middle", "root").read_text()
    (SECRETS / "chain.pem").write_text(certificate("server", "middle").read_text() + chain)
    return {"hive.server2.use.SSL": "true", "hive.server2.keystore.path": SECRETS / "chain.pem",
            "skep.tls.keyPath": SECRETS / "server.key"}


def client_context():
    return ssl.create_default_context(cafile=certificate("root"))


def write_passwords(path, passwords):
    """With another program's hashes."""
    path.write_text("# users\n\n" + "".join(
        f"{user}:{openssl('passwd', '-6', password)}" for user, password in passwords.items()))
    path.chmod(0o600)
    return {"hive.server2.authentication": "FILE", "skep.authentication.file": path}


@functools.cache
def file_settings():
    return write_passwords(SECRETS / "passwords", PASSWORDS)


def pam_settings():
    """The service `skep` knows bob, hue, and old, whose account has expired. The service
    `expired` knows them too, but denies every account."""
    module, = Path("/usr/lib").glob("*/pam_wrapper/pam_matrix.so")
    users = SECRETS / "pam-users"
    users.write_text("".join(f"{user}:{PASSWORDS[user]}:skep\n" for user in ("bob", "hue"))
                     + "old:old-word:skep\n")
    check = f"auth required {module} passdb={users}\n"
    (SECRETS / "skep").write_text(
        check + "account sufficient pam_succeed_if.so quiet user != old\n"
        "account required pam_debug.so acct=acct_expired\n")
    (SECRETS / "expired").write_text(check + "account required pam_deny.so\n")
    return {"hive.server2.authentication": "PAM", "skep.authentication.pam.directory": SECRETS,
            "hive.server2.authentication.pam.services": "skep"}


class SignInChecks:
    """For a TestCase. Each check is made on both transports."""

    def assert_signs_in(self, daemon, user, password=None, known_as=None, **options):
        for transport in "sasl", "http":
            with daemon.session(transport=transport, user=user,
                                password=password or PASSWORDS[user], **options) as session:
                self.assertEqual(session.column("SELECT current_user()"), [known_as or user])

    def assert_cannot_sign_in(self, daemon, user, password, words=WRONG, **options):
        for transport in "sasl", "http":
            with self.assertRaisesRegex(ThriftError, words, msg=f"{user} by {transport}"):
                daemon.session(transport=transport, user=user, password=password, **options)
