"""The server in this process, where a test can choose the moment."""

import socket
from pathlib import Path

import pytest
import zmq

from outflank.execution.console import Console
from outflank.execution.executor import server_for
from outflank.games.registry import default_rules
from outflank.ladder.open_event import _OpenEvent, open_settings
from outflank.server.tcp_transport import AddressInUseError, TcpTransport
from outflank.store.database import Database
from outflank.store.event import StoredEvent


def test_a_taken_port_is_known_as_such_whatever_errno_says(monkeypatch):
    bind = zmq.Socket.bind

    def bind_with_errno_overwritten(*arguments):
        try:
            bind(*arguments)
        except zmq.ZMQError:
            raise zmq.ZMQError(zmq.EAGAIN) from None

    monkeypatch.setattr(zmq.Socket, "bind", bind_with_errno_overwritten)
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        zmq.Context() as context,
        pytest.raises(AddressInUseError),
    ):
        TcpTransport(context, f"tcp://127.0.0.1:{taken.getsockname()[1]}", None, 8)


def test_a_game_that_ends_in_a_tick_while_someone_joins_leaves_each_seat_one_game(monkeypatch):
    settings = open_settings({"port": 0, "move_time": 1}, None)
    with (
        server_for(settings, default_rules()) as server,
        Database(Path("outflank.db"), create=True) as database,
    ):
        event = StoredEvent(database, database.add_event("key", {}, [(None, "")], default_rules()))
        open_event = _OpenEvent(server, event, settings, None, Console(quiet=True))
        monkeypatch.setattr(server.lobby, "is_present", lambda seat: True)
        seats = [server.lobby.seat_newcomer(name) for name in "ab"]
        server.has_news = True
        open_event.step()

        def tick(status):
            server.referee.lost(seats[0], "ran out of time")
            seats.append(server.lobby.seat_newcomer("c"))
            server.has_news = True

        with monkeypatch.context() as patch:
            patch.setattr(type(server), "tick_is_due", True)
            patch.setattr(server, "tick", tick)
            open_event.step()
        open_event.step()
        open_event.recorder.writer.close()
        assert [len(seat.sides) for seat in seats] == [1, 1, 0]
