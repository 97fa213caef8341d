"""What a monitor knows. Updates and the time go in; there is no I/O."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from outflank.games.registry import default_rules
from outflank.games.terms import Color
from outflank.games.wire import Bitboards
from outflank.protocol.messages import Board, Result, Scene, Status, Update

# A result stays in its place for a moment, if the game was slow enough for anyone to follow it.
_HOLD_SECONDS = 2.0
_MOST_LLRS = 400


@dataclass
class Tile:
    """One place in the grid of boards: its game, that game's result, and when another game may take the place."""

    board: Board
    since: float
    result: Result | None = None
    free_at: float | None = None
    scores: dict[Color, dict[int, float]] = field(default_factory=lambda: {color: {} for color in Color})
    """What each side thought of the game at each ply seen, from Black's side."""

    def show(self, board: Board) -> None:
        self.board = board
        ply, color = last_move_of(board)
        mover = board.black if color is Color.BLACK else board.white
        if color and mover and mover.thinking and (score := mover.thinking.score) is not None:
            self.scores[color][ply] = score if color is Color.BLACK else -score


@dataclass
class View:
    """All that the monitor shows: the status, the tiles, the latest results and the LLRs. Feed it with `apply`."""

    status: Status = field(default_factory=lambda: Status("Outflank", 0, 0, "", []))
    live: int = 0
    is_paced: bool = False
    tiles: list[Tile] = field(default_factory=list)
    recent: deque[Result] = field(default_factory=lambda: deque(maxlen=40))
    llrs: list[tuple[float, float]] = field(default_factory=list)
    trouble: str = ""
    """Why there is no server, while there is none."""

    def apply(self, update: Update, now: float) -> None:
        if self.trouble:  # it may be another event
            self.tiles, self.llrs, self.trouble = [], [], ""
        self.status, self.live, self.is_paced = update.status, update.live, update.is_paced
        self.recent += update.results
        self._place(update, now)
        if (test := update.status.test) and (not self.llrs or self.llrs[-1][0] != sum(test.pairs)):
            if len(self.llrs) >= _MOST_LLRS:
                del self.llrs[1::2]
            self.llrs.append((sum(test.pairs), test.llr))

    def _place(self, update: Update, now: float) -> None:
        """A game keeps its place until it ends."""
        unplaced = {board.number: board for board in update.boards}
        results = {result.board.number: result for result in update.results}
        for tile in self.tiles:
            if tile.free_at is not None:
                continue
            if board := unplaced.pop(tile.board.number, None):
                tile.show(board)
                continue
            tile.result, tile.free_at = results.get(tile.board.number), now
            if tile.result:
                tile.show(tile.result.board)
                if now - tile.since > 2 * _HOLD_SECONDS:
                    tile.free_at += _HOLD_SECONDS
        free = [at for at, tile in enumerate(self.tiles) if tile.free_at is not None and tile.free_at <= now]
        for board in unplaced.values():
            tile = Tile(board, now)
            tile.show(board)
            if free:
                self.tiles[free.pop(0)] = tile
            elif len(self.tiles) < len(update.boards):
                self.tiles.append(tile)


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
    rules, sides, moves = default_rules(), board.sides, board.moves or b""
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
