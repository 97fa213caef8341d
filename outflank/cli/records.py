"""What the commands that read or write games share."""

import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from outflank.cli.output import say
from outflank.games.go import reading as go
from outflank.games.go.archives import is_collection
from outflank.games.records.notes import Notes
from outflank.games.records.reading import OnBad, records_in_stream
from outflank.games.records.record import Record
from outflank.games.reversi.records.reading import games_in_stream
from outflank.games.reversi.records.writing import write_games
from outflank.games.rules import Rules
from outflank.games.spec import DEFAULT_RULES, GO
from outflank.games.twenty48 import reading as twenty48
from outflank.support.files import open_binary
from outflank.support.text import counted


def is_go(rules: Rules, head: bytes) -> bool:
    return rules.spec.name == GO or (rules.spec.name == DEFAULT_RULES and go.begins_a_game_of_go(head))


def games_of(
    stream: io.BufferedReader,
    path: Path,
    rules: Rules,
    notes: Notes,
    on_bad: OnBad | None,
    encoding: str | None,
) -> Iterator[tuple[int, Record]]:
    """Each with its number. Without `--rules`, a record or a log that names another game is read as that."""
    if twenty48.is_for_this_reader(rules, stream.peek()):
        return twenty48.games_in_stream(stream, path, notes, on_bad, encoding)
    if is_go(rules, stream.peek()):
        return go.games_in_stream(stream, path, rules, notes, on_bad, encoding)
    if rules.spec.name == DEFAULT_RULES:
        return games_in_stream(stream, path, notes, on_bad, encoding)
    return records_in_stream(stream, path, rules, notes, on_bad, encoding)


def games_in_file(
    path: Path, rules: Rules, notes: Notes, on_bad: OnBad | None, encoding: str | None
) -> Iterator[tuple[int, Record]]:
    if is_collection(path) and (
        rules.spec.name == GO or (rules.spec.name == DEFAULT_RULES and go.holds_go(path))
    ):
        yield from go.games_in_path(path, rules, notes, on_bad, encoding)
        return
    with open_binary(path) as stream:
        yield from games_of(stream, path, rules, notes, on_bad, encoding)


class Conversion:
    """Reads and writes games for one command, counts the bad ones that it skips, and says what was lost."""

    def __init__(self, *, skip_bad: bool) -> None:
        self._notes, self._skipped = Notes(), 0
        self._on_bad = self._skip if skip_bad else None

    def _skip(self, problem: str) -> None:
        self._skipped += 1
        say(f"Skipped {problem}")

    def read(self, paths: Sequence[Path], rules: Rules, encoding: str | None) -> Iterator[tuple[str, Record]]:
        for path in paths:
            for number, record in games_in_file(path, rules, self._notes, self._on_bad, encoding):
                yield f"{path}: game {number}", record

    def write(self, games: Iterable[tuple[str, Record]], output: Path) -> None:
        written = write_games(games, output, self._notes, self._on_bad)
        for note in self._notes.lines():
            say(f"Note: {note}")
        say(
            f"Wrote {counted(written, 'game')} to {output}"
            + (f", and skipped {self._skipped:,}." if self._skipped else ".")
        )
