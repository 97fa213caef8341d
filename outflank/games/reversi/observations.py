"""Positions as the arrays that a neural network takes, and the board's symmetries for those arrays."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from outflank.games.reversi import arrays
from outflank.games.reversi.position import Position
from outflank.games.reversi.square import SIZES
from outflank.games.reversi.symmetry import symmetries_of


@cache
def _images(size: int, *, inverse: bool) -> NDArray[np.int64]:
    """For each symmetry, where each square goes, or where it comes from."""
    images = np.array([list(table[: size * size]) for table in symmetries_of(size)])
    return np.argsort(images) if inverse else images


def squares_of(bitboards: arrays.Bitboards) -> NDArray[np.uint8]:
    """With one more axis, of 64 zeros and ones."""
    in_bytes = np.ascontiguousarray(bitboards, "<u8")[..., None].view(np.uint8)
    return np.unpackbits(in_bytes, axis=-1, bitorder="little")


def observations_of(discs: arrays.Bitboards) -> NDArray[np.uint8]:
    """`discs` has a row for each position: the mover's bitboard, and the opponent's."""
    return squares_of(discs).reshape(-1, 2, 8, 8)


def legal_in(discs: arrays.Bitboards) -> NDArray[np.bool_]:
    return squares_of(arrays.legal_moves(discs[:, 0], discs[:, 1])).view(np.bool_)


def arrays_of(turns: Iterable[Any]) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """The `observations` and `legal` of a `VectorEnv`, for some turns or positions of Reversi."""
    positions = [getattr(turn, "position", turn) for turn in turns]
    for position in positions:
        if not isinstance(position, Position):
            raise TypeError(f"arrays_of takes turns or positions of Reversi, not {type(position).__name__}")
    if any(position.size != 8 for position in positions):
        return _arrays_on_another_board(positions)
    discs = np.array([(position.mine, position.theirs) for position in positions], np.uint64).reshape(-1, 2)
    return observations_of(discs).astype(np.float32), legal_in(discs)


def _arrays_on_another_board(positions: list[Position]) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    board = positions[0].board
    if any(position.size != board.size for position in positions):
        raise ValueError("the positions must all be of one size")
    planes = (bits for p in positions for bits in (p.mine, p.theirs, board.legal_moves(p.mine, p.theirs)))
    in_bytes = np.frombuffer(b"".join(bits.to_bytes(32, "little") for bits in planes), np.uint8)
    squares = np.unpackbits(in_bytes.reshape(-1, 3, 32), axis=-1, count=board.area, bitorder="little")
    return squares[:, :2].reshape(-1, 2, board.size, board.size).astype(np.float32), squares[:, 2].astype(
        np.bool_
    )


def _checked(symmetry: ArrayLike) -> NDArray[Any]:
    chosen = np.asarray(symmetry)
    if chosen.dtype.kind not in "iu" or chosen.ndim > 1 or ((chosen < 0) | (chosen > 7)).any():
        raise ValueError("a symmetry is a whole number from 0 to 7, or an array with one for each row")
    return chosen


def transform_boards(
    boards: ArrayLike, symmetry: ArrayLike, *, inverse: bool = False, size: int | None = None
) -> NDArray[Any]:
    """Rotate or reflect an array whose last axes are a board's rows and columns, or whose last axis is its squares.

    16 by 16 could be either, so `size` must then say which.
    """
    given = np.asarray(boards)
    last = given.shape[-1] if given.ndim else 0
    as_rows = {last} & set(SIZES) if given.shape[-2:] == (last, last) else set()
    sizes = as_rows | {side for side in SIZES if side * side == last}
    sizes &= {size} if size else sizes
    if len(sizes) != 1:
        hint = "; give size=4 or size=16" if sizes else ""
        raise ValueError(f"boards must end in a shape such as (8, 8) or (64,), not {given.shape}{hint}")
    area = (size := sizes.pop()) ** 2
    flat = given if last == area else given.reshape(*given.shape[:-2], area)
    origins = _images(size, inverse=not inverse)[_checked(symmetry)]
    if origins.ndim == 1:
        return flat[..., origins].reshape(given.shape)
    if flat.ndim < 2 or len(origins) != len(flat):
        raise ValueError(f"{len(origins)} symmetries do not fit boards of the shape {given.shape}")
    origins = origins.reshape(len(flat), *[1] * (flat.ndim - 2), area)
    return np.take_along_axis(flat, origins, -1).reshape(given.shape)


def transform_squares(
    squares: ArrayLike, symmetry: ArrayLike, *, inverse: bool = False, size: int = 8
) -> NDArray[Any]:
    """Where these squares go under the same symmetry."""
    given = np.asarray(squares)
    if given.dtype.kind not in "iu" or ((given < 0) | (given >= size * size)).any():
        raise ValueError(f"squares are whole numbers from 0 to {size * size - 1}")
    return np.asarray(_images(size, inverse=inverse)[_checked(symmetry), given])
