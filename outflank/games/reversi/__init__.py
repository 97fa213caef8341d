"""Reversi in plain Python. The compiled kernels are tested against it."""

from outflank.games.reversi.game import Game, transcript
from outflank.games.reversi.position import START, Position
from outflank.games.reversi.square import SQUARES, Square

__all__ = ["SQUARES", "START", "Game", "Position", "Square", "transcript"]
