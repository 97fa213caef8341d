"""Reversi on 4x4, as a graph of all its states. It is the middle of the usual board."""

from dataclasses import dataclass
from functools import cache

from outflank.games.reversi import START, Position
from outflank.games.terms import Color

_MIDDLE = 0x00003C3C3C3C0000


@dataclass(frozen=True)
class Graph:
    """A state is a position and its side to move, who may have to pass. State 0 is the start."""

    successors: list[list[int]]
    final_margins: dict[int, int]
    """For the side to move, in the states that have no successor."""


def _after_moves(position: Position) -> list[Position]:
    return [position.play(move) for move in position.legal_moves if _MIDDLE >> move & 1]


@cache
def graph() -> Graph:
    states, numbers = [START], {START: 0}
    successors, final_margins = [], {}
    for number, position in enumerate(states):
        passed = Position(position.black, position.white, position.to_move.opponent)
        children = _after_moves(position) or ([passed] if _after_moves(passed) else [])
        for child in children:
            if numbers.setdefault(child, len(states)) == len(states):
                states.append(child)
        successors.append([numbers[child] for child in children])
        if not children:
            lead = position.count(position.to_move) - position.count(position.to_move.opponent)
            empties = 16 - position.count(Color.BLACK) - position.count(Color.WHITE)
            final_margins[number] = lead + empties * ((lead > 0) - (lead < 0))
    return Graph(successors, final_margins)
