"""Playing and replaying 2048."""

import re
from random import Random

import pytest

from outflank.agents.twenty48.adviser import ChampionAdviser
from outflank.cli.game_tools.twenty48 import Twenty48Analyst
from outflank.games.records.record import Record
from outflank.games.records.selection import Selection
from outflank.games.twenty48.position import CELLS, MOVE_NAMES
from outflank.monitor.board import Picture, small_board
from outflank.monitor.human_game import HumanGame
from outflank.monitor.play import Play
from outflank.monitor.replay import Replay
from outflank.monitor.terminal import PLAIN, Terminal
from tests.games.twenty48.support import RULES, random_game
from tests.monitor.support import drive, text_of
from tests.support import refusal


@pytest.mark.slow
def test_play_suggests_warns_and_takes_back(tiny_tables):
    saved = []
    game = HumanGame(RULES, 0, {}, saved.append, chance=Random(1), set_up="EDC0BA6223010120")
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
    assert [segment.style.bgcolor.name for segment in list(row)[:2]] == [
        CELLS[2].background,
        CELLS[2048].background,
    ]
    assert len({cell.background for cell in CELLS.values()}) == 18
