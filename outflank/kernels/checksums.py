"""Checksums of Numba's cache files. Numba has none, and runs whatever machine code it finds."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from outflank.support.files import locked, write_text

_LIST = "checksums.json"


def _found(folder: Path) -> dict[str, int]:
    return {
        str(file.relative_to(folder)): zlib.crc32(file.read_bytes()) for file in folder.glob("*/*.nb[ic]")
    }


def _recorded(folder: Path) -> dict[str, int]:
    try:
        return dict(json.loads((folder / _LIST).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def is_intact(folder: Path) -> bool:
    """Whether the folder holds kernels, and just as they were written."""
    recorded = _recorded(folder)
    try:
        return bool(recorded) and _found(folder) == recorded
    except OSError:
        return False


@contextmanager
def checked(folder: Path) -> Iterator[None]:
    """Lets Numba use the folder alone, after removing damaged files so that it compiles those again."""
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder / "lock"):
        recorded = _recorded(folder)
        for name, checksum in _found(folder).items():
            if recorded.get(name) != checksum:
                (folder / name).unlink()
        yield
        if (found := _found(folder)) != recorded:
            write_text(folder / _LIST, json.dumps(found))
