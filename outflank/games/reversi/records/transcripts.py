"""Transcripts, such as `f5d6c3`: one game to a line, or wrapped over several. A line may also hold a position."""

import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO, NamedTuple

from outflank.games.records.record import BadGameError, Notes
from outflank.games.records.splitting import lines_of
from outflank.games.reversi import START, transcript
from outflank.games.reversi.records import obf
from outflank.games.reversi.records.notation import is_title, read_line
from outflank.games.reversi.records.record import GameRecord
from outflank.games.reversi.records.wrapping import Grouping, Line

NAME_TAG = "column_2"
"""Where a name beside the moves goes, as it does when a tab makes it a table's second column."""
_COMMENT = ("#", "%", "//")
_CUT_IN_A_SQUARE = re.compile(r"[a-h][1-8]\W*[a-h]$", re.IGNORECASE)
_NUMBER_OR_RESULT = re.compile(r"\d{1,3}\.|\d\d?\s*[-:]\s*\d\d?|1/2-1/2|\*|[\])],?")


class _Text(NamedTuple):
    place: int
    text: str
    follows_a_blank: bool


def _filled_lines(text: str) -> list[_Text]:
    """Without comments, titles and results. A square that a line break has cut in two is made whole."""
    filled: list[_Text] = []
    follows_a_blank = False
    for place, line in enumerate(lines_of(text), 1):
        line = "" if line.lstrip().startswith(_COMMENT) else line.partition("#")[0].strip()
        if not line or line in ("[", "(") or _is_heading(line):
            follows_a_blank = True
            continue
        if filled and line[0] in "12345678" and _CUT_IN_A_SQUARE.search(filled[-1].text[-8:]):
            before = filled[-1]
            filled[-1] = before._replace(text=before.text[:-1])
            line = before.text[-1] + line
        if not (filled and _NUMBER_OR_RESULT.fullmatch(line)):
            filled.append(_Text(place, line, follows_a_blank))
        follows_a_blank = False
    return filled


def _is_heading(line: str) -> bool:
    return not (line[1:2].isdigit() or obf.begins_with_a_position(line)) and is_title(line)


def _described(line: _Text) -> Line:
    try:
        if obf.begins_with_a_position(line.text):
            record = obf.parse(line.text, Notes())
            return Line(line.place, record.moves, start=record.start)
        written = read_line(line.text)
    except BadGameError:
        return Line(line.place, b"")
    return Line(
        line.place, written.moves, written.number, stands_apart=line.follows_a_blank or bool(written.name)
    )


def split(text: str) -> Iterator[str | BadGameError]:
    lines = _filled_lines(text)
    for game in Grouping([_described(line) for line in lines]):
        yield game if isinstance(game, BadGameError) else " ".join(lines[at].text for at in game)


def parse(text: str, notes: Notes) -> GameRecord:
    if obf.begins_with_a_position(text):
        return obf.parse(text, notes)
    written = read_line(text)
    if not written.moves:
        raise BadGameError("it has no moves")
    record = written.replayed()
    if written.name:
        record.tags[NAME_TAG] = written.name
    return record


def write(records: Iterable[GameRecord], stream: BinaryIO, notes: Notes) -> None:
    for record in records:
        notes.lacks("a transcript", record, held=())
        if record.was_given_up:
            notes.add("a transcript cannot hold the result of a game that was forfeited or resigned")
        if not record.moves:
            notes.add("a game without moves became an empty line")
        stream.write(f"{transcript(record.moves)}\n".encode())


def problem_with(record: GameRecord) -> str | None:
    return None if record.start == START else "a transcript cannot hold a set-up position"
