"""What the adapters share: one engine for all the games of a process."""

from typing import ClassVar

from outflank.agents.interface import Agent, GameStart
from outflank.agents.outside.process import EngineProcess


class Adapter(Agent):
    """An agent that is another program. It holds the engine's process, and restarts it if it has died.

    One instance serves every game, so a subclass's `choose` must bring the engine in step with the turn.
    """

    takes_set_up_positions: ClassVar[bool] = True

    def __init__(self, words: list[str], first_line: str | None = None) -> None:
        self._words, self._first_line = words, first_line
        self.engine = EngineProcess(words, first_line)
        self.greet()

    def greet(self) -> None:
        """Return once the engine has finished loading."""
        raise NotImplementedError

    def start_game(self, game: GameStart) -> None:
        if not self.engine.is_running:
            self.restart()

    def change_command(self, words: list[str]) -> None:
        if words != self._words:
            self._words = words
            self.restart()

    def restart(self) -> None:
        old, self.engine = self.engine, EngineProcess(self._words, self._first_line)
        old.close()
        self.greet()
