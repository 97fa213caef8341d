"""The parameters that `tune` varies: options of a Python agent, or `{NAME}` in a command."""

import ast
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from msgspec import structs

from outflank.agents import registry
from outflank.agents.agent_files import syntax_of
from outflank.agents.spec import Spec
from outflank.stats.spsa import Parameter
from outflank.support.errors import OutflankError
from outflank.support.text import shorten

MOST_PARAMETERS = 200
_LARGEST = 1e15
_FORM = re.compile(r"\s*(\w+)\s*=([^,]+),([^,]+),([^,]+)")
_WHOLE = re.compile(r"\s*[-+]?[\d_]+\s*")
_PLACEHOLDER = re.compile(r"(?<!\$)\{(\w+)\}")


def with_parameters(spec: Spec, texts: Sequence[str], game: str) -> Spec:
    """Each text is `NAME=START,LOW,HIGH`."""
    if spec.kind == "remote":
        raise OutflankError(f"{spec} is started by someone else, so its parameters cannot be changed")
    if not 1 <= len(texts) <= MOST_PARAMETERS:
        raise OutflankError(
            f"give from 1 to {MOST_PARAMETERS} parameters, each as in --parameter corner=10,0,50"
        )
    fractional = set(_fractional_options(spec, game))
    parameters = [_parsed(text, fractional) for text in texts]
    names = [parameter.name for parameter in parameters]
    for name in names:
        if names.count(name) > 1:
            raise OutflankError(f"the parameter {name} is given twice")
        if spec.command and f"{{{name}}}" not in spec.target:
            raise OutflankError(f"the command has no {{{name}}}; write that where the value belongs")
        if not spec.command and name in spec.options:
            raise OutflankError(f"{name} is a parameter, so leave it out of the agent's options")
    for name in _PLACEHOLDER.findall(spec.target) if spec.command else ():
        if name not in names:
            raise OutflankError(f"the command has {{{name}}}, so it needs --parameter {name}=START,LOW,HIGH")
    return structs.replace(spec, parameters=tuple(parameters))


def _parsed(text: str, fractional: set[str]) -> Parameter:
    try:
        if not (match := _FORM.fullmatch(text)):
            raise ValueError
        name, *numbers = match.groups()
        start, low, high = map(float, numbers)
    except ValueError:
        raise OutflankError(
            f"a parameter is NAME=START,LOW,HIGH, as in corner=10,0,50, not {shorten(text, 80)!r}"
        ) from None
    if not all(math.isfinite(number) and abs(number) <= _LARGEST for number in (start, low, high)):
        raise OutflankError(f"the numbers of {name} must lie between {-_LARGEST:g} and {_LARGEST:g}")
    if not (low <= start <= high and low < high):
        raise OutflankError(
            f"{name} starts at {start:g}, which must lie in its range from {low:g} up to {high:g}. "
            "The order is START,LOW,HIGH"
        )
    return Parameter(name, start, low, high, name not in fractional and all(map(_WHOLE.fullmatch, numbers)))


def _fractional_options(spec: Spec, game: str) -> Iterator[str]:
    """Those that its source declares as floats. The source is only read, because the agent may be untrusted."""
    source = spec.file
    if spec.kind == "named" and (entry := registry.find(spec.target, game)):
        with suppress(ImportError):
            found = find_spec(entry.module)
            source = Path(found.origin) if found and found.origin else None
    for node in syntax_of(source) if source else ():
        if isinstance(node, ast.arguments):
            defaults = [*zip(node.args[::-1], node.defaults[::-1], strict=False)]
            defaults += zip(node.kwonlyargs, node.kw_defaults, strict=True)  # type: ignore[arg-type]
            yield from (argument.arg for argument, default in defaults if default and _is_float(default))
        elif isinstance(node, ast.arg) and node.annotation and "float" in ast.unparse(node.annotation):
            yield node.arg


def _is_float(value: ast.expr) -> bool:
    return any(isinstance(node, ast.Constant) and isinstance(node.value, float) for node in ast.walk(value))
