"""The record that Reversi's formats are read into and written from. Every game is replayed as it is read."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cache
from itertools import cycle

from outflank.games.records.record import BadGameError, Notes, Record
from outflank.games.registry import default_rules
from outflank.games.reversi import START, Position
from outflank.games.reversi.board import USUAL, Board
from outflank.games.reversi.rules import rules_on
from outflank.games.rules import Moves, Rules
from outflank.games.terms import Color, Termination, winner_by
from outflank.support.text import shorten

PASS = 64
"""On the usual board. On any board, a pass is the number of its squares."""
_rules_on = cache(rules_on)
_PASSES = ("pa", "ps", "pass", "--", "@@@@")
_BEYOND_THE_BOARD = re.compile(r"[a-z]\d{1,2}")


@dataclass(slots=True)
class GameRecord(Record):
    """A game of Reversi, which may start from a set-up position."""

    moves: bytes
    """Squares from `start`, without passes."""
    start: Position = START
    _: KW_ONLY
    rules: Rules = field(default=default_rules(), repr=False)
    margin: int | None = None
    passes: list[int] | None = field(default=None, compare=False)
    """Which of the moves came after a pass, counting from 0; None unless the game has been replayed."""

    @classmethod
    def of(cls, rules: Rules, set_up: str | None, moves: Moves) -> "GameRecord":
        first = rules.position_of(rules.start)
        start = Position.parse(set_up, first.reversed, size=first.size) if set_up else first
        return cls(bytes(moves), start, rules=rules)

    @property
    def set_up(self) -> str | None:
        return None if self.start in (START, first_position(self.start.board)) else str(self.start)

    def for_json(self, moves: Sequence[int]) -> str:
        return self.start.board.transcript(moves)

    def game_fields(self) -> dict[str, object]:
        fields: dict[str, object] = {"moves": self.for_json(self.moves)}
        if self.start.board is not USUAL:
            fields["rules"] = self.rules.spec.title
        if self.set_up:
            fields["start"] = self.set_up
        return fields


@cache
def first_position(board: Board) -> Position:
    return Position.start(board.size, board.is_reversed)


def read_move(text: str, number: int, board: Board = USUAL) -> int:
    """A square or a pass. `number` counts moves from 1, for the error."""
    word = text.strip().lower()
    if word in board.numbers:
        return board.numbers[word]
    if word in _PASSES:
        return board.area
    hint = f" of {board.size}x{board.size}" if _BEYOND_THE_BOARD.fullmatch(word) else ""
    if hint and board is USUAL:
        hint += "; another size needs --rules reversi:size=N"
    raise BadGameError(f"move {number}: {shorten(text.strip(), 30)!r} is not a square{hint}")


def replay(moves: Sequence[int], start: Position = START, colors: Sequence[Color] = ()) -> GameRecord:
    """Passes may be written or left out. `colors` says who made each move, in the formats that do."""
    mine, theirs, is_black = start.mine, start.theirs, start.to_move is Color.BLACK
    board = start.board
    flips, legal_moves, names, a_pass, rules = (
        board.flips,
        board.legal_moves,
        board.names,
        board.area,
        _rules_on(board),
    )
    passes, played, mover_was_black = [], bytearray(), not is_black
    for index, move in enumerate(moves):
        placed = 1 << move
        flipped = 0 if move == a_pass or placed & (mine | theirs) else flips(mine, theirs, move)
        if not flipped:  # a written pass, or the other side's move after a pass that was left out
            if legal_moves(mine, theirs):
                raise _illegal(index, move, mine | theirs, is_black, board)
            mine, theirs, is_black = theirs, mine, not is_black
            if move == a_pass:
                continue
            flipped = 0 if placed & (mine | theirs) else flips(mine, theirs, move)
            if not flipped:
                if not legal_moves(mine, theirs):
                    raise BadGameError(f"move {index + 1}: {names[move]} comes after the end of the game")
                raise _illegal(index, move, mine | theirs, is_black, board)
        if colors and (colors[index] is Color.BLACK) != is_black:
            raise BadGameError(f"move {index + 1}: {colors[index]} plays {names[move]} out of turn")
        if is_black is mover_was_black:
            passes.append(len(played))
        played.append(move)
        mover_was_black = is_black
        mine, theirs, is_black = theirs ^ flipped, mine | flipped | placed, not is_black
    if legal_moves(mine, theirs) or legal_moves(theirs, mine):
        return GameRecord(bytes(played), start, rules=rules, passes=passes)
    margin = board.final_margin(mine, theirs) if is_black else board.final_margin(theirs, mine)
    return GameRecord(
        bytes(played),
        start,
        rules=rules,
        termination=Termination.NORMAL,
        winner=winner_by(margin),
        margin=margin,
        passes=passes,
    )


def _illegal(index: int, move: int, occupied: int, is_black: bool, board: Board) -> BadGameError:
    color = Color.BLACK if is_black else Color.WHITE
    if move == board.area:
        return BadGameError(f"move {index + 1}: {color} passes, but has a legal move")
    cause = "is already taken" if occupied >> move & 1 else f"flips nothing for {color}"
    return BadGameError(f"move {index + 1}: {board.names[move]} {cause}")


def apply_result(
    record: GameRecord, stated: str, lead: float | None, how: Termination | None, notes: Notes
) -> None:
    """Take in what the file says of the result. `lead` is positive if it says that Black won.

    The board decides a game that was played out. Any other needs a winner and a cause, or it stays unfinished.
    """
    if lead is None:
        return
    winner = None
    if lead > 0:
        winner = Color.BLACK
    elif lead < 0:
        winner = Color.WHITE
    if winner and how not in (None, Termination.NORMAL, Termination.UNFINISHED):
        record.termination, record.winner, record.margin = Termination(how), winner, None
    elif record.termination is Termination.UNFINISHED:
        record.tags.setdefault("stated_result", stated)
    elif winner is not record.winner and "komi" not in record.tags:
        notes.add("the recorded result differs from the board's, which was kept")


def legal_length(moves: bytes, start: Position = START) -> int:
    """How many of the moves come before the first illegal one."""
    if is_legal(moves, start):
        return len(moves)
    return bisect_left(range(1, len(moves) + 1), True, key=lambda length: not is_legal(moves[:length], start))


def is_legal(moves: bytes, start: Position = START) -> bool:
    try:
        replay(moves, start)
    except BadGameError:
        return False
    return True


def with_passes(record: GameRecord) -> list[tuple[Color, int]]:
    """Each move and who made it, with a pass wherever one was forced before a move.

    A language model's raw games may break the rules. From there on the colours just alternate.
    """
    moves = list(record.moves)
    for at in reversed(_passes_in(record)):
        moves.insert(at, record.start.board.area)
    return list(zip(cycle((record.start.to_move, record.start.to_move.opponent)), moves))


def _passes_in(record: GameRecord) -> list[int]:
    if record.passes is not None:
        return record.passes
    try:
        return replay(record.moves, record.start).passes or []
    except BadGameError:
        return _passes_in(GameRecord(record.moves[: legal_length(record.moves, record.start)], record.start))
