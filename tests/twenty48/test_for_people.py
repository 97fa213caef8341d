"""Logs, analysis, the screens and the HTTP routes."""

import json
import re
import textwrap
import unicodedata
from http.client import HTTPConnection
from pathlib import Path
from random import Random

import pytest

from outflank import Color, OutflankError
from outflank.agents.twenty48.adviser import ChampionAdviser
from outflank.cli.game_tools.twenty48 import Twenty48Analyst
from outflank.games.records.record import Record
from outflank.games.records.selection import Selection
from outflank.games.registry import open_rules
from outflank.games.twenty48.position import CELLS, MOVE_NAMES
from outflank.monitor.board import Picture, small_board
from outflank.monitor.human_game import HumanGame
from outflank.monitor.play import Play
from outflank.monitor.replay import Replay
from outflank.monitor.terminal import Terminal
from tests.monitor.test_screens import PLAIN, drive, text_of
from tests.support import (
    games_in,
    ladder,
    needs_module,
    needs_program,
    outflank,
    outflank_json,
    program,
    read_until,
    refusal,
    started,
    stored_games,
    write,
)
from tests.twenty48.support import new_log, old_log, random_game

RULES = open_rules("2048")
MOVES, END = random_game(4)
# `down` takes the largest tiles out of their corner.
IN_A_CORNER = "DCB0A97200000000"


def read(data):
    Path("log.txt").write_bytes(data)
    return games_in("log.txt", "2048")


def test_a_log_is_read_as_its_format_says():
    """In the old one a space is a 2 at the top left. In the new one, the bits above the tenth are a time."""
    assert RULES.written(None, read(b"replay_ 5D")[0].moves) == "2@a1 4@b2 right 2@b1"
    assert RULES.written(None, read("4x4-1_¾û00bk0ai".encode())[0].moves) == "2@a2 4@b4 left 2@b3"


@pytest.mark.parametrize(
    "log", [old_log(MOVES), f"replay_{old_log(MOVES)}", new_log(MOVES)], ids=["bare", "old", "new"]
)
@pytest.mark.parametrize(
    "saved",
    [
        lambda log: log.encode(),
        lambda log: f"{log}\r\n".encode("utf-8-sig"),
        lambda log: log.encode("utf-16"),
        lambda log: log.encode("cp1252"),
        lambda log: f"\n{log}  \n\n".encode(),
        lambda log: unicodedata.normalize("NFD", log).encode(),
        lambda log: "\n".join(textwrap.wrap(log, 40, drop_whitespace=False, break_on_hyphens=False)).encode(),
    ],
)
def test_a_log_gives_the_same_game_however_it_was_saved(log, saved):
    (record,) = read(saved(log))
    assert (record.moves, record.margin) == (MOVES, END.score)


def test_spaces_after_an_unfinished_old_log_count_only_if_they_can_be_played():
    assert RULES.written(None, read(b"replay_%&   ")[0].moves) == "2@b2 2@b3 up 2@a1"


def test_a_file_may_hold_several_logs():
    other = random_game(5, most_moves=20)[0]
    records = read(f"{new_log(MOVES)}\nreplay_{old_log(other)}\n".encode())
    assert [(record.moves, record.termination) for record in records] == [
        (MOVES, "normal"),
        (other, "unfinished"),
    ]


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        ("3x4-1_000", "a 3x4 board"),
        (new_log(MOVES)[:-1], "cut short in entry"),
        (new_log(MOVES) + "000", "comes after the end of the game"),
        ("replay_!!", "entry 2 has the new tile 2@a2, but that cell is not empty"),
        ("replay_ $%", "entry 3 slides up, which moves no tile"),
        ("replay_ 5\u0416", "entry 3 has the character"),
        ("4x4-1_070", "outside the board"),
        ("replay_ ", "before its two opening tiles"),
        ("EDCB A987 0000 000", "a board is 16 values"),
    ],
)
def test_a_bad_log_names_its_cause(log, cause):
    with pytest.raises(OutflankError, match=cause):
        read(log.encode())


