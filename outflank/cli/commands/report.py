"""It prints standings and a crosstable, and can write them as CSV and as one self-contained page."""

from pathlib import Path
from typing import Annotated

from typer import Option

from outflank.cli.events import write_pages
from outflank.cli.options import Db, Event, Feedback, Json, StoredRules
from outflank.cli.output import print_json, say
from outflank.cli.stored_rules import note_missing_positions, open_event
from outflank.event.public import PublicEvent
from outflank.reports import agent_text, games, spreadsheet, terminal
from outflank.reports.agent import AgentReports
from outflank.reports.grades import has_grades
from outflank.reports.standings import results_of
from outflank.store.database import DEFAULT_DATABASE, Database
from outflank.support.errors import OutflankError
from outflank.support.files import check_distinct, write_text


def run(
    db: Db = DEFAULT_DATABASE,
    event: Event = None,
    game: Annotated[int | None, Option(metavar="N", help="Explain this game instead.")] = None,
    agent: Annotated[
        str | None, Option(metavar="NAME", help="Show this agent's results, forfeits and log instead.")
    ] = None,
    anchor: Annotated[str | None, Option(metavar="NAME", help="The agent whose Elo is 0.")] = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write standings and crosstable here.")] = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Write a page with plots and games here.")
    ] = None,
    feedback: Feedback = None,
    rules: StoredRules = None,
    json: Json = False,
) -> None:
    if game is not None and agent is not None:
        raise OutflankError("give either --game or --agent")
    if (game is not None or agent is not None) and (csv or html or feedback):
        one = "--game" if agent is None else "--agent"
        raise OutflankError(f"--csv, --html and --feedback are for a whole event, not for one {one}")
    for output in filter(None, (csv, html, feedback)):
        check_distinct(output, db)
    with Database(db) as database:
        stored = open_event(database, event, rules, "report")
        if game is not None:
            if json:
                print_json(games.details_of(stored, game))
            else:
                print(games.explained(stored, game))
            return
        if agent is not None:
            reports = AgentReports(stored)
            entrant = reports.find(agent)
            if json:
                print_json(reports.of(entrant).to_dict())
            else:
                print(agent_text.as_text(reports, entrant))
            return
        results = results_of(stored, anchor)
        if csv:
            spreadsheet.write_csv(csv, spreadsheet.as_csv(results))
            say(f"Wrote {csv}.")
        if html or feedback:
            note_missing_positions(stored)
        if html:
            from outflank.reports.page import as_page

            write_text(html, as_page(PublicEvent(database, stored.id), anchor))
            say(f"Wrote {html}.")
            if has_grades(stored):
                say(
                    "It shows every student's graded games, so it is for you alone. --feedback writes their pages."
                )
        if feedback:
            write_pages(stored, feedback)
    if json:
        print_json(results.to_dict())
    else:
        print(terminal.as_text(results, crosstable=True, database=db))
