"""What is stored of each move beside the move itself: its time, and the agent's thinking.

A long game keeps less, or a game of 2048 would take a megabyte. Each time is then one byte, which is within 10% of it,
and these are compressed. Thinking is kept only for the last moves, in which the game was decided.
"""

import math
import struct
import zlib
from collections.abc import Sequence
from typing import Any

import msgspec

from outflank.results.game import Explanation, Thinking

LONG_GAME = 1000
"""Moves that agents chose."""
LAST_THOUGHTS = 200
_SHORTEST_SECONDS = 1e-6
_STEPS_IN_A_DOUBLING = 4
_SECONDS_OF_BYTE = [_SHORTEST_SECONDS * 2 ** (byte / _STEPS_IN_A_DOUBLING) for byte in range(256)]


def packed_times(times: list[float]) -> bytes:
    if len(times) <= LONG_GAME:
        return struct.pack(f"<{len(times)}f", *times)
    doublings = (math.log2(max(1, seconds / _SHORTEST_SECONDS)) for seconds in times)
    return zlib.compress(bytes(round(_STEPS_IN_A_DOUBLING * count) for count in doublings))


def times_in(packed: bytes, moves: int) -> list[float]:
    if moves <= LONG_GAME or len(packed) == 4 * moves:
        return list(struct.unpack(f"<{len(packed) // 4}f", packed))
    try:
        return [_SECONDS_OF_BYTE[byte] for byte in zlib.decompressobj().decompress(packed, moves)]
    except zlib.error as error:
        raise ValueError(str(error)) from None


def packed_thinking(thinking: Sequence[tuple[int, Thinking | Explanation]]) -> bytes | None:
    kept = thinking[-LAST_THOUGHTS:] if len(thinking) > LONG_GAME else thinking
    return msgspec.msgpack.encode(kept) if kept else None


def thinking_in(packed: bytes | None, kind: Any) -> list[Any]:
    return msgspec.msgpack.decode(packed, type=list[tuple[int, kind]]) if packed else []
