"""Move with the mouse, with the arrows and Enter, or by typing a square such as f5. In 2048 the arrows slide, and
the champion advises. In any other game the opponent is mcts by default, and there are no hints."""

from collections.abc import Callable
from itertools import chain, count
from pathlib import Path
from random import Random
from typing import Annotated

from typer import Argument, Option

from outflank.agents.spec import parse_one
from outflank.cli.loading import champion_adviser, champion_judge, load_here
from outflank.cli.options import Ascii, RulesOption, checked_threshold, number_option
from outflank.cli.output import say
from outflank.client.serving.host import Host
from outflank.games.records.notes import Notes
from outflank.games.records.record import Record
from outflank.games.registry import open_rules
from outflank.games.reversi.records.writing import format_of, write_games
from outflank.games.rules import Rules
from outflank.games.spec import DEFAULT_RULES, TWENTY48
from outflank.games.terms import Color
from outflank.monitor.coached_game import CoachedGame
from outflank.monitor.human_game import HumanGame
from outflank.monitor.terminal import Terminal, require_screen
from outflank.support.errors import OutflankError
from outflank.support.files import check_writable

_HINT_DEPTH, _HINT_EXACT_EMPTIES = 10, 18
_ADVICE_DEPTH = 5


def run(
    spec: Annotated[
        str | None,
        Argument(metavar="[SPEC]", help="The opponent, such as champion or bot.py. [alphabeta:depth=4]"),
    ] = None,
    rules: RulesOption = None,
    color: Annotated[Color, Option(help="Yours. Black moves first.")] = Color.BLACK,
    warn: Annotated[
        bool, Option("--warn", help="Say so after a move that loses more than --threshold. 2048 always does.")
    ] = False,
    threshold: Annotated[
        float | None, number_option(0, 128, "In discs; in 2048, a share of the best move. [4; 2048: 0.9]")
    ] = None,
    start: Annotated[
        str | None, Option(metavar="BOARD", help="For 2048: the first board, as 16 values or 16 ranks.")
    ] = None,
    snake: Annotated[
        bool, Option("--snake", help="For 2048: solve the snake on the --start board, and advise from that.")
    ] = False,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Where s saves. [game-1.sgf or .jsonl]")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="For the agent's turn.rng, and for chance.")] = None,
    ascii: Ascii = False,
) -> None:
    game = open_rules(rules)
    is_reversi, is_2048 = game.spec.name == DEFAULT_RULES, game.spec.name == TWENTY48
    if warn and not (is_reversi or is_2048):
        raise OutflankError("--warn works only for Reversi and 2048, where the champion is the judge")
    if (start is not None or snake) and not is_2048:
        raise OutflankError(f"{'--snake' if snake else '--start'} works only with --rules 2048")
    if game.player_count == 1 and (spec or color is Color.WHITE):
        raise OutflankError(
            f"{game.spec.name} has one player, so there is no opponent and no colour to choose"
        )
    agent = parse_one(spec or ("alphabeta:depth=4" if is_reversi else "mcts"))
    threshold, save = checked_threshold(threshold, game), _saver(output, game)
    terminal = Terminal.of_terminal(ascii=ascii)
    if is_2048:
        human_game = HumanGame(
            game, color, None, save, chance=Random(seed), set_up=_set_up(game, start, snake)
        )
        _play_2048(human_game, threshold, terminal, is_snake=snake)
        return
    require_screen("play", "`outflank engine SPEC` plays over standard input")
    host = Host(agent.name, load_here(agent, game), seed) if game.player_count == 2 else None
    judge = champion_judge(_HINT_DEPTH, _HINT_EXACT_EMPTIES) if is_reversi else None

    from outflank.monitor.play import Play  # Textual is slow to import

    human_game = HumanGame(game, color, host, save, judge, threshold, warn, Random(seed))
    screen = Play(human_game, terminal)
    try:
        screen.show()
    finally:
        if moves := human_game.step.moves:
            say(f"The game was {game.written(None, moves)}")
    if screen.failure:
        raise screen.failure


def _saver(output: Path | None, game: Rules) -> Callable[[Record], Path]:
    """Each game has a file of its own."""
    is_reversi = game.spec.name == DEFAULT_RULES
    files: dict[str, Path] = {}
    if output:
        if format_of(output) != ".jsonl" and not is_reversi:
            raise OutflankError(f"games of {game.spec.name} are saved as .jsonl")
        check_writable(output)
        if output.exists():
            raise OutflankError(f"{output} already exists; choose another name")

    def save(record: Record) -> Path:
        name = output or Path("game.sgf" if is_reversi else "game.jsonl")
        numbered = (name.with_stem(f"{name.stem}-{number}") for number in count(1))
        names = chain([output], numbered) if output else numbered
        path = files.get(record.id) or next(path for path in names if not path.exists())
        write_games([("the game", record)], path, Notes())
        return files.setdefault(record.id, path)

    return save


def _set_up(game: Rules, start: str | None, is_snake: bool) -> str | None:
    if start is None:
        if is_snake:
            raise OutflankError("--snake needs a first board, as in --start EDCBA98121100000")
        return None
    try:
        return game.plain_set_up(start)
    except ValueError as error:
        raise OutflankError(f"--start: {error}") from None


def _play_2048(game: HumanGame, threshold: float, terminal: Terminal, *, is_snake: bool) -> None:
    require_screen("play", "`outflank analyze BOARD --rules 2048` advises on one board")
    notes: list[str] = []
    coached = CoachedGame(
        game, champion_adviser(_ADVICE_DEPTH, notes.append, game.set_up if is_snake else None), threshold
    )
    game.message = " ".join(notes)

    from outflank.monitor.play_2048 import Play2048  # Textual is slow to import

    try:
        Play2048(coached, terminal).show()
    finally:
        say(
            f"The score was {coached.position.score:,}, and the board {game.rules.plain_set_up(str(game.state))}."
        )
