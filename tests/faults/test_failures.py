"""Each kind of write is all or nothing when any one of its calls fails, or is its last."""

import random
import unittest

from faults.rig import EXHAUSTIVE, WRITES, Fault, FaultyDaemon, contents, stray_paths
from support.client import SqlError

FAULTS = [Fault.ONCE, Fault.BROKEN, Fault.DISK_FULL, Fault.KILL]


class FailureTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.daemon = cls.enterClassContext(FaultyDaemon())

    def rehearse(self, sql):
        """Gives the contents before and after, and the calls in between."""
        self.daemon.make_tables()
        old = contents(self.daemon)
        self.daemon.arm(Fault.TRACE)
        self.daemon.run(sql)
        self.daemon.disarm()
        return old, contents(self.daemon), self.daemon.calls()

    def attempt(self, sql, fault, call):
        """True if it was acknowledged, False if refused, and None if the daemon died."""
        self.daemon.arm(fault, call)
        try:
            self.daemon.run(sql)
            return True
        except SqlError:
            return False
        except (OSError, EOFError):
            self.assertEqual(fault, Fault.KILL, self.daemon.log())
            return None
        finally:
            self.daemon.disarm()

    def check(self, sql, fault, call, old, new):
        self.daemon.make_tables()
        acknowledged = self.attempt(sql, fault, call)
        # If the disk fails as the record is synced and stays broken, nobody knows its fate.
        undecided = acknowledged is None or (not acknowledged and fault == Fault.BROKEN)
        allowed = [old, new] if undecided else [new if acknowledged else old]
        if acknowledged is not None and call % 2 == 0:  # else start-up has to finish it
            self.assertEqual(contents(self.daemon), new if acknowledged else old)
        self.daemon.restart()
        self.assertIn(contents(self.daemon), allowed)
        self.assertEqual(stray_paths(self.daemon), [])

    def test_every_kind_of_write(self):
        chance = random.Random(4)
        for name, sql in WRITES.items():
            old, new, calls = self.rehearse(sql)
            self.assertTrue(old != new or name == "optimize", name)
            cases = [(fault, call) for fault in FAULTS for call in range(1, len(calls) + 1)]
            if not EXHAUSTIVE:
                renames = [i + 1 for i, call in enumerate(calls) if call[0] == "rename"]
                cases = [chance.choice(cases), (chance.choice(FAULTS), renames[-1])]
            for fault, call in cases:
                with self.subTest(write=name, fault=fault.name, call=calls[call - 1]):
                    self.check(sql, fault, call, old, new)

    def test_table_is_blocked_until_its_commit_is_in_place(self):
        sql = WRITES["overwrite_from_itself"]
        _, new, calls = self.rehearse(sql)
        self.daemon.make_tables()
        self.daemon.arm(Fault.BROKEN, [call[0] for call in calls].index("rename") + 2)
        self.daemon.run(sql, "SELECT * FROM d.parts")
        with self.assertRaisesRegex(SqlError, "blocked until an earlier write"):
            self.daemon.run("SELECT * FROM d.flat")
        self.daemon.disarm()
        self.assertEqual(contents(self.daemon), new)

    def test_error_in_the_query_changes_nothing(self):
        self.daemon.make_tables()
        old = contents(self.daemon)
        for sql in ["INSERT OVERWRITE d.flat SELECT 1 DIV (id - 99999), 'x' FROM range(100000)",
                    "FROM d.flat INSERT OVERWRITE d.outside SELECT k, v"
                    " INSERT OVERWRITE d.parts SELECT 1 DIV (k - 3), v, 1",
                    "CREATE OR REPLACE TABLE d.flat AS SELECT 1 DIV (k - 3) AS k FROM d.flat",
                    "UPDATE d.parts SET k = 1 DIV (k - 3)"]:
            with self.subTest(sql), self.assertRaisesRegex(SqlError, "DIVIDE_BY_ZERO"):
                self.daemon.run(sql)
        self.assertEqual(contents(self.daemon), old)
        self.assertEqual([path for path in stray_paths(self.daemon) if path.is_file()], [])
