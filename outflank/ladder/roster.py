"""Changes to who takes part in an event that has begun."""

import re
from collections.abc import Callable, Collection, Container, Iterable, Sequence
from pathlib import Path

from msgspec import structs, to_builtins

from outflank.agents.agent_files import main_file, version_files
from outflank.agents.names import free_name, telling_name, with_unique_names
from outflank.agents.spec import Baseline, Spec, Submission
from outflank.event.entrants import (
    CHANGED,
    REVISED,
    STOPPED,
    active,
    add_note,
    baselines_among,
    enter,
    file_hash,
    give_own_draws,
    has_changed,
    is_graded,
    latest_submissions,
    retire,
    spec_of,
    student_of,
    versions_of,
    withdrawn_version,
)
from outflank.event.formats import format_of
from outflank.event.settings import Settings
from outflank.games.rules import Rules
from outflank.ladder import resubmissions
from outflank.store.rows import Entrant
from outflank.support import system
from outflank.support.errors import OutflankError, unknown
from outflank.support.text import shorten


def can_grow(settings: Settings) -> bool:
    return format_of(settings.format).can_grow and not settings.sprt


def with_implied_baselines(specs: Sequence[Spec], settings: Settings) -> Sequence[Spec]:
    """In a gauntlet of submissions that names no baseline, the other agents are the baselines."""
    if (
        not format_of(settings.format).has_baselines
        or any(s.baseline for s in specs)
        or not any(s.student for s in specs)
    ):
        return specs
    if all(spec.student for spec in specs):
        raise OutflankError(
            "a gauntlet of submissions needs an agent for them to meet, as in --baseline random"
        )
    return [spec if spec.student else structs.replace(spec, baseline=Baseline()) for spec in specs]


def without_marks(specs: Sequence[Spec]) -> list[Spec]:
    """A rubric can serve a ladder too. Its baselines then award no points, so that the ladder is no grading."""
    return [structs.replace(s, baseline=Baseline(s.baseline.games)) if s.baseline else s for s in specs]


def add(
    entrants: list[Entrant], specs: Sequence[Spec], settings: Settings, say: Callable[[str], None]
) -> set[int]:
    """Appends the agents that are new or changed, and returns their numbers."""
    if not can_grow(settings):
        kind = "an SPRT" if settings.sprt else f"a {format_of(settings.format).title(0).split()[0]} event"
        raise OutflankError(
            f"agents can be added to a round robin, a gauntlet or an adaptive event, not to {kind}"
        )
    first_new = len(entrants)
    playing = [entrant for entrant in active(entrants) if not spec_of(entrant).student]
    outdated = [entrant for entrant in playing if has_changed(entrant)]
    wanted: list[Spec] = []
    for new in specs:
        if not new.student:
            renewed = _as_entered(new, outdated)
            wanted += [spec for spec in renewed if spec not in wanted] if renewed else [new]
    for spec in with_unique_names(wanted):
        versions = [entrant for entrant in playing if _is_same_agent(spec_of(entrant), spec)]
        if twin := next((entrant for entrant in versions if entrant not in outdated), None):
            # Only an agent with files is known to be unchanged: a built-in one may be of a later release.
            unchanged = ", and has not changed" if main_file(spec) or spec.submission else ""
            say(f"{twin.name} is already in the event{unchanged}.")
            continue
        gone = (e for e in entrants if e.status == "withdrawn" and e.successor is None and not versions)
        if spec.from_folder and (old := next((e for e in gone if _is_same_agent(spec_of(e), spec)), None)):
            say(resubmissions.stays_out(old.name))
            continue
        if spec.problem and any(e.status == "left_out" and e.note == spec.problem for e in entrants):
            continue
        if (
            spec.baseline
            and not (versions or baselines_among(entrants))
            and format_of(settings.format).has_baselines
        ):
            raise OutflankError(
                f"this gauntlet began without baselines, so add {spec.name} as an ordinary agent"
            )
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
    newcomers = set(range(first_new, len(entrants)))
    return newcomers | resubmissions.add(entrants, specs, say)


def _as_entered(new: Spec, outdated: list[Entrant]) -> list[Spec]:
    """The changed agents that `new` names. Each keeps its folder, options and clock, unless it is given others."""
    kept = []
    for old in map(spec_of, outdated):
        if _has_label_of(old, new) and _names_same_file(old, new) and new.options in ({}, old.options):
            has_own_clock = new.move_time is not None or new.clock is not None
            clocks = {"move_time": new.move_time, "clock": new.clock} if has_own_clock else {}
            kept.append(
                structs.replace(
                    old,
                    name=_without_version(old.name),
                    cwd=new.cwd or old.cwd,
                    baseline=new.baseline or old.baseline,
                    from_folder=new.from_folder,
                    **clocks,
                )
            )
    return kept


def _names_same_file(old: Spec, new: Spec) -> bool:
    """A command that ran in a `cwd` may now be written from outside that folder."""
    if old.kind != new.kind or (new.kind == "named" and not new.options):
        return False
    old_file, new_file = (file and file.resolve() for file in (main_file(old), main_file(new)))
    if old.target == new.target:
        return new_file in (None, old_file)
    return len(new.command) <= 1 and new_file is not None and new_file == old_file


def _has_label_of(old: Spec, new: Spec) -> bool:
    return not new.labelled or _without_version(new.name) == _without_version(old.name)


def _without_version(name: str) -> str:
    return re.sub(r"-v\d+$", "", name)


