"""Games with hidden information: what one seat may know, and the turns that carry nothing else."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta

from outflank.games.checked_state import CheckedState, RulesError
from outflank.games.look import Look
from outflank.games.wire import Count, GameCopy, Row, Seconds, Wire

if TYPE_CHECKING:
    from outflank.games.rules import Rules

LONGEST_VIEW, MOST_MOVES_TO_CHOOSE_FROM = 100_000, 10_000
"""In bytes of JSON, and in one turn. They keep a turn within one message."""


def view_as_text(view: Any) -> str:
    return view if isinstance(view, str) else json.dumps(view, ensure_ascii=False)


@dataclass(frozen=True)
class SeatView(CheckedState):
    """Stands in for a state, and holds only what `player` may know of it. It has moves only in that player's turn."""

    player: int
    view: Any
    legal_moves: Sequence[int] = ()
    names: Sequence[str] = ()
    """Of the legal moves."""
    picture: Look | None = None

    @property
    def look(self) -> Look | None:
        return self.picture

    def play(self, move: int) -> CheckedState:
        raise RulesError("the position is hidden, so no move can be tried in it")

    def move_name(self, move: int) -> str:
        return self.names[self.legal_moves.index(move)]

    def __str__(self) -> str:
        return view_as_text(self.view)


def view_of(state: CheckedState, seat: int) -> SeatView:
    """For an agent. Nobody is shown anything while chance moves."""
    if state.player == state.CHANCE and not state.is_over:
        return SeatView(seat, "")
    legal = list(state.legal_moves) if state.player == seat else []
    if len(legal) > MOST_MOVES_TO_CHOOSE_FROM:
        raise RulesError(f"a game with a view may offer at most {MOST_MOVES_TO_CHOOSE_FROM:,} legal moves")
    return SeatView(seat, state.view(seat), legal, list(map(state.move_name, legal)))


class ViewRow(Row):
    """A request for a move in a game with hidden information.

    `ply` counts only this agent's own moves, since even the number of the others' may be a secret. So may their clocks.
    """

    game: Count
    ply: Count
    legal: Annotated[Sequence[int], Meta(min_length=1)]
    names: Sequence[str]
    view: Any
    time_allowed: Seconds | None = None
    clock: Seconds | None = None
    opponent_clock: float | None = None


class _ViewCopy(GameCopy):
    """Each row holds all that the agent may know, so there is nothing to keep up."""

    def __init__(self, rules: "Rules", start: str, seat: int) -> None:
        self.start, self._seat = None, seat

    def follow(self, row: Any) -> tuple[Any, list[Any], Sequence[int]]:
        return SeatView(self._seat, row.view, row.legal, row.names), list(row.legal), ()


class ViewWire(Wire):
    """The protocols of a game with hidden information. Where they take a position, it is a `SeatView`."""

    row_type = ViewRow
    copy_type = _ViewCopy

    def given_to_the_mover(self, state: CheckedState) -> SeatView:
        return view_of(state, state.player)

    def turn_row(self, game: int, state: Any, moves: Sequence[int], told: int, made: int) -> ViewRow:
        seen = self.given_to_the_mover(state)
        return ViewRow(game, made, seen.legal_moves, seen.names, seen.view)

    def problem_with(self, rows: Sequence[Any]) -> str | None:
        return (
            "a turn needs a name for each legal move"
            if any(len(r.legal) != len(r.names) for r in rows)
            else None
        )

    def read_line(self, line: Iterable[Any], position: Any) -> list[int]:
        return []
