"""A person's game against an agent, or alone."""

from pathlib import Path
from random import Random

import pytest

from outflank import Color, Game, Square
from outflank.agents.random_agent import RandomAgent
from outflank.agents.reversi.champion.judge import ChampionJudge
from outflank.agents.reversi.greedy import Greedy
from outflank.client.serving.host import Host
from outflank.games.clock import TimeControl
from outflank.games.records.selection import Selection
from outflank.games.registry import open_rules
from outflank.games.terms import Termination
from outflank.monitor import human_game as module
from outflank.monitor.human_game import HumanGame, Step
from outflank.monitor.play import Play
from outflank.monitor.replay import Replay
from outflank.monitor.terminal import PLAIN
from tests.monitor.support import REVERSI, drive, human_game, settle, text_of
from tests.support import EXAMPLES, SHORTEST_GAME, game_file, random_game, refusal, write


@pytest.mark.slow
def test_play():
    saved = []
    table = human_game(saved)

    async def script(pilot, until):
        await until("Your move")
        assert text_of(pilot.app).count("*") == 4
        await until("a1 is not a legal move", "a", "1")
        await until("rival played", "f", "5")
        await until("Final margins, estimated", "?")
        best = table.hints.best
        assert set(table.hints.notes) == set(table.state.legal_moves)
        await pilot.press("y")
        await until("Your move")
        assert (table.step.moves[0], table.step.moves[2]) == (Square("f5"), best)
        await until("Saved to game.sgf", "s")
        await until("no move to take back", "u", "u", "u")
        await pilot.click(offset=(2 + 4 * 3 + 1, 1 + 2 * 2))
        await until("rival played")
        assert table.step.moves[0] == Square("d3")
        await until("Press n again", "n")

    drive(Play(table, PLAIN), script)
    assert [(len(record.moves), record.black, record.white) for record in saved] == [(4, "You", "rival")]


def test_a_bad_move_gets_a_warning_only_when_asked():
    game = next(
        g
        for seed in range(99)
        if (g := random_game(seed, 50)).position.to_move == "black" and len(g.position.legal_moves) > 4
    )
    best, *_, worst = ChampionJudge(4, 12).score_all(game.position)
    for warns in (True, False):
        table = human_game([], warns=warns)
        table.step = Step(REVERSI.state_after(None, game.moves))
        table.play(worst.move)
        settle(table)
        assert (f"{worst.move} loses {best.score - worst.score}" in table.message) is warns


def test_an_answer_that_arrives_after_an_undo_is_dropped():
    table = human_game([])
    table.play(Square("f5"))
    take_in = table.next_job()()
    table.undo()
    take_in()
    assert table.step.moves == []


def test_an_opponent_that_fails_loses():
    table = human_game([], agent=lambda: type("Broken", (Greedy,), {"choose": lambda self, turn: 1 / 0})())
    table.play(Square("f5"))
    settle(table)
    assert (table.record.winner, "ZeroDivisionError" in table.message) == (Color.BLACK, True)


def other_game(text, saved, opponent=RandomAgent):
    def write(record):
        saved.append(record)
        return Path("game.jsonl")

    rules = open_rules(text)
    host = Host("rival", opponent, seed=1) if rules.player_count == 2 else None
    return HumanGame(rules, 0, {1: host} if host else {}, write, chance=Random(1))


def test_play_and_replay_a_game_with_a_look():
    saved = []
    game = other_game(str(EXAMPLES / "connect_four.py"), saved)

    async def play(pilot, until):
        await until("9 is not a legal move", "9")
        assert "hint" not in text_of(pilot.app)
        await until("rival played", "4")
        await pilot.click(offset=(6 * 6 + 1, 3))
        await until("Your move")
        await until("Your move", "right", "enter")
        await until("Saved to game.jsonl", "s")

    async def step(pilot, until):
        await until("Move 1 of 6: 4", "right")
        assert "[R]" in text_of(pilot.app)

    drive(Play(game, PLAIN), play)
    assert saved[0].moves[::2] == (3, 6, 0)
    drive(Replay([(1, saved[0])], Selection(), PLAIN), step)


def test_play_and_replay_go_in_a_small_terminal():
    saved = []

    async def play(pilot, until):
        await until("Your move: q", "q")
        await until("rival played", "1", "6")
        await until("q16 is not a legal move", "q", "1", "6")
        await until("rival played", *"pass")
        await until("Saved to", "s", "enter")

    async def step(pilot, until):
        await until(f"Move 1 of {len(saved[0].moves)}: Q16", "right")
        rows = {line.split()[0]: line for line in text_of(pilot.app).splitlines() if line.strip()}
        assert "X" in rows["16"] and {"1", "19"} <= set(rows)

    drive(Play(other_game("go", saved), PLAIN), play)
    assert saved[0].moves[::2] == (72, 361)
    drive(Replay([(1, saved[0])], Selection(), PLAIN), step)


def test_play_alone_from_a_list_of_moves():
    game = other_game(f"{game_file('pig.py')}:solo=true,turns=1", [])

    async def script(pilot, until):
        await until("at_stake=0")
        await until("Your move: ro", "r", "o")
        await until("roll rolls_", "escape", "enter")
        await until("at_stake=0", "u")
        await until("The game is over: score 0", "down", "enter")

    drive(Play(game, PLAIN), script)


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


@pytest.mark.slow
def test_a_person_sees_only_their_own_hand_until_the_end_and_a_replay_any():
    saved, rules = [], open_rules(game_file("sealed.py"))
    rivals = {seat: Host("rival", RandomAgent, seed=seat) for seat in (0, 2)}
    game = HumanGame(
        rules, 1, rivals, lambda record: saved.append(record) or Path("game.jsonl"), chance=Random(1)
    )
    secrets = [str(secret)[:-1] for secret in game.step.moves]

    def shown(app):
        return [secret in text_of(app) for secret in secrets]

    async def play(pilot, until):
        await until("Your move")
        assert shown(pilot.app) == [False, True, False]
        await until("Thinking", "enter")
        await until("Your move")
        assert shown(pilot.app) == [False, True, False]
        await until("came first", "enter")
        await until("Saved", "s")
        assert all(shown(pilot.app))

    async def step(pilot, until):
        await until("what seat 2 saw", "right", "right")
        assert shown(pilot.app) == [False, False, True]
        await until("Everything is shown", "v")
        assert all(shown(pilot.app))

    drive(Play(game, PLAIN), play, (140, 30))
    assert saved[0].players == ["rival", "You", "rival"]
    drive(Replay([(1, saved[0])], Selection(), PLAIN, seat=2), step, (140, 30))
