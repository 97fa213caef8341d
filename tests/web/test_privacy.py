"""A secret is planted in each private place, and must show nowhere that others can look."""

import re
import socket
from pathlib import Path

import msgpack
import pytest
import zmq

from outflank.agents.loading import with_machine_default
from outflank.event.config import all_specs
from outflank.event.entrants import enter
from outflank.event.public import public_names
from outflank.protocol.connection import connect_monitor
from outflank.support.errors import OutflankError
from tests.submissions import lay_out
from tests.support import (
    RANDOM_BOT,
    eventually,
    execute,
    free_port,
    game_file,
    ladder,
    needs_module,
    needs_sandbox,
    outflank,
    outflank_json,
    started,
    write,
)
from tests.web.support import invite, serving

pytestmark = [needs_module("uvicorn"), needs_sandbox]

SEED = 7_310_552_918_443
TWIN = f"# SECRET-source\n{RANDOM_BOT}"
CRASHER = "print('SECRET-log')\ndef choose(turn): raise KeyError('SECRET-error')"
CLASS = {
    "Ana_90210_assignsubmission_file/bot.py": RANDOM_BOT,
    "Bo_2_assignsubmission_file/SECRET_file.py": CRASHER,
    "Cy_3_assignsubmission_file/bot.py": "def choose(turn): return 'SECRET-reply'",
    "Di_4_assignsubmission_file/bot.py": f"raise ValueError('SECRET-start')\n{RANDOM_BOT}",
    "Ed_5_assignsubmission_file/SECRET-notebook.ipynb": "{}",
    "Flo_6_assignsubmission_file/bot.py": TWIN,
    "Gus_7_assignsubmission_file/bot.py": TWIN,
    "Hal_8_assignsubmission_file/bot.py": """
import outflank
class Hal(outflank.Agent):
    def start_game(self, game): print("against", game.opponent)
    def choose(self, turn): return turn.legal_moves[0]
    def end_game(self, game): raise ValueError("SECRET-hook")
""",
}


def start_with_secrets():
    """Returns the arguments of a ladder, whose files all lie in a secret folder."""
    lay_out("SECRET-folder/class", CLASS)
    Path(game_file("nim.py", "21", "6")).rename("SECRET-folder/nim.py")
    write("SECRET-folder/SECRET-openings.txt", "1\n")
    keyed = write("SECRET-folder/keyed.py", RANDOM_BOT.replace("(turn)", "(turn, key='')"))
    agents = [f"{keyed}:key=SECRET-one", f"{keyed}:key=SECRET-two", "SECRET-folder/gone.py:key=SECRET-three"]
    return [
        *(
            *agents,
            "--submissions",
            "SECRET-folder/class",
            "--rules",
            "SECRET-folder/nim.py",
            "--leave-out-broken",
        ),
        *("--openings", "SECRET-folder/SECRET-openings.txt", "--seed", SEED, "--games", 2),
    ]


def secrets_in(text, hashes=()):
    return re.findall(
        "|".join([r".{0,40}SECRET.{0,20}", str(SEED), re.escape(Path.cwd().name), "identical", *hashes]), text
    )


def all_pages(site, event):
    """Every route, and all that the pages link to."""
    paths = ["/", "/events", "/live", "/projector", "/submit", "/api/results", f"/api/results?event={event}"]
    paths += [f"/events/{event}/{name}" for name in ("projector", "rounds", "rules.js", "agent?name=Di")]
    for path in paths:
        yield path, (text := site.page(path).text)
        links = {link.replace("&amp;", "&") for link in re.findall(r'href="(/events[^"]*)"', text)}
        paths += sorted(link for link in links - set(paths) if "opponent=" not in link)


@pytest.mark.slow
def test_no_secret_is_on_any_route_in_the_mailed_page_or_in_anothers_feedback():
    results = outflank_json("ladder", *start_with_secrets(), "--port", 0)
    hashes = [standing["file_hash"] for standing in results["standings"]] + ["90210"]
    private = str(results) + outflank("report", "--agent", "Bo").stdout
    for secret in (
        "one",
        "three",
        "folder",
        "error",
        "log",
        "reply",
        "start",
        "notebook",
        "hook",
        "openings",
    ):
        assert f"SECRET-{secret}" in private

    outflank("report", "--html", "all.html", "--feedback", "pages")
    assert secrets_in(Path("all.html").read_text(), hashes) == []
    assert secrets_in(Path("pages/Ana_90210.html").read_text(), hashes) == []
    assert set(re.findall(r"SECRET-\w+", Path("pages/Hal_8.html").read_text())) == {"SECRET-hook"}
    assert "against keyed:key=..." in Path("pages/Hal_8.html").read_text()

    with serving() as site:
        pages = dict(all_pages(site, 1))
        assert sum("/games/" in path for path in pages) == results["games"] == 56
        assert {path: found for path, text in pages.items() if (found := secrets_in(text, hashes))} == {}
        public = site.ask("/api/results").json
        assert [(s["rank"], s["wins"], s["elo"]) for s in public["standings"]] == [
            (s["rank"], s["wins"], s["elo"]) for s in results["standings"]
        ]
        assert {forfeit["reason"] for forfeit in public["forfeits"]} == {"crashed", "moved illegally"}
        execute("UPDATE entrants SET spec = json_set(spec, '$.kind', 'SECRET-damage')")
        assert secrets_in(site.ask("/api/results").text) == []
    assert "SECRET-damage" in "".join(site.said)


