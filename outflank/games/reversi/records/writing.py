"""Games to a file. The extension picks the format."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from outflank.games.records.notes import Notes
from outflank.games.reversi.records import ggf, jsonl, pgn, sgf, transcripts, wthor
from outflank.games.reversi.records.reading import OnBad
from outflank.games.reversi.records.record import GameRecord
from outflank.support.errors import OutflankError, unknown
from outflank.support.files import replacing

_TEXT_WRITERS = {
    ".txt": transcripts.write,
    ".jsonl": jsonl.write,
    ".sgf": sgf.write,
    ".ggf": ggf.write,
    ".pgn": pgn.write,
}
_LIMITS = {".txt": transcripts.problem_with, ".wtb": wthor.problem_with}
EXTENSIONS = (*_TEXT_WRITERS, ".wtb")


def format_of(path: Path) -> str:
    if (suffix := path.suffix.lower()) not in EXTENSIONS:
        raise unknown("output format", suffix or path.name, EXTENSIONS)
    return suffix


def write_games(
    games: Iterable[tuple[str, GameRecord]], path: Path, notes: Notes, on_bad: OnBad | None = None
) -> int:
    """Each game comes with words that place it, for errors. Returns how many were written; all or none are."""
    suffix, written = format_of(path), 0

    def fitting() -> Iterator[GameRecord]:
        nonlocal written
        for place, record in games:
            if suffix not in _LIMITS or not (problem := _LIMITS[suffix](record)):
                written += 1
                yield record
            elif on_bad:
                on_bad(f"{place}: {problem}")
            else:
                raise OutflankError(f"{place}: {problem}. Choose another format, or give --skip-bad")

    with replacing(path) as stream:
        if suffix == ".wtb":
            wthor.write(fitting(), stream, path, notes)
        else:
            _TEXT_WRITERS[suffix](fitting(), stream, notes)
    return written
