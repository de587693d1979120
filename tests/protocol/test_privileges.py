"""Roles, owners, views' rights, what users see, and the ways round a grant that must be shut."""

import os
import shutil
import unittest

from support.daemon import ACCOUNT, Daemon
from support.privileges import PrivilegeTest, sign_in_options
from support.security import hiveconf


class Warehouse(PrivilegeTest):
    """`owner` has the database d with the table d.secret, and `grantee` the database g."""

    def setUp(self):
        self.run_as("root", "CREATE DATABASE d", "ALTER DATABASE d SET OWNER USER owner",
                    "CREATE DATABASE g", "ALTER DATABASE g SET OWNER USER grantee",
                    "CREATE ROLE r", "GRANT r TO USER grantee")
        self.addCleanup(self.run_as, "root", "DROP DATABASE IF EXISTS g CASCADE",
                        "DROP DATABASE IF EXISTS d CASCADE", "DROP ROLE IF EXISTS r")
        self.run_as("owner", "CREATE TABLE d.secret USING csv AS "
                    "SELECT * FROM VALUES (1, 'open'), (2, 'hidden') AS t(id, salary)")

    def assert_reads(self, user, table, *before):
        self.assertEqual(self.run_as(user, *before, f"SELECT min(id) FROM {table}"), [[1]])


