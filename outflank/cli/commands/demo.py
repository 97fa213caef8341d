"""MinMax, AlphaBeta, Hash+History and TD each run in a process of their own, refereed by a server. In another
game the agents are random and mcts."""

from typing import Any

from outflank.cli.events import NewDb, play_event
from outflank.cli.options import Json, with_settings
from outflank.games.spec import DEFAULT_RULES
from outflank.monitor.terminal import has_screen

_AGENTS = ("minmax", "alphabeta", "hash-history", "td")
_AGENTS_FOR_ANY_GAME = ("random", "mcts:playouts=10", "mcts:playouts=50")
_GAMES = 4
_PACE_SECONDS = 0.2


@with_settings("rules", "games", "seed", "jobs", "pace", "port")
def run(db: NewDb = None, json: Json = False, **settings: Any) -> None:
    defaults = {"jobs": 2, "batch": _GAMES, "pace": _PACE_SECONDS if has_screen() else 0}
    given = {key: value for key, value in settings.items() if value is not None}
    agents = _AGENTS if settings["rules"] in (None, DEFAULT_RULES) else _AGENTS_FOR_ANY_GAME
    play_event(agents, None, {"db": db, "watch": True, "json": json, **defaults, **given}, _GAMES)
