"""Every kind of statement and metadata call, as an owner, a grantee and a stranger."""

import re
import shutil

from support.daemon import ROOT
from support.privileges import PrivilegeTest

# What a statement needs is one of these, or the grants that just suffice for one who owns nothing.
ANYBODY, OWNER, ADMINISTRATOR = "anybody", "owner", "administrator"
SELECT, INSERT, UPDATE, DELETE = (
    f"{word} ON d.t" for word in "SELECT INSERT UPDATE DELETE".split())
CREATE, SEE = "CREATE ON DATABASE d", "UPDATE ON d.t"
READ_PATH, ADD_PATH, REMOVE_PATH = (
    f"{word} ON URI '{{files}}'" for word in ("SELECT", "INSERT", "DELETE"))
PATH = (READ_PATH, ADD_PATH, REMOVE_PATH)
MERGE = "MERGE INTO d.t USING (SELECT 1 AS a) s ON t.a = s.a WHEN "

# The kind, as in src/plan/command.h or in lower case; the statements; and what the last one needs.
CASES = [
    ("query", "SELECT 1", ANYBODY),
    ("query", "SELECT count(*) FROM d.t", SELECT),
    ("query", "SELECT * FROM d.v", "SELECT ON d.v"),
    ("query", "SELECT * FROM d.t, d.v", "SELECT ON DATABASE d"),
    ("query", "SELECT * FROM d.v AS x JOIN d.t USING (a)", "SELECT ON d.v", SELECT),
    ("query", "SELECT (SELECT max(a) FROM d.t)", SELECT),
    ("query", "SELECT 1 WHERE EXISTS (SELECT * FROM d.t WHERE false)", SELECT),
    ("query", "WITH c AS (TABLE d.t) SELECT * FROM range(1), LATERAL (TABLE c)", SELECT),
    ("query", "SELECT * FROM IDENTIFIER('d.' || 't')", SELECT),
    ("query", "FROM d.t |> SELECT a", SELECT),
    ("query", "SELECT d.f()", SELECT),
    ("query", "SELECT * FROM d.rows()", SELECT),
    ("query", "SELECT * FROM csv.`{files}/in.csv`", READ_PATH),
    ("query", "SELECT * FROM read_files('{files}/*.csv')", READ_PATH),
    ("query", "SELECT * FROM information_schema.columns", ANYBODY),
    ("query", "SELECT * FROM system.queries", ANYBODY),
    ("query", "SELECT * FROM system.cache", ADMINISTRATOR),
    ("EXPLAIN", "EXPLAIN SELECT * FROM d.t", SELECT),
    ("EXPLAIN", "EXPLAIN ANALYZE SELECT * FROM d.t", SELECT),
    ("EXPLAIN", "EXPLAIN DROP TABLE d.t", OWNER),
    ("EXECUTE_IMMEDIATE", "EXECUTE IMMEDIATE 'SELECT * FROM d.t'", SELECT),
    ("EXECUTE_IMMEDIATE", "EXECUTE IMMEDIATE 'EXPLAIN SELECT * FROM d.t'", SELECT),
    ("EXECUTE_IMMEDIATE", "EXECUTE IMMEDIATE 'DROP TABLE IDENTIFIER(?)' USING 'd.t'", OWNER),
    ("SCRIPT", "BEGIN FOR SELECT a FROM d.t DO SELECT 1;END FOR;END", SELECT),
    ("SCRIPT", "BEGIN IF EXISTS (SELECT * FROM d.t) THEN SELECT 1;END IF;END", SELECT),
    ("SCRIPT", "BEGIN DROP TABLE d.t;END", OWNER),

    ("USE", "USE d", SEE),
    ("SET_CATALOG", "SET CATALOG spark_catalog", ANYBODY),
    ("CREATE_DATABASE", "CREATE DATABASE e", "CREATE ON SERVER"),
    ("CREATE_DATABASE", "CREATE DATABASE IF NOT EXISTS d", SEE),
    ("CREATE_DATABASE", "CREATE DATABASE e LOCATION '{files}/e'", "CREATE ON SERVER", *PATH),
    ("DROP_DATABASE", "DROP DATABASE d CASCADE", OWNER),
    ("SET_DATABASE_PROPERTIES", "ALTER DATABASE d SET DBPROPERTIES (k = 1)", OWNER),
    ("UNSET_DATABASE_PROPERTIES", "ALTER DATABASE d UNSET DBPROPERTIES (k)", OWNER),
    ("SET_DATABASE_LOCATION", "ALTER DATABASE d SET LOCATION '{files}/d'", OWNER),
    ("COMMENT_ON_DATABASE", "COMMENT ON DATABASE d IS 'x'", OWNER),

    ("CREATE_TABLE", "CREATE TABLE d.n (a INT)", CREATE),
    ("CREATE_TABLE", "CREATE TABLE d.n AS SELECT * FROM d.t", CREATE, SELECT),
    ("CREATE_TABLE", "CREATE TABLE d.n (a INT) USING csv LOCATION '{files}/n'", CREATE, *PATH),
    ("CREATE_TABLE", "CREATE TABLE d.n USING csv OPTIONS (path '{files}/in.csv')", CREATE, *PATH),
    ("CREATE_TABLE", "CREATE OR REPLACE TABLE d.t (a INT) USING csv", OWNER),
    ("CREATE_TABLE", "CREATE TEMPORARY TABLE n USING csv LOCATION '{files}/in.csv'", READ_PATH),
    ("CREATE_TABLE_LIKE", "CREATE TABLE d.n LIKE d.t", CREATE, SELECT),
    ("CREATE_VIEW", "CREATE VIEW d.n AS SELECT * FROM d.t", CREATE, SELECT),
    ("CREATE_VIEW", "CREATE OR REPLACE VIEW d.v AS SELECT 1 AS a", OWNER),
    ("CREATE_VIEW", "CREATE TEMPORARY VIEW n AS SELECT * FROM d.t", SELECT),
    ("CREATE_VIEW_USING", "CREATE TEMPORARY VIEW n USING csv OPTIONS (path '{files}')", READ_PATH),
    ("ALTER_VIEW_QUERY", "ALTER VIEW d.v AS SELECT 1 AS a", OWNER),
    ("ALTER_VIEW_SCHEMA", "ALTER VIEW d.v WITH SCHEMA BINDING", OWNER),
    ("DROP_TABLE", "DROP TABLE IF EXISTS d.t", OWNER),
    ("DROP_TABLE", "DROP VIEW d.v", OWNER),
    ("TRUNCATE", "TRUNCATE TABLE d.t", OWNER),
    ("RENAME_TABLE", "ALTER TABLE d.t RENAME TO d.n", OWNER),
    ("SET_PROPERTIES", "ALTER TABLE d.t SET TBLPROPERTIES (k = 1)", OWNER),
    ("UNSET_PROPERTIES", "ALTER VIEW d.v UNSET TBLPROPERTIES IF EXISTS (k)", OWNER),
    ("SET_SERDE", "ALTER TABLE d.t SET SERDEPROPERTIES (k = 1)", OWNER),
    ("SET_LOCATION", "ALTER TABLE d.plain SET LOCATION '{files}/t'", OWNER),
    ("SET_LOCATION", "ALTER TABLE d.t SET LOCATION '{files}/t'", ADMINISTRATOR),
    ("SET_LOCATION", "ALTER TABLE d.t PARTITION (p = 1) SET LOCATION '{files}/t'", OWNER),
    ("SET_FILE_FORMAT", "ALTER TABLE d.t SET FILEFORMAT textfile", OWNER),
    ("COMMENT_ON_TABLE", "COMMENT ON TABLE d.t IS 'x'", OWNER),
    ("ADD_COLUMNS", "ALTER TABLE d.t ADD COLUMNS (c INT)", OWNER),
    ("REPLACE_COLUMNS", "ALTER TABLE d.t REPLACE COLUMNS (a INT, b INT)", OWNER),
    ("DROP_COLUMNS", "ALTER TABLE d.t DROP COLUMNS IF EXISTS (c)", OWNER),
    ("ALTER_COLUMNS", "ALTER TABLE d.t ALTER COLUMN a COMMENT 'x'", OWNER),
    ("ADD_PARTITIONS", "ALTER TABLE d.t ADD PARTITION (p = 2)", INSERT),
    ("ADD_PARTITIONS", "ALTER TABLE d.t ADD PARTITION (p = 2) LOCATION 'two'", INSERT),
    ("ADD_PARTITIONS", "ALTER TABLE d.t ADD PARTITION (p = 2) LOCATION '{files}/p'", INSERT, *PATH),
    ("DROP_PARTITIONS", "ALTER TABLE d.t DROP PARTITION (p = 1)", DELETE),
    ("RENAME_PARTITION", "ALTER TABLE d.t PARTITION (p = 1) RENAME TO PARTITION (p = 2)", OWNER),
    ("REPAIR_TABLE", "MSCK REPAIR TABLE d.t", INSERT, DELETE),
    ("ANALYZE_TABLE", "ANALYZE TABLE d.t COMPUTE STATISTICS", SELECT, INSERT),
    ("ANALYZE_TABLES", "ANALYZE TABLES IN d COMPUTE STATISTICS",
     "SELECT ON DATABASE d", "INSERT ON DATABASE d"),
    ("REFRESH_TABLE", "REFRESH TABLE d.t", SEE),
    ("REFRESH_PATH", "REFRESH '/anywhere'", ANYBODY),
    ("REFRESH_FUNCTION", "REFRESH FUNCTION d.f", SEE),
    ("CACHE_TABLE", "CACHE TABLE d.t", SELECT),
    ("CACHE_TABLE", "CACHE TABLE n AS SELECT * FROM d.t", SELECT),
    ("UNCACHE_TABLE", "UNCACHE TABLE d.t", SELECT),
    ("CLEAR_CACHE", "CLEAR CACHE", ANYBODY),

    ("INSERT", "INSERT INTO d.t VALUES (2, 2, 2)", INSERT),
    ("INSERT", "INSERT INTO d.t SELECT * FROM d.t", INSERT, SELECT),
    ("INSERT", "INSERT OVERWRITE d.t VALUES (2, 2, 2)", INSERT, DELETE),
    ("INSERT", "INSERT OVERWRITE DIRECTORY '{files}/out' USING csv SELECT 1", *PATH),
    ("INSERT", "FROM range(1) INSERT INTO d.t SELECT 2, 2, 2 "
     "INSERT OVERWRITE DIRECTORY '{files}/out' SELECT id", INSERT, *PATH),
    ("LOAD_DATA", "LOAD DATA LOCAL INPATH '{files}/in.csv' INTO TABLE d.t PARTITION (p = 1)",
     INSERT, READ_PATH),
    ("LOAD_DATA", "LOAD DATA INPATH '{files}/in.csv' OVERWRITE INTO TABLE d.t PARTITION (p = 1)",
     INSERT, DELETE, READ_PATH, REMOVE_PATH),
    ("UPDATE", "UPDATE d.t SET a = 2", SELECT, UPDATE),
    ("UPDATE", "UPDATE d.t SET a = (SELECT max(a) FROM d.v)", SELECT, UPDATE, "SELECT ON d.v"),
    ("DELETE", "DELETE FROM d.t", SELECT, DELETE),
    ("DELETE", "DELETE FROM d.t WHERE a IN (TABLE d.v)", SELECT, DELETE, "SELECT ON d.v"),
    ("MERGE", MERGE + "MATCHED THEN DELETE", SELECT, DELETE),
    ("MERGE", MERGE + "MATCHED THEN UPDATE SET a = 2 WHEN NOT MATCHED THEN INSERT (a, b, p) "
     "VALUES (3, 3, 3)", SELECT, UPDATE, INSERT),
    ("OPTIMIZE", "OPTIMIZE d.t", SELECT, INSERT, DELETE),

    ("SHOW_CATALOGS", "SHOW CATALOGS", ANYBODY),
    ("SHOW_DATABASES", "SHOW DATABASES", ANYBODY),
    ("SHOW_CURRENT_DATABASE", "SHOW CURRENT NAMESPACE", ANYBODY),
    ("SHOW_TABLES", "SHOW TABLES IN d", SEE),
    ("SHOW_TABLE_EXTENDED", "SHOW TABLE EXTENDED IN d LIKE '*'", SEE),
    ("SHOW_VIEWS", "SHOW VIEWS IN d", SEE),
    ("SHOW_COLUMNS", "SHOW COLUMNS IN t IN d", SEE),
    ("SHOW_PARTITIONS", "SHOW PARTITIONS d.t", SELECT),
    ("SHOW_PROPERTIES", "SHOW TBLPROPERTIES d.t", SELECT),
    ("SHOW_CREATE_TABLE", "SHOW CREATE TABLE d.t", SELECT),
    ("SHOW_FUNCTIONS", "SHOW USER FUNCTIONS IN d", SEE),
    ("DESCRIBE_DATABASE", "DESCRIBE DATABASE d", SEE),
    ("DESCRIBE_TABLE", "DESCRIBE EXTENDED d.t", SELECT),
    ("DESCRIBE_QUERY", "DESCRIBE QUERY SELECT * FROM d.t", SELECT),
    ("DESCRIBE_FUNCTION", "DESCRIBE FUNCTION EXTENDED d.f", SEE),

    ("DECLARE_VARIABLE", "DECLARE x INT DEFAULT 1", ANYBODY),
    ("DROP_VARIABLE", "DROP TEMPORARY VARIABLE IF EXISTS x", ANYBODY),
    ("SET_VARIABLE", "DECLARE x INT; SET VAR x = (SELECT max(a) FROM d.t)", SELECT),
    ("SET_TIME_ZONE", "SET TIME ZONE 'UTC'", ANYBODY),
    ("CREATE_FUNCTION", "CREATE FUNCTION d.g() RETURN 1", CREATE),
    ("CREATE_FUNCTION", "CREATE OR REPLACE FUNCTION d.f() RETURN 1", OWNER),
    ("CREATE_FUNCTION", "CREATE TEMPORARY FUNCTION g() RETURN SELECT max(a) FROM d.t", SELECT),
    ("DROP_FUNCTION", "DROP FUNCTION d.f", OWNER),

    ("GRANT", "GRANT SELECT ON d.t TO USER other", SELECT + " WITH GRANT OPTION"),
    ("GRANT", "GRANT ALL ON DATABASE d TO USER other", OWNER),
    ("GRANT", "GRANT SELECT ON URI '{files}' TO ROLE r", ADMINISTRATOR),
    ("GRANT", "GRANT CLUSTER ON SERVER TO ROLE r", ADMINISTRATOR),
    ("REVOKE", "REVOKE SELECT ON d.v FROM ROLE r", OWNER),
    ("SHOW_GRANT", "SHOW GRANT ON TABLE d.t", SEE),
    ("SHOW_GRANT", "SHOW GRANT ON ALL", ANYBODY),
    ("SET_TABLE_OWNER", "ALTER TABLE d.t SET OWNER ROLE builders", OWNER),
    ("SET_TABLE_OWNER", "ALTER VIEW d.v SET OWNER USER root", ADMINISTRATOR),
    ("SET_DATABASE_OWNER", "ALTER DATABASE d SET OWNER ROLE builders", OWNER),
    ("SET_DATABASE_OWNER", "ALTER DATABASE d SET OWNER ROLE r", ADMINISTRATOR),
    ("CREATE_ROLE", "CREATE ROLE IF NOT EXISTS r", ADMINISTRATOR),
    ("DROP_ROLE", "DROP ROLE r", ADMINISTRATOR),
    ("GRANT_ROLE", "GRANT r TO USER other", ADMINISTRATOR),
    ("GRANT_ROLE", "GRANT builders TO USER other", "builders WITH ADMIN OPTION"),
    ("REVOKE_ROLE", "REVOKE r FROM USER member", ADMINISTRATOR),
    ("SET_ROLE", "SET ROLE NONE", ANYBODY),
    ("SET_ROLE", "SET ROLE builders", "builders"),
    ("SET_ROLE", "SET ROLE admin", ADMINISTRATOR),
    ("SHOW_ROLES", "SHOW ROLES", ADMINISTRATOR),
    ("SHOW_CURRENT_ROLES", "SHOW CURRENT ROLES", ANYBODY),
    ("SHOW_ROLE_GRANT", "SHOW ROLE GRANT ROLE builders", "builders"),
    ("SHOW_ROLE_GRANT", "SHOW ROLE GRANT USER member", ADMINISTRATOR),
    ("SHOW_PRINCIPALS", "SHOW PRINCIPALS builders", "builders WITH ADMIN OPTION"),

    ("set", "SET spark.sql.ansi.enabled = false", ANYBODY),
    ("reset", "RESET", ANYBODY),
    ("add_resource", "ADD FILE {files}/in.csv", READ_PATH),
    ("list_resource", "LIST FILES", ANYBODY),
    ("delete_resource", "DELETE FILES", ANYBODY),
    ("dfs", "DFS -ls {files}", READ_PATH),
    ("dfs", "DFS -cat {files}/in.csv", READ_PATH),
    ("dfs", "DFS -mkdir {files}/new", READ_PATH, ADD_PATH),
    ("dfs", "DFS -cp {files}/in.csv {files}/copy.csv", *PATH),
    ("dfs", "DFS -mv {files}/in.csv {files}/moved.csv", *PATH),
    ("dfs", "DFS -rm {files}/in.csv", READ_PATH, REMOVE_PATH),
]

