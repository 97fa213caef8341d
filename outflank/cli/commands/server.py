"""Each two agents that are connected play colour-swapped pairs, and every game is stored."""

from typing import Annotated, Any

from typer import Option

from outflank.cli.events import finish
from outflank.cli.options import CLOCKS, NETWORK, Db, Json, with_settings
from outflank.execution.console import Console
from outflank.ladder.open_event import open_settings, serve
from outflank.store.database import DEFAULT_DATABASE


@with_settings("title", "rules", "openings", "seed", "pace", *CLOCKS, *NETWORK)
def run(
    games: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Stop after N games in all. [100 a pairing, until Ctrl-C]"),
    ] = None,
    db: Db = DEFAULT_DATABASE,
    json: Json = False,
    **settings: Any,
) -> None:
    finish(db, serve(open_settings(settings, games), games, db, Console()), as_json=json)
