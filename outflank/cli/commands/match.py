"""Figures are from A's side. With --sprt the exit code is 0 if A passed, 1 if it failed, and 3 if the games
ran out first."""

from typing import Annotated, Any

from typer import Argument

from outflank.cli.events import play_event
from outflank.cli.options import OUTPUT, PLAYING, TESTING, Config, with_settings
from outflank.event.settings import MATCH_GAMES


@with_settings(*OUTPUT, *PLAYING, *TESTING, "debug")
def run(
    specs: Annotated[list[str] | None, Argument(metavar="A B", help="The two agents.")] = None,
    config: Config = None,
    **settings: Any,
) -> None:
    play_event(specs or [], config, settings, MATCH_GAMES, is_match=True)
