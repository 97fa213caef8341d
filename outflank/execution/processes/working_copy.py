"""A submission inside its agent's process: where its files are, and the command that starts it there."""

import os
import shutil
import sys
from pathlib import Path

from msgspec import structs

from outflank.agents.spec import Spec
from outflank.support import system

_MOST_COPIED_BYTES, _MOST_COPIED_IN_ALL = 1 << 20, 32 << 20


def make_working_copy(original: Path, copy: Path) -> None:
    """In the sandbox, so that an agent can write beside its code. Large files are linked, as copies take memory."""
    room = _MOST_COPIED_IN_ALL

    def copy_or_link(source: str, target: str) -> None:
        nonlocal room
        size = Path(source).stat().st_size
        if Path(source).is_file() and size <= min(room, _MOST_COPIED_BYTES):
            room -= size
            shutil.copy2(source, target)
        else:
            Path(target).symlink_to(source)

    shutil.copytree(original, copy, symlinks=True, copy_function=copy_or_link)


def placed(spec: Spec, memory: int | None) -> Spec:
    """With the paths that it has at its `base`. This process enters its working folder. `memory` is its limit."""
    assert spec.submission
    root = Path(spec.base)
    os.chdir(root / spec.submission.folder)
    if spec.file:
        return structs.replace(spec, target=str(root / spec.file))
    program, *arguments = spec.command
    if program in ("python", "python3"):  # the one that has Outflank and the course's packages
        program = sys.executable
    elif program == "java" and memory:  # or it sizes its heap by the whole machine, and collects too late
        arguments = [f"-XX:MaxRAM={memory}m", "-XX:MaxRAMPercentage=60", *arguments]
    return structs.replace(spec, target=system.join_command([program, *arguments]))
