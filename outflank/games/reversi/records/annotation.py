"""A game with a judge's verdicts, as SGF."""

from outflank.games.records.notes import Notes
from outflank.games.reversi.analysis import Review, Scored, certainty
from outflank.games.reversi.records import sgf
from outflank.games.reversi.records.record import GameRecord
from outflank.games.terms import Color


def annotated_sgf(
    record: GameRecord, reviews: list[Review], mistakes: list[Review], options: list[Scored]
) -> str:
    """V is the score for Black, and BM marks a bad move."""
    marks: dict[int, dict[str, str]] = {}
    for entry in reviews:
        for_black = entry.played.score if entry.color is Color.BLACK else -entry.played.score
        marks[entry.number] = {"V": f"{for_black:zg}"}
    for entry in mistakes:
        marks[entry.number] |= {"BM": "1", "C": f"{entry} ({certainty(entry.is_exact)})."}
    if options:
        last = marks.setdefault(len(record.moves), {})
        last["C"] = f"{last.get('C', '')} Next: {', '.join(map(str, options))}.".strip()
    return sgf.as_text(record, Notes(), marks)
