"""The engine's side of the NBoard protocol, version 2, without I/O."""

import re
import time
from collections.abc import Callable
from dataclasses import replace

from outflank.agents.interface import Choice
from outflank.client.serving.host import LEAST_SECONDS, Host
from outflank.games.clock import TimeControl
from outflank.games.records.record import Notes
from outflank.games.reversi import Game, Position
from outflank.games.reversi.game import after_forced_pass
from outflank.games.reversi.records import ggf
from outflank.games.reversi.records.record import PASS, read_move, replay
from outflank.games.terms import Color
from outflank.support.failures import describe
from outflank.support.text import plain

_CLOCK = re.compile(r"(?:(?:(\d{1,4}):)?(\d{1,5}):)?(\d{1,6})(?:/(?:(\d{1,4}):)?(\d{1,5}))?")
_MOVE_TIME = re.compile(r"[^/]*/[^/]*/\s*(\d{1,9}(?:\.\d*)?(?:e-\d+)?)", re.IGNORECASE)


class NBoardSession:
    """One conversation with an NBoard GUI. Give `answer` each line that arrives, until `is_over`.

    It holds the game and both clocks, and asks `host` for the agent's moves.
    """

    def __init__(self, host: Host, set_depth: Callable[[int], None]) -> None:
        self.is_over = False
        self._host, self._set_depth = host, set_depth
        self._game = Game()
        self._owes_pass = False
        """`Game` makes a forced pass at once, but the protocol has it as a move that is yet to come."""
        self._clocks: dict[Color, TimeControl] = {}
        """`base` is what is left."""

    def answer(self, line: str) -> str:
        """Lines that mean nothing are ignored, as the protocol asks. Failures show as the status."""
        command, _, rest = line.strip().partition(" ")
        try:
            return "".join(f"{reply}\n" for reply in self._run(command, rest.strip()))
        except Exception as error:
            reply = f"status {plain(describe(error))}\n"
            if command == "go":
                # The host waits for a move, and an illegal pass ends the game where silence would hang it.
                reply += "=== PA\n"
            return reply

    def _run(self, command: str, rest: str) -> list[str]:
        setting, _, value = rest.partition(" ")
        match command:
            case "nboard":
                return [f"set myname {self._host.name}"]
            case "ping":
                return [f"pong {rest}"]
            case "learn":
                return ["learned"]
            case "go":
                return [self._go()]
            case "hint":
                return [*self._hints(int(rest or 1)), "status"]
            case "move":
                mover = self._game.position.to_move
                if self._owes_pass:
                    mover = mover.opponent
                self._move(read_move(rest.partition("/")[0], len(self._game.moves) + 1))
                self._charge(mover, rest)
            case "set" if setting == "game":
                self._set_game(value.strip())
            case "set" if setting == "depth":
                self._set_depth(int(value))
            case "quit":
                self.is_over = True
        return []

    def _set_game(self, text: str) -> None:
        record = ggf.parse(text, Notes())
        before = bytes(self._game.moves)
        if record.start != self._game.start or not record.moves.startswith(before):
            self._host.new_game()
        self._game, self._clocks = Game(record.start, record.moves), {}
        for color in Color:
            if clock := _read_clock(record.tags.get(f"{color}_clock") or record.tags.get("time_control", "")):
                self._clocks[color] = clock
        for color, move in ggf.written_moves(text):
            self._charge(color, move)
        unpassed = record.start
        if record.moves:
            unpassed = Game(record.start, record.moves[:-1]).position.play(record.moves[-1])
        ends_in_pass = re.search(r"[BW]\[pa[^\]]*\]\s*;?\s*\)$", text, re.IGNORECASE)
        self._owes_pass = _must_pass(unpassed) and not ends_in_pass

    def _move(self, move: int) -> None:
        if move == PASS:
            self._owes_pass = False
        else:
            replay([move], self._game.position)
            self._owes_pass = _must_pass(self._game.position.play(move))
            self._game.play(move)

    def _charge(self, color: Color, move: str) -> None:
        """A move without a time changes nothing, since some hosts send what is left in place of the times."""
        clock, taken = self._clocks.get(color), _MOVE_TIME.match(move)
        if clock and taken:
            left = max(0.0, (clock.base or 0) - float(taken[1])) + clock.increment
            self._clocks[color] = replace(clock, base=left)

    def _time(self) -> TimeControl | None:
        clock = self._clocks.get(self._game.position.to_move)
        if clock is None:
            return None
        return replace(clock, base=max(LEAST_SECONDS, clock.base or 0))

    def _go(self) -> str:
        if self._owes_pass or self._game.is_over:
            return "=== PA"
        began = time.perf_counter()
        choice = self._host.choose(self._game, self._time())
        score = "" if choice.score is None else f"{choice.score:.2f}"
        return f"=== {str(choice.move).upper()}/{score}/{time.perf_counter() - began:.3f}"

    def _hints(self, count: int) -> list[str]:
        if self._game.is_over:
            return []
        best = self._host.choose(self._game)
        hints = [best]
        if self._owes_pass:  # `best` is the other side's answer
            hints = [Choice("PA", -(best.score or 0), best.depth)]
        elif count > 1 and best.score is not None:
            others = (self._rated(move) for move in self._game.position.legal_moves if move != best.move)
            hints += sorted(others, key=lambda choice: -(choice.score or 0))[: count - 1]
        return [
            f"search {str(hint.move).upper()} {hint.score or 0:z.2f} 0 {hint.depth or 0}" for hint in hints
        ]

    def _rated(self, move: int) -> Choice:
        """By what the agent thinks of the position after it."""
        mover: Color = self._game.position.to_move
        after = Game(self._game.start, [*self._game.moves, move])
        if after.is_over:
            return Choice(move, after.position.margin(mover))
        reply = self._host.choose(after)
        score = reply.score or 0
        return Choice(move, score if after.position.to_move is mover else -score, reply.depth)


def _read_clock(text: str) -> TimeControl | None:
    if not (clock := _CLOCK.match(text)):
        return None
    hours, minutes, seconds, extra_minutes, extra = (int(part or 0) for part in clock.groups())
    return TimeControl(base=3600 * hours + 60 * minutes + seconds, increment=60 * extra_minutes + extra)


def _must_pass(position: Position) -> bool:
    return after_forced_pass(position) != position
