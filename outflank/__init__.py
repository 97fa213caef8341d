"""Outflank: tournaments for Reversi programs.

The names in `__all__` are the public Python interface. Everything else may change.
"""

from importlib import import_module

from outflank import moved
from outflank.version import __version__

moved.keep_former_modules()

TYPE_CHECKING = False  # importing `typing` would double the time before the command can answer Ctrl-C
if TYPE_CHECKING:
    from outflank.agents.interface import Agent, Choice, GameEnd, GameStart, Resignation, Turn, Unavailable
    from outflank.agents.mcts import MCTS
    from outflank.agents.outside.program import Program
    from outflank.api import Results, Standing, add_agents, load_results, run_ladder
    from outflank.games.look import Cell, Look
    from outflank.games.reversi import Game, Position, Square
    from outflank.games.reversi.observations import arrays_of
    from outflank.games.state import State
    from outflank.games.terms import Color, IllegalMoveError
    from outflank.learning.environments import pettingzoo_env
    from outflank.learning.environments.vector import VectorEnv
    from outflank.support.errors import OutflankError

__all__ = [
    "MCTS",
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
    "Program",
    "Resignation",
    "Results",
    "Square",
    "Standing",
    "State",
    "Turn",
    "Unavailable",
    "VectorEnv",
    "__version__",
    "add_agents",
    "arrays_of",
    "load_results",
    "pettingzoo_env",
    "run_ladder",
]
_NAMES_BY_MODULE = {
    "agents.interface": ("Agent", "Choice", "GameEnd", "GameStart", "Resignation", "Turn", "Unavailable"),
    "agents.mcts": ("MCTS",),
    "agents.outside.program": ("Program",),
    "api": ("Results", "Standing", "add_agents", "load_results", "run_ladder"),
    "games.look": ("Cell", "Look"),
    "games.reversi": ("Game", "Position", "Square"),
    "games.reversi.observations": ("arrays_of",),
    "games.state": ("State",),
    "games.terms": ("Color", "IllegalMoveError"),
    "learning.environments": ("pettingzoo_env",),
    "learning.environments.vector": ("VectorEnv",),
    "support.errors": ("OutflankError",),
}


def __getattr__(name: str) -> object:
    """Each name is imported on first use: every agent's process imports this package, and none needs the ladder."""
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            found = globals()[name] = getattr(import_module(f"outflank.{module}"), name)
            return found
    raise AttributeError(f"module 'outflank' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
