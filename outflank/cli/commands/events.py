"""Each has a number, which other commands take as --event. Deleting one removes its games, its submissions and its
logs for good."""

from pathlib import Path
from typing import Annotated, Any

import typer

from outflank.cli.options import Db, Event, Json
from outflank.cli.output import print_json, say
from outflank.event.progress import summary_of
from outflank.event.settings import changed, stored_settings
from outflank.ladder.events import delete_event
from outflank.store.database import DEFAULT_DATABASE, Database
from outflank.store.event import StoredEvent
from outflank.support.errors import OutflankError
from outflank.support.tables import table
from outflank.support.text import counted, plain


def run(
    db: Db = DEFAULT_DATABASE,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="Give an event this title.")] = None,
    event: Event = None,
    delete: Annotated[int | None, typer.Option(metavar="N", help="Delete this event, after asking.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Delete without asking.")] = False,
    json: Json = False,
) -> None:
    if delete is not None:
        if title is not None or event is not None:
            raise OutflankError("--delete N takes neither --title nor --event")
        _delete(db, delete, is_confirmed=yes)
    with Database(db) as database:
        if title is not None:
            stored = StoredEvent(database, event)
            stored.change_settings(
                {"title": changed(stored_settings(stored.settings), {"title": title}).title}
            )
        numbers = database.event_numbers() if event is None else [event]
        rows = [_summary(StoredEvent(database, number)) for number in numbers]
    if json:
        print_json(rows)
    elif not rows:
        say(f"{db} holds no events.")
    else:
        cells = [
            [
                str(r["event"]),
                r["created"][:10],
                r["title"],
                r["rules"],
                f"{r['games']:,}",
                f"{r['games_left']:,}",
            ]
            for r in rows
        ]
        print(table(["Event", "Began", "Title", "Rules", "Games", "Left"], cells, left={1, 2, 3}))


def _summary(event: StoredEvent) -> dict[str, Any]:
    with event.database.transaction(writing=False):  # a runner may be adding games
        return summary_of(event)


def _delete(path: Path, number: int, *, is_confirmed: bool) -> None:
    with Database(path) as database:
        event = StoredEvent(database, number)
        try:
            summary = _summary(event)
            what = f"{summary['title']}, with {counted(summary['games'], 'game')}"
        except OutflankError:  # damage is a reason to delete it
            what = "which is damaged"
    try:
        is_confirmed = is_confirmed or typer.confirm(plain(f"Delete event {number} ({what})?"), err=True)
    except typer.Abort:
        raise OutflankError("nothing was deleted; to delete without being asked, give --yes") from None
    if not is_confirmed:
        say("Nothing was deleted.")
        raise typer.Exit(1)
    delete_event(path, number)
    say(f"Deleted event {number}.")
