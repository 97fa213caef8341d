"""Games to a file. The extension picks the format."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from outflank.games.records import jsonl
from outflank.games.records.notes import Notes
from outflank.games.records.reading import OnBad
from outflank.games.records.record import Record
from outflank.games.reversi.records import ggf, pgn, sgf, transcripts, wthor
from outflank.games.reversi.records.record import GameRecord
from outflank.support.errors import OutflankError, unknown
from outflank.support.files import replacing

_TEXT_WRITERS = {".txt": transcripts.write, ".sgf": sgf.write, ".ggf": ggf.write, ".pgn": pgn.write}
_LIMITS = {".txt": transcripts.problem_with, ".wtb": wthor.problem_with}
EXTENSIONS = (".jsonl", *_TEXT_WRITERS, ".wtb")


def format_of(path: Path) -> str:
    if (suffix := path.suffix.lower()) not in EXTENSIONS:
        raise unknown("output format", suffix or path.name, EXTENSIONS)
    return suffix


def write_games(
    games: Iterable[tuple[str, Record]], path: Path, notes: Notes, on_bad: OnBad | None = None
) -> int:
    """Each game comes with words that place it, for errors. Returns how many were written; all or none are."""
    suffix, written = format_of(path), 0

    def problem_with(record: Record) -> str | None:
        if isinstance(record, GameRecord):
            return _LIMITS[suffix](record) if suffix in _LIMITS else None
        if suffix != ".jsonl":
            raise OutflankError(
                f"{suffix} is for Reversi only; write games of {record.rules.spec.name} as .jsonl"
            )
        return None

    def fitting() -> Iterator[Any]:
        nonlocal written
        for place, record in games:
            if not (problem := problem_with(record)):
                written += 1
                yield record
            elif on_bad:
                on_bad(f"{place}: {problem}")
            else:
                raise OutflankError(f"{place}: {problem}. Choose another format, or give --skip-bad")

    with replacing(path) as stream:
        if suffix == ".jsonl":
            jsonl.write(fitting(), stream, notes)
        elif suffix == ".wtb":
            wthor.write(fitting(), stream, path, notes)
        else:
            _TEXT_WRITERS[suffix](fitting(), stream, notes)
    return written
