"""A file that has changed enters as a new version, and the old one keeps its games. Agents that are already in
the event, unchanged, are passed over, so a whole folder can be added again."""

from typing import Annotated, Any

from typer import Argument

from outflank.cli.events import explaining_interrupts, finish, specs_from
from outflank.cli.options import RUNNING, AllowChanged, Db, Event, Json, Watch, with_settings
from outflank.execution.console import Console
from outflank.ladder.events import resume_event
from outflank.store.database import DEFAULT_DATABASE


@with_settings(*RUNNING)
def run(
    specs: Annotated[list[str], Argument(metavar="SPEC...", help="The agents to add.")],
    db: Db = DEFAULT_DATABASE,
    event: Event = None,
    allow_changed: AllowChanged = False,
    watch: Watch = False,
    json: Json = False,
    **settings: Any,
) -> None:
    added, console = specs_from(specs), Console(watch=watch)
    with explaining_interrupts():
        number = resume_event(db, event, console, settings, added=added, allow_changed=allow_changed)
    finish(db, number, as_json=json)
