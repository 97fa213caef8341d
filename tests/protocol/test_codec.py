from functools import partial

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outflank.games.registry import default_rules
from outflank.games.reversi.wire import ReversiTurnRow
from outflank.protocol import limits, zmtp
from outflank.protocol.codec import ProtocolError, decode_from_server, decode_to_server, encode
from outflank.protocol.messages import Fault, Hello, Moves, Ready, Reply, Turns
from outflank.results.game import Thinking

TO_SERVER = [
    Hello(1, "reversi", "agent", "bot"),
    Ready([1, 2]),
    Moves([Reply(1, 0, 37), Reply(2, 59, 63, Thinking(1.5, 3, 100, [37, 43]))]),
    Fault(1, None, "crash", "why"),
]
TURNS = Turns([ReversiTurnRow(1, 0, 1 << 63, 2, 4, b"\x25", 1.0)])


def test_messages_survive_the_wire():
    assert [decode_to_server(encode(message)) for message in TO_SERVER] == TO_SERVER
    assert decode_from_server(encode(TURNS), default_rules().wire) == TURNS


def test_the_wire_is_plain_msgpack_that_may_grow():
    assert msgpack.unpackb(encode(Ready([1]))) == {"type": "ready", "games": [1]}
    grown = {"type": "moves", "moves": [[1, 0, 37, None, "later"]], "later": 1}
    assert decode_to_server(msgpack.packb(grown)) == Moves([Reply(1, 0, 37)])


@pytest.mark.parametrize("bad", [
    {"type": "moves", "moves": [[1, 0, "f5"]]},
    {"type": "moves", "moves": [[1, 0, True]]},
    {"type": "moves", "moves": [[-1, 0, 1]]},
    {"type": "moves", "moves": [[1, 0, None, [float("nan")]]]},
    {"type": "moves", "moves": [[1, 0, msgpack.ExtType(1, b"x")]]},
    {"type": "ready", "games": [1] * (limits.BATCH + 1)},
    {"type": "welcome"},
    [],
])  # fmt: skip
def test_a_bad_field_is_refused(bad):
    with pytest.raises(ProtocolError):
        decode_to_server(msgpack.packb(bad))


@pytest.mark.parametrize(("sent", "kept"), [
    ([1.5, 3, 100, None], Thinking(1.5, 3, 100)),
    ([float("nan"), 3], Thinking(depth=3)),
    ([1.5, 3, 1e6, [37]], Thinking(1.5, 3, None, [37])),
    ([None, -1, msgpack.ExtType(1, b"x"), ["f5"]], None),
    ([2, None, None, [37] * 65], Thinking(2.0)),
    ("deep thoughts", None),
])  # fmt: skip
def test_a_bad_remark_is_dropped_and_the_moves_are_kept(sent, kept):
    message = {"type": "moves", "moves": [[1, 0, 37, sent], [2, 0, 19, [0.5]], [3, 0, 44]]}
    assert decode_to_server(msgpack.packb(message)) == Moves(
        [Reply(1, 0, 37, kept), Reply(2, 0, 19, Thinking(0.5)), Reply(3, 0, 44)]
    )


def test_a_bad_text_does_not_cost_a_resignation():
    message = {
        "type": "fault",
        "game": 1,
        "ply": 0,
        "termination": "resign",
        "reason": None,
        "traceback": "x" * 9000,
    }
    fault = decode_to_server(msgpack.packb(message))
    assert (fault.termination, fault.reason, len(fault.traceback)) == ("resign", "", limits.TEXT_LENGTH)


@settings(max_examples=500)
@given(st.sampled_from([*TO_SERVER, TURNS]), st.integers(0, 60), st.integers(0, 3), st.binary(max_size=4))
def test_a_mutated_message_is_refused_or_valid(message, at, dropped, added):
    data = encode(message)
    for decode in (
        decode_to_server,
        decode_from_server,
        partial(decode_from_server, wire=default_rules().wire),
    ):
        try:
            decoded = decode(data[:at] + added + data[at + dropped :])
        except ProtocolError:
            continue
        assert decode(encode(decoded)) == decoded


@given(st.lists(st.integers(0, 700).map(bytes), max_size=5), st.integers(1, 300))
def test_frames_are_whole_however_the_bytes_arrive(messages, step):
    stream, reader = zmtp.handshake(b"DEALER") + b"".join(map(zmtp.frame, messages)), zmtp.Reader()
    assert [
        message for at in range(0, len(stream), step) for message in reader.feed(stream[at : at + step])
    ] == messages
    assert reader.is_ready


def test_an_oversized_frame_is_refused_by_its_header():
    with pytest.raises(ProtocolError, match="at most"):
        zmtp.Reader().feed(zmtp.handshake(b"DEALER") + b"\x02" + (limits.MESSAGE_BYTES + 1).to_bytes(8))
