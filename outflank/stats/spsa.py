"""SPSA (Spall, 1992): tuning parameters by games between two random changes of them, in opposite directions.

The steps are Fishtest's. Their sizes follow from each parameter's range and from the number of games.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import TypeAlias

from msgspec import Struct

Values: TypeAlias = dict[str, int | float]

_MOST_ROUNDS = 100
_LEAST_PAIRS_A_ROUND = 4
_WIDTH = 0.2
"""The last perturbation, as a share of the range, in `_TYPICAL_PAIRS` pairs of games."""
_TYPICAL_PAIRS = 2000
_TOTAL_RATE = 15.0
"""The last rate, times the number of pairs."""
_HIGHEST_RATE = 0.03


class Parameter(Struct, frozen=True):
    """A number to tune: where it starts, and the range that it must stay in."""

    name: str
    start: float
    low: float
    high: float
    is_whole: bool = False

    def within(self, value: float) -> float:
        return min(self.high, max(self.low, value))

    def rounded(self, value: float) -> int | float:
        """As an agent is given it: whole, or to about a ten-thousandth of the range."""
        if self.is_whole:
            return round(value)
        return self.within(round(value, 4 - math.floor(math.log10(self.high - self.low)))) + 0.0


@dataclass(frozen=True)
class Trial:
    """One round's estimate, and how far each parameter is moved from it to either side."""

    parameters: Sequence[Parameter]
    centre: Sequence[float]
    widths: Sequence[float]
    seed: int

    def _random(self, pair: int) -> Random:
        return Random(f"{self.seed} {pair}")

    def signs(self, pair: int) -> list[int]:
        rng = self._random(pair)
        return [1 if rng.random() < 0.5 else -1 for _ in self.parameters]

    def values(self, pair: int) -> tuple[Values, Values]:
        """For the two agents of a pair of games. Pairs are counted from 0 through all the rounds."""
        plus: Values = {}
        minus: Values = {}
        rounding = self._random(-1 - pair)
        for parameter, centre, width, sign in zip(
            self.parameters, self.centre, self.widths, self.signs(pair), strict=True
        ):
            # Near a limit, a full step on one side alone would push the estimate towards that limit.
            room = min(centre - parameter.low, parameter.high - centre)
            step = sign * min(width, max(room, width / 3, 0.5 if parameter.is_whole else 0))
            fraction = rounding.random()
            for values, value in ((plus, centre + step), (minus, centre - step)):
                value = math.floor(value + fraction) if parameter.is_whole else value
                values[parameter.name] = parameter.rounded(parameter.within(value))
        return plus, minus


class Spsa:
    """Holds the estimate after each round. Play the pairs of `next_pairs` with `trial`, then call `add_round`."""

    def __init__(self, parameters: Sequence[Parameter], pairs: int, seed: int) -> None:
        self.parameters, self._pairs, self._seed = parameters, pairs, seed
        self.rounds = max(1, min(_MOST_ROUNDS, pairs // _LEAST_PAIRS_A_ROUND))
        self.path = [[parameter.start for parameter in parameters]]
        """The start, and then the estimate after each round."""

    @property
    def next_pairs(self) -> range:
        """Empty after the last round."""
        done = len(self.path) - 1
        first, end = (min(number, self.rounds) * self._pairs // self.rounds for number in (done, done + 1))
        return range(first, end)

    @property
    def trial(self) -> Trial:
        shrinking = (self.rounds / len(self.path)) ** 0.101
        widths = [max(self._last_width(p) * shrinking, 0.5 if p.is_whole else 0) for p in self.parameters]
        return Trial(self.parameters, self.path[-1], widths, self._seed)

    def _last_width(self, parameter: Parameter) -> float:
        """More games can measure a smaller change, which finds the peak of a lopsided curve better."""
        share = _WIDTH * (_TYPICAL_PAIRS / self._pairs) ** (1 / 6)
        width = min(0.25, max(0.1, share)) * (parameter.high - parameter.low)
        return max(width, 0.5) if parameter.is_whole else width

    def add_round(self, leads: Iterable[float]) -> None:
        """For each of `next_pairs`: the wins less the losses of the first of its two agents."""
        trial, totals = self.trial, [0.0] * len(self.parameters)
        for pair, lead in zip(self.next_pairs, leads, strict=True):
            if lead:
                totals = [total + lead * sign for total, sign in zip(totals, trial.signs(pair), strict=True)]
        delay = self.rounds / 10
        rate = min(_HIGHEST_RATE, _TOTAL_RATE / self._pairs)
        rate *= ((delay + self.rounds) / (delay + len(self.path))) ** 0.602
        self.path.append(
            [
                parameter.within(value + rate * self._last_width(parameter) ** 2 / width * total)
                for parameter, value, width, total in zip(
                    self.parameters, trial.centre, trial.widths, totals, strict=True
                )
            ]
        )

    def best(self) -> Values:
        """The mean over the later half of the rounds, which is steadier than the last estimate."""
        later = self.path[len(self.path) // 2 :]
        return {
            parameter.name: parameter.rounded(sum(values) / len(later))
            for parameter, values in zip(self.parameters, zip(*later, strict=True), strict=True)
        }