class Grants(Warehouse):
    def grants(self, user, clause=""):
        return [[row[i] for i in (0, 1, 4, 5, 6, 7, 9)]
                for row in self.run_as(user, "SHOW GRANT " + clause)]

    def test_a_revoke_counts_from_the_next_statement(self):
        self.run_as("owner", "GRANT SELECT ON TABLE d.secret TO USER grantee")
        with self.daemon.session(user="grantee") as session:
            session.run("CREATE TEMPORARY VIEW kept AS SELECT * FROM d.secret")
            self.assertEqual(session.column("SELECT count(*) FROM kept"), [2])
            self.run_as("owner", "REVOKE SELECT ON d.secret FROM USER grantee")
            with self.assertRaisesRegex(Exception, "INSUFFICIENT_PERMISSIONS.*42501"):
                session.run("SELECT count(*) FROM kept")

    def test_show_grant_has_hives_layout(self):
        self.run_as("owner", "GRANT SELECT, INSERT ON d.secret TO USER grantee, ROLE r",
                    "GRANT SELECT ON d.secret TO grantee WITH GRANT OPTION",
                    "GRANT CREATE ON SCHEMA d TO `Stranger`")
        with self.daemon.session(user="owner") as session:
            result = session.run("SHOW GRANT ON TABLE d.secret")
        self.assertEqual(result.names, "database table partition column principal_name "
                         "principal_type privilege grant_option grant_time grantor".split())
        self.assertEqual(result.types[7:9], ["boolean", "bigint"])
        self.assertEqual(self.grants("owner", "USER grantee ON d.secret"), [
            ["d", "secret", "grantee", "USER", "INSERT", False, "owner"],
            ["d", "secret", "grantee", "USER", "SELECT", True, "owner"]])
        self.assertEqual(self.grants("root", "USER Stranger ON ALL"),
                         [["d", "", "Stranger", "USER", "CREATE", False, "owner"]])
        self.assertEqual([len(self.grants(user)) for user in ("root", "grantee", "stranger")],
                         [5, 4, 0])

    def test_the_grant_option(self):
        self.run_as("owner", "GRANT SELECT ON d.secret TO USER grantee WITH GRANT OPTION",
                    "GRANT SELECT ON d.secret TO USER other")
        self.assert_denied("grantee", "GRANT ALL ON d.secret TO USER stranger")
        self.assert_denied("grantee", "REVOKE SELECT ON d.secret FROM USER other")
        self.run_as("grantee", "GRANT SELECT ON d.secret TO USER stranger")
        self.assert_reads("stranger", "d.secret")
        self.run_as("grantee", "REVOKE SELECT ON d.secret FROM USER stranger")
        self.assert_denied("stranger", "TABLE d.secret")
        self.run_as("owner", "REVOKE GRANT OPTION FOR SELECT ON d.secret FROM USER grantee")
        self.assert_reads("grantee", "d.secret")
        self.assert_denied("grantee", "GRANT SELECT ON d.secret TO USER stranger")

    def test_mistakes_are_named_and_change_nothing(self):
        for sql, error_class in (
                ("GRANT SELECT ON d.secret TO USER stranger, ROLE typo", "ROLE_NOT_FOUND"),
                ("GRANT SELECT ON d.typo TO USER stranger", "TABLE_OR_VIEW_NOT_FOUND"),
                ("GRANT SELECT ON DATABASE typo TO USER stranger", "SCHEMA_NOT_FOUND"),
                ("GRANT SELECT, CREATE ON d.secret TO USER stranger", "INVALID_GRANT"),
                ("GRANT SELECT (id) ON d.secret TO USER stranger", "FEATURE_NOT_SUPPORTED"),
                ("GRANT SELECT ON d.secret TO GROUP staff", "FEATURE_NOT_SUPPORTED"),
                ("GRANT SELECT ON URI '{warehouse}/d.db' TO USER stranger", "INVALID_GRANT"),
                ("GRANT ALTER ON d.secret TO USER stranger", "PARSE_SYNTAX_ERROR"),
                ("REVOKE SELECT ON d.secret FROM USER typo", "INVALID_GRANT"),
                ("GRANT admin TO USER stranger", "INVALID_GRANT"),
                ("GRANT r TO ROLE r", "INVALID_GRANT"),
                ("CREATE ROLE R", "ROLE_ALREADY_EXISTS"),
                ("CREATE ROLE none", "INVALID_GRANT"),
                ("DROP ROLE public", "INVALID_GRANT"),
                ("ALTER TABLE d.secret SET OWNER ROLE public", "INVALID_GRANT")):
            self.assert_denied("root", sql, error_class=error_class)
        self.assertEqual(self.grants("root"), [])

    def test_grants_follow_a_table_and_end_with_it(self):
        self.run_as("owner", "GRANT SELECT ON d.secret TO PUBLIC",
                    "ALTER TABLE d.secret RENAME TO d.renamed")
        self.assert_reads("stranger", "d.renamed")
        self.run_as("root", "CREATE OR REPLACE TABLE d.renamed USING csv AS SELECT 1 AS id")
        self.assert_reads("stranger", "d.renamed")
        self.assertEqual(self.grants("root"),
                         [["d", "renamed", "public", "ROLE", "SELECT", False, "owner"]])
        self.run_as("owner", "TRUNCATE TABLE d.renamed", "DROP TABLE d.renamed",
                    "CREATE TABLE d.renamed (id INT)")
        self.assert_denied("stranger", "TABLE d.renamed")
        self.assertEqual(self.grants("root"), [])
        self.run_as("owner", "GRANT ALL ON DATABASE d TO r", "GRANT ALL ON d.renamed TO r",
                    "DROP DATABASE d CASCADE")
        self.assertEqual(self.grants("root"), [])

    def test_grants_outlast_a_kill(self):
        self.run_as("owner", "GRANT SELECT ON d.secret TO ROLE r")
        self.daemon.kill()
        self.daemon.start()
        self.assert_reads("grantee", "d.secret")
        self.assert_denied("stranger", "TABLE d.secret")

    def test_roles_nest_and_can_be_put_aside(self):
        self.run_as("root", "CREATE ROLE Readers", "GRANT ROLE readers TO ROLE r",
                    "GRANT SELECT ON DATABASE d TO ROLE READERS")
        self.addCleanup(self.run_as, "root", "DROP ROLE readers")
        self.assert_denied("root", "GRANT r TO ROLE readers", error_class="INVALID_GRANT")
        self.assertEqual(self.run_as("grantee", "SHOW CURRENT ROLES"),
                         [["public"], ["r"], ["readers"]])
        self.assertEqual(self.run_as("root", "SHOW ROLES"),
                         [["admin"], ["public"], ["r"], ["readers"]])
        self.assertEqual([row[:2] + row[3:]
                          for row in self.run_as("grantee", "SHOW ROLE GRANT USER grantee")],
                         [["public", False, ""], ["r", False, "root"]])
        self.assertEqual([row[:5] for row in self.run_as("root", "SHOW PRINCIPALS readers")],
                         [["r", "ROLE", False, "root", "USER"]])
        self.assertEqual([row[0] for row in self.run_as("root", "SHOW PRINCIPALS admin")],
                         ["root", "somebody"])
        self.assert_reads("grantee", "d.secret", "SET ROLE readers")
        self.assert_reads("grantee", "d.secret", "SET ROLE NONE", "SET ROLE ALL")
        self.assert_denied("grantee", "SET ROLE NONE", "TABLE d.secret")
        self.assert_denied("root", "SET ROLE NONE", "TABLE d.secret")
        self.assert_reads("root", "d.secret", "SET ROLE NONE", "SET ROLE ADMIN")

    def test_a_role_that_was_set_ends_with_the_membership(self):
        self.run_as("owner", "GRANT SELECT ON d.secret TO ROLE r")
        with self.daemon.session(user="grantee") as session:
            session.run("SET ROLE r")
            self.run_as("root", "REVOKE r FROM USER grantee")
            with self.assertRaisesRegex(Exception, "INSUFFICIENT_PERMISSIONS"):
                session.run("TABLE d.secret")

    def test_a_new_role_inherits_nothing_from_its_name(self):
        self.run_as("root", "GRANT SELECT ON d.secret TO ROLE r", "DROP ROLE r", "CREATE ROLE r")
        self.assertEqual(self.run_as("root", "SHOW PRINCIPALS r") + self.grants("root"), [])
        self.run_as("root", "ALTER TABLE d.secret SET OWNER ROLE r")
        self.assert_denied("root", "DROP ROLE r", error_class="INVALID_GRANT")

    def test_a_user_is_not_the_role_of_that_name(self):
        self.run_as("root", "CREATE ROLE stranger", "GRANT ALL ON DATABASE d TO ROLE stranger",
                    "ALTER TABLE d.secret SET OWNER ROLE stranger")
        self.addCleanup(self.run_as, "root", "DROP TABLE d.secret", "DROP ROLE stranger")
        self.assert_denied("stranger", "TABLE d.secret")
        self.assert_denied("stranger", "USE d")

    def test_a_databases_owner_reads_and_drops_but_does_not_alter(self):
        self.run_as("owner", "GRANT CREATE ON DATABASE d TO USER grantee")
        self.run_as("grantee", "CREATE VIEW d.theirs AS SELECT 1 AS id")
        self.assert_reads("owner", "d.theirs")
        self.assert_denied("owner", "ALTER VIEW d.theirs AS SELECT 2 AS id")
        self.assert_denied("grantee", "ALTER VIEW d.theirs RENAME TO default.theirs")
        self.run_as("owner", "DROP VIEW d.theirs")


