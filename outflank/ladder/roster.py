"""Changes to who takes part in an event that has begun."""

import shlex
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import structs

from outflank.agents.names import free_name, with_unique_names
from outflank.agents.spec import Spec
from outflank.errors import OutflankError, unknown
from outflank.ladder.entrants import active, enter, file_hash, has_changed, main_file, retire, spec_of
from outflank.ladder.settings import Settings
from outflank.store.rows import Entrant


def add(
    entrants: list[Entrant], specs: Sequence[Spec], settings: Settings, say: Callable[[str], None]
) -> set[int]:
    """Appends the agents that are new or changed, and returns their numbers."""
    if settings.format not in ("round-robin", "gauntlet") or settings.sprt:
        kind = "an SPRT" if settings.sprt else f"a {settings.format} event"
        raise OutflankError(f"agents can be added to a round robin or a gauntlet, not to {kind}")
    earlier, newcomers = list(entrants), set()
    for spec in with_unique_names(specs):
        versions = [entrant for entrant in active(earlier) if _is_same_agent(spec_of(entrant), spec)]
        if twin := next((entrant for entrant in versions if not has_changed(entrant)), None):
            say(f"{twin.name} is already in the event, and has not changed.")
            continue
        name = free_name(spec.name, {entrant.name for entrant in entrants}, "-v")
        if spec.kind == "remote" and name != spec.name:
            raise OutflankError(f"the name {spec.name!r} has been used in this event; choose another")
        newcomers.add(len(entrants))
        entrants.append(enter(len(entrants), structs.replace(spec, name=name)))
        # A version whose file was overwritten can play no more.
        for old in active(earlier):
            if main_file(spec_of(old)) == main_file(spec) and has_changed(old):
                retire(old, name)
                say(f"{name} replaces {old.name}, whose games are kept.")
    return newcomers


def _is_same_agent(old: Spec, new: Spec) -> bool:
    same_label = not new.labelled or new.name == old.name
    return same_label and str(old) == str(new) and main_file(old) == main_file(new)


def withdraw(entrants: list[Entrant], names: Sequence[str]) -> None:
    by_name = {entrant.name: entrant for entrant in entrants if entrant.status != "left_out"}
    for name in names:
        if name not in by_name:
            raise unknown("agent", name, by_name)
        by_name[name].status = "withdrawn"


def check_unchanged(entrants: list[Entrant], database: Path, *, allow_changed: bool) -> None:
    for entrant in filter(has_changed, active(entrants)):
        spec = spec_of(entrant)
        if allow_changed:
            entrant.file_hash, entrant.note = file_hash(spec), "its file changed during the event"
            continue
        db = f"--db {shlex.quote(str(database))}"
        raise OutflankError(
            f"the file of {entrant.name} ({main_file(spec) or spec}) has changed or gone since it was entered. "
            "Put the old file back, or:\n"
            f"  enter it as a new version:  outflank add {shlex.quote(str(spec))} {db}\n"
            f"  go on without it:           outflank withdraw {shlex.quote(entrant.name)} {db}\n"
            "  count both as one agent:    repeat this command with --allow-changed"
        )
