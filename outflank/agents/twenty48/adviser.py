"""The champion as a person's adviser."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from outflank.agents.twenty48.expectimax import ranks_in
from outflank.agents.twenty48.search import MOST_DEPTH
from outflank.agents.twenty48.searcher import Searcher
from outflank.agents.twenty48.tables import folder
from outflank.agents.twenty48.tables.lookup import NO_TABLE, NO_TABLES, NOT_COVERED, Tables, look_up
from outflank.games.twenty48.advice import Advice
from outflank.games.twenty48.board import DIRECTIONS, Direction
from outflank.games.twenty48.position import Position
from outflank.support.options import in_range


class ChampionAdviser:
    """Holds the tables and the depth behind its advice.

    Where a table covers a move, the move's worth is its share of the best chance. Elsewhere the search gives the
    worth, on a scale from 0 for the end of the game to 1 for the best move.
    """

    def __init__(self, tables: Tables, depth: int) -> None:
        self._tables, self._depth, self._searcher = (
            tables,
            in_range("depth", depth, 1, MOST_DEPTH),
            Searcher(),
        )

    @cached_property
    def _survival_searcher(self) -> Searcher:
        """To it all boards are worth the same, so it only avoids the end of the game."""
        searcher = Searcher()
        searcher.record["line_values"] = 0
        return searcher

    def advise(self, position: Position, *, all_chances: bool = True) -> Advice:
        legal, stored = [DIRECTIONS[move] for move in position.legal_moves], np.empty(4)
        table = look_up(self._tables.records, ranks_in(position), True, stored)
        if table == NO_TABLE:
            worth = self._values(self._searcher, position)
            best = max(legal, key=worth.__getitem__)
            worth = {move: max(0.0, worth[move]) / worth[best] if worth[best] > 0 else 1.0 for move in legal}
            chances = self._values(self._survival_searcher, position) if all_chances else {}
            return Advice(_best_first(worth, best), chances, horizon=self._depth + 1)
        chances = {move: float(stored[move]) for move in legal if stored[move] != NOT_COVERED}
        best = max(chances, key=chances.__getitem__)
        worth = {move: chance / chances[best] for move, chance in chances.items()}
        if len(chances) < len(legal):
            values = self._values(self._searcher, position)
            for move in set(legal) - set(chances):
                worth[move] = float(np.clip(values[move] / values[best], 0, 1)) if values[best] > 0 else 1.0
        return Advice(_best_first(worth, best), chances, goal=1 << int(self._tables.records[table]["goal"]))

    def _values(self, searcher: Searcher, position: Position) -> dict[Direction, float]:
        """0 is the end of the game, and 1 is the board as it stands."""
        gains = searcher.search(ranks_in(position), self._depth).gains
        loss_at_the_end = searcher.record["root"] - searcher.record["dead_end"]
        return {DIRECTIONS[move]: float(1 + gains[move] / loss_at_the_end) for move in position.legal_moves}


def with_built_tables(depth: int, say: Callable[[str], None]) -> ChampionAdviser:
    if folder.built_size():
        return ChampionAdviser(folder.open_set(None), depth)
    say(f"The advice comes from the search alone. It is better after `{folder.COMMAND}`.")
    return ChampionAdviser(NO_TABLES, depth)


def _best_first(worth: dict[Direction, float], best: Direction) -> dict[Direction, float]:
    return {move: worth[move] for move in sorted(worth, key=lambda move: (move != best, -worth[move], move))}
