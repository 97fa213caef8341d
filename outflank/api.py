"""Running a ladder from Python."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from outflank.agents import pickled
from outflank.agents.names import free_name
from outflank.agents.spec import Spec
from outflank.event.config import all_specs
from outflank.event.settings import RUNNING, new_settings
from outflank.execution.console import Console
from outflank.ladder.copies import submissions_in
from outflank.ladder.events import resume_event, start_event
from outflank.reports.figures import Standing
from outflank.reports.results import Results
from outflank.reports.standings import results_in
from outflank.store.database import DEFAULT_DATABASE
from outflank.support.errors import OutflankError

__all__ = ["Results", "Standing", "add_agents", "load_results", "run_ladder"]

_MAY_CHANGE = (*RUNNING, "total_games", "leave_out_broken", "sandbox")


def _as_in_a_config(value: Any) -> Any:
    """Paths become text, and NumPy's numbers become Python's."""
    if isinstance(value, Mapping):
        return {key: _as_in_a_config(item) for key, item in value.items()}
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else value


def _entries(agents: Any, db: Path, names: set[str]) -> list[Any]:
    """Functions, classes and instances become files beside the database. Their names are added to `names`."""

    def as_a_spec(agent: Any) -> Any:
        table = agent if isinstance(agent, Mapping) else {"spec": agent}
        if not pickled.is_agent_object(table.get("spec")):
            return agent
        file = pickled.written(table["spec"], db.absolute().with_name(f"{db.stem}-agents"))
        names.add(name := free_name(file.stem, names))
        return {"name": name, **table, "spec": file}

    is_one = isinstance(agents, str | Path | Mapping) or pickled.is_agent_object(agents)
    return [_as_in_a_config(as_a_spec(agent)) for agent in ([agents] if is_one else agents)]


def _specs(agents: Any, baselines: Any, db: Path, values: Mapping[str, Any]) -> list[Spec]:
    keeps_broken = values.get("leave_out_broken") is True
    names: set[str] = set()
    return all_specs(
        _entries(agents, db, names), _entries(baselines, db, names), Path(), keeps_broken=keeps_broken
    )


def run_ladder(
    agents: Iterable[Any] = (),
    *,
    db: str | Path = DEFAULT_DATABASE,
    progress: bool = False,
    submissions: str | Path | None = None,
    baselines: Iterable[Any] = (),
    **settings: Any,
) -> Results:
    """Play an event and return its results. The other arguments than `progress` are as in a config file.

    In place of a spec, an agent may be a function, a class or an instance.
    """
    console, values = Console(quiet=not progress), _as_in_a_config(settings)
    specs, chosen = _specs(agents, baselines, Path(db), values), new_settings(values)
    with submissions_in(Path(submissions) if submissions else None, console, chosen) as (students, store):
        event = start_event([*specs, *students], chosen, Path(db), console, store)
    return load_results(db, event)


def add_agents(
    agents: Iterable[Any] = (),
    *,
    db: str | Path = DEFAULT_DATABASE,
    event: int | None = None,
    progress: bool = False,
    submissions: str | Path | None = None,
    baselines: Iterable[Any] = (),
    **settings: Any,
) -> Results:
    """Add agents to a stored event, the newest by default. Play only their games, and return the event's results."""
    console, values = Console(quiet=not progress), _as_in_a_config(settings)
    if fixed := [key for key in values if key not in _MAY_CHANGE]:
        raise OutflankError(
            f"an event keeps the settings that it began with, so add_agents takes no {fixed[0]!r}. "
            f"It takes: {', '.join(_MAY_CHANGE)}"
        )
    specs = _specs(agents, baselines, Path(db), values)
    with submissions_in(Path(submissions) if submissions else None, console, (Path(db), event)) as (
        students,
        store,
    ):
        number = resume_event(
            Path(db), event, console, values, added=[*specs, *students], store=store, may_hand_over=True
        )
    return load_results(db, number)


def load_results(db: str | Path = DEFAULT_DATABASE, event: int | None = None) -> Results:
    """The results of a stored event; the newest by default."""
    return results_in(Path(db), event)
