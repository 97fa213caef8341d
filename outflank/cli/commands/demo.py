"""MinMax, AlphaBeta, Hash+History and TD each run in a process of their own, refereed by a server. In 2048
the agents are random, greedy and expectimax. In Go they are the transformer and random, and in any other game
random and mcts."""

from typing import Any

from outflank.cli.events import NewDb, play_event
from outflank.cli.options import Json, with_settings
from outflank.games.spec import DEFAULT_RULES, GO, TWENTY48
from outflank.monitor.terminal import has_screen

_AGENTS = {
    DEFAULT_RULES: ("minmax", "alphabeta", "hash-history", "td"),
    GO: ("transformer", "random"),
    TWENTY48: ("expectimax:depth=2", "expectimax:depth=1", "greedy", "random"),
}
_AGENTS_FOR_ANY_GAME = ("random", "mcts:playouts=10", "mcts:playouts=50")
_GAMES = 4
_PACE_SECONDS = 0.2
_PACES_FOR_LONG_GAMES = {TWENTY48: 0.005, GO: 0.05}


@with_settings("rules", "games", "seed", "jobs", "pace", "port")
def run(db: NewDb = None, json: Json = False, **settings: Any) -> None:
    game = settings["rules"] or DEFAULT_RULES
    pace = _PACES_FOR_LONG_GAMES.get(game, _PACE_SECONDS)
    defaults = {"jobs": 2, "batch": _GAMES, "pace": pace if has_screen() else 0}
    given = {key: value for key, value in settings.items() if value is not None}
    agents = _AGENTS.get(game, _AGENTS_FOR_ANY_GAME)
    play_event(agents, None, {"db": db, "watch": True, "json": json, **defaults, **given}, _GAMES)