@pytest.mark.slow
def test_no_secret_is_in_the_monitors_feed_or_the_live_boards():
    ladder("random", "greedy", "--games", 2)
    port, updates = free_port(), []
    with (
        serving() as site,
        started("ladder", *start_with_secrets(), "--port", port, "--pace", 0.03) as runner,
        zmq.Context() as context,
        context.socket(zmq.DEALER) as monitor,
    ):
        monitor.linger, monitor.rcvtimeo = 0, 100_000
        monitor.connect(f"tcp://127.0.0.1:{port}")
        monitor.send(msgpack.packb({"type": "hello", "protocol": 1, "game": "nim.py", "role": "monitor"}))
        stream = None
        while (message := msgpack.unpackb(monitor.recv()))["type"] != "bye":
            monitor.send(msgpack.packb({"type": "ping"}))
            updates.append(message)
            if not stream and message.get("boards"):
                stream = socket.create_connection(("127.0.0.1", site.port), 100)
                stream.sendall(b"GET /events/2/stream HTTP/1.1\r\nHost: localhost\r\n\r\n")
        runner.wait()
        with stream:
            live = b""
            while b'"running":false' not in live.partition(b'"running":true')[2]:
                live += stream.recv(1 << 20)
    assert "crashed" in str(updates) and "keyed:key=..." in str(updates) and b"keyed:key=..." in live
    assert secrets_in(f"{updates}{live}") == []


@pytest.mark.slow
def test_a_graded_event_is_never_served_or_watched():
    ladder("random", "greedy", "--games", 2, "--title", "Open")
    write(
        "rubric.toml",
        'title = "SECRET-title"\n[[baselines]]\nspec = "random"\ngames = 2\nneeds = 0\npoints = 1',
    )
    lay_out("class", {"SECRET-student.py": RANDOM_BOT, "bo.py": RANDOM_BOT})
    grading, port = ["grade", "--submissions", "class", "--config", "rubric.toml", "-j", 1], free_port()
    routes = ["", "/live", "/projector", "/games", "/games/1", "/stream", "/rules.js", "/agent?name=bo"]

    def check(site):
        assert {
            site.ask(path).status for path in ["/api/results?event=2", *(f"/events/2{r}" for r in routes)]
        } == {404}
        for path in ("/", "/events", "/live", "/projector", "/api/results"):
            assert "Open" in (text := site.page(path).text) and "SECRET" not in text

    with serving() as site, started(*grading, "--port", port, "--pace", 0.5):
        eventually(lambda: len(outflank_json("events")) == 2)
        check(site)
        with (
            pytest.raises(OutflankError, match="graded"),
            connect_monitor(f"tcp://127.0.0.1:{port}") as monitor,
        ):
            monitor.receive()
    outflank(*grading, "--port", 0, "--pace", 0)
    outflank("withdraw", "random")
    with serving() as site:
        check(site)


@pytest.mark.parametrize(("spec", "name"), [
    ("alphabeta:depth=2", "alphabeta:depth=2"), ("td:depth=1,weights=/home/me/w.npz", "td:depth=1,weights=..."),
    ("deep=td:weights=w.npz", "deep"), ("/home/me/gone.py:key=abc", "gone.py"), ("my-agent:key=a/b", "my-agent"),
])  # fmt: skip
def test_a_public_name_keeps_only_a_built_in_agents_numbers(spec, name):
    (parsed,) = all_specs([spec], [], Path(), keeps_broken=True)
    assert public_names([enter(0, parsed)], "reversi") == [name]


@pytest.mark.slow
def test_an_upload_cannot_enter_a_grading_that_follows_the_deleted_ladder():
    ladder("random", "greedy", "--games", 2, "--move-time", 10)
    write("rubric.toml", '[[baselines]]\nspec = "random"\ngames = 2\nneeds = 0\npoints = 1')
    lay_out("class", {"Ada.ipynb": "{}", "Bo.py": RANDOM_BOT})
    token = invite("Ada")
    with serving("--uploads") as site:
        outflank("events", "--delete", 1, "--yes")
        before = outflank_json("grade", "--submissions", "class", "--config", "rubric.toml", "--port", 0)
        answer = site.upload(token, RANDOM_BOT)
        assert (before["event"], answer.status) == (2, 410) and "deleted" in answer.text
        assert "Bo" not in site.page("/").text
    assert outflank_json("grade") == before


def test_the_tables_that_an_event_chose_do_not_change_the_champions_name():
    (spec,) = all_specs(["champion:depth=3"], [], Path())
    entrant = enter(0, with_machine_default(spec, "2048", print))
    assert (set(entrant.spec["options"]), public_names([entrant], "2048")) == (
        {"depth", "tables"},
        [spec.name],
    )
