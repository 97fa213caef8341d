"""The results of all an event's games in one array, which a million games can be searched in at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from outflank.games.terms import COLORS, Color, Termination
from outflank.results.game import Outline
from outflank.store.damage import decoding
from outflank.store.event import StoredEvent

RESULT_FILTERS = {
    "win": "The agent won",
    "loss": "The agent lost",
    "draw": "A draw",
    **{color.value: f"{color.title()} won" for color in COLORS},
    "forfeit": "Forfeited",
}
_TERMINATIONS = list(Termination)
_FORFEITS = [at for at, termination in enumerate(_TERMINATIONS) if termination.is_forfeit]


def _row_type(seats: int) -> np.dtype[Any]:
    return np.dtype(
        [
            *(("number", "i8"), ("players", "i4", (seats,)), ("places", "i1", (seats,))),
            *(("margin", "f8"), ("counted", "f8"), ("termination", "i1"), ("ended", "f8")),
        ]
    )


class GameList:
    """Holds in `rows` each game's number, players, places, margin, termination and time, in the order they ended."""

    def __init__(self, event: StoredEvent) -> None:
        row = _row_type(event.player_count)
        flat = np.dtype(
            f"i8,{'i4,' * event.player_count}{'i1,' * event.player_count}f8,f8,i1,f8"
        )  # as SQL gives a row
        with decoding(f"the games of event {event.id}"):
            pages = [np.array(page, flat).view(row) for page in event.games.result_pages(_TERMINATIONS)]
        rows = np.concatenate([np.empty(0, row), *pages])
        pages.clear()
        self.rows: NDArray[Any] = rows[np.argsort(rows["ended"], kind="stable")]

    def matching(self, agent: int | None, opponent: int | None, result: str) -> NDArray[np.intp]:
        """Indexes of `rows`, the latest first. `result` is empty or one of `RESULT_FILTERS`."""
        players, places = self.rows["players"], self.rows["places"]
        wanted = np.ones(len(self.rows), bool)
        for player in (agent, opponent):
            if player is not None:
                wanted &= (players == player).any(axis=1)
        is_decisive = ((places == 1).sum(axis=1) == 1) & (places.shape[1] > 1)
        has_lost = ((players == agent) & (places > 1)).any(axis=1)
        has_won = ((players == agent) & (places == 1)).any(axis=1) & is_decisive
        if result == "win":
            wanted &= has_won
        elif result == "loss":
            wanted &= has_lost
        elif result == "forfeit":
            wanted &= np.isin(self.rows["termination"], _FORFEITS) & (
                has_lost | (agent is None or places.shape[1] == 1)
            )
        elif result == "draw":
            wanted &= ~is_decisive & ~has_lost
        elif result:
            wanted &= is_decisive & (places[:, COLORS.index(Color(result)) % places.shape[1]] == 1)
        return np.flatnonzero(wanted)[::-1]

    def outlines(self, chosen: NDArray[np.intp]) -> list[Outline]:
        """Without their moves."""
        return [
            Outline(
                number,
                tuple(players.tolist()),
                tuple(places.tolist()),
                _margin(margin),
                _TERMINATIONS[ending],
            )
            for number, players, places, margin, _, ending, _ in self.rows[chosen].tolist()
        ]


def _margin(stored: float) -> float | None:
    if np.isnan(stored):
        return None
    return int(stored) if stored.is_integer() else stored
