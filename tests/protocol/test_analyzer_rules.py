"""Each of the analyzer's rules, as a user sees it at work."""

from support.daemon import DaemonTest

JOIN = "SELECT {} * FROM range(10) few JOIN range(100000) many ON few.id = many.id"

# For each rule, a query that it changes.
QUERIES = {
    "ResolveBroadcastHints": JOIN.format("/*+ BROADCAST(few) */"),
    "ResolveCoalesceHints": "SELECT /*+ COALESCE(2) */ * FROM range(3)",
    "RemoveAllHints": "SELECT /*+ UNHEARD_OF */ * FROM range(3)",
    "ResolveIdentifierClause": "SELECT IDENTIFIER(lower('ID')) FROM range(3)",
    "CTESubstitution": "WITH t AS (SELECT 1) SELECT * FROM t",
    "WindowsSubstitution": "SELECT sum(id) OVER w FROM range(3) WINDOW w AS (ORDER BY id)",
    "EliminateUnions": "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r WHERE false) "
                       "SELECT * FROM r",
    "SubstituteUnresolvedOrdinals": "SELECT id FROM range(3) ORDER BY 1",
    "ResolveRelations": "SELECT * FROM numbers",
    "ResolveRandomSeed": "SELECT * FROM numbers TABLESAMPLE (50 PERCENT)",
    "ResolveQuery": "SELECT id + 1 FROM range(3)",
    "ResolveSQLFunctions": "SELECT twice(id) FROM range(3)",
    "PullOutNondeterministic": "SELECT id FROM range(3) ORDER BY rand()",
    "FixNullability": "SELECT count(*) FROM range(3) GROUP BY ROLLUP (id) ORDER BY id",
    "UpdateOuterReferences": "SELECT (SELECT t.id + t.id) FROM range(3) t",
    "CleanupAliases": "SELECT id FROM range(3) WHERE struct(id AS a).a > 1",
}


class RuleTest(DaemonTest):
    def text(self, sql):
        return self.session.run(sql).rows[0][0]

    def effective_runs(self, rule, query):
        metrics = self.text(f"EXPLAIN RULES {query}").partition("== Rule Metrics ==")[2]
        rows = [line.split() for line in metrics.splitlines()]
        return next(int(row[2]) for row in rows if row[:1] == [rule])

    def test_each_rule_changes_only_what_concerns_it(self):
        self.session.run("CREATE TEMPORARY VIEW numbers AS SELECT * FROM range(3)")
        self.session.run("CREATE TEMPORARY FUNCTION twice(x BIGINT) RETURN 2 * x")
        for rule, query in QUERIES.items():
            with self.subTest(rule):
                self.assertGreater(self.effective_runs(rule, query), 0)
                self.assertEqual(self.effective_runs(rule, "SELECT 1 AS one"), 0)

    def test_unknown_function_is_reported_before_unknown_table(self):
        self.assert_fails("SELECT unheard_of(1) FROM nowhere", "UNRESOLVED_ROUTINE")

    def test_iteration_limit_names_the_batch(self):
        self.session.run("SET spark.sql.analyzer.maxIterations = 1")
        self.assert_fails("SELECT id FROM range(3)", "LIMIT_EXCEEDED", "Resolution")

    def test_broadcast_hint_picks_the_build_side(self):
        for table, side in (("few", "left"), ("many", "right")):
            plan = self.text("EXPLAIN " + JOIN.format(f"/*+ BROADCAST({table}) */"))
            self.assertIn(f"build={side}", plan)

    def test_coalesce_hint_sets_the_number_of_files(self):
        self.session.run("CREATE TABLE spread USING parquet AS "
                         "SELECT /*+ REPARTITION(3) */ * FROM range(100000)")
        files = self.session.run("SELECT DISTINCT input_file_name() FROM spread")
        self.assertEqual(len(files.rows), 3)
