"""Games whose moves come from a service, which may be down and may charge for them."""

import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

from outflank.games.rules import Rules
from outflank.protocol.messages import Delay
from outflank.results.game import ChosenMove, Explanation
from outflank.server.seats import LiveGame, Phase, Side
from outflank.support.text import duration, shorten

_FIRST_WAIT, _LONGEST_WAIT = 0.5, 30.0
_SHORTEST_WAIT = 0.1


class _Delayed(NamedTuple):
    due: float
    was_starting: bool


class Services:
    """Holds the referee's delayed sides, the tokens that were used, and the games that are saved move by move."""

    def __init__(self, rules: Rules, outage: float) -> None:
        """`outage` is how many seconds a service may be down."""
        self._rules, self._outage = rules, outage
        self.why_stop = ""
        """Once it is set, the event should take in the answers that are on their way, and stop."""
        self._token_cap, self._tokens = math.inf, 0
        self._delayed: dict[Side, _Delayed] = {}
        self._kept: dict[LiveGame, int] = {}
        """Each with the number of its chosen moves that `take_unsaved` has given out."""
        self._outages: list[str] = []
        self._were_down: set[str] = set()

    def limit_tokens(self, cap: float, used: int) -> None:
        self._token_cap, self._tokens = cap, used
        if used >= cap:
            self.why_stop = (
                f"the event has used {used:,} tokens, and its cap is {cap:,}. "
                "Add a higher --token-cap to the command below."
            )

    def charge(self, side: Side, explanation: Explanation) -> None:
        side.explain(len(side.game.moves), explanation)
        if explanation.tokens:
            self.keep(side.game)
            self.limit_tokens(self._token_cap, self._tokens + explanation.tokens)

    def delay(self, side: Side, delay: Delay, now: float) -> None:
        """Unless the service says how long, it waits as long again as the outage has lasted."""
        seat = side.seat
        if seat.unavailable_since is None:
            seat.unavailable_since = now
        lasted, reason = now - seat.unavailable_since, shorten(delay.reason, 400)
        left = self._outage - lasted
        if delay.seconds is not None:
            seconds = max(delay.seconds, _SHORTEST_WAIT)
        else:  # the games of one table must not all come back in the same moment
            seconds = min(max(lasted, _FIRST_WAIT), _LONGEST_WAIT) * (1 + side.game.id % 8 / 16)
            seconds = min(seconds, max(left, 0))
        if delay.is_final:
            self.why_stop = self.why_stop or f"{seat.name} cannot go on: {reason}"
        elif left <= 0 or seconds > left:
            how = (
                f"has been unavailable for {duration(lasted)}" if left <= 0 else f"must wait {seconds:,.0f} s"
            )
            self.why_stop = (
                self.why_stop or f"{seat.name} {how}, which --outage-timeout does not allow: {reason}"
            )
        elif seat.name not in self._were_down:
            self._were_down.add(seat.name)
            self._outages.append(f"{seat.name} is unavailable, so its games wait: {reason}")
        self._delayed[side] = _Delayed(now + seconds, side.phase is Phase.STARTING)
        self.keep(side.game)

    def take_due(self, now: float) -> list[tuple[Side, bool]]:
        """The sides to ask again, each with whether it was starting."""
        due = [] if self.why_stop else [side for side, delayed in self._delayed.items() if delayed.due <= now]
        return [(side, self._delayed.pop(side).was_starting) for side in due]

    def take_outages(self) -> list[str]:
        """A sentence for each agent that has just asked for its first delay."""
        outages, self._outages = self._outages, []
        return outages

    def keep(self, game: LiveGame) -> None:
        if game.scheduled.chosen is not None:
            self._kept.setdefault(game, len(game.scheduled.chosen))

    def forget(self, game: LiveGame) -> None:
        """It has ended."""
        if self._kept or self._delayed:
            self._kept.pop(game, None)
            for side in game.sides:
                self._delayed.pop(side, None)

    def take_unsaved(self) -> Iterator[tuple[int, list[ChosenMove]]]:
        """The number and the chosen moves of each kept game that has gone on."""
        for game, saved in self._kept.items():
            if len(game.times) > saved:
                self._kept[game] = len(game.times)
                yield game.scheduled.number, chosen_moves(self._rules, game)

    def must_stop(self, games: Collection[LiveGame]) -> bool:
        """Whether there is a reason to, and no answer is on its way that will be paid for."""
        if not (self.why_stop and games):
            return False
        thinking = (side for game in games for side in game.sides if side.phase is Phase.THINKING)
        return not any(side.seat.waits or side.effort.tokens for side in thinking)


def is_paid_for(game: LiveGame) -> bool:
    """Whether it has moves that must not be asked for again, and can be taken up after them."""
    return game.scheduled.chosen is not None and any(side.effort.tokens for side in game.sides)


def chosen_moves(rules: Rules, game: LiveGame) -> list[ChosenMove]:
    plies = rules.movers(game.scheduled.set_up, game.moves) if game.referee_moves else range(len(game.moves))
    after_the_opening, thinking = (p for p in plies if p >= len(game.scheduled.opening)), dict(game.thinking)
    return [
        ChosenMove(game.moves[ply], seconds, thinking.get(ply), game.explanations.get(ply))
        for ply, seconds in zip(after_the_opening, game.times, strict=True)
    ]