class Views(Warehouse):
    def setUp(self):
        super().setUp()
        self.run_as("owner", "CREATE VIEW d.shown AS SELECT * FROM d.secret WHERE id = 1",
                    "GRANT SELECT ON d.shown TO USER grantee")

    def test_each_view_runs_with_its_own_owners_rights(self):
        self.run_as("grantee", "CREATE VIEW g.v AS SELECT id, current_user() FROM d.shown",
                    "GRANT SELECT ON g.v TO USER stranger")
        self.assertEqual(self.run_as("stranger", "TABLE g.v"), [[1, "stranger"]])
        self.assert_denied("stranger", "TABLE d.shown")
        self.assert_denied("grantee", "SELECT * FROM d.shown, d.secret")
        self.run_as("owner", "REVOKE SELECT ON d.shown FROM USER grantee")
        self.assertNotIn("shown", self.assert_denied("stranger", "TABLE g.v"))
        self.assertIn("`grantee`, who owns", self.assert_denied("root", "TABLE g.v"))

    def test_a_session_cannot_change_what_a_view_reads(self):
        self.assert_reads("grantee", "d.shown", "CREATE TEMPORARY VIEW secret AS SELECT 5 AS id")
        self.run_as("owner", "REVOKE SELECT ON d.shown FROM USER grantee",
                    "GRANT INSERT ON d.shown TO USER grantee")
        self.assert_denied("grantee", "CREATE TEMPORARY VIEW x AS SELECT 1",
                           "TABLE d.shown |> AS x")

    def test_a_readers_expressions_never_meet_the_rows_that_a_view_hides(self):
        self.run_as("owner", "CREATE TABLE d.allowed USING csv AS SELECT 1 AS id")
        for query in ("WHERE id = 1", "WHERE id IN (TABLE d.allowed)", "JOIN d.allowed USING (id)",
                      "WHERE id % 2 = 1", "QUALIFY row_number() OVER (ORDER BY id) = 1"):
            self.run_as("owner",
                        f"CREATE OR REPLACE VIEW d.shown AS SELECT * FROM d.secret {query}")
            for condition in ("IF(salary = 'open', true, raise_error(salary))",
                              "CAST(replace(salary, 'open', '1') AS INT) = 1",
                              "assert_true(salary = 'open', salary) IS NULL", "1 / (id - 2) < 0"):
                with self.subTest(query=query, condition=condition):
                    self.assert_reads("grantee", f"d.shown WHERE {condition}")

    def test_a_broken_view_suggests_nothing_to_its_readers(self):
        self.run_as("owner", "ALTER TABLE d.secret RENAME TO d.secret_plans")
        self.assertNotIn("secret", str(self.failure("grantee", "TABLE d.shown")))
        self.assertIn("secret_plans", str(self.failure("owner", "TABLE d.shown")))

    def test_a_function_needs_both_its_callers_and_its_owners_rights(self):
        self.run_as("grantee", "CREATE TABLE g.decoy USING csv AS SELECT 1 AS id",
                    "GRANT SELECT ON DATABASE g TO USER owner",
                    "CREATE FUNCTION g.f() RETURN SELECT min(id) FROM g.decoy")
        self.assertEqual(self.run_as("owner", "SELECT g.f()"), [[1]])
        self.run_as("owner", "GRANT SELECT ON d.secret TO USER grantee")
        self.run_as("grantee",
                    "CREATE OR REPLACE FUNCTION g.f() RETURN SELECT min(id) FROM d.secret")
        self.run_as("owner", "REVOKE SELECT ON d.secret FROM USER grantee")
        self.assert_denied("owner", "SELECT g.f()")

    def test_a_global_temporary_view_is_its_owners_alone(self):
        self.run_as("owner", "CREATE GLOBAL TEMPORARY VIEW shared AS TABLE d.secret")
        self.assert_reads("owner", "global_temp.shared")
        self.assertEqual(self.run_as("grantee", "SHOW TABLES IN global_temp"), [])
        for sql in ("TABLE global_temp.shared", "DROP VIEW global_temp.shared",
                    "CREATE OR REPLACE GLOBAL TEMPORARY VIEW shared AS SELECT 1",
                    "ALTER VIEW global_temp.shared AS SELECT 1"):
            self.assert_denied("grantee", sql)
        self.run_as("owner", "DROP VIEW global_temp.shared")


