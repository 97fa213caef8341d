"""One form for every board that a server sends."""

from outflank.games.reversi.square import NAMES
from outflank.games.reversi.state import ReversiState
from outflank.games.terms import Color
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
    sides, last = sides_of(board), board.moves[-1] if board.moves else None
    state = ReversiState(sides[0].discs or 0, sides[-1].discs or 0, 0, 0, last, board.flipped or 0)
    ply, mover = last_move_of(board)
    lines = (side.thinking.line if side.thinking else [] for side in sides)
    return Scene(
        ply,
        state.look,
        last_move="" if last is None else NAMES[last],
        last_mover=mover,
        lines=tuple(" ".join(NAMES[move] for move in line if 0 <= move < 64) for line in lines),
    )
