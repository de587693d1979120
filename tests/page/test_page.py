"""The web page in headless Chromium."""

import os
import shutil
import unittest
from urllib.parse import quote

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from support.client import ERROR, RUNNING
from support.daemon import PATIENCE, wait_until
from support.security import SECRETS, write_passwords
from support.web import WebDaemon

MARKUP = "<img src=x onerror=window.broken=1>"
USER = f"eve{MARKUP}"
PASSWORDS = {USER: "apple", "admin": "pear"}
ENDLESS = "SELECT max(hash(id)) FROM range(1000000000000000)"
FLAGS = ("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
         "--disable-component-update --disable-sync --window-size=1400,900").split()


def start_chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    browser.implicitly_wait(PATIENCE)
    return browser


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.daemon = cls.enterClassContext(WebDaemon(
            {**write_passwords(SECRETS / "page", PASSWORDS), "hive.users.in.admin.role": "admin"}))
        cls.browser = cls.enterClassContext(start_chromium())

    def setUp(self):
        self.session = self.enterContext(self.daemon.session(user=USER, password=PASSWORDS[USER]))
        self.open_as("admin")

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])
        self.assertEqual(self.evaluate("[window.broken, document.images.length]"), [None, 1])
        sources = self.evaluate("performance.getEntriesByType('resource').map(each => each.name)")
        self.assertTrue(all(self.address in each for each in sources))

    def open_as(self, user, host="127.0.0.1"):
        """The browser remembers one user for each host."""
        self.address = f"{host}:{self.daemon.web_port}/"
        self.browser.get(f"http://{quote(user, safe='')}:{PASSWORDS[user]}@{self.address}")

    def evaluate(self, expression, *arguments):
        return self.browser.execute_script(f"return {expression}", *arguments)

    def texts(self, selector):
        return self.evaluate(
            "[...document.querySelectorAll(arguments[0])].map(each => each.textContent)", selector)

    def attributes(self, selector, name):
        return self.evaluate("[...document.querySelectorAll(arguments[0])]"
                             ".map(each => each.getAttribute(arguments[1]))", selector, name)

    def await_text(self, selector, text):
        wait_until(lambda: any(text in each for each in self.texts(selector)), f"it shows {text}")

    def click(self, selector):
        self.browser.find_element(By.CSS_SELECTOR, selector).click()

    def open_query(self, operation):
        self.click(f"#ended [data-key={operation.query_id()}] a")
        self.await_text("h1", operation.query_id())

    def test_markup_stays_text(self):
        sql = f"SELECT concat(id, '{MARKUP}</pre><script>window.broken=1</script>') FROM range(3)"
        self.await_text("#viewer", "admin")
        with self.session.start(sql) as operation:
            self.await_text("#ended .statement", sql)
            self.await_text("#ended .user", USER)
            self.open_query(operation)
        self.assertEqual(self.texts("#statement"), [sql])
        self.assertIn(USER, self.texts("dd"))
        self.click(".node")
        self.await_text(".selection code", MARKUP)

        self.click("nav a[href='#sessions']")
        self.await_text("#sessions td", USER)
        self.click("nav a[href='#']")
        with self.session.start(f"SELECT `{MARKUP}`", wait=False) as failure:
            self.open_query(failure)
        self.await_text(".failure", MARKUP)

    def test_the_signed_in_users_name_stays_text(self):
        self.open_as(USER, "localhost")
        self.await_text("#viewer", f"{USER} sees only their own")

    def test_the_plan_is_drawn_with_rows_and_times(self):
        with self.session.start("SELECT count(*) FROM range(5000) a JOIN range(0, 700, 7) b "
                                "ON a.id = b.id") as operation:
            self.open_query(operation)
        nodes = dict(zip(self.texts(".node .name"),
                         zip(self.texts(".node .rows"), self.texts(".node .time"))))
        self.assertEqual((nodes["Join"][0], nodes["Group"][0]), ("100 rows", "1 row"))
        self.assertRegex(nodes["Join"][1], r"^[\d.]+ m?s$")
        self.assertEqual(len(self.texts(".link")), len(self.texts(".node")) - 1)
        places = self.attributes(".node", "transform")
        self.assertEqual(len(set(places)), len(places))

    def test_the_charts_move(self):
        def lines():
            return self.attributes(".chart .line", "d")

        self.await_text(".chart h2", "Memory")
        before = lines()
        self.session.run("SELECT * FROM range(1000)")
        wait_until(lambda: lines() != before, "the lines change")
        self.assertEqual(len(before), 5)
        self.assertNotIn("NaN", str(lines()))

    def test_cancel_asks_first(self):
        with self.session.start(ENDLESS, wait=False) as operation:
            button = f"#at-work [data-cancel={operation.query_id()}]"
            self.click(button)
            self.assertEqual(self.texts("#doomed"), [ENDLESS])
            self.click("#keep")
            self.assertEqual(operation.state(), RUNNING)
            self.click(button)
            self.click("#confirm")
            status = operation.wait()
            self.assertEqual(status[2], ERROR)
            self.assertIn(b"killed by admin", status[5])
            self.await_text(f"#ended [data-key={operation.query_id()}] .badge", "canceled")