class Sight(Warehouse):
    def setUp(self):
        super().setUp()
        self.run_as("owner", "CREATE VIEW d.shown AS SELECT 1 AS id",
                    "CREATE VIEW d.secret_view AS SELECT 1 AS salary",
                    "GRANT SELECT ON d.shown TO ROLE r")

    def test_listings(self):
        self.assertEqual(self.run_as("stranger", "SHOW DATABASES"), [["default"]])
        self.assertEqual(self.run_as("grantee", "SHOW DATABASES"), [["d"], ["default"], ["g"]])
        for sql in ("SHOW TABLES IN d", "SHOW VIEWS IN d", "SHOW TABLE EXTENDED IN d LIKE '*'",
                    "TABLE information_schema.tables", "TABLE information_schema.columns",
                    "TABLE information_schema.views"):
            seen = str(self.run_as("grantee", sql))
            self.assertIn("shown", seen, sql)
            self.assertNotRegex(seen, "secret|salary", sql)
            self.assertIn("secret", str(self.run_as("owner", sql)), sql)
        schemata = self.run_as("stranger", "TABLE information_schema.schemata")
        self.assertEqual([row[1] for row in schemata], ["default"])

    def test_who_owns_a_table_sees_its_database(self):
        self.run_as("root", "ALTER TABLE d.secret SET OWNER USER stranger")
        self.assertEqual(self.run_as("stranger", "SHOW DATABASES"), [["d"], ["default"]])
        self.assertEqual(self.run_as("stranger", "USE d", "SHOW TABLES"), [["d", "secret", False]])

    def test_errors_suggest_only_what_is_seen(self):
        for sql in ("TABLE d.secre", "DROP TABLE d.secre", "INSERT INTO d.secre VALUES (1)",
                    "DESCRIBE d.secre", "GRANT SELECT ON d.secre TO r"):
            self.assertIn("`secret`", str(self.failure("owner", sql)), sql)
            self.assertNotIn("secret", str(self.failure("grantee", sql)), sql)
            self.assertNotRegex(str(self.failure("stranger", sql)), "secret|shown", sql)
        for sql in ("USE gg", "SHOW TABLES IN gg", "DESCRIBE DATABASE gg", "DROP DATABASE gg",
                    "CREATE TABLE gg.t (a INT)", "CREATE VIEW gg.v AS SELECT 1"):
            self.assertIn("`g`", str(self.failure("grantee", sql)), sql)
            self.assertNotIn("`g`", str(self.failure("stranger", sql)), sql)
        for sql in ("SELECT salar FROM d.secret", "INSERT INTO d.secret VALUES (1)",
                    "UPDATE d.secret SET salar = 1"):
            self.assertNotIn("salary", self.assert_denied("grantee", sql))

    def test_a_session_cannot_start_in_a_database_that_is_not_seen(self):
        with self.assertRaisesRegex(Exception, "INSUFFICIENT_PERMISSIONS"):
            self.daemon.session({"use:database": "d"}, user="stranger")


