"""The extension picks the format: .txt .jsonl .sgf .ggf .pgn .wtb, or .npz for training. Go is written as .sgf or
.jsonl, and any other game as .jsonl."""

from outflank.cli.games import ByAgent, ByResult, selection_of
from outflank.cli.options import Db, Event, Output, SkipBad
from outflank.cli.records import Conversion
from outflank.games.reversi.records.writing import format_of
from outflank.reports.games import records_of
from outflank.store.database import DEFAULT_DATABASE, Database
from outflank.store.event import StoredEvent
from outflank.support.errors import unknown
from outflank.support.files import check_distinct


def run(
    output: Output,
    db: Db = DEFAULT_DATABASE,
    event: Event = None,
    agent: ByAgent = None,
    result: ByResult = None,
    skip_bad: SkipBad = False,
) -> None:
    check_distinct(output, db)
    selection = selection_of(agent, result)
    with Database(db) as database:
        stored = StoredEvent(database, event)
        names = [entrant.name for entrant in stored.entrants()]
        if agent is not None and agent not in names:
            raise unknown("agent", agent, names)
        is_pgn = format_of(output) == ".pgn"  # the one format whose readers expect an event and a date
        games = records_of(stored, names_event=is_pgn, with_times=True)
        records = (record for _, record in games if selection.admits(record))
        Conversion(skip_bad=skip_bad).write(((f"game {record.id}", record) for record in records), output)
