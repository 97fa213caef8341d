"""Moves in a column or a key beside the game's own. They must never be filed away as a tag."""

import re

from outflank.games.records.notes import BadGameError
from outflank.games.reversi.records.notation import has_squares, is_transcript, moves_in
from outflank.games.reversi.records.record import GameRecord
from outflank.games.reversi.records.replay import is_legal
from outflank.games.terms import Termination
from outflank.support.text import shorten

_MORE_MOVES = re.compile(
    r"(?:(?:moves?|ply|turn|m|black|white|b|w)_?)?\d+(?:_?[bw]|_black|_white)?|rest|continuation"
)
_NO_MOVES = re.compile(
    r"(?:^|_)(?:best|next|hint|label|target|last|first|id|name|player|round|table|board|group)(?:_|$)"
)


def holds_more_moves(heading: str) -> bool:
    """Whether a heading in lower case is one like `move_2`."""
    return _MORE_MOVES.fullmatch(heading) is not None


def check_tags(record: GameRecord, tags: dict[str, str]) -> None:
    """Refuse a game that one of its tags may continue."""
    if record.termination is not Termination.UNFINISHED:
        return
    for name, value in tags.items():
        if _NO_MOVES.search(name.lower()) or not is_transcript(value):
            continue
        moves = moves_in(value)
        if has_squares(moves) and is_legal(record.moves + moves, record.start):
            raise BadGameError(
                f"{shorten(value, 30)!r} under {name!r} could be more moves of the game. "
                "If it is, put it with the others; if not, give it a name such as next_move or label"
            )
