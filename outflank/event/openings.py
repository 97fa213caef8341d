"""The openings that an event's games start from, and those among them that reach the same position."""

from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from random import Random

from outflank.event.formats import format_of
from outflank.event.schedule import ReplayedOpening, replayed
from outflank.event.settings import OPENING_SETS, Settings
from outflank.games.rules import Rules
from outflank.store.games import shape_of
from outflank.store.rows import Opening
from outflank.support.errors import OutflankError
from outflank.support.text import counted, did_you_mean

_USUAL_START: Opening = (None, "")


def choose_openings(
    settings: Settings, rules: Rules, warn: Callable[[str], None], most_games: int = 0
) -> list[Opening]:
    """In playing order, and no more of them than the event can use. `most_games` is for a baseline's own number."""
    most_games = max(settings.games, most_games)
    wanted = format_of(settings.format).openings_wanted(settings, most_games, rules.player_count)
    if rules.traits.is_hidden and settings.openings not in OPENING_SETS:
        raise OutflankError(
            f"{rules.spec.name} has hidden information, so it takes no file of openings: an agent would meet the "
            "same one again in another seat"
        )
    if settings.openings == "none" or (settings.openings == "balanced" and rules.player_count == 1):
        return [_USUAL_START]
    if settings.openings == "balanced":
        openings: list[Opening] = [(None, line) for line in rules.default_openings(wanted, settings.seed)]
    else:
        openings = _read(Path(settings.openings), rules, warn)
    Random(settings.seed).shuffle(openings)
    return openings[:wanted]


def _read(path: Path, rules: Rules, warn: Callable[[str], None]) -> list[Opening]:
    from outflank.games.records import files  # most events need none of the file formats

    if not path.exists() and (hint := did_you_mean(path.name, OPENING_SETS)):
        raise OutflankError(f"there is no file of openings {path}. {hint}")
    openings: dict[Opening, None] = {}
    for number, record in files.read(path, rules):
        if record.rules.spec != rules.spec:
            raise OutflankError(
                f"{path}: game {number} is of {record.rules.spec.title}, not {rules.spec.title}"
            )
        if rules.state_after(record.set_up, record.moves).is_over:
            raise OutflankError(f"{path}: game {number} is already over, so it cannot serve as an opening")
        openings[record.set_up, rules.transcript(record.moves)] = None
    if warning := Transpositions(rules, openings).warning():
        warn(f"in {path.name}, {warning}")
    return list(openings)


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
