"""Choosing games from a file, the command line or the database, and converting them."""

import io
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, TypeAlias, cast

from typer import Argument, Option

from outflank.cli.output import say
from outflank.cli.stored_rules import open_event
from outflank.games.records import files
from outflank.games.records.reading import UnknownFormatError
from outflank.games.records.record import Notes, Record
from outflank.games.records.selection import RESULTS, Selection
from outflank.games.registry import open_rules
from outflank.games.reversi.records.notation import is_transcript
from outflank.games.rules import Rules
from outflank.games.spec import parse_rules
from outflank.games.twenty48.files import is_a_board
from outflank.reports.games import records_of
from outflank.store.database import Database, is_sqlite
from outflank.store.event import StoredEvent
from outflank.support.errors import OutflankError
from outflank.support.text import counted, shorten

Result = StrEnum("Result", RESULTS)  # type: ignore[misc]

Source: TypeAlias = Annotated[
    list[str] | None,
    Argument(
        metavar="[SOURCE]...",
        help="A game file, a pasted game or position, or - for standard input. [the database]",
    ),
]
GameNumber: TypeAlias = Annotated[
    int | None, Option("--game", min=1, max=2**62, metavar="N", help="Only this game of the event or file.")
]
ByAgent: TypeAlias = Annotated[
    str | None, Option("--agent", metavar="NAME", help="Only this player's games.")
]
ByResult: TypeAlias = Annotated[
    Result | None, Option("--result", help="Only these games. win and loss are those of --agent.")
]


def file_among(words: Sequence[str] | None) -> Path | None:
    if not words or len(words) > 1 or words[0] == "-":
        return None
    return Path(words[0]) if os.path.exists(words[0]) else None  # noqa: PTH110 - survives a name that is too long


def _pasted(words: Sequence[str], rules: Rules | None) -> Iterator[tuple[int, Record]]:
    text = " ".join(words).strip()
    if (paths := list(filter(os.path.isfile, words))) and not is_transcript(text):
        raise OutflankError(f"give one file at a time, and nothing beside it; {paths[0]} is a file")
    name = shorten(" ".join(text.split()), 70) or "the empty text"
    if rules and re.fullmatch(r"[\w/\\. -]+\.[a-z]{2,5}", text):
        raise OutflankError(f"there is no file {shorten(text, 200)}")
    try:
        yield from files.read(" ".join(words), rules, name=name)
    except UnknownFormatError:
        hint = ". For a board of 2048, add --rules 2048" if is_a_board(text) else ""
        raise OutflankError(
            f"there is no file {shorten(text, 200)}, and it is not a game or a position either{hint}"
        ) from None


def _stored_event(database: Database, number: int | None, rules: str | None) -> StoredEvent:
    """`--rules` is for files and pasted games, and here matters only if it names a game file."""
    return open_event(database, number, rules if rules and parse_rules(rules).is_file else None, "it")


def _numbered_games(
    source: Sequence[str] | None,
    db: Path,
    event: int | None,
    game: int | None,
    encoding: str | None,
    rules: str | None,
) -> Iterator[tuple[int, Record]]:
    file = file_among(source)
    if not source or (file and is_sqlite(file)):
        with Database(file or db) as database:
            yield from records_of(_stored_event(database, event, rules), game)
        return
    given = None if rules is None else open_rules(rules)
    if file or list(source) == ["-"]:
        games = files.read(file or cast(io.BufferedReader, sys.stdin.buffer), given, encoding=encoding)
    else:
        games = _pasted(source, given)
    for number, record in games:
        if game in (None, number):
            yield number, record
        if game == number:
            return


def selection_of(agent: str | None, result: Result | None) -> Selection:
    if result in ("win", "loss") and agent is None:
        raise OutflankError(f"--result {result} needs --agent, to say whose")
    return Selection(agent, result and str(result))


def chosen_games(
    source: Sequence[str] | None,
    db: Path,
    event: int | None,
    game: int | None,
    agent: str | None,
    result: Result | None,
    encoding: str | None,
    rules: str | None = None,
) -> tuple[list[tuple[int, Record]], Selection]:
    """All the games with their numbers, and a selection that admits at least one."""
    selection = selection_of(agent, result)
    if not (games := list(_numbered_games(source, db, event, game, encoding, rules))):
        raise OutflankError("there are no games yet" if game is None else f"there is no game {game}")
    if game is not None and not Selection(agent).admits(games[0][1]):
        raise OutflankError(
            f"{agent} did not play game {game}; games are numbered through the whole event or file"
        )
    selection.check([record for _, record in games])
    return games, selection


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
