"""The champion's scores for the position that a screen shows, worked out in a thread."""

import threading
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeAlias

from outflank.games.checked_state import CheckedState
from outflank.support.errors import OutflankError


class MoveScores(NamedTuple):
    """A position's scores: as lines of text, and as a short note for each move."""

    lines: list[str]
    notes: Mapping[int, str]


Scorer: TypeAlias = Callable[[CheckedState], MoveScores]


class BackgroundScores:
    """Holds the scores of the last position that was scored. It scores one position at a time."""

    def __init__(self) -> None:
        self._last: tuple[CheckedState, MoveScores] | None = None
        self._thread: threading.Thread | None = None

    def of(self, state: CheckedState, scorer: Scorer) -> MoveScores | None:
        """None until they are ready, so ask again."""
        is_busy = self._thread is not None and self._thread.is_alive()
        if (last := self._last) and last[0] is state:
            return last[1]
        if not is_busy:
            # A daemon, so that leaving never waits for it.
            self._thread = threading.Thread(target=self._score, args=[state, scorer], daemon=True)
            self._thread.start()
        return None

    def _score(self, state: CheckedState, scorer: Scorer) -> None:
        try:
            self._last = state, scorer(state)
        except OutflankError as error:
            self._last = state, MoveScores([f"There are no scores: {error}"], {})
