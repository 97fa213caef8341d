"""A table on disk: its arrays one after another, and last a directory of them.

    the stored layers, from the last    for each: `kept`, `counts` and `codes`
    the index                           the arrays that `slot_of` needs, and `layer_offsets`
    the directory                       JSON, and then its length in 8 bytes, and `MAGIC`

`kept` has a bit for each slot that has a value, `counts` says for each of its 64-bit words how many bits are set in
the words before, and `codes` holds the values. Numbers are little-endian, and every array starts at a multiple of 8.
"""

import mmap
import zlib
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import numpy as np
from numpy.typing import NDArray

from outflank.agents.twenty48.tables.formation import Formation
from outflank.agents.twenty48.tables.index import LOOKUP_ARRAYS, Arrays
from outflank.agents.twenty48.tables.solver import PackedLayer
from outflank.support.errors import OutflankError
from outflank.support.files import open_binary

VERSION = 1
MAGIC = b"OUTFLANK 2048 TABLE\n"
_LENGTH_BYTES = 8


class DamagedTableError(OutflankError):
    """A table's file is not as it was written."""


class _Version(msgspec.Struct):
    """What the directory of every version holds."""

    version: int


class Directory(_Version):
    """Says what a file is a table of, and gives the offset, type, length and CRC-32 of each array of its index."""

    formation: Formation
    arrays: dict[str, tuple[int, str, int, int]]


def _append(stream: BinaryIO, *parts: NDArray[Any]) -> int:
    offset = stream.tell()
    for part in parts:
        stream.write(part.data)
    stream.write(bytes(-stream.tell() % 8))
    return offset


def append_layer(stream: BinaryIO, layer: PackedLayer) -> tuple[int, int, int, int]:
    """Gives the layer's row of `layer_offsets`: where its three arrays start, and how many values it has."""
    offsets = _append(stream, layer.kept), _append(stream, layer.counts), _append(stream, *layer.codes)
    return *offsets, sum(map(len, layer.codes))


def append_directory(
    stream: BinaryIO, formation: Formation, index: Arrays, layer_offsets: NDArray[np.int64]
) -> None:
    arrays = {name: index[name] for name in LOOKUP_ARRAYS} | {"layer_offsets": layer_offsets.ravel()}
    entries = {
        name: (_append(stream, array), array.dtype.str, len(array), zlib.crc32(array.data))
        for name, array in arrays.items()
    }
    directory = msgspec.json.encode(Directory(VERSION, formation, entries))
    stream.write(directory + len(directory).to_bytes(_LENGTH_BYTES, "little") + MAGIC)


class MappedTable:
    """A table's file, mapped into memory: its `formation`, the `arrays` of its index, and its `address`."""

    def __init__(self, path: Path) -> None:
        with open_binary(path) as stream:
            try:
                self._memory = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
                directory = self._directory(path)
                self.arrays = {name: self._array(*entry) for name, entry in directory.arrays.items()}
            except (ValueError, TypeError, msgspec.MsgspecError):
                raise DamagedTableError(f"the table {path} is damaged") from None
            except OSError as error:
                raise OutflankError(f"cannot map the table {path}: {error.strerror}") from None
        self.formation = directory.formation
        self.address = int(np.frombuffer(self._memory, np.uint8).ctypes.data)

    def codes(self, layer: int) -> NDArray[np.uint16]:
        _, _, offset, length = self.arrays["layer_offsets"].reshape(-1, 4)[layer]
        return np.frombuffer(self._memory, np.uint16, length, offset)

    def _directory(self, path: Path) -> Directory:
        if self._memory[-len(MAGIC) :] != MAGIC:
            raise ValueError("it is cut short")
        end = len(self._memory) - len(MAGIC) - _LENGTH_BYTES
        text = self._memory[end - int.from_bytes(self._memory[end : end + _LENGTH_BYTES], "little") : end]
        if msgspec.json.decode(text, type=_Version).version != VERSION:
            raise OutflankError(f"the table {path} was written by a newer release of Outflank")
        return msgspec.json.decode(text, type=Directory)

    def _array(self, offset: int, dtype: str, length: int, checksum: int) -> NDArray[Any]:
        array = np.frombuffer(self._memory, dtype, length, offset)
        if zlib.crc32(array.data) != checksum:  # kernels follow these numbers without checking them
            raise ValueError("an array has changed")
        return array
