"""A game that Egaroucid has saved. It holds each position under its number of discs."""

from typing import Annotated, Any

import msgspec

from outflank.games.records.record import BadGameError
from outflank.games.reversi import Game, Position
from outflank.games.reversi.records.record import GameRecord, replay
from outflank.games.terms import Color

_Bitboard = Annotated[int, msgspec.Meta(ge=0)]
_TAGS = {"date": "date", "memo": "comment"}


class _Node(msgspec.Struct):
    board_player: _Bitboard
    board_opponent: _Bitboard
    player: int
    """0 for Black."""

    @property
    def position(self) -> Position:
        # Its highest bit is a1.
        mine, theirs = (int(f"{bits:064b}"[::-1], 2) for bits in (self.board_player, self.board_opponent))
        if mine & theirs or max(self.board_player, self.board_opponent) >> 64:
            raise BadGameError("one of its boards is not a position")
        return Position(theirs, mine, Color.WHITE) if self.player else Position(mine, theirs, Color.BLACK)


def is_game(value: dict[str, Any]) -> bool:
    return any(
        key.isdecimal() and isinstance(node, dict) and "board_player" in node for key, node in value.items()
    )


def parse(value: dict[str, Any]) -> GameRecord:
    """Each move is the disc that one position has more than the one before."""
    keys = sorted(filter(str.isdecimal, value), key=int)
    start, *later = (msgspec.convert(value[key], _Node).position for key in keys)
    game = Game(start)
    for position in later:
        placed = (position.black | position.white) & ~(game.position.black | game.position.white)
        if placed.bit_count() == 1:
            game.play(placed.bit_length() - 1)
        if (game.position.black, game.position.white) != (position.black, position.white):
            raise BadGameError(
                f"its position with {64 - position.empties} discs does not follow from the one before"
            )
    record = replay(game.moves, start)
    record.black, record.white = (str(value.get(f"{color}_player") or "") for color in Color)
    record.tags = {tag: str(value[key]) for key, tag in _TAGS.items() if value.get(key)}
    return record
