"""The one game record that every format is read into and written from."""

from dataclasses import dataclass, field

from outflank.rules import START, Color, Position, Termination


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
