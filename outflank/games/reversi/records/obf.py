"""A line that begins with a position. In OBF, exact scores for its moves follow; from Edax, the moves of a game."""

import re

from outflank.games.records.record import BadGameError, Notes
from outflank.games.reversi import Position
from outflank.games.reversi.records.notation import is_transcript, moves_in
from outflank.games.reversi.records.record import GameRecord, read_move, replay
from outflank.support.text import shorten

_SCORE = re.compile(r"(?:(\w+)\s*:\s*)?([+-]?\d{1,2})")
_END_OF_THE_MOVES = re.compile(r"--\s*:\s*[+-]?\d+")  # Edax's name for no move, with a score that means none
# Also too short or too long, so that the error can say what a position is.
_POSITION = re.compile(r"(?:[XO*.-]\s*+){16,}+", re.IGNORECASE)


def begins_with_a_position(line: str) -> bool:
    return _POSITION.match(line) is not None


def read_position(text: str) -> Position:
    try:
        return Position.parse(text.replace("*", "X").replace(".", "-"), size=8)
    except ValueError as error:
        squares = len("".join(text.split())) - 1
        size = f"its board has {squares} squares; " if squares in (16, 36, 100) else ""
        raise BadGameError(f"{size}{error}") from None


def parse(line: str, notes: Notes) -> GameRecord:
    line, _, comment = line.partition("%")
    found = _POSITION.match(line)
    board = found[0] if found else ""
    start, rest = read_position(board), line.removeprefix(board)
    if ":" not in rest and is_transcript(rest):
        return replay(moves_in(rest), start)
    record = replay(b"", start)
    scores = []
    for entry in filter(None, map(str.strip, rest.split(";"))):
        if _END_OF_THE_MOVES.fullmatch(entry):
            break
        if not (match := _SCORE.fullmatch(entry)):
            raise BadGameError(f"{shorten(entry, 30)!r} is neither moves nor a scored move, such as G8:+18")
        move, score = match[1], int(match[2])
        if move:
            replay([read_move(move, 1)], record.start)  # refuses an illegal move
            scores.append(f"{move.lower()}:{score:+d}")
        else:
            scores.append(f"{score:+d}")
    if scores:
        record.tags["scores"] = " ".join(scores)
        if comment.lstrip().startswith("estimated;"):  # as `analyze --summary` writes it
            record.tags["scores_are"] = "estimated"
    return record
