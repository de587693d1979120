"""The web port without a browser: /health, /metrics, the page's JSON, and who gets them."""

import json
import re
import unittest

from support.client import ERROR, RUNNING
from support.daemon import PATIENCE, wait_until
from support.security import PASSWORDS, QUICK, client_context, file_settings, tls_settings
from support.web import WebDaemon

ENDLESS = "SELECT max(hash(id)) FROM range(1000000000000000)"
OWN_PAGE = {"X-Skep-Page": "1"}
SAMPLE = re.compile(r'([a-z_]+(?:\{[a-z]+="[^"]+"\})?) (\d[\d.e+]*)')


class WithoutSignIn(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.daemon = cls.enterClassContext(WebDaemon({"hive.server2.long.polling.timeout": "20ms"}))

    def setUp(self):
        self.session = self.enterContext(self.daemon.session())

    def document(self, operation):
        return json.loads(self.daemon.request(f"/api/query/{operation.query_id()}").text)

    def metrics(self):
        response = self.daemon.request("/metrics")
        self.assertIn("version=0.0.4", response.headers["Content-Type"])
        samples = [SAMPLE.fullmatch(line).groups()
                   for line in response.text.splitlines() if not line.startswith("#")]
        return {name: float(value) for name, value in samples}

    def test_metrics_count_what_happens(self):
        ended = 'skep_statements_ended_total{state="%s"}'
        wait_until(lambda: not self.metrics()['skep_statements{state="running"}'], "all is quiet")
        before = self.metrics()
        self.session.run("SELECT * FROM range(25)")
        with self.session.start("SELECT nothing", wait=False) as failure:
            failure.wait()
        with self.session.start(ENDLESS, wait=False):
            after = self.metrics()
        growth = {ended % "finished": 1, ended % "failed": 1, "skep_rows_total": 25,
                  "skep_statement_duration_seconds_count": 2,
                  'skep_statement_duration_seconds_bucket{le="3000"}': 2}
        self.assertEqual({name: after[name] - before[name] for name in growth}, growth)
        self.assertEqual(after['skep_statements{state="running"}'], 1)
        self.assertEqual(after["skep_sessions"], 1)
        self.assertGreater(after["skep_memory_limit_bytes"], after["skep_memory_statement_bytes"])

    def test_a_plan_has_each_operators_rows(self):
        sql = "SELECT a.id FROM range(1000) a JOIN range(0, 300, 3) b ON a.id = b.id ORDER BY 1"
        for statement in sql, f"CREATE TABLE joined AS {sql}":
            with self.session.start(statement) as operation:
                plan = {node["name"]: node for node in self.document(operation)["plan"]}
            self.assertEqual(plan["Join"]["rows"], 100)
            self.assertGreater(plan["Join"]["seconds"], 0)
            self.assertEqual(plan["Range"]["depth"], plan["Join"]["depth"] + 1)

    def test_a_running_plan_counts_on(self):
        def rows():
            return self.document(operation).get("plan", [{}])[-1].get("rows", 0)

        with self.session.start(ENDLESS, wait=False) as operation:
            wait_until(rows, "rows are counted")
            first = rows()
            wait_until(lambda: rows() > first, "more rows are counted")

    def test_a_plan_repeats_no_secret(self):
        with self.session.start("SELECT concat(id, 'hunter2') AS token FROM range(2)") as operation:
            document = self.document(operation)
        self.assertTrue(document["plan"])
        self.assertNotIn("hunter2", str(document))

    def test_other_sites_can_neither_look_nor_kill(self):
        with self.session.start(ENDLESS, wait=False) as operation:
            kill = f"/api/kill/{operation.query_id()}"
            rebound = {"Host": f"rebound.example:{self.daemon.web_port}", **OWN_PAGE}
            for path, method, headers, status in (
                    (kill, "POST", {"Origin": "https://other.example"}, 403),
                    (kill, "GET", OWN_PAGE, 405),
                    (kill, "OPTIONS", {"Access-Control-Request-Method": "POST"}, 405),
                    (kill, "POST", rebound, 403),
                    ("/api/overview", "GET", rebound, 403),
                    ("/../etc/passwd", "GET", {}, 404)):
                response = self.daemon.request(path, method, headers)
                self.assertEqual(response.status, status, (path, method))
                self.assertNotIn("Access-Control-Allow-Origin", response.headers)
            self.assertEqual(operation.state(), RUNNING)
            self.assertEqual(self.daemon.request(kill, "POST", OWN_PAGE).status, 200)
            self.assertEqual(operation.wait()[2], ERROR)
        policy = self.daemon.request("/").headers["Content-Security-Policy"]
        self.assertIn("default-src 'self'", policy)
        self.assertIn("frame-ancestors 'none'", policy)


class Stopping(unittest.TestCase):
    def test_health_fails_while_statements_finish(self):
        with WebDaemon() as daemon:
            with daemon.session() as session, session.start(ENDLESS, wait=False):
                self.assertEqual(daemon.request("/health").status, 200)
                daemon.process.terminate()
                wait_until(lambda: daemon.request("/health").status == 503, "it says so")
            self.assertEqual(daemon.process.wait(PATIENCE), 0)


class WithSignIn(unittest.TestCase):
    def test_all_but_health_needs_a_password_and_shows_only_ones_own(self):
        def ask(user, path, **options):
            credentials = user and (user, PASSWORDS.get(user, "guess"))
            return daemon.request(path, credentials=credentials, tls=client_context(), **options)

        daemon = self.enterContext(WebDaemon({**QUICK, **file_settings(), **tls_settings(),
                                              "hive.users.in.admin.role": "hue"}))
        self.assertEqual(ask(None, "/health").text, "ok\n")
        for path in "/", "/metrics", "/api/overview":
            self.assertEqual([ask(user, path).status for user in (None, "eve", "bob")],
                             [401, 401, 200])
        with daemon.session(user="alice", password=PASSWORDS["alice"], tls=client_context()) as own:
            query_id = own.start(ENDLESS, wait=False).query_id()
            self.assertNotIn("alice", ask("bob", "/api/overview").text)
            self.assertIn(query_id, ask("hue", "/api/overview").text)
            for user, status in ("bob", 404), ("alice", 200):
                self.assertEqual(ask(user, f"/api/query/{query_id}").status, status)
                self.assertEqual(ask(user, f"/api/kill/{query_id}", method="POST",
                                     headers=OWN_PAGE).status, status)
