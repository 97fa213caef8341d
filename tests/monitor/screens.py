"""Each screen in a fixed state. `make pictures` draws them into the folder `pictures`."""

import asyncio
import hashlib
import math
import re
import time
from pathlib import Path
from random import Random

from rich.color import ColorSystem

from outflank import Color
from outflank.games.records.selection import Selection
from outflank.games.registry import open_rules
from outflank.games.reversi.records.record import replay
from outflank.games.terms import Termination
from outflank.monitor.app import Monitor
from outflank.monitor.play import Play
from outflank.monitor.replay import Replay
from outflank.monitor.terminal import PLAIN, Terminal
from outflank.protocol import messages
from outflank.protocol.messages import (
    Board,
    Forfeited,
    Result,
    RoundPairing,
    Scene,
    SideView,
    StandingRow,
    Status,
    Update,
)
from outflank.results.game import Thinking
from tests.monitor.support import REVERSI, human_game
from tests.support import random_game

PICTURES = Path(__file__).with_name("pictures")
NAMES = ["hash-history", "alphabeta", "td", "minmax"]
COLOR = Terminal()


def _side(number, ply, **more):
    thinking = Thinking(round(10 * math.sin(ply / 7 + number), 1), 6, 1000 + ply)
    return SideView(name=NAMES[number % 4], seconds=ply / 10, counts_down=False, thinking=thinking, **more)


def _reversi_board(number, ply):
    moves = bytes(random_game(number, ply).moves)
    state = REVERSI.state_after(None, moves)
    black, white = _side(number, ply, discs=state.black), _side(number + 3, ply, discs=state.white)
    to_move = None if state.is_over else list(Color)[state.player]
    return Board(number=number, black=black, white=white, to_move=to_move, moves=moves, flipped=state.flipped)


def _other_board(rules, number, ply):
    state, rng = open_rules(rules).start, Random(number)
    for _ in range(ply):
        state = state.play(
            state.drawn(rng)
            if state.player == state.CHANCE
            else state.legal_moves[rng.randrange(len(state.legal_moves))]
        )
    white = _side(number + 3, ply) if state.player_count == 2 else None
    return Board(
        number=number,
        black=_side(number, ply),
        white=white,
        to_move=Color.BLACK,
        scene=Scene(ply, state.look),
    )


def _status(rules):
    if rules == "2048":
        return Status(
            "Round robin of 2048", 8, 24, "", [StandingRow(name, 0, 0, 0, (2, 999.5)) for name in NAMES]
        )
    ratings = [(150.0, 130.0), (60.0, 110.0), (-40.0, 120.0), (-400.0, 250.0)]
    rows = [StandingRow(name, 6 - 2 * at, 0, 2 * at, rating=ratings[at]) for at, name in enumerate(NAMES)]
    rows[-1].bound = "upper"
    crosstable = [[None if a == b else 0.5 + (b - a) / 6 for b in range(4)] for a in range(4)]
    return Status("Round robin, 4 agents, untimed", 12, 24, "", rows, crosstable)


def monitor(games=8, terminal=COLOR, rules="reversi", *, has_every_tab=False):
    """Its games have been followed for some moves, and in Reversi the second has just ended."""
    screen = Monitor([], terminal)
    for ply in range(10, 40, 3):
        boards = [
            _reversi_board(n, ply) if rules == "reversi" else _other_board(rules, n, ply)
            for n in range(1, games + 1)
        ]
        status, results = _status(rules), []
        if has_every_tab:
            status.test = messages.TestProgress(
                "normalized", 0, 5, ply / 20 + math.sin(ply), -2.94, 2.94, [1, 2, ply, 4, 5]
            )
            status.forfeits = [Forfeited(3, "td", Termination.TIME, "ran out of time")]
            status.rounds = [RoundPairing(1, 0, "td", "minmax", 2, 0, 0, 12, "td", "games")]
        if ply == 37 and rules == "reversi" and games > 1:
            del boards[1]
            margin = random_game(2).position.margin(Color.BLACK)
            winner = Color.BLACK if margin > 0 else Color.WHITE
            results = [Result(_reversi_board(2, 60), Termination.NORMAL, winner, margin, "")]
        screen.view.apply(Update(status, len(boards), boards, results), ply)
    return screen


def _replay():
    records = [replay(random_game(seed).moves) for seed in range(3)]
    for record in records:
        record.black, record.white = NAMES[:2]
    return Replay(list(enumerate(records, 1)), Selection(), COLOR)


SCREENS = {
    **{
        f"monitor-{w}x{h}": (monitor, (w, h), [])
        for w, h in ((80, 24), (120, 36), (150, 44), (200, 55), (240, 67))
    },
    "monitor-1-game": (lambda: monitor(1), (120, 36), []),
    "monitor-2-games": (lambda: monitor(2), (150, 44), []),
    "monitor-60-games": (lambda: monitor(60), (150, 44), []),
    "monitor-light": (monitor, (120, 36), []),
    "monitor-no-colour": (lambda: monitor(terminal=Terminal(color=False)), (150, 44), []),
    "monitor-ascii": (lambda: monitor(terminal=PLAIN), (120, 36), []),
    "monitor-go": (lambda: monitor(4, rules="go:size=9"), (150, 44), []),
    "monitor-2048": (lambda: monitor(4, rules="2048"), (120, 36), []),
    "monitor-enlarged": (monitor, (120, 36), ["enter"]),
    **{
        f"monitor-{name}": (lambda: monitor(has_every_tab=True), (80, 24), [str(key)])
        for key, name in enumerate(("standings", "crosstable", "sprt", "faults", "rounds"), 2)
    },
    "play": (lambda: Play(human_game([]), COLOR), (100, 30), []),
    "replay-list": (_replay, (80, 24), []),
    "replay": (_replay, (100, 30), ["enter", *["right"] * 12]),
}


def lines_of(app, size, keys=()):
    """With a terminal's codes for their styles, once the screen has stopped changing."""

    def in_codes(strip):
        styled = (
            style.render(text, color_system=ColorSystem.TRUECOLOR) if style else text
            for text, style, _ in strip.simplify()
        )
        return "".join(styled)

    async def run():
        async with app.run_test(size=size) as pilot:
            await pilot.pause()
            await pilot.press(*keys)
            deadline, seen = time.monotonic() + 30, []
            while len(seen) < 3 or not seen[-3] == seen[-2] == seen[-1] or "quit" not in seen[-1][-1]:
                assert time.monotonic() < deadline
                await pilot.pause(0.05)
                seen.append([in_codes(strip) for strip in app.screen._compositor.render_strips()])
            return seen[-1]

    return asyncio.run(run())


def digest_of(lines):
    """Of each character with its style, however the lines are cut into pieces."""
    cells = [
        (codes, character)
        for line in lines
        for codes, text in re.findall(r"(?:\x1b\[([\d;]*)m)?([^\x1b]*)", line)
        for character in text
    ]
    return hashlib.sha256(repr(cells).encode()).hexdigest()
