"""One S3 server for all tests, and for each class a daemon whose warehouse lies in it."""

import atexit
import functools
import re
import unittest
from urllib.parse import unquote

from support.client import SqlError
from support.daemon import Daemon, wait_until
from support.object_store import CLEAN_ENVIRONMENT, ObjectStore, Proxy, settings


@functools.cache
def shared_store():
    store = ObjectStore().__enter__()
    atexit.register(store.__exit__)
    return store


class StoreDaemon(Daemon):
    """SQL may write under `objects` too."""

    def __init__(self, proxy, *options, keys=True, environment=None):
        self.bucket = shared_store().make_bucket()
        self.warehouse, self.objects = (f"s3a://{self.bucket}/{name}" for name in ("wh", "files"))
        super().__init__(
            *proxy.options(keys), "--allow-write", self.objects,
            *settings(spark_sql_warehouse_dir=self.warehouse, fs_s3a_multipart_size="5MB",
                      fs_s3a_retry_interval="2ms", fs_s3a_retry_throttle_interval="2ms"),
            *options, environment={**CLEAN_ENVIRONMENT, **(environment or {})})

    def run(self, *statements):
        """Gives the rows of the last."""
        with self.session() as session:
            results = [session.run(sql.replace("{files}", self.objects)) for sql in statements]
        return results[-1].rows

    def keys(self):
        """Without the markers of folders."""
        return [key for key in shared_store().keys(self.bucket) if not key.endswith("/")]

    def sources(self, session):
        """All that SQL can read: the tables, and the folders that may belong to none."""
        tables = session.run("SELECT table_schema, table_name FROM information_schema.tables").rows
        names = [f"{database}.{name}" for database, name in tables]
        for name in names:  # finishes a blocked commit before the folders are looked at
            session.run(f"SELECT * FROM {name} LIMIT 0")
        folders = {key.split("/")[1] for key in self.keys() if re.match("files/[a-z]+/part-", key)}
        return names + [f"parquet.`{self.objects}/{folder}`" for folder in sorted(folders)]

    def contents(self):
        with self.session() as session:
            state = {"databases": session.column("SHOW DATABASES")}
            for source in self.sources(session):
                result = session.run(f"SELECT * FROM {source}")
                partitions = "p" in result.names and session.column(f"SHOW PARTITIONS {source}")
                state[source] = (result.names, sorted(result.rows), partitions)
            return state

    def strays(self):
        """Objects that hold no row of any table, and uploads with parts that are left open."""
        store = shared_store()
        with self.session() as session:
            read = {unquote(name) for source in self.sources(session)
                    for name in session.column(f"SELECT DISTINCT input_file_name() FROM {source}")}
        return ([key for key in self.keys() if f"s3a://{self.bucket}/{key}" not in read]
                + [key for key, upload in store.uploads(self.bucket)
                   if store.count_parts(self.bucket, key, upload) > 0])

    def wait_until_tidy(self):
        wait_until(lambda: not any(".skep-" in key for key in self.keys()), "staging is removed")


class StoreTest(unittest.TestCase):
    options = ()

    @classmethod
    def setUpClass(cls):
        cls.store = shared_store()
        cls.proxy = cls.enterClassContext(Proxy(cls.store.port))
        cls.daemon = cls.enterClassContext(StoreDaemon(cls.proxy, *cls.options))

    def tearDown(self):
        violations, self.proxy.violations = self.proxy.violations, []
        self.assertEqual(violations, [])

    def failure_of(self, sql, daemon=None):
        with self.assertRaises(SqlError, msg=sql) as caught:
            (daemon or self.daemon).run(sql)
        return caught.exception
