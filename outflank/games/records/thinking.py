"""What is known of single moves beside the moves themselves: their time, and the agent's search."""

from collections.abc import Sequence

from msgspec import Struct

from outflank.support.text import duration


class MoveDetails(Struct, frozen=True):
    """The seconds that a move took, and what its agent said of it. The score is the mover's."""

    seconds: float | None = None
    score: float | None = None
    depth: int | None = None
    nodes: int | None = None
    line: Sequence[int] = ()

    def search_in_words(self) -> str:
        """All but the score and the line."""
        parts = [
            "" if self.depth is None else f"depth {self.depth}",
            "" if self.nodes is None else f"{self.nodes:,} nodes",
            "" if self.seconds is None else duration(self.seconds),
        ]
        return ", ".join(filter(None, parts))