@pytest.mark.slow
def test_analyze_finds_the_poor_move_in_a_stored_game_and_scores_a_board(no_tables):
    careless = write("careless.py", "def choose(turn): return turn.legal_moves[-1]")
    ladder(careless, "--rules", 2048, "--games", 1, "--openings", write("board.txt", IN_A_CORNER))
    (game,) = outflank_json("analyze")["games"]
    first = game["mistakes"][0]
    assert (first["number"], first["position"], first["played"]["move"]) == (1, IN_A_CORNER, "down")
    assert game["judged"] == stored_games()[0].played.seats[0].moves
    assert not outflank_json("analyze", "--threshold", 0)["games"][0]["mistakes"]
    board = outflank("analyze", IN_A_CORNER, "--rules", 2048)
    assert re.search(r"Chance to last 4 more moves\nup +1.00 +100.00%", board.stdout)
    assert "train tables" in board.stderr
    assert "add --rules 2048" in refusal("analyze", IN_A_CORNER)
    assert "other did not play game 1" in refusal("analyze", "--agent", "other", "--game", 1)
    assert "a new 16" in outflank("analyze", "A987654121100000", "--rules", 2048, "--snake").stdout
    assert "from 0 to 1" in refusal("analyze", "--threshold", 4)
    assert "there is no file lost.vrs" in refusal("analyze", "lost.vrs", "--rules", 2048)


@pytest.mark.slow
def test_analyze_and_convert_know_a_log_by_its_prefix(no_tables):
    Path("old.txt").write_text(f"replay_{old_log(MOVES)}")
    Path("new.vrs").write_text(new_log(MOVES), encoding="latin-1")
    old, new = (outflank_json("analyze", name)["games"] for name in ("old.txt", "new.vrs"))
    assert (old, old[0]["score"], old[0]["judged"]) == (new, END.score, len(MOVES) // 2 - 1)
    outflank("convert", "new.vrs", "-o", "game.jsonl")
    assert json.loads(Path("game.jsonl").read_text())["moves"] == list(MOVES)


def test_play_suggests_warns_and_takes_back(tiny_tables):
    saved = []
    game = HumanGame(RULES, Color.BLACK, None, saved.append, chance=Random(1), set_up="EDC0BA6223010120")
    game.consult(Twenty48Analyst(ChampionAdviser(tiny_tables, 2), 0.9), warns=False)
    start, best = game.state, ChampionAdviser(tiny_tables, 2).advise(game.state).best

    async def play(pilot, until):
        await until(f"Suggested: {best}")
        assert re.search(
            rf"Chance to build a new 64.*{best} +1.00 +\d+\.\d\d%", text_of(pilot.app), re.DOTALL
        )
        await until("Careful: right is worth 0.", "right")
        await pilot.press("u")
        assert (game.state, "Careful" in text_of(pilot.app)) == (start, False)
        await pilot.press("w", "right")
        assert "Careful" not in text_of(pilot.app)
        await pilot.press("u", "enter", "s", "question_mark")
        assert "Suggested" not in text_of(pilot.app)
        await until("Press n again", "n")
        await pilot.press("n")

    drive(Play(game, PLAIN), play)
    assert (saved[0].set_up, saved[0].moves[0], len(saved[0].moves)) == ("EDC0BA6223010120", best, 2)
    assert game.state == start


def test_play_refuses_a_bad_start():
    assert "--snake needs a first board" in refusal("play", "--rules", 2048, "--snake")
    assert "--start: a board is 16 values" in refusal("play", "--rules", 2048, "--start", "123")
    assert "--snake works only with --rules 2048" in refusal("play", "--snake")


def test_replay_steps_by_slides_and_tiles_have_their_colours():
    moves = random_game(1)[0]

    async def step(pilot, until):
        await until(
            f"Move 1 of {len(moves) // 2 - 1}: {MOVE_NAMES[moves[2]]} {MOVE_NAMES[moves[3]]}", "right"
        )
        await until(f"Move {len(moves) // 2 - 1} of", "end")

    drive(Replay([(1, Record(moves, rules=RULES))], Selection(), PLAIN), step)
    row = small_board(Picture.of(RULES.set_up("1B00000000000000")), Terminal())[0]
    assert [span.style.bgcolor.name for span in row.spans[:2]] == [
        CELLS[2].background,
        CELLS[2048].background,
    ]
    assert len({cell.background for cell in CELLS.values()}) == 18


@pytest.mark.slow
@needs_program("chromium")
@needs_module("playwright")
def test_the_page_replays_a_game_to_its_last_board():
    from playwright.sync_api import sync_playwright

    ladder("greedy", "--rules", 2048, "--games", 1)
    outflank("report", "--html", "out.html")
    end = RULES.state_after(None, stored_games()[0].played.moves)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium")).new_page()
        page.goto(Path("out.html").absolute().as_uri())
        assert len(list(filter(None, page.locator("#board div").all_inner_texts()))) == 2
        page.click("#last")
        assert tuple(map(int, page.locator("#board div").all_inner_texts())) == end.tiles
        assert page.inner_text("#players") == f"greedy\n{end.score:,}"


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
