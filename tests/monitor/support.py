"""Driving a screen with keys and the mouse, and what the screens are shown."""

import asyncio
import time
from pathlib import Path

from outflank import Color
from outflank.agents.reversi.champion.judge import ChampionJudge
from outflank.agents.reversi.greedy import Greedy
from outflank.cli.game_tools.reversi import ReversiAnalyst
from outflank.client.serving.host import Host
from outflank.games.registry import default_rules
from outflank.games.terms import Termination
from outflank.monitor.human_game import HumanGame
from outflank.protocol import messages
from outflank.protocol.messages import Board, Forfeited, SideView, StandingRow, Status, Update
from outflank.results.game import Thinking
from tests.support import random_game

REVERSI = default_rules()
NASTY = "[bold]\x1b[2Jx"


def text_of(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


def drive(app, script, size=(80, 24)):
    async def run():
        async with app.run_test(size=size) as pilot:

            async def until(text, *keys):
                await pilot.press(*keys)
                deadline = time.monotonic() + 30
                while text not in text_of(app) or "q quit" not in text_of(app).splitlines()[-1]:
                    assert time.monotonic() < deadline, text_of(app)
                    await pilot.pause(0.02)
                assert "\x1b" not in text_of(app) and text_of(app).isascii()

            await script(pilot, until)

    asyncio.run(run())


def update(games):
    def board(number):
        game = random_game(number, 12)
        thinking = Thinking(2.5, 7, 1000, [37, 43])
        black = SideView(
            name=NASTY, discs=game.position.black, seconds=1.5, counts_down=False, thinking=thinking
        )
        white = SideView(
            name="rival", discs=game.position.white, seconds=9, counts_down=True, thinking=Thinking(-1)
        )
        return Board(
            number=number, black=black, white=white, to_move=Color.BLACK, moves=bytes(game.moves), flipped=0
        )

    test = messages.TestProgress("normalized", 0, 5, 1.25, -2.94, 2.94, [1, 2, 3, 4, 5])
    forfeits = [Forfeited(3, NASTY, Termination.TIME, "too slow")]
    status = Status(
        "Match",
        4,
        10,
        "",
        [StandingRow(NASTY, 3, 0, 1), StandingRow("rival", 1, 0, 3)],
        [[None, 0.75], [0.25, None]],
        test,
        forfeits,
    )
    return Update(status, games, [board(number) for number in range(1, games + 1)], [])


def feed(queue):
    while True:
        time.sleep(0.01)
        yield queue.pop(0) if queue else None


def human_game(saved, agent=Greedy, warns=False, **options):
    def write(record):
        saved.append(record)
        return Path("game.sgf")

    game = HumanGame(REVERSI, 0, {1: Host("rival", agent, seed=1)}, write, **options)
    game.consult(ReversiAnalyst(ChampionJudge(4, 12), 4), warns=warns)
    return game


def settle(table):
    while job := table.next_job():
        job()()
