"""What `analyze` says of games and boards of 2048."""

from typing import Any

from outflank.cli.output import progress_bar
from outflank.games.records.record import Record
from outflank.games.twenty48.advice import Advice, Adviser, Review, as_share, review
from outflank.games.twenty48.board import DIRECTIONS, as_digits
from outflank.games.twenty48.position import Position
from outflank.support.tables import table
from outflank.support.text import counted, plain


def analysis_of(
    number: int, record: Record, adviser: Adviser, threshold: float
) -> tuple[dict[str, Any], str]:
    """As JSON, and as text."""
    judged, mistakes = 0, []
    slides = sum(move < len(DIRECTIONS) for move in record.moves)
    with progress_bar(f"Game {number}", slides) as progress:
        for judged, entry in enumerate(review(record, adviser), 1):
            progress(judged)
            if entry.worth < threshold:
                mistakes.append(entry)
    last = record.rules.state_after(record.set_up, record.moves)
    assert isinstance(last, Position)
    advice = None if last.is_over or last.tiles_due else adviser.advise(last)
    document = {
        "game": number,
        "black": record.black,
        "rules": record.rules.spec.name,
        "score": last.score,
        "largest_tile": last.largest_tile,
        "judged": judged,
        "mistakes": [_as_json(entry) for entry in mistakes],
        "position": as_digits(last.tiles),
        "scores": [_option(advice, move) for move in advice.worth] if advice else [],
    }
    blocks = [_game_text(document, mistakes, threshold)] if record.moves else []
    if advice:
        blocks.append(f"{last.diagram()}\n{advice.as_table()}")
    return document, "\n\n".join(blocks) or f"{last.diagram()}\nNo tile can move, so the game is over."


def _option(advice: Advice, move: Any) -> dict[str, Any]:
    return {
        "move": str(move),
        "worth": advice.worth[move],
        "chance": advice.chances.get(move),
        "goal": advice.goal,
    }


def _as_json(entry: Review) -> dict[str, Any]:
    return {
        "number": entry.number,
        "position": as_digits(entry.position.tiles),
        "played": _option(entry.advice, entry.played),
        "best": _option(entry.advice, entry.advice.best),
    }


def _game_text(document: dict[str, Any], mistakes: list[Review], threshold: float) -> str:
    player = f" by {document['black']}" if document["black"] else ""
    heading = plain(
        f"Game {document['game']}{player}: {counted(document['judged'], 'move')}, "
        f"score {document['score']:,}, largest tile {document['largest_tile']}"
    )
    if not mistakes:
        return f"{heading}\nNo move is worth less than {threshold:g} of the best."
    rows = [
        [
            f"{entry.number:,}",
            as_digits(entry.position.tiles),
            str(entry.played),
            str(entry.advice.best),
            as_share(entry.worth),
            f"table for {entry.advice.goal}" if entry.played in entry.advice.chances else "search",
        ]
        for entry in mistakes
    ]
    return f"{heading}\n{table(['Move', 'Board', 'Played', 'Better', 'Worth', 'Judged by'], rows, left={1, 2, 3, 5})}"
