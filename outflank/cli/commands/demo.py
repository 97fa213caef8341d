"""MinMax, AlphaBeta, Hash+History and TD each run in a process of their own, refereed by a server."""

from typing import Any

from outflank.cli.events import NewDb, play_event
from outflank.cli.options import Json, with_settings
from outflank.monitor.terminal import has_screen

_AGENTS = ("minmax", "alphabeta", "hash-history", "td")
_GAMES = 4
_PACE_SECONDS = 0.2


@with_settings("games", "seed", "jobs", "pace", "port")
def run(db: NewDb = None, json: Json = False, **settings: Any) -> None:
    defaults = {"jobs": 2, "batch": _GAMES, "pace": _PACE_SECONDS if has_screen() else 0}
    given = {key: value for key, value in settings.items() if value is not None}
    play_event(_AGENTS, None, {"db": db, "watch": True, "json": json, **defaults, **given}, _GAMES)
