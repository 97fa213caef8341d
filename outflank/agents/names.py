"""Giving the agents of one event names that differ."""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import count

from msgspec import structs

from outflank.agents.agent_files import main_file
from outflank.agents.spec import Spec, as_name
from outflank.protocol.limits import NAME_LENGTH
from outflank.support.errors import OutflankError
from outflank.support.text import shorten


def free_name(name: str, taken: Collection[str], separator: str = "-") -> str:
    if name not in taken:
        return name
    candidates = (f"{name[: NAME_LENGTH - 6]}{separator}{number}" for number in count(2))
    return next(candidate for candidate in candidates if candidate not in taken)


def with_unique_names(specs: Iterable[Spec]) -> list[Spec]:
    """Labels must differ. Other clashes are settled by folder, then by options, then by number.

    Students come last, and give way to any other agent of their name.
    """
    specs = list(specs)
    students = [spec for spec in specs if spec.student]
    specs = [spec for spec in specs if not spec.student]
    labels = Counter(spec.name for spec in specs if spec.labelled)
    if repeated := [label for label, times in labels.items() if times > 1]:
        raise OutflankError(f"two agents are named {repeated[0]!r}; give each its own label")
    taken, named = set(labels), []
    for spec in specs:
        if not spec.labelled:
            name = free_name(telling_name(spec, specs), taken)
            taken.add(name)
            spec = structs.replace(spec, name=name)
        named.append(spec)
    for spec in students:
        named.append(structs.replace(spec, name=free_name(spec.name, taken)))
        taken.add(named[-1].name)
    return named


def with_id_in_name(spec: Spec) -> Spec:
    """For a student who has a namesake."""
    if not (spec.submission and spec.submission.id):
        return spec
    suffix = f" ({spec.submission.id[-20:]})"
    return structs.replace(spec, name=shorten(spec.submission.student, NAME_LENGTH - len(suffix)) + suffix)


def telling_name(spec: Spec, others: Iterable[Spec]) -> str:
    """With its folder or its options, if those set it apart from a namesake."""
    namesakes = [other for other in others if other.name == spec.name]
    if spec.kind != "named" and (file := main_file(spec)):
        if any(main_file(other) not in (None, file) for other in namesakes):
            return as_name(f"{file.absolute().parent.resolve().name}/{spec.name}")
        if spec.file and any(other.options != spec.options for other in namesakes):
            return as_name(str(structs.replace(spec, target=spec.name)))
    return spec.name
