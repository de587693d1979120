"""A daemon with its web page, and requests to that."""

import base64
import http.client

from .daemon import PATIENCE, Daemon, free_ports, wait_until
from .security import hiveconf


class WebDaemon(Daemon):
    def __init__(self, settings=None):
        super().__init__()
        self.settings = settings or {}

    def _try_start(self):
        self.web_port, = free_ports(1)
        self.options = hiveconf({**self.settings, "hive.server2.webui.port": self.web_port})
        if not super()._try_start():
            return False
        wait_until(lambda: "The web page is at" in self.log() or self.process.poll() is not None,
                   "it serves the page")
        return self.process.poll() is None

    def request(self, path, method="GET", headers=None, credentials=None, tls=None):
        """The response, with its `text`. The credentials are a name and a password."""
        headers = dict(headers or {})
        if credentials:
            token = base64.b64encode(":".join(credentials).encode()).decode()
            headers["Authorization"] = f"Basic {token}"
        address = "127.0.0.1", self.web_port
        connection = (http.client.HTTPSConnection(*address, timeout=PATIENCE, context=tls)
                      if tls else http.client.HTTPConnection(*address, timeout=PATIENCE))
        try:
            connection.request(method, path, headers=headers)
            response = connection.getresponse()
            response.text = response.read().decode()
            return response
        finally:
            connection.close()
