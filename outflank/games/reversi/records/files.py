"""Reversi's file formats, and how to tell them apart. JSON may hold other games too."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, ClassVar

from outflank.games.records import json_documents, sgf_nodes
from outflank.games.records import jsonl as any_game
from outflank.games.records.files import GameFiles, Numbered, Reading, Writer, read
from outflank.games.records.reading import OnBad, Parser, UnknownFormatError, errors_in, parsed, text_in
from outflank.games.records.record import BadGameError, Notes, Record
from outflank.games.records.splitting import SGF_START, lines_of, without_fences
from outflank.games.registry import default_rules
from outflank.games.reversi.board import USUAL, Board
from outflank.games.reversi.records import ggf, jsonl, obf, pgn, sgf, spreadsheet, transcripts, wthor
from outflank.games.reversi.records.notation import is_move, is_transcript, read_line
from outflank.games.reversi.records.record import GameRecord
from outflank.support.errors import OutflankError

_split_json = partial(json_documents.split, is_move=is_move)


def _parse_json(value: Any, notes: Notes, given: Board = USUAL) -> Record:
    return (
        any_game.parse(value, notes)
        if any_game.names_another_game(value)
        else jsonl.parse(value, notes, given)
    )


# Each format is a function that cuts a text into games, or errors in their places, and one that reads a game.
_TEXT_FORMATS: dict[str, tuple[Callable[[str], Iterable[Any]], Parser]] = {
    ".txt": (transcripts.split, transcripts.parse),
    ".jsonl": (_split_json, _parse_json),
    ".json": (_split_json, _parse_json),
    ".sgf": (sgf_nodes.split, sgf.parse),
    ".ggf": (ggf.split, ggf.parse),
    ".pgn": (pgn.split, pgn.parse),
    ".obf": (transcripts.split, transcripts.parse),
    ".csv": (spreadsheet.split, spreadsheet.parse),
}
_SIGNATURES = {
    ".json": r"""\s*(\{\s*["']|\[[\s\[]*(["'{\]]|\d+\s*,))""",
    ".ggf": r"[\s\d]*\(\s*;[^;]*?(GM\[[a-z]|BO\[)",
    ".sgf": rf"\s*{SGF_START.pattern}",
    ".pgn": r'(\s*%.*\n)*+\s*(\[\s*\w+\s+"|1\.[^#{]*\{)',
    ".obf": r"(\s*[%#].*\n)*+\s*[XO*.-]{64}\s*[XO*]",
}
_HEAD_LENGTH = 4096
_LINES_SAMPLED = 200


def _text_format(text: str, suffix: str) -> str:
    """A sure sign in the content outranks the extension."""
    head = text[:_HEAD_LENGTH].lstrip("\ufeff")
    for format_suffix, signature in _SIGNATURES.items():
        if re.match(signature, head, re.IGNORECASE):
            return format_suffix
    if suffix in _TEXT_FORMATS and suffix != ".txt":
        return suffix
    sample = (line.partition("#")[0].strip() for line in islice(lines_of(text), _LINES_SAMPLED))
    if not (lines := list(filter(None, sample))) or is_transcript(lines[0]):
        return ".txt"
    if "\0" not in head:
        if any(mark in head for mark in ",;\t|") and spreadsheet.holds_a_table(text):
            return ".csv"
        if suffix == ".txt" or any(map(_holds_a_game, lines)):
            return ".txt"
    raise UnknownFormatError(f"its format is not one of {', '.join([*_TEXT_FORMATS, '.wtb'])}")


def _holds_a_game(line: str) -> bool:
    try:
        return obf.begins_with_a_position(line) or bool(read_line(line).moves)
    except BadGameError:
        return is_transcript(line.split()[0])


def _write_arrays(records: Iterable[GameRecord], stream: BinaryIO, notes: Notes) -> None:
    from outflank.games.reversi.records import npz  # the other formats need no NumPy

    npz.write(records, stream)


class ReversiFiles(GameFiles):
    """The formats of Reversi's programs and servers. The content says which one a file has."""

    record_type = GameRecord
    writers: ClassVar = {
        **GameFiles.writers,
        ".txt": Writer.of(transcripts.write, problem_with=transcripts.problem_with),
        ".sgf": Writer.of(sgf.write),
        ".ggf": Writer.of(ggf.write),
        ".pgn": Writer.of(pgn.write),
        ".wtb": Writer(
            lambda records, stream, notes, path: wthor.write(records, stream, path, notes), wthor.problem_with
        ),
        ".npz": Writer.of(_write_arrays),
    }

    def in_stream(self, stream: io.BufferedReader, path: Path, reading: Reading) -> Numbered:
        suffix = path.suffix.lower()
        with errors_in(str(path)):
            head = stream.peek(_HEAD_LENGTH)
        if wthor.looks_like(head) or (suffix in (".wtb", ".wtd") and (b"\0" in head or not head)):
            return parsed(wthor.split(stream, path), wthor.parse, str(path), reading.notes, reading.on_bad)
        return self.in_text(
            text_in(stream, path, reading.encoding, reading.notes), str(path), reading, suffix
        )

    def in_text(self, text: str, source: str, reading: Reading, suffix: str = "") -> Numbered:
        text = without_fences(text)
        with errors_in(source):
            split, parse = _TEXT_FORMATS[_text_format(text, suffix)]
        if not (yield from parsed(split(text), parse, source, reading.notes, reading.on_bad)):
            raise OutflankError(f"{source} holds no games")


class OtherBoardFiles(GameFiles):
    """Those of Reversi's formats that can hold another board than the usual one."""

    record_type = GameRecord
    writers: ClassVar = {suffix: ReversiFiles.writers[suffix] for suffix in (".jsonl", ".sgf", ".ggf")}

    def in_text(self, text: str, source: str, reading: Reading) -> Numbered:
        text, board = without_fences(text), reading.rules.position_of(reading.rules.start).board
        head = text[:_HEAD_LENGTH].lstrip("\ufeff")
        parsers: dict[str, Callable[..., Record]] = {
            ".json": _parse_json,
            ".ggf": ggf.parse,
            ".sgf": sgf.parse,
        }
        parse: Parser
        if suffix := next((s for s in parsers if re.match(_SIGNATURES[s], head, re.IGNORECASE)), None):
            pieces, parse = _TEXT_FORMATS[suffix][0](text), partial(parsers[suffix], given=board)
        else:
            pieces, parse = transcripts.split_lines(text), partial(transcripts.parse_on, board)
        if not (yield from parsed(pieces, parse, source, reading.notes, reading.on_bad)):
            raise OutflankError(f"{source} holds no games")


EXTENSIONS = tuple(suffix for suffix in ReversiFiles.writers if suffix != ".npz")
"""Of the formats that are both written and read."""


def read_games(
    path: Path, notes: Notes | None = None, on_bad: OnBad | None = None, encoding: str | None = None
) -> Iterator[GameRecord]:
    """As `read`, for what works only with Reversi."""
    for number, record in read(path, default_rules(), notes, on_bad, encoding):
        if on_bad and isinstance(record, GameRecord) and record.start.board is not USUAL:
            on_bad(f"{path}: game {number}: it is a game of {record.rules.spec.title}")
        else:
            yield as_reversi(record, f"{path}: game {number}")


def as_reversi(record: Record, place: str, also: str = "") -> GameRecord:
    if not isinstance(record, GameRecord) or record.start.board is not USUAL:
        usual = "the usual game of Reversi, on 8x8" if isinstance(record, GameRecord) else "Reversi"
        raise OutflankError(
            f"{place} is a game of {record.rules.spec.title}, and this command works only for {usual} {also}".strip()
        )
    return record
