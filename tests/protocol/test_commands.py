"""SET, RESET, ${...}, and ADD, LIST and DELETE of resources."""

from support.client import SqlError
from support.daemon import DaemonTest


class Settings(DaemonTest):
    options = ("--hiveconf", "site.key=site", "--hiveconf", "site.password=hunter2",
               "--hiveconf", "spark.sql.caseSensitive=true")

    def test_set_and_read_back(self):
        for sql, row in (("SET a.b = 1 ; ", ["a.b", "1"]), ("set a.b", ["a.b", "1"]),
                         ("-- why\n/* so */ sEt `a b`=`x;y`", ["a b", "x;y"]),
                         ("SET a=b=c", ["a", "b=c"]), ("SET a=", ["a", ""]),
                         ("SET var=1", ["var", "1"]), ("SET time.limit = 2", ["time.limit", "2"]),
                         ("SET nothing", ["nothing", "<undefined>"]),
                         ("SET spark.sql.ansi.enabled", ["spark.sql.ansi.enabled", "true"])):
            result = self.session.run(sql)
            self.assertEqual((result.names, result.rows), (["key", "value"], [row]), sql)

    def test_listing(self):
        self.session.run("SET zz=1")
        rows = self.session.run("SET").rows
        self.assertEqual((rows, rows[-1]), (sorted(rows), ["zz", "1"]))
        self.assertIn(["site.key", "site"], rows)
        verbose = self.session.run("SET -v")
        self.assertEqual(verbose.names, ["key", "value", "meaning", "Since version"])
        self.assertIn(["spark.sql.hive.version", "2.3.10"], [row[:2] for row in verbose.rows])

    def test_sessions_are_apart(self):
        self.session.run("SET mine=1")
        with self.daemon.session() as other:
            self.assertEqual(other.run("SET mine").rows, [["mine", "<undefined>"]])

    def test_refusals(self):
        for sql in "SET a b", "SET a b=c", "SET =1", "SET a=x;y", "SET `a=1":
            self.assert_fails(sql, "INVALID_SET_SYNTAX")
        self.assert_fails("SET spark.sql.ansi.enabled=maybe", "INVALID_CONF_VALUE.TYPE_MISMATCH")
        self.assert_fails("SET spark.sql.dialect=mysql",
                          "INVALID_CONF_VALUE.OUT_OF_RANGE_OF_OPTIONS", "sql, hiveql")
        self.assert_fails("SET skep.cache.enable=false", "UNKNOWN_SETTING")
        self.assert_fails("SET hiveconf:skep.cache.enable=false", "UNKNOWN_SETTING")
        self.assert_fails("SET skep.memory.limit=1g", "CANNOT_MODIFY_STATIC_CONFIG")
        self.assert_fails("RESET skep.memory.limit", "CANNOT_MODIFY_STATIC_CONFIG")
        self.session.run("SET spark.sql.legacy.statisticalAggregate=FALSE")
        self.assert_fails("SET spark.sql.legacy.statisticalAggregate=true", "FEATURE_NOT_SUPPORTED")
        self.assert_fails("SET env:PATH=x", "CANNOT_MODIFY_CONFIG")
        self.assert_fails("RESET a b", "INVALID_RESET_COMMAND_FORMAT")

    def test_settings_have_a_limit(self):
        value = "x" * 10_000_000
        self.session.start(f"SET a={value}")
        self.session.start(f"SET a={value}")
        self.assertRaisesRegex(SqlError, "16 MB in all", self.session.start, f"SET b={value}")

    def test_set_time_zone_is_sql(self):
        self.session.run("SET TIME ZONE 'Asia/Tokyo'")
        self.assertEqual(self.session.run("SET spark.sql.session.timeZone").rows[0][1],
                         "Asia/Tokyo")

    def test_reset(self):
        def values():
            return [self.session.run(f"SET {key}").rows[0][1]
                    for key in ("site.key", "other", "spark.sql.caseSensitive")]

        self.session.run("SET site.key=mine")
        self.session.run("SET other=1")
        self.session.run("RESET site.key")
        self.session.run("RESET -d spark.sql.caseSensitive")
        self.assertEqual(values(), ["site", "1", "false"])
        self.session.run("RESET")
        self.assertEqual(values(), ["site", "<undefined>", "true"])

    def test_secrets_stay_on_the_server(self):
        for sql in "SET", "SET -v", "SET site.password", "SET hiveconf:site.password":
            self.assertNotIn("hunter2", str(self.session.run(sql).rows))
        self.assert_fails("SELECT '${site.password}'", "SQL_CONF_NOT_FOUND", "secret")
        self.assert_fails("SELECT '${env:PATH}'", "SQL_CONF_NOT_FOUND", "env:PATH")

    def test_hive_layout(self):
        self.session.run("SET spark.sql.dialect=hiveql")
        self.assertEqual(self.session.run("SET x=setting").names, [])
        self.session.run("SET hivevar:x=variable")
        self.assertEqual(self.session.run("SET x").names, ["set"])
        self.assertEqual(self.session.column("SET y"), ["y is undefined"])
        self.assertLessEqual({"x=setting", "hivevar:x=variable"}, set(self.session.column("SET")))
        self.assertEqual(self.session.run("SELECT '${hiveconf:x}', '${hivevar:x}', '${x}'").rows,
                         [["setting", "variable", "variable"]])

    def test_substitution(self):
        self.session.run("SET hivevar:n=4")
        self.session.run("SET hiveconf:sum=${n} + 1")
        self.assertEqual(self.session.run("SELECT ${sum}, '${hivevar:n}${hiveconf:n}${spark:n}', "
                                          "'$${n}', '${ n}', '${}'").rows,
                         [[5, "444", "$4", "${ n}", "${}"]])

    def test_an_undefined_name_stays_only_in_quotes_and_comments(self):
        sql = "SELECT '${a}', \"it's ${b}\", 'x\\'${c}' /* /* */ ${d} */ -- ${e}"
        self.assertEqual(self.session.run(sql).rows, [["${a}", "it's ${b}", "x'${c}"]])
        for sql in "SELECT ${typo}", "SELECT '${hivevar:typo}'", "SELECT r'\\', /* ' */ ${typo}":
            self.assert_fails(sql, "SQL_CONF_NOT_FOUND", "typo")

    def test_variables_that_refer_to_each_other(self):
        self.session.run("SET spark.sql.variable.substitute=false")
        self.session.run("SET loop=${loop}")
        self.session.run("SET v0=1")
        for n in range(30):
            self.session.run(f"SET v{n + 1}=${{v{n}}}${{v{n}}}")
        self.assertEqual(self.session.column("SELECT '${v0}'"), ["${v0}"])
        self.session.run("RESET spark.sql.variable.substitute")
        self.assertEqual(self.session.column("SELECT ${v2}"), [1111])
        self.assert_fails("SELECT ${loop}", "LIMIT_EXCEEDED")
        self.assert_fails("SELECT ${v30}", "LIMIT_EXCEEDED")


