"""Students' later work in an event that has begun: whose work is new, and which version plays."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

import msgspec
from msgspec import structs

from outflank.agents.names import free_name, with_id_in_name
from outflank.agents.spec import ANONYMOUS_IN_CANVAS, UPLOADED, Spec, Submission
from outflank.event.entrants import enter, latest_submissions, retire, spec_of, versions_of, withdrawn_version
from outflank.store.rows import Entrant
from outflank.support import system
from outflank.support.text import counted, listed

_Keys = Callable[[Submission], Iterable[Hashable]]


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
    handed_in = [(spec, spec.student) for spec in specs if spec.student]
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
        entrant, old = entrants[owner], _identified(known[owner], new, _is_anonymous(new, download))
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


def _identified(old: Submission, new: Submission, _is_anonymous: bool) -> Submission:
    """The known submission, with what the new one tells of its student. An old download brings no old name back."""
    keeps_name = new.student != old.student and (
        _is_anonymous or new.student in old.names or (not new.id and old.id)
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
    if (new.student, new.id) != (old.student, old.id):  # as when late work comes by mail, in a plain folder
        new = structs.replace(new, system=old.system, label=old.label, members=old.members)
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
    return (new.submission.digest, new.target, new.harness) == (
        old.submission.digest,
        old.target,
        old.harness,
    )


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


def _is_anonymous(submission: Submission, among: Iterable[Submission]) -> bool:
    """Moodle calls everyone Participant, in the teacher's language."""
    if submission.student.startswith(ANONYMOUS_IN_CANVAS) or submission.student == "Participant":
        return True
    names = [other.student for other in among]
    return names.count(submission.student) > max(1, len(names) / 2)


class Recognition:
    """Holds in `owners`, for each new submission, the entrant with that student's latest one, or else None.

    `known` has each student's latest submission by entrant. `notes` tell of whatever was assumed, or is in doubt.
    """

    def __init__(self, new: Sequence[Submission], known: dict[int, Submission]) -> None:
        self.owners: list[int | None] = [None] * len(new)
        self.missing = dict(known)
        """The known students who are not among the new."""
        self.notes: list[str] = []
        self.is_renumbered = False
        self._new, self._known = new, known

        self._pair(lambda s: [s.member] if s.member else [])
        self._pair(
            lambda s: [(s.student, s.id), *s.aliases], lambda new, old: not (new.member and old.member)
        )
        ids_agree = any(
            new.id and owner is not None for new, owner in zip(self._new, self.owners, strict=True)
        )
        self._pair_by_name(ids_agree=ids_agree)
        self._pair(
            lambda s: [s.id] if s.id else [], lambda new, old: ids_agree or self._may_be_renamed(new, old)
        )
        has_the_rest = len(self.missing) < len(known) / 2 + 1 and len(self.missing) < len(known)
        self._pair(
            lambda s: [(s.student, work) for work in (s.work, *s.earlier_work) if work],
            lambda new, old: new.origin != UPLOADED,
        )
        self._pair(
            lambda s: [s.work] if s.work else [],
            lambda new, old: has_the_rest and not (new.id or old.id) and not old.is_added and not old.member,
        )
        self._pair_across_canvass_anonymity()
        self._note_doubts()

    def _unrecognised(self) -> list[int]:
        return [at for at, owner in enumerate(self.owners) if owner is None]

    def _pair(self, keys: _Keys, allows: Callable[[Submission, Submission], bool] = lambda *_: True) -> None:
        """Pairs a new and a missing submission if they alone have some key."""
        new, old = defaultdict(set), defaultdict(set)
        for at in self._unrecognised():
            for key in keys(self._new[at]):
                new[key].add(at)
        for number, submission in self.missing.items():
            for key in keys(submission):
                old[key].add(number)
        for key, places in new.items():
            if len(places) == len(old[key]) == 1:
                (at,), (number,) = places, old[key]
                if (
                    self.owners[at] is None
                    and number in self.missing
                    and allows(self._new[at], self._known[number])
                ):
                    self._join(at, number)

    def _join(self, at: int, number: int) -> None:
        self.owners[at] = number
        del self.missing[number]

    def _pair_by_name(self, *, ids_agree: bool) -> None:
        """Moodle numbers its participants anew for each assignment. One such case alone may be a namesake."""
        new_names = Counter(new.student for new in self._new)
        old_names = Counter(name for old in self.missing.values() if old.id for name in old.names)
        same = [new for new in self._new if new.id and new_names[new.student] == old_names[new.student] == 1]
        self.is_renumbered = is_renumbered = len(same) > 1 and not ids_agree
        if is_renumbered:
            self.notes.append(
                "Note: the course system's ids have all changed, so students are recognised by their names."
            )
        self._pair(
            lambda s: s.names,
            lambda new, old: (is_renumbered or not (new.id and old.id)) and not (new.member and old.member),
        )

    def _may_be_renamed(self, new: Submission, old: Submission) -> bool:
        """An id alone could be a group's, or another system's."""
        return (
            new.work in (old.work, *old.earlier_work)
            or bool(_words(new.student) & _words(old.student))
            or _is_anonymous(new, self._new)
            or _is_anonymous(old, self._known.values())
        )

    def _pair_across_canvass_anonymity(self) -> None:
        """Its anonymous ids are not its usual ones. Those who handed in the same files can stand for each other."""
        waiting = defaultdict(list)
        for number, old in self.missing.items():
            for work in dict.fromkeys(filter(None, (old.work, *old.earlier_work))):
                waiting[work, old.student.startswith(ANONYMOUS_IN_CANVAS)].append(number)
        for at in self._unrecognised():
            new = self._new[at]
            others = waiting[new.work, not new.student.startswith(ANONYMOUS_IN_CANVAS)]
            if new.id and (number := next((n for n in others if n in self.missing), -1)) >= 0:
                self._join(at, number)

    def _note_doubts(self) -> None:
        for new in map(self._new.__getitem__, self._unrecognised()):
            if alike := [_described(old) for old in self.missing.values() if _could_be(new, old)]:
                self.notes.append(
                    f"Warning: {_described(new)} enters as a new student, but could be {listed(alike)}. "
                    "If so, withdraw the earlier entry."
                )


def _could_be(new: Submission, old: Submission) -> bool:
    if new.student.startswith(ANONYMOUS_IN_CANVAS) != old.student.startswith(ANONYMOUS_IN_CANVAS):
        return True
    if new.id and old.id and new.id != old.id:
        return new.student == old.student != "Participant"
    is_from_one_place = new.origin == old.origin != UPLOADED
    return bool(new.id and old.id) or is_from_one_place or _words(new.student) == _words(old.student)


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.casefold()))


def _described(submission: Submission) -> str:
    return f"{submission.student} ({submission.id})" if submission.id else submission.student
