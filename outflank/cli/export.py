"""The extension picks the format: .txt .jsonl .sgf .ggf .pgn or .wtb."""

from outflank.cli.options import Db, Event, Output, SkipBad
from outflank.cli.records import Conversion
from outflank.files import check_distinct
from outflank.ladder.reports.games import records_of
from outflank.store.database import DEFAULT_DATABASE, Database
from outflank.store.event import StoredEvent


def run(output: Output, db: Db = DEFAULT_DATABASE, event: Event = None, skip_bad: SkipBad = False) -> None:
    check_distinct(output, db)
    with Database(db) as database:
        records = records_of(StoredEvent(database, event))
        Conversion(skip_bad=skip_bad).write(((f"game {record.id}", record) for _, record in records), output)
