"""Games for the page, which cannot run their rules: what the board shows after each move.

Each distinct cell, and each distinct rest of a look, is kept once in a list. A move then holds only the numbers of
those that changed, which keeps the page small.
"""

from collections.abc import Iterable, Iterator
from textwrap import fill
from typing import Any, NamedTuple

import msgspec

from outflank.games.checked_state import MOST_MOVES, CheckedState, RulesError
from outflank.games.look import Look
from outflank.games.rules import Moves, Rules

_SHOWN_OF_AN_ENDLESS_GAME = 500


class Parts:
    """Holds each distinct part once, in `all`."""

    def __init__(self) -> None:
        self.all: list[Any] = []
        self._numbers: dict[bytes, int] = {}

    def numbers_of(self, parts: list[Any]) -> list[int]:
        """Their places in `all`."""
        numbers = []
        for key in map(msgspec.json.encode, parts):
            if key not in self._numbers:
                self._numbers[key] = len(self.all)
                self.all.append(msgspec.json.decode(key))
            numbers.append(self._numbers[key])
        return numbers


class _Stop(NamedTuple):
    """The state after a player's move and any chance that follows it, with the names of those moves."""

    names: list[str]
    mover: int | None
    state: CheckedState


class Frames:
    """Turns games into frames with `of`, and collects in `parts` the pieces that the frames refer to."""

    def __init__(self, rules: Rules) -> None:
        self.parts, self._rules = Parts(), rules

    def of(self, set_up: str | None, moves: Moves, seats: Iterable[int] = ()) -> dict[str, Any]:
        """`frames` has, for the start and each move: its name, then pairs of a place and the part now there.

        `movers` has the player of each frame's move as a hexadecimal digit, or a dash. `views` has the frames as each
        of `seats` saw them, in which only its own moves have names.
        """
        if why := self._rules.why_no_positions:
            return self.of_text(why)
        is_cut = len(moves) >= MOST_MOVES
        stops = list(self._stops(set_up, moves[:_SHOWN_OF_AN_ENDLESS_GAME] if is_cut else moves))
        boards = [(" ".join(stop.names), _parts_of(stop.state)) for stop in stops]
        if is_cut:
            boards.append(("the rest", parts_of_text(f"The game went on for\n{MOST_MOVES:,} moves.")))
        movers = "".join("-" if stop.mover is None else f"{stop.mover:x}" for stop in stops) + "-" * is_cut
        game: dict[str, Any] = {"frames": self._changes(boards), "movers": movers}
        for seat in seats:
            seen = (
                (stop.names[0] if stop.mover == seat else "", self._seen(seat, stop.state)) for stop in stops
            )
            game.setdefault("views", []).append(self._changes(seen))
        return game

    def of_text(self, text: str) -> dict[str, Any]:
        """In place of a game that cannot be shown."""
        return {"frames": self._changes([("", parts_of_text(fill(text, 40)))]), "movers": "-"}

    def _changes(self, boards: Iterable[tuple[str, list[Any]]]) -> list[list[Any]]:
        frames: list[list[Any]] = []
        shown: list[int] = []
        for name, board in boards:
            parts = self.parts.numbers_of(board)
            changed = [at for at, part in enumerate(parts) if at >= len(shown) or part != shown[at]]
            frames.append([name, *(value for at in changed for value in (at, parts[at]))])
            shown = parts
        return frames

    def _stops(self, set_up: str | None, moves: Moves) -> Iterator[_Stop]:
        names: list[str] = []
        mover, movers = None, self._rules.movers(set_up, moves)
        for ply, state in enumerate(self._rules.states_along(set_up, moves)):
            if state.player != state.CHANCE or ply == len(moves):
                yield _Stop(names, mover, state)
                names, mover = [], movers.get(ply)
            if ply < len(moves):
                names.append(state.move_name(moves[ply]))

    def _seen(self, seat: int, state: CheckedState) -> list[Any]:
        try:
            return _parts_of(self._rules.shown_to(seat, state))
        except RulesError as error:
            return parts_of_text(str(error))


def _parts_of(state: CheckedState) -> list[Any]:
    try:
        return parts_of_look(look) if (look := state.look) else parts_of_text(state.diagram())
    except RulesError as error:  # a faulty look should not cost the whole report
        return parts_of_text(str(error))


def parts_of_look(look: Look) -> list[Any]:
    """First what holds for the whole board, and then its cells row by row."""
    whole = msgspec.structs.asdict(look) | {"rows": len(look.rows), "columns": len(look.rows[0])}
    return [whole, *(cell for row in look.rows for cell in row)]


def parts_of_text(diagram: str) -> list[Any]:
    lines = diagram.splitlines()
    return [{"lines": len(lines)}, *lines]
