"""An opening book: a searched move for each of many early positions, up to symmetry."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outflank.agents.weights import load_weights, misshapen, once_per_file
from outflank.games.reversi import SQUARES, Position, Square
from outflank.games.reversi.symmetry import SYMMETRIES, transformed
from outflank.support.files import DATA

SHIPPED_BOOK = DATA / "book.npz"


class Entry(NamedTuple):
    """A position's best move, with the score and the depth of the search that found it."""

    move: Square
    score: float
    depth: int


def canonical(position: Position) -> tuple[tuple[int, int], bytes]:
    """The position's key, and the symmetry that leads to it."""
    images = ((transformed(position, symmetry), symmetry) for symmetry in SYMMETRIES)
    return min(((image.mine, image.theirs), symmetry) for image, symmetry in images)


class Book:
    """An `Entry` for each of many positions. `find` also answers for their rotations and reflections."""

    def __init__(self) -> None:
        self._entries: dict[tuple[int, int], Entry] = {}

    def __len__(self) -> int:
        return len(self._entries)

    def add(self, position: Position, entry: Entry) -> None:
        key, symmetry = canonical(position)
        self._entries[key] = entry._replace(move=SQUARES[symmetry[entry.move]])

    def find(self, position: Position) -> Entry | None:
        key, symmetry = canonical(position)
        entry = self._entries.get(key)
        if entry is None:
            return None
        move = SQUARES[symmetry.index(entry.move)]
        return entry._replace(move=move) if move in position.legal_moves else None

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "positions": np.array(list(self._entries), np.uint64).reshape(-1, 2),
            "entries": np.array(list(self._entries.values()), np.float32).reshape(-1, 3),
        }

    @classmethod
    def from_arrays(cls, arrays: dict[str, NDArray[Any]], path: Path) -> "Book":
        book = cls()
        try:
            rows = zip(arrays["positions"].tolist(), arrays["entries"].tolist(), strict=True)
            for (mine, theirs), (move, score, depth) in rows:
                book._entries[mine, theirs] = Entry(Square(int(move)), score, int(depth))
        except (KeyError, TypeError, ValueError):
            raise misshapen(path, "a book") from None
        return book


@once_per_file
def load_book(path: Path) -> Book:
    return Book.from_arrays(load_weights(path, kind="book").arrays, path)
