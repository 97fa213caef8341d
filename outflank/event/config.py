"""Config files: an event's settings and agents, in TOML. Paths in one are relative to it."""

import math
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, structs

from outflank.agents.harness import OptionValue
from outflank.agents.spec import Baseline, Spec, adapted, as_name, parse, with_label
from outflank.event.harness_keys import HARNESS_KEYS, harness_of, with_full_paths
from outflank.event.settings import KEYS, OPENING_SETS, Settings, changed
from outflank.games.clock import TimeControl
from outflank.games.registry import absolute
from outflank.support.decoding import read_toml
from outflank.support.errors import OutflankError, unknown
from outflank.support.text import plain

_RUN_KEYS = {"db": str, "submissions": str, "watch": bool, "json": bool}
_MOST_BASELINE_GAMES = 10**6


class _Agent(Struct):
    spec: str
    name: str | None = None
    options: dict[str, OptionValue] = {}
    cwd: str | None = None
    move_time: float | None = None
    clock: str | float | None = None
    adapter: str | None = None
    entry: str | None = None
    provide: str | list[str] = []
    build: str | None = None
    run: str | None = None
    python: str | None = None


def read_config(
    path: Path, wanted: Collection[str] = ("agents", "baselines")
) -> tuple[list[Spec], dict[str, Any]]:
    """The baselines and the agents, and the other keys. The files of those that are not `wanted` need not be there."""
    document = read_toml(path)
    try:
        values = _spelt(document, [*KEYS, *_RUN_KEYS, "agents", "baselines"])
        for key, kind in _RUN_KEYS.items():
            if not isinstance(values.get(key, kind()), kind):
                raise OutflankError(f"{key} must be {'true or false' if kind is bool else 'text'}")
        for key in ("db", "submissions", "key", "allow", "openings"):
            if isinstance(values.get(key), str) and (key != "openings" or values[key] not in OPENING_SETS):
                values[key] = path.parent / Path(values[key]).expanduser()
        if isinstance(values.get("rules"), str):
            values["rules"] = absolute(values["rules"], path.parent)
        values = with_full_paths(values, path.parent)
        agents, baselines = values.pop("agents", []), values.pop("baselines", [])
        agents, baselines = agents if "agents" in wanted else [], baselines if "baselines" in wanted else []
        settings = changed(Settings(), {key: value for key, value in values.items() if key not in _RUN_KEYS})
        return all_specs(agents, baselines, path.parent, keeps_broken=settings.leave_out_broken), values
    except OutflankError as error:
        raise OutflankError(f"{path}: {error}") from None


def all_specs(agents: object, baselines: object, base: Path, *, keeps_broken: bool = False) -> list[Spec]:
    """Baselines first. Every entry that is wrong is in the one error, unless it is kept, with a `problem`."""
    specs, errors = [], []
    for key, entries, read in (("baselines", baselines, _baselines_of), ("agents", agents, specs_of)):
        if not isinstance(entries, list):
            raise OutflankError(f'{key} must be a list of specs, or [[{key}]] tables with spec = "..."')
        for entry in entries:
            try:
                specs += read(entry, base)
            except OutflankError as error:
                if keeps_broken and key == "agents":
                    specs.append(_broken(entry, error))
                else:
                    errors.append(str(error))
    if errors:
        raise OutflankError("\n".join(errors))
    return specs


def _broken(entry: object, error: OutflankError) -> Spec:
    name = str(entry.get("name") or entry.get("spec") if isinstance(entry, Mapping) else entry)
    return Spec(as_name(name.removesuffix(".py")), "named", "", problem=plain(str(error)))


def _baselines_of(entry: object, base: Path) -> list[Spec]:
    terms = {}
    if isinstance(entry, Mapping):
        known = [*_Agent.__struct_fields__, *Baseline.__struct_fields__]
        for key in entry:
            if key.replace("-", "_") in {*KEYS, *_RUN_KEYS} - set(known):
                raise OutflankError(f"{key} is for the whole event, so move it above the first [[baselines]]")
        table = _spelt(entry, known)
        terms = {key: table.pop(key) for key in Baseline.__struct_fields__ if key in table}
        entry = table
    specs = specs_of(entry, base)
    try:
        for key, value in terms.items():
            if not isinstance(value, int | float):
                raise ValueError(f"{key} must be a number without quotes, as in needs = 0.9, not {value!r}")
        mark = msgspec.convert(terms, Baseline)
        if mark.games is not None and not 1 <= mark.games <= _MOST_BASELINE_GAMES:
            raise ValueError(f"games must be from 1 to {_MOST_BASELINE_GAMES:,}, not {mark.games:,}")
        if not 0 <= (mark.needs or 0) <= 1:
            raise ValueError(f"needs is a score from 0 to 1, as in 0.9 for 90%, not {mark.needs:g}")
        if mark.floor is not None and not 0 <= mark.floor < (mark.needs or 0):
            raise ValueError(f"floor is a score from 0 to below needs, as in 0.5 for 50%, not {mark.floor:g}")
        if not 0 <= (mark.points or 0) < math.inf:
            raise ValueError(f"points cannot be {mark.points:g}")
    except (msgspec.ValidationError, ValueError) as error:
        raise OutflankError(f"in the baseline {specs[0].name!r}: {error}") from None
    return [structs.replace(spec, baseline=mark) for spec in specs]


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
    specs = (
        _with_harness(agent, base)
        if any(getattr(agent, key) for key in HARNESS_KEYS)
        else parse(agent.spec, base, agent.options)
    )
    if agent.name is not None:
        specs = [with_label(specs, agent.name)]
    own = {"cwd": cwd and str(cwd), "move_time": agent.move_time, "clock": clock}
    return [structs.replace(spec, **own) for spec in specs]


def _with_harness(agent: _Agent, base: Path) -> list[Spec]:
    values = with_full_paths({key: getattr(agent, key) for key in HARNESS_KEYS}, base)
    is_a_path = os.path.exists(base / Path(agent.spec).expanduser())  # noqa: PTH110
    if not (agent.adapter or is_a_path):  # the spec may name a built-in adapter, or be a command
        plain_specs = parse(agent.spec, base, agent.options)
        spec = plain_specs[0]
        harness = harness_of(
            {**values, "adapter": spec.adapter and spec.adapter.name},
            spec.adapter.options if spec.adapter else None,
            is_a_program=bool(spec.command),
        )
        assert harness
        if spec.kind in ("named", "remote") or len(plain_specs) > 1:
            key = next(key for key in HARNESS_KEYS if getattr(agent, key))
            raise OutflankError(
                f"{agent.spec} is no file or program of yours, so it takes no {key}. "
                "If that key is for the whole class, move it above the first [[table]]"
            )
        if not harness.changes_files:
            return [structs.replace(spec, harness=harness)]
        what = spec.command[0] if len(spec.command) == 1 else spec.target
    else:
        what, harness = agent.spec.removeprefix("exec:"), harness_of(values, agent.options)
        assert harness
    spec = adapted(what, harness, base)
    options = {} if harness.adapter else agent.options
    return [
        structs.replace(spec, base=str(base.absolute()), options=options, provide=tuple(values["provide"]))
    ]
