"""Memory that Linux does not count as a process's own, or counts twice."""

import sys

assert sys.platform == "linux"

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

_BYTES_IN_A_BLOCK = 512
_MEMFD = "/memfd:"


def own_share_bytes(pid: int, counted_files: tuple[str, ...]) -> int | None:
    """Slow, but pages that processes share are split between them, and mapped files do not count again."""
    try:
        regions = psutil.Process(pid).memory_maps()
    except (psutil.Error, OSError):
        return None
    return sum(
        min(region.anonymous, region.pss) if region.path.startswith(counted_files) else region.pss
        for region in regions
    )


def memfds(pids: Sequence[int]) -> tuple[int, set[str]]:
    """The bytes in the nameless files that the processes hold open, and what their mappings are called."""
    sizes: dict[int, int] = {}
    names: set[str] = set()
    for pid in pids:
        with suppress(OSError), os.scandir(f"/proc/{pid}/fd") as descriptors:
            for descriptor in descriptors:
                with suppress(OSError):
                    name = os.readlink(descriptor)  # noqa: PTH115 - pathlib is slower
                    if name.startswith(_MEMFD):
                        status = descriptor.stat()
                        sizes[status.st_ino] = status.st_blocks * _BYTES_IN_A_BLOCK
                        names.add(name.removesuffix(" (deleted)"))
    return sum(sizes.values()), names


def folder_bytes(pids: Sequence[int], folder: str) -> int:
    """As the first process that is inside the sandbox sees it. The others see the machine's own folder."""
    outside = Path(folder).stat().st_dev if Path(folder).exists() else None
    for pid in pids:
        with suppress(OSError):
            inside = Path(f"/proc/{pid}/root{folder}")
            if inside.stat().st_dev != outside:
                usage = os.statvfs(inside)
                return (usage.f_blocks - usage.f_bfree) * usage.f_frsize
    return 0
