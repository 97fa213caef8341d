"""Choosing games to look at: from a file, from the command line or from the database."""

import os
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, TypeAlias

from typer import Argument, Option

from outflank.errors import OutflankError
from outflank.ladder.reports.games import records_of
from outflank.records import obf, transcripts
from outflank.records.reading import read_games
from outflank.records.record import BadGameError, GameRecord, Notes
from outflank.records.selection import RESULTS, Selection
from outflank.store.database import Database, is_sqlite
from outflank.store.event import StoredEvent
from outflank.text import shorten

Result = StrEnum("Result", RESULTS)  # type: ignore[misc]

Source: TypeAlias = Annotated[
    str | None, Argument(metavar="[SOURCE]", help="A game file, a transcript or a position. [the database]")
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


def _typed_in(text: str) -> GameRecord:
    try:
        if sum(text.upper().count(mark) for mark in "XO-*.") > 40 and not transcripts.is_transcript(text):
            return obf.parse(text, Notes())
        if transcripts.is_transcript(text):
            return transcripts.parse(text, Notes())
    except BadGameError as error:
        raise OutflankError(f"{shorten(text, 70)}: {error}") from None
    raise OutflankError(
        f"there is no file {shorten(text, 200)}, and it is not a transcript or a position either"
    )


def _numbered_games(
    source: str | None, db: Path, event: int | None, game: int | None
) -> Iterator[tuple[int, GameRecord]]:
    is_file = source is not None and os.path.exists(source)  # noqa: PTH110 - survives a name that is too long
    if source is None or (is_file and is_sqlite(Path(source))):
        with Database(Path(source or db)) as database:
            yield from records_of(StoredEvent(database, event), game)
        return
    for number, record in enumerate(read_games(Path(source)) if is_file else [_typed_in(source)], 1):
        if game in (None, number):
            yield number, record
        if game == number:
            return


def selection_of(agent: str | None, result: Result | None) -> Selection:
    if result in ("win", "loss") and agent is None:
        raise OutflankError(f"--result {result} needs --agent, to say whose")
    return Selection(agent, result and str(result))


def chosen_games(
    source: str | None,
    db: Path,
    event: int | None,
    game: int | None,
    agent: str | None,
    result: Result | None,
) -> tuple[list[tuple[int, GameRecord]], Selection]:
    """All the games with their numbers, and a selection that admits at least one."""
    selection = selection_of(agent, result)
    if not (games := list(_numbered_games(source, db, event, game))):
        raise OutflankError("there are no games yet" if game is None else f"there is no game {game}")
    selection.check([record for _, record in games])
    return games, selection
