"""The openings that an event's games start from."""

from collections.abc import Callable
from pathlib import Path
from random import Random

from outflank.event.settings import OPENING_SETS, Settings
from outflank.event.transpositions import Transpositions
from outflank.games.reversi import START, Game, transcript
from outflank.store.damage import decoding
from outflank.store.rows import Opening
from outflank.support.errors import OutflankError
from outflank.support.files import DATA
from outflank.support.text import suggestion

SHIPPED = DATA / "openings.txt"


def choose_openings(settings: Settings, warn: Callable[[str], None]) -> list[Opening]:
    """In playing order, and no more of them than the event can use."""
    if settings.openings == "none":
        return [(None, "")]
    if settings.openings == "balanced":
        lines = SHIPPED.read_text().splitlines()
        openings: list[Opening] = [(None, line) for line in lines if not line.startswith("#")]
    else:
        openings = _read(Path(settings.openings), warn)
    Random(settings.seed).shuffle(openings)
    meetings = (settings.rounds or 64) if settings.format == "swiss" else 1
    return openings[: meetings * settings.games // 2]


def replayed(opening: Opening) -> Game:
    with decoding("the openings"):
        return Game(*opening)


def _read(path: Path, warn: Callable[[str], None]) -> list[Opening]:
    from outflank.games.reversi.records.reading import read_games  # most events need none of the file formats

    if not path.exists() and (hint := suggestion(path.name, OPENING_SETS)).startswith("Did"):
        raise OutflankError(f"there is no file of openings {path}. {hint}")
    openings: dict[Opening, Game] = {}
    for number, record in enumerate(read_games(path), 1):
        if (game := Game(record.start, record.moves)).is_over:
            raise OutflankError(f"{path}: game {number} is already over, so it cannot serve as an opening")
        openings[None if record.start == START else str(record.start), transcript(record.moves)] = game
    if warning := Transpositions(openings).warning():
        warn(f"in {path.name}, {warning}")
    return list(openings)
