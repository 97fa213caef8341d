"""Changes to who takes part in an event that has begun."""

import re
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import structs

from outflank.agents.agent_files import main_file, version_files
from outflank.agents.names import free_name, telling_name, with_unique_names
from outflank.agents.spec import Spec
from outflank.event.entrants import CHANGED, active, enter, file_hash, has_changed, retire, spec_of
from outflank.event.settings import Settings
from outflank.store.rows import Entrant
from outflank.support.errors import OutflankError, unknown
from outflank.support.text import shorten


def _can_grow(settings: Settings) -> bool:
    return settings.format in ("round-robin", "gauntlet") and not settings.sprt


def add(
    entrants: list[Entrant], specs: Sequence[Spec], settings: Settings, say: Callable[[str], None]
) -> set[int]:
    """Appends the agents that are new or changed, and returns their numbers."""
    if not _can_grow(settings):
        kind = "an SPRT" if settings.sprt else f"a {settings.format} event"
        raise OutflankError(f"agents can be added to a round robin or a gauntlet, not to {kind}")
    first_new, playing = len(entrants), active(entrants)
    outdated = [entrant for entrant in playing if has_changed(entrant)]
    for spec in with_unique_names(specs):
        versions = [entrant for entrant in playing if _is_same_agent(spec_of(entrant), spec)]
        if twin := next((entrant for entrant in versions if entrant not in outdated), None):
            say(f"{twin.name} is already in the event, and has not changed.")
            continue
        if versions:
            name = _without_version(versions[0].name)
        else:
            name = spec.name if spec.labelled else telling_name(spec, map(spec_of, playing))
        name = free_name(name, {entrant.name for entrant in entrants}, "-v")
        if spec.kind == "remote" and name != spec.name:
            raise OutflankError(f"the name {spec.name!r} has been used in this event; choose another")
        entrants.append(enter(len(entrants), structs.replace(spec, name=name)))
    for old in outdated:  # its files were overwritten, so it can play no more
        if successor := _successor(spec_of(old), entrants[first_new:]):
            retire(old, successor)
            say(f"{successor.name} replaces {old.name}, whose games are kept.")
    return set(range(first_new, len(entrants)))


def _without_version(name: str) -> str:
    return re.sub(r"-v\d+$", "", name)


def _is_same_agent(old: Spec, new: Spec) -> bool:
    same_label = not new.labelled or _without_version(new.name) == _without_version(old.name)
    return same_label and str(old) == str(new) and main_file(old) == main_file(new)


def _successor(old: Spec, newcomers: list[Entrant]) -> Entrant | None:
    same_file = [new for new in newcomers if main_file(spec_of(new)) == main_file(old)]
    return max(same_file, key=lambda new: _is_same_agent(old, spec_of(new)), default=None)


def withdraw(entrants: list[Entrant], names: Sequence[str]) -> None:
    by_name = {entrant.name: entrant for entrant in entrants if entrant.status != "left_out"}
    for name in names:
        if name not in by_name:
            raise unknown("agent", name, by_name)
        by_name[name].status = "withdrawn"


def check_unchanged(
    entrants: list[Entrant], settings: Settings, database: Path, *, allow_changed: bool
) -> None:
    for entrant in filter(has_changed, active(entrants)):
        spec = spec_of(entrant)
        if allow_changed:
            entrant.file_hash, entrant.note = file_hash(spec), CHANGED
            continue
        db = f"--db {shlex.quote(str(database))}"
        label = f"{_without_version(spec.name)}=" if spec.labelled else ""
        ways = {"start again": "a new event, with the command that began this one"}
        if _can_grow(settings):
            ways = {"enter it as a new version": f"outflank add {shlex.quote(f'{label}{spec}')} {db}"}
        if not settings.sprt:
            ways["go on without it"] = f"outflank withdraw {shlex.quote(entrant.name)} {db}"
        ways["count both as one agent"] = "repeat this command with --allow-changed"
        files = shorten(", ".join(map(str, version_files(spec))) or str(spec), 600)
        raise OutflankError(
            f"a file of {entrant.name} has changed or gone since it was entered ({files}). Put it back, or:"
            + "".join(f"\n  {f'{way}:':<27} {how}" for way, how in ways.items())
        )