# The owner holds what cannot be owned through the role `builders`.
BY_ADMINISTRATOR = [
    "DROP DATABASE IF EXISTS d CASCADE", "DROP DATABASE IF EXISTS e",
    "DROP ROLE IF EXISTS r", "CREATE ROLE r", "GRANT r TO USER member"]
BY_OWNER = [
    "CREATE DATABASE d",
    "CREATE TABLE d.t (a INT, b INT) PARTITIONED BY (p INT) STORED AS textfile",
    "INSERT INTO d.t VALUES (1, 1, 1)", "CREATE TABLE d.plain (a INT)",
    "CREATE VIEW d.v AS SELECT a FROM d.t", "GRANT SELECT ON d.v TO ROLE r",
    "CREATE FUNCTION d.f() RETURN SELECT max(a) FROM d.t",
    "CREATE FUNCTION d.rows() RETURNS TABLE RETURN SELECT a FROM d.t"]
ALL_GRANTS = ["ALL ON d.t", "ALL ON d.v", "ALL ON DATABASE d", "ALL ON URI '{files}'",
              "ALL ON SERVER"]
CHANGES_NOTHING = re.compile(r"SELECT|WITH|FROM d|EXPLAIN|USE|SET|SHOW|DESCRIBE|REFRESH|DECLARE")

