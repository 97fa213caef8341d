"""Finding a game by its name. Games are imported from here by name alone, so the platform depends on none."""

import os
import pkgutil
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs

from outflank.games.plugin import PluginRules
from outflank.games.rules import Rules
from outflank.games.spec import DEFAULT_RULES, OPENSPIEL, RulesSpec, parse_rules
from outflank.games.state import State
from outflank.games.trust import trust
from outflank.support.errors import OutflankError, unknown
from outflank.support.files import open_binary
from outflank.support.options import bind
from outflank.support.text import encoding_problem

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINT_GROUP = "outflank.games"
LARGEST_FILE_BYTES = 1 << 20

BUILT_IN = {
    "reversi": "outflank.games.reversi.rules:Reversi",
    "2048": "outflank.games.twenty48.rules:Twenty48",
    "go": "outflank.games.go.rules:Go",
}
"""Subclasses of `Rules`. An installed game or a user's file gives a subclass of `State` instead."""


def installed() -> "dict[str, EntryPoint]":
    from importlib.metadata import entry_points  # slow, and built-in games do without it

    return {
        point.name: point for point in entry_points(group=ENTRY_POINT_GROUP) if point.name not in BUILT_IN
    }


def default_rules() -> Rules:
    return rules_for(RulesSpec(DEFAULT_RULES))


def absolute(text: str, base: Path = Path()) -> str:
    """The value of `--rules`, with a file's path made absolute."""
    spec = parse_rules(text)
    if spec.is_file:
        path = base / os.path.expanduser(spec.target)  # noqa: PTH111 - leaves an unknown user alone
        spec = structs.replace(spec, target=str(path.absolute()))
    if problem := encoding_problem(str(spec)):
        raise OutflankError(f"{spec} {problem}")
    return str(spec)


def open_rules(text: str | None) -> Rules:
    """The game that a user named, loaded at once so that a mistake shows early."""
    spec = parse_rules(absolute(DEFAULT_RULES if text is None else text))
    if spec.is_file:
        with open_binary(Path(spec.target)) as stream:
            spec = structs.replace(spec, source=stream.read(LARGEST_FILE_BYTES + 1))
        if len(spec.source or b"") > LARGEST_FILE_BYTES:
            raise OutflankError(f"{spec.name} is larger than the limit of 1 MB for a game's file")
    trust(spec)
    rules = checked_rules_for(spec)
    if rules.start.is_over:
        raise OutflankError(f"the first position of {spec.title} has no legal move")
    return rules


def checked_rules_for(spec: RulesSpec) -> Rules:
    """For options that a user or a file has just given."""
    if spec.target.startswith(OPENSPIEL):
        from outflank.games import openspiel

        try:
            openspiel.try_out(spec.target.removeprefix(OPENSPIEL), spec.options)
        except OutflankError as error:
            raise OutflankError(f"cannot load the game {spec.name}: {error}") from None
    return rules_for(spec)


@cache
def rules_for(spec: RulesSpec) -> Rules:
    """A game that is not built in is loaded only when its positions are first needed."""
    if spec.target in BUILT_IN:
        kind = pkgutil.resolve_name(BUILT_IN[spec.target])
        try:
            rules: Rules = kind(spec, **bind(kind, dict(spec.options), skip=1))
        except OutflankError as error:
            raise OutflankError(f"cannot load the game {spec.name}: {error}") from None
        return rules
    return PluginRules(spec, _first_state)


def _first_state(spec: RulesSpec) -> State:
    if spec.target.startswith(OPENSPIEL):
        from outflank.games import openspiel

        return openspiel.first_state(spec.target.removeprefix(OPENSPIEL), dict(spec.options))
    from outflank.games import loading

    if spec.is_file:
        kind = loading.class_in_file(spec)
    elif point := installed().get(spec.target):
        kind = loading.state_class(point.load())
    else:
        files = [file.name for file in Path().glob("*.py") if file.stem == Path(spec.target).name]
        error = unknown("game", spec.target, [*BUILT_IN, *installed(), *files])
        raise OutflankError(f"{error} --rules also takes a Python file, or {OPENSPIEL}NAME")
    return kind(**bind(kind, dict(spec.options)))
