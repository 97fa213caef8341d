"""Stepping through games."""

from outflank import Game
from outflank.cli.commands.replay import analysts_for
from outflank.games.records.selection import Selection
from outflank.games.reversi.records.record import replay
from outflank.monitor.replay import Replay
from outflank.monitor.terminal import PLAIN
from tests.monitor.support import NASTY, drive, text_of
from tests.support import BLACK_MUST_PASS, SHORTEST_GAME


def test_replay():
    records = [replay(game.moves) for game in (Game(moves=SHORTEST_GAME), Game(moves=BLACK_MUST_PASS + "e3"))]
    for record, black in zip(records, ("ada", NASTY), strict=True):
        record.black, record.white = black, "bo"

    async def script(pilot, until):
        await until("2 games")
        await until("1 game. Agent: ada", "a")
        await until("2 games. Agent: bo", "a")
        await until("1 game. Agent: bo. Result: loss", "r", "r")
        await until("Move 2 of 9: c3", "enter", "right", "right")
        await until("Move 8 of 9", "end", "left")
        await until("Move 9 of 9: f4", "space")
        await until("2 games. Agent: any", "escape", "a")
        await until("Black must pass", "down", "enter", "end", "left")

    drive(Replay(list(enumerate(records, 1)), Selection(), PLAIN), script)


def test_replay_shows_the_champions_scores_and_hands_over_a_place_to_play_on_from():
    record = replay(Game(moves=SHORTEST_GAME).moves)
    screen = Replay([(1, record)], Selection(), PLAIN, analysts_for([record.rules]))

    async def script(pilot, until):
        await until("f4+64", "end", "left", "?")
        assert "Played next: f4" in text_of(pilot.app) and text_of(pilot.app).count("+64") >= 2
        await until("The game is over here", "end", "g")
        await until("for White", "left", "left")
        await pilot.press("g")

    drive(screen, script)
    assert screen.plays_on == (record, 7)
