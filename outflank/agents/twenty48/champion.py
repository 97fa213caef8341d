"""The strongest built-in agent for 2048."""

from functools import partial

import numpy as np

from outflank.agents.interface import Choice, Turn
from outflank.agents.twenty48.expectimax import Expectimax, ranks_in
from outflank.agents.twenty48.tables.catalog import SETS
from outflank.agents.twenty48.tables.folder import built_size, open_set
from outflank.agents.twenty48.tables.lookup import NO_TABLE, NO_TABLES, look_up
from outflank.agents.twenty48.tables.network import NO_NETWORK, shipped
from outflank.agents.twenty48.tables.network_search import search_with_network
from outflank.games.twenty48.board import DIRECTIONS, Direction
from outflank.games.twenty48.position import Position
from outflank.support.errors import OutflankError


class Champion(Expectimax):
    """Plays a table's move wherever one covers the board, and searches elsewhere.

    `tables` is small, large or none, and by default the largest set that is built. With none, the network that
    estimates them takes their place. A solved table's move has its chance as score.
    """

    default_depth = 5

    def __init__(
        self, depth: int | None = None, time: float | None = None, tables: str | None = None
    ) -> None:
        super().__init__(depth, time)
        if tables not in (None, "none", *SETS):
            raise OutflankError(f"tables must be small, large or none, not {tables!r}")
        wanted = tables or self.machine_default()
        size = next((size for size in SETS if size == wanted), None)
        self.tables, self.network = (open_set(size), NO_NETWORK) if size else (NO_TABLES, shipped())
        self._method = partial(search_with_network, self.network.records)

    @staticmethod
    def machine_default() -> str:
        return built_size() or "none"

    def choose(self, turn: Turn[Position, Direction]) -> Choice:
        chances = np.empty(4)
        if look_up(self.tables.records, ranks_in(turn.position), False, chances) == NO_TABLE:
            return super().choose(turn)
        return Choice(DIRECTIONS[chances.argmax()], score=float(chances.max()))
