"""The champion is the judge. Scores are final margins in discs for the side to move. For a position, or a game
that is not over, it scores every move that may come next. In 2048 a move's worth is a share of the best one's."""

from functools import cache
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from outflank.cli import analysis_summary
from outflank.cli.analysis_2048 import analysis_of
from outflank.cli.games import ByAgent, ByResult, GameNumber, Source, chosen_games, file_among
from outflank.cli.loading import champion_adviser, champion_judge
from outflank.cli.options import (
    Db,
    Encoding,
    Event,
    Json,
    RulesOption,
    Threads,
    checked_threshold,
    number_option,
)
from outflank.cli.output import print_json, progress_bar, say
from outflank.games.records.record import Record
from outflank.games.reversi import Game, Position
from outflank.games.reversi.analysis import Judge, Review, Scored, certainty, mean_loss, review
from outflank.games.reversi.losses import name_of
from outflank.games.reversi.records.annotation import annotated_sgf
from outflank.games.reversi.records.files import as_reversi
from outflank.games.reversi.records.record import GameRecord
from outflank.games.spec import TWENTY48
from outflank.games.terms import Color
from outflank.store.database import DEFAULT_DATABASE
from outflank.support.errors import OutflankError
from outflank.support.files import check_distinct, check_writable, write_text
from outflank.support.tables import table
from outflank.support.text import counted, plain

_EXACT_IN_A_GAME, _EXACT_IN_A_POSITION = 20, 26
_DEPTH, _DEPTH_IN_2048 = 12, 3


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
    threshold = checked_threshold(threshold, chosen[0][1].rules)
    if all(record.rules.spec.name == TWENTY48 for _, record in chosen):
        for flag, is_given in (("--summary", summary), ("--output", output), ("--exact", exact is not None)):
            if is_given:
                raise OutflankError(f"{flag} works only for Reversi")
        _analyze_2048(chosen, threshold, depth or _DEPTH_IN_2048, is_snake=snake, as_json=json)
    elif snake:
        raise OutflankError("--snake works only for 2048")
    else:
        of_reversi = [
            (number, as_reversi(record, f"game {number}", "and for 2048")) for number, record in chosen
        ]
        if summary:
            judge = champion_judge(depth or _DEPTH, _EXACT_IN_A_GAME if exact is None else exact, threads)
            _summarise(of_reversi, judge, threshold, agent, worst, output, as_json=json)
        else:
            _analyze_reversi(of_reversi, threshold, depth or _DEPTH, exact, threads, output, as_json=json)


def _check_suffix(output: Path, *, is_summary: bool) -> None:
    suffix = output.suffix.lower()
    if is_summary and suffix != ".obf":
        raise OutflankError(f"--summary writes its worst positions as OBF, so {output.name} must end in .obf")
    if not is_summary and suffix != ".sgf":
        hint = ". For the worst positions as a suite, add --summary" if suffix == ".obf" else ""
        raise OutflankError(f"annotated games are written as SGF, so {output.name} must end in .sgf{hint}")


def _summarise(
    chosen: list[tuple[int, GameRecord]],
    judge: Judge,
    threshold: float,
    agent: str | None,
    worst: int,
    output: Path | None,
    *,
    as_json: bool,
) -> None:
    summary = analysis_summary.summarised(chosen, judge, threshold, agent)
    document = analysis_summary.document_of(summary, worst)
    if as_json:
        print_json(document)
    else:
        print(analysis_summary.as_text(document), flush=True)
    if output:
        analysis_summary.write_suite(summary, judge, worst, output)


def _analyze_2048(
    chosen: list[tuple[int, Record]], threshold: float, depth: int, *, is_snake: bool, as_json: bool
) -> None:
    if is_snake and not all(record.set_up for _, record in chosen):
        raise OutflankError("--snake needs a board, or a game that starts from a given board")
    adviser_for = cache(lambda snake: champion_adviser(depth, snake=snake))
    documents: list[dict[str, Any]] = []
    for number, record in chosen:
        document, text = analysis_of(
            number, record, adviser_for(record.set_up if is_snake else None), threshold
        )
        if not as_json:
            print(f"\n{text}" if documents else text, flush=True)
        documents.append(document)
    if as_json:
        print_json({"threshold": threshold, "games": documents})


