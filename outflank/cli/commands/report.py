"""It prints standings and a crosstable, and can write them as CSV and as one self-contained page."""

from pathlib import Path
from typing import Annotated

from typer import Option

from outflank.cli.options import Db, Event, Json
from outflank.cli.output import print_json, say
from outflank.reports import games, spreadsheet, terminal
from outflank.reports.standings import results_of
from outflank.store.database import DEFAULT_DATABASE, Database
from outflank.store.event import StoredEvent
from outflank.support.errors import OutflankError
from outflank.support.files import check_distinct, write_text


def run(
    db: Db = DEFAULT_DATABASE,
    event: Event = None,
    game: Annotated[int | None, Option(metavar="N", help="Explain this game instead.")] = None,
    anchor: Annotated[str | None, Option(metavar="NAME", help="The agent whose Elo is 0.")] = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write standings and crosstable here.")] = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Write a page with plots and games here.")
    ] = None,
    json: Json = False,
) -> None:
    if game is not None and (csv or html):
        raise OutflankError("--csv and --html are for a whole event, not for one --game")
    for output in filter(None, (csv, html)):
        check_distinct(output, db)
    with Database(db) as database:
        stored = StoredEvent(database, event)
        if game is not None:
            details = games.details_of(stored, game)
            if json:
                print_json(details)
            else:
                print(games.explained(details, stored.rules))
            return
        results = results_of(stored, anchor)
        if csv:
            text = spreadsheet.as_csv(results)
            write_text(csv, text if text.isascii() else f"\ufeff{text}")  # Excel needs the mark to read UTF-8
            say(f"Wrote {csv}.")
        if html:
            from outflank.reports.page import as_page

            write_text(html, as_page(results, stored))
            say(f"Wrote {html}.")
    if json:
        print_json(results.to_dict())
    else:
        print(terminal.as_text(results, crosstable=True))
