"""From specs to entrants and back, and the hash that ties an entrant to one version of an agent."""

import hashlib
import secrets
from collections.abc import Iterable

import msgspec
from msgspec import structs

from outflank.agents.agent_files import version_files
from outflank.agents.spec import Baseline, Spec, Submission
from outflank.event.settings import Settings
from outflank.games.clock import TimeControl
from outflank.store.damage import damaged, decoding
from outflank.store.rows import Entrant, EntrantStatus
from outflank.support.errors import OutflankError
from outflank.support.files import digest_of
from outflank.support.text import listed

CHANGED = "its files changed during the event"
STOPPED = "it has stopped starting, so its games wait and its rank is out of date"
REVISED = (
    "it was changed by another release of Outflank during the event, so its games come from two versions"
)


def spec_of(entrant: Entrant) -> Spec:
    with decoding(f"the stored spec of {entrant.name}"):
        return msgspec.convert(entrant.spec, Spec)


def enter(number: int, spec: Spec) -> Entrant:
    status: EntrantStatus = "left_out" if spec.problem else "active"
    if spec.submission and spec.submission.enters_withdrawn:
        submission = structs.replace(spec.submission, enters_withdrawn=False)
        status, spec = "withdrawn", structs.replace(spec, submission=submission)
    return Entrant(number, spec.name, msgspec.to_builtins(spec), file_hash(spec), status, spec.problem or "")


def note_whether_it_starts(entrant: Entrant, *, starts: bool) -> None:
    entrant.note = "; ".join(note for note in entrant.note.split("; ") if note != STOPPED)
    if not starts:
        add_note(entrant, STOPPED)


def add_note(entrant: Entrant, note: str) -> None:
    if note not in entrant.note:
        entrant.note = f"{entrant.note}; {note}" if entrant.note else note


def baselines_among(entrants: list[Entrant]) -> dict[int, Baseline]:
    return {entrant.number: mark for entrant in entrants if (mark := spec_of(entrant).baseline)}


def may_have_rubric(settings: Settings, player_count: int) -> bool:
    return settings.format == "gauntlet" or player_count == 1


def has_rubric(entrants: list[Entrant], settings: Settings, player_count: int) -> bool:
    """Whether its baselines award points, or did until they were withdrawn."""
    marks = baselines_among(entrants).values() if may_have_rubric(settings, player_count) else ()
    return any(mark.needs is not None and mark.points is not None for mark in marks)


def is_graded(entrants: list[Entrant], settings: Settings, player_count: int) -> bool:
    """Such an event is for the teacher alone, since its results are the students' marks."""
    return has_rubric(entrants, settings, player_count) and any(spec_of(e).student for e in entrants)


def latest_submissions(entrants: list[Entrant]) -> dict[int, Submission]:
    """What each student handed in last, by entrant, whether or not it could play."""
    submissions = {entrant.number: found for entrant in entrants if (found := spec_of(entrant).student)}
    earlier = {submission.previous for submission in submissions.values()}
    return {number: submission for number, submission in submissions.items() if number not in earlier}


def file_that_plays(entrant: Entrant) -> str | None:
    """Of a submission in which an agent was found."""
    spec = spec_of(entrant)
    return (spec.submission.source or spec.target or None) if spec.submission else None


def how_it_was_read(spec: Spec) -> list[str]:
    """For a submission's author: which file plays, and what became of the others."""
    assert spec.submission
    lines = [f"The agent is {spec.submission.source or spec.target}."] if spec.target else []
    if others := spec.submission.passed_over:
        lines[0] += f" Passed over, as helpers, samples, tests or training scripts: {listed(others)}."
    return [*lines, *spec.submission.notes]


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


def withdrawn_version(latest: Entrant, entrants: list[Entrant]) -> Entrant | None:
    """The version that was playing when this student was withdrawn, or None if they take part."""
    versions = versions_of(latest, entrants)
    return next((v for v in versions if v.status == "withdrawn" and v.successor is None), None)


def student_of(member: str, entrants: list[Entrant]) -> Entrant | None:
    """The latest submission of a site's member: one that they uploaded, or that of the only student of their name."""
    latest = latest_submissions(entrants)
    own = [number for number, submission in latest.items() if submission.member == member] or [
        number
        for number, submission in latest.items()
        if member in submission.names and not submission.member
    ]
    return entrants[own[0]] if len(own) == 1 else None


def give_own_draws(entrant: Entrant, settings: Settings) -> None:
    """For an agent whose author may have seen the event's games, and so the draws that the others met."""
    spec = spec_of(entrant)
    # One that runs as the user could read any secret, so its draws may as well follow from the seed.
    is_the_users = not (spec.submission or spec.kind == "remote" or settings.sandbox)
    draws = spec.draws or (entrant.number if is_the_users else 1 + secrets.randbits(62))
    entrant.spec = msgspec.to_builtins(structs.replace(spec, draws=draws))


def without_openings(entrants: list[Entrant]) -> set[int]:
    """Those whose games all start from the first position."""
    return {entrant.number for entrant in entrants if not spec_of(entrant).takes_openings}


def remotes_among(entrants: list[Entrant]) -> set[int]:
    return {entrant.number for entrant in entrants if entrant.spec.get("kind") == "remote"}


def active(entrants: list[Entrant]) -> list[Entrant]:
    return [entrant for entrant in entrants if entrant.status == "active"]


def retire(old: Entrant, successor: Entrant) -> None:
    old.status, old.successor, old.note = "withdrawn", successor.number, ""


def newest_version(entrant: Entrant, entrants: list[Entrant]) -> Entrant:
    while entrant.successor is not None:
        entrant = entrants[entrant.successor]
    return entrant


def time_control_of(spec: Spec, settings: Settings) -> TimeControl:
    own = TimeControl.of(spec.move_time, spec.clock)
    # The event's clock would measure the load on a service, and not the agent.
    return own if own.is_timed or spec.waits else settings.time_control


def is_sandboxed(spec: Spec, settings: Settings) -> bool:
    """An agent that waits for a service runs only Outflank's own code, and needs the network."""
    return not spec.waits and (settings.sandbox or (_is_anothers(spec) and settings.sandbox_submissions))


def is_trusted(spec: Spec, settings: Settings) -> bool:
    """Whether it is the user's own agent, whose word is taken that a service is down or that a move had a cost."""
    is_a_students = spec.student is not None and _is_anothers(spec)
    return not (spec.kind == "remote" or is_a_students or is_sandboxed(spec, settings))


def _is_anothers(spec: Spec) -> bool:
    return spec.submission is not None and not spec.submission.is_own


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
