"""What the commands need of each game beyond its rules. No command asks which game it has; it asks these."""

import pkgutil
from functools import cache

from outflank.cli.game_tools.any_game import GameTools, HiddenGameTools, OwnScoreTools
from outflank.games.rules import Rules
from outflank.games.spec import DEFAULT_RULES, GO, LARGE_REVERSI, SMALL_REVERSI, TWENTY48

# They are named and not imported, since a command needs one of them at most.
_TOOLS = {
    DEFAULT_RULES: "reversi:ReversiTools",
    TWENTY48: "twenty48:Twenty48Tools",
    GO: "go:GoTools",
    SMALL_REVERSI: "reversi:OtherBoardTools",
    LARGE_REVERSI: "reversi:OtherBoardTools",
}


@cache
def tools_for(game: str) -> GameTools:
    """`game` is the `kind` of its rules."""
    kind: type[GameTools] = (
        pkgutil.resolve_name(f"{__name__}.{_TOOLS[game]}") if game in _TOOLS else GameTools
    )
    return kind()


def tools_of(rules: Rules) -> GameTools:
    """The same for a game that has been loaded, whose traits decide which agents can play it."""
    if rules.traits.has_colors:
        return tools_for(rules.kind)
    return HiddenGameTools() if rules.traits.is_hidden else OwnScoreTools()
