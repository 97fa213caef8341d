"""Students' later work in an event that has begun: whose work is new, and which version plays."""

from collections.abc import Callable, Sequence

import msgspec
from msgspec import structs

from outflank.agents.names import free_name, with_id_in_name
from outflank.agents.spec import UPLOADED, Spec, Submission
from outflank.event.entrants import enter, latest_submissions, retire, spec_of, versions_of, withdrawn_version
from outflank.ladder.students import Recognition, is_anonymous
from outflank.store.rows import Entrant
from outflank.support import system
from outflank.support.text import counted


def stays_out(name: str) -> str:
    return (
        f"{name} was withdrawn, and stays out. To change that: outflank withdraw {system.quoted(name)} --undo"
    )


def known_students(entrants: list[Entrant]) -> dict[int, Submission]:
    """Each student's latest submission by entrant, with all their earlier work listed in it."""
    known = {}
    for number, latest in latest_submissions(entrants).items():
        before = (spec_of(version).submission for version in versions_of(entrants[number], entrants)[:-1])
        earlier = dict.fromkeys([*latest.earlier_work, *(old.work for old in before if old)])
        known[number] = structs.replace(latest, earlier_work=tuple(filter(None, earlier)))
    return known


def add(entrants: list[Entrant], specs: Sequence[Spec], say: Callable[[str], None]) -> set[int]:
    """Enters the new and the changed, and returns their numbers. One that could not start is tried again."""
    handed_in = [(spec, spec.submission) for spec in specs if spec.submission]
    if not handed_in:
        return set()
    known, download = known_students(entrants), [submission for _, submission in handed_in]
    recognition = Recognition(download, known)
    for note in recognition.notes:
        say(note)
    students = {submission.student for submission in known.values()}
    newcomers, unchanged = set(), 0
    for (spec, new), owner in zip(handed_in, recognition.owners, strict=True):
        if owner is None:
            named = with_id_in_name(spec) if new.student in students else spec
            name = free_name(named.name, {entrant.name for entrant in entrants})
            newcomers.add(len(entrants))
            entrants.append(enter(len(entrants), structs.replace(spec, name=name)))
            continue
        entrant, old = entrants[owner], _identified(known[owner], new, is_anonymous(new, download))
        _store(entrant, old)
        if old.student != known[owner].student:
            _rename(versions_of(entrant, entrants), entrants, say)
        student = versions_of(entrant, entrants)[0].name
        if withdrawn_version(entrant, entrants):
            say(stays_out(student))
        elif why := _why_outdated(new, old):
            say(f"Note: {student} keeps their later work, because {why}.")
            if old.origin not in ("", UPLOADED):
                say(f"To go back to the earlier work, add it from the place of the later: {old.origin}")
        elif entrant.status != "left_out" and _runs_alike(spec, spec_of(entrant)):
            _store(entrant, _following(old, new, old.previous))
            unchanged += 1
        else:
            number, name, previous = owner, entrant.name, old.previous
            if entrant.status != "left_out":  # one that was has no games, so the new version takes its place
                number, previous = len(entrants), owner
                name = free_name(student, {entrant.name for entrant in entrants}, "-v")
            spec = structs.replace(spec, name=name, submission=_following(old, new, previous))
            entrants[number : number + 1] = [enter(number, spec)]
            newcomers.add(number)
    if unchanged:
        say(f"Already in the event and unchanged: {counted(unchanged, 'submission')}.")
    return newcomers


def _store(entrant: Entrant, submission: Submission) -> None:
    entrant.spec = msgspec.to_builtins(structs.replace(spec_of(entrant), submission=submission))


def _identified(old: Submission, new: Submission, is_anonymous: bool) -> Submission:
    """The known submission, with what the new one tells of its student. An old download brings no old name back."""
    keeps_name = new.student != old.student and (
        is_anonymous or new.student in old.names or (not new.id and old.id)
    )
    name, course_id = (old.student, old.id) if keeps_name else (new.student, new.id or old.id)
    aliases = dict.fromkeys([*old.aliases, *new.aliases, (old.student, old.id), (new.student, new.id)])
    return structs.replace(
        old,
        student=name,
        id=course_id,
        aliases=tuple(
            alias for alias in aliases if alias != (name, course_id) and (alias[1] or alias[0] != name)
        ),
        member=new.member or old.member,
        is_added=old.is_added and new.is_added,
    )


def _following(old: Submission, new: Submission, previous: int | None) -> Submission:
    earlier = dict.fromkeys([*old.earlier_work, *new.earlier_work, old.work])
    if (
        new.work == old.work and old.origin == UPLOADED
    ):  # the upload's time still guards it against older work
        new = structs.replace(new, origin=old.origin, time=max(old.time, new.time if new.member else 0))
    return structs.replace(
        new,
        **{key: getattr(old, key) for key in ("student", "id", "aliases", "member", "is_added")},
        earlier_work=tuple(work for work in earlier if work and work != new.work),
        previous=previous,
        enters_withdrawn=False,
    )


def _why_outdated(new: Submission, old: Submission) -> str | None:
    """A download that itself goes back to earlier work is believed, and so is any upload."""
    if new.origin in (UPLOADED, old.origin) or new.work == old.work:
        return None
    if new.work in old.earlier_work:
        return "they have handed this in before"
    if old.origin == UPLOADED and 0 < new.time < old.time:
        return "these files are older than their upload"
    return None


def _runs_alike(new: Spec, old: Spec) -> bool:
    assert new.submission and old.submission
    return (new.submission.digest, new.target) == (old.submission.digest, old.target)


def _rename(versions: list[Entrant], entrants: list[Entrant], say: Callable[[str], None]) -> None:
    before, latest = versions[0].name, spec_of(versions[-1])
    assert latest.submission
    taken, name = {entrant.name for entrant in entrants}, latest.submission.student
    name = free_name(
        with_id_in_name(structs.replace(latest, name=name)).name if name in taken else name, taken
    )
    for version in versions:
        version.name = free_name(name, taken, "-v")
        version.spec = msgspec.to_builtins(structs.replace(spec_of(version), name=version.name))
        taken.add(version.name)
    say(f"Note: {before} is now called {name}.")


def retire_replaced(
    entrants: list[Entrant], newcomers: set[int], say: Callable[[str], None], *, is_graded: bool = False
) -> None:
    """Once the new versions have been tried. After one that cannot start, the version before it plays on."""
    for number, submission in latest_submissions(entrants).items():
        if number in newcomers and submission.previous is not None:
            new, old = entrants[number], entrants[submission.previous]
            if new.status == "active":
                retire(old, new)
                say(f"{new.name} replaces {old.name}, whose games are kept.")
            elif is_graded:
                say(f"{new.name} cannot start. It is the student's latest work, so it earns no points.")
            elif old.status == "active":
                say(f"{new.name} cannot start, so it does not replace {old.name}.")
