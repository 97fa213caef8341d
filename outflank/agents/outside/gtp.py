"""What `gtp:` agents share in every game: asking the engine, and telling it the time."""

import math
from typing import NamedTuple

from outflank.agents.interface import AnyTurn
from outflank.agents.outside.process import Engine, log
from outflank.support.errors import OutflankError
from outflank.support.text import shorten

# A clock in GTP's terms: whole seconds of main time, then a period of whole seconds for a number of moves. A time
# for each move, or an increment, becomes the period. Figures are rounded so that an engine is never promised more
# time than it has, and a fraction of a second becomes one second for several moves.


class GtpClock(NamedTuple):
    """Seconds of `main` time, and after them `period` seconds for every `moves` moves. Get one from `clock_of`."""

    main: int
    period: int = 0
    moves: int = 0

    @property
    def settings(self) -> str:
        """The arguments of `time_settings`."""
        return f"{self.main} {self.period} {self.moves}"

    @property
    def left(self) -> str:
        """The arguments of `time_left`, after the colour."""
        if self.main or not self.moves:
            return f"{self.main} 0"
        return f"{self.period} {self.moves}"


def _period(seconds_a_move: float) -> tuple[int, int]:
    if seconds_a_move >= 1:
        return int(seconds_a_move), 1
    return 1, math.ceil(1 / max(seconds_a_move, 0.001))


def clock_of(turn: AnyTurn, own_moves_left: int, *, takes_increments: bool = True) -> GtpClock:
    """For a timed turn."""
    allowed = turn.time_allowed or 0.0
    if turn.clock is None:
        return GtpClock(0, *_period(allowed))
    if turn.increment and takes_increments:
        # The period comes on top of the main time, whereas the clock already holds the last increment.
        period, moves = _period(min(turn.increment, allowed))
        return GtpClock(int(max(0.0, allowed - period / moves)), period, moves)
    if allowed >= 1:
        return GtpClock(int(allowed))
    return GtpClock(0, *_period(min(allowed, allowed / own_moves_left + turn.increment)))


class GtpEngine(Engine):
    """An outside program that speaks GTP, as an agent. Each game has a subclass.

    A subclass keeps a copy of the game that the engine has on its board, and before each move sends only what is new.
    """

    def __init__(self, words: list[str], clock: bool) -> None:
        """`clock` says whether to send time commands."""
        self._sends_clock = clock
        self._told: GtpClock | None = None
        super().__init__(words)

    def greet(self) -> None:
        self.commands = self.ask("list_commands", optional=True).split()

    def clear_board(self) -> None:
        self.ask("clear_board")
        self._told = None

    def clock_for(self, turn: AnyTurn) -> GtpClock:
        raise NotImplementedError

    def tell_time(self, turn: AnyTurn) -> None:
        if not self._sends_clock or turn.time_allowed is None:
            return
        clock, told = self.clock_for(turn), self._told
        is_new_control = told is None or told.period != clock.period or told.moves != clock.moves
        if "time_settings" in self.commands and is_new_control:
            self.ask(f"time_settings {clock.settings}", optional=True)
            self._told = clock
        if "time_left" in self.commands:
            self.ask(f"time_left {turn.color} {clock.left}", optional=True)

    def ask(self, command: str, *, optional: bool = False) -> str:
        """The answer. If the engine refuses an `optional` command, that is the empty text."""
        self.engine.send(command)
        while not (line := self.engine.next_line()).startswith(("=", "?")):
            log(line)
        lines = [line[1:].strip()]
        while more := self.engine.next_line():  # a blank line ends the reply
            lines.append(more)
        reply = "\n".join(lines).strip()
        if line.startswith("="):
            return reply
        if optional:
            return ""
        raise OutflankError(f"the engine refused {command!r}: {shorten(reply, 200)}")
