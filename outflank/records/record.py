"""The one game record that every format is read into and written from."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from outflank.rules import START, Color, Position, Termination
from outflank.text import counted

RECORD_LENGTH = 1_000_000
"""Characters in one game."""
NESTING = 1000
TEXT_FILE_BYTES = 1 << 30
"""A text file is held in memory, because its encoding is found from all of it."""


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


class BadGameError(Exception):
    """One game cannot be read, or cannot be written in the format asked for."""


class Notes:
    """What a conversion could not carry over, and for how many games."""

    _MOST = 50

    def __init__(self) -> None:
        self._games: Counter[str] = Counter()

    def add(self, what: str) -> None:
        self._games[
            what if what in self._games or len(self._games) < self._MOST else "other details were lost"
        ] += 1

    def say(self, what: str) -> None:
        """Something about no game in particular."""
        self._games[what] = 0

    def lacks(self, format_name: str, record: GameRecord, held: Collection[str]) -> None:
        """Note each of the record's names, id and tags that is not among `held`."""
        fields = {"names": record.black or record.white, "id": record.id, **record.tags}
        if lost := [name for name, value in fields.items() if value and name not in held]:
            self.add(f"{format_name} cannot hold: {', '.join(lost)}")

    def lines(self) -> list[str]:
        return [
            f"{what} ({counted(games, 'game')})" if games else what for what, games in self._games.items()
        ]
