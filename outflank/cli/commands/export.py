"""The extension picks the format: .txt .jsonl .sgf .ggf .pgn .wtb, or .npz for training. Go is written as .sgf or
.jsonl, and any other game as .jsonl. With .py it writes the event's copy of its game file."""

from pathlib import Path

from outflank.cli.games import ByAgent, ByResult, Conversion, selection_of
from outflank.cli.options import Db, Event, Output, SkipBad, StoredRules
from outflank.cli.output import say
from outflank.cli.stored_rules import note_missing_positions, open_event
from outflank.games.records.files import extension_of
from outflank.reports.games import records_of
from outflank.store.database import DEFAULT_DATABASE, Database
from outflank.store.event import StoredEvent
from outflank.support.errors import OutflankError, unknown
from outflank.support.files import check_distinct, replacing


def run(
    output: Output,
    db: Db = DEFAULT_DATABASE,
    event: Event = None,
    agent: ByAgent = None,
    result: ByResult = None,
    skip_bad: SkipBad = False,
    rules: StoredRules = None,
) -> None:
    check_distinct(output, db)
    selection = selection_of(agent, result)
    with Database(db) as database:
        stored = open_event(database, event, rules, "export")
        if output.suffix.lower() == ".py":
            _write_game_file(stored, output)
            return
        note_missing_positions(stored)
        names = [entrant.name for entrant in stored.entrants()]
        if agent is not None and agent not in names:
            raise unknown("agent", agent, names)
        is_pgn = extension_of(output) == ".pgn"  # the one format whose readers expect an event and a date
        games = records_of(stored, names_event=is_pgn, with_times=True)
        records = (record for _, record in games if selection.admits(record))
        Conversion(skip_bad=skip_bad).write(((f"game {record.id}", record) for record in records), output)


def _write_game_file(event: StoredEvent, output: Path) -> None:
    if (source := event.rules.spec.source) is None:
        raise OutflankError(f"event {event.id} is of {event.rules.spec.name}, and so holds no game file")
    if output.exists():
        raise OutflankError(f"{output} is already there; choose another name")
    with replacing(output) as stream:
        stream.write(source)
    say(f"Wrote {output}.")
