"""Openings that reach one position by different moves, and so lead to the same games."""

from collections.abc import Hashable, Iterable

from outflank.event.schedule import ReplayedOpening, replayed
from outflank.games.rules import Rules
from outflank.store.games import shape_of
from outflank.store.rows import Opening
from outflank.support.text import counted


class Transpositions:
    """Holds each opening that reaches an earlier one's position, or one that the game counts as the same."""

    def __init__(self, rules: Rules, openings: Iterable[Opening]) -> None:
        self._rules = rules
        self._repeats: dict[Opening, tuple[ReplayedOpening, ReplayedOpening]] = {}
        """Each such opening as it was replayed, and the earlier one."""
        first_to_reach: dict[Hashable, ReplayedOpening] = {}
        for opening in openings:
            this = replayed(rules, opening)
            earlier = first_to_reach.setdefault(rules.position_key(this.state), this)
            if earlier is not this:
                self._repeats[opening] = this, earlier

    def __bool__(self) -> bool:
        return bool(self._repeats)

    def warning(self) -> str | None:
        if not self._repeats:
            return None
        this, earlier = next(iter(self._repeats.values()))
        text = (
            f"the openings {self._written(earlier)} and {self._written(this)} reach the same position, "
            "so they can give the same games."
        )
        if more := len(self._repeats) - 1:
            text += f" The same holds for {counted(more, 'more opening')}."
        return text

    def _written(self, opening: ReplayedOpening) -> str:
        return self._rules.written(opening.set_up, opening.moves) or opening.set_up or "the usual start"

    def reshape(self, set_up: str | None, transcript: str, chosen: int) -> int | None:
        """The shape of the game as if it had come from the earlier opening; None if there is no such opening."""
        rules = self._rules
        moves = rules.moves_of(transcript)
        given = len(moves) - chosen
        if (repeat := self._repeats.get((set_up, rules.transcript(moves[:given])))) is None:
            return None
        this, earlier = repeat
        rest = rules.moves_in_the_other(moves[given:], this.state, earlier.state)
        return shape_of(rules, earlier.set_up, [*earlier.moves, *rest])
