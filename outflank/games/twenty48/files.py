"""Games of 2048 from text: the logs of 2048league and 2048Verse, boards, and the formats that any game has."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple

from outflank.games.checked_state import MOST_MOVES
from outflank.games.records.files import GameFiles, Numbered, Reading
from outflank.games.records.reading import parsed
from outflank.games.records.record import BadGameError, Notes, Record
from outflank.games.records.splitting import lines_of, without_fences
from outflank.games.registry import open_rules
from outflank.games.spec import TWENTY48
from outflank.games.twenty48.board import DOWN, LEFT, RIGHT, UP, Direction, as_digits, read_board
from outflank.games.twenty48.position import MOVE_NAMES, START, Position, new_tile
from outflank.support.errors import OutflankError

_OLD_DIGITS = "".join(map(chr, range(32, 127))) + "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒá"  # noqa: RUF001
_NEW_DIGITS = digits + ascii_lowercase + ascii_uppercase + "".join(map(chr, range(0xC0, 0x100))) + "¤¾"
_PREFIX = r"replay_|(?P<size>\d+x\d+)-\d*_"
_BEFORE_A_LOG = re.compile(rf"^[ \t\ufeff]*(?:{_PREFIX})", re.MULTILINE)
_OPENING_TILES = 2
_JSON_OR_NAMES = re.compile(r'[\[{][\s\[{]*("|\d+\s*,)|[24]@[a-d][1-4](\s|$)', re.IGNORECASE)
_LIKE_A_BOARD = re.compile(r"[\dA-Z.,;/|()\[\]\s-]+", re.IGNORECASE)
_COMMENT = re.compile(r"#(\s|$)")


class Twenty48Files(GameFiles):
    """Logs of other programs, and boards, each of which is a game without moves."""

    def recognises(self, source: Path | bytes) -> bool:
        return isinstance(source, bytes) and _begins_a_log(source)

    def in_text(self, text: str, source: str, reading: Reading) -> Numbered:
        text, notes, on_bad = without_fences(text), reading.notes, reading.on_bad
        lines = [line.strip() for line in lines_of(text)]
        lines = [line for line in lines if line and not _COMMENT.match(line)]
        if not lines:
            raise OutflankError(f"{source} holds no games")
        if is_a_board(" ".join(lines)):
            return parsed([" ".join(lines)], _board, source, notes, on_bad)
        if is_a_board(lines[0]):
            return parsed(lines, _board, source, notes, on_bad)
        if _JSON_OR_NAMES.match(" ".join(lines[:3])):
            return super().in_text(text, source, reading)
        if all(map(_LIKE_A_BOARD.fullmatch, lines)):  # a log without its prefix has other signs too
            return parsed(lines, _board, source, notes, on_bad)
        return parsed(split(text), _log, source, notes, on_bad)


def is_a_board(text: str) -> bool:
    try:
        return len(text) < 1000 and bool(read_board(text))
    except ValueError:
        return False


def _board(text: str, notes: Notes) -> Record:
    try:
        tiles = read_board(text)
    except ValueError as error:
        raise BadGameError(str(error)) from None
    record = Record.of(open_rules(TWENTY48), as_digits(tiles), b"")
    record.take_result(Position(tiles))
    return record


def _log(text: str, notes: Notes) -> Record:
    moves, last = _moves_in_log(text)
    record = Record(moves, rules=open_rules(TWENTY48))
    record.take_result(last)
    return record


# The game logs of 2048league and 2048Verse. A log's first two entries are the opening tiles, and each later one is
# a slide and its new tile. The old format has one character for an entry, perhaps after `replay_`. The new one has
# three, after `4x4-1_`.


class _Entry(NamedTuple):
    slide: int
    x: int
    y: int
    is_four: bool


def _begins_a_log(head: bytes) -> bool:
    """The prefixes are ASCII, so no encoding need be known. An old log without one cannot be told from other text."""
    return re.match(rf"\W*(?:{_PREFIX})", head.decode("ascii", "ignore").replace("\0", "")) is not None


def split(text: str) -> list[str]:
    """A log begins with its prefix, at the start of a line. Any other line end is an editor's, and is dropped."""
    starts = [0, *(found.start() for found in _BEFORE_A_LOG.finditer(text)), len(text)]
    pieces = (text[start:end] for start, end in pairwise(starts))
    return [piece.replace("\n", "") for piece in pieces if piece.strip()]


def _moves_in_log(log: str) -> tuple[bytes, Position]:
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
