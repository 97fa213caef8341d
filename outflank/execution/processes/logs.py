"""Each agent's log of what it printed."""

import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from outflank.support.text import for_the_system

LOG_BYTES = 1_000_000
_FULL = b"\n[Outflank: this log is full, and later output was dropped]\n"


def log_folder(database: Path, event_key: str) -> Path:
    real = database.resolve()
    return real.with_name(f"{real.stem}-logs") / event_key


def log_file(folder: Path, number: int, name: str) -> Path:
    safe = re.sub(r"[^\w.=-]", "_", for_the_system(name))
    short = safe.encode()[:120].decode(errors="ignore")  # file systems limit a name's bytes
    return folder / f"{number + 1}-{short}.log"


def logs_in(folder: Path) -> defaultdict[int, list[Path]]:
    """By entrant, oldest first. An entrant that was renamed has one for each name."""
    logs = defaultdict[int, list[Path]](list)
    for log in folder.glob("[0-9]*-*.log"):
        logs[int(log.name.partition("-")[0]) - 1].append(log)
    for own in logs.values():
        if len(own) > 1:
            own.sort(key=lambda log: log.stat().st_mtime)
    return logs


def append(path: Path, output: bytes) -> bool:
    """False once the log is full. A full disk is no reason to hold an agent up."""
    with suppress(OSError), path.open("ab") as log:
        room = LOG_BYTES - len(_FULL) - log.tell()
        if room >= 0:
            log.write(output if len(output) <= room else output[:room] + _FULL)
        return len(output) <= room
    return True
