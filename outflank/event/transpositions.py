"""Openings that reach one position by different moves, and so lead to the same games."""

from collections.abc import Mapping

from outflank.games.reversi import Game
from outflank.games.reversi.game import squares_of
from outflank.games.reversi.symmetry import SYMMETRIES, position_key, transformed
from outflank.store.games import shape_of
from outflank.store.rows import Opening
from outflank.support.text import counted


class Transpositions:
    """Holds each opening that reaches an earlier one's position, or a rotation or reflection of it."""

    def __init__(self, openings: Mapping[Opening, Game]) -> None:
        self._earlier: dict[Opening, tuple[Game, bytes]] = {}
        """The earlier opening, and the symmetry that turns this one's position into its position."""
        first_to_reach: dict[object, Game] = {}
        for opening, game in openings.items():
            earlier = first_to_reach.setdefault(position_key(game.position), game)
            if earlier is not game:
                symmetry = next(s for s in SYMMETRIES if transformed(game.position, s) == earlier.position)
                self._earlier[opening] = earlier, symmetry

    def __bool__(self) -> bool:
        return bool(self._earlier)

    def warning(self) -> str | None:
        if not self._earlier:
            return None
        (start, moves), (earlier, _) = next(iter(self._earlier.items()))
        more = len(self._earlier) - 1
        return (
            f"the openings {earlier.transcript or earlier.start} and {moves or start} reach the same position, "
            "so they can give the same games."
            + (f" The same holds for {counted(more, 'more opening')}." if more else "")
        )

    def reshape(self, start: str | None, opening: str, other_moves: str) -> int | None:
        """The shape of the game as if it had come from the earlier opening; None if there is no such opening."""
        if (start, opening) not in self._earlier:
            return None
        earlier, symmetry = self._earlier[start, opening]
        return shape_of(earlier.start, bytes(earlier.moves) + squares_of(other_moves).translate(symmetry))
