"""MinMax, AlphaBeta, Hash+History and TD each run in a process of their own, refereed by a server. In 2048
the agents are random, greedy and expectimax. In Go they are the transformer and random, and in any other game
random and mcts, or only random if information is hidden."""

from typing import Any

from outflank.cli.events import play_event
from outflank.cli.game_tools import tools_for, tools_of
from outflank.cli.options import Json, NewDb, with_settings
from outflank.games.registry import open_rules
from outflank.monitor.terminal import has_screen

_GAMES = 4


@with_settings("rules", "games", "seed", "jobs", "pace", "port")
def run(db: NewDb = None, json: Json = False, **settings: Any) -> None:
    rules = open_rules(settings["rules"])
    # With options, a game's usual agents may not play it.
    has_options = rules.spec.options and rules.kind == rules.spec.name and rules.traits.has_colors
    tools = tools_for(rules.spec.title) if has_options else tools_of(rules)
    defaults = {"jobs": 2, "batch": _GAMES, "pace": tools.demo_pace if has_screen() else 0}
    given = {key: value for key, value in settings.items() if value is not None}
    play_event(tools.demo_agents, None, {"db": db, "watch": True, "json": json, **defaults, **given}, _GAMES)
