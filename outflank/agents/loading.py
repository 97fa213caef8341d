"""From a spec to a function that makes the agent, once for each game."""

import importlib
import inspect
import pkgutil
import sys
from collections.abc import Callable
from functools import partial, reduce
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias, cast

from msgspec import structs

from outflank.agents import registry
from outflank.agents.interface import FUNCTIONS, Agent, Unavailable
from outflank.agents.outside.command import PYTHON_WORDS
from outflank.agents.spec import Spec
from outflank.games.loading import let_an_agent_import
from outflank.games.registry import default_rules
from outflank.games.rules import Rules
from outflank.games.spec import DEFAULT_RULES, GO
from outflank.games.state import State
from outflank.support.errors import OutflankError
from outflank.support.file_module import make_importable, most_derived_classes, run_module
from outflank.support.files import open_binary
from outflank.support.options import bind

NewAgent: TypeAlias = Callable[..., Agent]
"""It takes no arguments, except the values of parameters that are being tuned."""

_LINE_ENGINE = "outflank.agents.outside.lines:LineEngine"
_ENGINES = {
    ("gtp", DEFAULT_RULES): "outflank.agents.reversi.gtp:ReversiGtpEngine",
    ("gtp", GO): "outflank.agents.go.gtp:GoGtpEngine",
    ("nboard", DEFAULT_RULES): "outflank.agents.outside.nboard:NBoardEngine",
}
"""By kind and game. An `exec:` program plays any game."""


def read_source(path: Path) -> bytes:
    with open_binary(path) as stream:
        return stream.read()


def load(
    spec: Spec,
    source: bytes | None = None,
    announce: Callable[[str], None] | None = None,
    *,
    rules: Rules | None = None,
    set_up: bool = False,
    scratch: Path | None = None,
) -> NewAgent:
    """One agent is made at once, so that mistakes show early.

    `source` stands in for a file's content. `rules` is the game, Reversi by default. `set_up` says that games will
    start from set-up positions.
    `scratch` is for a process that may be killed: a folder to write in, which someone else removes.
    """
    if spec.kind == "remote":
        raise OutflankError(f"{spec} is started by someone else, so it cannot be run here")
    if spec.kind == "source":
        raise OutflankError(
            f"{spec.target} must be built first, which only check, match, ladder and grade do; name its program here"
        )
    rules = rules or default_rules()
    check_plays(spec, rules)
    tuned, spec = spec, spec.with_values({})
    set_up = set_up and spec.takes_openings
    new_agent: NewAgent
    if spec.command and spec.adapter:
        from outflank.agents.adapting import adapted_program  # other agents start sooner without it

        new_agent = adapted_program(spec.adapter, _command_of(spec), rules)
        _check_set_up(new_agent(), set_up)
        return new_agent
    if spec.command:
        kind = pkgutil.resolve_name(_ENGINES.get((spec.kind, rules.kind), _LINE_ENGINE))
        _check_set_up(kind, set_up)
        command = _command_of(spec)
        arguments = (command, rules) if "rules" in inspect.signature(kind).parameters else (command,)
        engine = kind(*arguments, **bind(kind, spec.options, skip=len(arguments)))
        if not tuned.parameters:
            return lambda: engine
        return partial(_tuned_engine, engine, tuned)
    found: Any
    if spec.file and spec.adapter:
        let_an_agent_import(rules.spec, spec.file.parent)
        found = _import_adapted(spec, read_source(spec.file) if source is None else source)
    elif spec.file and spec.submission:
        from outflank.agents.submission_loading import prepare_import  # other agents start sooner without it

        let_an_agent_import(rules.spec, spec.file.parent)
        found = prepare_import(Path(spec.base), spec.file, read_source(spec.file))()
    elif spec.file:
        let_an_agent_import(rules.spec, spec.file.parent)
        found = _run_file(spec.file, read_source(spec.file) if source is None else source, scratch)
    else:
        found = _import_registered(spec.target, rules.kind, announce)
    if isinstance(found, ModuleType):
        found = _agent_in(found)
    if inspect.isclass(found):
        new_agent = partial(cast(NewAgent, found), **bind(found, spec.options))
    else:
        functions = found if isinstance(found, dict) else {"choose": found}
        bound = {name: partial(f, **bind(f, spec.options, skip=1)) for name, f in functions.items()}
        new_agent = partial(_FunctionAgent, bound)
    try:
        trial = new_agent()
    except Unavailable:  # its games will wait for the service
        return new_agent
    _check_set_up(trial, set_up)
    if spec.built_in(rules.kind) and hasattr(trial, "check_start"):
        trial.check_start(rules.start)
    for parameter in tuned.parameters:  # so that a range which the agent refuses costs it no games
        for limit in (parameter.low, parameter.high):
            new_agent(**{parameter.name: parameter.rounded(limit)})
    return new_agent


def with_machine_default(spec: Spec, game: str, announce: Callable[[str], None]) -> Spec:
    """Writes out a default that depends on the machine, so that the spec means one agent at any time and place."""
    entry = spec.built_in(game)
    if not (entry and entry.machine_option) or entry.machine_option in spec.options:
        return spec
    default = _import_registered(spec.target, game, announce).machine_default()
    return structs.replace(spec, options={**spec.options, entry.machine_option: default})


