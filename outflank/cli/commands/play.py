"""Move with the mouse, with the arrows and Enter, or by typing a square such as f5. In another game the
opponent is mcts by default, and there are no hints."""

from itertools import chain, count
from pathlib import Path
from random import Random
from typing import Annotated

from typer import Argument, Option

from outflank.agents.spec import parse_one
from outflank.cli.loading import champion_judge, load_here
from outflank.cli.options import Ascii, RulesOption, number_option
from outflank.cli.output import say
from outflank.client.serving.host import Host
from outflank.games.records.notes import Notes
from outflank.games.records.record import Record
from outflank.games.registry import open_rules
from outflank.games.reversi.records.writing import format_of, write_games
from outflank.games.spec import DEFAULT_RULES
from outflank.games.terms import Color
from outflank.monitor.human_game import HumanGame
from outflank.monitor.terminal import Terminal, require_screen
from outflank.support.errors import OutflankError
from outflank.support.files import check_writable

_HINT_DEPTH, _HINT_EXACT_EMPTIES = 10, 18


def run(
    spec: Annotated[
        str | None,
        Argument(metavar="[SPEC]", help="The opponent, such as champion or bot.py. [alphabeta:depth=4]"),
    ] = None,
    rules: RulesOption = None,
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
    game = open_rules(rules)
    is_reversi = game.spec.name == DEFAULT_RULES
    if warn and not is_reversi:
        raise OutflankError("--warn works only for Reversi, where the champion is the judge")
    if game.player_count == 1 and (spec or color is Color.WHITE):
        raise OutflankError(
            f"{game.spec.name} has one player, so there is no opponent and no colour to choose"
        )
    agent = parse_one(spec or ("alphabeta:depth=4" if is_reversi else "mcts"))
    files: dict[str, Path] = {}
    if output:
        if format_of(output) != ".jsonl" and not is_reversi:
            raise OutflankError(f"games of {game.spec.name} are saved as .jsonl")
        check_writable(output)
        if output.exists():
            raise OutflankError(f"{output} already exists; choose another name")
    require_screen("play", "`outflank engine SPEC` plays over standard input")
    host = Host(agent.name, load_here(agent, game), seed) if game.player_count == 2 else None
    judge = champion_judge(_HINT_DEPTH, _HINT_EXACT_EMPTIES) if is_reversi else None

    def save(record: Record) -> Path:
        """Each game has a file of its own."""
        name = output or Path("game.sgf" if is_reversi else "game.jsonl")
        numbered = (name.with_stem(f"{name.stem}-{number}") for number in count(1))
        names = chain([output], numbered) if output else numbered
        path = files.get(record.id) or next(path for path in names if not path.exists())
        write_games([("the game", record)], path, Notes())
        return files.setdefault(record.id, path)

    from outflank.monitor.play import Play  # Textual is slow to import

    human_game = HumanGame(game, color, host, save, judge, threshold, warn, Random(seed))
    screen = Play(human_game, Terminal.of_terminal(ascii=ascii))
    try:
        screen.show()
    finally:
        if moves := human_game.step.moves:
            say(f"The game was {game.written(None, moves)}")
    if screen.failure:
        raise screen.failure
