"""The board's eight symmetries, for telling whether two games or positions are really the same."""

from functools import cache, lru_cache

from outflank.games.reversi.position import START, Position
from outflank.games.reversi.square import Square


def _image(square: int, symmetry: int, size: int) -> int:
    row, column = divmod(square, size)
    if symmetry & 1:
        column = size - 1 - column
    if symmetry & 2:
        row = size - 1 - row
    return size * column + row if symmetry & 4 else size * row + column


@cache
def symmetries_of(size: int) -> list[bytes]:
    """Tables for `bytes.translate`."""
    return [bytes(_image(square % size**2, symmetry, size) for square in range(256)) for symmetry in range(8)]


SYMMETRIES = symmetries_of(8)


def transformed(position: Position, symmetry: bytes) -> Position:
    black, white = (
        sum(1 << symmetry[square] for square in position.board.squares_in(discs))
        for discs in (position.black, position.white)
    )
    return Position(black, white, position.to_move, position.board)


_F5 = Square("f5")
_TO_F5 = {table.index(_F5): table for table in SYMMETRIES if transformed(START, table) == START}


def symmetry_to_f5(moves: bytes) -> bytes:
    """The one that keeps the start and takes the first move to f5; the identity if there is no such move."""
    return _TO_F5.get(moves[0] if moves else _F5, SYMMETRIES[0])


def opening_with_f5(moves: bytes) -> bytes:
    """A game from the usual start, turned so that its first move is f5."""
    return moves.translate(symmetry_to_f5(moves))


def position_key(position: Position) -> tuple[int, int, str]:
    """Equal for positions that are rotations or reflections of each other."""
    images = (transformed(position, table) for table in symmetries_of(position.size))
    return min((image.black, image.white, image.to_move) for image in images)


def game_key(start: Position, moves: bytes) -> bytes:
    """Equal for games that are rotations or reflections of each other."""
    if start == START:
        return opening_with_f5(moves)
    return min(image + moves.translate(table) for image, table in _images_of(start))


@lru_cache(maxsize=16)
def _images_of(start: Position) -> list[tuple[bytes, bytes]]:
    return [(str(transformed(start, table)).encode(), table) for table in symmetries_of(start.size)]
