"""A site as a real process, and requests to it."""

import json
import re
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import NamedTuple

from tests.support import INTERRUPT, eventually, outflank, read_until, started, stop


class Answer(NamedTuple):
    status: int
    text: str
    headers: dict

    @property
    def json(self):
        return json.loads(self.text)


class Site:
    def __init__(self, process):
        self.process, self.said = process, []
        self.port = int(re.search(r"127\.0\.0\.1:(\d+)", read_until(process.stderr, "Serving"))[1])
        self.url = f"http://127.0.0.1:{self.port}"
        self.reader = threading.Thread(target=lambda: self.said.extend(process.stderr), daemon=True)
        self.reader.start()

    def connection(self):
        return HTTPConnection("127.0.0.1", self.port, timeout=100)

    def ask(self, path, token=None, body=None, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        with closing(self.connection()) as connection:
            connection.request("GET" if body is None else "POST", path, body, headers)
            answer = connection.getresponse()
            return Answer(answer.status, answer.read().decode(), answer.headers)

    def page(self, path):
        """Once its games are counted."""
        return eventually(lambda: (answer := self.ask(path)).status != 202 and answer)

    def upload(self, token, source, name="bot.py"):
        return self.ask(f"/api/uploads?name={name}", token, source.encode())

    def settled(self, token, upload):
        def final():
            found = self.ask(f"/api/uploads/{upload.json['id']}", token).json
            return found["state"] in ("entered", "failed") and found

        return eventually(final, 200)

    def submit(self, path, token, *more, code=0):
        return outflank("submit", path, "--to", self.url, "--token", token, *more, code=code)

    def idle_results(self):
        return eventually(lambda: not (found := self.ask("/api/results").json)["games_left"] and found, 200)


@contextmanager
def serving(*options, port=0):
    with started("serve", "--port", port, *options) as process:
        site = Site(process)
        try:
            yield site
        finally:
            if process.poll() is None:
                stop(process, INTERRUPT)
            site.reader.join(60)
        assert "Traceback" not in "".join(site.said)


def invite(name):
    return outflank("invite", name).stdout.split()[-1]
