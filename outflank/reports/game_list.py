"""The results of all an event's games in one array, which a million games can be searched in at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from outflank.games.terms import Termination
from outflank.store.damage import decoding
from outflank.store.event import StoredEvent
from outflank.store.rows import Outline

RESULT_FILTERS = {
    "win": "The agent won",
    "loss": "The agent lost",
    "draw": "A draw",
    "black": "Black won",
    "white": "White won",
    "forfeit": "Forfeited",
}
_TERMINATIONS = list(Termination)
_FORFEITS = [at for at, termination in enumerate(_TERMINATIONS) if termination.is_forfeit]
_ROW = np.dtype(
    [
        *(("number", "i8"), ("black", "i4"), ("white", "i4"), ("result", "i1")),
        *(("margin", "f8"), ("counted", "f8"), ("termination", "i1"), ("ended", "f8")),
    ]
)


class GameList:
    """Holds in `rows` each game's number, players, result, margin, termination and time, in the order they ended."""

    def __init__(self, event: StoredEvent) -> None:
        with decoding(f"the games of event {event.id}"):
            pages = [np.array(page, _ROW) for page in event.games.result_pages(_TERMINATIONS)]
        rows = np.concatenate([np.empty(0, _ROW), *pages])
        pages.clear()
        self.rows: NDArray[Any] = rows[np.argsort(rows["ended"], kind="stable")]

    def matching(self, agent: int | None, opponent: int | None, result: str) -> NDArray[np.intp]:
        """Places in `rows`, the latest first. `result` is empty or one of `RESULT_FILTERS`."""
        black, white, results = self.rows["black"], self.rows["white"], self.rows["result"]
        wanted = np.ones(len(self.rows), bool)
        for player in (agent, opponent):
            if player is not None:
                wanted &= (black == player) | (white == player)
        own = np.zeros_like(results) if agent is None else np.where(black == agent, results, -results)
        if result in ("win", "loss"):
            wanted &= own == (1 if result == "win" else -1)
        elif result == "forfeit":
            wanted &= np.isin(self.rows["termination"], _FORFEITS) & (own <= 0)
        elif result:
            wanted &= results == {"black": 1, "draw": 0, "white": -1}[result]
        return np.flatnonzero(wanted)[::-1]

    def outlines(self, places: NDArray[np.intp]) -> list[Outline]:
        """Without their moves."""
        return [
            Outline(number, black, white, result, _margin(margin), _TERMINATIONS[termination], None, "")
            for number, black, white, result, margin, _, termination, _ in self.rows[places].tolist()
        ]


def _margin(stored: float) -> float | None:
    if np.isnan(stored):
        return None
    return int(stored) if stored.is_integer() else stored
