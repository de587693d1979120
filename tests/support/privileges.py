"""A daemon on which users sign in, and `root` is the administrator."""

import functools
import unittest

from .client import SqlError
from .daemon import Daemon
from .security import SECRETS, hiveconf, write_passwords

USERS = ("root", "owner", "grantee", "stranger")
DENIED = "INSUFFICIENT_PERMISSIONS"


@functools.cache
def sign_in_options(users=USERS):
    settings = write_passwords(SECRETS / "-".join(users), {user: "x" for user in users})
    return hiveconf({**settings, "hive.users.in.admin.role": "somebody, root"})


class PrivilegeTest(unittest.TestCase):
    """In statements, {files} is a folder that the daemon may write."""

    options = ()

    @classmethod
    def setUpClass(cls):
        cls.daemon = cls.enterClassContext(Daemon(*sign_in_options(), *cls.options))

    def fill(self, sql):
        return (sql.replace("{files}", str(self.daemon.files))
                .replace("{warehouse}", str(self.daemon.data / "warehouse")))

    def run_as(self, user, *statements):
        """In a new session. Returns the rows of the last."""
        with self.daemon.session(user=user) as session:
            return [session.run(self.fill(sql)).rows for sql in statements][-1]

    def failure(self, user, *statements):
        """Of the last statement; the others must succeed."""
        with self.daemon.session(user=user) as session:
            for sql in statements[:-1]:
                session.run(self.fill(sql))
            with self.assertRaises(SqlError, msg=f"{user}: {statements[-1]}") as caught:
                session.run(self.fill(statements[-1]))
        return caught.exception

    def assert_denied(self, user, *statements, error_class=DENIED):
        failure = self.failure(user, *statements)
        self.assertEqual(failure.error_class, error_class, f"{user}: {statements[-1]}: {failure}")
        return str(failure).splitlines()[0]
