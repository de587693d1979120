"""A short run of compare.py: optimized plans give the answers of plain ones."""

from support.daemon import DaemonTest
from fuzz.compare import Unanswered, compare

N_QUERIES = 400


class GeneratedQueries(DaemonTest):
    def test_optimized_and_plain_plans_agree(self):
        n_answered = 0
        for query, difference in compare(self.daemon, range(N_QUERIES)):
            if not isinstance(difference, Unanswered):
                self.assertIsNone(difference, query)
                n_answered += 1
        self.assertGreater(n_answered, 0.9 * N_QUERIES)
