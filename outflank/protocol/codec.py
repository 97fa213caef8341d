"""Messages to msgpack and back. msgspec checks each field against its annotation as it decodes."""

from typing import Any

import msgspec

from outflank.protocol.messages import End, FromServer, ToServer, Turns, Update
from outflank.protocol.remarks import DECODING_ERRORS, without_bad_remarks
from outflank.support.text import shorten

_to_server = msgspec.msgpack.Decoder(ToServer)
_from_server = msgspec.msgpack.Decoder(FromServer)
_ALL_SQUARES = bytes(range(64))

encode = msgspec.msgpack.Encoder().encode


class ProtocolError(Exception):
    """The other end sent something that is not a valid message."""


def _decode(decoder: msgspec.msgpack.Decoder[Any], data: Any) -> Any:
    try:
        return decoder.decode(data)
    except DECODING_ERRORS as error:
        raise ProtocolError(shorten(str(error), 200)) from None


def decode_to_server(data: Any) -> ToServer:
    """An optional remark that is not valid is dropped, so that it cannot cost a move."""
    message: ToServer
    try:
        message = _decode(_to_server, data)
    except ProtocolError:
        if (rest := without_bad_remarks(data)) is None:
            raise
        message = rest
    return message


def decode_from_server(data: Any) -> FromServer:
    """Also checks what annotations cannot say."""
    message: FromServer = _decode(_from_server, data)
    move_lists: list[bytes] = []
    if isinstance(message, Turns):
        for turn in message.turns:
            if turn.black & turn.white or turn.legal & (turn.black | turn.white) or not turn.legal:
                raise ProtocolError("a turn's bitboards overlap, or it has no legal move")
            move_lists.append(turn.moves)
    elif isinstance(message, End):
        move_lists = [game.moves for game in message.games]
    elif isinstance(message, Update):
        move_lists = [board.moves for board in (*message.boards, *(r.board for r in message.results))]
    if b"".join(move_lists).translate(None, _ALL_SQUARES):
        raise ProtocolError("a list of moves holds a number that is not a square")
    return message
