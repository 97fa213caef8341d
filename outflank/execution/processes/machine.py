"""Telling a failure of this machine from an agent's, by measuring. An agent's own word could stop any event."""

import shutil
import tempfile
from pathlib import Path

from outflank.support.files import disk_failure

_LEAST_MEGABYTES = 8
_SIGNS_OF_A_FULL_DISK = ("No space left on device", "Disk quota exceeded", "not enough space on the disk")
WRITTEN_MEGABYTES = 500


def check_room(folder: Path, said: str, megabytes_allowed: int) -> None:
    """Call it when an agent or a build that works in `folder` has failed, with what it `said`.

    A program that finds the disk full often removes what it wrote. So one that complains of the disk is believed if
    there is less room than it may use.
    """
    free = shutil.disk_usage(folder).free >> 20
    if free < (
        megabytes_allowed if any(sign in said for sign in _SIGNS_OF_A_FULL_DISK) else _LEAST_MEGABYTES
    ):
        raise disk_failure(f"it has only {free:,} MB free")
    try:
        with tempfile.TemporaryFile(dir=folder) as trial:  # a quota does not show in the free space
            trial.write(bytes(1 << 20))
    except OSError as error:
        raise disk_failure(error.strerror) from None
