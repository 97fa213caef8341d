"""The champion is the judge. Scores are final margins in discs for the side to move. For a position, or a game
that is not over, it scores every move that may come next. In 2048 a move's worth is a share of the best one's."""

from pathlib import Path
from typing import Annotated

from typer import Option

from outflank.cli.game_tools import tools_for
from outflank.cli.game_tools.any_game import Analysis
from outflank.cli.games import ByAgent, ByResult, GameNumber, Source, chosen_games, file_among
from outflank.cli.options import Db, Encoding, Event, Json, RulesOption, Threads, number_option
from outflank.store.database import DEFAULT_DATABASE
from outflank.support.errors import OutflankError
from outflank.support.files import check_distinct, check_writable


def run(
    source: Source = None,
    db: Db = DEFAULT_DATABASE,
    event: Event = None,
    game: GameNumber = None,
    agent: ByAgent = None,
    result: ByResult = None,
    encoding: Encoding = None,
    rules: RulesOption = None,
    threshold: Annotated[
        float | None,
        number_option(
            0, 128, "Name the moves that lose more discs, or in 2048 are worth less. [4; 2048: 0.9]"
        ),
    ] = None,
    depth: Annotated[
        int | None, Option(min=1, max=60, metavar="N", help="Of the search behind an estimate. [12; 2048: 3]")
    ] = None,
    exact: Annotated[
        int | None,
        Option(min=0, max=60, metavar="N", help="Solve from so many empty squares. [game: 20, position: 26]"),
    ] = None,
    snake: Annotated[
        bool, Option("--snake", help="For 2048: judge by the table for the snake on each game's first board.")
    ] = False,
    threads: Threads = 1,
    summary: Annotated[
        bool, Option("--summary", help="Sum each player's losses by phase, square and opening.")
    ] = False,
    worst: Annotated[
        int, Option(min=1, metavar="N", help="How many of the worst positions --summary keeps.")
    ] = 20,
    output: Annotated[
        Path | None,
        Option(
            "-o", "--output", metavar="FILE", help="Write annotated SGF, or with --summary a suite in OBF."
        ),
    ] = None,
    json: Json = False,
) -> None:
    if output:
        _check_suffix(output, is_summary=summary)
        check_writable(output)
        check_distinct(output, db, file_among(source) or db)
    games, selection = chosen_games(source, db, event, game, agent, result, encoding, rules)
    chosen = [(number, record) for number, record in games if selection.admits(record)]
    tools = tools_for(chosen[0][1].rules.kind)
    if snake and not tools.has_snakes:
        raise OutflankError("--snake works only for 2048")
    tools.analyze(
        chosen, Analysis(threshold, depth, exact, snake, threads, summary, agent, worst, output, json)
    )


def _check_suffix(output: Path, *, is_summary: bool) -> None:
    suffix = output.suffix.lower()
    if is_summary and suffix != ".obf":
        raise OutflankError(f"--summary writes its worst positions as OBF, so {output.name} must end in .obf")
    if not is_summary and suffix != ".sgf":
        hint = ". For the worst positions as a suite, add --summary" if suffix == ".obf" else ""
        raise OutflankError(f"annotated games are written as SGF, so {output.name} must end in .sgf{hint}")