def _is_same_agent(old: Spec, new: Spec) -> bool:
    old_files, new_files = (
        spec.submission.digest if spec.submission else main_file(spec) for spec in (old, new)
    )
    return _has_label_of(old, new) and (str(old), old.harness, old_files) == (
        str(new),
        new.harness,
        new_files,
    )


def _successor(old: Spec, newcomers: list[Entrant]) -> Entrant | None:
    same_file = [new for new in newcomers if main_file(spec_of(new)) == main_file(old)]
    return max(same_file, key=lambda new: _is_same_agent(old, spec_of(new)), default=None)


def settle_draws(entrants: list[Entrant], newcomers: Iterable[int], settings: Settings, rules: Rules) -> None:
    """A newcomer's author may have seen the games so far, and could replay the best of them on the same draws.

    A grading's games are not public, so there only a student who has played before may have seen any. But a
    classmate's feedback gives away hidden cards. In an event without other people's work, an agent that the user
    names is their own, and is compared on the same draws.
    """
    is_open = any(
        spec.student or spec.from_folder or spec.kind == "remote" for spec in map(spec_of, entrants)
    )
    is_private = is_graded(entrants, settings, rules.player_count) and not rules.traits.is_hidden
    for number in newcomers if is_open and not settings.same_draws else ():
        spec = spec_of(entrants[number])
        has_seen_none = is_private and spec.submission and spec.submission.previous is None
        if not (spec.built_in(rules.kind) or spec.baseline or has_seen_none):
            give_own_draws(entrants[number], settings)


def _named(name: str, entrants: list[Entrant]) -> list[Entrant]:
    """An agent, or all the versions of a student, who is known by any of their names."""
    found = next((entrant for entrant in entrants if entrant.name == name), None) or student_of(
        name, entrants
    )
    if found is None or not spec_of(found).student:
        return [found] if found and found.status != "left_out" else []
    students = (versions_of(entrants[number], entrants) for number in latest_submissions(entrants))
    return next(versions for versions in students if found in versions)


def withdraw(entrants: list[Entrant], names: Sequence[str], members: Collection[str] = ()) -> None:
    """A member of the site can be withdrawn before their first upload has entered."""
    for name in names:
        if versions := _named(name, entrants):
            playing = [version for version in versions if version.status != "left_out"] or versions
            playing[-1].status = "withdrawn"
        elif name in members:
            nothing = Submission(name, member=name, enters_withdrawn=True)
            spec = Spec(name, "file", "", labelled=True, from_folder=True, submission=nothing)
            entrants.append(enter(len(entrants), structs.replace(spec, problem="nothing was handed in")))
        else:
            raise unknown(
                "agent", name, [entrant.name for entrant in entrants if entrant.status != "left_out"]
            )


def readmit(entrants: list[Entrant], names: Sequence[str], settings: Settings) -> None:
    """Undoes a withdrawal, in `entrants`. One that could not start is left out again."""
    if not can_grow(settings):
        raise OutflankError("only a round robin, a gauntlet or an adaptive event can take an agent back")
    for name in names:
        if not (versions := _named(name, entrants)):
            raise unknown(
                "agent", name, [entrant.name for entrant in entrants if entrant.status == "withdrawn"]
            )
        if not (withdrawn := withdrawn_version(versions[-1], entrants)):
            raise OutflankError(f"{name} has not been withdrawn")
        could_not_start = spec_of(withdrawn).submission and withdrawn.note not in ("", STOPPED)
        withdrawn.status = "left_out" if could_not_start else "active"


def note_revisions(
    entrants: list[Entrant], newcomers: Container[int], game: str, warn: Callable[[str], None]
) -> None:
    """Records each built-in agent's revision. One that has changed plays on, since nobody could put it back."""
    for entrant in active(entrants):
        spec = spec_of(entrant)
        built_in = spec.built_in(game)
        if built_in and built_in.revision != spec.revision and "weights" not in spec.options:
            entrant.spec = to_builtins(structs.replace(spec, revision=built_in.revision))
            if entrant.number not in newcomers:
                add_note(entrant, REVISED)
                warn(f"{entrant.name}: {REVISED}")


def check_unchanged(
    entrants: list[Entrant], settings: Settings, database: Path, *, allow_changed: bool
) -> None:
    """Raises if an active agent's files have changed. `allow_changed` takes the new ones as the same agent."""
    for entrant in filter(has_changed, active(entrants)):
        spec = spec_of(entrant)
        if allow_changed:
            entrant.file_hash = file_hash(spec)
            add_note(entrant, CHANGED)
            continue
        db = f"--db {system.quoted(str(database))}"
        label = f"{_without_version(spec.name)}=" if spec.labelled else ""
        ways = {"start again": "a new event, with the command that began this one"}
        if can_grow(settings):
            ways = {"enter it as a new version": f"outflank add {system.quoted(f'{label}{spec}')} {db}"}
        if not settings.sprt and not format_of(settings.format).is_self_play:
            ways["go on without it"] = f"outflank withdraw {system.quoted(entrant.name)} {db}"
        ways["count both as one agent"] = "repeat this command with --allow-changed"
        files = shorten(", ".join(map(str, version_files(spec))) or str(spec), 600)
        raise OutflankError(
            f"a file of {entrant.name} has changed or gone since it was entered ({files}). Put it back, or:"
            + "".join(f"\n  {f'{way}:':<27} {how}" for way, how in ways.items())
        )
