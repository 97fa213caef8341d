"""The rules of Reversi in plain Python: the oracle that the kernels are tested against."""

from outflank.rules.clock import TimeControl
from outflank.rules.game import Game, Termination, transcript
from outflank.rules.position import START, Color, IllegalMoveError, Position
from outflank.rules.square import SQUARES, Square

__all__ = [
    "SQUARES",
    "START",
    "Color",
    "Game",
    "IllegalMoveError",
    "Position",
    "Square",
    "Termination",
    "TimeControl",
    "transcript",
]
