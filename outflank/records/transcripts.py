"""Transcripts, one game a line: `f5d6c3`, or as people type them."""

import re
from collections.abc import Iterable
from typing import BinaryIO

from outflank.records.record import BadGameError, GameRecord, Notes
from outflank.records.replay import read_move, replay
from outflank.rules import START, transcript
from outflank.rules.game import squares_of

_PLAIN = re.compile(r"(?:[a-h][1-8])*+")
_TOKEN = re.compile(
    r"""
      (?P<move> [a-h][1-8](?=\d\d?\.|\D|$) | pass | pa | ps | -- | [a-z]\d++ )
    | \d{1,3}(?!\d)[.):]*+ | [\s,;.|/"'\u2013-]
    | (?P<other> \S{1,30} )
    """,
    re.VERBOSE,
)


def moves_in(text: str) -> bytes:
    """Squares and passes, without move numbers and separators."""
    text = text.lower()
    if _PLAIN.fullmatch(text):
        return squares_of(text)
    moves = bytearray()
    for token in _TOKEN.finditer(text):
        if word := token["move"] or token["other"]:
            moves.append(read_move(word, len(moves) + 1))
    return bytes(moves)


def is_transcript(text: str) -> bool:
    try:
        return bool(moves_in(text))
    except BadGameError:
        return False


def parse(line: str, notes: Notes) -> GameRecord:
    if not (moves := moves_in(line.partition("#")[0])):
        raise BadGameError("it has no moves")
    return replay(moves)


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
