"""A SPEC is a name from `outflank agents`, a Python file, a folder of them, exec:COMMAND, gtp:COMMAND,
nboard:COMMAND, remote:NAME, or an adapter with its bot, as in cs2:FOLDER.
Options follow a colon and a label goes in front: deep=alphabeta:depth=8."""

from typing import Annotated, Any

from typer import Argument

from outflank.cli.events import play_event
from outflank.cli.options import OUTPUT, PLAYING, Baselines, Config, Submissions, with_settings
from outflank.event.harness_keys import HARNESS_KEYS
from outflank.event.settings import LADDER_GAMES


@with_settings(
    *OUTPUT,
    *PLAYING,
    "format",
    "rounds",
    "total_games",
    "build_timeout",
    "leave_out_broken",
    "same_draws",
    *HARNESS_KEYS,
)
def run(
    specs: Annotated[list[str] | None, Argument(metavar="SPEC...", help="The agents.")] = None,
    submissions: Submissions = None,
    baselines: Baselines = None,
    config: Config = None,
    **settings: Any,
) -> None:
    given = {"submissions": submissions, **settings}
    play_event(specs or [], config, given, LADDER_GAMES, baselines=baselines or ())
