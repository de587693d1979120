"""Runs the test_*.py files of one folder of tests/, and ends with their count."""

import sys
import unittest
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent


def main():
    group = sys.argv[1]
    sys.path[0] = str(TESTS)
    suite = unittest.defaultTestLoader.discover(str(TESTS / group))
    result = unittest.TextTestRunner().run(suite)
    n_failed = len(result.failures) + len(result.errors)
    n_passed = max(result.testsRun - n_failed - len(result.skipped), 0)
    print(f"{Path(group).name}: {n_passed} passed, {n_failed} failed")
    return 0 if result.wasSuccessful() and result.testsRun > 0 else 1


if __name__ == "__main__":
    sys.exit(main())
