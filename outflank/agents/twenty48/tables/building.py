"""Writing one table's file. The work can stop at any moment, and goes on from its last checkpoint."""

import os
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from outflank.agents.twenty48.tables import table_file
from outflank.agents.twenty48.tables.formation import Formation
from outflank.agents.twenty48.tables.solver import Solver
from outflank.support.errors import OutflankError
from outflank.support.files import replacing

CHECKPOINT_SECONDS = 30.0
_DISK_BYTES_FOR_A_SLOT = 0.39  # as measured; how many moves are kept is known only afterwards
_MEMORY_BYTES_FOR_A_SLOT = 4 * 4 + 1 + 2
_MEMORY_BYTES_FOR_AN_UPPER_PART = 120
_CHECKPOINT_BYTES_FOR_A_SLOT = 2 * 2 * 4  # two layers, in the old checkpoint and in the new


class Cost(NamedTuple):
    """What building takes: `slots` to solve, and bytes of `disk`, of `scratch` disk for a while, and of `memory`."""

    slots: int
    disk: int
    scratch: int
    memory: int

    @classmethod
    def of(cls, *formations: Formation) -> "Cost":
        """When they are built one after another."""
        slots, widest, memory = 0.0, 0.0, 0.0
        for formation in formations:
            sizes, uppers = formation.boards_by_layer(), formation.boards_by_layer(cells=12).sum()
            slots, widest = slots + sizes.sum(), max(widest, sizes.max())
            own = _MEMORY_BYTES_FOR_A_SLOT * sizes.max() + _MEMORY_BYTES_FOR_AN_UPPER_PART * uppers
            memory = max(memory, own)
        scratch = _CHECKPOINT_BYTES_FOR_A_SLOT * widest
        return cls(int(slots), int(_DISK_BYTES_FOR_A_SLOT * slots), int(scratch), int(memory))


def draft_of(path: Path) -> Path:
    return path.with_suffix(".part")


def build(formation: Formation, path: Path, threads: Executor, progress: Callable[[int], None]) -> None:
    """`progress` is told how many slots are solved. Only one process may build a path at a time."""
    draft, checkpoint = draft_of(path), path.with_suffix(".checkpoint")
    solver = Solver(formation, threads)
    offsets = np.zeros((formation.layers, 4), np.int64)
    try:
        with draft.open("ab") as stream:
            stream.truncate(_resume(checkpoint, solver, offsets, stream.tell()))
            stream.seek(0, os.SEEK_END)
            due = time.monotonic() + CHECKPOINT_SECONDS
            while solver.layer:
                solver.solve_next()
                offsets[solver.layer] = table_file.append_layer(stream, solver.packed())
                if time.monotonic() >= due:
                    _save(checkpoint, solver, offsets, stream)
                    due = time.monotonic() + CHECKPOINT_SECONDS
                progress(int(solver.sizes[solver.layer :].sum()))
            table_file.append_directory(stream, formation, solver.arrays, offsets)
            _make_durable(stream)
        draft.replace(path)
        for leftover in (checkpoint, *path.parent.glob(f".{checkpoint.name}.*")):
            leftover.unlink(missing_ok=True)
    except OSError as error:
        raise OutflankError(f"cannot write {path}: {error.strerror}") from None


def _make_durable(stream: BinaryIO) -> None:
    stream.flush()
    os.fsync(stream.fileno())


def _identity(formation: Formation) -> str:
    return f"{table_file.VERSION} {msgspec.json.encode(formation).decode()}"


def _save(checkpoint: Path, solver: Solver, offsets: NDArray[np.int64], draft: BinaryIO) -> None:
    _make_durable(draft)
    sizes = solver.sizes[solver.layer : solver.layer + 2]
    arrays: dict[str, Any] = {f"states{at}": solver.states[at][:size] for at, size in enumerate(sizes)}
    arrays |= {"identity": _identity(solver.formation), "layer": solver.layer, "length": draft.tell()}
    with replacing(checkpoint) as stream:
        np.savez(stream, offsets=offsets, **arrays)


def _resume(checkpoint: Path, solver: Solver, offsets: NDArray[np.int64], draft_length: int) -> int:
    """Gives how much of the draft stands. Without a checkpoint that suits it, the table starts again."""
    try:
        with checkpoint.open("rb") as stream, np.load(stream) as file:
            saved = dict(file)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        return 0
    if saved.get("identity") != _identity(solver.formation) or saved["length"] > draft_length:
        return 0
    solver.layer, offsets[:] = int(saved["layer"]), saved["offsets"]
    for at, states in enumerate(solver.states):
        values = saved.get(f"states{at}", [])
        states[: len(values)] = values
    return int(saved["length"])
