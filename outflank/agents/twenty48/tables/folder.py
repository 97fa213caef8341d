"""The tables in the cache folder: finding them, and building those that are missing."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

import psutil

from outflank.agents.registry import TABLES_OF_2048
from outflank.agents.twenty48.tables.building import Cost, build, draft_of
from outflank.agents.twenty48.tables.catalog import SETS, Size, Use
from outflank.agents.twenty48.tables.formation import Formation
from outflank.agents.twenty48.tables.lookup import Tables
from outflank.agents.twenty48.tables.table_file import DamagedTableError, MappedTable
from outflank.kernels.cache import CACHE_VARIABLE, root
from outflank.support.errors import OutflankError
from outflank.support.files import locked

COMMAND = "outflank train tables --rules 2048"


def folder() -> Path:
    return root() / TABLES_OF_2048


def path_of(formation: Formation) -> Path:
    return folder() / f"{formation.name}.table"


def _has_all_files(size: Size) -> bool:
    return all(path_of(use.formation).exists() for use in SETS[size])


def built_size() -> Size | None:
    """The largest set whose files are all there."""
    whole = list(filter(_has_all_files, SETS))
    return whole[-1] if whole else None


@cache
def open_set(size: Size) -> Tables:
    """A process maps each set once."""
    command = f"`{COMMAND}{' --size large' if size == 'large' else ''}`"
    if not _has_all_files(size):
        raise OutflankError(
            f"its {size} tables have not been built on this machine. Run {command} once, or leave out tables={size}"
        )
    try:
        return opened(SETS[size])
    except DamagedTableError as error:
        raise OutflankError(f"{error}. {command} builds it again") from None


def opened(uses: Sequence[Use]) -> Tables:
    """Uses that differ only in their layouts share one file."""
    files = {formation: _mapped(formation) for formation in dict.fromkeys(use.formation for use in uses)}
    return Tables.of(uses, [files[use.formation] for use in uses])


def _mapped(formation: Formation) -> MappedTable:
    table = MappedTable(path_of(formation))
    if table.formation != formation:
        raise DamagedTableError(f"the table {path_of(formation)} holds other boards than its name says")
    return table


def missing(uses: Sequence[Use]) -> list[Formation]:
    """Those that have no sound file, the smallest first."""
    formations = [formation for formation in {use.formation for use in uses} if not _is_built(formation)]
    return sorted(formations, key=lambda formation: (Cost.of(formation).slots, formation.name))


def _is_built(formation: Formation) -> bool:
    try:
        return path_of(formation).exists() and bool(_mapped(formation))
    except DamagedTableError:
        return False


def as_gigabytes(count: int) -> str:
    return f"{max(count / 1e9, 0.1):.1f} GB"


def check_room(formations: Sequence[Formation]) -> None:
    """Raises unless there is the disk and the memory to build them. A half-built table counts as done so far."""
    cost = Cost.of(*formations)
    drafts = [draft_of(path_of(formation)) for formation in formations]
    needed = cost.disk + cost.scratch - sum(draft.stat().st_size for draft in drafts if draft.exists())
    if (free := shutil.disk_usage(root()).free) < needed:
        raise OutflankError(
            f"building needs {as_gigabytes(needed)} of disk, and {root()} has {as_gigabytes(free)} free. "
            f"Make room there, or set {CACHE_VARIABLE} to another folder"
        )
    if (free := psutil.virtual_memory().available) < cost.memory:
        raise OutflankError(
            f"building needs {as_gigabytes(cost.memory)} of memory, and only {as_gigabytes(free)} is free"
        )


@contextmanager
def sole_builder() -> Iterator[None]:
    folder().mkdir(exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(folder() / "lock", wait=False))
        except BlockingIOError:
            raise OutflankError(f"another command is building tables in {folder()}; wait for it") from None
        yield


def build_all(formations: Sequence[Formation], cores: int, progress: Callable[[int], None]) -> None:
    """Call it as the `sole_builder`. `progress` is told how many slots are solved."""
    done = 0

    def report(slots: int) -> None:
        progress(done + slots)

    with ThreadPoolExecutor(cores) as threads:
        for formation in formations:
            build(formation, path_of(formation), threads, report)
            done += Cost.of(formation).slots
