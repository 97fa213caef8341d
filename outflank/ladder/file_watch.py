"""Noticing that an agent was rebuilt or overwritten while it plays."""

from pathlib import Path

from outflank.agents.agent_files import version_files
from outflank.event.entrants import active, has_changed, spec_of
from outflank.store.rows import Entrant


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


class FileWatch:
    """An agent's own Python file needs none, because it is read only once."""

    def __init__(self, entrants: list[Entrant]) -> None:
        self._watched = []
        for entrant in active(entrants):
            spec = spec_of(entrant)
            files = version_files(spec)[1 if spec.file else 0 :]
            self._watched.append((entrant, {file: _stamp(file) for file in files}))

    def changes(self) -> list[tuple[Entrant, Path]]:
        """Since the last call. Only a file that was written to is worth hashing."""
        found = []
        for entrant, stamps in self._watched:
            written = {file: new for file, old in stamps.items() if (new := _stamp(file)) != old}
            stamps.update(written)
            if written and has_changed(entrant):
                found.append((entrant, next(iter(written))))
        return found
