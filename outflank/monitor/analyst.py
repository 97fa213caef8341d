"""What the screens ask of a game's champion."""

import threading
from collections.abc import Callable, Mapping
from typing import ClassVar, NamedTuple

from outflank.games.checked_state import CheckedState
from outflank.support.errors import OutflankError


class Hints(NamedTuple):
    """What the champion thinks of a position: as lines of text, as a short note for some moves, and its choice."""

    lines: list[str]
    notes: Mapping[int, str]
    best: int | None = None


class Analyst:
    """Judges the moves of one game for a person. It may be called from any thread, but from one at a time."""

    is_instant: ClassVar[bool] = False
    """Whether it takes only milliseconds, so that it can advise on every move unasked."""
    greeting = ""
    """What the person should know of it at first."""

    def hints(self, state: CheckedState) -> Hints:
        """For a position in which a player is to move."""
        raise NotImplementedError

    def warning(self, state: CheckedState, move: int) -> str | None:
        """Why this legal move is a poor one, or None if it is good enough."""
        raise NotImplementedError


class BackgroundHints:
    """Holds the hints for the last position that was judged. It judges one position at a time, in a thread."""

    def __init__(self) -> None:
        self._last: tuple[CheckedState, Hints] | None = None
        self._thread: threading.Thread | None = None

    def of(self, state: CheckedState, load_analyst: Callable[[], Analyst]) -> Hints | None:
        """None until they are ready, so ask again."""
        is_busy = self._thread is not None and self._thread.is_alive()
        if (last := self._last) and last[0] is state:
            return last[1]
        if not is_busy:
            # A daemon, so that leaving never waits for it.
            self._thread = threading.Thread(target=self._judge, args=[state, load_analyst], daemon=True)
            self._thread.start()
        return None

    def _judge(self, state: CheckedState, load_analyst: Callable[[], Analyst]) -> None:
        try:
            self._last = state, load_analyst().hints(state)
        except OutflankError as error:
            self._last = state, Hints([f"There are no scores: {error}"], {})
