"""The keys `opening` and `thinking` of a record in JSON."""

from contextlib import suppress
from typing import Any

import msgspec

from outflank.games.records.record import MoveDetails, Record


class _Entry(msgspec.Struct, omit_defaults=True):
    number: int
    seconds: float | None = None
    score: float | None = None
    depth: int | None = None
    nodes: int | None = None
    line: Any = None


def thinking_fields(record: Record) -> dict[str, Any]:
    entries = [
        _Entry(ply + 1, d.seconds, d.score, d.depth, d.nodes, record.for_json(d.line) if d.line else None)
        for ply, d in sorted(record.thinking.items())
    ]
    return {"opening": record.opening, "thinking": msgspec.to_builtins(entries)}


def take_thinking(record: Record, fields: dict[str, Any]) -> None:
    """Removes the keys that it reads. One of another form, such as an opening's name, stays to become a tag."""
    if type(opening := fields.get("opening")) is int and 0 <= opening <= len(record.moves):
        record.opening = fields.pop("opening")
    with suppress(msgspec.ValidationError, KeyError, ValueError):
        entries = msgspec.convert(fields["thinking"], list[_Entry])
        if all(1 <= entry.number <= len(record.moves) for entry in entries):
            record.thinking = {entry.number - 1: _details(entry, record) for entry in entries}
            del fields["thinking"]


def _details(entry: _Entry, record: Record) -> MoveDetails:
    if isinstance(entry.line, str):
        line = record.rules.moves_of(entry.line)
    else:
        line = msgspec.convert(entry.line or [], list[int])
    if not record.rules.wire.are_moves(line):
        raise ValueError("a line holds something that is no move")
    return MoveDetails(entry.seconds, entry.score, entry.depth, entry.nodes, line)
