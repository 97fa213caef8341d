"""Move with the mouse, with the arrows and Enter, or by typing a square such as f5. In 2048 the arrows slide, and
the champion advises. On other boards there are no hints, and in other games the opponent is mcts by default,
or random where information is hidden. It takes all the other seats."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from outflank.cli.game_tools import tools_for
from outflank.cli.games import chosen_games, file_among
from outflank.cli.options import Ascii, RulesOption, number_option
from outflank.cli.playing import GameOptions, play
from outflank.games.clock import TimeControl
from outflank.games.registry import open_rules
from outflank.games.rules import Moves, Rules
from outflank.games.terms import COLORS, Color
from outflank.monitor.human_game import stops_along
from outflank.monitor.terminal import Terminal
from outflank.store.database import DEFAULT_DATABASE
from outflank.support.errors import OutflankError
from outflank.support.text import counted


def run(
    spec: Annotated[
        str | None,
        Argument(metavar="[SPEC]", help="The opponent, such as champion or bot.py. [alphabeta:depth=4]"),
    ] = None,
    rules: RulesOption = None,
    color: Annotated[Color | None, Option(help="Yours. [the side to move]")] = None,
    seat: Annotated[
        int | None, Option(min=0, metavar="N", help="Yours, from 0, in place of --color.")
    ] = None,
    clock: Annotated[
        str | None, Option(metavar="BASE+INC", help="Seconds for each side's game, and more for each move.")
    ] = None,
    move_time: Annotated[float | None, Option(metavar="SECONDS", help="For each move of each side.")] = None,
    warn: Annotated[
        bool, Option("--warn", help="Say so after a move that loses more than --threshold. 2048 always does.")
    ] = False,
    threshold: Annotated[
        float | None, number_option(0, 128, "In discs; in 2048, a share of the best move. [4; 2048: 0.9]")
    ] = None,
    start: Annotated[
        str | None,
        Option(metavar="SOURCE", help="Begin at a position, or go on with a saved or pasted game."),
    ] = None,
    game: Annotated[
        int | None, Option(min=1, max=2**62, metavar="N", help="Which game, if --start has several.")
    ] = None,
    move: Annotated[
        int | None, Option(min=0, metavar="N", help="Begin after this many moves of that game. [all]")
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
    if start is None and (game is not None or move is not None):
        raise OutflankError("--game and --move choose a place in a saved game, so they need --start")
    if color and seat is not None:
        raise OutflankError("give either --color or --seat")
    try:
        time_control = TimeControl.of(move_time, clock)
    except ValueError as error:
        raise OutflankError(str(error)) from None
    options = GameOptions(
        *_beginning(start, rules, game, move),
        opponent=spec,
        seat=COLORS.index(color) if color else seat,
        time_control=time_control,
        warns=warn,
        threshold=threshold,
        is_snake=snake,
        output=output,
        seed=seed,
    )
    _check(options)
    play(options, Terminal.of_terminal(ascii=ascii))


def _check(options: GameOptions) -> None:
    tools, name = tools_for(options.rules.kind), options.rules.spec.name
    if options.warns and not tools.has_analyst:
        raise OutflankError("--warn works only for Reversi on 8x8 and 2048, where the champion is the judge")
    if options.is_snake and not tools.has_snakes:
        raise OutflankError("--snake works only with --rules 2048")
    if options.is_snake and not options.set_up:
        raise OutflankError("--snake needs a first board, as in --start EDCBA98121100000")
    if options.rules.player_count == 1 and (options.opponent or options.seat):
        raise OutflankError(f"{name} has one player, so there is no opponent and no colour to choose")
    if (options.seat or 0) >= (seats := options.rules.player_count):
        raise OutflankError(f"{name} has the seats 0 to {seats - 1}, so --seat cannot be {options.seat}")
    if options.rules.player_count == 1 and options.time_control.is_timed:
        raise OutflankError(f"a clock is for a game against an opponent, and {name} has one player")


def _beginning(
    start: str | None, rules_name: str | None, game: int | None, move: int | None
) -> tuple[Rules, str | None, Moves]:
    """The rules, the set-up and the moves so far."""
    rules = open_rules(rules_name)
    if start is None:
        return rules, None, ()
    if rules.player_count == 1 and rules.has_set_ups and not file_among([start]):
        try:
            return rules, rules.plain_set_up(start), ()
        except ValueError as error:
            raise OutflankError(f"--start: {error}") from None
    if start.strip() == "-":
        raise OutflankError("--start cannot read standard input, which the screen needs; name a file")
    games, _ = chosen_games([start], DEFAULT_DATABASE, None, game, None, None, None, rules_name)
    if len(games) > 1:
        raise OutflankError(f"--start has {counted(len(games), 'game')}; choose one with --game N")
    record = games[0][1]
    states = list(record.rules.states_along(record.set_up, record.moves))
    stops = stops_along(states)
    if move is not None and move >= len(stops):
        raise OutflankError(
            f"--move cannot be {move}, because that game has {counted(len(stops) - 1, 'move')}"
        )
    ply = stops[-1 if move is None else move]
    if states[ply].is_over:
        earlier = f"; begin earlier, with --move 0 to {len(stops) - 2}" if len(stops) > 1 else ""
        raise OutflankError(f"that game is over{earlier}")
    return record.rules, record.set_up, record.moves[:ply]
