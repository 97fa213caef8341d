"""They play no more games, and those that they have played still count in the ratings. A student stays out,
whatever they hand in or upload, until --undo. It also works while the event is being played."""

from typing import Annotated

from typer import Argument, Option

from outflank.cli.options import Db, Event
from outflank.cli.output import say
from outflank.ladder.events import withdraw_from_event
from outflank.store.database import DEFAULT_DATABASE


def run(
    names: Annotated[list[str], Argument(metavar="NAME...", help="As in the standings.")],
    db: Db = DEFAULT_DATABASE,
    event: Event = None,
    undo: Annotated[bool, Option("--undo", help="Let them take part again.")] = False,
) -> None:
    number = withdraw_from_event(db, event, names, undo=undo)
    if undo:
        say(f"Readmitted {', '.join(names)} to event {number}. Unless it is running, use `outflank resume`.")
    else:
        say(f"Withdrew {', '.join(names)} from event {number}.")
