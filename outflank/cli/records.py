"""What the commands that read or write games share."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from outflank.cli.output import say
from outflank.games.records import files
from outflank.games.records.notes import Notes
from outflank.games.records.record import Record
from outflank.games.rules import Rules
from outflank.support.text import counted


class Conversion:
    """Reads and writes games for one command, counts the bad ones that it skips, and says what was lost."""

    def __init__(self, *, skip_bad: bool) -> None:
        self._notes, self._skipped = Notes(), 0
        self._on_bad = self._skip if skip_bad else None

    def _skip(self, problem: str) -> None:
        self._skipped += 1
        say(f"Skipped {problem}")

    def read(
        self, paths: Sequence[Path], rules: Rules | None, encoding: str | None
    ) -> Iterator[tuple[str, Record]]:
        for path in paths:
            for number, record in files.read(path, rules, self._notes, self._on_bad, encoding):
                yield f"{path}: game {number}", record

    def write(self, games: Iterable[tuple[str, Record]], output: Path) -> None:
        written = files.write(games, output, self._notes, self._on_bad)
        for note in self._notes.lines():
            say(f"Note: {note}")
        say(
            f"Wrote {counted(written, 'game')} to {output}"
            + (f", and skipped {self._skipped:,}." if self._skipped else ".")
        )
