"""Outflank: tournaments for Reversi programs.

The names in `__all__` are the public Python interface. Everything else may change.
"""

from importlib import import_module

from outflank import moved
from outflank.version import __version__

moved.keep_former_modules()

TYPE_CHECKING = False  # importing `typing` would double the time before the command can answer Ctrl-C
if TYPE_CHECKING:
    from outflank.agents.interface import Agent, Choice, GameEnd, GameStart, Resignation, Turn
    from outflank.api import Results, Standing, load_results, run_ladder
    from outflank.games.look import Cell, Look
    from outflank.games.reversi import Game, Position, Square
    from outflank.games.state import State
    from outflank.games.terms import Color, IllegalMoveError
    from outflank.support.errors import OutflankError

__all__ = [
    "Agent",
    "Cell",
    "Choice",
    "Color",
    "Game",
    "GameEnd",
    "GameStart",
    "IllegalMoveError",
    "Look",
    "OutflankError",
    "Position",
    "Resignation",
    "Results",
    "Square",
    "Standing",
    "State",
    "Turn",
    "__version__",
    "load_results",
    "run_ladder",
]


def __getattr__(name: str) -> object:
    """Each name is imported on first use: every agent's process imports this package, and none needs the ladder."""
    if name in __all__:
        for module in (
            "support.errors",
            "games.terms",
            "games.state",
            "games.look",
            "games.reversi",
            "agents.interface",
            "api",
        ):
            if (found := getattr(import_module(f"outflank.{module}"), name, None)) is not None:
                globals()[name] = found
                return found
    raise AttributeError(f"module 'outflank' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
