"""Games of 2048 from text: logs, boards, and the formats that any game has."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

from outflank.games.records.notes import BadGameError, Notes
from outflank.games.records.reading import OnBad, parsed, records_in_text, text_in
from outflank.games.records.record import Record
from outflank.games.records.splitting import lines_of, without_fences
from outflank.games.registry import open_rules
from outflank.games.rules import Rules
from outflank.games.spec import DEFAULT_RULES, TWENTY48
from outflank.games.twenty48 import logs
from outflank.games.twenty48.board import as_digits, read_board
from outflank.games.twenty48.position import Position
from outflank.support.errors import OutflankError
from outflank.support.files import open_binary

_JSON_OR_NAMES = re.compile(r'[\[{][\s\[{]*("|\d+\s*,)|[24]@[a-d][1-4](\s|$)', re.IGNORECASE)
_LIKE_A_BOARD = re.compile(r"[\dA-Z.,;/|()\[\]\s-]+", re.IGNORECASE)
_COMMENT = re.compile(r"#(\s|$)")


def is_for_this_reader(rules: Rules, head: bytes) -> bool:
    """`head` is how the text begins. A log with a prefix needs no `--rules`."""
    return rules.spec.name == TWENTY48 or (rules.spec.name == DEFAULT_RULES and logs.begins_a_log(head))


def read_games(path: Path, rules: Rules) -> Iterator[Record]:
    with open_binary(path) as stream:
        return (record for _, record in games_in_stream(stream, path, Notes()))


def games_in_stream(
    stream: io.BufferedReader,
    path: Path,
    notes: Notes,
    on_bad: OnBad | None = None,
    encoding: str | None = None,
) -> Iterator[tuple[int, Record]]:
    return games_in_text(text_in(stream, path, encoding, notes), str(path), notes, on_bad)


def games_in_text(
    text: str, source: str, notes: Notes, on_bad: OnBad | None = None
) -> Iterator[tuple[int, Record]]:
    """Each with its number. A board is a game without moves."""
    text = without_fences(text)
    lines = [line.strip() for line in lines_of(text)]
    lines = [line for line in lines if line and not _COMMENT.match(line)]
    if not lines:
        raise OutflankError(f"{source} holds no games")
    if is_a_board(" ".join(lines)):
        yield from parsed([" ".join(lines)], _board, source, notes, on_bad)
    elif is_a_board(lines[0]):
        yield from parsed(lines, _board, source, notes, on_bad)
    elif _JSON_OR_NAMES.match(" ".join(lines[:3])):
        yield from records_in_text(text, source, open_rules(TWENTY48), notes, on_bad)
    elif all(map(_LIKE_A_BOARD.fullmatch, lines)):  # a log without its prefix has other signs too
        yield from parsed(lines, _board, source, notes, on_bad)
    else:
        yield from parsed(logs.split(text), _log, source, notes, on_bad)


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
