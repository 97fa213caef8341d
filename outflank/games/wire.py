"""The parts of the protocols that differ from game to game: turns, answers, a monitor's board and `exec:` lines.

The defaults here serve any game. A turn carries only the moves that its agent has not yet been told, so a long
game costs time in proportion to its length.
"""

from collections.abc import Iterable, Sequence
from operator import index
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple, Protocol, TypeAlias

from msgspec import Meta, Struct

from outflank.games.checked_state import MOVE_RANGE, CheckedState, RulesError
from outflank.games.look import Look
from outflank.games.state import State
from outflank.games.terms import COLORS
from outflank.support.errors import OutflankError

if TYPE_CHECKING:
    from outflank.games.rules import Rules

Count: TypeAlias = Annotated[int, Meta(ge=0, le=2**63 - 1)]
Seconds: TypeAlias = Annotated[float, Meta(ge=0, le=1e12)]


class Row(Struct, array_like=True, omit_defaults=True, gc=False):
    """The base of what is sent as an array."""


class AnyTurnRow(Protocol):
    """What the request for a move holds in every game. `ply` counts the game's moves so far."""

    game: int
    ply: int
    time_allowed: float | None
    clock: float | None
    opponent_clock: float | None


class TurnRow(Row):
    """A request for a move. `news` holds the last of the game's moves: those since this agent's previous turn."""

    game: Count
    ply: Count
    legal: Annotated[Sequence[int], Meta(min_length=1)]
    news: Sequence[int]
    time_allowed: Seconds | None = None
    clock: Seconds | None = None
    opponent_clock: Seconds | None = None


class Bitboards(NamedTuple):
    """A board in the few bytes that the first release's monitors expect."""

    discs: tuple[int, int]
    moves: bytes
    flipped: int


class GameCopy:
    """An agent's own copy of one game in play, which it keeps up from the rows of its turns."""

    def __init__(self, rules: "Rules", start: str, seat: int) -> None:
        self._rules, self._set_up = rules, start
        self._state = rules.set_up(start) if start else rules.start
        self.start: Any = rules.position_of(self._state)
        self._moves: list[int] = []

    def follow(self, row: Any) -> tuple[Any, list[Any], Sequence[int]]:
        """The position, its legal moves, and a sequence that begins with the `row.ply` moves so far."""
        already_known = len(self._moves) - (row.ply - len(row.news))
        news = row.news[already_known:]
        self._moves += news
        state = self._replayed(self._state, news, row.legal)
        if state is None:
            first = self._rules.set_up(self._set_up) if self._set_up else self._rules.new_start()
            if self._replayed(first, self._moves, row.legal):
                raise OutflankError("it changed turn.position in place, which it must leave as it is")
            raise RulesError("its copy of the rules and the referee's disagree about the position")
        self._state = state
        return self._rules.position_of(self._state), list(self._state.legal_moves), self._moves

    def as_asked(self, state: CheckedState) -> CheckedState:
        """The state in which a turn is, given the one that the moves lead to."""
        return state

    def _replayed(
        self, state: CheckedState, moves: Sequence[int], legal: Sequence[int]
    ) -> CheckedState | None:
        """The state after the moves, or None unless it has the legal moves that the referee says."""
        try:
            for move in moves:
                state = state.play(move)
        except RulesError:
            return None
        state = self.as_asked(state)
        return state if set(state.legal_moves) == set(legal) else None


class Wire:
    """How one game is written in messages, what its agents are given, and how their answers are read."""

    row_type: ClassVar[type] = TurnRow
    copy_type: ClassVar[type[GameCopy]] = GameCopy
    move_type: type[int] | None = None
    """A class whose every instance is a valid move, so that an answer of that type needs no reading."""
    move_noun: ClassVar[str] = "a legal move"
    new_history: ClassVar[type[Any]] = list
    """Holds the moves of a game in play."""

    def __init__(self, rules: "Rules") -> None:
        self.rules = rules

    def start_text(self, set_up: str | None) -> str:
        """The first position, for the message that starts a game. It is empty for the usual one."""
        return set_up or ""

    def given_to_the_mover(self, state: CheckedState) -> Any:
        """The position that the other methods take."""
        return self.rules.position_of(state)

    def turn_row(self, game: int, state: Any, moves: Sequence[int], told: int, made: int) -> AnyTurnRow:
        """`told` is how many of the moves the agent has been sent already, and `made` how many it has chosen."""
        return TurnRow(game, len(moves), state.legal_moves, moves[told:])

    def problem_with(self, rows: Sequence[Any]) -> str | None:
        """What is wrong with these turns beyond their fields' types, or None if nothing is."""
        return None

    def are_moves(self, numbers: Sequence[int]) -> bool:
        """Whether a line from an agent may be passed on to monitors and stored."""
        return True

    def bitboards(self, state: CheckedState, moves: Sequence[int]) -> Bitboards | None:
        """None sends monitors the state's look instead."""
        return None

    def look_of(self, bitboards: Bitboards) -> Look:
        """For a game that sends `bitboards`."""
        raise NotImplementedError

    def exec_request(self, position: Any, clocks: list[str]) -> str:
        """The line that asks an `exec:` agent for a move. Its fields are separated by tabs."""
        state = self.rules.state_of(position)
        text = "/".join(str(state).replace("\t", " ").splitlines())
        legal = " ".join(map(state.move_name, state.legal_moves))
        side = COLORS[state.player] if self.rules.traits.has_colors else str(state.player)
        return "\t".join([side, text, legal, " ".join(clocks)])

    def exec_move(self, position: Any, line: str) -> str | None:
        """The move that a program's line begins with, or None if the line is not an answer."""
        word = next(iter(line.split()), "")
        return None if self.rules.state_of(position).move_named(word) is None else word

    def seat_to_move(self, position: Any) -> int:
        return int(position.player)

    def listed(self, moves: Sequence[int]) -> list[Any]:
        """Moves as agents are given them."""
        return list(moves)

    def history(self, start: Any, moves: Sequence[int]) -> list[tuple[Any, Any]]:
        """Each move with its player's colour, or seat, or None for chance. A forced pass is the move None."""
        state, history = self.rules.state_of(start), []
        for move in moves:
            seat = state.player
            history.append((None if seat == State.CHANCE else self.rules.traits.color_of(seat) or seat, move))
            state = state.in_play().play(move)
        return history

    def read_move(self, answer: Any, position: Any) -> int:
        """Raises `ValueError` or `TypeError` for what is no move at all. Whether it is legal is not decided here."""
        move = self.rules.state_of(position).move_named(answer) if isinstance(answer, str) else index(answer)
        if move is None or isinstance(answer, bool) or move not in MOVE_RANGE:
            raise ValueError(f"{answer!r} is not a move")
        return int(move)

    def read_line(self, line: Iterable[Any], position: Any) -> list[int]:
        """A line of play that an agent expects, as far as it is legal."""
        state, moves = self.rules.state_of(position), []
        for answer in line:
            move = state.move_named(answer) if isinstance(answer, str) else index(answer)
            if move is None or move not in state.legal_moves:
                break
            moves.append(int(move))
            state = state.play(move)
        return moves
