"""From specs to entrants and back, and the hash that ties an entrant to one version of an agent."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import msgspec

from outflank.agents.agent_files import version_files
from outflank.agents.spec import Spec
from outflank.event.settings import Settings
from outflank.games.clock import TimeControl
from outflank.store.damage import decoding
from outflank.store.event import REPLACED_BY
from outflank.store.rows import Entrant
from outflank.support.errors import OutflankError
from outflank.support.files import open_binary

CHANGED = "its files changed during the event"


def spec_of(entrant: Entrant) -> Spec:
    with decoding(f"the stored spec of {entrant.name}"):
        return msgspec.convert(entrant.spec, Spec)


def enter(number: int, spec: Spec) -> Entrant:
    return Entrant(number, spec.name, msgspec.to_builtins(spec), file_hash(spec))


def active(entrants: list[Entrant]) -> list[Entrant]:
    return [entrant for entrant in entrants if entrant.status == "active"]


def retire(old: Entrant, successor: Entrant) -> None:
    old.status, old.successor, old.note = "withdrawn", successor.number, f"{REPLACED_BY}{successor.name}"


def newest_version(entrant: Entrant, entrants: list[Entrant]) -> Entrant:
    while entrant.successor is not None:
        entrant = entrants[entrant.successor]
    return entrant


def time_control_of(spec: Spec, settings: Settings) -> TimeControl:
    own = TimeControl.of(spec.move_time, spec.clock)
    return own if own.is_timed else settings.time_control


def is_any_timed(specs: Iterable[Spec], settings: Settings) -> bool:
    return any(time_control_of(spec, settings).is_timed for spec in specs)


def _digest(path: Path) -> str:
    with open_binary(path) as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def file_hash(spec: Spec) -> str | None:
    """Of its only file, or else of its files' hashes."""
    try:
        digests = [_digest(path) for path in version_files(spec)]
    except OutflankError:
        return None
    if len(digests) > 1:
        return hashlib.sha256("".join(digests).encode()).hexdigest()
    return digests[0] if digests else None


def has_changed(entrant: Entrant) -> bool:
    return entrant.file_hash is not None and file_hash(spec_of(entrant)) != entrant.file_hash