def _command_of(spec: Spec) -> list[str]:
    """With the interpreter that its harness names. An adapted Python script needs none written out."""
    program, *arguments = spec.command
    python = spec.harness and spec.harness.python
    if spec.adapter and program.lower().endswith(".py"):
        return [python or sys.executable, program, *arguments]
    return [python or program, *arguments] if program in PYTHON_WORDS else spec.command


def _import_adapted(spec: Spec, source: bytes) -> Any:
    from outflank.agents.adapting import adapted_agent, adapter_module
    from outflank.agents.submission_loading import home_of, prepare_import

    assert spec.file and spec.adapter
    import_bot = prepare_import(Path(spec.base) if spec.submission else home_of(spec.file), spec.file, source)
    # In this order, so that the adapter can import the course's modules, and can prepare the ground for the bot.
    code = adapter_module(spec.adapter)
    return adapted_agent(spec.adapter, code, import_bot())


def _tuned_engine(engine: Any, spec: Spec, /, **values: int | float) -> Any:
    engine.change_command(_command_of(spec.with_values(values)))
    return engine


def check_plays(spec: Spec, rules: Rules) -> None:
    """Refuse an agent that is known to play only another game."""
    game = rules.spec.title
    if spec.adapter and (interface := spec.adapter.interface):
        if rules.spec.name != DEFAULT_RULES:
            raise OutflankError(f"the adapter {spec.adapter.name} is for {DEFAULT_RULES}, not for {game}")
        if not interface.tells_the_size and rules.position_of(rules.start).size != 8:
            raise OutflankError(
                f"{spec.adapter.name} plays only on 8x8, because its bots are not told the size"
            )
    if spec.kind in ("gtp", "nboard") and (spec.kind, rules.kind) not in _ENGINES:
        games = " and ".join(known.title() for kind, known in _ENGINES if kind == spec.kind)
        games = (
            games.replace("Reversi", "the usual Reversi on 8x8")
            if rules.spec.name == DEFAULT_RULES
            else games
        )
        raise OutflankError(f"{spec.kind}: engines play only {games}; for {game}, a program can use exec:")
    if (built_in := spec.built_in(rules.kind)) and (instead := built_in.why_not(rules)):
        *others, last = (
            name for name, entry in registry.names_in(rules.kind).items() if not entry.why_not(rules)
        )
        raise OutflankError(
            f"{spec.target} plays only {instead}; the agents built in for {game} are {', '.join(others)} and {last}"
        )


def _run_file(path: Path, source: bytes, scratch: Path | None) -> ModuleType:
    name = f"outflank_agent_{path.stem}".replace(".", "_")
    # Last, so that a classmate's random.py cannot stand in for the library's.
    sys.path.append(str(path.parent))
    make_importable(name, path, source, scratch)
    return run_module(name, str(path), source)


def has_end_hook(new_agent: NewAgent) -> bool:
    """Whether the agents that `load` returned have an `end_game` of their own."""
    made = new_agent.func if isinstance(new_agent, partial) else Agent
    return getattr(made, "end_game", Agent.end_game) is not Agent.end_game


def _check_set_up(agent: object, set_up: bool) -> None:
    if set_up and not getattr(agent, "takes_set_up_positions", True):
        raise OutflankError("it needs the moves of a game, so it cannot take a set-up position")


class _FunctionAgent(Agent):
    def __init__(self, functions: dict[str, Any], /, **values: int | float) -> None:
        for name, function in functions.items():
            setattr(self, name, partial(function, **values) if values else function)


def _import_registered(name: str, game: str, announce: Callable[[str], None] | None) -> Any:
    entry = registry.find(name, game)
    if entry is None:
        raise OutflankError(f"the agent {name!r} is no longer installed")
    if entry.has_kernels:
        from outflank.kernels import cache  # keeps its imports off the path of plain agents

        cache.load(entry.module, announce)
    return reduce(getattr, filter(None, entry.attribute.split(".")), importlib.import_module(entry.module))


def _agent_in(module: ModuleType) -> Any:
    """Its `choose` functions by name, or else its most derived Agent class."""
    members = vars(module)
    if functions := {name: members[name] for name in FUNCTIONS if callable(members.get(name))}:
        return functions
    leaves = most_derived_classes(module, Agent)
    if len(leaves) > 1:
        names = ", ".join(sorted(cls.__name__ for cls in leaves))
        raise OutflankError(f"it defines several agents ({names}); keep one to a file")
    if not leaves and most_derived_classes(module, State):
        raise OutflankError("it defines a game, not an agent; name it with --rules")
    if not leaves:
        raise OutflankError("it defines neither a function choose(turn) nor a subclass of outflank.Agent")
    if leaves[0].choose is Agent.choose and not hasattr(leaves[0], "choose_many"):
        raise OutflankError(f"{leaves[0].__name__} needs a method choose(self, turn)")
    return leaves[0]
