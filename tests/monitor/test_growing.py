"""Boards that use the window, rounds in the monitor, and games that go on from a position, with a clock."""

import re

import pytest

from outflank import Color, Game, Square
from outflank.agents.reversi.greedy import Greedy
from outflank.cli.commands.replay import analysts_for
from outflank.games.clock import TimeControl
from outflank.games.records.selection import Selection
from outflank.games.reversi.records.record import replay
from outflank.games.terms import Termination
from outflank.monitor import human_game as module
from outflank.monitor.app import Monitor
from outflank.monitor.board import Geometry, Picture, large_board
from outflank.monitor.play import Play
from outflank.monitor.replay import Replay
from outflank.monitor.terminal import Terminal
from outflank.protocol.messages import RoundPairing
from tests.monitor.test_screens import NASTY, PLAIN, REVERSI, drive, feed, human_game, settle, text_of, update
from tests.support import SHORTEST_GAME, random_game, refusal, write


def area_of_boards(app):
    """The lines and columns between the outermost squares."""
    lines = text_of(app).splitlines()
    rows = [at for at, line in enumerate(lines) if len(re.findall(r" [.XO] ", line)) >= 7]
    return rows[-1] - rows[0] + 1, max(
        match.end() for at in rows for match in re.finditer(r" \. ", lines[at])
    )


def test_two_games_fill_most_of_a_large_window_and_an_enlarged_one_its_height():
    async def script(pilot, until):
        await until("#2")
        lines, columns = area_of_boards(pilot.app)
        assert lines * columns > 160 * 45 / 2
        await pilot.click(offset=(100, 20))
        await until("Game 2:")
        assert area_of_boards(pilot.app)[0] > 35

    drive(Monitor(feed([update(2)]), PLAIN), script, size=(160, 45))


@pytest.mark.parametrize("size", [(20, 8), (50, 22), (130, 43), (300, 100), (40, 100)])
def test_a_large_board_fits_its_room_and_its_discs_are_round(size):
    picture = Picture.of(REVERSI.start)
    geometry = Geometry.fitting(picture.look, size[0], size[1] + 1)
    lines = large_board(picture, geometry, Terminal())
    assert len(lines) <= size[1] + 1 and max(line.cell_len for line in lines) <= size[0]
    if geometry.height > 2:
        dots = sum(line.plain.count(mark) * n for line in lines for mark, n in (("█", 2), ("▀", 1), ("▄", 1)))
        assert dots / 4 == pytest.approx(3.14 * (geometry.height - 1) ** 2, rel=0.15)


def test_the_monitor_shows_the_rounds_and_the_bracket():
    news = update(1)
    news.status.is_knockout = True
    news.status.rounds = [
        RoundPairing(1, 0, NASTY, None, 0, 0, 0, 0, NASTY, "bye"),
        RoundPairing(1, 1, "bo", "cy", 1, 0, 1, -6, "cy", "margin"),
    ]

    async def script(pilot, until):
        await until("cy won on total margin, by 6", "6")
        assert re.search(r"Semi-finals +Final", text_of(pilot.app)) and "+- ?" in text_of(pilot.app)

    drive(Monitor(feed([news]), PLAIN), script)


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


def test_a_game_goes_on_from_a_position_and_the_agent_is_told_how_it_began():
    turns = []

    class Spy(Greedy):
        def choose(self, turn):
            turns.append(turn)
            return super().choose(turn)

    start = random_game(1, 11).position
    opening = bytes(start.legal_moves[:1])
    game = human_game([], Spy, set_up=str(start), opening=opening)
    game.play(game.state.legal_moves[0])
    settle(game)
    assert Game(turns[0].start, turns[0].moves).position == turns[0].position
    assert (game.record.start, len(game.record.moves)) == (start, 3)
    game.restart()
    assert bytes(game.step.moves) == opening


@pytest.fixture
def now(monkeypatch):
    clock = type("Clock", (), {"seconds": 0.0, "monotonic": lambda self: self.seconds})()
    monkeypatch.setattr(module, "time", clock)
    return clock


def test_clocks_run_gain_their_increment_and_lose_the_game(now):
    turns = []

    class Slow(Greedy):
        def choose(self, turn):
            turns.append(turn)
            now.seconds += 8
            return super().choose(turn)

    game = human_game([], Slow, time_control=TimeControl.of(clock="10+1"))
    game.check_clock()
    now.seconds += 3
    game.play(Square("f5"))
    settle(game)
    assert (turns[0].clock, turns[0].opponent_clock, turns[0].increment) == (10, 8, 1)
    assert (game.time_left(0), game.time_left(1)) == (8, 3)
    game.check_clock()
    now.seconds += 8.1
    game.play(game.state.legal_moves[0])
    assert (game.record.termination, game.record.winner) == (Termination.TIME, Color.WHITE)
    game.undo()
    assert (len(game.step.moves), game.time_left(0)) == (2, 8)
    game.play(game.state.legal_moves[0])
    settle(game)
    assert (game.record.termination, game.record.winner) == (Termination.TIME, Color.BLACK)


def test_the_screen_shows_the_clocks_and_a_loss_on_time(now):
    async def script(pilot, until):
        await until("Clocks: Black 5.0s, White 5.0s")
        await pilot.pause(0.1)
        now.seconds += 6
        await until("Black ran out of")

    drive(Play(human_game([], time_control=TimeControl.of(5)), PLAIN), script)


@pytest.mark.slow
def test_play_says_what_is_wrong_with_a_start():
    write("two.txt", f"f5d6\n{SHORTEST_GAME}\n")
    assert "2 games; choose one with --game N" in refusal("play", "--start", "two.txt")
    assert "with --move 0 to 8" in refusal("play", "--start", "two.txt", "--game", 2)
    assert "that game has 2 moves" in refusal("play", "--start", "f5d6", "--move", 3)
    assert "they need --start" in refusal("play", "--move", 3)
    assert "a clock is BASE+INCREMENT" in refusal("play", "--clock", "5min")
    assert "has one player" in refusal("play", "--rules", 2048, "--clock", 60)
    assert "needs a terminal" in refusal("play", "--start", "two.txt", "--game", 2, "--move", 4)
