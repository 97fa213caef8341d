"""Deciding whether an exception that an agent met inside the rules is the fault of the rules.

An agent may cause one itself, by playing an illegal move in its search. So the referee looks for a line of legal
moves that makes its own copy of the rules fail.
"""

import time
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice
from random import Random

from outflank.games.checked_state import CheckedState, RulesError
from outflank.games.random_play import random_move
from outflank.games.rules import Moves, Rules

_MOST_STATES, _FEWEST_STATES = 100_000, 2000
# Well below the silence after which remote agents take the server for gone.
_MOST_SECONDS = 3.0
_FEWEST_SECONDS = 0.5
_LONGEST_LINE = 2000
_REPLAYS = 20


class FaultSearch:
    """Searches less each time that one agent's suspicion has proved wrong, so that it cannot slow the event."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._false_alarms: Counter[str] = Counter()

    def search(self, state: CheckedState, moves: Moves, agent: str, *, is_suspected: bool) -> None:
        """Raises `RulesError` if the rules fail on the way to `state`, or beyond it.

        `is_suspected` says that the agent's exception came out of the rules. Any other gets only a short search,
        for the sake of rules that returned something invalid to it.
        """
        budget = max(_FEWEST_STATES, _MOST_STATES >> self._false_alarms[agent] if is_suspected else 0)
        deadline = time.monotonic() + max(_FEWEST_SECONDS, _MOST_SECONDS * budget / _MOST_STATES)
        for _ in range(_REPLAYS):  # rules that draw random numbers may agree with themselves by luck
            if time.monotonic() < deadline:
                self._check_repeatable(state, moves)
        both = zip(_breadth_first(state), _random_lines(state, Random(len(moves))), strict=False)
        for states in islice(both, budget // 2):
            for reached in states:
                if reached.is_over:
                    _ = reached.score
            if time.monotonic() > deadline:
                break
        if is_suspected:
            self._false_alarms[agent] += 1

    def _check_repeatable(self, state: CheckedState, moves: Moves) -> None:
        again = self._rules.new_start()
        for move in moves:
            if move not in again.legal_moves:
                break
            again = again.play(move)
        else:
            if set(again.legal_moves) == set(state.legal_moves):
                return
        raise RulesError(
            f"the rules of {self._rules.spec.name} failed: the same moves gave two different games"
        )


def _breadth_first(first: CheckedState) -> Iterator[CheckedState]:
    """What a search to a fixed depth meets."""
    waiting = deque([first])
    while waiting:
        state = waiting.popleft()
        for move in state.legal_moves:
            waiting.append(state.play(move))
            yield waiting[-1]


def _random_lines(first: CheckedState, rng: Random) -> Iterator[CheckedState]:
    """What playouts meet."""
    while True:
        state = first
        for _ in range(_LONGEST_LINE):
            state = state.play(random_move(state, rng))
            yield state
            if state.is_over:
                break
