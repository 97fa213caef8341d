"""Outflank: tournaments for Reversi programs.

The names in `__all__` are the public Python interface. Everything else may change.
"""

from outflank.agents.interface import Agent, Choice, GameEnd, GameStart, Turn
from outflank.errors import OutflankError
from outflank.rules import Color, Game, IllegalMoveError, Position, Square

__version__ = "0.1.0"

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
    "Square",
    "Turn",
]
