"""A kill keeps what a power cut loses, so this checks the order of calls against the protocol."""

import unittest
from os.path import dirname

from faults.rig import WRITES, Fault, FaultyDaemon


def is_log(path):
    return path.endswith("catalog.db-wal")


def is_staged(path):
    return "/.skep-staging-" in path


class SyncOrderTest(unittest.TestCase):
    def assert_synced(self, calls, path, after, before, why):
        self.assertIn(("sync", path, ""), calls[after:before], why)

    def check_before_record(self, calls, record):
        for index, (call, path, _) in enumerate(calls[:record]):
            if call == "write" and is_staged(path):
                self.assert_synced(calls, path, index, record, "a staged file's content")
            if call in ("write", "mkdir") and is_staged(path):
                self.assert_synced(calls, dirname(path), index, record, "a staged entry")
            if call in ("mkdir", "remove"):
                self.assertTrue(is_staged(path), "a table changes before the commit point")

    def check_switch(self, calls, committed, retirement):
        for index in range(committed, retirement):
            call, path, target = calls[index]
            self.assertNotEqual(call, "remove", "deleted before the record is retired")
            if call == "rename":
                self.assert_synced(calls, dirname(target), index, retirement, "a new name")
            if call in ("rename", "mkdir") and not is_staged(path):
                self.assert_synced(calls, dirname(path), index, retirement, "a changed folder")

    def check_cleanup(self, calls, retirement, log):
        set_aside = tuple(target for call, _, target in calls if is_staged(target))
        for index, (call, path, _) in enumerate(calls):
            if call == "remove" and path.startswith(set_aside):
                self.assert_synced(calls, log, retirement, index, "the retirement")

    def check(self, calls):
        renames = [i for i, call in enumerate(calls) if call[0] == "rename"]
        log_writes = [i for i, call in enumerate(calls) if call[0] == "write" and is_log(call[1])]
        log = calls[log_writes[0]][1]
        record = max(i for i in log_writes if i < renames[0])
        retirement = min(i for i in log_writes if i > renames[0])
        self.assert_synced(calls, log, record, renames[0], "the record")
        self.assertGreater(retirement, renames[-1])
        self.check_before_record(calls, record)
        self.check_switch(calls, record, retirement)
        self.check_cleanup(calls, retirement, log)
        for index, (call, path, _) in enumerate(calls):
            if call == "mkdir" and is_staged(path) and "/warehouse/" not in path:
                self.assert_synced(calls, log, 0, index, "the note of staging elsewhere")

    def test_every_kind_of_write(self):
        with FaultyDaemon() as daemon:
            for name, sql in WRITES.items():
                daemon.make_tables()
                daemon.arm(Fault.TRACE)
                daemon.run(sql)
                daemon.disarm()
                with self.subTest(name):
                    self.check(daemon.calls())
