"""Games to a file. The extension picks the format."""

import pkgutil
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from outflank.games.records import jsonl
from outflank.games.records.notes import Notes
from outflank.games.records.reading import OnBad
from outflank.games.records.record import Record
from outflank.games.reversi.records import ggf, pgn, transcripts, wthor
from outflank.games.reversi.records.record import GameRecord
from outflank.games.rules import Rules
from outflank.games.spec import DEFAULT_RULES
from outflank.support.errors import OutflankError, unknown
from outflank.support.files import replacing

_TEXT_WRITERS = {".txt": transcripts.write, ".ggf": ggf.write, ".pgn": pgn.write}
_LIMITS = {".txt": transcripts.problem_with, ".wtb": wthor.problem_with}
EXTENSIONS = (".jsonl", ".txt", ".sgf", ".ggf", ".pgn", ".wtb")
"""Those that can also be read."""
_WRITTEN = (*EXTENSIONS, ".npz")


def format_of(path: Path) -> str:
    if (suffix := path.suffix.lower()) not in _WRITTEN:
        raise unknown("output format", suffix or path.name, _WRITTEN)
    return suffix


def check_format(suffix: str, rules: Rules) -> None:
    formats = [".sgf", ".jsonl"] if rules.sgf_writer else [".jsonl"]
    if rules.spec.name != DEFAULT_RULES and suffix not in formats:
        raise OutflankError(
            f"{suffix} cannot hold games of {rules.spec.name}; write them as {' or '.join(formats)}"
        )


def write_games(
    games: Iterable[tuple[str, Record]], path: Path, notes: Notes, on_bad: OnBad | None = None
) -> int:
    """Each game comes with words that place it, for errors. Returns how many were written; all or none are."""
    suffix, written = format_of(path), 0

    def problem_with(record: Record) -> str | None:
        if isinstance(record, GameRecord):
            return _LIMITS[suffix](record) if suffix in _LIMITS else None
        check_format(suffix, record.rules)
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
        elif suffix == ".sgf":
            for writer, records in groupby(fitting(), key=lambda record: record.rules.sgf_writer):
                pkgutil.resolve_name(writer)(records, stream, notes)
        elif suffix == ".wtb":
            wthor.write(fitting(), stream, path, notes)
        elif suffix == ".npz":
            from outflank.games.reversi.records import npz  # the other formats need no NumPy

            npz.write(fitting(), stream)
        else:
            _TEXT_WRITERS[suffix](fitting(), stream, notes)
    return written
