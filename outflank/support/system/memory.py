"""How much memory an agent holds: in its processes, and on Linux also in files that live in memory."""

import sys
from collections.abc import Sequence

import psutil


def megabytes_held(pids: Sequence[int], private_folders: Sequence[str], limit: int) -> float:
    """`private_folders` are the sandbox's writable folders. A figure below `limit` may be too high."""
    held = sum(map(_resident_bytes, pids))
    if sys.platform == "linux":
        from outflank.support.system.linux_memory import folder_bytes, memfds, own_share_bytes

        in_memfds, memfd_names = memfds(pids)
        in_files = in_memfds + sum(folder_bytes(pids, folder) for folder in private_folders)
        held += in_files
        may_count_twice = in_files > 0 or len(pids) > 1
        if held > limit * 2**20 and may_count_twice:
            counted_files = (*memfd_names, *(f"{folder}/" for folder in private_folders))
            held = in_files + sum(own_share_bytes(pid, counted_files) or _resident_bytes(pid) for pid in pids)
    return held / 2**20


def _resident_bytes(pid: int) -> int:
    """Anyone may read this of any process. One that has ended holds nothing."""
    try:
        return int(psutil.Process(pid).memory_info().rss)
    except psutil.Error:
        return 0
