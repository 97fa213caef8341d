"""A SPEC is a name from `outflank agents`, a Python file, a folder of them, exec:COMMAND, gtp:COMMAND,
nboard:COMMAND or remote:NAME. Options follow a colon and a label goes in front: deep=alphabeta:depth=8."""

from typing import Annotated, Any

from typer import Argument

from outflank.cli.events import Config, NewDb, play_event
from outflank.cli.options import PLAYING, Json, Watch, with_settings
from outflank.event.settings import LADDER_GAMES


@with_settings(*PLAYING, "format", "rounds")
def run(
    specs: Annotated[list[str] | None, Argument(metavar="SPEC...", help="The agents.")] = None,
    config: Config = None,
    db: NewDb = None,
    watch: Watch = False,
    json: Json = False,
    **settings: Any,
) -> None:
    play_event(specs or [], config, {"db": db, "watch": watch, "json": json, **settings}, LADDER_GAMES)
