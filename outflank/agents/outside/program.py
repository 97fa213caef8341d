"""The base of an adapter for programs."""

import re
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any, ClassVar

from outflank.agents.interface import Agent, GameEnd
from outflank.agents.outside.process import EngineGoneError, EngineProcess
from outflank.agents.outside.traffic import TRAFFIC
from outflank.support import system
from outflank.support.errors import OutflankError
from outflank.support.text import shorten

_QUIET_SECONDS = 2.0
_MOST_LINES = 10_000


class Program(Agent):
    """An adapter for programs: subclass it, and write `choose` with `start`, `send` and `read`.

    It holds the program's command, and its process while one runs. Call `start` in `start_game` for a process that
    lasts a game, or in `choose` for one that lasts a move. Outflank ends it.
    """

    takes_openings: ClassVar[bool] = True
    """False if the program keeps its own board, so that its games must start from the first position."""
    takes_set_up_positions: ClassVar[bool] = True
    """False if it is told only the moves of a game."""
    first_move_seconds: ClassVar[float] = 0.0
    """What its first move of each game may take beyond the time control."""
    command: list[str]
    """Outflank sets it after `__init__`."""
    __process: EngineProcess | None = None
    __close: Callable[[], object] | None = None

    def start(self, *arguments: object) -> None:
        """Runs the program with these further arguments, in place of any that is running."""
        self.stop()
        words = [*self.command, *map(str, arguments)]
        TRAFFIC.note(f"(runs {system.join_command(words)})", is_to_engine=True)
        self.__process = process = EngineProcess(words)
        # Many bots never notice the end of their input, so there is no use in waiting.
        self.__close = weakref.finalize(self, process.close, 0)

    def send(self, *lines: object) -> None:
        """Writes each as a line. If the program has ended, `read` says so, after what it wrote before that."""
        with suppress(EngineGoneError):
            for line in lines:
                self.__running.send(str(line))

    def close_input(self) -> None:
        """For a program that reads until the end of its input."""
        self.__running.close_input()

    def read(self, pattern: str = ".+") -> re.Match[str]:
        """The match for the next line that begins with this regular expression. Other lines go to the log, but if the
        program then does nothing for 2 s, the last one counts as a wrong answer.
        """
        process, wanted = self.__running, re.compile(pattern)
        while not (line := process.next_line()):
            pass
        try:
            line = process.answer(line, wanted.match, _QUIET_SECONDS)
        except EngineGoneError as error:
            raise OutflankError(
                f"{error}, after {shorten(line, 200)!r}, which does not match {pattern}"
            ) from None
        if not (found := wanted.match(line)):
            raise OutflankError(f"it wrote {shorten(line, 200)!r}, which does not match {pattern}")
        return found

    def read_rest(self, until: str | None = None) -> list[str]:
        """Its lines until it ends, or until one that is `until`, which is then the last."""
        lines: list[str] = []
        with suppress(EngineGoneError):
            while not (lines and lines[-1] == until) and len(lines) < _MOST_LINES:
                lines.append(self.__running.next_line())
        return lines

    def stop(self) -> None:
        """Ends the program, if it is running. Outflank does so after each game anyway."""
        if self.__close:
            self.__close()
        self.__process = self.__close = None

    def end_game(self, game: GameEnd[Any]) -> None:
        self.stop()

    @property
    def __running(self) -> EngineProcess:
        if self.__process is None:
            raise OutflankError("the adapter must call self.start() before it sends or reads a line")
        return self.__process
