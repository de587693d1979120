"""Credentials, allowed paths and DFS."""

import ssl
import tempfile
from pathlib import Path

from s3.rig import StoreDaemon, StoreTest
from support.client import SqlError
from support.daemon import wait_until
from support.object_store import ACCESS_KEY, SECRET_KEY, Proxy, error_reply, settings
from support.security import SECRETS, certificate

LIST = "DFS -ls {files}"


class AccessTest(StoreTest):
    def start(self, *options, **arguments):
        return self.enterContext(StoreDaemon(self.proxy, *options, **arguments))

    def test_without_credentials_no_request_is_made(self):
        with self.proxy.ruled_by(None) as requests:
            failure = self.failure_of(LIST, self.start(keys=False))
        self.assertIn("There are no credentials", str(failure))
        self.assertEqual(requests, [])

    def test_credentials_and_region_from_the_environment(self):
        daemon = self.start(keys=False, environment={
            "AWS_ACCESS_KEY_ID": ACCESS_KEY, "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
            "AWS_SESSION_TOKEN": "the-token", "AWS_REGION": "eu-north-1"})
        with self.proxy.ruled_by(lambda _: error_reply(403, "ExpiredToken")) as requests:
            self.assertIn("ExpiredToken", str(self.failure_of(LIST, daemon)))
        self.assertEqual(requests[0].headers["x-amz-security-token"], "the-token")
        self.assertIn("/eu-north-1/s3/", requests[0].headers["authorization"])

    def test_credentials_file_is_read_again_and_is_out_of_reach(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        text = ("; a comment\n[default]\naws_access_key_id = other\n"
                f"[work]\r\naws_access_key_id = {ACCESS_KEY}\r\naws_secret_access_key=")
        (folder / "keys").write_text(text + "wrong")
        daemon = self.start("--allow-path", folder, keys=False, environment={
            "AWS_SHARED_CREDENTIALS_FILE": str(folder / "keys"), "AWS_PROFILE": "work"})
        self.assertEqual(self.failure_of(LIST, daemon).error_class, "ACCESS_DENIED")
        (folder / "keys").write_text(text + SECRET_KEY)

        def works():
            try:
                return daemon.run(LIST) is not None
            except SqlError:
                return False

        wait_until(works, "the new key counts")
        self.assertEqual(self.failure_of(f"DFS -cat {folder}/keys", daemon).error_class,
                         "PATH_NOT_ALLOWED")
        self.proxy.violations.clear()  # of the wrong key

    def test_a_bucket_has_settings_of_its_own_and_no_secret_shows(self):
        bucket = self.store.make_bucket()
        own = f"fs.s3a.bucket.{bucket}"
        daemon = self.start("--allow-path", f"s3://{bucket}", *settings(**{
            f"{own}.access.key": ACCESS_KEY, f"{own}.secret.key": SECRET_KEY}), keys=False)
        self.assertEqual(daemon.run(f"DFS -ls s3a://{bucket}/"), [])
        self.assertIn("There are no credentials", str(self.failure_of(LIST, daemon)))
        for each in (daemon, self.daemon):
            shown = [each.run(sql) for sql in ("SET", "SET -v", "SET fs.s3a.secret.key",
                                               f"SET {own}.secret.key")]
            self.assertNotIn(SECRET_KEY, str(shown) + each.log())
        failure = self.failure_of("SELECT * FROM csv.`s3a://key:hunter2@bucket/x`")
        self.assertNotIn("hunter2", str(failure).splitlines()[0])

    def test_the_stores_certificate_is_checked(self):
        authority, tls = certificate("root"), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate("store", "root"), SECRETS / "store.key")
        with Proxy(self.store.port, tls=tls) as proxy:
            with StoreDaemon(proxy, environment={"AWS_CA_BUNDLE": str(authority)}) as daemon:
                self.assertEqual(daemon.run("CREATE TABLE t AS SELECT 1 AS n", "TABLE t"), [[1]])
            with StoreDaemon(proxy, *settings(fs_s3a_retry_limit=0)) as daemon:
                self.assertIn("certificate", str(self.failure_of(LIST, daemon)))

    def test_a_session_cannot_send_the_keys_elsewhere(self):
        self.failure_of("SET fs.s3a.endpoint = http://127.0.0.1:1")

    def test_the_store_may_name_another_region(self):
        moved = error_reply(400, "AuthorizationHeaderMalformed",
                            "x-amz-bucket-region: ap-south-1\r\n")
        daemon = self.start()
        with self.proxy.ruled_by(lambda request: (
                None if "/ap-south-1/" in request.headers["authorization"] else moved)):
            daemon.run("CREATE TABLE t AS SELECT 1 AS n")
            self.assertEqual(daemon.run("SELECT * FROM t"), [[1]])

    def test_every_new_object_is_encrypted_as_asked(self):
        daemon = self.start(*settings(fs_s3a_encryption_algorithm="SSE-KMS",
                                      fs_s3a_encryption_key="alias/k"))
        done = b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"
        with self.proxy.ruled_by(lambda r: done if r.method == "PUT" else None) as requests:
            daemon.run("DFS -touchz {files}/x", "DFS -mkdir {files}/y")
        self.assertEqual(
            {(request.headers["x-amz-server-side-encryption"],
              request.headers["x-amz-server-side-encryption-aws-kms-key-id"])
             for request in requests if request.method == "PUT"}, {("aws:kms", "alias/k")})

    def test_only_allowed_paths_are_reached(self):
        shared = self.store.make_bucket()
        self.store.call("PUT", f"{shared}/in/a.txt", body=b"one\n")
        daemon = self.start("--allow-path", f"s3a://{shared}/in/")
        self.assertEqual(daemon.run(f"SELECT * FROM text.`s3n://{shared}//in/./a.txt`"), [["one"]])
        with self.proxy.ruled_by(None) as requests:
            for sql in (f"SELECT * FROM text.`s3a://{shared}/input`",
                        f"SELECT * FROM text.`s3a://{shared}/in/../x`",
                        f"SELECT * FROM text.`s3a://{shared}/*`",
                        f"DFS -ls s3a://{shared}", f"DFS -rm s3a://{shared}/in/a.txt",
                        f"INSERT OVERWRITE DIRECTORY 's3a://{shared}/in/x' USING csv SELECT 1",
                        f"DFS -rm -r {daemon.warehouse}", "DFS -rm -r {files}"):
                self.assertEqual(self.failure_of(sql, daemon).error_class, "PATH_NOT_ALLOWED", sql)
        self.assertEqual({request.method for request in requests}, {"GET", "HEAD"})

    def test_dfs(self):
        run, local = self.daemon.run, self.daemon.files
        content = "".join(f"line {n}\n" for n in range(700000))
        (local / "big.txt").write_text(content)
        (local / "small.txt").write_text("hello\n")
        run("DFS -mkdir -p {files}/a/b", f"DFS -cp {local}/*.txt {{files}}/a/b",
            "DFS -touchz {files}/a/empty", "DFS -mv {files}/a {files}/c",
            f"DFS -cp {{files}}/c/b/big.txt {local}/back")
        self.assertEqual((local / "back").read_text(), content)
        self.assertEqual(run("DFS -cat {files}/c/b/small.txt"), [["hello"]])
        self.assertEqual(self.daemon.keys(),
                         ["files/c/b/big.txt", "files/c/b/small.txt", "files/c/empty"])
        self.assertEqual([line.split()[-1].removeprefix(self.daemon.objects)
                          for line, in run("DFS -ls -R {files}/c")],
                         ["/c/b", "/c/b/big.txt", "/c/b/small.txt", "/c/empty"])
        self.assertEqual(run("DFS -du -s {files}/c")[0][0].split()[0], str(len(content) + 6))
        for sql, error_class in ((f"DFS -cp {local}/small.txt {{files}}/c/b",
                                  "PATH_ALREADY_EXISTS"),
                                 ("DFS -cat {files}/a/empty", "PATH_NOT_FOUND"),
                                 ("DFS -touchz {files}/.skep-mark", "PATH_NOT_ALLOWED"),
                                 (f"DFS -mv {local}/back {{files}}", "IO_ERROR"),
                                 ("DFS -rmdir {files}/c", "IO_ERROR")):
            self.assertEqual(self.failure_of(sql).error_class, error_class, sql)
        run("DFS -cp -f {files}/c/b/small.txt {files}/c/b/big.txt")
        self.assertEqual(run("DFS -cat {files}/c/b/big.txt"), [["hello"]])
        run("DFS -rm -r {files}/c")
        self.assertEqual(self.store.keys(self.daemon.bucket), [])
