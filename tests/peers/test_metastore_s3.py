"""Two daemons on a real metastore and a real S3 server."""

import unittest

from faults.rig import TABLES, WRITES, contents
from support.daemon import Daemon
from support.metastore import Metastore, Relay
from support.object_store import CLEAN_ENVIRONMENT, ObjectStore, Proxy
from support.security import hiveconf


class StoreTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.store = cls.enterClassContext(ObjectStore())
        cls.bucket = cls.store.make_bucket()
        cls.proxy = cls.enterClassContext(Proxy(cls.store.port))
        cls.metastore = Metastore()
        # Spark's jars lack Hadoop's S3 client, so the metastore makes its folders on a local disk.
        cls.metastore.configure_hadoop({
            "fs.s3a.impl": "org.apache.hadoop.fs.viewfs.ViewFileSystemOverloadScheme",
            f"fs.viewfs.mounttable.{cls.bucket}.linkFallback": f"file://{cls.metastore.folder}"})
        cls.enterClassContext(cls.metastore)
        cls.relay = cls.enterClassContext(Relay(cls.metastore.port))
        cls.first, cls.second = (cls.start_daemon(port)
                                 for port in (cls.relay.port, cls.metastore.port))

    @classmethod
    def start_daemon(cls, port):
        return cls.enterClassContext(Daemon(
            *cls.proxy.options(), "--allow-write", f"s3a://{cls.bucket}/files",
            *hiveconf({"hive.metastore.uris": f"thrift://127.0.0.1:{port}",
                       "spark.sql.warehouse.dir": f"s3a://{cls.bucket}/warehouse",
                       "skep.metastore.lockLease": "2s"}), environment=CLEAN_ENVIRONMENT))

    def write(self, daemon, files, *statements):
        with daemon.session() as session:
            for sql in statements:
                session.run(sql.format(files=files))

    def test_every_kind_of_write_gives_what_it_does_alone(self):
        alone = self.enterContext(Daemon())
        for name, sql in WRITES.items():
            with self.subTest(name):
                script = ["DROP DATABASE IF EXISTS d CASCADE", *TABLES, sql]
                self.write(alone, alone.data / "warehouse" / name, *script)
                self.write(self.first, f"s3a://{self.bucket}/files/{name}", *script)
                self.assertEqual(contents(self.second), contents(alone))
        self.assertEqual([key for key in self.store.keys(self.bucket) if "/.skep-" in key], [])

    def test_another_daemon_finishes_a_dead_ones_commit(self):
        self.write(self.first, "", "CREATE DATABASE e",
                   "CREATE TABLE e.t PARTITIONED BY (p) AS SELECT 1 AS n, 1 AS p")
        self.addCleanup(self.write, self.second, "", "DROP DATABASE e CASCADE")
        self.relay.before = lambda name: name != "add_partitions_req" or self.first.process.kill()
        with self.assertRaises((OSError, EOFError)):
            self.write(self.first, "", "INSERT OVERWRITE e.t VALUES (2, 1), (3, 2)")
        self.relay.restore()
        self.first.kill()
        with self.second.session() as session:
            self.assertCountEqual(session.run("TABLE e.t").rows, [[2, 1], [3, 2]])
        self.first.start()
