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
    "ResolveReferences": "SELECT id FROM range(3)",
    "ResolveExtractValues": "SELECT array(1)[0]",
    "ResolveFunctions": "SELECT abs(-1)",
    "ResolveCasts": "SELECT CAST(1 AS STRING)",
    "ResolveSelect": "SELECT * FROM range(3)",
    "ResolveAggregates": "SELECT count(*)",
    "ResolveGenerate": "SELECT explode(array(1))",
    "ResolveWindowFrame": "SELECT count(*) OVER ()",
    "ExtractWindowExpressions": "SELECT 1 + count(*) OVER ()",
    "ResolveSubquery": "SELECT (SELECT id FROM range(1))",
    "ResolveSubqueryColumnAliases": "SELECT a FROM range(3) t(a)",
    "ResolveJoin": "SELECT * FROM range(3) a NATURAL JOIN range(3) b",
    "ResolveInlineTables": "VALUES (1)",
    "ResolveTableFunctions": "FROM range(3)",
    "ResolveWithCTE": "WITH t AS (FROM range(3)) FROM t",
    "ResolveRecursion": "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL FROM r SELECT n WHERE false) "
                        "FROM r",
    "ResolvePivot": "FROM range(3) PIVOT (count(*) FOR id IN (1))",
    "ResolveUnpivot": "FROM range(3) UNPIVOT (v FOR k IN (id))",
    "ResolvePipeOperators": "FROM range(3) |> EXTEND 1",
    "ImplicitTypeCasts": "SELECT sqrt(4)",
    "BooleanCoercion": "SELECT NULL AND true",
    "CaseWhenCoercion": "SELECT CASE WHEN true THEN 1 ELSE 2L END",
    "InConversion": "SELECT 1 IN (2L)",
    "WidenSetOperationTypes": "SELECT 1 UNION ALL SELECT 2L",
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

    def test_rules_that_share_a_walk_show_what_each_changed(self):
        trace = self.text("EXPLAIN RULES SELECT sqrt(id) FROM range(3)")
        self.assertRegex(trace, r"ResolveReferences, within ResolveQuery ===\n!'id +id#\d+\n")
        self.assertRegex(trace, r"ImplicitTypeCasts, within ResolveQuery ===\n"
                                r"!\(id#\d+\) +\(CAST\(id#\d+ AS DOUBLE\)\)\n")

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
