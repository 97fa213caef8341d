"""A transposition table: AlphaBeta that remembers positions, to answer them at once or to try their best move first."""

from math import inf
from typing import NamedTuple

from outflank.agents.interface import AnyTurn, Choice
from outflank.agents.textbook.alphabeta import AlphaBeta
from outflank.agents.textbook.search import Result
from outflank.games.state import State

_MOST_ENTRIES = 200_000


class Entry(NamedTuple):
    """What a search to `depth` showed of a position: its value lies from `lowest` to `highest`."""

    depth: int
    lowest: float
    highest: float
    best: Result


class Hash(AlphaBeta):
    """Holds the table for the move in hand."""

    def __init__(self, depth: int | None = None, time: float | None = None) -> None:
        super().__init__(depth, time)
        self.table: dict[object, Entry] = {}

    def choose(self, turn: AnyTurn) -> Choice:
        self.table.clear()
        return super().choose(turn)

    def moves(self, state: State) -> list[int]:
        entry = self.table.get(_key_of(state))
        return sorted(super().moves(state), key=lambda move: not entry or move != entry.best.move)

    def search(self, state: State, depth: int, alpha: float = -inf, beta: float = inf) -> Result:
        if depth == 0:
            return super().search(state, depth, alpha, beta)
        entry = self.table.get(key := _key_of(state))
        if (
            entry
            and entry.depth >= depth
            and (entry.lowest >= beta or entry.highest <= alpha or entry.lowest == entry.highest)
        ):
            self.has_seen_everything = False  # the entry does not say
            return entry.best
        best = super().search(state, depth, alpha, beta)
        if entry or len(self.table) < _MOST_ENTRIES:
            lowest, highest = (
                -inf if best.value <= alpha else best.value,
                inf if best.value >= beta else best.value,
            )
            self.table[key] = Entry(depth, lowest, highest, best)
        return best


def _key_of(state: State) -> object:
    """A state that cannot be hashed gets a key that is never found again."""
    try:
        hash(state)
    except TypeError:
        return object()
    return state
