"""From specs to entrants and back, and the files whose hashes tie an entrant to one version of an agent."""

import hashlib
import os
from pathlib import Path

import msgspec

from outflank.agents.outside.command import find_program
from outflank.agents.spec import Spec
from outflank.errors import OutflankError
from outflank.files import open_binary
from outflank.ladder.settings import Settings
from outflank.rules import TimeControl
from outflank.store.rows import Entrant

_REPLACED_BY = "replaced by "


def spec_of(entrant: Entrant) -> Spec:
    return msgspec.convert(entrant.spec, Spec)


def enter(number: int, spec: Spec) -> Entrant:
    return Entrant(number, spec.name, msgspec.to_builtins(spec), file_hash(spec))


def active(entrants: list[Entrant]) -> list[Entrant]:
    return [entrant for entrant in entrants if entrant.status == "active"]


def retire(old: Entrant, successor: str) -> None:
    old.status, old.note = "withdrawn", f"{_REPLACED_BY}{successor}"


def newest_version(entrant: Entrant, entrants: list[Entrant]) -> Entrant:
    successor = next((e for e in entrants if entrant.note == f"{_REPLACED_BY}{e.name}"), None)
    return newest_version(successor, entrants) if successor else entrant


def time_control_of(spec: Spec, settings: Settings) -> TimeControl:
    own = TimeControl.of(spec.move_time, spec.clock)
    return own if own.is_timed else settings.time_control


def named_files(spec: Spec) -> list[Path]:
    """The agent's own file first, then the files that its command or its options name."""
    words = [*spec.command, *map(str, spec.options.values())]
    found = [spec.folder / word for word in words if os.path.isfile(spec.folder / word)]  # noqa: PTH113
    return [spec.file, *found] if spec.file else found


def main_file(spec: Spec) -> Path | None:
    """Its Python file, its program or script, or its weights."""
    if files := named_files(spec):
        return files[0]
    program = find_program(spec.command[0], spec.folder) if spec.command else None
    return Path(program) if program else None


def file_hash(spec: Spec) -> str | None:
    if (path := main_file(spec)) is None or not path.is_file():
        return None
    try:
        with open_binary(path) as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OutflankError:
        return None


def has_changed(entrant: Entrant) -> bool:
    return entrant.file_hash is not None and file_hash(spec_of(entrant)) != entrant.file_hash
