"""Loading a bot through its adapter."""

import importlib
import inspect
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

from outflank.agents.harness import OPENINGS, Adapter
from outflank.agents.interface import Agent, GameStart
from outflank.agents.outside.process import program_path
from outflank.agents.outside.program import Program
from outflank.games.rules import Rules
from outflank.games.terms import COLORS
from outflank.support.errors import OutflankError
from outflank.support.file_module import most_derived_classes, run_module
from outflank.support.options import bind


def adapter_module(adapter: Adapter) -> ModuleType:
    if adapter.source:
        return run_module("outflank_adapter", adapter.name, adapter.source.encode())
    return importlib.import_module(f"outflank.agents.adapters.{adapter.name}")


def _options_of(adapter: Adapter) -> dict[str, Any]:
    return {key: value for key, value in adapter.options.items() if key != OPENINGS}


def adapted_agent(adapter: Adapter, code: ModuleType, bot: ModuleType) -> Any:
    """What `adapt` in the adapter's `code` makes of the bot's module: a function or a class."""
    try:
        found = code.adapt(bot, **bind(code.adapt, _options_of(adapter), skip=1))
    except AttributeError as error:
        if error.obj is not bot:
            raise
        raise OutflankError(f"it defines no {error.name}, which the adapter {adapter.name} needs") from None
    if isinstance(found, Agent):
        return found.choose
    if not callable(found) or (inspect.isclass(found) and not issubclass(found, Agent)):
        raise OutflankError(
            f"adapt in {adapter.name} must return a function choose(turn) or a subclass of outflank.Agent"
        )
    return found


def adapted_program(adapter: Adapter, command: list[str], rules: Rules) -> Callable[..., Agent]:
    """One is started at once, so that a program which cannot start shows before its games."""
    kinds = most_derived_classes(adapter_module(adapter), Program)
    if len(kinds) != 1:
        raise OutflankError(f"the adapter {adapter.name} must define one subclass of outflank.Program")
    program_path(command[0])
    new_program = partial(_new_program, kinds[0], command, **bind(kinds[0], _options_of(adapter)))
    trial = new_program()
    try:
        trial.start_game(GameStart(COLORS[0], "", rules.position_of(rules.start)))
    finally:
        trial.stop()
    return new_program


def _new_program(kind: type[Program], command: list[str], /, **options: Any) -> Program:
    program = kind(**options)
    program.command = command
    return program
