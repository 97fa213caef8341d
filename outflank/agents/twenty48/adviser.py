"""The champion as a person's adviser."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from outflank.agents.twenty48.expectimax import ranks_in
from outflank.agents.twenty48.search import MOST_DEPTH
from outflank.agents.twenty48.searcher import Searcher
from outflank.agents.twenty48.tables import folder
from outflank.agents.twenty48.tables.lookup import NO_TABLE, NO_TABLES, NOT_COVERED, Tables, look_up
from outflank.agents.twenty48.tables.network import NO_NETWORK, Network, shipped
from outflank.agents.twenty48.tables.network_search import search_with_network
from outflank.games.twenty48.advice import Advice
from outflank.games.twenty48.board import DIRECTIONS, Direction
from outflank.games.twenty48.position import Position
from outflank.support.options import in_range

# A small tile that takes the largest one's corner costs about 14 of the search's units, and so leaves a worth of 0.3.
_UNITS_TO_NOTHING = 20


class ChampionAdviser:
    """Holds the tables, or else the network, and the depth behind its advice.

    Where a table covers a move, the move's worth is its share of the best chance. Elsewhere the search
    estimates it, from how far the move's value falls below the best one's.
    """

    def __init__(self, tables: Tables, depth: int, network: Network = NO_NETWORK) -> None:
        self._tables, self._network, self._searcher = tables, network, Searcher()
        self._depth = in_range("depth", depth, 1, MOST_DEPTH)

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
            best, worth = self._searched(position, self._estimated_best(position))
            chances = self._chances_to_last(position) if all_chances else {}
            return Advice(_best_first(worth, best), chances, horizon=self._depth + 1)
        chances = {move: float(stored[move]) for move in legal if stored[move] != NOT_COVERED}
        best = max(chances, key=chances.__getitem__)
        worth = self._searched(position, best)[1] if len(chances) < len(legal) else {}
        worth |= {move: chance / chances[best] for move, chance in chances.items()}
        return Advice(_best_first(worth, best), chances, goal=1 << int(self._tables.records[table]["goal"]))

    def _estimated_best(self, position: Position) -> Direction | None:
        if self._network is NO_NETWORK:
            return None
        method = partial(search_with_network, self._network.records)
        return DIRECTIONS[self._searcher.search(ranks_in(position), self._depth, method=method).move]

    def _searched(
        self, position: Position, best: Direction | None = None
    ) -> tuple[Direction, dict[Direction, float]]:
        """The best move, which is the search's unless one is given, and the worth of each."""
        found = self._searcher.search(ranks_in(position), self._depth)
        best = DIRECTIONS[found.move] if best is None else best
        losses = (found.gains[best] - found.gains) / (_UNITS_TO_NOTHING * self._searcher.record["unit"])
        return best, {
            DIRECTIONS[move]: float(np.clip(1 - losses[move], 0, 1)) for move in position.legal_moves
        }

    def _chances_to_last(self, position: Position) -> dict[Direction, float]:
        searcher = self._survival_searcher
        gains = searcher.search(ranks_in(position), self._depth).gains
        risks = gains / searcher.record["dead_end"]
        return {DIRECTIONS[move]: float(np.clip(1 - risks[move], 0, 1)) for move in position.legal_moves}


def with_built_tables(depth: int, say: Callable[[str], None]) -> ChampionAdviser:
    if size := folder.built_size():
        return ChampionAdviser(folder.open_set(size), depth)
    say(f"The advice is an estimate. It has exact chances after `{folder.COMMAND}`.")
    return ChampionAdviser(NO_TABLES, depth, shipped())


def _best_first(worth: dict[Direction, float], best: Direction) -> dict[Direction, float]:
    return {move: worth[move] for move in sorted(worth, key=lambda move: (move != best, -worth[move], move))}
