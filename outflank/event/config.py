"""Config files: an event's settings and agents, in TOML. Paths in one are relative to it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, structs

from outflank.agents.spec import OptionValue, Spec, parse, with_label
from outflank.event.settings import OPENING_SETS, Settings, changed
from outflank.games.clock import TimeControl
from outflank.games.registry import absolute
from outflank.support.decoding import read_toml
from outflank.support.errors import OutflankError, unknown

_RUN_KEYS = {"db": str, "watch": bool, "json": bool}


class _Agent(Struct):
    spec: str
    name: str | None = None
    options: dict[str, OptionValue] = {}
    cwd: str | None = None
    move_time: float | None = None
    clock: str | float | None = None


def read_config(path: Path) -> tuple[list[Spec], dict[str, Any]]:
    """The agents, and the other keys."""
    document = read_toml(path)
    try:
        values = _spelt(document, [*Settings.__struct_fields__, *_RUN_KEYS, "agents"])
        agents = values.pop("agents", [])
        if not isinstance(agents, list):
            raise OutflankError('agents must be a list of specs, or [[agents]] tables with spec = "..."')
        for key, kind in _RUN_KEYS.items():
            if not isinstance(values.get(key, kind()), kind):
                raise OutflankError(f"{key} must be {'true or false' if kind is bool else 'text'}")
        for key in ("db", "key", "allow", "openings"):
            if isinstance(values.get(key), str) and values[key] not in OPENING_SETS:
                values[key] = path.parent / Path(values[key]).expanduser()
        if isinstance(values.get("rules"), str):
            values["rules"] = absolute(values["rules"], path.parent)
        changed(Settings(), {key: value for key, value in values.items() if key not in _RUN_KEYS})
        return [spec for agent in agents for spec in specs_of(agent, path.parent)], values
    except OutflankError as error:
        raise OutflankError(f"{path}: {error}") from None


def _spelt(table: Mapping[str, Any], known: list[str]) -> dict[str, Any]:
    """Keys may be written with hyphens, as flags are."""
    for key in table:
        if key.replace("-", "_") not in known:
            raise unknown("key", key, known)
    return {key.replace("-", "_"): value for key, value in table.items()}


def specs_of(entry: object, base: Path) -> list[Spec]:
    """From a spec, or from a table that holds one."""
    if isinstance(entry, str | Path):
        return parse(str(entry), base)
    if not isinstance(entry, Mapping):
        raise OutflankError(
            f'an agent is a spec such as "alphabeta:depth=4", or a table with one, not {entry!r}'
        )
    try:
        agent = msgspec.convert(_spelt(entry, list(_Agent.__struct_fields__)), _Agent)
        clock = None if agent.clock is None else str(agent.clock)
        TimeControl.of(agent.move_time, clock)
    except (msgspec.ValidationError, ValueError) as error:
        raise OutflankError(
            f"in the agent {entry.get('name') or entry.get('spec') or entry!r}: {error}"
        ) from None
    cwd = None if agent.cwd is None else (base / Path(agent.cwd).expanduser()).absolute()
    if cwd and not cwd.is_dir():
        raise OutflankError(f"there is no folder {cwd} for {agent.spec!r} to work in")
    specs = parse(agent.spec, base, agent.options)
    if agent.name is not None:
        specs = [with_label(specs, agent.name)]
    own = {"cwd": cwd and str(cwd), "move_time": agent.move_time, "clock": clock}
    return [structs.replace(spec, **own) for spec in specs]
