"""What `analyze` says of games and positions of Reversi."""

from pathlib import Path
from typing import Any

from outflank.cli.game_tools.any_game import Analysis, Chosen
from outflank.cli.loading import champion_judge
from outflank.cli.output import print_json, progress_bar, say
from outflank.games.reversi import Game, Position
from outflank.games.reversi.analysis import THRESHOLD, Judge, Review, Scored, certainty, mean_loss, review
from outflank.games.reversi.losses import PHASES, Summary, name_of
from outflank.games.reversi.records.files import as_reversi
from outflank.games.reversi.records.record import GameRecord
from outflank.games.reversi.records.sgf import annotated_sgf
from outflank.games.reversi.suite import obf_line
from outflank.games.terms import COLORS, Color
from outflank.support.files import write_text
from outflank.support.tables import table
from outflank.support.text import counted, plain

_HEADINGS = ("Moves", "Loss", "A move", "Mistakes")
_ROWS_SHOWN = 5
_PLAYERS_IN_DETAIL = 2
_SQUARE_KINDS = {
    **dict.fromkeys(["a1", "h1", "a8", "h8"], "corner"),
    **dict.fromkeys(["b2", "g2", "b7", "g7"], "X-square"),
    **dict.fromkeys(["b1", "g1", "a2", "h2", "a7", "h7", "b8", "g8"], "C-square"),
}
_EXACT_IN_A_GAME, _EXACT_IN_A_POSITION = 20, 26
_DEPTH = 12


def analyze(games: Chosen, analysis: Analysis) -> None:
    """Prints each game's mistakes, or a summary of them all."""
    chosen = [(number, as_reversi(record, f"game {number}", "and for 2048")) for number, record in games]
    threshold = THRESHOLD if analysis.threshold is None else analysis.threshold
    (_summarise if analysis.is_summary else _each_game)(chosen, threshold, analysis)


def _judge(analysis: Analysis, usual_exact: int) -> Judge:
    exact = usual_exact if analysis.exact is None else analysis.exact
    return champion_judge(analysis.depth or _DEPTH, exact, analysis.threads)


def _summarise(chosen: list[tuple[int, GameRecord]], threshold: float, analysis: Analysis) -> None:
    judge = _judge(analysis, _EXACT_IN_A_GAME)
    summary = summarised(chosen, judge, threshold, analysis.agent)
    document = _document_of(summary, analysis.worst)
    if analysis.as_json:
        print_json(document)
    else:
        print(as_text(document), flush=True)
    if analysis.output:
        _write_suite(summary, judge, analysis.worst, analysis.output)


def _each_game(chosen: list[tuple[int, GameRecord]], threshold: float, analysis: Analysis) -> None:
    as_json, output = analysis.as_json, analysis.output
    documents, annotated = [], []
    for number, record in chosen:
        judge, reviews = _judge(analysis, _EXACT_IN_A_GAME if record.moves else _EXACT_IN_A_POSITION), []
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


def summarised(
    games: list[tuple[int, GameRecord]], judge: Judge, threshold: float, agent: str | None
) -> Summary:
    """With an `agent`, its opponents' moves are not judged."""
    summary = Summary(threshold)
    with progress_bar("Judging games", len(games)) as progress:
        for number, record in games:
            colors = [color for color in COLORS if agent in (None, name_of(record, color))]
            summary.add(
                number, record, list(review(record.start, record.moves, judge, record.opening, colors))
            )
            progress(summary.games)
    return summary


def _document_of(summary: Summary, most_mistakes: int) -> dict[str, Any]:
    agents = [{"name": name, **losses.to_dict(most_mistakes)} for name, losses in summary.players.items()]
    agents.sort(key=lambda agent: agent["mean_loss"])
    return {"threshold": summary.threshold, "game_count": summary.games, "agents": agents}


def as_text(document: dict[str, Any]) -> str:
    agents = document["agents"]
    if not agents:
        return "There are no moves to judge, apart from given openings."
    blocks = [
        f"{counted(document['game_count'], 'game')}. Losses are in discs, and a mistake loses more than "
        f"{document['threshold']:g}. Given openings are not judged."
    ]
    if len(agents) > _PLAYERS_IN_DETAIL:
        rows = [[a["name"], *_cells(a), *(_cells(phase)[2] for phase in a["phases"])] for a in agents]
        blocks.append(table(["Agent", *_HEADINGS, *map(str.capitalize, PHASES)], rows))
        return "\n\n".join([*blocks, "Add --agent NAME for one agent's squares, openings and worst moves."])
    return "\n\n".join(blocks + [block for agent in agents for block in _blocks(agent)])


def _cells(row: dict[str, Any]) -> list[str]:
    mean = "-" if row["mean_loss"] is None else f"{row['mean_loss']:.2f}"
    return [f"{row['moves']:,}", f"{row['loss']:,.0f}", mean, f"{row['mistakes']:,}"]


def _blocks(agent: dict[str, Any]) -> list[str]:
    blocks = [
        plain(f"{agent['name']} loses {agent['mean_loss']:.2f} a move, in {counted(agent['moves'], 'move')}.")
    ]
    for key, heading in (
        ("phase", "Phase"),
        ("square", "Costliest squares"),
        ("opening", "Costliest openings"),
    ):
        rows = [[_label(row[key]), *_cells(row)] for row in agent[f"{key}s"][:_ROWS_SHOWN]]
        blocks.append(table([heading, *_HEADINGS], rows))
    if worst := agent["worst"][:_ROWS_SHOWN]:
        rows = [
            [
                f"game {m['game']}, move {m['number']}",
                m["move"],
                m["best"],
                f"{m['loss']:g}",
                certainty(m["exact"]),
            ]
            for m in worst
        ]
        blocks.append(table(["Worst moves", "Played", "Better", "Loss", "Score is"], rows, left={0, 1, 2, 4}))
    return blocks


def _label(name: str) -> str:
    return f"{name} ({_SQUARE_KINDS[name]})" if name in _SQUARE_KINDS else name


def _write_suite(summary: Summary, judge: Judge, most: int, path: Path) -> None:
    mistakes, lines = summary.worst(most), []
    if not mistakes:
        say(f"No move loses more than {summary.threshold:g} discs, so {path} was not written.")
        return
    with progress_bar("Scoring positions", len(mistakes)) as progress:
        for game, player, move in mistakes:
            scores = judge.score_all(move.position)
            origin = f"game {game}, move {move.number}: {plain(player)} played {move.played.move}"
            lines.append(obf_line(move.position, scores, f"{certainty(scores[0].is_exact)}; {origin}"))
            progress(len(lines))
    write_text(path, "".join(lines))
    say(f"Wrote {counted(len(lines), 'position')} to {path}. Try an agent on them with `outflank suite`.")
