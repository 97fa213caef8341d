"""What the commands that read or write games share."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from outflank.cli.output import say
from outflank.games.records.notes import Notes
from outflank.games.reversi.records.reading import numbered_games
from outflank.games.reversi.records.record import GameRecord
from outflank.games.reversi.records.writing import write_games
from outflank.support.text import counted


class Conversion:
    def __init__(self, *, skip_bad: bool) -> None:
        self._notes, self._skipped = Notes(), 0
        self._on_bad = self._skip if skip_bad else None

    def _skip(self, problem: str) -> None:
        self._skipped += 1
        say(f"Skipped {problem}")

    def read(self, paths: Sequence[Path], encoding: str | None) -> Iterator[tuple[str, GameRecord]]:
        for path in paths:
            for number, record in numbered_games(path, self._notes, self._on_bad, encoding):
                yield f"{path}: game {number}", record

    def write(self, games: Iterable[tuple[str, GameRecord]], output: Path) -> None:
        written = write_games(games, output, self._notes, self._on_bad)
        for note in self._notes.lines():
            say(f"Note: {note}")
        say(
            f"Wrote {counted(written, 'game')} to {output}"
            + (f", and skipped {self._skipped:,}." if self._skipped else ".")
        )
