"""The record that each of Reversi's formats is read into and written from."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field

from outflank.games.records.record import Record
from outflank.games.registry import default_rules
from outflank.games.reversi import START, Position, transcript
from outflank.games.rules import Moves, Rules


@dataclass(slots=True)
class GameRecord(Record):
    """A game of Reversi, which may start from a set-up position."""

    moves: bytes
    """Squares from `start`, without passes."""
    start: Position = START
    _: KW_ONLY
    rules: Rules = field(default=default_rules(), repr=False)
    margin: int | None = None
    passes: list[int] | None = field(default=None, compare=False)
    """Which of the moves came after a pass, counting from 0; None unless the game has been replayed."""

    @classmethod
    def of(cls, rules: Rules, set_up: str | None, moves: Moves) -> "GameRecord":
        return cls(bytes(moves), Position.parse(set_up) if set_up else START)

    @property
    def set_up(self) -> str | None:
        return None if self.start == START else str(self.start)

    def for_json(self, moves: Sequence[int]) -> str:
        return transcript(moves)

    def game_fields(self) -> dict[str, object]:
        fields: dict[str, object] = {"moves": self.for_json(self.moves)}
        if self.set_up:
            fields["start"] = self.set_up
        return fields