class Paths(Warehouse):
    """`grantee` may do anything under the folder that holds the data directory and {files}."""

    def setUp(self):
        super().setUp()
        self.files = self.daemon.files
        shutil.rmtree(self.files)
        (self.files / "mine").mkdir(parents=True)
        (self.files / "mine/a.csv").write_text("1\n")
        (self.files / "single").mkdir()
        (self.files / "single/file.csv").write_text("1,hidden\n")
        self.run_as(
            "root", f"GRANT ALL ON URI 'file://{self.daemon.folder}/' TO ROLE r",
            "CREATE TABLE d.outside USING csv LOCATION '{files}/a/outside' AS TABLE d.secret",
            "CREATE TABLE d.single USING csv LOCATION '{files}/single/file.csv'",
            "CREATE TABLE d.parted (id INT, salary STRING, p INT) USING csv PARTITIONED BY (p)",
            "ALTER TABLE d.parted ADD PARTITION (p = 1) LOCATION '{files}/b/partition'",
            "INSERT INTO d.parted SELECT *, 1 FROM d.secret",
            *(f"TABLE d.{table}" for table in ("secret", "outside", "single", "parted") * 3))
        self.run_as("grantee", "CREATE TABLE g.t (id INT, salary STRING, p INT) USING csv "
                    "PARTITIONED BY (p)")

    def ways_to(self, path):
        return [
            f"SELECT * FROM csv.`{path}`",
            f"SELECT * FROM read_files('{path}', format => 'csv')",
            f"CREATE TEMPORARY VIEW v USING csv OPTIONS (path '{path}')",
            f"CREATE VIEW g.v AS SELECT * FROM csv.`{path}`",
            f"CREATE TABLE g.n (id INT) USING csv LOCATION '{path}'",
            f"CREATE TABLE g.n (id INT) USING csv OPTIONS (PATH '{path}')",
            f"ALTER TABLE g.t SET LOCATION '{path}'",
            f"ALTER TABLE g.t ADD PARTITION (p = 1) LOCATION '{path}'",
            f"ALTER DATABASE g SET LOCATION '{path}'",
            f"LOAD DATA LOCAL INPATH '{path}' INTO TABLE g.t PARTITION (p = 1)",
            f"LOAD DATA INPATH '{path}' INTO TABLE g.t PARTITION (p = 1)",
            f"INSERT OVERWRITE DIRECTORY '{path}' USING csv SELECT 1",
            f"INSERT OVERWRITE DIRECTORY USING csv OPTIONS (path '{path}') SELECT 1",
            f"DFS -ls {path}", f"DFS -cat {path}/*", f"DFS -cp {path} {{files}}/copy"]

    def test_a_tables_files_are_not_reached_by_their_path(self):
        (self.files / "link").symlink_to(self.files / "a/outside")
        for path in ("{warehouse}/d.db/secret", "{files}/a/outside", "{files}/b/partition",
                     "{files}/single/file.csv", "file:{files}/mine/../a//outside/", "{files}/link",
                     "{files}/*/outside", "{files}/mine/{.,x}./a/outside"):
            for sql in self.ways_to(path):
                with self.subTest(sql):
                    self.assert_denied("grantee", sql)
        for sql in ("SELECT * FROM csv.`d.db/secret`", "SELECT * FROM csv.`{files}/single`",
                    "ADD FILE {warehouse}/d.db/secret", "ADD JAR {files}/single/file.csv",
                    "CREATE TABLE g.n (id INT) USING csv LOCATION '../d.db/secret'",
                    "ALTER TABLE g.t ADD PARTITION (p = 1) LOCATION '../../d.db/secret'",
                    "DFS -cp {files}/mine/a.csv {files}/link",
                    "DFS -ls d.db", "DFS -rm {files}/a/outside/*",
                    "DFS -touchz {files}/a/outside/x"):
            self.assert_denied("grantee", sql)
        for table in "secret", "outside", "parted":
            self.assertEqual(self.run_as("owner", f"SELECT count(*) FROM d.{table}"), [[2]])

    def test_nor_by_a_folder_above_them(self):
        for folder in "{files}/a", "{files}/b":
            for sql in (f"SELECT * FROM csv.`{folder}` WITH (recursiveFileLookup = true)",
                        f"CREATE TABLE g.n (id INT) USING csv LOCATION '{folder}'",
                        f"LOAD DATA LOCAL INPATH '{folder}' INTO TABLE g.t PARTITION (p = 1)",
                        f"INSERT OVERWRITE DIRECTORY '{folder}' SELECT 1",
                        f"DFS -cp {folder} {{files}}/copy{folder[-1]}"):
                self.assert_denied("grantee", sql)
            for sql in f"DFS -mv {folder} {{files}}/moved", f"DFS -rm -r {folder}":
                self.assertNotIn("`d`", str(self.failure("grantee", sql)))
        self.assertEqual(self.run_as("owner", "SELECT count(*) FROM d.parted"), [[2]])

    def test_select_on_the_table_opens_its_files_for_reading_only(self):
        self.run_as("owner", "GRANT ALL ON d.outside TO ROLE r")
        view = "CREATE TEMP VIEW v (id INT, s STRING) USING csv OPTIONS (path '{files}/a/outside')"
        self.assert_reads("grantee", "v", view)
        self.assert_denied("grantee", view, "INSERT INTO v VALUES (3, 'x')")
        self.assert_denied("grantee", "CREATE TABLE g.n USING csv LOCATION '{files}/a/outside'")

    def test_a_grant_covers_its_folder_and_no_more(self):
        self.run_as("root", "GRANT SELECT ON URI '{files}/mine' TO USER stranger")
        self.addCleanup(self.run_as, "root", "REVOKE ALL ON URI '{files}/mine/' FROM USER stranger")
        (self.files / "mine2").mkdir()
        (self.files / "mine2/b.csv").write_text("2\n")
        (self.files / "mine/link.txt").symlink_to("../mine2/b.csv")
        rows = self.run_as("stranger", "ADD FILE {files}/mine/a.csv", "TABLE csv.`a.csv`")
        self.assertEqual(rows, [["1"]])
        for path in "mine2", "mine/../mine2", "mine/link.txt", "mine", "missing":
            self.assert_denied("stranger", f"TABLE csv.`{{files}}/{path}`")
        view = "CREATE TEMPORARY VIEW v USING csv OPTIONS (path '{files}/mine/a.csv')"
        self.assert_denied("stranger", view, "INSERT INTO v VALUES ('x')")

    def test_a_view_passes_on_what_its_owner_may_read_by_path(self):
        self.run_as("grantee", "CREATE VIEW g.v AS SELECT int(_c0) AS id FROM csv.`{files}/mine`",
                    "GRANT SELECT ON g.v TO USER stranger")
        self.assert_reads("stranger", "g.v")
        self.assert_denied("stranger", "SELECT * FROM g.v, csv.`{files}/mine`")

    def test_a_readers_added_file_does_not_stand_in_for_a_views(self):
        allowed = self.daemon.data / "warehouse/a.csv"
        allowed.write_text("2\n")
        self.run_as("root", "CREATE VIEW d.v AS TABLE csv.`a.csv`", "GRANT SELECT ON d.v TO r")
        rows = self.run_as("grantee", "ADD FILE {files}/mine/a.csv", "TABLE d.v")
        self.assertEqual(rows, [["2"]])

    def test_nor_does_a_table_that_is_called_like_the_path(self):
        self.run_as("root", "CREATE DATABASE csv", "GRANT CREATE ON DATABASE csv TO ROLE r")
        self.addCleanup(self.run_as, "root", "DROP DATABASE csv CASCADE")
        self.run_as("grantee", "CREATE VIEW csv.`{files}/mine` AS SELECT 'forged'")
        self.assertEqual(self.run_as("root", "TABLE csv.`{files}/mine`"), [["1"]])

    def test_a_new_table_does_not_adopt_what_another_left(self):
        self.run_as("root", "GRANT CREATE ON DATABASE d TO ROLE r",
                    "CREATE EXTERNAL TABLE d.old USING csv AS TABLE d.secret",
                    "ALTER TABLE d.old RENAME TO d.new")
        adopt = "CREATE EXTERNAL TABLE d.old (id INT, salary STRING) USING csv"
        message = self.assert_denied("grantee", adopt, error_class="PATH_NOT_ALLOWED")
        self.assertNotIn("`new`", message)
        self.run_as("root", "DROP TABLE d.new")
        self.assert_denied("grantee", adopt, error_class="LOCATION_ALREADY_EXISTS")
        self.assert_reads("root", "d.old", adopt)
        shutil.rmtree(self.daemon.data / "warehouse/d.db/old")

    def test_staged_files_are_out_of_reach(self):
        (self.files / "mine/.skep-staging-1").mkdir()
        (self.files / "mine/.skep-staging-1/0").write_text("hidden")
        self.assert_denied("grantee", "DFS -cat {files}/mine/.*/0")

    def test_a_link_does_not_lead_a_table_into_the_warehouse(self):
        self.run_as("grantee", "CREATE TABLE g.n (id INT) USING csv LOCATION '{files}/mine'")
        secret, = (self.daemon.data / "warehouse/d.db/secret").glob("part-*")
        (self.files / "mine/b.csv").symlink_to(secret)
        self.assert_denied("grantee", "TABLE g.n", error_class="PATH_NOT_ALLOWED")

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a link away")
    def test_other_accounts_links_are_not_followed(self):
        self.run_as("grantee", "CREATE TABLE g.n (id INT, s STRING) USING csv LOCATION '{files}/n'")
        link = self.files / "n/b.csv"
        link.symlink_to("../single/file.csv")
        self.assert_reads("grantee", "g.n")
        os.lchown(link, 54321, 54321)
        self.assert_denied("grantee", "TABLE g.n", error_class="PATH_NOT_ALLOWED")


