"""OBF: one position a line, with exact scores for its moves. Each becomes a game that has no moves yet."""

import re
from collections.abc import Iterator
from typing import TextIO

from outflank.records.record import BadGameError, GameRecord, Notes
from outflank.records.replay import read_move, replay
from outflank.records.splitting import filled_lines
from outflank.rules import Position
from outflank.text import shorten

_SCORE = re.compile(r"(?:(\w+)\s*:\s*)?([+-]?\d{1,2})")


def split(text: TextIO) -> Iterator[str]:
    return filled_lines(text, comment=("%", "#"))


def read_position(text: str) -> Position:
    try:
        return Position.parse(text.replace("*", "X").replace(".", "-"))
    except ValueError as error:
        squares = len("".join(text.split())) - 1
        size = f"its board has {squares} squares; " if squares in (16, 36, 100) else ""
        raise BadGameError(f"{size}{error}") from None


def parse(line: str, notes: Notes) -> GameRecord:
    board, *entries = (part.strip() for part in line.partition("%")[0].split(";"))
    record = replay(b"", read_position(board))
    scores = []
    for entry in filter(None, entries):
        if not (match := _SCORE.fullmatch(entry)):
            raise BadGameError(f"{shorten(entry, 30)!r} is not a scored move, such as G8:+18")
        if match[1]:
            replay([read_move(match[1], 1)], record.start)
        scores.append(f"{match[1].lower() + ':' if match[1] else ''}{int(match[2]):+d}")
    if scores:
        record.tags["scores"] = " ".join(scores)
    return record
