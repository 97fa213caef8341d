"""Games as NumPy arrays for training, with a row for each move. It is written, and never read."""

import math
import zipfile
from array import array
from collections.abc import Callable, Iterable
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from outflank.games.reversi import Game
from outflank.games.reversi.observations import legal_in, observations_of
from outflank.games.reversi.records.record import GameRecord
from outflank.games.terms import Color, Termination

VERSION = 1
_ROWS_AT_ONCE = 50_000


def write(records: Iterable[GameRecord], stream: BinaryIO) -> None:
    discs, moves, games, given = array("Q"), array("B"), array("i"), array("B")
    results, margins = array("f"), array("f")
    for index, record in enumerate(records):
        game, (result, margin) = Game(record.start), _outcome_for_black(record)
        for ply, move in enumerate(record.moves):
            sign = 1 if game.position.to_move is Color.BLACK else -1
            discs.extend((game.position.mine, game.position.theirs))
            moves.append(move)
            games.append(index)
            given.append(ply < record.opening)
            results.append(sign * result)
            margins.append(sign * margin)
            game.play(move)
    boards = np.array(discs, np.uint64).reshape(-1, 2)
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        _add(archive, "observations", boards, observations_of)
        _add(archive, "legal", boards, legal_in)
        _add(archive, "moves", np.asarray(moves), lambda rows: rows.astype(np.int64))
        _add(archive, "given", np.asarray(given), lambda rows: rows.astype(np.bool_))
        for name, column in (("results", results), ("margins", margins), ("games", games)):
            _add(archive, name, np.asarray(column), np.asarray)
        with archive.open("version.npy", "w") as member:
            np.save(member, VERSION)


def _outcome_for_black(record: GameRecord) -> tuple[float, float]:
    if record.winner is not None:
        result = 1 if record.winner is Color.BLACK else -1
        return result, math.nan if record.margin is None else record.margin
    return (0, 0) if record.termination is Termination.NORMAL else (math.nan, math.nan)


def _add(
    archive: zipfile.ZipFile, name: str, rows: NDArray[Any], expand: Callable[[NDArray[Any]], NDArray[Any]]
) -> None:
    """A part at a time, because the expanded rows of a large database would not fit in memory."""
    empty = expand(rows[:0])
    header = {"descr": empty.dtype.str, "fortran_order": False, "shape": (len(rows), *empty.shape[1:])}
    with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
        np.lib.format.write_array_header_1_0(member, header)
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            member.write(expand(rows[first : first + _ROWS_AT_ONCE]).tobytes())
