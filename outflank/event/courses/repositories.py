"""A folder of cloned repositories, which are named like bots-aquill after an assignment and a student or a team."""

import os
from pathlib import Path

from outflank.event.courses.system import HandIn

NAME = "git"


def hand_ins(entries: list[Path]) -> list[HandIn]:
    """Empty unless they are such repositories. GitHub's tool clones them into a folder like bots-submissions."""
    names = [entry.name for entry in entries]
    prefix = entries[0].parent.name.removesuffix("submissions")
    if not (prefix.endswith("-") and all(name.startswith(prefix) for name in names)):
        are_clones = len(entries) > 1 and all((entry / ".git").exists() for entry in entries)
        common = os.path.commonprefix(names) if are_clones else ""  # noqa: RUF071 - names
        prefix = common[: max(common.rfind("-"), common.rfind("_")) + 1]
    if not prefix or prefix in names or not all(map(Path.is_dir, entries)):
        return []
    # The whole name is the id, so that a student is known again when a late repository comes by itself.
    return [
        HandIn(entry.name.removeprefix(prefix), entry.name, files={"": entry}, system=NAME)
        for entry in entries
    ]
