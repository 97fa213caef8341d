"""From specs to entrants and back, and the hash that ties an entrant to one version of an agent."""

import hashlib
from collections.abc import Iterable

import msgspec

from outflank.agents.agent_files import version_files
from outflank.agents.spec import Baseline, Spec, Submission
from outflank.event.settings import Settings
from outflank.games.clock import TimeControl
from outflank.store.damage import damaged, decoding
from outflank.store.event import REPLACED_BY
from outflank.store.rows import Entrant, EntrantStatus
from outflank.support.errors import OutflankError
from outflank.support.files import digest_of

CHANGED = "its files changed during the event"
REVISED = (
    "it was changed by another release of Outflank during the event, so its games come from two versions"
)


def spec_of(entrant: Entrant) -> Spec:
    with decoding(f"the stored spec of {entrant.name}"):
        return msgspec.convert(entrant.spec, Spec)


def enter(number: int, spec: Spec) -> Entrant:
    status: EntrantStatus = "left_out" if spec.problem else "active"
    return Entrant(number, spec.name, msgspec.to_builtins(spec), file_hash(spec), status, spec.problem or "")


def add_note(entrant: Entrant, note: str) -> None:
    if note not in entrant.note:
        entrant.note = f"{entrant.note}; {note}" if entrant.note else note


def baselines_among(entrants: list[Entrant]) -> dict[int, Baseline]:
    return {entrant.number: mark for entrant in entrants if (mark := spec_of(entrant).baseline)}


def latest_submissions(entrants: list[Entrant]) -> dict[int, Submission]:
    """What each student handed in last, by entrant, whether or not it could play."""
    submissions = {entrant.number: found for entrant in entrants if (found := spec_of(entrant).submission)}
    earlier = {submission.previous for submission in submissions.values()}
    return {number: submission for number, submission in submissions.items() if number not in earlier}


def identical_submissions(entrants: list[Entrant]) -> list[list[str]]:
    """The names in each group of students whose latest submissions have the same code."""
    groups: dict[str, list[str]] = {}
    for number, submission in latest_submissions(entrants).items():
        if key := submission.code or submission.digest:
            groups.setdefault(key, []).append(entrants[number].name)
    return [names for names in groups.values() if len(names) > 1]


def versions_of(entrant: Entrant, entrants: list[Entrant]) -> list[Entrant]:
    """A student's submissions up to this one, oldest first."""
    versions = [entrant]
    while (submission := spec_of(versions[0]).submission) and submission.previous is not None:
        if not 0 <= submission.previous < versions[0].number:
            raise damaged(f"the stored spec of {versions[0].name}", "its earlier version is not there")
        versions.insert(0, entrants[submission.previous])
    return versions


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


def file_hash(spec: Spec) -> str | None:
    """Of its only file, or else of its files' hashes."""
    if spec.submission:
        return spec.submission.digest or None
    try:
        digests = [digest_of(path) for path in version_files(spec)]
    except OutflankError:
        return None
    if len(digests) > 1:
        return hashlib.sha256("".join(digests).encode()).hexdigest()
    return digests[0] if digests else None


def has_changed(entrant: Entrant) -> bool:
    return entrant.file_hash is not None and file_hash(spec_of(entrant)) != entrant.file_hash
