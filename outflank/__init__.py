"""Outflank: tournaments for Reversi programs.

The names in `__all__` are the public Python interface. Everything else may change.
"""

from typing import TYPE_CHECKING

from outflank.agents.interface import Agent, Choice, GameEnd, GameStart, Resignation, Turn
from outflank.errors import OutflankError
from outflank.rules import Color, Game, IllegalMoveError, Position, Square
from outflank.version import __version__

if TYPE_CHECKING:
    from outflank.api import Results, Standing, load_results, run_ladder

__all__ = [
    "Agent",
    "Choice",
    "Color",
    "Game",
    "GameEnd",
    "GameStart",
    "IllegalMoveError",
    "OutflankError",
    "Position",
    "Resignation",
    "Results",
    "Square",
    "Standing",
    "Turn",
    "__version__",
    "load_results",
    "run_ladder",
]


def __getattr__(name: str) -> object:
    """Every agent's process imports this package, and none of them needs the ladder."""
    if name not in __all__:
        raise AttributeError(f"module 'outflank' has no attribute {name!r}")
    from outflank import api

    return getattr(api, name)
