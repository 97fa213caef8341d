"""Running a ladder from Python."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from outflank.event.config import specs_of
from outflank.event.settings import new_settings
from outflank.execution.console import Console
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


def run_ladder(
    agents: Iterable[str | Path | Mapping[str, Any]],
    *,
    db: str | Path = DEFAULT_DATABASE,
    progress: bool = False,
    **settings: Any,
) -> Results:
    """Play an event and return its results. `agents` and `settings` are as in a config file."""
    if isinstance(agents, str | Path):
        agents = [agents]
    specs = [spec for agent in agents for spec in specs_of(_as_in_a_config(agent), Path())]
    event = start_event(specs, new_settings(_as_in_a_config(settings)), Path(db), Console(quiet=not progress))
    return load_results(db, event)


def load_results(db: str | Path = DEFAULT_DATABASE, event: int | None = None) -> Results:
    """The results of a stored event; the newest by default."""
    return results_in(Path(db), event)
