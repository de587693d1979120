"""Sign-in against Debian's slapd."""

import unittest

from support.daemon import Daemon, free_ports
from support.directory import PATTERNS, READER, directory
from support.security import QUICK, SignInChecks, certificate, hiveconf

UNAVAILABLE = "cannot check passwords now"
OURS = "skep.authentication.ldap."


class Ldap(SignInChecks, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.url, cls.tls_url = cls.enterClassContext(directory())
        cls.dead_url = f"ldap://127.0.0.1:{free_ports(1)[0]}"

    def start(self, ours=None, **hives):
        settings = {f"hive.server2.authentication.ldap.{key}": value
                    for key, value in {"url": self.url, **hives}.items()}
        return self.enterContext(Daemon(*hiveconf(
            {"hive.server2.authentication": "LDAP", **QUICK, **settings, **(ours or {})}),
            http=True))

    def assert_admits_only(self, daemon, *admitted):
        for user in "ann", "bob", "cy":
            if user in admitted:
                self.assert_signs_in(daemon, user, f"{user}-word")
            else:
                self.assert_cannot_sign_in(daemon, user, f"{user}-word")

    def test_patterns_and_a_base(self):
        self.assert_admits_only(self.start(userDNPattern=PATTERNS), "ann", "bob", "cy")
        self.assert_admits_only(self.start(baseDN="ou=people,o=test"), "ann", "bob")

    def test_wrong_credentials(self):
        """This directory takes an empty password as an anonymous bind, which succeeds."""
        for daemon in self.start(userDNPattern=PATTERNS), self.start(**READER):
            for user, password in (("ann", "bob-word"), ("ann", ""), ("nobody", "x"),
                                   ("old", "old-word"),
                                   ("a*", "ann-word"), ("ann)(uid=ann", "ann-word"),
                                   ("\\61nn", "ann-word"), ("ann ", "ann-word"),
                                   ("uid=ann,ou=people,o=test", "ann-word")):
                self.assert_cannot_sign_in(daemon, user, password)
            self.assert_signs_in(daemon, "ANN", "ann-word", known_as="ann")

    def test_a_search(self):
        daemon = self.start(**READER)
        self.assert_admits_only(daemon, "ann", "bob", "cy")
        with daemon.session(user="ann", password="ann-word") as session:
            self.assertNotIn("reader-word", str(session.run("SET").rows))
        self.assert_admits_only(self.start(**READER, userSearchFilter="(&(cn={0})(sn=Twin))"),
                                "bob", "cy")
        self.assert_cannot_sign_in(self.start(**READER, guidKey="sn"), "Twin", "bob-word")

    def test_filters(self):
        for admitted, settings in (
                ("cy", {"userFilter": "Cy, nobody"}),
                ("ann", {"groupFilter": "missing,Analysts", "baseDN": "o=test"}),
                ("ann", {"groupFilter": "analysts", **READER}),
                ("bob", {"groupFilter": "missing,others",
                         "groupDNPattern": "cn=%s,ou=staff,o=test:cn=%s,ou=groups,o=test"}),
                ("bob", {"groupFilter": "unix,analysts", "baseDN": "o=test",
                         "groupClassKey": "posixGroup", "groupMembershipKey": "memberUid"})):
            self.assert_admits_only(self.start(userDNPattern=PATTERNS, **settings), admitted)

    def test_tls_checks_the_certificate(self):
        for url, start_tls in (self.tls_url, "false"), (self.url, "true"):
            trusting, doubting = (
                self.start({OURS + "startTls": start_tls, OURS + "caPath": certificate(authority)},
                           url=url, userDNPattern=PATTERNS) for authority in ("root", "other"))
            self.assert_signs_in(trusting, "ann", "ann-word")
            self.assert_cannot_sign_in(doubting, "ann", "ann-word", UNAVAILABLE)

    def test_a_server_that_is_down(self):
        self.assert_signs_in(self.start(url=f"{self.dead_url} {self.url}", **READER), "ann",
                             "ann-word")
        for daemon in (self.start(url=self.dead_url, userDNPattern=PATTERNS),
                       self.start(**{**READER, "bindpw": "stale"})):
            self.assert_cannot_sign_in(daemon, "ann", "ann-word", UNAVAILABLE)
            self.assertIn("LDAP: cannot", daemon.log())

    def test_what_cannot_be_honoured_stops_the_start(self):
        for words, settings in (
                ("needs .*baseDN", {}),
                ("needs .*bindpw", {**READER, "bindpw": ""}),
                ("needs %s", {"userDNPattern": "uid=ann,ou=people,o=test"}),
                (r"needs \{0\}", {**READER, "userSearchFilter": "(uid=ann)"}),
                ("customLDAPQuery is not supported", {**READER, "customLDAPQuery": "(a=b)"}),
                ("not an LDAP URL", {**READER, "url": "directory"}),
                ("skep.allow.cleartext", {**READER, "url": "ldap://directory.invalid"})):
            with self.assertRaisesRegex(AssertionError, words):
                self.start(**settings)
