"""Screens driven with keys and the mouse."""

import asyncio
import time
from pathlib import Path
from random import Random

import pytest

from outflank import Cell, Color, Game, Look, Square
from outflank.agents.random_agent import RandomAgent
from outflank.agents.reversi.champion.judge import ChampionJudge
from outflank.agents.reversi.greedy import Greedy
from outflank.cli.game_tools.reversi import ReversiAnalyst
from outflank.client.serving.host import Host
from outflank.games.records.selection import Selection
from outflank.games.registry import default_rules, open_rules
from outflank.games.reversi.records.record import replay
from outflank.games.terms import Termination
from outflank.monitor.app import Monitor
from outflank.monitor.board import Geometry, Picture, large_board, small_board
from outflank.monitor.human_game import HumanGame, Step
from outflank.monitor.play import Play
from outflank.monitor.replay import Replay
from outflank.monitor.terminal import Terminal
from outflank.protocol import messages
from outflank.protocol.connection import Gone
from outflank.protocol.messages import Board, Forfeited, Scene, SideView, StandingRow, Status, Update
from outflank.results.game import Thinking
from tests.support import BLACK_MUST_PASS, EXAMPLES, SHORTEST_GAME, game_file, random_game

PLAIN = Terminal(ascii=True, color=False)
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


@pytest.mark.slow
def test_the_monitor():
    queue = [update(256)]

    async def script(pilot, until):
        await until("page 1/64")
        await until("#5<", "n")
        await until("score +2.5, depth 7, 1,000 nodes", "right", "enter")
        assert "Game 6:" in text_of(pilot.app) and "line f5 d6" in text_of(pilot.app)
        for key, text in (("2", "75.0%"), ("3", "Score % against"), ("4", "LLR 1.25"), ("5", "too slow")):
            await until(text, key)
        assert "[bold]\\x1b[2Jx" in text_of(pilot.app)
        await pilot.resize_terminal(160, 50)
        await until("page 1/13", "1", "escape")
        await pilot.click(offset=(30, 5))
        await until("Game 2:")
        queue.append(Gone("the server is gone"))
        await until("Waiting for it to come back")
        queue.append(update(1))
        await until("4/10 games")

    drive(Monitor(feed(queue), PLAIN), script)


@pytest.mark.parametrize(
    "draw", [small_board, lambda picture, look: large_board(picture, Geometry(4, 2, 2, 1), look)]
)
@pytest.mark.parametrize("look", [PLAIN, Terminal(ascii=True), Terminal(color=False)])
def test_without_colour_or_unicode_discs_are_letters(draw, look):
    game = random_game(1, 30)
    text = "".join(line.plain for line in draw(Picture.of(REVERSI.state_after(None, game.moves)), look))
    assert (text.count("X"), text.count("O"), text.isascii()) == (
        game.position.count("black"),
        game.position.count("white"),
        True,
    )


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


def human_game(saved, agent=Greedy, warns=False, **options):
    def write(record):
        saved.append(record)
        return Path("game.sgf")

    game = HumanGame(REVERSI, Color.BLACK, Host("rival", agent, seed=1), write, **options)
    game.consult(ReversiAnalyst(ChampionJudge(4, 12), 4), warns=warns)
    return game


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


def settle(table):
    while job := table.next_job():
        job()()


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
    return HumanGame(rules, Color.BLACK, host, write, chance=Random(1))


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
