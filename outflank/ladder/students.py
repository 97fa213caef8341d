"""Recognising the students of a new download among those of an event, though names and ids may have changed."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from outflank.agents.spec import UPLOADED, Submission
from outflank.event.submissions.owners import ANONYMOUS_IN_CANVAS
from outflank.support.text import listed

_Keys = Callable[[Submission], Iterable[Hashable]]


def is_anonymous(submission: Submission, among: Iterable[Submission]) -> bool:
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
            or is_anonymous(new, self._new)
            or is_anonymous(old, self._known.values())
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
