"""What `gtp:` agents share in every game: asking the engine, and telling it the time."""

from outflank.agents.interface import AnyTurn
from outflank.agents.outside.adapter import Adapter
from outflank.agents.outside.gtp_clock import GtpClock
from outflank.agents.outside.process import log
from outflank.support.errors import OutflankError
from outflank.support.text import shorten


class GtpEngine(Adapter):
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
