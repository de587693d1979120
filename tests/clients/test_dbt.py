"""Statements in the shapes that dbt-spark writes, sent through PyHive and read as it reads them.

dbt-spark itself is in neither Debian nor conda-forge. With $DBT_PORT set to the port of a Spark
Thrift Server, the tests that need no MERGE check their expectations against that instead.
"""

import os
import re
from datetime import datetime

from pyhive import hive
from TCLIService.ttypes import TOperationState

from support.daemon import DaemonTest

HEADER = '/* {"app": "dbt", "profile_name": "bees", "node_id": "model.bees.it\'s"} */\n'
SNAPSHOT_COLUMNS = """
    md5(coalesce(cast(id as string ), '') || '|' || coalesce(cast(seen as string ), ''))
      as dbt_scd_id,
    seen as dbt_updated_at, seen as dbt_valid_from, nullif(seen, seen) as dbt_valid_to"""
SNAPSHOT_CHANGES = f"""
    create or replace view farm.history__dbt_tmp as
    with snapshot_query as (select * from farm.hives),
    snapshotted_data as (
        select *, id as dbt_unique_key from farm.history where dbt_valid_to is null),
    source_data as (select *, id as dbt_unique_key, {SNAPSHOT_COLUMNS} from snapshot_query),
    insertions as (
        select 'insert' as dbt_change_type, source_data.* from source_data
        left outer join snapshotted_data
          on snapshotted_data.dbt_unique_key = source_data.dbt_unique_key
        where snapshotted_data.dbt_unique_key is null
           or (snapshotted_data.dbt_valid_from < source_data.seen)),
    updates as (
        select 'update' as dbt_change_type, source_data.id, source_data.site, source_data.kg,
               source_data.seen, source_data.dbt_unique_key, snapshotted_data.dbt_scd_id,
               source_data.dbt_updated_at, source_data.dbt_valid_from, source_data.seen
        from source_data
        join snapshotted_data on snapshotted_data.dbt_unique_key = source_data.dbt_unique_key
        where (snapshotted_data.dbt_valid_from < source_data.seen))
    select * from insertions union all select * from updates"""
SNAPSHOT_MERGE = """
    merge into farm.history as DBT_INTERNAL_DEST using farm.history__dbt_tmp as DBT_INTERNAL_SOURCE
    on DBT_INTERNAL_SOURCE.dbt_scd_id = DBT_INTERNAL_DEST.dbt_scd_id
    when matched and DBT_INTERNAL_DEST.dbt_valid_to is null
        and DBT_INTERNAL_SOURCE.dbt_change_type in ('update', 'delete')
        then update set dbt_valid_to = DBT_INTERNAL_SOURCE.dbt_valid_to
    when not matched and DBT_INTERNAL_SOURCE.dbt_change_type = 'insert' then insert *
    ;"""


class DatabaseError(Exception):
    pass


