"""JSON Lines, Outflank's own format. It holds everything that a record can."""

import json
import re
from collections.abc import Iterable
from typing import BinaryIO

import msgspec

from outflank.records.record import NESTING, BadGameError, GameRecord, Notes
from outflank.records.replay import apply_result, replay
from outflank.records.splitting import too_deep
from outflank.records.transcripts import moves_in
from outflank.rules import START, Color, Position, Termination, transcript

_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[][{}]')
_WORDS = ("winner", "termination")


class _Line(msgspec.Struct):
    moves: str
    id: str | int | None = None
    black: str | None = None
    white: str | None = None
    winner: Color | None = None
    margin: float | None = None
    termination: Termination | None = None
    start: str | None = None
    tags: dict[str, str] = {}


def parse(text: str, notes: Notes) -> GameRecord:
    _check_depth(text)
    if not text.startswith("{"):
        raise BadGameError('each line must be one JSON object, as in {"moves": "f5d6"}')
    try:
        fields = msgspec.json.decode(text)
        fields |= {key: fields[key].strip().lower() for key in _WORDS if isinstance(fields.get(key), str)}
        line = msgspec.convert(fields, _Line)
        start = Position.parse(line.start) if line.start else START
        others = {key: value for key, value in fields.items() if key not in _Line.__struct_fields__}
        tags = {key: value if isinstance(value, str) else json.dumps(value) for key, value in others.items()}
    except (msgspec.MsgspecError, ValueError) as error:
        raise BadGameError(str(error)) from None
    except RecursionError:
        raise too_deep() from None
    record = replay(moves_in(line.moves), start)
    record.id = "" if line.id is None else str(line.id)
    record.black, record.white, record.tags = line.black or "", line.white or "", tags | line.tags
    if line.termination is Termination.NORMAL and record.termination is not Termination.NORMAL:
        raise BadGameError(
            f"its termination is normal, but the game is not over after move {len(record.moves)}"
        )
    lead = {Color.BLACK: 1, Color.WHITE: -1, None: None}[line.winner]
    apply_result(record, f"{line.winner} won", lead, line.termination, notes)
    if line.termination not in (None, Termination.UNFINISHED, record.termination):
        raise BadGameError(f"its termination is {line.termination}, but it names no winner")
    if line.margin not in (None, record.margin) and line.winner is record.winner:
        notes.add("the recorded margin differs from the board's, which was kept")
    return record


def _check_depth(text: str) -> None:
    if text.count("[") + text.count("{") > NESTING:
        depth = 0
        for token in _STRING_OR_BRACKET.findall(text):
            if (depth := depth + (token in "[{") - (token in "]}")) > NESTING:
                raise too_deep()


def write(records: Iterable[GameRecord], stream: BinaryIO, notes: Notes) -> None:
    for record in records:
        fields: dict[str, object] = {
            "id": record.id,
            "black": record.black,
            "white": record.white,
            "moves": transcript(record.moves),
            "winner": record.winner,
            "margin": record.margin,
            "termination": record.termination,
        }
        if record.start != START:
            fields["start"] = str(record.start)
        if record.tags:
            fields["tags"] = record.tags
        stream.write(f"{json.dumps(fields)}\n".encode())
