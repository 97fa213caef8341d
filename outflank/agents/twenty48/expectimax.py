"""The agent that only searches."""

import numpy as np

from outflank.agents.interface import Agent, Choice, Turn
from outflank.agents.timing import checked_time, fair_share
from outflank.agents.twenty48.rules import Ranks
from outflank.agents.twenty48.search import MOST_DEPTH, search_moves
from outflank.agents.twenty48.searcher import Method, shared_searcher
from outflank.games.twenty48.board import DIRECTIONS, Direction, ranks_of
from outflank.games.twenty48.position import Position
from outflank.support.options import in_range

# A good game is so long, and nobody knows when it will end.
_MOVES_LEFT = 20_000


def ranks_in(position: Position) -> Ranks:
    return np.array(ranks_of(position.tiles), np.uint8)


class Expectimax(Agent):
    """Searches to `depth`, or for `time` seconds a move. With both, or under a clock, it stops at the first limit."""

    default_depth = 3

    def __init__(self, depth: int | None = None, time: float | None = None) -> None:
        self.seconds = checked_time(time)
        if depth is None:
            depth = self.default_depth if time is None else MOST_DEPTH
        self.depth = in_range("depth", depth, 0, MOST_DEPTH)
        self._searcher = shared_searcher()
        self._method: Method = search_moves

    def choose(self, turn: Turn[Position, Direction]) -> Choice:
        limits = [limit for limit in (self.seconds, fair_share(turn, _MOVES_LEFT)) if limit is not None]
        found = self._searcher.search(
            ranks_in(turn.position), self.depth, min(limits, default=None), self._method
        )
        return Choice(DIRECTIONS[found.move], depth=found.depth, nodes=found.nodes)
