"""Games of 2048 from text: logs, boards, and the formats that any game has."""

import re
from pathlib import Path

from outflank.games.records.files import GameFiles, Numbered, Reading
from outflank.games.records.notes import BadGameError, Notes
from outflank.games.records.reading import parsed
from outflank.games.records.record import Record
from outflank.games.records.splitting import lines_of, without_fences
from outflank.games.registry import open_rules
from outflank.games.spec import TWENTY48
from outflank.games.twenty48 import logs
from outflank.games.twenty48.board import as_digits, read_board
from outflank.games.twenty48.position import Position
from outflank.support.errors import OutflankError

_JSON_OR_NAMES = re.compile(r'[\[{][\s\[{]*("|\d+\s*,)|[24]@[a-d][1-4](\s|$)', re.IGNORECASE)
_LIKE_A_BOARD = re.compile(r"[\dA-Z.,;/|()\[\]\s-]+", re.IGNORECASE)
_COMMENT = re.compile(r"#(\s|$)")


class Twenty48Files(GameFiles):
    """Logs of other programs, and boards, each of which is a game without moves."""

    def recognises(self, source: Path | bytes) -> bool:
        return isinstance(source, bytes) and logs.begins_a_log(source)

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
        return parsed(logs.split(text), _log, source, notes, on_bad)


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
    moves, last = logs.moves_in_log(text)
    record = Record(moves, rules=open_rules(TWENTY48))
    record.take_result(last)
    return record
