import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

import psutil
import pytest

from outflank import Game
from outflank.games.reversi import START
from tests.support import (
    BLACK_MUST_PASS,
    SHORTEST_GAME,
    all_ended,
    eventually,
    needs_module,
    outflank,
    outflank_json,
    random_game,
    read_until,
    started,
    write,
)

MUST_PASS = Game(moves=BLACK_MUST_PASS[:-2]).position.play(BLACK_MUST_PASS[-2:])


@pytest.fixture
def first():
    return write("first.py", "def choose(turn): return turn.legal_moves[0]")


def test_a_gtp_conversation(first):
    conversation = [
        ("1 set_game Othello", "=1"),
        ("boardsize 10", "? unacceptable size"),
        ("genmove W", "= pass"),
        ("play black a1", "? illegal move"),
        ("play B F5", "="),
        ("genmove white", "= f4"),
        ("undo", "="),
        ("play white pass", "? illegal move"),
        ("play", "? syntax error"),
        ("dance", "? unknown command"),
        ("quit", "="),
    ]
    replies = outflank("engine", first, input="".join(f"{line}\n" for line, _ in conversation)).stdout.split(
        "\n\n"
    )
    assert [reply.strip() for reply in replies[:-1]] == [reply for _, reply in conversation]


def test_an_nboard_conversation(first):
    lines = [
        "nboard 2",
        f"set game (;GM[Othello]BO[8 {str(MUST_PASS).replace('X', '*')}];)",
        "go",
        "move PA",
        "ping 3",
        "go",
    ]
    replies = outflank("engine", first, "--protocol", "nboard", input="\n".join(lines)).stdout.splitlines()
    assert [reply.partition("/")[0] for reply in replies] == [
        "set myname first",
        "=== PA",
        "pong 3",
        "=== E3",
    ]


def test_gtp_takes_a_komi_and_undoes_a_pass(first):
    moves = [f"play {'bw'[at % 2]} {BLACK_MUST_PASS[2 * at : 2 * at + 2]}" for at in range(8)]
    lines = [
        "komi 6.5",
        *moves,
        "play b pass",
        "undo",
        "genmove b",
        "undo",
        "reg_genmove w",
        "undo",
        "play w c1",
    ]
    replies = outflank("engine", first, input="\n".join(lines)).stdout.split("\n\n")
    assert [reply.strip() for reply in replies[:-1]] == [*["="] * 11, "= pass", "=", "= e3", "=", "="]


CLOCK_BOT = "def choose(turn):\n    print('told', turn.clock, turn.increment)\n    return turn.legal_moves[0]"


@pytest.mark.parametrize(
    ("game", "moves", "told"),
    [
        ("TI[1:00]B[F5//30.0]W[F4//1]", [], "30.0 0"),
        ("TI[1:00/2]", ["F5/0.5/30.0", "F4//1"], "32.0 2"),
        ("TB[0:10]TW[5:00]B[F5//20]W[F4]", [], "0.02 0"),
        ("TI[1:00/2]B[F5]W[F4]", [], "60 2"),
    ],
)
def test_nboards_clock_runs_down_by_the_times_of_the_moves(game, moves, told):
    lines = [f"set game (;GM[Othello]{game};)", *(f"move {move}" for move in moves), "go"]
    done = outflank("engine", write("bot.py", CLOCK_BOT), "--protocol", "nboard", input="\n".join(lines))
    assert done.stderr == f"told {told}\n"


def test_nboard_gets_a_hint_when_a_pass_is_due():
    write("bot.py", "from outflank import Choice\ndef choose(turn): return Choice(turn.legal_moves[0], 3, 5)")
    lines = f"set game (;GM[Othello]BO[8 {str(MUST_PASS).replace('X', '*')}];)\nhint 2"
    assert (
        outflank("engine", "bot.py", "--protocol", "nboard", input=lines).stdout
        == "search PA -3.00 0 5\nstatus\n"
    )


@contextmanager
def http(*arguments):
    with started("engine", *arguments, "--protocol", "http", "--port", 0) as server:
        port = int(re.search(r"127\.0\.0\.1:(\d+)", read_until(server.stderr, "Serving"))[1])

        def get(route, board=None, **headers):
            connection = HTTPConnection("127.0.0.1", port, timeout=100)
            connection.request(
                "GET",
                route if board is None else f"{route}?board={str(board).replace(' ', '')}",
                headers=headers,
            )
            with connection.getresponse() as response:
                return response.status, response.read().decode(), response.headers

        yield get
        family = psutil.Process(server.pid).children(recursive=True)
    assert all_ended(family)


@pytest.mark.slow
@needs_module("uvicorn")
def test_http(first):
    ending = random_game(1, 50).position
    with http(first, "--allow-origin", "https://club.example", "--move-time", 20) as get:
        boards = (START, MUST_PASS, Game(moves=SHORTEST_GAME).position)
        assert [get("/move", board)[:2] for board in boards] == [(200, "d3"), (200, "pass"), (200, "end")]
        assert get("/move", "XO")[:2] == (
            400,
            "bad board: a position is 64 squares of X, O or -, then the side to move, X or O",
        )
        assert get("/analyze")[0] == 400
        scores = {entry["move"]: entry["score"] for entry in json.loads(get("/analyze", ending)[1])["moves"]}
        assert scores == outflank_json("solve", write("one.obf", f"{ending};"), "--all-moves")[0]["moves"]
        assert (
            get("/move", START, Origin="https://club.example")[2]["Access-Control-Allow-Origin"]
            == "https://club.example"
        )
        assert (
            get("/move", START, Origin="https://other.example")[0],
            get("/move", START, Host="other.example")[0],
        ) == (403, 400)


@pytest.mark.slow
@needs_module("uvicorn")
def test_thinking_time_and_waiting_requests_are_bounded():
    write(
        "stuck.py",
        """
        import time
        def choose(turn):
            if turn.position.empties == 59:
                open("stuck", "w").close()
                time.sleep(999)
            return "d3"
    """,
    )
    with http("stuck.py", "--move-time", 1) as get, ThreadPoolExecutor(14) as pool:
        stuck = pool.submit(get, "/move", START.play("f5"))
        eventually(Path("stuck").exists)
        statuses = set()
        while not stuck.done():
            statuses |= {status for status, *_ in pool.map(lambda _: get("/move", START), range(12))}
        assert (stuck.result()[0], statuses) == (504, {200, 503})
        assert get("/move", START)[:2] == (200, "d3")
