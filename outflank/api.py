"""Running a ladder from Python."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from outflank.event.config import all_specs
from outflank.event.settings import new_settings
from outflank.execution.console import Console
from outflank.ladder.copies import submissions_in
from outflank.ladder.events import start_event
from outflank.reports.figures import Standing
from outflank.reports.results import Results
from outflank.reports.standings import results_in
from outflank.store.database import DEFAULT_DATABASE

__all__ = ["Results", "Standing", "load_results", "run_ladder"]


def _as_in_a_config(value: Any) -> Any:
    """Paths become text, and NumPy's numbers become Python's."""
    if isinstance(value, Mapping):
        return {key: _as_in_a_config(item) for key, item in value.items()}
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else value


def _as_a_list(agents: Iterable[Any]) -> list[Any]:
    return [_as_in_a_config(agent) for agent in ([agents] if isinstance(agents, str | Path) else agents)]


def run_ladder(
    agents: Iterable[str | Path | Mapping[str, Any]] = (),
    *,
    db: str | Path = DEFAULT_DATABASE,
    progress: bool = False,
    submissions: str | Path | None = None,
    baselines: Iterable[str | Path | Mapping[str, Any]] = (),
    **settings: Any,
) -> Results:
    """Play an event and return its results. The other arguments than `progress` are as in a config file."""
    console, values = Console(quiet=not progress), _as_in_a_config(settings)
    keeps_broken = values.get("leave_out_broken") is True
    specs = all_specs(_as_a_list(agents), _as_a_list(baselines), Path(), keeps_broken=keeps_broken)
    chosen = new_settings(values)
    with submissions_in(Path(submissions) if submissions else None, console) as (students, store):
        event = start_event([*specs, *students], chosen, Path(db), console, store)
    return load_results(db, event)


def load_results(db: str | Path = DEFAULT_DATABASE, event: int | None = None) -> Results:
    """The results of a stored event; the newest by default."""
    return results_in(Path(db), event)
