"""Reading an agent's message again, after it was refused, without those optional remarks that are not valid."""

from typing import Any, Literal

import msgspec
from msgspec import Raw, structs

from outflank.games.wire import Count, Row
from outflank.protocol import limits
from outflank.protocol.messages import Batch, Fault, Message, Moves, Reply
from outflank.results.game import Thinking
from outflank.support.text import shorten

DECODING_ERRORS = (msgspec.MsgspecError, ValueError, RecursionError, OverflowError)
_NIL = Raw(b"\xc0")
_THINKING_FIELDS = {field.name: msgspec.msgpack.Decoder(field.type) for field in structs.fields(Thinking)}
_ITEMS, _TEXT = msgspec.msgpack.Decoder(list[Raw]), msgspec.msgpack.Decoder(str)


class _Reply(Row):
    game: Count
    ply: Count
    move: int
    thinking: Raw = _NIL


class _Moves(Message, tag="moves"):
    moves: Batch[_Reply]


class _Fault(Message, tag="fault"):
    game: Count
    ply: Count | None
    termination: Literal["illegal", "crash", "resign"]
    reason: Raw = _NIL
    reply: Raw = _NIL
    traceback: Raw = _NIL


_WITH_RAW_REMARKS = msgspec.msgpack.Decoder(_Moves | _Fault)


def _valid(decoder: msgspec.msgpack.Decoder[Any], data: Any) -> Any:
    try:
        return decoder.decode(data)
    except DECODING_ERRORS:
        return None


def _thinking(raw: Raw) -> Thinking | None:
    items = zip(_THINKING_FIELDS.items(), _valid(_ITEMS, raw) or [], strict=False)
    values = {name: _valid(decoder, item) for (name, decoder), item in items}
    kept = {name: value for name, value in values.items() if value is not None}
    return Thinking(**kept) if kept else None


def without_bad_remarks(data: Any) -> Moves | Fault | None:
    """None if something else is wrong with the message."""
    message = _valid(_WITH_RAW_REMARKS, data)
    if isinstance(message, _Moves):
        return Moves([Reply(row.game, row.ply, row.move, _thinking(row.thinking)) for row in message.moves])
    if isinstance(message, _Fault):
        texts = (_valid(_TEXT, raw) or "" for raw in (message.reason, message.reply, message.traceback))
        reason, reply, traceback = (shorten(text, limits.TEXT_LENGTH) for text in texts)
        return Fault(message.game, message.ply, message.termination, reason, reply, traceback)
    return None
