"""The monitor, driven with keys and the mouse."""

import re
from itertools import takewhile

import pytest

from outflank import Cell, Look
from outflank.games.records.record import MoveDetails
from outflank.games.records.selection import Selection
from outflank.games.reversi.records.record import replay
from outflank.monitor.app import Monitor
from outflank.monitor.replay import Replay
from outflank.monitor.terminal import PLAIN
from outflank.protocol.address import endpoint_of
from outflank.protocol.connection import Gone, connect_monitor, updates
from outflank.protocol.messages import Board, RoundPairing, Scene, SideView, StandingRow, Status, Update
from outflank.results.game import Thinking
from tests.monitor.support import NASTY, drive, feed, text_of, update
from tests.support import address_in, outflank_json, random_game, started


@pytest.mark.slow
def test_the_monitor():
    queue = [update(256)]

    async def script(pilot, until):
        await until("page 1/43")
        await until("#7 move 12", "n")
        await until("score +2.5, depth 7, 1,000 nodes", "right", "enter")
        assert "Game 8:" in text_of(pilot.app) and "line f5 d6" in text_of(pilot.app)
        for key, text in (("2", "75.0%"), ("4", "LLR 1.25"), ("5", "too slow")):
            await until(text, key)
        assert "[bold]\\x1b[2Jx" in text_of(pilot.app)
        await pilot.resize_terminal(160, 50)
        await until("page 1/10", "1", "escape")
        await pilot.click(offset=(30, 5))
        await until("Game 2:")
        queue.append(Gone("the server is gone"))
        await until("Waiting for it to come back")
        queue.append(update(1))
        await until("4/10 games")

    drive(Monitor(feed(queue), PLAIN), script)


def test_the_monitor_draws_any_scene():
    cells = [Cell("2048", background="#ffcc00"), Cell("\x1b[2J"), Cell()]
    side = SideView(name="solo", seconds=1, counts_down=False, thinking=Thinking(line=[7]))
    scenes = [Scene(3, Look([cells]), last_move="up", lines=("left",)), Scene(0, None, f"as text\n{NASTY}")]
    boards = [
        Board(number=at, black=side, white=None, to_move=None, scene=scene) for at, scene in enumerate(scenes)
    ]
    status = Status("Alone", 1, 2, "", [StandingRow("solo", 0, 0, 0, (4, 1234.5))])

    async def script(pilot, until):
        await until("1,234.5")
        await until("move 3 (up)", "enter")
        assert "2048" in text_of(pilot.app) and "line left" in text_of(pilot.app)
        await until("as text", "right")
        await until("Mean score", "2")

    drive(Monitor(feed([Update(status, 2, boards, [])]), PLAIN), script)


def test_a_click_enlarges_the_game_under_it():
    async def script(pilot, until):
        await until("#2")
        await pilot.click(offset=(70, 20))
        await until("Game 2:")

    drive(Monitor(feed([update(2)]), PLAIN), script, size=(160, 45))


def test_the_monitor_shows_the_rounds_and_the_bracket():
    news = update(1)
    news.status.is_knockout = True
    news.status.rounds = [
        RoundPairing(1, 0, NASTY, None, 0, 0, 0, 0, NASTY, "bye"),
        RoundPairing(1, 1, "bo", "cy", 1, 0, 1, -6, "cy", "margin"),
    ]

    async def script(pilot, until):
        await until("6 Rounds")
        await until("cy won on total margin, by 6", "6")
        assert re.search(r"Semi-finals +Final", text_of(pilot.app)) and "+- ?" in text_of(pilot.app)

    drive(Monitor(feed([news]), PLAIN), script)


@pytest.mark.slow
@pytest.mark.parametrize("agents", [["random", "greedy"], ["random", "greedy", "alphabeta:depth=2"]])
def test_monitors_are_told_the_ratings_that_the_report_gives(agents):
    arguments = (
        "ladder",
        *agents,
        "--games",
        6,
        "--anchor",
        "greedy",
        "--pace",
        0.02,
        "--batch",
        6,
        "--port",
        0,
    )
    with started(*arguments) as runner, connect_monitor(endpoint_of(address_in(runner))) as connection:
        *_, last = (
            news for news in takewhile(lambda news: not isinstance(news, Gone), updates(connection)) if news
        )
        runner.communicate()
    reported = [
        (s["name"], (s["elo"], s["elo_error"]), s["elo_bound"]) for s in outflank_json("report")["standings"]
    ]
    assert [(row.name, row.rating, row.bound) for row in last.status.standings] == reported


def test_reasoning_is_shown_as_text():
    message = update(1)
    message.boards[0].white.reasoning = f"{'The corner matters. ' * 200}\n{NASTY} So I play h8."
    record = replay(random_game(0).moves)
    record.thinking = {1: MoveDetails(reasoning=message.boards[0].white.reasoning, tokens=1234)}

    async def watch(pilot, until):
        await until("[bold]\\x1b[2Jx So I play h8.", "enter")
        assert "rival wrote in game 1" in text_of(pilot.app)

    async def step(pilot, until):
        await until("Move 1 of", "right")
        assert "corner" not in text_of(pilot.app)
        await until("[bold]\\x1b[2Jx So I play h8.", "right")
        assert "1,234 tokens" in text_of(pilot.app)

    drive(Monitor(feed([message]), PLAIN), watch)
    drive(Replay([(1, record)], Selection(), PLAIN), step)
