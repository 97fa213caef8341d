"""Go behind the game interface."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from outflank.games.checked_state import CheckedState
from outflank.games.go.board import LARGEST_SIZE, SMALLEST_SIZE, board_of, set_of
from outflank.games.go.state import SIGNS, GoState
from outflank.games.random_play import MOST_OPENINGS
from outflank.games.registry import rules_for
from outflank.games.rules import Moves, Rules
from outflank.games.spec import GO, RulesSpec
from outflank.games.wire import GameCopy, Wire
from outflank.support.errors import OutflankError
from outflank.support.options import in_range

DEFAULT_SIZE, DEFAULT_KOMI = 19, 7.5
_LONGEST_OPENING = 4


class _GameCopy(GameCopy):
    def as_asked(self, state: CheckedState) -> CheckedState:
        """A turn after two passes means that play has resumed."""
        return (state.is_over and state.resumed()) or state


class _Wire(Wire):
    copy_type = _GameCopy
    move_noun = "a point such as D4, or pass"

    def exec_move(self, position: GoState, line: str) -> str | None:
        """A point that is taken is an answer too, and so is refused at once."""
        word = next(iter(line.split()), "")
        return word if word.lower() in board_of(position.size).moves_by_name else None

    def read_move(self, answer: Any, position: GoState) -> int:
        if not isinstance(answer, str):
            return super().read_move(answer, position)
        if (move := board_of(position.size).moves_by_name.get(answer.strip().lower())) is None:
            raise ValueError(f"{answer!r} is not a move")
        return move


class Go(Rules):
    """Agents get a `GoState`. A set-up is its rows from the top, joined by slashes, and then X or O to move."""

    margin_unit = "points"
    margin_note = "The numbers beside the names are captures. The margin is by area, with komi."
    has_set_ups = True
    is_counted_by_agreement = True
    wire_type = _Wire

    def __init__(self, spec: RulesSpec, size: int = DEFAULT_SIZE, komi: float = DEFAULT_KOMI) -> None:
        super().__init__(spec)
        self.size = in_range("size", size, SMALLEST_SIZE, LARGEST_SIZE)
        if not (abs(komi) <= size * size and 2 * komi % 1 == 0):
            raise OutflankError(f"komi must be in whole or half points, from {-size * size} to {size * size}")
        self.komi = komi
        self.board = board_of(size)
        options = {"komi": (komi, DEFAULT_KOMI), "size": (size, DEFAULT_SIZE)}
        # Each game has one title, however its options were written.
        given = tuple((name, f"{value:g}") for name, (value, default) in options.items() if value != default)
        self.spec = RulesSpec(GO, given)

    def new_start(self) -> GoState:
        return GoState(self.size, self.komi)

    def advance(self, plays: Sequence[tuple[Any, int]]) -> Sequence[GoState | None]:
        return [None if state.why_illegal(move) else state.play(move) for state, move in plays]

    def why_illegal(self, state: Any, move: int) -> str:
        return str(state.why_illegal(move))

    def description(self) -> str:
        return (
            f"The game is Go on {self.size}x{self.size} points. Black's stones are X, and White's are O. A move puts a "
            "stone on an empty point, or is pass. A group without liberties is captured. Suicide is forbidden, and so "
            "is repeating a position. Two passes in a row end the game, and you should capture dead stones before "
            f"that. Each player scores their stones and the points that they alone surround, and White gets "
            f"{self.komi:g} more. A move is written as its column's letter, which is never I, and its row's number."
        )

    def movers(self, set_up: str | None, moves: Moves) -> dict[int, int]:
        first = self.state_after(set_up, ()).player
        return {ply: (first + ply) % 2 for ply, move in enumerate(moves) if move >= 0}

    def set_up(self, text: str) -> GoState:
        written = "".join(text.replace("/", " ").split()).upper() or " "
        signs, mover = written[:-1], written[-1]
        if len(signs) != self.board.pass_move or not set(signs) <= {*SIGNS, "."} or mover not in SIGNS:
            raise ValueError(
                f"a position of Go is {self.size} rows of {self.size} signs (X, O or a dot), "
                "and then X or O for the player to move"
            )
        black, white = (set_of(at for at, found in enumerate(signs) if found == sign) for sign in SIGNS)
        beside_a_liberty = self.board.beside(self.board.all_points ^ black ^ white)
        if any(self.board.connected(beside_a_liberty, stones) != stones for stones in (black, white)):
            raise ValueError("a group of its stones has no liberty")
        return replace(self.new_start(), stones=(black, white), player=SIGNS.index(mover))

    def plain_set_up(self, text: str) -> str:
        return set_up_text(self.set_up(text))

    def illegal_move_name(self, move: int) -> str:
        return self.board.names[move] if 0 <= move <= self.board.pass_move else str(move)

    def move_names(self, state: CheckedState, moves: Moves) -> list[str]:
        return [self.illegal_move_name(move) for move in moves]

    def written(self, set_up: str | None, moves: Moves) -> str:
        return " ".join(map(self.start.move_name, moves))

    def game_key(self, set_up: str | None, moves: Moves) -> bytes:
        return f"{set_up or ''} {self.transcript(moves)}".encode()

    def position_key(self, state: Any) -> Hashable:
        return state.stones, state.player

    def default_openings(self, wanted: int, seed: int) -> list[str]:
        """Two stones each, on the third line or further in. A pass or a stone on the edge would decide the game."""
        margin = 2 if self.size >= 9 else 1
        lines = range(margin, self.size - margin)
        points = [row * self.size + column for row in lines for column in lines]
        length = _LONGEST_OPENING if self.size >= 9 else 2
        rng, wanted = Random(seed), min(wanted, MOST_OPENINGS)
        found: dict[Hashable, str] = {}
        for _ in range(10 * wanted):
            moves = rng.sample(points, length)
            found.setdefault(self.position_key(self.state_after(None, moves)), self.transcript(moves))
            if len(found) == wanted:
                break
        return list(found.values())


def go_rules(size: int = DEFAULT_SIZE, komi: float = DEFAULT_KOMI) -> Go:
    rules = rules_for(RulesSpec(GO, (("komi", f"{komi:g}"), ("size", str(size)))))
    assert isinstance(rules, Go)
    return rules


def set_up_text(state: GoState) -> str:
    return f"{'/'.join(str(state).split())} {SIGNS[state.player]}"
