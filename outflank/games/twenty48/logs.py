"""The game logs of 2048league and 2048Verse.

A log's first two entries are the opening tiles, and each later one is a slide and its new tile. The old format
has one character for an entry, perhaps after `replay_`. The new one has three, after `4x4-1_`.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from string import ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple

from outflank.games.checked_state import MOST_MOVES
from outflank.games.records.notes import BadGameError
from outflank.games.twenty48.board import DOWN, LEFT, RIGHT, UP, Direction
from outflank.games.twenty48.position import MOVE_NAMES, START, Position, new_tile

_OLD_DIGITS = "".join(map(chr, range(32, 127))) + "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒá"  # noqa: RUF001
_NEW_DIGITS = digits + ascii_lowercase + ascii_uppercase + "".join(map(chr, range(0xC0, 0x100))) + "¤¾"
_PREFIX = r"replay_|(?P<size>\d+x\d+)-\d*_"
_BEFORE_A_LOG = re.compile(rf"^[ \t\ufeff]*(?:{_PREFIX})", re.MULTILINE)
_OPENING_TILES = 2


class _Entry(NamedTuple):
    slide: int
    x: int
    y: int
    is_four: bool


def begins_a_log(head: bytes) -> bool:
    """The prefixes are ASCII, so no encoding need be known. An old log without one cannot be told from other text."""
    return re.match(rf"\W*(?:{_PREFIX})", head.decode("ascii", "ignore").replace("\0", "")) is not None


def split(text: str) -> list[str]:
    """A log begins with its prefix, at the start of a line. Any other line end is an editor's, and is dropped."""
    starts = [0, *(found.start() for found in _BEFORE_A_LOG.finditer(text)), len(text)]
    pieces = (text[start:end] for start, end in pairwise(starts))
    return [piece.replace("\n", "") for piece in pieces if piece.strip()]


def moves_in_log(log: str) -> tuple[bytes, Position]:
    """Its moves, and the position that they lead to."""
    prefix = _BEFORE_A_LOG.match(log)
    body = unicodedata.normalize("NFC", log[prefix.end() :] if prefix else log)
    size = prefix["size"] if prefix else None
    if size not in (None, "4x4"):
        raise BadGameError(f"it was played on a {size} board, and only 4x4 is supported")
    entries = _new_entries("".join(body.split())) if size else _old_entries(body)
    position, moves, last_that_is_no_space = START, bytearray(), len(body.rstrip())
    for number, entry in enumerate(entries, 1):
        if number > last_that_is_no_space and not _allows_a_space(position):
            break
        if number > _OPENING_TILES:
            position = _played(position, entry.slide, number)
            moves.append(entry.slide)
        if max(entry.x, entry.y) > 3:
            raise BadGameError(f"entry {number} puts a tile outside the board")
        tile = new_tile(4 * entry.y + entry.x, is_four=entry.is_four)
        position = _played(position, tile, number)
        moves.append(tile)
        if len(moves) > MOST_MOVES:
            raise BadGameError(f"it is longer than the limit of {MOST_MOVES // 2:,} moves")
    if position.tiles_due:
        raise BadGameError("it ends before its two opening tiles")
    return bytes(moves), position


def _allows_a_space(position: Position) -> bool:
    """It slides up and puts a 2 at the top left. Where that cannot be, spaces at the end are an editor's."""
    if position.tiles_due:
        return not position.tiles[0]
    return UP in position.legal_moves and not position.play(UP).tiles[0]


def _played(position: Position, move: int, number: int) -> Position:
    if move in position.legal_moves:
        return position.play(move)
    if position.is_over:
        raise BadGameError(f"entry {number} comes after the end of the game")
    if position.tiles_due:
        raise BadGameError(f"entry {number} has the new tile {MOVE_NAMES[move]}, but that cell is not empty")
    raise BadGameError(f"entry {number} slides {Direction(move)}, which moves no tile")


def _digit(character: str, alphabet: str, number: int) -> int:
    if (value := alphabet.find(character)) < 0:
        raise BadGameError(
            f"entry {number} has the character {character!r}, which no log holds; "
            "if the file was saved in another encoding, give --encoding"
        )
    return value


def _old_entries(body: str) -> Iterator[_Entry]:
    for number, character in enumerate(body, 1):
        value = _digit(character, _OLD_DIGITS, number)
        yield _Entry((UP, RIGHT, DOWN, LEFT)[value >> 5], value >> 2 & 3, value & 3, bool(value & 16))


def _new_entries(body: str) -> Iterator[_Entry]:
    for number, start in enumerate(range(0, len(body), 3), 1):
        values = [_digit(character, _NEW_DIGITS, number) for character in body[start : start + 3]]
        if len(values) < 3:
            raise BadGameError(f"it is cut short in entry {number}")
        value = values[0] << 14 | values[1] << 7 | values[2]
        yield _Entry((UP, DOWN, LEFT, RIGHT)[value & 3], value >> 4 & 7, value >> 7 & 7, bool(value & 4))
