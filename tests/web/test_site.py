"""The site without a browser."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from outflank.reports.standings import results_in, results_of
from outflank.store.event import StoredEvent
from outflank.store.mirror import MirroredDatabase
from tests.support import (
    KILL,
    ROOT,
    bot,
    eventually,
    execute,
    ladder,
    needs_module,
    outflank,
    outflank_json,
    refusal,
    started,
    stop,
    write,
)
from tests.web.support import serving

pytestmark = needs_module("uvicorn")


def messages(site, event):
    connection = site.connection()
    connection.request("GET", f"/events/{event}/stream")
    with closing(connection):
        for line in connection.getresponse():
            if line.startswith(b"data: "):
                yield json.loads(line[6:])


def figures_of(results):
    private = {"settings", "identical", "spec", "file_hash", "reason"}
    return json.loads(
        json.dumps(results), object_hook=lambda keys: {key: keys[key] for key in keys.keys() - private}
    )


@pytest.mark.slow
def test_the_api_gives_the_figures_of_report_for_every_kind_of_event():
    write("openings.txt", "f5d6c3d3c4\nf5d6c4d3c3\n")
    ladder("random", "greedy", bot("1 / 0"), "--format", "swiss", "--games", 2)
    ladder("greedy", "b=greedy", "--openings", "openings.txt", "--games", 4)
    with serving() as site:
        assert figures_of(site.ask("/api/results").json) == figures_of(outflank_json("report"))
        ladder("random", "greedy", "--rules", 2048, "--games", 2)
        outflank("add", "random", "--event", 2, "--port", 0)
        for number in (1, 2, 3):
            assert figures_of(site.ask(f"/api/results?event={number}").json) == figures_of(
                outflank_json("report", "--event", number)
            )
        outflank("events", "--delete", 3, "--yes")
        outflank("events", "--delete", 1, "--yes")
        outflank("add", "c=random", "--port", 0)
        assert figures_of(site.ask("/api/results").json) == figures_of(outflank_json("report"))
        assert figures_of(ladder("random", "greedy", "--games", 2)) == figures_of(
            site.ask("/api/results?event=4").json
        )
        assert site.ask("/api/results?event=3").status == 404


@pytest.mark.parametrize("name", ["event.db", "inflated.db", "other_game.db", "2048.db"])
def test_every_page_of_a_stored_database_opens_and_writes_nothing(name):
    stored = ROOT / "tests" / "stored" / "1" / name
    shutil.copy(stored, "outflank.db")
    outflank("events")
    upgraded = Path("outflank.db").read_bytes()
    with serving() as site:
        agent = site.ask("/api/results").json["standings"][0]["name"]
        pages = [
            "",
            "/live",
            "/projector",
            "/rounds",
            "/crosstable",
            "/games",
            "/games/1",
            f"/agent?name={agent}",
        ]
        for path in ["/", "/events", "/live", "/projector", *(f"/events/1{page}" for page in pages)]:
            assert site.page(path).status == 200, path
    assert Path("outflank.db").read_bytes() == upgraded


@pytest.mark.slow
def test_bad_addresses_get_a_cause():
    ladder("random", "greedy", "--games", 2)
    with serving() as site:
        for path, status, cause in [
            ("/api/results?event=2", 404, "no event 2"),
            ("/api/results?event=-1", 400, "whole number"),
            (f"/events/{10**30}", 400, "whole number"),
            ("/events/1/games/3", 404, "no finished game 3"),
            ("/events/1/games?result=nice", 400, "must be one of"),
            ("/events/1/games?page=999999999999999999", 200, "No game matches"),
            ("/events/1/agent?name=%3Cb%3E", 404, "&lt;b&gt;"),
            ("/static/..%2Fsite.py", 404, "Not Found"),
            ("/api/member", 403, "without --uploads"),
        ]:
            answer = site.page(path)
            assert (answer.status, cause in answer.text) == (status, True), path
        assert "cannot listen" in refusal("serve", "--port", site.port)
    assert "there is no folder" in refusal("serve", "--db", "missing/other.db", "--port", 0)


@pytest.mark.slow
def test_it_answers_only_to_its_own_names():
    ladder("random", "greedy", "--games", 2)
    with serving("--domain", "https://Ladder.example/") as site:
        hosts = {"localhost:1": 200, "ladder.example": 200, "other.example": 403}
        assert {host: site.ask("/events", Host=host).status for host in hosts} == hosts
        assert "default-src 'self'" in site.ask("/").headers["Content-Security-Policy"]


@pytest.mark.slow
def test_a_held_or_damaged_database_is_named_and_does_no_lasting_harm():
    ladder("random", "greedy", "--games", 2, "--title", "First")
    ladder("random", "greedy", "--games", 2)
    execute("UPDATE events SET settings = '{' WHERE id = 2")
    with serving() as site:
        assert all(text in site.page("/events").text for text in ("First", "It cannot be read"))
        assert "damaged" in site.ask("/events/2").text
        with closing(sqlite3.connect("outflank.db", isolation_level=None)) as other:
            other.execute("BEGIN EXCLUSIVE")
            assert site.ask("/events/1").status == 503
        assert site.page("/events/1").status == 200


@pytest.mark.slow
def test_moves_are_pushed_and_the_end_of_a_run_is_told():
    ladder("random", "greedy", "--games", 2)
    with serving() as site:
        with started(
            "ladder", "a=random", "b=greedy", "-j", 1, "--games", 2, "--pace", 0.2, "--port", 0
        ) as runner:
            eventually(lambda: "Running." in site.ask("/events/2").text)
            stream, moves = messages(site, 2), set()
            while len(moves) < 4:
                moves |= {board["move"] for board in next(stream)["boards"]}
            stop(runner, KILL)
            last = next(message for message in stream if not message["running"])
        assert [side["name"] for side in last["boards"][0]["sides"]] == ["a", "b"]
        eventually(lambda: "<strong>Stopped</strong>, with 2 games left" in site.ask("/events/2").text)
        outflank("resume", "--pace", 0, "--port", 0)
        eventually(lambda: "<strong>Finished</strong>, after 2 games" in site.ask("/events/2").text)


def test_the_sums_over_the_games_take_no_lock_on_the_file():
    ladder("random", "greedy", "--games", 4)
    with MirroredDatabase(Path("outflank.db"), 1, with_moves=False) as mirror:
        mirror.catch_up()
        event = StoredEvent(mirror)
        assert results_of(event).to_dict() == results_in(Path("outflank.db"), 1).to_dict()
        with closing(sqlite3.connect("outflank.db", isolation_level=None)) as writer:
            writer.execute("BEGIN EXCLUSIVE")
            assert sum(samples.games * samples.times for samples in event.games.samples()) == 4
