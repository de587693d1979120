"""A damaged file gives rows or an error that names it, and the daemon carries on."""

import os

from support import samples
from support.client import SqlError
from support.daemon import DaemonTest

COPIES = int(os.environ.get("DAMAGED_COPIES", 24))


class Damaged(DaemonTest):
    options = ("--hiveconf", "skep.memory.limit=256MB")

    def write(self, name):
        storage, columns = samples.FORMATS[name]
        folder = self.daemon.files / self.id() / name
        self.session.run(f"DROP TABLE IF EXISTS {name}_table")
        self.session.run(f"CREATE TABLE {name}_table {storage} LOCATION '{folder}' "
                         f"AS {samples.query(columns, 60)}")
        return samples.data_files(folder)[0]

    def read(self, name, path, content):
        """The error, if there is one."""
        path.unlink()
        path.write_bytes(content)
        try:
            self.session.run(f"SELECT * FROM {name}_table")
            return None
        except SqlError as error:
            self.assertIn(path.name, str(error))
            return str(error)

    def test_changed_bytes(self):
        for name in samples.FORMATS:
            path = self.write(name)
            for index, copy in enumerate(samples.damaged_copies(path.read_bytes(), COPIES, name)):
                with self.subTest(name, copy=index):
                    self.read(name, path, copy)

    def test_a_cut_off_end_is_noticed(self):
        for name in ("parquet", "orc", "csv_gzip", "json_bzip2", "json_zstd", "json"):
            path = self.write(name)
            content = path.read_bytes()
            for length in (3, len(content) // 2, len(content) - 2):
                with self.subTest(name, length=length):
                    self.assertIsNotNone(self.read(name, path, content[:length]))

    def test_a_changed_page_fails_its_checksum(self):
        path = self.write("parquet_plain")
        content = bytearray(path.read_bytes())
        content[100] ^= 1
        self.assertIn("checksum", self.read("parquet_plain", path, content))


class Refused(DaemonTest):
    def test_tables_that_are_more_than_their_files(self):
        for kind, marker in (("Delta Lake", "_delta_log/0.json"), ("Hudi", ".hoodie/properties"),
                             ("Iceberg", "metadata/v1.metadata.json"),
                             ("Hive ACID", "delta_0000001_0000001_0000/bucket_00000")):
            folder = self.daemon.files / kind[:4]
            self.session.run(f"INSERT OVERWRITE DIRECTORY '{folder}' USING parquet SELECT 1 AS n")
            (folder / marker).parent.mkdir()
            (folder / marker).write_text("{}")
            self.assert_fails(f"SELECT * FROM parquet.`{folder}`", "FEATURE_NOT_SUPPORTED", kind)

    def test_other_formats_are_not_read_as_text(self):
        for kind, start in (("Avro", b"Obj\x01\x04"), ("SequenceFile", b"SEQ\x06"),
                            ("RCFile", b"RCF\x01\x01")):
            path = self.daemon.files / kind
            path.write_bytes(start + b"rest")
            self.assert_fails(f"SELECT * FROM text.`{path}`", "FAILED_READ_FILE.NO_HINT",
                              f"in the {kind} format")

    def test_encrypted_parquet(self):
        path = self.daemon.files / "secret"
        path.write_bytes(b"PARE" + bytes(20) + b"PARE")
        self.assert_fails(f"SELECT * FROM read_files('{path}')",
                          "FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER", "Encrypted")
