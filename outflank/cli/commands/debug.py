"""The agent's file runs as it is now, in this process and without a clock, so prints, breakpoint() and an IDE's
debugger work. If it raises an exception in a terminal, or you press Ctrl-C, Python's debugger opens on that line.
The exit code is 1 if it fails again."""

from typing import Annotated

import typer

from outflank.agents.spec import parse_one
from outflank.cli.options import Db, Event
from outflank.execution.console import Console
from outflank.ladder.asking_again import ask_again
from outflank.store.database import DEFAULT_DATABASE, Database
from outflank.store.event import StoredEvent


def run(
    spec: Annotated[
        str | None, typer.Argument(metavar="[SPEC]", help="Another agent or version to ask in its place.")
    ] = None,
    game: Annotated[int | None, typer.Option(metavar="N", help="The first forfeit by default.")] = None,
    whole_game: Annotated[
        bool, typer.Option("--whole-game", help="First ask it for each of its earlier moves in that game.")
    ] = False,
    no_sandbox: Annotated[
        bool, typer.Option("--no-sandbox", help="Let an agent that played in the sandbox run as you.")
    ] = False,
    db: Db = DEFAULT_DATABASE,
    event: Event = None,
) -> None:
    with Database(db) as database:
        has_moved = ask_again(
            StoredEvent(database, event),
            game,
            parse_one(spec) if spec else None,
            Console(),
            is_whole_game=whole_game,
            sandbox=False if no_sandbox else None,
        )
    raise typer.Exit(0 if has_moved else 1)
