"""How much memory an agent holds: in its processes, and in files that live in memory."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

_BYTES_IN_A_BLOCK = 512
_MEMFD = "/memfd:"


def megabytes_held(pids: Sequence[int], private_folders: Sequence[str], limit: int) -> float:
    """`private_folders` are the sandbox's writable folders. A figure below `limit` may be too high."""
    if sys.platform != "linux":
        return sum(map(_resident_bytes, pids)) / 2**20
    in_memfds, memfd_names = _memfds(pids)
    in_files = in_memfds + sum(_folder_bytes(pids, folder) for folder in private_folders)
    held = in_files + sum(map(_resident_bytes, pids))
    may_count_twice = in_files > 0 or len(pids) > 1
    if held > limit * 2**20 and may_count_twice:
        counted_files = (*memfd_names, *(f"{folder}/" for folder in private_folders))
        held = in_files + sum(_own_share_bytes(pid, counted_files) for pid in pids)
    return held / 2**20


def _resident_bytes(pid: int) -> int:
    """Anyone may read this of any process. One that has ended holds nothing."""
    try:
        return int(psutil.Process(pid).memory_info().rss)
    except psutil.Error:
        return 0


def _own_share_bytes(pid: int, counted_files: tuple[str, ...]) -> int:
    """Slow, but pages that processes share are split between them, and mapped files do not count again."""
    assert sys.platform == "linux"
    try:
        regions = psutil.Process(pid).memory_maps()
    except (psutil.Error, OSError):
        return _resident_bytes(pid)
    return sum(
        min(region.anonymous, region.pss) if region.path.startswith(counted_files) else region.pss
        for region in regions
    )


def _memfds(pids: Sequence[int]) -> tuple[int, set[str]]:
    """The bytes in the nameless files that the processes hold open, and what their mappings are called."""
    assert sys.platform == "linux"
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


def _folder_bytes(pids: Sequence[int], folder: str) -> int:
    """As the first process that is inside the sandbox sees it. The others see the machine's own folder."""
    assert sys.platform == "linux"
    outside = Path(folder).stat().st_dev if Path(folder).exists() else None
    for pid in pids:
        with suppress(OSError):
            inside = Path(f"/proc/{pid}/root{folder}")
            if inside.stat().st_dev != outside:
                usage = os.statvfs(inside)
                return (usage.f_blocks - usage.f_bfree) * usage.f_frsize
    return 0
