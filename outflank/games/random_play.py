"""Random moves: the outcomes of chance, and openings for a game that brings none of its own."""

from collections.abc import Callable, Hashable
from random import Random
from typing import NamedTuple

from outflank.games.checked_state import CheckedState
from outflank.games.state import State

MOST_OPENINGS = 3000
_SAMPLE_GAMES = 15
_LONGEST_OPENING = 20
# After this many repeats in a row, there is hardly a new position left to find.
_MOST_REPEATS = 100


class RandomGame(NamedTuple):
    """Some moves, and the states along them, the first included."""

    moves: list[int]
    states: list[CheckedState]


def random_move(state: State, rng: Random) -> int:
    """An outcome of chance by its probability, or else any legal move."""
    if state.player == State.CHANCE:
        return rng.choices(list(state.legal_moves), state.chances)[0]
    return rng.choice(list(state.legal_moves))


def sensible_moves(state: State) -> list[int]:
    """The legal moves, without those that a built-in game knows to be pointless."""
    return list(state.sensible_moves() if isinstance(state, CheckedState) else state.legal_moves)


def random_line(state: CheckedState, length: int, rng: Random) -> RandomGame:
    """Up to `length` random moves."""
    moves: list[int] = []
    states = [state]
    while len(moves) < length and not states[-1].is_over:
        moves.append(random_move(states[-1], rng))
        states.append(states[-1].play(moves[-1]))
    return RandomGame(moves, states)


def shows_chance(start: CheckedState, rng: Random) -> bool:
    lines = (random_line(start, 3 * _LONGEST_OPENING, rng) for _ in range(_SAMPLE_GAMES))
    return any(state.player == State.CHANCE for _, states in lines for state in states[:-1])


def random_openings(
    start: CheckedState, key: Callable[[CheckedState], Hashable], wanted: int, rng: Random
) -> list[list[int]]:
    """Lines to `wanted` different positions, or as many as there are.

    They are as short as that allows, and never longer than a third of a typical game, so that the agents and not
    the opening decide. A game of chance varies by itself, and gets the empty opening.
    """
    samples = [random_line(start, 3 * _LONGEST_OPENING, rng) for _ in range(_SAMPLE_GAMES)]
    if any(state.player == State.CHANCE for _, states in samples for state in states[:-1]):
        return [[]]
    median_length = sorted(len(moves) for moves, _ in samples)[_SAMPLE_GAMES // 2]
    longest = max(1, median_length // 3)
    wanted = min(wanted, MOST_OPENINGS)
    found: dict[Hashable, list[int]] = {}
    lines: set[tuple[int, ...]] = set()  # a state that compares by identity has a new key each time
    for length in range(min(2, longest), longest + 1):
        repeats = 0
        while len(found) < wanted and repeats < _MOST_REPEATS:
            moves, states = random_line(start, length, rng)
            last = states[-1]
            if last.is_over or key(last) in found or tuple(moves) in lines:
                repeats += 1
            else:
                found[key(last)], repeats = moves, 0
                lines.add(tuple(moves))
    return list(found.values()) or [[]]
