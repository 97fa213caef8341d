"""The one game record that every format is read into and written from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from outflank.games.reversi import START, Position
from outflank.games.terms import Color, Termination


@dataclass(slots=True)
class GameRecord:
    moves: bytes
    """Squares from `start`, without passes."""
    start: Position = START
    termination: Termination = Termination.UNFINISHED
    winner: Color | None = None
    margin: int | None = None
    """Black's, in a game that was played out."""
    black: str = ""
    white: str = ""
    id: str = ""
    tags: dict[str, str] = field(default_factory=dict)
    """Whatever else the source said of the game, such as `event` and `date`."""
    thinking: Mapping[int, Any] = field(default_factory=dict, compare=False)
    """For a game from the database: an agent's score, depth, nodes and line, by the moves made before."""
    opening: int = field(default=0, compare=False)
    """For a game from the database: how many of the moves were given, and not chosen by the players."""
    passes: list[int] | None = field(default=None, compare=False)
    """Which of the moves came after a pass, counting from 0; None unless the game has been replayed."""

    @property
    def was_given_up(self) -> bool:
        """Lost by resignation or forfeit, not on the board."""
        return self.termination not in (Termination.NORMAL, Termination.UNFINISHED)