def _analyze_reversi(
    chosen: list[tuple[int, GameRecord]],
    threshold: float,
    depth: int,
    exact: int | None,
    threads: int,
    output: Path | None,
    *,
    as_json: bool,
) -> None:
    documents, annotated = [], []
    for number, record in chosen:
        solved = _EXACT_IN_A_GAME if record.moves else _EXACT_IN_A_POSITION
        judge, reviews = champion_judge(depth, solved if exact is None else exact, threads), []
        with progress_bar(f"Game {number}", len(record.moves) - record.opening + 1) as progress:
            for entry in review(record.start, record.moves, judge, record.opening):
                reviews.append(entry)
                progress(len(reviews))
            position = Game(record.start, record.moves).position
            options = judge.score_all(position)
        mistakes = [entry for entry in reviews if entry.loss > threshold]
        documents.append(_document(number, record, reviews, mistakes, position, options))
        annotated.append(annotated_sgf(record, reviews, mistakes, options))
        if not as_json:
            blocks = [
                _game_text(number, record, reviews, mistakes, threshold),
                _position_text(position, options),
            ]
            if len(documents) > 1:
                print()
            print("\n\n".join(filter(None, blocks)), flush=True)
    if as_json:
        print_json({"threshold": threshold, "games": documents})
    if output:
        write_text(output, "".join(annotated))
        say(f"Wrote {output}.")


def _document(
    number: int,
    record: GameRecord,
    reviews: list[Review],
    mistakes: list[Review],
    position: Position,
    options: list[Scored],
) -> dict[str, Any]:
    return {
        "game": number,
        "black": record.black,
        "white": record.white,
        "opening": record.opening,
        "mean_loss": {color: mean_loss(reviews, color) for color in Color},
        "mistakes": [entry.to_dict() for entry in mistakes],
        "moves": [entry.to_dict() for entry in reviews],
        "position": str(position),
        "scores": [option.to_dict() for option in options],
    }


def _game_text(
    number: int, record: GameRecord, reviews: list[Review], mistakes: list[Review], threshold: float
) -> str:
    if record.opening and not reviews:
        return f"Game {number} has no move after its given opening."
    if not reviews:
        return "" if Game(record.start).position.legal_moves else f"Game {number} is over before any move."
    names = {color: name_of(record, color) for color in Color}
    players = f": {record.black} (Black) against {record.white}" if record.black and record.white else ""
    rows = [
        [str(m.number), names[m.color], str(m.played), str(m.best), f"{m.loss:g}", certainty(m.is_exact)]
        for m in mistakes
    ]
    losses = (
        f"{names[color]} {loss:.2f}" for color in Color if (loss := mean_loss(reviews, color)) is not None
    )
    lines = [plain(f"Game {number}{players}")]
    if record.opening:
        lines.append(f"Its given opening of {counted(record.opening, 'move')} is not judged.")
    if rows:
        lines.append(table(["Move", "By", "Played", "Better", "Loss", "Score is"], rows, left={1, 2, 3, 5}))
    else:
        lines.append(f"No move loses more than {threshold:g} discs.")
    return "\n".join([*lines, plain(f"Mean loss a move: {', '.join(losses)}")])


def _position_text(position: Position, options: list[Scored]) -> str:
    rows = [[*str(option).split(), certainty(option.is_exact)] for option in options]
    heading = f"{position.diagram()}\n{position.to_move.title()} to move, {position.empties} empty squares"
    return f"{heading}\n{table(['Move', 'Score', 'Score is'], rows, left={0, 2})}" if rows else ""
