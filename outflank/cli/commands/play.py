"""Move with the mouse, with the arrows and Enter, or by typing a square such as f5."""

from itertools import count
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from outflank.agents.spec import parse_one
from outflank.cli.loading import champion_judge, load_here
from outflank.cli.options import Ascii, number_option
from outflank.cli.output import say
from outflank.client.serving.host import Host
from outflank.games.records.notes import Notes
from outflank.games.reversi.records.record import GameRecord
from outflank.games.reversi.records.writing import format_of, write_games
from outflank.games.terms import Color
from outflank.monitor.human_game import HumanGame
from outflank.monitor.terminal import Terminal, require_screen
from outflank.support.errors import OutflankError
from outflank.support.files import check_writable

_HINT_DEPTH, _HINT_EXACT_EMPTIES = 10, 18


def run(
    spec: Annotated[
        str, Argument(metavar="[SPEC]", help="The opponent, such as champion or bot.py.")
    ] = "alphabeta:depth=4",
    color: Annotated[Color, Option(help="Yours. Black moves first.")] = Color.BLACK,
    warn: Annotated[
        bool, Option("--warn", help="Say so after a move that loses more than --threshold.")
    ] = False,
    threshold: Annotated[float, number_option(0, 128, "In discs.")] = 4,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Where s saves. [game-1.sgf]")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="For the agent's turn.rng.")] = None,
    ascii: Ascii = False,
) -> None:
    agent, files = parse_one(spec), dict[str, Path]()
    if output:
        format_of(output)
        check_writable(output)
        if output.exists():
            raise OutflankError(f"{output} already exists; choose another name")
    require_screen("play", "`outflank engine SPEC` plays over standard input")
    host = Host(agent.name, load_here(agent), seed)
    judge = champion_judge(_HINT_DEPTH, _HINT_EXACT_EMPTIES)

    def save(record: GameRecord) -> Path:
        """Each game has a file of its own."""
        name = output or Path("game.sgf")
        names = (name.with_stem(f"{name.stem}-{number}") if number else name for number in count(not output))
        path = files.get(record.id) or next(path for path in names if not path.exists())
        write_games([("the game", record)], path, Notes())
        return files.setdefault(record.id, path)

    from outflank.monitor.play import Play  # Textual is slow to import

    human_game = HumanGame(color, host, judge, save, threshold, warns=warn)
    try:
        Play(human_game, Terminal.of_terminal(ascii=ascii)).show()
    finally:
        if human_game.game.moves:
            say(f"The game was {human_game.game.transcript}")
