"""The options of an agent or a game: checked against its keyword parameters, and converted to their types."""

import inspect
import sys
import typing
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from outflank.support.errors import OutflankError, unknown

Number = TypeVar("Number", bound=float | None)

_BY_KEYWORD = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
_TYPE_WORDS = {int: "a whole number", float: "a number", bool: "true or false", str: "text", Path: "a path"}
_SWITCHES = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def bind(target: Callable[..., Any], given: Mapping[str, object], *, skip: int = 0) -> dict[str, Any]:
    """The keyword arguments for `target`. Its first `skip` parameters are not options."""
    parameters = list(_signature(target).parameters.values())
    if len(parameters) < skip:
        raise OutflankError(f"{target.__name__} must take the turn: write def {target.__name__}(turn)")
    known = {parameter.name: parameter for parameter in parameters[skip:] if parameter.kind in _BY_KEYWORD}
    takes_any = any(parameter.kind is inspect.Parameter.VAR_KEYWORD for parameter in parameters)
    hints: dict[str, Any] = {}
    with suppress(Exception):  # an annotation may name something that exists only for type checkers
        hints = typing.get_type_hints(target.__init__ if inspect.isclass(target) else target)
    for key in given:
        if key not in known and not takes_any:
            if not known:
                raise OutflankError(f"it takes no options, so not {key!r}")
            raise unknown("option", key, known)
    for key, parameter in known.items():
        if parameter.default is inspect.Parameter.empty and key not in given:
            raise OutflankError(f"it needs the option {key!r}: give {key}=VALUE, or a default in the code")
        if key not in hints and type(parameter.default) in _TYPE_WORDS:
            # A default of 1 should not rule out 0.5.
            hints[key] = int | float if type(parameter.default) is int else type(parameter.default)
    return {key: convert(key, value, hints.get(key)) for key, value in given.items()}


def _signature(target: Callable[..., Any]) -> inspect.Signature:
    if sys.version_info >= (3, 14):  # it evaluates annotations now, and they may name what is not there
        from annotationlib import Format

        return inspect.signature(target, annotation_format=Format.FORWARDREF)
    return inspect.signature(target)


def in_range(name: str, value: Number, lowest: float, highest: float) -> Number:
    if value is not None and not lowest <= value <= highest:
        raise OutflankError(f"{name} must be from {lowest:,} to {highest:,}, not {value}")
    return value


def convert(key: str, value: object, hint: Any) -> Any:
    """An option's value as its annotation `hint` asks. Without one, text becomes a number or a switch if it can."""
    types = [kind for kind in typing.get_args(hint) or (hint,) if kind in _TYPE_WORDS]
    for kind in types or (int, float):
        with suppress(ValueError, KeyError, msgspec.ValidationError):
            if kind is bool and isinstance(value, str):
                return {**_SWITCHES, "1": True, "0": False}[value.lower()]
            if isinstance(value, str) or kind in (str, Path):
                return kind(str(value))
            return msgspec.convert(value, kind)
    if types:
        raise OutflankError(f"the option {key} must be {_TYPE_WORDS[types[-1]]}, not {value!r}")
    return {"true": True, "false": False}.get(str(value).lower(), value)


def parse_options(text: str, what: str) -> dict[str, str]:
    """From `key=value,...`. `what` is the whole spec, for the error."""
    options: dict[str, str] = {}
    for item in filter(None, text.split(",")):
        key, equals, value = (part.strip() for part in item.partition("="))
        if not key or not equals:
            raise OutflankError(f"in {what!r}, {item!r} is not an option: write key=value, such as depth=4")
        if key in options:
            raise OutflankError(f"in {what!r}, the option {key!r} is given twice")
        options[key] = value
    return options
