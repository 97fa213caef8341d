"""A position of Go, under the Tromp-Taylor rules without suicide."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from outflank.games.checked_state import CheckedState
from outflank.games.go.board import Board, board_of, diagram_of, look_of, points_in, set_of
from outflank.games.look import Look

MOST_MOVES_A_POINT = 4
"""A game is counted as it stands after this many moves for each point of the board."""
SIGNS = "XO"
"""Black's stones and White's, as text."""


class _Earlier(NamedTuple):
    """The stones after an earlier move, and the most that each player had on the board until then."""

    stones: tuple[int, int]
    most_stones: tuple[int, int]


@dataclass(frozen=True)
class GoState(CheckedState):
    """The stones, the player to move, and the earlier boards, which no move may repeat.

    A move is a point, counted along the rows from the top left, or `pass_move`. Two passes end the game, but the
    referee may resume it, and then two more end it for good. After the end, its moves take off the dead stones.
    """

    size: int = 19
    komi: float = 7.5
    stones: tuple[int, int] = (0, 0)
    """Black's and White's. Bit n stands for point n."""
    player: int = 0
    passes: int = 0
    """How many of the latest moves were passes."""
    move_count: int = 0
    last_move: int | None = field(default=None, compare=False)
    captures: tuple[int, int] = field(default=(0, 0), compare=False)
    """How many stones Black and White have taken. They do not count in the score."""
    resumed_at: int | None = None
    """The `move_count` at which play last went on after two passes."""
    _earlier: tuple[_Earlier, ...] = field(default=(), compare=False, repr=False)

    @property
    def pass_move(self) -> int:
        return self.size * self.size

    @property
    def board(self) -> str:
        """A character for each point: X for Black, O for White, or a dot."""
        signs = ["."] * self.pass_move
        for sign, stones in zip(SIGNS, self.stones, strict=True):
            for point in points_in(stones):
                signs[point] = sign
        return "".join(signs)

    @property
    def is_over(self) -> bool:
        return (self.passes == 2 and self.resumed_at != self.move_count) or self._is_over_for_good

    @property
    def _is_over_for_good(self) -> bool:
        return self.passes >= 4 or self.player == self.CHANCE or self._is_at_the_limit

    @property
    def _is_at_the_limit(self) -> bool:
        return self.move_count >= MOST_MOVES_A_POINT * self.pass_move

    def resumed(self) -> "GoState | None":
        return None if self._is_over_for_good else replace(self, resumed_at=self.move_count)

    def removals(self, stones: Iterable[int]) -> list[int]:
        """A stone is dead with its whole group. Points without a stone are passed over."""
        if self._is_at_the_limit:
            return []
        named = set_of(point for point in stones if 0 <= point < self.pass_move)
        groups = sum(self._geometry.connected(named, own) for own in self.stones)
        return [~point for point in points_in(groups)]

    @cached_property
    def legal_moves(self) -> list[int]:
        if self.is_over:
            return []
        return [*points_in(self._legal_points), self.pass_move]

    @cached_property
    def _legal_points(self) -> int:
        return self._empty & ~self._suicides() & ~self._repetitions()

    @property
    def score(self) -> float:
        """Black's area less White's and the komi. Every stone on the board counts as alive."""
        black, white = self.areas
        return black.bit_count() - white.bit_count() - self.komi

    @property
    def areas(self) -> tuple[int, int]:
        """Each side's stones and the empty points that reach them. Neutral points are in both."""
        board, empty = self._geometry, self._empty
        black, white = (stones | board.connected(board.beside(stones), empty) for stones in self.stones)
        return black, white

    def play(self, move: int) -> "GoState":
        if move < 0:
            return self._without(1 << ~move)
        size, komi, opponent, count = self.size, self.komi, 1 - self.player, self.move_count + 1
        resumed_at = self.move_count if self.passes == 2 else self.resumed_at
        if move == self.pass_move:
            passes, earlier = self.passes + 1, self._earlier
            return GoState(
                size, komi, self.stones, opponent, passes, count, move, self.captures, resumed_at, earlier
            )
        stones = self._stones_after(1 << move)
        captures = self._captures_by(stones)
        return GoState(
            size, komi, stones, opponent, 0, count, move, captures, resumed_at, self._boards_so_far()
        )

    def _without(self, stone: int) -> "GoState":
        stones = self.stones[0] & ~stone, self.stones[1] & ~stone
        return replace(self, stones=stones, player=self.CHANCE, captures=self._captures_by(stones))

    def _captures_by(self, after: tuple[int, int]) -> tuple[int, int]:
        (black, white), (by_black, by_white) = self.stones, self.captures
        return by_black + (white & ~after[1]).bit_count(), by_white + (black & ~after[0]).bit_count()

    def why_illegal(self, move: int) -> str | None:
        """None for a move that a record may hold here. It is quicker than listing them all."""
        if move < 0 and self.is_over:
            return None if move in self.removals([~move]) else "takes off a stone that is not there"
        if self._is_over_for_good:
            return "comes after the end of the game"
        if move == self.pass_move:
            return None
        if not 0 <= move < self.pass_move:
            return "is not on the board"
        stone = 1 << move
        if not stone & self._empty:
            return "is on a point that is taken"
        stones = self._stones_after(stone)
        if self._without_liberties(stone, stones[self.player], stones[1 - self.player]):
            return "is suicide"
        return "repeats an earlier board (ko or superko)" if stone & self._repetitions() else None

    def sensible_moves(self) -> list[int]:
        """The legal moves that fill none of the mover's own eyes, or else just the pass."""
        if self.is_over:
            return []
        return points_in(self._legal_points & ~self._eyes()) or [self.pass_move]

    def as_moves(self) -> list[int]:
        """Moves that put these stones on an empty board and leave this player to move, with passes as needed."""
        pairs = zip_longest(*map(points_in, self.stones), fillvalue=self.pass_move)
        moves = [move for pair in pairs for move in pair]
        if self.player == 0:
            return moves
        return moves[:-1] if moves[-1:] == [self.pass_move] else [*moves, self.pass_move]

    def move_name(self, move: int) -> str:
        names = self._geometry.names
        return names[move] if move >= 0 else f"dead:{names[~move]}"

    def move_named(self, name: str) -> int | None:
        move = self._geometry.moves_by_name.get(name.strip().lower())
        return None if move is None or self.why_illegal(move) else move

    @property
    def look(self) -> Look:
        return look_of(self._geometry, self.board, self.last_move, self.captures)

    def diagram(self) -> str:
        return diagram_of(self._geometry, self.board)

    def __str__(self) -> str:
        board = self.board
        return "\n".join(board[first : first + self.size] for first in range(0, self.pass_move, self.size))

    @property
    def _geometry(self) -> Board:
        return board_of(self.size)

    @property
    def _empty(self) -> int:
        return self._geometry.all_points ^ self.stones[0] ^ self.stones[1]

    def _without_liberties(self, seeds: int, stones: int, others: int) -> int:
        """Of the groups in `stones` that hold a seed, those that touch no empty point."""
        board = self._geometry
        with_a_liberty = board.beside(board.all_points ^ stones ^ others) & stones
        enclosed = stones ^ with_a_liberty
        candidates = board.connected(seeds, enclosed)
        return candidates and candidates ^ board.connected(board.beside(with_a_liberty), candidates)

    def _stones_after(self, stone: int) -> tuple[int, int]:
        own, other = self.stones[self.player] | stone, self.stones[1 - self.player]
        other ^= self._without_liberties(self._geometry.beside(stone), other, own)
        return (other, own) if self.player else (own, other)

    def _suicides(self) -> int:
        board, empty = self._geometry, self._empty
        surrounded = empty & ~board.beside(empty)
        if not surrounded:
            return 0
        # A group beside any other empty point, or beside two, keeps a liberty whichever surrounded point is filled.
        beside_a_liberty = board.beside(empty ^ surrounded) | board.beside_two(surrounded)
        in_atari = []
        for stones in self.stones:
            doubtful = stones ^ board.connected(beside_a_liberty, stones)
            groups = board.groups(doubtful)
            in_atari.append(sum(group for group in groups if (board.beside(group) & empty).bit_count() == 1))
        joined = self.stones[self.player] ^ in_atari[self.player]
        captured = in_atari[1 - self.player]
        return surrounded & ~board.beside(joined | captured)

    def _repetitions(self) -> int:
        """The points where a stone would bring back an earlier board, which had one more of the mover's."""
        player, own = self.player, self.stones[self.player]
        own_count, points = own.bit_count(), 0
        for stones, most_stones in reversed(self._earlier):
            if most_stones[player] <= own_count:
                break
            stone = stones[player] ^ own
            if stone.bit_count() == 1 and stone & self._empty and self._stones_after(stone) == stones:
                points |= stone
        return points

    def _boards_so_far(self) -> tuple[_Earlier, ...]:
        most_black, most_white = self._earlier[-1].most_stones if self._earlier else (0, 0)
        black, white = self.stones
        most = max(most_black, black.bit_count()), max(most_white, white.bit_count())
        return (*self._earlier, _Earlier(self.stones, most))

    def _eyes(self) -> int:
        """Points with only the mover's stones beside them, and too few opposing ones diagonally to be false."""
        board, own, other = self._geometry, self.stones[self.player], self.stones[1 - self.player]
        enclosed = self._empty & ~board.beside(board.all_points ^ own)
        doubtful = enclosed & board.diagonal(other)
        eyes, inner = enclosed ^ doubtful, doubtful & ~board.edge
        while inner:
            point = inner & -inner
            inner ^= point
            if (board.diagonal(point) & other).bit_count() == 1:
                eyes |= point
        return eyes