class Settings(PrivilegeTest):
    options = hiveconf({"hive.server2.authentication.ldap.bindpw": "hunter2",
                        "fs.s3a.bucket.b.secret.key": "hunter2", "my.password": "hunter2"})

    def test_nobody_changes_security_or_limits_from_a_session(self):
        static = "CANNOT_MODIFY_STATIC_CONFIG"
        for key in ("hive.users.in.admin.role", "hive.security.authorization.enabled",
                    "hive.security.authorization.manager", "hive.server2.authentication",
                    "skep.authentication.proxyUsers", "skep.memory.limit", "skep.spill.limit",
                    "spark.sql.warehouse.dir"):
            for sql in (f"SET {key}=stranger", f"SET hiveconf:{key}=stranger",
                        f"EXECUTE IMMEDIATE 'SET {key}=stranger'"):
                self.assert_denied("root", sql, error_class=static)
            for prefix in "", "set:hiveconf:", "set:hivevar:":
                with self.assertRaisesRegex(Exception, static):
                    self.daemon.session({prefix + key: "stranger"}, user="stranger")
            with self.daemon.session(user="stranger") as session:
                with self.assertRaisesRegex(Exception, static):
                    session.run("SELECT 1", overlay={key: "stranger"})

    def test_secrets_stay_in_the_server(self):
        keys = [option.split("=")[0] for option in self.options if "=" in option]
        for user in "root", "stranger":
            for sql in ("SET", "SET -v", *(f"SET {prefix}{key}" for key in keys
                                           for prefix in ("", "hiveconf:", "spark:"))):
                self.assertNotIn("hunter2", str(self.run_as(user, sql)), sql)
            for key in keys:
                for sql in f"SELECT '${{{key}}}'", f"SET copy=${{hiveconf:{key}}}":
                    self.assertNotIn("hunter2", str(self.failure(user, sql)))
        self.assertNotIn("hunter2", self.daemon.log())


