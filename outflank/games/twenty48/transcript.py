"""A game as the database holds it: one byte for a slide and its new tile, in Base64.

Such a byte is `32 * slide + 2 * cell`, plus 1 for a 4. A move that stands alone, as the first two tiles do, is
`128 + move`.
"""

import base64
from collections.abc import Iterable

from outflank.games.twenty48.position import FIRST_NEW_TILE, MOVE_NAMES

_ALONE = 128
_MOVES_OF_BYTE = {
    **{byte: bytes([byte // 32, FIRST_NEW_TILE + byte % 32]) for byte in range(_ALONE)},
    **{_ALONE + move: bytes([move]) for move in range(len(MOVE_NAMES))},
}


def transcript_of(moves: Iterable[int]) -> str:
    packed = bytearray()
    for move in moves:
        if move >= FIRST_NEW_TILE and packed and _ALONE <= packed[-1] < _ALONE + FIRST_NEW_TILE:
            packed[-1] = 32 * (packed[-1] - _ALONE) + move - FIRST_NEW_TILE
        else:
            packed.append(_ALONE + move)
    return base64.b64encode(packed).decode()


def moves_in(transcript: str) -> bytes:
    try:
        return b"".join(_MOVES_OF_BYTE[byte] for byte in base64.b64decode(transcript, validate=True))
    except KeyError as error:
        raise ValueError(f"the byte {error} stands for no move") from None
