"""Building the tables of the 2048 champion, and the one for snake training."""

import time
from collections.abc import Sequence

from outflank.agents.twenty48.tables import folder, snake
from outflank.agents.twenty48.tables.building import Cost
from outflank.agents.twenty48.tables.catalog import SETS, Size, Use
from outflank.agents.twenty48.tables.folder import as_gigabytes
from outflank.agents.twenty48.tables.lookup import Tables
from outflank.games.twenty48.board import Tiles
from outflank.learning.findings import Reporter
from outflank.support.errors import OutflankError
from outflank.support.text import counted, duration

_SLOTS_A_SECOND_ON_A_CORE = 20e6
"""As in the benchmarks. It serves only for the estimate."""
_MILLION = 10**6
_LARGEST_SNAKE_SLOTS = 10**10


def train(size: Size, cores: int, reporter: Reporter) -> None:
    began = time.monotonic()
    if _build_missing(SETS[size], cores, reporter):
        reporter.say(f"Built in {duration(time.monotonic() - began)}.")
    disk = sum(folder.path_of(use.formation).stat().st_size for use in SETS[size])
    reporter.say(
        f"The {size} tables are ready, and take {as_gigabytes(disk)} in {folder.folder()}. "
        "Try: outflank ladder champion --rules 2048 --games 4"
    )


def snake_tables(tiles: Tiles, cores: int, reporter: Reporter) -> Tables:
    uses = snake.uses_for(tiles)
    if Cost.of(uses[0].formation).slots > _LARGEST_SNAKE_SLOTS:
        raise OutflankError("that snake leaves too many cells free to be solved; give it more large tiles")
    _build_missing(uses, cores, reporter)
    return folder.opened(uses)


def _build_missing(uses: Sequence[Use], cores: int, reporter: Reporter) -> bool:
    """Returns whether any table was missing."""
    if not folder.missing(uses):
        return False
    with folder.sole_builder():
        formations = folder.missing(uses)
        cost = Cost.of(*formations)
        seconds = max(1, round(cost.slots / _SLOTS_A_SECOND_ON_A_CORE / cores))
        reporter.say(
            f"Building {counted(len(formations), 'table')} will take about {duration(seconds)} on "
            f"{counted(cores, 'core')}, {as_gigabytes(cost.memory)} of memory, and about "
            f"{as_gigabytes(cost.disk)} of disk in {folder.folder()}."
        )
        folder.check_room(formations)
        with reporter.bar("Millions of boards", max(1, cost.slots // _MILLION)) as progress:
            folder.build_all(formations, cores, lambda slots: progress(slots // _MILLION))
    return True
