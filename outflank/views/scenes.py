"""One form for every board that a server sends."""

from collections.abc import Sequence

from outflank.games.registry import default_rules
from outflank.games.terms import Color
from outflank.games.wire import Bitboards
from outflank.protocol.messages import Board, Scene, SideView


def sides_of(board: Board) -> list[SideView]:
    return [board.black, board.white] if board.white else [board.black]


def last_move_of(board: Board) -> tuple[int, Color | None]:
    """The number of moves so far, and who made the last. It is quicker than a whole scene."""
    if board.scene:
        return board.scene.ply, board.scene.last_mover
    if not board.moves:
        return 0, None
    is_black = (board.black.discs or 0) >> board.moves[-1] & 1
    return len(board.moves), Color.BLACK if is_black else Color.WHITE


def scene_of(board: Board) -> Scene:
    """Reversi's boards come as bitboards, as the first release sent them, so their scene is made here."""
    if board.scene:
        return board.scene
    rules, sides, moves = default_rules(), sides_of(board), board.moves or b""
    discs = (sides[0].discs or 0, sides[-1].discs or 0)

    def names_of(line: Sequence[int]) -> str:
        return " ".join(rules.move_names(rules.start, line)) if rules.wire.are_moves(line) else ""

    ply, mover = last_move_of(board)
    return Scene(
        ply,
        rules.wire.look_of(Bitboards(discs, moves, board.flipped or 0)),
        last_move=names_of(moves[-1:]),
        last_mover=mover,
        lines=tuple(names_of(side.thinking.line if side.thinking else ()) for side in sides),
    )
