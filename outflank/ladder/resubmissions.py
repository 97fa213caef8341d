"""Students' later work in an event that has begun: who is new, whose work has changed, and which version plays."""

from collections.abc import Callable, Sequence

import msgspec
from msgspec import structs

from outflank.agents.names import free_name, with_id_in_name
from outflank.agents.spec import Spec, Submission
from outflank.event.entrants import enter, latest_submissions, retire, spec_of, versions_of
from outflank.store.rows import Entrant
from outflank.support.text import counted


def add(entrants: list[Entrant], specs: Sequence[Spec], say: Callable[[str], None]) -> set[int]:
    """Enters the new and the changed, and returns their numbers. One that could not start is tried again."""
    handed_in = [(spec, spec.submission) for spec in specs if spec.submission]
    known = latest_submissions(entrants)
    owners = _owners([submission for _, submission in handed_in], known, say)
    students = {submission.student for submission in known.values()}
    newcomers, unchanged = set(), 0
    for (spec, submission), owner in zip(handed_in, owners, strict=True):
        taken, number = {entrant.name for entrant in entrants}, len(entrants)
        if owner is None:
            named = with_id_in_name(spec) if submission.student in students else spec
            name = free_name(named.name, taken)
        else:
            old = entrants[owner]
            submission = structs.replace(
                submission, id=submission.id or known[owner].id, previous=known[owner].previous
            )
            if old.status == "left_out":  # it has no games, so the new version takes its place
                number, name = owner, old.name
            elif submission.digest == known[owner].digest:
                old.spec = msgspec.to_builtins(structs.replace(spec_of(old), submission=submission))
                unchanged += 1
                continue
            else:
                name = free_name(versions_of(old, entrants)[0].name, taken, "-v")
                submission = structs.replace(submission, previous=owner)
        entrants[number : number + 1] = [
            enter(number, structs.replace(spec, name=name, submission=submission))
        ]
        newcomers.add(number)
    if unchanged:
        say(f"Already in the event and unchanged: {counted(unchanged, 'submission')}.")
    return newcomers


def _owners(
    new: list[Submission], known: dict[int, Submission], say: Callable[[str], None]
) -> list[int | None]:
    """For each, the entrant that has the same student's last version."""
    by_key = {(old.student, old.id): number for number, old in known.items()}
    old_by_name: dict[str, list[int]] = {}
    for number, old in known.items():
        old_by_name.setdefault(old.student, []).append(number)
    names = [submission.student for submission in new]
    by_name = {
        name: same[0] for name, same in old_by_name.items() if len(same) == 1 and names.count(name) == 1
    }
    # Moodle numbers its participants anew for each assignment. One such case alone is taken for a namesake.
    renumbered = [s for s in new if s.id and s.student in by_name and known[by_name[s.student]].id]
    is_renumbered = len(renumbered) > 1 and not any((s.student, s.id) in by_key for s in new if s.id)
    if is_renumbered:
        say("Note: the course system's ids have all changed, so students are recognised by their names.")

    def owner(submission: Submission) -> int | None:
        number = by_name.get(submission.student)
        if number is not None and (is_renumbered or not (submission.id and known[number].id)):
            return number
        namesakes = old_by_name.get(submission.student, [])
        if is_renumbered and namesakes:
            same = [
                number
                for number in namesakes
                if submission.digest and known[number].digest == submission.digest
            ]
            twins = [s for s in new if (s.student, s.digest) == (submission.student, submission.digest)]
            if len(same) == len(twins) == 1:
                return same[0]
            say(
                f"Warning: {submission.student} ({submission.id}) has a namesake, and so enters as a new student. "
                "Withdraw the earlier entry that is theirs."
            )
        return by_key.get((submission.student, submission.id))

    return list(map(owner, new))


def retire_replaced(entrants: list[Entrant], newcomers: set[int], say: Callable[[str], None]) -> None:
    """Once the new versions have been tried. After one that cannot start, the version before it plays on."""
    for number, submission in latest_submissions(entrants).items():
        if number in newcomers and submission.previous is not None:
            new, old = entrants[number], entrants[submission.previous]
            if new.status == "active":
                if old.status == "withdrawn":
                    say(f"{old.name} was withdrawn, but enters again because the submission has changed.")
                retire(old, new)
                say(f"{new.name} replaces {old.name}, whose games are kept.")
            elif old.status == "active":
                say(f"{new.name} cannot start, so it does not replace {old.name}.")
