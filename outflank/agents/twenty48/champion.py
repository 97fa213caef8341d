"""The strongest built-in agent for 2048."""

import numpy as np

from outflank.agents.interface import Choice, Turn
from outflank.agents.twenty48.expectimax import Expectimax, ranks_in
from outflank.agents.twenty48.tables.catalog import SETS
from outflank.agents.twenty48.tables.folder import open_set
from outflank.agents.twenty48.tables.lookup import NO_TABLE, look_up
from outflank.games.twenty48.board import DIRECTIONS, Direction
from outflank.games.twenty48.position import Position
from outflank.support.errors import OutflankError


class Champion(Expectimax):
    """Plays a table's move wherever one covers the board, and searches elsewhere.

    `tables` is small or large, and by default the largest set that is built. A table's move has its chance as score.
    """

    default_depth = 5

    def __init__(
        self, depth: int | None = None, time: float | None = None, tables: str | None = None
    ) -> None:
        super().__init__(depth, time)
        if tables not in (None, *SETS):
            raise OutflankError(f"tables must be small or large, not {tables!r}")
        self.tables = open_set(tables)

    def choose(self, turn: Turn[Position, Direction]) -> Choice:
        chances = np.empty(4)
        if look_up(self.tables.records, ranks_in(turn.position), False, chances) == NO_TABLE:
            return super().choose(turn)
        return Choice(DIRECTIONS[chances.argmax()], score=float(chances.max()))
