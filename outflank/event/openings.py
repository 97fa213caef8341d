"""The openings that an event's games start from."""

from collections.abc import Callable
from pathlib import Path
from random import Random

from outflank.event.formats import format_of
from outflank.event.settings import OPENING_SETS, Settings
from outflank.event.transpositions import Transpositions
from outflank.games.rules import Rules
from outflank.store.rows import Opening
from outflank.support.errors import OutflankError
from outflank.support.text import did_you_mean

_USUAL_START: Opening = (None, "")


def choose_openings(
    settings: Settings, rules: Rules, warn: Callable[[str], None], most_games: int = 0
) -> list[Opening]:
    """In playing order, and no more of them than the event can use. `most_games` is for a baseline's own number."""
    most_games = max(settings.games, most_games)
    wanted = format_of(settings.format).openings_wanted(settings, most_games, rules.player_count)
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
