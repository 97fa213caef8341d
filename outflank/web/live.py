"""Following the runners of a database, and passing their boards on to any number of browsers."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from outflank.ladder.runner_files import announcements
from outflank.protocol.connection import Connection, Gone, connect_monitor, updates
from outflank.support.errors import OutflankError
from outflank.support.text import plain
from outflank.views import wording
from outflank.views.frames import Parts, parts_of_look, parts_of_text
from outflank.views.live import Tile, View, last_move_of, scene_of

_MOST_BOARDS = 36
MOST_VIEWERS = 500
_SCAN_SECONDS, _RETRY_SECONDS = 0.25, 5.0
_SECONDS_BETWEEN_MESSAGES, _QUIET_SECONDS = 0.08, 15.0


class Channel:
    """One event's latest message. A viewer that is slow skips to it, and so nothing piles up for a stalled one."""

    def __init__(self) -> None:
        self.message = _message_of(View(), is_running=False)
        self.is_running, self.stopped_at = False, 0.0
        self.changed = asyncio.Event()
        """Set once, and then replaced."""

    def publish(self, message: bytes) -> None:
        self.message, changed, self.changed = message, self.changed, asyncio.Event()
        changed.set()


class Live:
    """Holds a channel for each event, and a thread for each runner, which sees the whole site as one monitor."""

    def __init__(self, path: Path) -> None:
        self._path, self._channels = path, dict[str, Channel]()
        self._closing = threading.Event()
        self._announced: dict[str, tuple[str, str]] = {}
        self.viewers = 0

    def channel(self, key: str) -> Channel:
        return self._channels.get(key) or self._channels.setdefault(key, Channel())

    def any_running(self) -> bool:
        return any(channel.is_running for channel in list(self._channels.values()))

    def start(self) -> None:
        self._loop = asyncio.get_running_loop()
        threading.Thread(target=self._scan, name="outflank-live", daemon=True).start()

    def close(self) -> None:
        self._closing.set()
        for channel in list(self._channels.values()):
            channel.changed.set()

    async def stream(self, key: str) -> AsyncIterator[bytes]:
        channel = self.channel(key)
        self.viewers += 1
        try:
            yield b"retry: 1000\n\n"
            while not self._closing.is_set():
                changed = channel.changed
                yield channel.message
                with suppress(TimeoutError):  # a proxy closes a connection that stays silent
                    async with asyncio.timeout(_QUIET_SECONDS):
                        await changed.wait()
        finally:
            self.viewers -= 1

    def _scan(self) -> None:
        threads: dict[str, threading.Thread] = {}
        tried: dict[str, tuple[str, float]] = {}
        while not self._closing.is_set():
            self._announced = announcements(self._path)
            tried = {key: last for key, last in tried.items() if key in self._announced}
            for key, (endpoint, token) in self._announced.items():
                last_token, when = tried.get(key, ("", 0.0))
                is_due = token != last_token or time.monotonic() > when + _RETRY_SECONDS
                if is_due and not (key in threads and threads[key].is_alive()):
                    tried[key] = token, time.monotonic()
                    threads[key] = threading.Thread(
                        target=self._follow, args=[key, endpoint, token], daemon=True
                    )
                    threads[key].start()
            self._closing.wait(_SCAN_SECONDS)

    def _follow(self, key: str, endpoint: str, token: str) -> None:
        view, channel = View(), self.channel(key)
        with suppress(OutflankError), connect_monitor(endpoint, token=token) as connection:
            connection.receive()
            channel.is_running = True
            try:
                self._relay(connection, view, channel, lambda: self._announced.get(key) == (endpoint, token))
            finally:
                channel.is_running, channel.stopped_at = False, time.monotonic()
                self._publish(channel, _message_of(view, is_running=False))

    def _relay(
        self, connection: Connection, view: View, channel: Channel, is_playing: Callable[[], bool]
    ) -> None:
        """The site's own runner stays connected between uploads, and only takes its announcement back."""
        shown, shown_at = None, 0.0
        for news in updates(connection):
            if isinstance(news, Gone) or self._closing.is_set():
                return
            now = time.monotonic()
            if news:
                view.apply(news, now)
            if not is_playing():
                return
            changes = _changes_in(view)
            if changes != shown and now - shown_at > _SECONDS_BETWEEN_MESSAGES:
                shown, shown_at = changes, now
                self._publish(channel, _message_of(view, is_running=True))

    def _publish(self, channel: Channel, message: bytes) -> None:
        with suppress(RuntimeError):  # the site has just closed
            self._loop.call_soon_threadsafe(channel.publish, message)


def _changes_in(view: View) -> object:
    """It differs after each move and each result, and twice a second while a clock runs."""
    boards = [
        (tile.board.number, tile.board.scene or last_move_of(tile.board), tile.free_at)
        for tile in view.tiles[:_MOST_BOARDS]
    ]
    return boards, [int(2 * side.seconds) for tile in view.tiles for side in tile.board.sides]


def _message_of(view: View, *, is_running: bool) -> bytes:
    """As a server-sent event."""
    parts = Parts()
    boards = [_board(tile, parts, is_running) for tile in view.tiles[:_MOST_BOARDS]]
    message = {"running": is_running, "live": view.live, "boards": boards, "parts": parts.all}
    return b"data: " + msgspec.json.encode(message) + b"\n\n"


def _board(tile: Tile, parts: Parts, is_running: bool) -> dict[str, Any]:
    board, scene = tile.board, scene_of(tile.board)
    is_in_play = is_running and tile.free_at is None
    lines = [*scene.lines, *[""] * len(board.sides)]
    sides = [
        {
            "name": side.name,
            "clock": "" if board.seats and board.seats.is_hidden else wording.clock(side.seconds),
            "toMove": is_in_play and board.seat_to_move == seat,
            "thoughts": ", ".join(filter(None, wording.thoughts(side.thinking, line))),
            "reasoning": side.reasoning or "",
        }
        for seat, (side, line) in enumerate(zip(board.sides, lines, strict=False))
    ]
    return {
        "number": board.number,
        "sides": sides,
        "hasColors": not board.seats,
        "parts": parts.numbers_of(parts_of_look(scene.look) if scene.look else parts_of_text(scene.text)),
        "move": scene.ply - scene.chance_moves,
        "lastMove": scene.last_move,
        "inPlay": is_in_play,
        "result": wording.result_line(tile.result) if tile.result else "",
        "reason": plain(tile.result.reason) if tile.result else "",
    }
