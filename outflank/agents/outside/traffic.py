"""The lines between a local agent's process and its engine, on their way to the referee.

The referee needs them before a forfeit, because it does not wait for a process that is out of time.
"""

import sys
import time
from collections import deque
from collections.abc import Callable

from outflank.protocol import limits
from outflank.protocol.messages import EngineLine, EngineLines
from outflank.support.text import shorten

PATIENCE_SECONDS = 0.005
"""An engine that answers sooner has its lines passed on together, with the move."""
_LINE_LENGTH = 2000
_IN_ONE_MESSAGE = 100
_MOST_WHILE_LOADING = 10_000


class Traffic:
    """Holds the lines that were not yet passed on. Until `connect` it only collects them."""

    def __init__(self) -> None:
        self.unsent: deque[EngineLine] = deque(maxlen=limits.EXCHANGES_KEPT)
        self._send: Callable[[EngineLines], None] | None = None
        self._is_traced = False

    def keep_every_line(self) -> None:
        self._is_traced, self.unsent = True, deque(maxlen=_MOST_WHILE_LOADING)

    def connect(self, send: Callable[[EngineLines], None]) -> None:
        self._send = send
        self.flush()

    def note(self, text: str, *, is_to_engine: bool) -> None:
        now = time.time()
        self.unsent.append(EngineLine(now, is_to_engine, shorten(text, _LINE_LENGTH)))
        if self._is_traced and self._send is None:  # an engine that never starts has only its log
            print(">" if is_to_engine else "<", text, file=sys.stderr)
        if now - self.unsent[0].time > PATIENCE_SECONDS or len(self.unsent) >= _IN_ONE_MESSAGE:
            self.flush()

    @property
    def is_due(self) -> bool:
        return bool(self.unsent) and self._send is not None

    def flush(self) -> None:
        while self.unsent and self._send:
            count = min(len(self.unsent), _IN_ONE_MESSAGE)
            self._send(EngineLines([self.unsent.popleft() for _ in range(count)]))


TRAFFIC = Traffic()
"""A process has one agent, and so at most one engine at a time."""
