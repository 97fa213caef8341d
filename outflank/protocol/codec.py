"""Messages to msgpack and back. msgspec checks each field against its annotation as it decodes."""

from functools import cache
from typing import Any, Literal

import msgspec
from msgspec import Raw, structs

from outflank.games.look import shape_problem
from outflank.games.wire import Count, Row, TurnRow, Wire
from outflank.protocol import limits
from outflank.protocol.messages import (
    Batch,
    Board,
    Bye,
    Complaint,
    Counting,
    End,
    Fault,
    FromServer,
    Message,
    Moves,
    Ping,
    Refused,
    Reply,
    Scene,
    Start,
    ToServer,
    Turns,
    Update,
    Welcome,
)
from outflank.results.game import Thinking
from outflank.support.text import shorten

_DECODING_ERRORS = (msgspec.MsgspecError, ValueError, RecursionError, OverflowError)
_NIL = Raw(b"\xc0")
_THINKING_FIELDS = {field.name: msgspec.msgpack.Decoder(field.type) for field in structs.fields(Thinking)}
_ITEMS, _TEXT = msgspec.msgpack.Decoder(list[Raw]), msgspec.msgpack.Decoder(str)
_to_server = msgspec.msgpack.Decoder(ToServer)
_ALL_SQUARES = bytes(range(64))

encode = msgspec.msgpack.Encoder().encode


class ProtocolError(Exception):
    """The other end sent something that is not a valid message."""


def _unreadable(error: Exception) -> ProtocolError:
    return ProtocolError(shorten(str(error), 200))


def decode_to_server(data: Any) -> ToServer:
    """An optional remark that is not valid is dropped, so that it cannot cost a move."""
    message: ToServer
    try:
        message = _to_server.decode(data)
    except _DECODING_ERRORS as error:
        if (rest := _without_bad_remarks(data)) is None:
            raise _unreadable(error) from None
        message = rest
    return message


@cache
def decoder_from_server(row_type: Any) -> msgspec.msgpack.Decoder[Any]:
    """It checks only the fields' types, which is enough for the messages of one's own runner."""
    others = Welcome | Refused | Complaint | Bye | Start | Counting | End | Update | Ping
    return msgspec.msgpack.Decoder(others | Turns[row_type])


def decode_from_server(data: Any, wire: Wire | None = None) -> FromServer:
    """Also checks what annotations cannot say. `wire` is that of the game that an agent plays."""
    try:
        message: FromServer = decoder_from_server(wire.row_type if wire else TurnRow).decode(data)
    except _DECODING_ERRORS as error:
        raise _unreadable(error) from None
    problem = None
    if wire and isinstance(message, Turns):
        problem = wire.problem_with(message.turns)
    elif wire and isinstance(message, End) and not all(wire.are_moves(game.moves) for game in message.games):
        problem = "a list of moves holds a number that is not a move"
    elif isinstance(message, Update):
        boards = (*message.boards, *(result.board for result in message.results))
        problem = next(filter(None, map(_problem_with, boards)), None)
        if any(r.board.seats and len(r.places or ()) != len(r.board.sides) for r in message.results):
            problem = "a result needs a place for each seat"
    if problem:
        raise ProtocolError(problem)
    return message


def _problem_with(board: Board) -> str | None:
    if isinstance(board.scene, Scene):
        return shape_problem(board.scene.look) if board.scene.look else None
    if not isinstance(board.moves, bytes) or board.moves.translate(None, _ALL_SQUARES):
        return "a board has neither a scene nor a list of squares"
    return None


def encoded_in_parts(message: FromServer) -> list[bytes]:
    """As one message if that is within the limit, and otherwise as several."""
    data = encode(message)
    if len(data) <= limits.MESSAGE_BYTES or not isinstance(message, Turns | End):  # no other can be so long
        return [data]
    items = message.turns if isinstance(message, Turns) else message.games
    if len(items) == 1:
        return [data]
    half = len(items) // 2
    return [*encoded_in_parts(type(message)(items[:half])), *encoded_in_parts(type(message)(items[half:]))]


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
    except _DECODING_ERRORS:
        return None


def _thinking(raw: Raw) -> Thinking | None:
    items = zip(_THINKING_FIELDS.items(), _valid(_ITEMS, raw) or [], strict=False)
    values = {name: _valid(decoder, item) for (name, decoder), item in items}
    kept = {name: value for name, value in values.items() if value is not None}
    return Thinking(**kept) if kept else None


def _without_bad_remarks(data: Any) -> Moves | Fault | None:
    """None if something else is wrong with the message."""
    message = _valid(_WITH_RAW_REMARKS, data)
    if isinstance(message, _Moves):
        return Moves([Reply(row.game, row.ply, row.move, _thinking(row.thinking)) for row in message.moves])
    if isinstance(message, _Fault):
        texts = (_valid(_TEXT, raw) or "" for raw in (message.reason, message.reply, message.traceback))
        reason, reply, traceback = (shorten(text, limits.TEXT_LENGTH) for text in texts)
        return Fault(message.game, message.ply, message.termination, reason, reply, traceback)
    return None
