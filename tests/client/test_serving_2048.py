"""Serving an agent of 2048 over HTTP."""

import re
from http.client import HTTPConnection

from tests.games.twenty48.support import IN_A_CORNER
from tests.support import needs_module, read_until, started


@needs_module("uvicorn")
def test_the_http_routes_are_those_of_the_web_client(no_tables):
    page = "https://game.example"
    options = ("--rules", 2048, "--port", 0, "--move-time", 20, "--allow-origin", f"{page}/2048-clone/")
    with started("engine", "expectimax", *options) as server:
        port = int(re.search(r"127\.0\.0\.1:(\d+)", read_until(server.stderr, "Serving"))[1])

        def call(method, route, origin=page):
            connection = HTTPConnection("127.0.0.1", port, timeout=100)
            connection.request(method, route, headers={"Origin": origin})
            with connection.getresponse() as response:
                return (
                    response.status,
                    response.read().decode(),
                    response.headers["Access-Control-Allow-Origin"],
                )

        assert call("GET", "/move?board=edc1ba9187611111")[::2] == (200, page)
        assert call("GET", "/move?board=1234234534560000")[1] == "d"
        assert call("GET", "/move?board=123423453456456G")[1] == "g"
        assert call("GET", "/move?board=12")[0] == call("POST", f"/analyze?board={IN_A_CORNER}")[0] == 400
        assert call("GET", f"/move?board={IN_A_CORNER}", "https://other.example")[0] == 403
        for move in "uld":
            assert call("POST", f"/analyze?board={IN_A_CORNER}&any={move}") == (200, "", page)
        assert re.match(r"down is worth 0\.\d\d of up", read_until(server.stderr, "is worth"))