# What each call gives of the database d: to its owner, and to one with SELECT on d.v alone.
METADATA = {
    "GetSchemas": (0, {"d"}, {"d"}),
    "GetTables": (2, {"t", "v"}, {"v"}),
    "GetColumns": (2, {"t", "v"}, {"v"}),
    "GetFunctions": (2, {"f", "rows"}, {"f", "rows"}),
}
SAME_FOR_ALL = {"GetCatalogs", "GetTableTypes", "GetTypeInfo", "GetPrimaryKeys",
                "GetCrossReference"}


class PrivilegeTable(PrivilegeTest):
    def setUp(self):
        self.root = self.enterContext(self.daemon.session(user="root"))
        self.administer("CREATE ROLE IF NOT EXISTS builders",
                        "GRANT builders TO USER owner WITH ADMIN OPTION",
                        "GRANT CREATE ON SERVER TO builders",
                        "GRANT ALL ON URI '{files}' TO builders")
        self.rebuild()

    def administer(self, *statements):
        for sql in statements:
            self.root.run(self.fill(sql))

    def rebuild(self):
        self.administer(*BY_ADMINISTRATOR)
        for folder in self.daemon.files, self.daemon.data / "warehouse/d.db":
            shutil.rmtree(folder, ignore_errors=True)
        self.daemon.files.mkdir()
        (self.daemon.files / "in.csv").write_text("7\n")
        self.run_as("owner", *BY_OWNER)

    def give_grantee(self, grants):
        self.administer("DROP ROLE IF EXISTS held", "CREATE ROLE held",
                        "GRANT held TO USER grantee")
        for grant in grants:
            privilege, with_word, option = grant.partition(" WITH ")
            self.administer(f"GRANT {privilege} TO ROLE held{with_word}{option}")

    def assert_allowed(self, user, statements):
        self.run_as(user, *statements)
        if not CHANGES_NOTHING.match(statements[-1]):
            self.rebuild()

    def check_grantee(self, statements, needs):
        """The grants suffice, and none of them can be spared."""
        for spared in needs:
            weaker = spared.partition(" WITH ")[0] if " WITH " in spared else None
            if spared == SELECT:
                weaker = "INSERT ON d.t"  # it is then seen, and still not read
            self.give_grantee([weaker if grant == spared else grant for grant in needs
                               if weaker or grant != spared])
            self.assert_denied("grantee", *statements)
        self.give_grantee(needs)
        self.assert_allowed("grantee", statements)

    def check(self, statements, needs):
        if needs == [ANYBODY]:
            self.give_grantee(ALL_GRANTS)
            for user in "stranger", "grantee", "owner":
                self.run_as(user, *statements)
            return
        self.assert_denied("stranger", *statements)
        if needs in ([OWNER], [ADMINISTRATOR]):
            self.give_grantee(ALL_GRANTS)
            self.assert_denied("grantee", *statements)
        else:
            self.check_grantee(statements, needs)
        if needs == [ADMINISTRATOR]:
            self.assert_denied("owner", *statements)
        self.assert_allowed("root" if needs == [ADMINISTRATOR] else "owner", statements)

    def test_statements(self):
        for _, script, *needs in CASES:
            with self.subTest(script):
                self.check(script.split("; "), needs)

    def test_every_kind_of_statement_has_a_case(self):
        header = (ROOT / "src/plan/command.h").read_text()
        processors = (ROOT / "service/operation/processors/processor.h").read_text()
        kinds = {"query", *re.findall(r"^ +SKEP_COMMAND_(\w+),", header, re.M),
                 *re.findall(r"\bskep_(\w+)_processor[,;]", processors)}
        self.assertEqual({"kill", *(kind for kind, *_ in CASES)}, kinds)

    def test_kill(self):
        """It needs a statement that is running, and no grant reaches that."""
        self.give_grantee(ALL_GRANTS)
        with self.daemon.session(user="owner") as session:
            for killer in "owner", "root":
                running = session.start("SELECT sum(hash(id)) FROM range(999999999999)", wait=False)
                kill = f"KILL QUERY '{running.query_id()}'"
                for user in "grantee", "stranger":
                    self.assertIn("No statement that you may kill", str(self.failure(user, kill)))
                self.run_as(killer, kill)
                self.assertIn(f"killed by {killer}", running.wait()[5].decode())

    def test_metadata_calls(self):
        self.give_grantee(["SELECT ON d.v"])
        answers = {}
        for user in "root", "owner", "grantee", "stranger":
            with self.daemon.session(user=user) as session:
                answers[user] = {call: session.metadata(call).rows
                                 for call in {*METADATA, *SAME_FOR_ALL}}
        for call, (column, owners, grantees) in METADATA.items():
            for user, names in ("owner", owners), ("grantee", grantees), ("stranger", set()):
                seen = {row[column].split(".")[-1] for row in answers[user][call]}
                self.assertEqual(seen & owners, names, f"{call} as {user}")
                self.assertEqual(any("d" in row for row in answers[user][call]), bool(names))
        for call in SAME_FOR_ALL:
            for user in answers:
                self.assertEqual(answers[user][call], answers["root"][call], f"{call} as {user}")
            self.assertFalse([row for row in answers["root"][call] if "d" in row], call)

    def test_every_metadata_call_has_a_case(self):
        methods = (ROOT / "service/rpc/methods.c").read_text()
        calls = set(re.findall(r'"(Get\w+)", SKEP_RPC_ON_SESSION', methods))
        self.assertEqual({*METADATA, *SAME_FOR_ALL}, calls - {"GetInfo", "GetDelegationToken"})
