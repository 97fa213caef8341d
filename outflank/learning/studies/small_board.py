"""Reversi on 4x4, as a graph of all its states. It is the middle of the usual board."""

from dataclasses import dataclass
from functools import cache

from outflank.games.reversi import START, Position

_MIDDLE = 0x00003C3C3C3C0000


@dataclass(frozen=True)
class Graph:
    """The whole game, with each state's `successors` by their numbers. State 0 is the start.

    A state is a position and its side to move, who may have to pass.
    """

    successors: list[list[int]]
    final_margins: dict[int, int]
    """For the side to move, in the states that have no successor."""


def _after_moves(position: Position) -> list[Position]:
    return [position.play(move) for move in position.legal_moves if _MIDDLE >> move & 1]


def _final_margin(position: Position) -> int:
    """For the side to move. Empty squares go to the winner."""
    own, other = position.count(position.to_move), position.count(position.to_move.opponent)
    if own == other:
        return 0
    return 16 - 2 * other if own > other else 2 * own - 16


@cache
def graph() -> Graph:
    states, numbers = [START], {START: 0}
    successors, final_margins = [], {}
    for number, position in enumerate(states):
        passed = Position(position.black, position.white, position.to_move.opponent)
        children = _after_moves(position)
        if not children and _after_moves(passed):
            children = [passed]
        for child in children:
            if child not in numbers:
                numbers[child] = len(states)
                states.append(child)
        successors.append([numbers[child] for child in children])
        if not children:
            final_margins[number] = _final_margin(position)
    return Graph(successors, final_margins)
