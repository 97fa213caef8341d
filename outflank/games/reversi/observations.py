"""Positions as the arrays that a neural network takes, and the board's symmetries for those arrays."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from outflank.games.reversi import arrays
from outflank.games.reversi.position import Position
from outflank.games.reversi.symmetry import SYMMETRIES

_IMAGES = np.array([list(table[:64]) for table in SYMMETRIES])
"""For each symmetry, where each square goes."""
_ORIGINS = np.argsort(_IMAGES)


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
    discs = np.array([(position.mine, position.theirs) for position in positions], np.uint64).reshape(-1, 2)
    return observations_of(discs).astype(np.float32), legal_in(discs)


def _checked(symmetry: ArrayLike) -> NDArray[Any]:
    chosen = np.asarray(symmetry)
    if chosen.dtype.kind not in "iu" or chosen.ndim > 1 or ((chosen < 0) | (chosen > 7)).any():
        raise ValueError("a symmetry is a whole number from 0 to 7, or an array with one for each row")
    return chosen


def transform_boards(boards: ArrayLike, symmetry: ArrayLike, *, inverse: bool = False) -> NDArray[Any]:
    """Rotate or reflect an array whose last axes are 8 x 8, or whose last axis is 64."""
    given = np.asarray(boards)
    if given.shape[-2:] != (8, 8) and given.shape[-1:] != (64,):
        raise ValueError(f"boards must end in the shape (8, 8) or (64,), not {given.shape}")
    flat = given if given.shape[-1] == 64 else given.reshape(*given.shape[:-2], 64)
    origins = (_IMAGES if inverse else _ORIGINS)[_checked(symmetry)]
    if origins.ndim == 1:
        return flat[..., origins].reshape(given.shape)
    if flat.ndim < 2 or len(origins) != len(flat):
        raise ValueError(f"{len(origins)} symmetries do not fit boards of the shape {given.shape}")
    origins = origins.reshape(len(flat), *[1] * (flat.ndim - 2), 64)
    return np.take_along_axis(flat, origins, -1).reshape(given.shape)


def transform_squares(squares: ArrayLike, symmetry: ArrayLike, *, inverse: bool = False) -> NDArray[Any]:
    """Where these squares go under the same symmetry."""
    given = np.asarray(squares)
    if given.dtype.kind not in "iu" or ((given < 0) | (given > 63)).any():
        raise ValueError("squares are whole numbers from 0 to 63")
    return np.asarray((_ORIGINS if inverse else _IMAGES)[_checked(symmetry), given])
