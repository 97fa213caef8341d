"""Messages to msgpack and back. msgspec checks each field against its annotation as it decodes."""

from functools import cache
from typing import Any

import msgspec

from outflank.games.look import shape_problem
from outflank.games.wire import Wire
from outflank.protocol import limits
from outflank.protocol.messages import (
    Board,
    Bye,
    Complaint,
    Counting,
    End,
    FromServer,
    Ping,
    Refused,
    Scene,
    Start,
    ToServer,
    Turns,
    Update,
    Welcome,
)
from outflank.protocol.remarks import DECODING_ERRORS, without_bad_remarks
from outflank.support.text import shorten

_to_server = msgspec.msgpack.Decoder(ToServer)
_ANY_GAME = Wire()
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
    except DECODING_ERRORS as error:
        if (rest := without_bad_remarks(data)) is None:
            raise _unreadable(error) from None
        message = rest
    return message


@cache
def decoder_from_server(row_type: Any) -> msgspec.msgpack.Decoder[Any]:
    """It checks only the fields' types, which is enough for the messages of one's own runner."""
    others = Welcome | Refused | Complaint | Bye | Start | Counting | End | Update | Ping
    return msgspec.msgpack.Decoder(others | Turns[row_type])


def decode_from_server(data: Any, wire: Wire = _ANY_GAME) -> FromServer:
    """Also checks what annotations cannot say. `wire` is that of the game that an agent plays."""
    try:
        message: FromServer = decoder_from_server(wire.row_type).decode(data)
    except DECODING_ERRORS as error:
        raise _unreadable(error) from None
    problem = None
    if isinstance(message, Turns):
        problem = wire.problem_with(message.turns)
    elif isinstance(message, End) and not all(wire.are_moves(game.moves) for game in message.games):
        problem = "a list of moves holds a number that is not a move"
    elif isinstance(message, Update):
        boards = (*message.boards, *(result.board for result in message.results))
        problem = next(filter(None, map(_problem_with, boards)), None)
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
