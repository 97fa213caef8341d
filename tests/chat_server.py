"""A server of chat completions on loopback, whose answers a test decides."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

TOKENS = 10
"""What every answer costs."""


class Raw(NamedTuple):
    """A response as it is to be sent."""

    status: int
    body: object = ""
    headers: tuple = ()


class Request(NamedTuple):
    number: int
    """Among the requests for moves, from 1. The trial before an event has 0."""
    body: dict
    key: str

    @property
    def prompt(self):
        return self.body["messages"][0]["content"]

    @property
    def tries(self):
        return (len(self.body["messages"]) + 1) // 2

    @property
    def legal(self):
        return re.search("legal moves: (.*)", self.prompt)[1].split(", ")


def completion(content, finish_reason="stop", **more):
    choice = {"message": {"role": "assistant", "content": content, **more}, "finish_reason": finish_reason}
    return Raw(200, {"choices": [choice], "usage": {"total_tokens": TOKENS}})


def error(status, message="", code=None, **headers):
    return Raw(status, {"error": {"message": message, "code": code}}, tuple(headers.items()))


def first_legal(request):
    return f"Let me think.\nFinal answer: {request.legal[0]}"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1  # or the body would wait for the header to be acknowledged

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        key = self.headers["Authorization"].removeprefix("Bearer ")
        if "one word OK" in body["messages"][0]["content"]:
            answer = server.on_trial(Request(0, body, key))
        else:
            with server.lock:
                server.requests.append(request := Request(len(server.requests) + 1, body, key))
            answer = server.answer(request)
        status, content, headers = answer if isinstance(answer, Raw) else completion(answer)
        data = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response(status)
        for name, value in (*headers, ("Content_Length", len(data))):
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(data)

    def handle(self):
        with suppress(ConnectionError):  # a client may have given up
            super().handle()

    def finish(self):
        with suppress(ConnectionError):
            super().finish()

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False

    def spec(self, options="", label="model"):
        return f"{label}=llm:model=tiny,url={self.url},{options}"


@contextmanager
def chat_server(answer=first_legal, on_trial=lambda request: "OK"):
    """Its `answer` can be replaced at any time, and `requests` has those for moves."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.answer, server.on_trial, server.requests, server.lock = answer, on_trial, [], threading.Lock()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
