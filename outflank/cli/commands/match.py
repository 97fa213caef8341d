"""Figures are from A's side. With --sprt the exit code is 0 if A passed, 1 if it failed, and 3 if the games
ran out first."""

from typing import Annotated, Any

from typer import Argument

from outflank.cli.events import NewDb, play_event
from outflank.cli.options import PLAYING, TESTING, Config, Json, Watch, with_settings
from outflank.event.settings import MATCH_GAMES


@with_settings(*PLAYING, *TESTING)
def run(
    specs: Annotated[list[str] | None, Argument(metavar="A B", help="The two agents.")] = None,
    config: Config = None,
    db: NewDb = None,
    watch: Watch = False,
    json: Json = False,
    **settings: Any,
) -> None:
    given = {"db": db, "watch": watch, "json": json, **settings}
    play_event(specs or [], config, given, MATCH_GAMES, is_match=True)
