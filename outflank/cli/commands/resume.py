"""Each scheduled game counts exactly once, however the event was stopped."""

from typing import Any

from outflank.cli.events import explaining_interrupts, finish
from outflank.cli.options import AllowChanged, Db, Event, Json, Watch, with_settings
from outflank.event.settings import RUNNING
from outflank.execution.console import Console
from outflank.ladder.events import resume_event
from outflank.store.database import DEFAULT_DATABASE


@with_settings(*RUNNING, "total_games", "sandbox")
def run(
    db: Db = DEFAULT_DATABASE,
    event: Event = None,
    allow_changed: AllowChanged = False,
    watch: Watch = False,
    json: Json = False,
    **settings: Any,
) -> None:
    with explaining_interrupts():
        number = resume_event(db, event, Console(watch=watch), settings, allow_changed=allow_changed)
    finish(db, number, as_json=json)
