"""They play no more games, and those that they have played still count in the ratings."""

from typing import Annotated

from typer import Argument

from outflank.cli.options import Db, Event
from outflank.cli.output import say
from outflank.ladder.events import withdraw_from_event
from outflank.store.database import DEFAULT_DATABASE


def run(
    names: Annotated[list[str], Argument(metavar="NAME...", help="As in the standings.")],
    db: Db = DEFAULT_DATABASE,
    event: Event = None,
) -> None:
    number = withdraw_from_event(db, event, names)
    say(f"Withdrew {', '.join(names)} from event {number}.")