class TurningSignInOn(PrivilegeTest):
    @classmethod
    def setUpClass(cls):
        cls.daemon = cls.enterClassContext(Daemon())

    def restart(self, options):
        self.daemon.stop()
        self.daemon.options = options
        self.daemon.start()

    def test_over_an_existing_warehouse(self):
        founder = "founder" if ACCOUNT == "root" else ACCOUNT
        (self.daemon.files / "a.csv").write_text("5\n")
        self.assertIn(["admin"], self.run_as("anybody", "SHOW CURRENT ROLES"))
        if founder != ACCOUNT:
            self.restart(hiveconf({"skep.allow.unauthenticated": "true"}))
        self.run_as(founder, "CREATE DATABASE shop", "CREATE TABLE shop.t AS SELECT 1 AS id",
                    "CREATE TABLE loose AS SELECT 2 AS id", "CREATE VIEW shop.v AS TABLE shop.t",
                    "CREATE TABLE shop.outside USING csv LOCATION '{files}'",
                    "CREATE VIEW shop.by_path AS TABLE csv.`{files}`",
                    "GRANT SELECT ON shop.v TO USER grantee")

        self.restart(sign_in_options(("root", founder, "grantee", "stranger")))
        everything = "SELECT * FROM shop.t, loose, shop.v, shop.outside"
        for user in "root", founder:
            self.assertEqual(self.run_as(user, everything), [[1, 2, 1, "5"]])
        self.assertEqual(self.run_as("grantee", "TABLE shop.v"), [[1]])
        self.assertEqual(self.run_as("stranger", "SHOW DATABASES"), [["default"]])
        self.assertEqual(self.run_as("stranger", "SHOW TABLES"), [])
        for sql in "TABLE shop.t", "TABLE loose", "DROP TABLE loose", "CREATE TABLE n (a INT)":
            self.assert_denied("stranger", sql)
        self.assertIn("SELECT on the path", self.assert_denied(founder, "TABLE shop.by_path"))
        self.run_as("root", "ALTER VIEW shop.by_path SET OWNER ROLE admin",
                    "ALTER DATABASE shop SET OWNER USER grantee",
                    "GRANT CREATE ON DATABASE default TO ROLE public")
        self.assertEqual(self.run_as("grantee", "TABLE shop.by_path"), [["5"]])
        self.run_as("stranger", "CREATE TABLE n (a INT)")

        self.restart([])
        self.assertEqual(self.run_as("anybody", everything), [[1, 2, 1, "5"]])

        self.restart(hiveconf({"hive.security.authorization.enabled": "true"}))
        self.assertEqual(self.run_as("anybody", "SHOW CURRENT ROLES"), [["public"]])
        self.assert_denied("anybody", "TABLE n")