class Dbt(DaemonTest):
    settings = {}

    def setUp(self):
        connection = hive.connect("127.0.0.1", int(os.environ.get("DBT_PORT", self.daemon.port)),
                                  configuration=self.settings)
        self.addCleanup(connection.close)
        self.cursor = connection.cursor()
        self.rows("create schema if not exists farm")
        self.addCleanup(self.rows, "drop schema if exists farm cascade")
        self.rows("create table farm.hives (`id` bigint,`site` string,`kg` double,`seen` timestamp)"
                  " using parquet comment 'The keeper\\'s hives'")
        self.seed(1, "heath", 2.5, "2024-01-01 00:00:00.000", 2, "it's \\", None, "2024-01-02")

    def rows(self, sql, parameters=None):
        self.cursor.execute(HEADER + sql, parameters, async_=True)
        while (status := self.cursor.poll()).operationState != TOperationState.FINISHED_STATE:
            if status.errorMessage:
                raise DatabaseError(status.errorMessage)
        self.assertFalse(status.errorMessage)
        return self.cursor.fetchall() if self.cursor.description else []

    def seed(self, *values):
        row = "(cast(%s as bigint),cast(%s as string),cast(%s as double),cast(%s as timestamp))"
        self.rows(f"insert into farm.hives values {','.join([row] * (len(values) // 4))}", values)

    def relations(self):
        return {name: information for _, name, _, information
                in self.rows("show table extended in farm like '*'")}

    def columns(self, relation):
        rows = self.rows(f"describe extended {relation}")
        self.assertEqual([column[0] for column in self.cursor.description][:2],
                         ["col_name", "data_type"])
        end = next(n for n, row in enumerate(rows) if not row[0] or row[0].startswith("#"))
        return [row[:2] for row in rows[:end]]

    def test_seeds(self):
        self.assertIn(("farm",), self.rows("show databases"))
        self.assertEqual(self.rows("select * from farm.hives order by id"), [
            (1, "heath", 2.5, datetime(2024, 1, 1)), (2, "it's \\", None, datetime(2024, 1, 2))])
        self.rows("drop table if exists farm.hives")
        with self.assertRaisesRegex(DatabaseError, r"\[TABLE_OR_VIEW_NOT_FOUND\]"):
            self.columns("farm.hives")

    def test_tables(self):
        for clauses in ("", "using orc options (compression 'zlib')",
                        "using parquet partitioned by (seen) clustered by (id) into 4 buckets "
                        "tblproperties ('team' = 'bees') comment 'All of them'"):
            self.rows("drop table if exists farm.model")
            self.rows(f"create table farm.model {clauses} as\n"
                      "with __dbt__cte__base as (select * from farm.hives)\n"
                      "select * from __dbt__cte__base -- the end\n")
            self.assertEqual(self.rows("select count(*) from farm.model"), [(2,)])
        self.assertIn(("team", "bees"), self.rows("SHOW TBLPROPERTIES farm.model"))
        self.rows("alter table farm.model change column `kg` comment 'It\\'s honey';")
        self.rows("alter table farm.model rename to farm.model__dbt_backup")
        self.assertIn(("kg", "double", "It's honey"), self.rows("describe farm.model__dbt_backup"))

    def test_views_and_contracts(self):
        self.rows("select * from (select cast(null as bigint) as id) as __dbt_sbq "
                  "where false limit 0")
        self.assertEqual(self.cursor.description[0][:2], ("id", "BIGINT_TYPE"))
        for columns in "", "(id comment 'Its number', site)":
            self.rows(f"create or replace view farm.sites {columns} comment 'Where'\n"
                      "as select id, site from farm.hives")
        self.rows("alter view farm.sites rename to farm.places")
        self.assertEqual(self.columns("farm.places"), [("id", "bigint"), ("site", "string")])
        self.rows("drop view if exists farm.places")

    def increment(self, *statements):
        self.rows("create table farm.model using parquet partitioned by (site) as "
                  "select id, kg, site from farm.hives")
        self.seed(1, "heath", 4.0, "2024-02-01", 3, "moor", 1.0, "2024-02-01")
        self.rows("create or replace temporary view model__dbt_tmp as select id, kg, site "
                  "from farm.hives where seen > '2024-01-15' and id >= (select min(id) from "
                  "farm.model)")
        self.assertEqual(self.columns("farm.model"),
                         [("id", "bigint"), ("kg", "double"), ("site", "string")])
        for sql in statements:
            self.rows(sql)
        return self.rows("select id, kg from farm.model order by id, kg")

    def test_incremental_append_with_a_new_column(self):
        self.assertEqual(self.increment(
            "alter table farm.model add columns (note string)",
            "insert into table farm.model select `id`, `kg`, 'new', `site` from model__dbt_tmp"),
            [(1, 2.5), (1, 4.0), (2, None), (3, 1.0)])

    def test_incremental_insert_overwrite(self):
        self.rows("set spark.sql.sources.partitionOverwriteMode = DYNAMIC")
        self.assertEqual(self.increment(
            "insert overwrite table farm.model partition (site) "
            "select `id`, `kg`, `site` from model__dbt_tmp"), [(1, 4.0), (2, None), (3, 1.0)])

    def test_incremental_merge(self):
        self.assertEqual(self.increment(
            "merge into farm.model as DBT_INTERNAL_DEST using model__dbt_tmp as "
            "DBT_INTERNAL_SOURCE on DBT_INTERNAL_SOURCE.id = DBT_INTERNAL_DEST.id "
            "when matched then update set * when not matched then insert *"),
            [(1, 4.0), (2, None), (3, 1.0)])

    def test_snapshots(self):
        self.rows(f"create table farm.history using parquet as select *, {SNAPSHOT_COLUMNS} "
                  "from (select * from farm.hives) sbq")
        self.rows("truncate table farm.hives")
        self.seed(1, "moor", 2.5, "2024-03-01", 2, "it's \\", None, "2024-01-02")
        for _ in range(2):
            self.rows(SNAPSHOT_CHANGES)
            self.rows(SNAPSHOT_MERGE)
        self.assertEqual(
            self.rows("select id, site, dbt_valid_to from farm.history order by id, seen"),
            [(1, "heath", datetime(2024, 3, 1)), (1, "moor", None), (2, "it's \\", None)])

    def test_data_tests(self):
        for query, n_failures in (
                ("select kg from farm.hives where kg is null", 1),
                ("select id as unique_field, count(*) as n_records from farm.hives "
                 "where id is not null group by id having count(*) > 1", 0),
                ("with all_values as (select site as value_field, count(*) as n_records from "
                 "farm.hives group by site) select * from all_values "
                 "where value_field not in ('heath','moor')", 1),
                ("with child as (select id + 1 as from_field from farm.hives), parent as (select "
                 "id as to_field from farm.hives) select from_field from child left join parent "
                 "on child.from_field = parent.to_field where parent.to_field is null", 1)):
            self.assertEqual(
                self.rows("select count(*) as failures, count(*) != 0 as should_warn, "
                          f"count(*) != 0 as should_error from ({query}) dbt_internal_test"),
                [(n_failures, n_failures > 0, n_failures > 0)])

    def test_source_freshness(self):
        (loaded, now), = self.rows("select max(seen) as max_loaded_at, current_timestamp() as "
                                   "snapshotted_at from farm.hives")
        self.assertEqual(loaded, datetime(2024, 1, 2))
        self.assertGreater(now, loaded)

    def test_docs(self):
        self.rows("create view farm.sites as select site from farm.hives")
        self.rows("analyze table farm.hives compute statistics")
        relations = self.relations()
        self.assertIn("Type: VIEW", relations["sites"])
        self.assertNotIn("Type: VIEW", relations["hives"])
        self.assertRegex(relations["hives"], "(?m)^Owner: .+$")
        self.assertRegex(relations["hives"], r"(?m)^Statistics: \d+ bytes, 2 rows$")
        self.assertEqual(
            re.findall(r"(?m)^ \|-- (.*): (.*) \(nullable = true\)", relations["hives"]),
            [("id", "long"), ("site", "string"), ("kg", "double"), ("seen", "timestamp")])
        self.assertEqual(self.rows("show tables in farm like 'h*'"), [("farm", "hives", False)])


class DbtInHiveQl(Dbt):
    options = "--hiveconf", "spark.sql.dialect=hiveql"
    settings = {"skep.sql.layouts": "sql"}
