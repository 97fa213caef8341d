"""Games for the page, which cannot run their rules: what the board shows after each move.

Each distinct cell, and each distinct rest of a look, is kept once in a list. A move then holds only the numbers of
those that changed, which keeps the page small.
"""

from typing import Any

import msgspec

from outflank.games.checked_state import CheckedState, RulesError
from outflank.games.rules import Moves, Rules


class Frames:
    """Turns games into frames with `of`, and collects in `parts` the pieces that the frames refer to."""

    def __init__(self, rules: Rules) -> None:
        self.parts: list[Any] = []
        self._rules = rules
        self._numbers: dict[bytes, int] = {}

    def of(self, set_up: str | None, moves: Moves) -> list[list[Any]]:
        """For the start and each move: its name, and then pairs of a place on the board and the part now there."""
        frames: list[list[Any]] = []
        shown: list[int] = []
        name = ""
        for ply, state in enumerate(self._rules.states_along(set_up, moves)):
            parts = [self._number_of(part) for part in _parts_of(state)]
            changed = [at for at, part in enumerate(parts) if at >= len(shown) or part != shown[at]]
            frames.append([name, *(value for at in changed for value in (at, parts[at]))])
            shown = parts
            if ply < len(moves):
                name = state.move_name(moves[ply])
        return frames

    def _number_of(self, part: Any) -> int:
        key = msgspec.json.encode(part)
        if key not in self._numbers:
            self._numbers[key] = len(self.parts)
            self.parts.append(msgspec.json.decode(key))
        return self._numbers[key]


def _parts_of(state: CheckedState) -> list[Any]:
    """First what holds for the whole board, and then its cells row by row, or its lines of text."""
    try:
        if look := state.look:
            whole = msgspec.structs.asdict(look) | {"rows": len(look.rows), "columns": len(look.rows[0])}
            return [whole, *(cell for row in look.rows for cell in row)]
        lines = state.diagram().splitlines()
    except RulesError as error:  # a faulty look should not cost the whole report
        lines = [str(error)]
    return [{"lines": len(lines)}, *lines]