class Resources(DaemonTest):
    def make(self, name, text=""):
        path = self.daemon.files / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path

    def test_each_kind_is_added_listed_and_deleted(self):
        first, second = self.make("one"), self.make("two words")
        for kind in "FILE", "JAR", "ARCHIVE":
            self.assertEqual(self.session.column(f"LIST {kind}"), [])
            self.session.run(f"add {kind.lower()}s {first} 'file://{second}' {first};")
            result = self.session.run(f"LIST {kind}S")
            self.assertEqual((result.names, result.rows),
                             (["Results"], [[f"file:{first}"], [f"file:{second}"]]))
            self.assertEqual(self.session.column(f"LIST {kind} {first}"), [f"file:{first}"])
        self.session.run(f"DELETE JAR {first}")
        self.session.run("DELETE ARCHIVES")
        self.assertEqual([len(self.session.column(f"LIST {kind}"))
                          for kind in ("FILE", "JAR", "ARCHIVE")], [2, 1, 0])

    def test_a_query_reads_an_added_file_by_name_in_that_session_until_it_is_deleted(self):
        self.session.run(f"ADD FILE {self.make('notes.txt', 'hello')}")
        sql = "SELECT * FROM text.`notes.txt`"
        self.assertEqual(self.session.column(sql), ["hello"])
        with self.daemon.session() as other:
            self.assert_fails(sql, "PATH_NOT_FOUND", session=other)
        self.session.run("DELETE FILE notes.txt")
        self.assert_fails(sql, "PATH_NOT_FOUND")

    def test_refusals_add_nothing(self):
        self.assert_fails(f"ADD FILE {self.make('a')} {self.daemon.files}/no", "PATH_NOT_FOUND")
        self.assert_fails(f"ADD FILE {self.daemon.folder}/log", "PATH_NOT_ALLOWED", "--allow-path")
        for sql in "ADD FILE", "ADD THING x", "LIST", "DELETE", "ADD FILE 'open":
            self.assert_fails(sql, "PARSE_SYNTAX_ERROR")
        self.assertEqual(self.session.column("LIST FILES"), [])

    def test_two_files_cannot_share_a_name(self):
        self.session.run(f"ADD FILE {self.make('x/same')}")
        self.assert_fails(f"ADD FILE {self.make('y/same')}", "ARTIFACT_ALREADY_EXISTS")

    def test_hive_layout(self):
        self.session.run("SET spark.sql.dialect=hiveql")
        self.session.run(f"ADD JAR {self.make('a.jar')}")
        result = self.session.run("LIST JARS")
        self.assertEqual((result.names, result.rows),
                         (["resource"], [[f"{self.daemon.files}/a.jar"]]))
